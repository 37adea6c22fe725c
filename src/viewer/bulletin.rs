//! News from a run: its snakes, and its figures.

use std::sync::Arc;
use std::time::Duration;

use super::series::{self, Sample};
use crate::arena::Brain;
use crate::run::{Metrics, Run};

/// How many of a population share the arena.
const CAST: usize = 8;

#[derive(Default)]
pub struct Bulletin {
    /// Some of the current population.
    pub specimens: Vec<Arc<Brain>>,
    pub champion: Option<Arc<Brain>>,
    /// `None` if there is no run.
    pub training: Option<Training>,
}

pub struct Training {
    pub time: Duration,
    pub generation: u64,
    pub mutation_rate: f64,
    /// `ga`'s best result in its last generation, or the live arena's best fitness.
    pub best_fitness: f64,
    /// The champion's mean result.
    pub champion: Option<f64>,
    pub steps_per_second: f64,
    pub backend: String,
    pub has_ended: bool,
    pub samples: Vec<Sample>,
}

impl Bulletin {
    /// Each `issue` has other specimens than the last.
    pub fn of_run(run: &Run, issue: usize, steps_per_second: f64) -> Self {
        let mut training = Training {
            time: run.time(),
            steps_per_second,
            has_ended: run.ending().is_some(),
            ..Training::of_history(run.history(), run.backend().to_string())
        };
        if let Some(live) = run.live_arena() {
            training.generation = live.generation;
            training.mutation_rate = live.mutation_rate;
            training.best_fitness = live.best_fitness;
        }
        Self {
            specimens: run.specimens(issue * CAST..(issue + 1) * CAST),
            champion: run
                .champion()
                .map(|champion| Arc::new(Brain::new(champion.genome().clone()))),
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
            best_fitness: last.best.into(),
            champion: history.last().map(|round| round.champion),
            steps_per_second: last.steps as f64 / last.seconds.max(f64::MIN_POSITIVE),
            backend,
            has_ended: false,
            samples: series::of_history(history),
        }
    }
}
