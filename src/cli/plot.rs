//! `snakepit plot`

use std::path::PathBuf;

use snakepit::run::{SavedRun, learning_curves};

use super::output;

/// Draw the learning curves of runs, against steps and against seconds
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snakepit plot runs/* -o curves.svg")]
pub struct Args {
    /// Run folders. Those that differ only in their seeds share a colour
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "FILE.svg", default_value = "curves.svg")]
    out: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    output::require_extension(&args.out, &["svg"])?;
    let mut runs = Vec::new();
    for folder in &args.runs {
        let run = SavedRun::open(folder)?;
        if run.history()?.is_empty() {
            output::note(format_args!(
                "Left out {}: its first generation has not ended",
                folder.display()
            ));
        } else {
            runs.push(run);
        }
    }
    anyhow::ensure!(!runs.is_empty(), "there is nothing to plot");
    output::file(&args.out, learning_curves(&runs)?)?;
    output::result(format_args!("Drew {}", args.out.display()))
}
