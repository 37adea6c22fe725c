//! The `snakepit` command.

mod cli;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    // Mesa's device-select layer looks for a desktop, and prints an error on a machine without one.
    // All it does is reorder adapters, which snakepit sorts itself.
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    cli::Cli::parse().run().unwrap_or_else(|error| {
        cli::output::note(format_args!("error: {error:#}"));
        ExitCode::FAILURE
    })
}
