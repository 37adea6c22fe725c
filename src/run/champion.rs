//! The best snake of a run, and when and how hard it is challenged.

use serde::{Deserialize, Serialize};

use crate::agent::{Agent, Format};
use crate::backend::{Summary, Tally};
use crate::error::{Result, check_range};
use crate::learn::Algorithm;

/// A founder may be far better than its first descendants, so a few lucky lives must not unseat it.
const MIN_EPISODES_WITH_FOUNDER: usize = 64;

/// How often and how hard candidates for the championship are tested. Whatever is `None` gets the
/// algorithm's default when a run starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChampionSettings {
    /// How many snakes are nominated, by an algorithm that has several to offer.
    pub candidates: usize,
    /// A test follows a round once the run's steps have grown by this share since the last.
    pub growth: f64,
    /// A test aims to take this many steps for each one of training since the last.
    pub share: Option<f64>,
    /// The fewest episodes for a finalist, and for a rating.
    pub min_episodes: Option<usize>,
    /// The most. A test also comes as soon as it can afford this many.
    pub max_episodes: usize,
    /// What a full board counts for in a test, on top of its result.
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

    /// Fills in the defaults. `dqn` makes many policies that are hard to tell apart, and its games
    /// are cheap, so it is tested often and hard, and their wins count.
    pub(super) fn complete(&mut self, algorithm: Algorithm) {
        if algorithm == Algorithm::Dqn {
            self.share.get_or_insert(1.0);
            self.win_bonus.get_or_insert(5.0);
            self.min_episodes.get_or_insert(self.max_episodes);
        }
        self.win_bonus.get_or_insert(0.0);
        (self.share, self.min_episodes) = (Some(self.share()), Some(self.min_episodes()));
    }

    fn share(&self) -> f64 {
        self.share.unwrap_or(0.1)
    }

    fn min_episodes(&self) -> usize {
        self.min_episodes.unwrap_or(self.max_episodes.min(8))
    }

    /// If a test is due, the episodes for each of its finalists. The last one ended at `tested`
    /// steps, `since` have been played since, and a life takes about `life`.
    pub(super) fn episodes_due(
        &self,
        tested: u64,
        since: u64,
        life: f64,
        has_founder: bool,
    ) -> Option<usize> {
        // Heats, a final and a rating come to two to four times a finalist's episodes.
        let (since, cost) = (since as f64, 3.0 * life.max(1.0));
        let affordable = (self.share() * since / cost) as usize;
        let fewest = if has_founder {
            MIN_EPISODES_WITH_FOUNDER.clamp(self.min_episodes(), self.max_episodes)
        } else {
            self.min_episodes()
        };
        let is_too_dear = has_founder && tested > 0 && since < cost * fewest as f64;
        (!is_too_dear && (since >= self.growth * tested as f64 || affordable >= self.max_episodes))
            .then(|| affordable.clamp(fewest, self.max_episodes))
    }
}

/// The best snake that a run has found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Champion {
    pub(super) agent: Agent,
    pub(super) generation: u64,
    pub(super) record: Tally,
}

impl Champion {
    /// Its network.
    pub fn agent(&self) -> &Agent {
        &self.agent
    }

    /// The generation in which it won the title.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// How it has done in the episodes that it played after winning the title.
    pub fn score(&self) -> Summary {
        self.record.summary()
    }

    pub(super) fn is_sound(&self, format: Format) -> bool {
        self.agent.format() == format && self.record.is_sound()
    }

    /// A challenger has trained for longer, so it gets the benefit of half a standard error.
    pub(super) fn withstands(&self, challenger: &Summary, win_bonus: f64) -> bool {
        let [ours, theirs] = [&self.score(), challenger].map(|score| merit(score, win_bonus));
        ours.0 >= theirs.0 + (ours.1 + theirs.1).sqrt() / 2.0
    }
}

/// The mean result with a bonus for each win, and roughly the variance of that mean.
pub(super) fn merit(score: &Summary, win_bonus: f64) -> (f64, f64) {
    let of_wins = score.wins * (1.0 - score.wins) / score.episodes as f64;
    (score.mean + win_bonus * score.wins, score.sem * score.sem + win_bonus * win_bonus * of_wins)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::Genome;
    use crate::life::{Death, Outcome};

    #[test]
    fn a_win_bonus_prefers_full_boards_to_near_misses() {
        let life =
            |eaten| Outcome { eaten, ticks: 1, death: (eaten < 60).then_some(Death::Starved) };
        let tally =
            |results: [u32; 2]| results.repeat(100).into_iter().map(life).collect::<Tally>();
        let champion =
            Champion { agent: Genome::ZERO.into(), generation: 1, record: tally([59, 59]) };
        assert_eq!(
            [0.0, 5.0].map(|bonus| champion.withstands(&tally([60, 56]).summary(), bonus)),
            [true, false]
        );
    }

    #[test]
    fn tests_grow_with_the_run_and_then_come_at_a_steady_pace() {
        let due =
            |tested, since| ChampionSettings::default().episodes_due(tested, since, 1000.0, false);
        assert_eq!(due(0, 100), Some(8));
        assert_eq!([due(24_000_000, 2_900_000), due(24_000_000, 3_000_000)], [None, Some(100)]);
        assert_eq!([due(1 << 40, 61_000_000), due(1 << 40, 62_000_000)], [None, Some(2048)]);
    }

    #[test]
    fn tests_with_a_founder_are_larger_and_take_at_most_half_the_steps() {
        let due =
            |tested, since| ChampionSettings::default().episodes_due(tested, since, 1000.0, true);
        assert_eq!([due(0, 100), due(1, 191_000), due(1, 192_000)], [Some(64), None, Some(64)]);
    }
}
