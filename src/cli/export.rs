//! `snakepit export`

use std::path::PathBuf;

use snakepit::env::Actions;
use snakepit::export::to_onnx;
use snakepit::run::Model;

use super::destination::{Destination, Force};
use super::output;

/// Write a model as ONNX, for other tools to run, or as safetensors, with its rules
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snakepit export runs/1 -o snake.onnx")]
pub struct Args {
    /// A model file, a run for its champion, or a built-in model
    #[arg(value_name = "MODEL|RUN")]
    model: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE.onnx|FILE.safetensors")]
    out: PathBuf,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let destination = Destination::new(&args.out, &["onnx", "safetensors"], &args.force)?;
    let model = Model::load(&args.model)?;
    let (spec, out) = (model.world().spec(), args.out.display());
    if destination.extension != "onnx" {
        destination.write(&model.to_safetensors()?)?;
        return output::result(format_args!(
            "Wrote {out}, for the {} world: {}",
            model.world().kind().name,
            model.world()
        ));
    }
    destination.write(&to_onnx(&model.agent()))?;
    let meaning = match spec.actions {
        Actions::Discrete(names) => format!("a score for each of {}", names.join(", ")),
        Actions::Continuous(names) => format!("{}, to be clamped to -1..1", names.join(", ")),
    };
    output::result(format_args!("Wrote {out}: {spec}, {meaning}"))
}
