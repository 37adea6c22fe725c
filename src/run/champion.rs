//! Choosing a champion that can be trusted.
//!
//! A snake's one life in training says little about it. So nominees play *heats*, the winner plays
//! a *final* against the champion, and a new champion is then *rated* on yet more episodes, so that
//! the luck that won it the title is no part of its score. Nothing else uses any of these episodes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::arena::{Brain, Genome};
use crate::backend::{Backend, Entrant, Episodes, Summary, Tally};
use crate::error::{Result, check_range};
use crate::learn::streams::{self, Purpose};

/// How often and how hard candidates for the championship are tested.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChampionSettings {
    /// Rounds between tests. The default shrinks as the population grows.
    pub interval: Option<usize>,
    /// How many snakes enter the heats.
    pub candidates: usize,
    /// Episodes for each of them.
    pub heat_episodes: usize,
    /// Episodes for each of the two finalists, and then to rate a new champion.
    pub final_episodes: usize,
}

impl Default for ChampionSettings {
    fn default() -> Self {
        Self { interval: None, candidates: 8, heat_episodes: 12, final_episodes: 64 }
    }
}

impl ChampionSettings {
    pub(super) fn validate(&self) -> Result<()> {
        check_range("champion.interval", self.interval.unwrap_or(1), 1..=1_000_000)?;
        check_range("champion.candidates", self.candidates, 1..=256)?;
        check_range("champion.heat_episodes", self.heat_episodes, 1..=10_000)?;
        check_range("champion.final_episodes", self.final_episodes, 2..=100_000)
    }

    /// Whether a test follows this many rounds. Early on, while snakes improve fast and their lives
    /// are short, one also follows rounds 1, 2, 4, 8 and so on.
    pub(super) fn is_due(&self, rounds: usize) -> bool {
        let interval = self.interval.unwrap_or(1);
        rounds.is_multiple_of(interval) || rounds < interval && rounds.is_power_of_two()
    }
}

/// The best snake that a run has found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Champion {
    brain: Arc<Brain>,
    generation: u64,
    record: Tally,
}

impl Champion {
    /// Its genome.
    pub fn genome(&self) -> &Genome {
        self.brain.genome()
    }

    /// The generation in which it won the title.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// How it has done in the episodes that it played after winning the title.
    pub fn score(&self) -> Summary {
        self.record.summary()
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Stage {
    Heats,
    Final,
    Rating,
}

/// A test that is under way. Within a stage, all contestants play the same episodes.
#[derive(Serialize, Deserialize)]
pub(super) struct Contest {
    seed: u64,
    generation: u64,
    stage: Stage,
    contestants: Vec<Arc<Brain>>,
    episodes: Episodes,
    /// The steps that its finished stages took.
    pub steps: u64,
}

impl Contest {
    pub fn new(
        settings: &ChampionSettings,
        seed: u64,
        generation: u64,
        nominees: Vec<Arc<Brain>>,
    ) -> Self {
        let episodes = Episodes::new(nominees.len() * settings.heat_episodes);
        Self { seed, generation, stage: Stage::Heats, contestants: nominees, episodes, steps: 0 }
    }

    /// Plays for a fraction of a second. Returns the steps taken, and whether the title is decided.
    pub fn play_stint(
        &mut self,
        backend: &mut Backend,
        settings: &ChampionSettings,
        champion: &mut Option<Champion>,
    ) -> Result<(u64, bool)> {
        let count = self.contestants.len();
        let steps = self.episodes.play_stint(backend, |index| Entrant {
            brain: Arc::clone(&self.contestants[index % count]),
            seed: streams::seed(
                Purpose::Championship,
                &[self.seed, self.stage as u64, (index / count) as u64],
            ),
        })?;
        Ok((steps, self.episodes.is_done() && self.judge(settings, champion)))
    }

    /// Ends a stage, and starts the next unless the title is decided.
    fn judge(&mut self, settings: &ChampionSettings, champion: &mut Option<Champion>) -> bool {
        self.steps += self.episodes.steps();
        let count = self.contestants.len();
        let tally = |contestant| {
            self.episodes.outcomes().skip(contestant).step_by(count).collect::<Tally>()
        };
        let mean = |contestant| tally(contestant).summary().mean;
        match (self.stage, champion) {
            (Stage::Heats, champion) => {
                let winner =
                    (0..count).rev().max_by(|&a, &b| mean(a).total_cmp(&mean(b))).unwrap_or(0);
                self.contestants = vec![self.contestants.swap_remove(winner)];
                self.contestants
                    .extend(champion.as_ref().map(|champion| Arc::clone(&champion.brain)));
                self.stage = if champion.is_some() { Stage::Final } else { Stage::Rating };
            }
            (Stage::Final, Some(champion)) => {
                champion.record.merge(&tally(1));
                if mean(0) <= champion.score().mean {
                    return true;
                }
                self.contestants.truncate(1);
                self.stage = Stage::Rating;
            }
            (_, champion) => {
                let brain = Arc::clone(&self.contestants[0]);
                *champion = Some(Champion { brain, generation: self.generation, record: tally(0) });
                return true;
            }
        }
        self.episodes = Episodes::new(self.contestants.len() * settings.final_episodes);
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::{Physics, Rules};
    use crate::backend::{BackendKind, BackendOptions};

    #[test]
    fn the_title_goes_to_the_better_snake_and_stays_there() {
        const NOVICE: Genome = Genome(*include_bytes!("../../genomes/novice.dna"));
        const STEADY: Genome = Genome(*include_bytes!("../../genomes/steady.dna"));
        let physics = Physics::new(&Rules::default()).unwrap();
        let mut backend =
            Backend::open(physics, &BackendOptions::of(BackendKind::Cpu), Default::default())
                .unwrap();
        let (settings, mut champion) = (ChampionSettings::default(), None);
        let mut hold = |generation, nominees: [Genome; 2]| {
            let nominees = nominees.map(|genome| Arc::new(Brain::new(genome))).into();
            let mut contest = Contest::new(&settings, generation, generation, nominees);
            while !contest.play_stint(&mut backend, &settings, &mut champion).unwrap().1 {}
            let champion = champion.as_ref().unwrap();
            (champion.genome().clone(), champion.generation(), champion.score().episodes)
        };
        assert_eq!(hold(1, [Genome::ZERO, NOVICE]), (NOVICE, 1, 64));
        assert_eq!(hold(2, [STEADY, Genome::ZERO]), (STEADY, 2, 64));
        assert_eq!(hold(3, [NOVICE, Genome::ZERO]), (STEADY, 2, 128));
    }
}
