//! `snakepit export`

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::destination::{Destination, Force};
use super::output;
use crate::env::Actions;
use crate::export::to_onnx;
use crate::policy::PolicyKind;
use crate::run::Model;
use crate::worlds;

/// Write a model as ONNX, as safetensors with its rules, as a table in CSV, or as a Robocode robot
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  snakepit export runs/1 -o snake.onnx\n  snakepit export champion-tank -o Champion.java"
)]
pub struct Args {
    /// A model file, a run for its champion, or a built-in model
    #[arg(value_name = "MODEL|RUN")]
    model: PathBuf,
    /// The file to write: .onnx, .safetensors, .csv or .java
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let languages = worlds::all().into_iter().filter_map(|kind| kind.source_extension);
    let extensions: Vec<_> = ["onnx", "safetensors", "csv"].into_iter().chain(languages).collect();
    let destination = Destination::new(&args.out, &extensions, &args.force)?;
    let model = Model::load(&args.model)?;
    let (contents, about) = match destination.extension {
        "safetensors" => {
            let world = model.world();
            (model.to_safetensors()?, format!(", for the {} world: {world}", world.kind().name))
        }
        "onnx" => onnx(&model)?,
        "csv" => csv(&model)?,
        language => source_code(&model, language, &args.out)?,
    };
    destination.write_model(&contents)?;
    output::result(format_args!("Wrote {}{about}", args.out.display()))
}

/// A file's contents, and what to say after its name.
type Export = anyhow::Result<(Vec<u8>, String)>;

fn onnx(model: &Model) -> Export {
    let (policy, spec) = (model.agent(), model.world().spec());
    anyhow::ensure!(
        policy.kind() != PolicyKind::Script,
        "a scripted player has no network to export"
    );
    if policy.is_random() {
        output::note(
            "Note: this table chooses by chance. Played as ONNX, it always takes its best action",
        );
    }
    let meaning = match spec.actions {
        Actions::Discrete(names) => format!("a score for each of {}", names.join(", ")),
        Actions::Continuous(names) => format!("{}, to be clamped to -1..1", names.join(", ")),
    };
    let memory = match spec.topology.memory() {
        0 => String::new(),
        width => format!(". Each is {width} wider for its memory, which is to be fed back"),
    };
    Ok((to_onnx(&policy), format!(": {spec}, {meaning}{memory}")))
}

fn csv(model: &Model) -> Export {
    let policy = model.agent();
    let table = policy
        .as_table()
        .with_context(|| format!("only a table can be a .csv, and this is {}", policy.kind()))?;
    let about = format!(": each action's value in each of {} states", table.states());
    Ok((table.to_csv(&model.world().spec())?, about))
}

fn source_code(model: &Model, language: &str, out: &Path) -> Export {
    let (world, name) = (model.world(), out.file_stem().unwrap_or_default().to_string_lossy());
    let kind = world.kind();
    anyhow::ensure!(
        kind.source_extension == Some(language),
        "a model of the {} world cannot be a .{language}",
        kind.name
    );
    Ok((
        world.source_code(&model.agent(), &name)?.into(),
        ". Its first lines say how to use it".into(),
    ))
}
