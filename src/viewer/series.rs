//! Results over time, in few enough points to plot in every frame.

use crate::env::{Ending, Outcome, Tally};
use crate::run::Metrics;

const MAX_POINTS: usize = 256;

#[derive(Clone, Copy)]
pub struct Point {
    /// A generation, or a count of lives.
    pub at: f64,
    pub best: f64,
    pub mean: f64,
    /// The share of each of the world's endings.
    pub endings: [f64; Ending::MAX_NAMED],
    pub wins: f64,
    pub species: f64,
}

/// Evenly spaced rounds of a run, ending with its last.
pub fn of_history(history: &[Metrics]) -> Vec<Point> {
    let stride = history.len().div_ceil(MAX_POINTS).max(1);
    let rounds =
        history.chunks(stride).filter_map(<[Metrics]>::last).filter(|round| round.lives > 0);
    let point = |round: &Metrics| Point {
        at: round.generation as f64,
        best: round.best,
        mean: round.mean,
        endings: round.endings,
        wins: round.wins,
        species: round.species as f64,
    };
    rounds.map(point).collect()
}

/// The episodes that ended on show, in bins that double in size as they run out.
#[derive(Clone, Default)]
pub struct EpisodeLog {
    bins: Vec<Tally>,
    doublings: u32,
    lives: u64,
}

impl EpisodeLog {
    pub fn add(&mut self, outcome: Outcome) {
        if self.lives >> self.doublings == MAX_POINTS as u64 / 4 {
            self.bins = self.bins.chunks(2).map(merged).collect();
            self.doublings += 1;
        }
        let bin = (self.lives >> self.doublings) as usize;
        self.bins.resize(bin + 1, Tally::default());
        self.bins[bin].add(outcome);
        self.lives += 1;
    }

    pub fn total(&self) -> Tally {
        merged(&self.bins)
    }

    /// Each point is of the last few bins, since single lives are too erratic to plot.
    pub fn points(&self) -> Vec<Point> {
        let point = |end: usize| {
            let summary = merged(&self.bins[end.saturating_sub(8)..end]).summary();
            Point {
                at: ((end as u64) << self.doublings).min(self.lives) as f64,
                best: summary.max,
                mean: summary.mean,
                endings: summary.endings,
                wins: summary.wins,
                species: 0.0,
            }
        };
        (1..=self.bins.len()).map(point).collect()
    }
}

fn merged(tallies: &[Tally]) -> Tally {
    let mut total = Tally::default();
    tallies.iter().for_each(|tally| total.merge(tally));
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_stays_small_and_forgets_no_life() {
        let mut log = EpisodeLog::default();
        (0..=10_000).for_each(|eaten| log.add(Outcome::new(f64::from(eaten), 1, Ending::WIN)));
        let (total, points) = (log.total().summary(), log.points());
        assert_eq!((total.episodes, total.mean), (10_001, 5000.0));
        assert!(points.len() <= MAX_POINTS && points.is_sorted_by_key(|point| point.mean));
        assert_eq!(points.last().map(|last| (last.at, last.best)), Some((10_001.0, 10_000.0)));
    }
}
