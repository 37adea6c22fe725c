//! The flags that start or resume a run.

use std::path::{Path, PathBuf};

use indicatif::HumanBytes;

use super::hardware::{self, HardwareArgs};
use super::output;
use super::settings::SettingsArgs;
use crate::backend::Cluster;
use crate::learn::Algorithm;
use crate::run::{Config, Model, Overrides, Run, Steps, TimeLimit, parse_count};

#[derive(clap::Args)]
pub struct RunArgs {
    /// The folder for the run [default: runs/1, runs/2, ...]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Carry on the run in this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["config", "world", "out", "algorithm", "population", "from", "seed"])]
    resume: Option<PathBuf>,
    /// How to learn, which also picks the world unless --world does [default: ga]
    #[arg(long)]
    algorithm: Option<Algorithm>,
    /// Policies in a generation, such as 4k [default: what suits the algorithm and the world]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    population: Option<usize>,
    /// Start from this model file, run or built-in model, and not from random policies
    #[arg(long, value_name = "MODEL|RUN")]
    from: Option<PathBuf>,
    /// The run's total steps, such as 64M [default: about a minute's worth, unless --time is given]
    #[arg(long, value_name = "N")]
    steps: Option<Steps>,
    /// Stop after this long, such as 90s or 2h
    #[arg(long)]
    time: Option<TimeLimit>,
    /// Decides everything that is random [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    pub settings: SettingsArgs,
    #[command(flatten)]
    hardware: HardwareArgs,
}

impl RunArgs {
    /// Starts or resumes the run, and says so.
    pub fn open(&self, cluster: Cluster) -> crate::Result<Run> {
        let mut overrides =
            Overrides { steps: self.steps, time: self.time, ..self.hardware.overrides() };
        if cluster.rank() > 0 {
            return Run::follow(cluster, &overrides)
                .inspect(|run| hardware::announce(run.backend()));
        }
        let (verb, run) = match (&self.resume, &self.out) {
            (Some(folder), _) => {
                overrides = overrides.or(self.settings.read()?.for_resuming()?);
                ("Resuming", Run::resume(folder, &overrides)?)
            }
            (None, Some(folder)) => {
                ("Training", Run::create(folder, self.config(&overrides, cluster)?)?)
            }
            (None, None) => (
                "Training",
                Run::create_numbered(Path::new("runs"), self.config(&overrides, cluster)?)?,
            ),
        };
        let run = run.lead(cluster)?;
        let (config, folder) = (run.config(), run.folder().display());
        let limits = [
            config.steps.map(|steps| format!("to {steps} steps")),
            config.time.map(|time| format!("for {time}")),
        ];
        let limits: Vec<_> = limits.into_iter().flatten().collect();
        output::note(format_args!(
            "{verb} {folder}: {} in the {} world, population {}, seed {}, {}",
            config.algorithm,
            run.world().kind().name,
            config.population(),
            run.seed(),
            limits.join(" or "),
        ));
        output::note(format_args!("Memory: about {}", HumanBytes(run.footprint())));
        hardware::announce(run.backend());
        Ok(run)
    }

    fn config(&self, overrides: &Overrides, cluster: Cluster) -> crate::Result<Config> {
        let (mut config, notes) =
            self.settings.read()?.for_training(self.algorithm, self.from.clone())?;
        notes.iter().for_each(|note| output::note(format_args!("Note: {note}")));
        config.population = self.population.or(config.population);
        config.seed = self.seed.or(config.seed);
        config.apply(overrides);
        config.validate_for(cluster)?;
        if let Some(path) = &config.from {
            let model = Model::load_with_source(path, Some(config.world()?.kind()))?.0;
            if model.world().rules() != config.world()?.rules()
                && !model.world().has_default_rules()
            {
                output::note(format_args!(
                    "Note: {} was trained under other rules; `--config` with its config.toml keeps them",
                    path.display()
                ));
            }
        }
        Ok(config)
    }
}

/// Shows any notes of the run or its backend that are new.
pub fn announce_notes(run: &Run) {
    hardware::announce_note(run.backend());
    run.notes().iter().for_each(|note| output::note_once(format!("Note: {note}")));
}
