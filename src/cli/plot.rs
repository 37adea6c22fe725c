//! `snakepit plot`

use std::path::PathBuf;

use super::destination::{Destination, Force};
use super::output;
use crate::run::{SavedRun, learning_curves};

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
    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let destination = Destination::new(&args.out, &["svg"], &args.force)?;
    let mut runs = Vec::new();
    for folder in &args.runs {
        if folder.exists() && !SavedRun::exists(folder) {
            output::note(format_args!("Left out {}: it holds no run", folder.display()));
            continue;
        }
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
    destination.write(learning_curves(&runs)?.as_bytes())?;
    output::result(format_args!("Drew {}", args.out.display()))
}
