//! Results over time, in few enough points to plot in every frame.

use crate::backend::Tally;
use crate::life::Outcome;
use crate::run::Metrics;

const MAX_POINTS: usize = 256;

#[derive(Clone, Copy)]
pub struct Sample {
    /// A generation, or a count of lives.
    pub at: f64,
    pub best: f64,
    pub mean: f64,
    /// The shares of wall, self, starved and timeout.
    pub deaths: [f64; 4],
    pub wins: f64,
    pub species: f64,
}

/// Evenly spaced rounds of a run, ending with its last.
pub fn of_history(history: &[Metrics]) -> Vec<Sample> {
    let stride = history.len().div_ceil(MAX_POINTS).max(1);
    let rounds =
        history.chunks(stride).filter_map(<[Metrics]>::last).filter(|round| round.lives > 0);
    let sample = |round: &Metrics| Sample {
        at: round.generation as f64,
        best: round.best.into(),
        mean: round.mean,
        deaths: [round.wall, round.itself, round.starved, round.timeout],
        wins: round.wins,
        species: round.species as f64,
    };
    rounds.map(sample).collect()
}

/// The lives that ended in the arena on show, in bins that double in size as they run out.
#[derive(Clone, Default)]
pub struct LifeLog {
    bins: Vec<Tally>,
    doublings: u32,
    lives: u64,
    pub last: Option<Outcome>,
}

impl LifeLog {
    pub fn add(&mut self, outcome: Outcome) {
        if self.lives >> self.doublings == MAX_POINTS as u64 / 4 {
            self.bins = self.bins.chunks(2).map(merged).collect();
            self.doublings += 1;
        }
        let bin = (self.lives >> self.doublings) as usize;
        self.bins.resize(bin + 1, Tally::default());
        self.bins[bin].add(outcome);
        self.lives += 1;
        self.last = Some(outcome);
    }

    pub fn count(&self) -> u64 {
        self.lives
    }

    pub fn total(&self) -> Tally {
        merged(&self.bins)
    }

    /// Each point is of the last few bins, since single lives are too erratic to plot.
    pub fn samples(&self) -> Vec<Sample> {
        let sample = |end: usize| {
            let summary = merged(&self.bins[end.saturating_sub(8)..end]).summary();
            Sample {
                at: ((end as u64) << self.doublings).min(self.lives) as f64,
                best: summary.max.into(),
                mean: summary.mean,
                deaths: summary.deaths.into(),
                wins: summary.wins,
                species: 0.0,
            }
        };
        (1..=self.bins.len()).map(sample).collect()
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
    use crate::life::Death;

    #[test]
    fn a_log_stays_small_and_forgets_no_life() {
        let mut log = LifeLog::default();
        (0..=10_000)
            .for_each(|eaten| log.add(Outcome { eaten, ticks: 1, death: Some(Death::Wall) }));
        let (total, samples) = (log.total().summary(), log.samples());
        assert_eq!((total.episodes, total.mean), (10_001, 5000.0));
        assert!(samples.len() <= MAX_POINTS && samples.is_sorted_by_key(|sample| sample.mean));
        assert_eq!(samples.last().map(|last| (last.at, last.best)), Some((10_001.0, 10_000.0)));
    }
}
