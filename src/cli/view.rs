//! `snakepit view`

use std::path::PathBuf;

use super::episode::EpisodeArgs;
use super::run_args::RunArgs;
use super::{output, settings, train};
use crate::backend::BackendOptions;
use crate::run::{Ending, RulesSource, episode_seed};
use crate::viewer::{ViewMode, Viewer};

/// Watch a run train, or watch a champion, in a window
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  snakepit view\n  snakepit view --algorithm classic\n  snakepit view runs/1\n  \
    snakepit view runs/1 --episode worst"
)]
pub struct Args {
    /// A model file, a built-in model such as champion, or a run whose newest champion to follow. Without it, a run is trained
    #[arg(value_name = "MODEL|RUN", conflicts_with_all = ["out", "resume", "algorithm", "population", "from", "fork", "steps", "time", "target", "HardwareArgs"])]
    model: Option<PathBuf>,
    /// Print the run's result as JSON when the window closes
    #[arg(long, conflicts_with = "model")]
    json: bool,
    #[command(flatten)]
    episode: EpisodeArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (settings, seed) = (&args.run.training.settings, args.run.training.seed);
    let picks = args.episode.episode.is_some() || args.episode.episodes.is_some();
    if let Some(path) = &args.model {
        let replays = picks || seed.is_some();
        let followed =
            (!settings.are_given() && !replays).then(|| ViewMode::follow(path)).transpose()?;
        let mode = match followed.flatten() {
            Some(ViewMode::Follow(run)) => {
                settings::announce(
                    run.world(),
                    &RulesSource { file: Some(run.source().into()), is_amended: false },
                );
                ViewMode::Follow(run)
            }
            _ => {
                let (model, source) = settings::load_model(path, &settings.read()?, &[])?;
                settings::announce(&model.world(), &source);
                let (name, seed) = (path.display(), seed.unwrap_or(0));
                if replays {
                    let episode = args.episode.choose(
                        &model,
                        seed,
                        &BackendOptions::default(),
                        Default::default(),
                    )?;
                    let seed = episode_seed(&model.world().spec(), seed, episode);
                    ViewMode::Replay(model, format!("{name}, episode {episode}"), seed)
                } else {
                    ViewMode::Watch(model, name.to_string())
                }
            }
        };
        return Ok(connect()?.show(mode)?);
    }
    anyhow::ensure!(!picks, "`--episode` and `--episodes` need a model to watch");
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
