//! One run of a sweep: its folder, its training and its evaluation.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::backend::BackendKind;
use crate::env::Tally;
use crate::error::{Error, Result};
use crate::run::budget::Steps;
use crate::run::config::{Config, Overrides};
use crate::run::evaluation::try_play;
use crate::run::saved::SavedRun;
use crate::run::session::{Ending, Run};

/// The most characters of the settings in a folder's name.
const MAX_NAME: usize = 100;

pub struct Trial {
    pub name: String,
    pub folder: PathBuf,
    /// One for each varied key.
    pub values: Vec<String>,
    pub config: Config,
}

/// How a run ended, and how its champion did.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    /// It holds while the run has this budget and this many rounds, and the sweep this many episodes.
    pub budget: Option<Steps>,
    pub rounds: usize,
    pub episodes: usize,
    pub unit: String,
    pub mean: f64,
    pub sem: f64,
    pub wins: f64,
    pub mean_ticks: f64,
    pub steps: u64,
    pub seconds: f64,
    pub ending: Ending,
}

/// The hardware that a run may have just now.
pub struct Share {
    pub threads: usize,
    /// If not, it leaves the GPUs alone.
    pub is_alone: bool,
}

impl Trial {
    /// Fails if its folder holds a run that it could not have made.
    pub fn new(parent: &Path, keys: &[String], values: &[String], config: Config) -> Result<Self> {
        config.validate()?;
        let name = name(keys, values, config.seed.unwrap_or_default());
        let folder = parent.join(&name);
        if SavedRun::exists(&folder) {
            let saved = SavedRun::open(&folder)?;
            let theirs = saved.config();
            let is_within =
                theirs.steps.is_none_or(|steps| config.steps.is_some_and(|ours| steps.0 <= ours.0));
            let stops_alike = theirs.time.is_none_or(|time| Some(time) == config.time)
                && theirs.target == config.target;
            if !(theirs.breeds_as(&config) && is_within && stops_alike) {
                let problem = "it holds a run with other settings, and only `steps` may grow; choose another folder for this sweep";
                return Err(Error::content(&folder, problem));
            }
        }
        Ok(Self { name, folder, values: values.into(), config })
    }

    /// Trains to the end and evaluates, unless it `must_stop`. It starts again on more threads when its `share` grows.
    pub fn run(
        &self,
        episodes: usize,
        share: impl Fn() -> Share,
        must_stop: impl Fn() -> bool,
    ) -> Result<Option<Entry>> {
        while !must_stop() {
            let Share { threads, is_alone } = share();
            let mut run = self.open(threads, is_alone)?;
            // A resume would otherwise have the whole of its time again.
            let is_late = |run: &Run| self.config.time.is_some_and(|limit| run.time() >= limit.0);
            let ending =
                run.train(|run| match must_stop() || is_late(run) || share().threads > threads {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                })?;
            let ending = if ending == Ending::Interrupted && is_late(&run) {
                Ending::OutOfTime
            } else {
                ending
            };
            if ending != Ending::Interrupted {
                return self.evaluate(run, ending, episodes, must_stop);
            }
        }
        Ok(None)
    }

    fn open(&self, threads: usize, is_alone: bool) -> Result<Run> {
        let Config { steps, time, target, backend, ref adapter, simd, resident, .. } = self.config;
        let overrides = Overrides {
            steps,
            time,
            target,
            backend: adapter.is_none().then_some(if is_alone { backend } else { BackendKind::Cpu }),
            threads: Some(threads),
            adapter: adapter.clone(),
            simd,
            resident: Some(resident),
        };
        if SavedRun::exists(&self.folder) {
            return Run::resume(&self.folder, &overrides);
        }
        let mut config = self.config.clone();
        config.apply(&overrides);
        Run::create(&self.folder, config)
    }

    fn evaluate(
        &self,
        run: Run,
        ending: Ending,
        episodes: usize,
        must_stop: impl Fn() -> bool,
    ) -> Result<Option<Entry>> {
        let Some(policy) = run.champion().map(|champion| champion.policy().clone()) else {
            return Err(Error::content(
                &self.folder,
                "its time ran out before its first generation ended",
            ));
        };
        let (steps, seconds, unit) =
            (run.steps(), run.time().as_secs_f64(), run.world().spec().unit.into());
        let (rounds, mut backend) = (run.history().len(), run.into_backend());
        let go_on = |_| if must_stop() { Err(None) } else { Ok(()) };
        let summary = match try_play(&mut backend, &[policy], episodes, 0, go_on) {
            Ok(outcomes) => outcomes.into_iter().collect::<Tally>().summary(),
            Err(error) => return error.map_or(Ok(None), Err),
        };
        Ok(Some(Entry {
            budget: self.config.steps,
            rounds,
            episodes,
            unit,
            mean: summary.mean,
            sem: summary.sem,
            wins: summary.wins,
            mean_ticks: summary.mean_ticks,
            steps,
            seconds,
            ending,
        }))
    }
}

/// As in `ga.elites=4,seed=1`. If the settings cannot be spelt out on every file system, their checksum follows.
fn name(keys: &[String], values: &[String], seed: u64) -> String {
    let settings =
        String::from_iter(keys.iter().zip(values).map(|(key, value)| format!("{key}={value},")));
    let is_plain =
        |character: char| character.is_ascii_alphanumeric() || "=,._-".contains(character);
    let plain =
        String::from_iter(settings.chars().filter(|&character| is_plain(character)).take(MAX_NAME));
    match plain == settings {
        true => format!("{plain}seed={seed}"),
        false => format!("{plain}{:08x},seed={seed}", crc32fast::hash(settings.as_bytes())),
    }
}
