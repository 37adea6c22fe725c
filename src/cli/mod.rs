//! The command line, with one file for each subcommand.

mod bench;
mod completions;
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
    pub fn run(self, cluster: Cluster) -> anyhow::Result<ExitCode> {
        match self.command {
            Command::Train(args) => return train::run(&args, cluster),
            Command::Eval(args) => eval::run(&args, cluster)?,
            _ if cluster.ranks() > 1 => {
                anyhow::bail!("only `train` and `eval` can run as several ranks")
            }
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
