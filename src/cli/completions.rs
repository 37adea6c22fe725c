//! `snakepit completions`

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, output};

/// Print a script that completes snakepit's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  source <(snakepit completions bash)\n  \
    snakepit completions fish > ~/.config/fish/completions/snakepit.fish")]
pub struct Args {
    /// The shell that will read it
    shell: Shell,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "snakepit", &mut script);
    output::result(str::from_utf8(&script)?)
}
