//! The command line, with one file for each subcommand.

mod bench;
mod completions;
mod destination;
mod devices;
mod episode;
mod eval;
mod export;
mod hardware;
mod output;
#[cfg(feature = "viewer")]
mod play;
mod plot;
mod progress;
mod render;
mod run_args;
mod settings;
mod signals;
mod sweep;
mod train;
#[cfg(feature = "viewer")]
mod view;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use crate::backend::Cluster;

/// Runs the `snakepit` command, and returns its exit status. The first argument is the program's name.
///
/// It is the whole of a process: it catches Ctrl-C, and exits at once on `--help` or a wrong flag.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let command = Cli::parse_from(arguments);
    let complain = |error: &anyhow::Error| output::note(format_args!("error: {error:#}"));
    let result = match command.joins_ranks() {
        true => Cluster::launch(|cluster| command.run(cluster), complain),
        false => command.run(Cluster::default()),
    };
    result.inspect_err(complain).unwrap_or(1)
}

/// Trains small neural networks to play snake and other games, on the CPU or a GPU.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:\n  snakepit train\n  snakepit eval runs/1 champion\n  snakepit help render"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Run alone, even if mpirun or srun started several tasks
    #[arg(long, global = true, help_heading = "Clusters")]
    no_mpi: bool,
}

#[derive(Subcommand)]
enum Command {
    Train(train::Args),
    Sweep(sweep::Args),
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
    fn joins_ranks(&self) -> bool {
        !self.no_mpi && matches!(self.command, Command::Train(_) | Command::Eval(_))
    }

    fn run(self, cluster: Cluster) -> anyhow::Result<u8> {
        match self.command {
            Command::Train(args) => return train::run(&args, cluster),
            Command::Sweep(args) => return sweep::run(&args),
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
        Ok(0)
    }
}
