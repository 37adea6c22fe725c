//! `snakepit view`

use std::path::PathBuf;

use super::run_args::RunArgs;
use super::{output, settings, train};
use crate::run::{Ending, RulesSource};
use crate::viewer::{ViewMode, Viewer};

/// Watch a run train, or watch a champion, in a window
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  snakepit view\n  snakepit view --algorithm classic\n  snakepit view runs/1"
)]
pub struct Args {
    /// A model file, a built-in model such as champion, or a run whose newest champion to follow. Without it, a run is trained
    #[arg(value_name = "MODEL|RUN", conflicts_with_all = ["out", "resume", "algorithm", "population", "from", "steps", "time", "seed", "HardwareArgs"])]
    model: Option<PathBuf>,
    /// Print the run's result as JSON when the window closes
    #[arg(long, conflicts_with = "model")]
    json: bool,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    if let Some(path) = &args.model {
        let followed =
            (!args.run.settings.are_given()).then(|| ViewMode::follow(path)).transpose()?;
        let mode = match followed.flatten() {
            Some(ViewMode::Follow(run)) => {
                settings::announce(
                    run.world(),
                    &RulesSource { file: Some(run.source().into()), is_amended: false },
                );
                ViewMode::Follow(run)
            }
            _ => {
                let (model, source) = settings::load_model(path, &args.run.settings.read()?, &[])?;
                settings::announce(&model.world(), &source);
                ViewMode::Watch(model, path.display().to_string())
            }
        };
        return Ok(connect()?.show(mode)?);
    }
    let viewer = connect()?;
    let mut run = args.run.open(Default::default())?;
    output::note("Press H in the window for help. Closing it saves the run.");
    viewer.show(ViewMode::Train(&mut run)).map_err(|error| train::with_advice(error, &run))?;
    train::report(&run, run.ending().unwrap_or(Ending::Interrupted), args.json)
}

/// A viewer that Ctrl-C closes.
pub fn connect() -> anyhow::Result<Viewer> {
    let viewer = Viewer::connect()?;
    super::signals::on_stop(viewer.closer())?;
    Ok(viewer)
}
