//! The best policy of a run, and when and how hard it is challenged.

use serde::{Deserialize, Serialize};

use crate::env::{Summary, Tally};
use crate::error::{Result, check_range};
use crate::learn::Candidates;
use crate::policy::Policy;

/// How often and how hard candidates for the championship are tested. Whatever is `None` gets the
/// algorithm's default when a run starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChampionSettings {
    /// How many policies are tested, of an algorithm that has several to offer.
    pub candidates: usize,
    /// A test follows a round once the run's steps have grown by this share since the last.
    pub growth: f64,
    /// A test aims to take this many steps for each one of training since the last.
    pub share: Option<f64>,
    /// The fewest episodes for a finalist, and for a rating.
    pub min_episodes: Option<usize>,
    /// The most. A test also comes as soon as it can afford this many.
    pub max_episodes: usize,
    /// What a win counts for in a test, on top of its result.
    pub win_bonus: Option<f64>,
}

impl Default for ChampionSettings {
    fn default() -> Self {
        Self {
            candidates: 8,
            growth: 0.125,
            share: None,
            min_episodes: None,
            max_episodes: 2048,
            win_bonus: None,
        }
    }
}

impl ChampionSettings {
    pub(super) fn validate(&self) -> Result<()> {
        check_range("champion.candidates", self.candidates, 1..=256)?;
        check_range("champion.growth", self.growth, 0.0..=100.0)?;
        check_range("champion.share", self.share(), 0.0..=100.0)?;
        check_range("champion.win_bonus", self.win_bonus.unwrap_or(0.0), 0.0..=1000.0)?;
        check_range("champion.max_episodes", self.max_episodes, 2..=100_000)?;
        check_range("champion.min_episodes", self.min_episodes(), 2..=self.max_episodes)
    }

    /// Fills in the defaults. Snapshots are hard to tell apart, so they are tested hard, and their wins count.
    /// `win_bonus` is the world's, unless no bonus applies.
    pub(super) fn complete(&mut self, candidates: Candidates, win_bonus: Option<f64>) {
        let is_hard = candidates == Candidates::Snapshots;
        if is_hard {
            self.share.get_or_insert(1.0);
        }
        if let Some(usual) = win_bonus {
            self.win_bonus.get_or_insert(usual.max(if is_hard { 5.0 } else { 0.0 }));
        }
        (self.share, self.min_episodes) = (Some(self.share()), Some(self.min_episodes()));
    }

    pub(super) fn share(&self) -> f64 {
        self.share.unwrap_or(0.1)
    }

    pub(super) fn min_episodes(&self) -> usize {
        self.min_episodes.unwrap_or(self.max_episodes.min(8))
    }
}

/// A policy that has been the best that a run had found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Champion {
    pub(super) policy: Policy,
    pub(super) generation: u64,
    pub(super) steps: u64,
    pub(super) record: Tally,
}

impl Champion {
    /// Its network.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The generation in which it won the title.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The run's steps when it won the title.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// How it has done in the episodes that it played after winning the title. The standard error
    /// allows for a rare crash that so few may have missed.
    pub fn score(&self) -> Summary {
        let score = self.record.summary();
        let variance =
            score.sem * score.sem + unseen_crash_variance(score.mean, score.episodes as f64);
        Summary { sem: variance.sqrt(), ..score }
    }
}

/// What one more life with no result at all would add to the variance of a mean of `count` lives.
///
/// A good policy's results lie close together but for a few early crashes. A sample without those has
/// both too high a mean and too small a spread, so its plain standard error is wrong when it matters.
pub(super) fn unseen_crash_variance(mean: f64, count: f64) -> f64 {
    (mean * mean).max(1.0) / (count * (count - 1.0)).max(1.0)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::arena::Genome;
    use crate::env::{Ending, Outcome};

    #[test]
    fn nine_short_ratings_in_ten_are_within_two_standard_errors_of_the_truth() {
        let rng = &mut crate::learn::streams::breeder(&[1]);
        for (episodes, crashes) in [(8, 0.1), (8, 0.3), (20, 0.1), (64, 0.02), (256, 0.005)] {
            let mut is_covered = || {
                let mut eaten =
                    || if rng.random_bool(crashes) { 5 } else { rng.random_range(65..=75) };
                let lives = (0..episodes).map(|_| Outcome::new(eaten().into(), 1, Ending::WIN));
                let policy = Genome::ZERO.into();
                let score =
                    Champion { policy, generation: 1, steps: 1, record: lives.collect() }.score();
                (score.mean - (70.0 - 65.0 * crashes)).abs() <= 2.0 * score.sem
            };
            let covered = (0..1000).filter(|_| is_covered()).count();
            assert!(covered >= 900, "{covered} with {episodes} episodes");
        }
    }
}
