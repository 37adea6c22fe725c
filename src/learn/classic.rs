//! The original's steady-state genetic algorithm: a snake that dies is replaced at once by a child
//! of two others in its arena.

use std::cmp::Reverse;
use std::sync::Arc;

use rand::Rng as _;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::breeding::{Operators, running_totals};
use super::streams::{self, Purpose};
use super::{Crossover, Mutation, Origin, Rate, Report, Selection};
use crate::arena::{Arena, Brain, Genome, Pen, Physics, Snake};
use crate::backend::{Backend, Tally};
use crate::error::{Result, check_range};
use crate::life::MAX_COUNT;

/// An arena forgets its best fitness this often.
const RECORD_TICKS: u64 = 126;
/// Budgets, metrics and champion tests fall on multiples of this.
const ROUND_TICKS: u64 = 64 * RECORD_TICKS;
/// The most lives remembered for the next champion test.
const MAX_NOMINEES: usize = 256;

/// The settings of [`Algorithm::Classic`](super::Algorithm::Classic).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClassicSettings {
    /// How many snakes share an arena. The population is rounded up to whole arenas.
    pub snakes_per_arena: usize,
    /// How parents are drawn.
    pub selection: Selection,
    /// How they are mixed.
    pub crossover: Crossover,
    /// The share of births that mix two parents. The rest copy one.
    pub crossover_chance: f64,
    /// How a child is then changed.
    pub mutation: Mutation,
    /// How many births in a generation copy the fittest, unchanged. At most half do.
    pub elites: usize,
    /// Whether to breed only [symmetric](Genome::symmetrise) genomes.
    pub symmetric: bool,
}

impl Default for ClassicSettings {
    fn default() -> Self {
        Self {
            snakes_per_arena: 8,
            selection: Selection::Proportional {},
            crossover: Crossover::Bytewise {},
            crossover_chance: 1.0,
            mutation: Mutation::BitFlip { rate: Rate::Falling { over_best: 10.0 } },
            elites: 0,
            symmetric: false,
        }
    }
}

impl ClassicSettings {
    pub(crate) fn validate(&self) -> Result<()> {
        check_range("classic.snakes_per_arena", self.snakes_per_arena, 1..=256)?;
        self.operators().validate("classic")
    }

