//! News from a run: its policies, and its figures.

use std::time::Duration;

use super::series::{self, Point};
use crate::learn::Census;
use crate::policy::Policy;
use crate::run::{Metrics, Run};

/// Enough of a population to fill a wall.
const SAMPLES: usize = 24;
/// More rounds than end between two frames.
const RECENT_ROUNDS: usize = 256;

#[derive(Default)]
pub struct Status {
    /// Some of the current population.
    pub samples: Vec<Policy>,
    /// The species of each, if it has one.
    pub species: Vec<Option<u32>>,
    pub champion: Option<Policy>,
    /// `None` if there is no run.
    pub training: Option<Training>,
}

pub struct Training {
    pub time: Duration,
    pub generation: u64,
    pub mutation_rate: f64,
    /// That of the live environment, if there is one.
    pub best_fitness: Option<f64>,
    /// The champion's mean result.
    pub champion: Option<f64>,
    pub steps_per_second: f64,
    pub backend: String,
    pub has_ended: bool,
    pub points: Vec<Point>,
    pub recent: Vec<Metrics>,
    /// Some generations' numbers and censuses, ending with the latest.
    pub censuses: Vec<(u64, Census)>,
}

impl Status {
    /// Each `turn` has other samples than the last.
    pub fn of_run(run: &Run, turn: usize, steps_per_second: f64) -> Self {
        let mut training = Training {
            time: run.time(),
            steps_per_second,
            has_ended: run.ending().is_some(),
            censuses: run.censuses().into(),
            ..Training::of_history(run.history(), run.backend().to_string())
        };
        if let Some(live) = run.live() {
            training.generation = live.generation;
            training.mutation_rate = live.mutation_rate;
            training.best_fitness = Some(live.best_fitness);
        }
        // A population is in the order of its species, so neighbours would all be of one.
        let stride = (run.config().population() / SAMPLES).max(1);
        let members = (0..SAMPLES).map(|sample| turn + sample * stride);
        Self {
            samples: members.clone().flat_map(|member| run.samples(member..member + 1)).collect(),
            species: members.map(|member| run.species_of(member)).collect(),
            champion: run.champion().map(|champion| champion.policy().clone()),
            training: Some(training),
        }
    }
}

impl Training {
    /// The figures as of the last round.
    pub fn of_history(history: &[Metrics], backend: String) -> Self {
        let last = history.last().cloned().unwrap_or_default();
        Self {
            time: Duration::try_from_secs_f64(last.seconds).unwrap_or_default(),
            generation: last.generation,
            mutation_rate: last.mutation_rate,
            best_fitness: None,
            champion: history.last().map(|round| round.champion),
            steps_per_second: last.steps as f64 / last.seconds.max(f64::MIN_POSITIVE),
            backend,
            has_ended: false,
            points: series::of_history(history),
            recent: history[history.len().saturating_sub(RECENT_ROUNDS)..].into(),
            censuses: Vec::new(),
        }
    }

    /// The last round, or zeros before the first has ended.
    pub fn last(&self) -> Metrics {
        self.recent.last().cloned().unwrap_or_default()
    }
}
