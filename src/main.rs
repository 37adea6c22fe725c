//! The `snakepit` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    if let Some((name, value)) = snakepit::gpu::quiet_variable() {
        // SAFETY: no other thread has been started yet.
        unsafe { std::env::set_var(name, value) };
    }
    snakepit::cli::main(std::env::args_os()).into()
}
