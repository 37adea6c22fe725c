//! The command line, with one file for each subcommand.

mod devices;
mod eval;
mod hardware;
pub mod output;
mod progress;
mod run_args;
mod train;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Evolves neural-network snakes, on the CPU or a GPU.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Train(train::Args),
    Eval(eval::Args),
    /// List the CPU and the GPU adapters that snakepit can use
    Devices,
}

impl Cli {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self.command {
            Command::Train(args) => return train::run(&args),
            Command::Eval(args) => eval::run(&args)?,
            Command::Devices => devices::run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
