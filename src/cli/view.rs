//! `snakepit view`

use std::path::PathBuf;

use snakepit::run::Ending;
use snakepit::viewer::{Programme, Viewer};

use super::rules::{ChosenRules, load_model, read_config};
use super::run_args::RunArgs;
use super::{output, train};

/// Watch snakes evolve, or watch a champion, in a window
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  snakepit view\n  snakepit view --algorithm classic\n  snakepit view runs/1"
)]
pub struct Args {
    /// A model file, a built-in snake (champion, champion-neat or champion-dqn), or a run whose newest champion to follow. Without it, a run is trained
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
        let mut programme = Programme::watch(path)?;
        let rules = match (&programme, read_config(args.run.config.as_deref())?) {
            (Programme::Follow(run), None) => {
                ChosenRules { world: run.config().world()?, source: Some(run.source().into()) }
            }
            (_, config) => {
                let (model, rules) = load_model(path, config.as_ref())?;
                programme = Programme::Watch(model, path.display().to_string());
                rules
            }
        };
        rules.announce();
        return Ok(connect()?.show(programme)?);
    }
    let viewer = connect()?;
    let mut run = args.run.open(Default::default())?;
    output::note("Press H in the window for help. Closing it saves the run.");
    viewer.show(Programme::Train(&mut run)).map_err(|error| train::with_advice(error, &run))?;
    train::report(&run, run.ending().unwrap_or(Ending::Interrupted), args.json)
}

/// A viewer that Ctrl-C closes.
pub fn connect() -> anyhow::Result<Viewer> {
    let viewer = Viewer::connect()?;
    super::signals::on_stop(viewer.closer())?;
    Ok(viewer)
}
