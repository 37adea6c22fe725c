//! The original's steady-state genetic algorithm: a snake that dies is replaced at once by a child
//! of two others in its arena.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use rand::Rng as _;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::streams::{self, Purpose};
use super::{Report, crossover, mutation, selection};
use crate::arena::{Arena, Brain, Genome, Pen, Physics, Snake};
use crate::backend::{Backend, Outcome, Tally};
use crate::error::{Result, check_range};

/// An arena forgets its best fitness this often.
const RECORD_TICKS: u64 = 126;
/// Budgets, metrics and champion tests fall on multiples of this.
const ROUND_TICKS: u64 = 64 * RECORD_TICKS;
const CUTS: usize = Genome::LEN / 8;
/// The most lives remembered for the next champion test.
const MAX_NOMINEES: usize = 256;

/// The settings of [`Algorithm::Classic`](super::Algorithm::Classic).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClassicSettings {
    /// How many snakes share an arena. The population is rounded up to whole arenas.
    pub snakes_per_arena: usize,
}

impl Default for ClassicSettings {
    fn default() -> Self {
        Self { snakes_per_arena: 8 }
    }
}

impl ClassicSettings {
    pub(crate) fn validate(&self) -> Result<()> {
        check_range("classic.snakes_per_arena", self.snakes_per_arena, 1..=256)
    }
}

fn fitness(snake: &Snake) -> f64 {
    snake.score() + snake.health.points().max(0.0) / 4.0
}

/// One of `classic`'s arenas, as it is now.
pub struct LiveArena<'a> {
    /// The snakes that are playing and breeding.
    pub arena: &'a Arena,
    /// Its births, over its number of snakes.
    pub generation: u64,
    /// Its highest recent fitness.
    pub best_fitness: f64,
    /// The chance that a bit of its next child flips.
    pub mutation_rate: f64,
}

/// A snake worth testing, and what it ate.
type Nominee = (u32, Arc<Brain>);

/// One arena, which breeds by itself.
#[derive(Serialize, Deserialize)]
struct Colony {
    arena: Arena,
    seed: u64,
    births: u64,
    /// The highest fitness since the last multiple of [`RECORD_TICKS`].
    record: f64,
    /// The lives that ended in this round, and the best of them.
    lives: Tally,
    finest: Option<Nominee>,
}

impl Colony {
    fn new(physics: &Physics, seed: u64, snakes: usize) -> Self {
        let rng = &mut streams::breeder(&[seed]);
        let founders = (0..snakes).map(|_| {
            let mut genome = Genome::ZERO;
            rng.fill_bytes(&mut genome.0);
            Arc::new(Brain::new(genome))
        });
        let arena = Arena::new(physics, seed, founders);
        Self { arena, seed, births: 0, record: 0.0, lives: Tally::default(), finest: None }
    }

    fn possible_parents(&self) -> impl Iterator<Item = &Snake> {
        self.arena.snakes.iter().chain(self.arena.fading().map(|(snake, _)| snake))
    }

    /// Fitness only rises at a meal, so this need not be called in every tick.
    fn update_record(&mut self) {
        self.record = self.possible_parents().map(fitness).fold(self.record, f64::max);
    }

    fn flip_chance(&self) -> f64 {
        (10.0 / self.record).min(0.5)
    }

    fn breed(&mut self) -> Genome {
        self.births += 1;
        let rng = &mut streams::breeder(&[self.seed, self.births]);
        let (genomes, fitness): (Vec<_>, Vec<_>) =
            self.possible_parents().map(|snake| (snake.brain.genome(), fitness(snake))).unzip();
        let parents = [(); 2].map(|()| genomes[selection::proportional(rng, &fitness)]);
        let mut child = crossover::bytewise(rng, parents, CUTS);
        mutation::flip_bits(rng, &mut child, self.flip_chance());
        child
    }
}

impl Pen for Colony {
    fn arena(&self) -> &Arena {
        &self.arena
    }

    fn arena_mut(&mut self) -> &mut Arena {
        &mut self.arena
    }

