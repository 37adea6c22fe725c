//! Picking a few parents from many qualifiers.
//!
//! The best of many single lives belong to the lucky and the reckless: a crash in one life of five
//! hardly hurts a policy's chance of one fine life. So qualifiers race in *heats*, each of which keeps
//! the best quarter by their mean. Every heat has as many episodes, so the last few play dozens each.

use serde::{Deserialize, Serialize};

use crate::backend::{Backend, Episodes};
use crate::env::MAX_COUNT;
use crate::error::Result;
use crate::genetics::selection;
use crate::policy::Policy;
use crate::world::AnyWorld;

/// Each runner's episodes in the first heat.
const FIRST_LAPS: usize = 3;
/// A heat keeps one runner in this many.
const CUT: usize = 4;
/// Past three heats, more episodes tell the runners no further apart, and only slow a huge population.
const MAX_HEATS: u32 = 3;

#[derive(Serialize, Deserialize)]
pub struct Race {
    /// Each one's index in its generation, and its total fitness. Best first.
    runners: Vec<(usize, f64)>,
    /// The lives that each has had.
    lives: u64,
    /// The steps that the finished heats took.
    steps: u64,
    /// Each runner's laps in turn. There are none once the race is over.
    heat: Episodes,
}

impl Race {
    /// Enters the fittest of a generation, after one life each, for the places of `winners`.
    pub fn new(fitness: impl Iterator<Item = f64>, qualifiers: usize, winners: usize) -> Self {
        let qualifiers = qualifiers.min(winners * CUT.pow(MAX_HEATS));
        Self {
            runners: selection::fittest(fitness, qualifiers),
            lives: 1,
            steps: 0,
            heat: Episodes::new(qualifiers * FIRST_LAPS),
        }
    }

    /// Plays toward a field of `winners`. `setup` is given a runner's index, and which life it is.
    pub fn advance(
        &mut self,
        backend: &mut Backend,
        winners: usize,
        setup: impl Fn(usize, u64) -> (Policy, u64) + Sync,
    ) -> Result<u64> {
        let laps = self.heat.count() / self.runners.len();
        let steps = self.heat.advance(backend, |episode| {
            setup(self.runners[episode / laps].0, self.lives + (episode % laps) as u64)
        })?;
        if self.heat.is_done() {
            self.end_heat(laps, winners);
        }
        Ok(steps)
    }

    /// Whether a saved race of one generation can go on toward a field of `winners`.
    pub fn is_valid(&self, population: usize, winners: usize, world: &AnyWorld) -> bool {
        let (runners, episodes) = (self.runners.len(), self.heat.count());
        let can_go_on = runners > winners && episodes.is_multiple_of(runners);
        (if self.is_over() { runners == winners } else { can_go_on })
            && self.runners.iter().all(|&(index, total)| index < population && total.is_finite())
            && (1..MAX_COUNT).contains(&self.lives)
            && self.steps < MAX_COUNT
            && world.can_resume_all(&self.heat, episodes)
    }

    pub fn is_over(&self) -> bool {
        self.heat.count() == 0
    }

    /// Whether the backend has the episodes of its present heat.
    pub fn is_under_way(&self) -> bool {
        self.heat.is_under_way()
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Each one's index and mean fitness, best first.
    pub fn winners(self) -> Vec<(usize, f64)> {
        self.runners.into_iter().map(|(index, total)| (index, total / self.lives as f64)).collect()
    }

    fn end_heat(&mut self, laps: usize, winners: usize) {
        for (episode, outcome) in self.heat.outcomes().enumerate() {
            self.runners[episode / laps].1 += outcome.fitness;
        }
        self.runners.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.runners.truncate(winners.max(self.runners.len() / CUT));
        self.lives += laps as u64;
        self.steps += self.heat.steps();
        let laps = if self.runners.len() > winners { laps * CUT } else { 0 };
        self.heat = Episodes::new(self.runners.len() * laps);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::{Genome, Rules};
    use crate::backend::{BackendKind, BackendOptions};

    #[test]
    fn good_snakes_overtake_lucky_ones_in_heats_of_equal_size() {
        let good = Genome(*include_bytes!("../../genomes/steady.dna"));
        let world = Rules { max_ticks: 1000, ..Rules::default() }.world().unwrap();
        let options = BackendOptions::of(BackendKind::Cpu);
        let mut backend = Backend::for_world(&world, &options, Default::default()).unwrap();
        // The two that can steer had the worst first lives of all who qualify.
        let first_lives = (0..40).rev().map(|rank| f64::from(30 * rank));
        let setup =
            |index, life| (if index >= 30 { good.clone() } else { Genome::ZERO }.into(), life);
        let (mut race, mut heats) = (Race::new(first_lives, 32, 2), Vec::new());
        while !race.is_over() {
            heats.push((race.runners.len(), race.heat.count()));
            race.advance(&mut backend, 2, setup).unwrap();
        }
        heats.dedup();
        assert_eq!(heats, [(32, 96), (8, 96)]);
        assert!(race.winners().into_iter().map(|(index, _)| index).eq([30, 31]));
        assert_eq!(Race::new((0..10_000).map(f64::from), 1000, 2).runners.len(), 128);
    }
}
