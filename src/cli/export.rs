//! `snakepit export`

use std::path::PathBuf;

use snakepit::agent::Format;
use snakepit::export::to_onnx;
use snakepit::run::Model;

use super::destination::{Destination, Force};
use super::output;

/// Write a snake's network as an ONNX model, for other tools to run
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snakepit export runs/1 -o snake.onnx")]
pub struct Args {
    /// A model file, a run for its champion, or a built-in snake
    #[arg(value_name = "MODEL|RUN")]
    model: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE.onnx")]
    out: PathBuf,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let destination = Destination::new(&args.out, &["onnx"], &args.force)?;
    let agent = Model::load(&args.model)?.agent();
    destination.write(&to_onnx(&agent))?;
    let meaning = match agent.format() {
        Format::Dna => "[batch, 48] inputs to a [batch, 1] turn",
        Format::Genome => "[batch, 64] inputs to [batch, 4] sums, for up, right, down and left",
        Format::Onnx => "14 inputs to 3 values, for straight, right and left",
    };
    output::result(format_args!("Wrote {}: {meaning}", args.out.display()))
}
