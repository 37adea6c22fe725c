//! `snakepit plot`

use std::path::PathBuf;

use super::destination::{Destination, Force};
use super::output;
use crate::chart;
use crate::run::{SavedRun, metric_curves};

/// Draw the learning curves of runs, against steps and against seconds
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  snakepit plot runs/* -o curves.svg\n  snakepit plot runs/* --metric starved -o starved.png"
)]
pub struct Args {
    /// Run folders. Those that differ only in their seeds make one line, with a band
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "FILE.svg|FILE.png", default_value = "curves.svg")]
    out: PathBuf,
    /// The column of metrics.csv to draw
    #[arg(long, value_name = "NAME", default_value = "champion")]
    metric: String,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let destination = Destination::new(&args.out, &["svg", "png"], &args.force)?;
    let mut runs = Vec::new();
    for folder in &args.runs {
        if folder.exists() && !SavedRun::exists(folder) {
            // A sweep's own files are among its runs.
            if folder.is_dir() {
                output::note(format_args!("Left out {}: it holds no run", folder.display()));
            }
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
    anyhow::ensure!(
        !runs.is_empty(),
        "there is nothing to plot: name the folders of some runs, as in runs/*"
    );
    let svg = metric_curves(&runs, &args.metric)?;
    destination.write(&if destination.extension == "png" {
        chart::png(&svg)?
    } else {
        svg.into()
    })?;
    output::result(format_args!("Drew {}", args.out.display()))
}
