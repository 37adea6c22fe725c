//! The command line, with one file for each subcommand.

mod bench;
mod completions;
mod destination;
mod devices;
mod eval;
mod export;
mod hardware;
pub mod output;
#[cfg(feature = "viewer")]
mod play;
mod plot;
mod progress;
mod render;

mod run_args;
mod settings;
mod signals;
mod train;
#[cfg(feature = "viewer")]
mod view;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use snakepit::backend::Cluster;

/// Evolves neural-network snakes, on the CPU or a GPU.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:\n  snakepit train\n  snakepit eval runs/1 champion\n  snakepit help render"
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Run alone, even if mpirun or srun started several tasks, as in a sweep of seeds
    #[arg(long, global = true, help_heading = "Clusters")]
    no_mpi: bool,
}

#[derive(Subcommand)]
enum Command {
    Train(train::Args),
    Eval(eval::Args),
    #[cfg(feature = "viewer")]
    View(view::Args),
    #[cfg(feature = "viewer")]
    Play(play::Args),
    Plot(plot::Args),
    Render(render::Args),
    Export(export::Args),
    Bench(bench::Args),
    /// List the CPU and the GPU adapters that snakepit can use
    #[command(after_help = "Example:\n  snakepit devices")]
    Devices,
    Completions(completions::Args),
}

impl Cli {
    /// Whether it shares its work with any other tasks that a launcher started.
    pub fn joins_ranks(&self) -> bool {
        !self.no_mpi && matches!(self.command, Command::Train(_) | Command::Eval(_))
    }

    pub fn run(self, cluster: Cluster) -> anyhow::Result<ExitCode> {
        match self.command {
            Command::Train(args) => return train::run(&args, cluster),
            Command::Eval(args) => eval::run(&args, cluster)?,
            #[cfg(feature = "viewer")]
            Command::View(args) => view::run(&args)?,
            #[cfg(feature = "viewer")]
            Command::Play(args) => play::run(&args)?,
            Command::Plot(args) => plot::run(&args)?,
            Command::Render(args) => render::run(&args)?,
            Command::Export(args) => export::run(&args)?,
            Command::Bench(args) => bench::run(&args)?,
            Command::Devices => devices::run()?,
            Command::Completions(args) => completions::run(&args)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