    fn tend(&mut self, physics: &Physics) {
        self.update_record();
        for slot in 0..self.arena.snakes.len() {
            let Some(outcome) = Outcome::of(&self.arena.snakes[slot]) else { continue };
            self.lives.add(outcome);
            if self.finest.as_ref().is_none_or(|(most, _)| outcome.eaten >= *most) {
                self.finest = Some((outcome.eaten, Arc::clone(&self.arena.snakes[slot].brain)));
            }
            let child = Arc::new(Brain::new(self.breed()));
            self.arena.replace(physics, slot, child);
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Classic {
    /// None is at a later tick than the one before it, nor a whole [`RECORD_TICKS`] apart.
    colonies: Vec<Colony>,
    /// The best lives since the last champion test, best first.
    nominees: Vec<Nominee>,
}

impl Classic {
    pub fn new(
        settings: &ClassicSettings,
        seed: u64,
        population: usize,
        backend: &Backend,
    ) -> Self {
        let (physics, snakes) = (backend.physics(), settings.snakes_per_arena);
        let colony = |index| {
            Colony::new(physics, streams::seed(Purpose::Training, &[seed, index as u64]), snakes)
        };
        let colonies = backend
            .install(|| (0..population.div_ceil(snakes)).into_par_iter().map(colony).collect());
        Self { colonies, nominees: Vec::new() }
    }

    /// Advances as many colonies as the backend holds, toward the next reset of their records.
    pub fn play_stint(
        &mut self,
        backend: &mut Backend,
        max_ticks: u32,
    ) -> Result<(u64, Option<Report>)> {
        let goal = (self.tick() / RECORD_TICKS + 1) * RECORD_TICKS;
        let arrived = self.colonies.partition_point(|colony| colony.arena.tick == goal);
        let behind = &mut self.colonies[arrived..];
        let (tick, snakes) = (behind[0].arena.tick, behind[0].arena.snakes.len());
        let count = behind
            .partition_point(|colony| colony.arena.tick == tick)
            .min(backend.capacity().div_ceil(snakes));
        let window = &mut behind[..count];
        if tick.is_multiple_of(RECORD_TICKS) {
            for colony in window.iter_mut() {
                colony.record = 0.0;
                colony.update_record();
            }
        }
        let steps = backend.advance(
            window,
            backend.stint(count * snakes).min(max_ticks).min((goal - tick) as u32),
        )?;
        let round_is_over = self.tick() == goal && goal.is_multiple_of(ROUND_TICKS);
        Ok((steps, round_is_over.then(|| self.end_round())))
    }

    /// The best lives since the last call, or the living if too few have ended.
    pub fn nominate(&mut self, count: usize) -> Vec<Arc<Brain>> {
        let living = self.colonies.iter().flat_map(|colony| &colony.arena.snakes);
        let finest = self.nominees.drain(..).map(|(_, brain)| brain);
        finest.chain(living.map(|snake| Arc::clone(&snake.brain))).take(count).collect()
    }

    pub fn specimens(&self, indices: Range<usize>) -> Vec<Arc<Brain>> {
        let snakes = &self.colonies[0].arena.snakes;
        indices.map(|index| Arc::clone(&snakes[index % snakes.len()].brain)).collect()
    }

    pub fn live_arena(&self) -> LiveArena<'_> {
        let colony = &self.colonies[0];
        LiveArena {
            arena: &colony.arena,
            generation: colony.births / colony.arena.snakes.len() as u64,
            best_fitness: colony.record,
            mutation_rate: colony.flip_chance(),
        }
    }

    /// The tick that every colony has reached.
    fn tick(&self) -> u64 {
        self.colonies.last().map_or(0, |colony| colony.arena.tick)
    }

    fn end_round(&mut self) -> Report {
        let (mut lives, mut births, mut flip_chances) = (Tally::default(), 0, 0.0);
        for colony in &mut self.colonies {
            lives.merge(&std::mem::take(&mut colony.lives));
            self.nominees.extend(colony.finest.take());
            births += colony.births;
            flip_chances += colony.flip_chance();
        }
        self.nominees.sort_by_key(|(eaten, _)| Reverse(*eaten));
        self.nominees.truncate(MAX_NOMINEES);
        let population = self.colonies.len() * self.colonies[0].arena.snakes.len();
        Report {
            generation: births / population as u64,
            steps: population as u64 * ROUND_TICKS,
            lives,
            mutation_rate: flip_chances / self.colonies.len() as f64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::{Death, Rules};

    #[test]
    fn the_dead_are_replaced_at_once_and_fade_for_300_ticks() {
        let physics = Physics::new(&Rules::default()).unwrap();
        let mut colony = Colony::new(&physics, 1, 8);
        colony.arena.snakes[3].eaten = 20;
        colony.arena.snakes[3].death = Some(Death::Wall);
        colony.tend(&physics);
        assert!(colony.arena.snakes.iter().all(Snake::is_alive));
        assert_eq!(colony.flip_chance(), 10.0 / (20.0 * 33.0 / 2.0 + 15.0 / 4.0));

        for (tick, parents) in [(299, 9), (300, 8)] {
            colony.arena.tick = tick;
            colony.tend(&physics);
            assert_eq!(colony.possible_parents().count(), parents);
        }
    }
}
