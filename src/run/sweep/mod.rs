//! Training every combination of some settings over several seeds, and comparing their champions.

mod ledger;
mod results;
mod trial;
mod variation;

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use parking_lot::Mutex;

use super::config::Config;
use super::evaluation::MAX_EPISODES;
use super::settings::Settings;
use crate::backend::BackendKind;
use crate::error::{Error, Result, check_range};
use ledger::Ledger;
pub use results::{SettingSummary, SweepResults};
use trial::Trial;
pub use variation::Variation;

const MAX_RUNS: usize = 10_000;

/// A grid of runs, each in a folder of its own. Made again with the same arguments, it goes on where it stopped.
pub struct Sweep {
    folder: PathBuf,
    keys: Vec<String>,
    /// Each seed's in turn, so that a sweep that is stopped has tried every setting.
    trials: Vec<Trial>,
    episodes: usize,
    ledger: Mutex<Ledger>,
}

/// What a sweep tells of, from any of its threads.
pub enum SweepEvent<'a> {
    /// A run is at work. It comes several times a second.
    Working,
    /// A run has been evaluated.
    Finished {
        /// Where it is.
        folder: &'a Path,
        /// Its champion's mean result, with its unit.
        result: String,
    },
}

impl Sweep {
    /// Checks every run before any starts, and claims the folder.
    ///
    /// `configure` gives the config with some `KEY=VALUE` assignments. The seeds count up from its own, or from 1.
    /// Each champion plays the first `episodes` of an [evaluation](super::evaluate) with the seed 0.
    pub fn new(
        folder: &Path,
        variations: &[Variation],
        seeds: usize,
        episodes: usize,
        configure: impl Fn(&[String]) -> Result<Config>,
    ) -> Result<Self> {
        check_range("seeds", seeds, 1..=MAX_RUNS)?;
        check_range("episodes", episodes, 1..=MAX_EPISODES)?;
        let keys = Vec::from_iter(variations.iter().map(|variation| variation.key.clone()));
        if BTreeSet::from_iter(&keys).len() < keys.len() {
            return Err(Error::Invalid(
                "a key is varied twice; give all its values at once".into(),
            ));
        }
        let runs = variations
            .iter()
            .fold(seeds, |runs, variation| runs.saturating_mul(variation.values.len()));
        if runs > MAX_RUNS {
            return Err(Error::Invalid(format!(
                "a sweep has at most {MAX_RUNS} runs, and this has {runs}"
            )));
        }
        let mut settings: Vec<(Vec<String>, Config)> = Vec::new();
        for values in combinations(variations) {
            let assignments = Vec::from_iter(
                keys.iter().zip(&values).map(|(key, value)| format!("{key}={value}")),
            );
            let complete = |config: Config| {
                Ok(Settings::of_new_run(Config { seed: config.seed.or(Some(1)), ..config })?.config)
            };
            let config =
                configure(&assignments).and_then(complete).map_err(|problem| match assignments
                    .join(" ")
                {
                    varied if varied.is_empty() => problem,
                    varied => Error::Invalid(format!("with {varied}: {problem}")),
                })?;
            if settings.iter().any(|(_, other)| *other == config) {
                let problem =
                    format!("{} makes the same run as an earlier setting", assignments.join(" "));
                return Err(Error::Invalid(problem));
            }
            settings.push((values, config));
        }
        let mut trials = Vec::new();
        for turn in 0..seeds as u64 {
            for (values, config) in &settings {
                let config =
                    Config { seed: config.seed.map(|first| first + turn), ..config.clone() };
                trials.push(Trial::new(folder, &keys, values, config)?);
            }
        }
        Ok(Self {
            folder: folder.into(),
            keys,
            trials,
            episodes,
            ledger: Ledger::open(folder)?.into(),
        })
    }

    /// How many runs it has.
    pub fn runs(&self) -> usize {
        self.trials.len()
    }

    /// How many of those are yet to be trained or evaluated.
    pub fn remaining(&self) -> usize {
        self.pending().len()
    }

    /// Trains and evaluates until all is done or `watch` breaks. Then it writes the tables and the plot of
    /// the runs that are done, even after an error.
    ///
    /// Each core takes a run, and the last runs share the cores that fall idle. On a GPU backend they take turns.
    pub fn run(
        &self,
        watch: impl Fn(SweepEvent) -> ControlFlow<()> + Sync,
    ) -> Result<SweepResults> {
        let (pending, first) = (self.pending(), &self.trials[0].config);
        let cores =
            first.threads.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from));
        let wants_gpu = |trial: &Trial| {
            matches!(trial.config.backend, BackendKind::Gpu | BackendKind::GpuResident)
                || trial.config.adapter.is_some()
        };
        let workers = if self.trials.iter().any(wants_gpu) { 1 } else { cores.min(pending.len()) };
        let (next, busy, stops) =
            (AtomicUsize::new(0), AtomicUsize::new(workers), AtomicBool::new(false));
        let tell = |event| {
            stops.fetch_or(watch(event).is_break(), Ordering::Relaxed);
            stops.load(Ordering::Relaxed)
        };
        let share = || trial::Share {
            threads: cores / busy.load(Ordering::Relaxed),
            is_alone: workers == 1,
        };
        let work = || -> Result<()> {
            while let Some(trial) = pending.get(next.fetch_add(1, Ordering::Relaxed)) {
                let Some(entry) = trial.run(self.episodes, share, || tell(SweepEvent::Working))?
                else {
                    break;
                };
                let result = format!("{:.2} {}", entry.mean, entry.unit);
                self.ledger.lock().add(&trial.name, entry)?;
                tell(SweepEvent::Finished { folder: &trial.folder, result });
            }
            busy.fetch_sub(1, Ordering::Relaxed);
            Ok(())
        };
        let worked = thread::scope(|scope| {
            let work = || work().inspect_err(|_| stops.store(true, Ordering::Relaxed));
            let threads = Vec::from_iter((0..workers).map(|_| scope.spawn(work)));
            threads.into_iter().try_for_each(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        });
        let ledger = self.ledger.lock();
        let done = self
            .trials
            .iter()
            .filter_map(|trial| Some((trial, ledger.entry_for(trial, self.episodes)?)));
        let results = SweepResults::write(&self.folder, &self.keys, &Vec::from_iter(done));
        worked.and(results)
    }

    fn pending(&self) -> Vec<&Trial> {
        let ledger = self.ledger.lock();
        self.trials
            .iter()
            .filter(|trial| ledger.entry_for(trial, self.episodes).is_none())
            .collect()
    }
}

/// A value of each key, in every way. The last key changes fastest.
fn combinations(variations: &[Variation]) -> Vec<Vec<String>> {
    variations.iter().fold(vec![Vec::new()], |starts, variation| {
        let with_each = |start: Vec<String>| {
            variation
                .values
                .iter()
                .map(move |value| [&start[..], std::slice::from_ref(value)].concat())
        };
        starts.into_iter().flat_map(with_each).collect()
    })
}
