//! The `snakepit` command.

mod cli;

use std::process::ExitCode;

use clap::Parser;
use snakepit::backend::Cluster;

fn main() -> ExitCode {
    // Mesa's device-select layer looks for a desktop, and prints an error on a machine without one.
    // All it does is reorder adapters, which snakepit sorts itself.
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    let command = cli::Cli::parse();
    let complain = |error: &anyhow::Error| cli::output::note(format_args!("error: {error:#}"));
    let result = match command.joins_ranks() {
        true => Cluster::launch(|cluster| command.run(cluster), complain),
        false => command.run(Cluster::default()),
    };
    result.inspect_err(complain).unwrap_or(ExitCode::FAILURE)
}
