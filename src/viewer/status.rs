//! News from a run: its policies, and its figures.

use std::time::Duration;

use super::series::{self, Point};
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
    pub champion: Option<Policy>,
    /// `None` if there is no run.
    pub training: Option<Training>,
}

pub struct Training {
    pub time: Duration,
    pub generation: u64,
    pub mutation_rate: f64,
    /// The best result in the last round, or the live environment's best fitness.
    pub best_fitness: f64,
    /// The champion's mean result.
    pub champion: Option<f64>,
    pub steps_per_second: f64,
    pub backend: String,
    pub has_ended: bool,
    pub points: Vec<Point>,
    pub recent: Vec<Metrics>,
}

impl Status {
    /// Each `turn` has other samples than the last.
    pub fn of_run(run: &Run, turn: usize, steps_per_second: f64) -> Self {
        let mut training = Training {
            time: run.time(),
            steps_per_second,
            has_ended: run.ending().is_some(),
            ..Training::of_history(run.history(), run.backend().to_string())
        };
        if let Some(live) = run.live() {
            training.generation = live.generation;
            training.mutation_rate = live.mutation_rate;
            training.best_fitness = live.best_fitness;
        }
        Self {
            samples: run.samples(turn * SAMPLES..(turn + 1) * SAMPLES),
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
            best_fitness: last.best,
            champion: history.last().map(|round| round.champion),
            steps_per_second: last.steps as f64 / last.seconds.max(f64::MIN_POSITIVE),
            backend,
            has_ended: false,
            points: series::of_history(history),
            recent: history[history.len().saturating_sub(RECENT_ROUNDS)..].into(),
        }
    }

    /// The last round, or zeros before the first has ended.
    pub fn last(&self) -> Metrics {
        self.recent.last().cloned().unwrap_or_default()
    }
}
