//! A test for the championship.
//!
//! A snake's one life in training says little about it. So nominees play *heats* and a *final*, whose
//! winner may take the title. The holder is then *rated* on yet more episodes, so that the luck that
//! won it the title is no part of its score. Nothing else uses any of these episodes.

use serde::{Deserialize, Serialize};

use super::champion::{Champion, ChampionSettings, merit};
use crate::agent::{Agent, Format};
use crate::arena::Physics;
use crate::backend::{Backend, Episodes, Tally};
use crate::error::Result;
use crate::learn::streams::{self, Purpose};
use crate::life::MAX_COUNT;

/// Fewer than this tell nothing apart.
const MIN_HEAT_EPISODES: usize = 3;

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
    /// The episodes for a finalist, and for a rating.
    size: usize,
    win_bonus: f64,
    /// The first nominee, which needs to win no heats.
    favourite: Agent,
    stage: Stage,
    contestants: Vec<Agent>,
    episodes: Episodes,
    /// The steps that its finished stages took.
    pub steps: u64,
}

impl Contest {
    /// There must be a nominee.
    pub fn new(
        seed: u64,
        generation: u64,
        size: usize,
        win_bonus: f64,
        mut nominees: Vec<Agent>,
    ) -> Self {
        let favourite = nominees[0].clone();
        let (stage, each) = match nominees.len() {
            ..=2 => (Stage::Final, size),
            count => {
                nominees.remove(0);
                (Stage::Heats, (size / (count - 1)).max(MIN_HEAT_EPISODES))
            }
        };
        let episodes = Episodes::new(nominees.len() * each);
        Self {
            seed,
            generation,
            size,
            win_bonus,
            favourite,
            stage,
            contestants: nominees,
            episodes,
            steps: 0,
        }
    }

    /// Whether a saved one can go on: by `physics`, or else on the grid.
    pub fn is_sound(
        &self,
        settings: &ChampionSettings,
        format: Format,
        physics: Option<&Physics>,
    ) -> bool {
        let count = self.episodes.count();
        (1..=settings.max_episodes).contains(&self.size)
            && self.steps < MAX_COUNT
            && self
                .contestants
                .iter()
                .chain([&self.favourite])
                .all(|agent| agent.format() == format)
            && (1..=count).contains(&self.contestants.len())
            && self.episodes.is_sound(count, physics)
    }

    /// Plays for a fraction of a second. Returns the steps taken, and whether the test is over.
    pub fn play_stint(
        &mut self,
        backend: &mut Backend,
        champion: &mut Option<Champion>,
    ) -> Result<(u64, bool)> {
        let count = self.contestants.len();
        let steps = self.episodes.play_agents(backend, &self.contestants, |index| {
            let place = [self.seed, self.stage as u64, (index / count) as u64];
            (index % count, streams::seed(Purpose::Championship, &place))
        })?;
        Ok((steps, self.episodes.is_done() && self.judge(champion)))
    }

    /// Whether the backend has the episodes of its present stage.
    pub fn is_under_way(&self) -> bool {
        self.episodes.is_under_way()
    }

    /// Ends a stage, and starts the next unless it was the last.
    fn judge(&mut self, champion: &mut Option<Champion>) -> bool {
        self.steps += self.episodes.steps();
        let count = self.contestants.len();
        let tally = |contestant| {
            self.episodes.outcomes().skip(contestant).step_by(count).collect::<Tally>()
        };
        let mean = |contestant| merit(&tally(contestant).summary(), self.win_bonus).0;
        let first = (0..count).rev().max_by(|&a, &b| mean(a).total_cmp(&mean(b))).unwrap_or(0);
        let (winner, record) = (self.contestants[first].clone(), tally(first));
        (self.stage, self.contestants) = match (self.stage, champion) {
            (Stage::Heats, _) => (Stage::Final, vec![self.favourite.clone(), winner]),
            (Stage::Final, Some(champion))
                if champion.withstands(&record.summary(), self.win_bonus) =>
            {
                (Stage::Rating, vec![champion.agent.clone()])
            }
            (Stage::Final, _) => (Stage::Rating, vec![winner]),
            (Stage::Rating, Some(champion)) if champion.agent == winner => {
                champion.record.merge(&record);
                return true;
            }
            (Stage::Rating, champion) => {
                *champion = Some(Champion { agent: winner, generation: self.generation, record });
                return true;
            }
        };
        self.episodes = Episodes::new(self.contestants.len() * self.size);
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::{Genome, Rules};
    use crate::backend::{BackendKind, BackendOptions};

    #[test]
    fn the_title_goes_to_the_better_snake_and_stays_there() {
        const NOVICE: Genome = Genome(*include_bytes!("../../genomes/novice.dna"));
        const STEADY: Genome = Genome(*include_bytes!("../../genomes/steady.dna"));
        let physics = Physics::new(&Rules::default()).unwrap();
        let mut backend =
            Backend::open(physics, &BackendOptions::of(BackendKind::Cpu), Default::default())
                .unwrap();
        let mut champion = None;
        let mut hold = |generation, nominees: &[Genome]| {
            let nominees = nominees.iter().map(|genome| genome.clone().into()).collect();
            let mut contest = Contest::new(generation, generation, 64, 0.0, nominees);
            while !contest.play_stint(&mut backend, &mut champion).unwrap().1 {}
            let champion = champion.as_ref().unwrap();
            (
                champion.agent().brain().unwrap().genome().clone(),
                champion.generation(),
                champion.score().episodes,
            )
        };
        assert_eq!(hold(1, &[Genome::ZERO, Genome::ZERO, NOVICE]), (NOVICE, 1, 64));
        assert_eq!(hold(2, &[STEADY, NOVICE, Genome::ZERO]), (STEADY, 2, 64));
        assert_eq!(hold(3, &[NOVICE]), (STEADY, 2, 128));
    }
}