    pub(crate) fn operators(&self) -> Operators {
        let Self { selection, crossover, crossover_chance, mutation, elites, symmetric, .. } =
            *self;
        Operators { selection, crossover, crossover_chance, mutation, elites, symmetric }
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
    /// How strongly its next child is mutated: the chance for each bit, or the σ of each byte's change.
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
    fn new(
        physics: &Physics,
        settings: &ClassicSettings,
        seed: u64,
        founder: Option<&Genome>,
    ) -> Self {
        let rng = &mut streams::breeder(&[seed]);
        let founders = (0..settings.snakes_per_arena).map(|_| {
            let mut genome = Genome::ZERO;
            rng.fill_bytes(&mut genome.0);
            if settings.symmetric {
                genome.symmetrise();
            }
            Arc::new(Brain::new(founder.cloned().unwrap_or(genome)))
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

    fn breed(&mut self, operators: Operators) -> Genome {
        let (size, birth) = (self.arena.snakes.len(), self.births);
        self.births += 1;
        let mut parents: Vec<_> =
            self.possible_parents().map(|snake| (fitness(snake), snake.brain.genome())).collect();
        parents.sort_by(|a, b| b.0.total_cmp(&a.0));
        let eligible = &parents[..operators.selection.eligible(parents.len())];
        let totals = running_totals(eligible.iter().map(|&(fitness, _)| fitness));
        let child = operators.children(size, &totals, |rank| parents[rank].1, self.record);
        child(&mut streams::breeder(&[self.seed, birth + 1]), (birth % size as u64) as usize)
    }
}

/// A colony while it plays.
struct Breeder<'a> {
    colony: &'a mut Colony,
    operators: Operators,
}

impl Pen for Breeder<'_> {
    fn arena(&self) -> &Arena {
        &self.colony.arena
    }

    fn arena_mut(&mut self) -> &mut Arena {
        &mut self.colony.arena
    }

    fn tend(&mut self, physics: &Physics) {
        let colony = &mut *self.colony;
        colony.update_record();
        for slot in 0..colony.arena.snakes.len() {
            let Some(outcome) = colony.arena.snakes[slot].outcome() else { continue };
            colony.lives.add(outcome);
            if colony.finest.as_ref().is_none_or(|(most, _)| outcome.eaten >= *most) {
                colony.finest = Some((outcome.eaten, Arc::clone(&colony.arena.snakes[slot].brain)));
            }
            let child = Arc::new(Brain::new(colony.breed(self.operators)));
            colony.arena.replace(physics, slot, child);
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Classic {
    #[serde(skip)]
    settings: ClassicSettings,
    /// None is at a later tick than the one before it, nor a whole [`RECORD_TICKS`] apart.
    colonies: Vec<Colony>,
    /// The best lives since the last champion test, best first.
    nominees: Vec<Nominee>,
}

impl Classic {
    pub fn new(settings: &ClassicSettings, origin: Origin<Genome>, backend: &Backend) -> Self {
        let physics = backend.physics();
        let colony = |index| {
            let seed = streams::seed(Purpose::Training, &[origin.seed, index as u64]);
            Colony::new(physics, settings, seed, origin.founder)
        };
        let count = origin.population.div_ceil(settings.snakes_per_arena);
        let colonies = backend.install(|| (0..count).into_par_iter().map(colony).collect());
        Self { settings: settings.clone(), colonies, nominees: Vec::new() }
    }

    /// Gives a saved one its run's settings.
    pub fn restore(&mut self, settings: &ClassicSettings) {
        self.settings = settings.clone();
    }

    /// Whether it was saved whole.
    pub fn is_sound(&self, population: usize, physics: &Physics) -> bool {
        let is_sound = |colony: &Colony| {
            colony.arena.is_sound(physics, self.settings.snakes_per_arena)
                && colony.arena.snakes.iter().all(Snake::is_alive)
                && colony.births < MAX_COUNT
                && colony.record >= 0.0
                && colony.lives.is_sound()
        };
        self.colonies.len() == population / self.settings.snakes_per_arena
            && self.colonies.iter().all(is_sound)
            && self.colonies.is_sorted_by_key(|colony| Reverse(colony.arena.tick))
            && self.colonies[0].arena.tick <= self.goal()
    }

    /// Advances as many colonies as the backend holds, toward the next reset of their records.
    pub fn play_stint(
        &mut self,
        backend: &mut Backend,
        max_ticks: u32,
    ) -> Result<(u64, Option<Report>)> {
        let goal = self.goal();
        let arrived = self.colonies.partition_point(|colony| colony.arena.tick == goal);
        let behind = &mut self.colonies[arrived..];
        let (tick, snakes) = (behind[0].arena.tick, behind[0].arena.snakes.len());
        let count = behind
            .partition_point(|colony| colony.arena.tick == tick)
            .min(backend.capacity().div_ceil(snakes));
        let operators = self.settings.operators();
        let window = &mut behind[..count];
        if tick.is_multiple_of(RECORD_TICKS) {
            for colony in window.iter_mut() {
                colony.record = 0.0;
                colony.update_record();
            }
        }
        let mut pens: Vec<_> =
            window.iter_mut().map(|colony| Breeder { colony, operators }).collect();
        let steps = backend.advance(
            &mut pens,
            backend.stint(count * snakes).min(max_ticks).min((goal - tick) as u32),
        )?;
        let round_is_over = self.tick() == goal && goal.is_multiple_of(ROUND_TICKS);
        Ok((steps, round_is_over.then(|| self.end_round())))
    }

    /// The best lives since the last call, or the living if too few have ended.
    pub fn nominees(&mut self) -> impl Iterator<Item = Arc<Brain>> {
        let living = self.colonies.iter().flat_map(|colony| &colony.arena.snakes);
        let finest = self.nominees.drain(..).map(|(_, brain)| brain);
        finest.chain(living.map(|snake| Arc::clone(&snake.brain)))
    }

    pub fn specimen(&self, index: usize) -> Arc<Brain> {
        let snakes = &self.colonies[0].arena.snakes;
        Arc::clone(&snakes[index % snakes.len()].brain)
    }

    pub fn live_arena(&self) -> LiveArena<'_> {
        let colony = &self.colonies[0];
        LiveArena {
            arena: &colony.arena,
            generation: colony.births / colony.arena.snakes.len() as u64,
            best_fitness: colony.record,
            mutation_rate: self.settings.mutation.strength(colony.record),
        }
    }

    /// The tick that every colony has reached.
    fn tick(&self) -> u64 {
        self.colonies.last().map_or(0, |colony| colony.arena.tick)
    }

    /// The next reset of their records.
    fn goal(&self) -> u64 {
        (self.tick() / RECORD_TICKS + 1) * RECORD_TICKS
    }

    fn end_round(&mut self) -> Report {
        let (mut lives, mut births, mut rates) = (Tally::default(), 0, 0.0);
        for colony in &mut self.colonies {
            lives.merge(&std::mem::take(&mut colony.lives));
            self.nominees.extend(colony.finest.take());
            births += colony.births;
            rates += self.settings.mutation.strength(colony.record);
        }
        self.nominees.sort_by_key(|(eaten, _)| Reverse(*eaten));
        self.nominees.truncate(MAX_NOMINEES);
        let population = self.colonies.len() * self.colonies[0].arena.snakes.len();
        Report {
            generation: births / population as u64,
            steps: population as u64 * ROUND_TICKS,
            lives,
            mutation_rate: rates / self.colonies.len() as f64,
            species: 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::Rules;
    use crate::life::Death;

    #[test]
    fn the_dead_are_replaced_at_once_and_fade_for_300_ticks() {
        let physics = Physics::new(&Rules::default()).unwrap();
        let settings = ClassicSettings::default();
        let (mut colony, operators) =
            (Colony::new(&physics, &settings, 1, None), settings.operators());
        colony.arena.snakes[3].eaten = 20;
        colony.arena.snakes[3].death = Some(Death::Wall);
        Breeder { colony: &mut colony, operators }.tend(&physics);
        assert!(colony.arena.snakes.iter().all(Snake::is_alive));
        assert_eq!(colony.record, 20.0 * 33.0 / 2.0 + 15.0 / 4.0);

        for (tick, parents) in [(299, 9), (300, 8)] {
            colony.arena.tick = tick;
            Breeder { colony: &mut colony, operators }.tend(&physics);
            assert_eq!(colony.possible_parents().count(), parents);
        }
    }
}
