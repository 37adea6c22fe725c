//! The flags that start or resume a run.

use std::path::{Path, PathBuf};

use indicatif::HumanBytes;

use super::hardware::{self, HardwareArgs};
use super::output;
use super::settings::SettingsArgs;
use crate::backend::Cluster;
use crate::env::counted;
use crate::learn::Algorithm;
use crate::run::{Config, ConfigFile, Model, Overrides, Run, Steps, TimeLimit, parse_count};

#[derive(clap::Args)]
pub struct RunArgs {
    /// The folder for the run [default: runs/1, runs/2, ...]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Carry on the run in this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["config", "world", "out", "algorithm", "population", "from", "fork", "seed"])]
    resume: Option<PathBuf>,
    #[command(flatten)]
    pub training: TrainingArgs,
}

/// The flags that make a run's config.
#[derive(clap::Args)]
pub struct TrainingArgs {
    /// How to learn, which also picks the world unless --world does [default: ga]
    #[arg(long)]
    algorithm: Option<Algorithm>,
    /// Policies in a generation, such as 4k [default: what suits the algorithm and the world]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    population: Option<usize>,
    /// Start from this model file, run or built-in model, and not from random policies
    #[arg(long, value_name = "MODEL|RUN")]
    from: Option<PathBuf>,
    /// Start from this run's whole population or optimiser, under its settings and any that are given
    #[arg(long, value_name = "RUN")]
    fork: Option<PathBuf>,
    /// The run's total steps, such as 64M [default: about a minute's worth, unless --time is given]
    #[arg(long, value_name = "N")]
    steps: Option<Steps>,
    /// Stop after this long, such as 90s or 2h
    #[arg(long)]
    time: Option<TimeLimit>,
    /// Stop sooner, once the champion's mean result is at least this
    #[arg(long, value_name = "RESULT", allow_negative_numbers = true)]
    target: Option<f64>,
    /// Decides everything that is random [default: random]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    #[command(flatten)]
    pub settings: SettingsArgs,
    #[command(flatten)]
    hardware: HardwareArgs,
}

impl RunArgs {
    /// Starts or resumes the run, and says so.
    pub fn open(&self, cluster: Cluster) -> crate::Result<Run> {
        let (training, overrides) = (&self.training, self.training.overrides());
        if cluster.rank() > 0 {
            return Run::follow(cluster, &overrides)
                .inspect(|run| hardware::announce(run.backend()));
        }
        let settings = training.settings.read()?;
        let (verb, run) = if let Some(folder) = &self.resume {
            ("Resuming", Run::resume(folder, &overrides.or(settings.for_resuming()?))?)
        } else {
            let config = training.config(settings)?;
            config.validate_for(cluster)?;
            let run = match &self.out {
                Some(folder) => Run::create(folder, config),
                None => Run::create_numbered(Path::new("runs"), config),
            };
            ("Training", run?)
        };
        let run = run.lead(cluster)?;
        let (config, folder) = (run.config(), run.folder().display());
        let limits = [
            config.steps.map(|steps| format!("to {}", counted(steps, "steps"))),
            config.time.map(|time| format!("for {time}")),
            config
                .target
                .map(|target| format!("until it averages {}", run.world().spec().amount(target))),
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
}

impl TrainingArgs {
    fn overrides(&self) -> Overrides {
        let Self { steps, time, target, .. } = *self;
        Overrides { steps, time, target, ..self.hardware.overrides() }
    }

    /// The config of a new run: these flags, over some settings.
    pub fn config(&self, mut settings: ConfigFile) -> crate::Result<Config> {
        if let Some(parent) = &self.fork {
            settings.fork(parent)?;
        }
        let (mut config, notes) =
            settings.clone().for_training(self.algorithm, self.from.clone())?;
        notes.iter().for_each(|note| output::note_once(format!("Note: {note}")));
        config.population = self.population.or(config.population);
        config.seed = self.seed.or(config.seed);
        config.apply(&self.overrides());
        let kind = config.world()?.kind();
        if let Some(path) = config.from.as_ref().filter(|_| !settings.gives_rules(kind))
            && !Model::load_with_source(path, Some(kind))?.0.world().has_default_rules()
        {
            output::note_once(format!(
                "Note: {} was trained under other rules; `--config` with its config.toml keeps them",
                path.display()
            ));
        }
        Ok(config)
    }

    /// Whether one of these flags gives a key of the config.
    pub fn gives(&self, key: &str) -> bool {
        match key {
            "algorithm" => self.algorithm.is_some(),
            "population" => self.population.is_some(),
            "from" => self.from.is_some(),
            "fork" => self.fork.is_some(),
            "steps" => self.steps.is_some(),
            "time" => self.time.is_some(),
            "target" => self.target.is_some(),
            _ => false,
        }
    }
}

/// Shows any notes of the run or its backend that are new.
pub fn announce_notes(run: &Run) {
    hardware::announce_note(run.backend());
    run.notes().iter().for_each(|note| output::note_once(format!("Note: {note}")));
}
