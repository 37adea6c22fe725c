//! A run's history, one row a round.

use serde::{Deserialize, Serialize};

use super::champion::Champion;
use crate::learn::Report;

/// One round: a generation, or 8,064 ticks of `classic`. It is a row of `metrics.csv`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    /// Generations completed.
    pub generation: u64,
    /// Steps since the run began, champion tests included.
    pub steps: u64,
    /// Seconds spent training. It is the only figure that differs between repeats of a run.
    pub seconds: f64,
    /// The lives that ended in the round. The next eight figures are of these.
    pub lives: u64,
    /// The best result.
    pub best: u32,
    /// The mean result.
    pub mean: f64,
    /// The mean ticks lived.
    pub mean_ticks: f64,
    /// The share that hit a wall.
    pub wall: f64,
    /// The share that hit themselves.
    #[serde(rename = "self")]
    pub itself: f64,
    /// The share that starved.
    pub starved: f64,
    /// The share that reached the tick limit.
    pub timeout: f64,
    /// The share that filled the board.
    pub wins: f64,
    /// The chance that a bit flips, the σ of a gene's change, or the ε that a round of `dqn` began with.
    pub mutation_rate: f64,
    /// How many `neat` has.
    pub species: usize,
    /// The champion's mean result.
    pub champion: f64,
    /// The standard error of that mean.
    pub champion_sem: f64,
}

impl Metrics {
    pub(super) fn new(
        report: &Report,
        steps: u64,
        seconds: f64,
        champion: Option<&Champion>,
    ) -> Self {
        let (lives, champion) = (report.lives.summary(), champion.map(Champion::score));
        Self {
            generation: report.generation,
            steps,
            seconds: rounded(seconds),
            lives: lives.episodes,
            best: lives.max,
            mean: rounded(lives.mean),
            mean_ticks: rounded(lives.mean_ticks),
            wall: rounded(lives.deaths.wall),
            itself: rounded(lives.deaths.itself),
            starved: rounded(lives.deaths.starved),
            timeout: rounded(lives.deaths.timeout),
            wins: rounded(lives.wins),
            mutation_rate: rounded(report.mutation_rate),
            species: report.species,
            champion: champion.map_or(0.0, |score| rounded(score.mean)),
            champion_sem: champion.map_or(0.0, |score| rounded(score.sem)),
        }
    }
}

/// To five decimal places.
pub(super) fn rounded(figure: f64) -> f64 {
    (figure * 1e5).round() / 1e5
}
