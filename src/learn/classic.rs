//! The original's steady-state genetic algorithm: a snake that dies is replaced at once by a child
//! of two others in its arena.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use rand::Rng as _;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::breeding::{Operators, check_founder, running_totals, symmetrise_if};
use super::census::Census;
use super::learner::{Advance, Candidates, Learner, Live, Report, Setup, Traits};
use super::streams::{self, Purpose};
use crate::arena::units::FADE_TICKS;
use crate::arena::{Arena, ArenaWorld, Engine, Handler, PackedNetwork, Physics, Snake};
use crate::backend::{Backend, Demand};
use crate::env::{MAX_COUNT, Tally};
use crate::error::{Result, check_range};
use crate::genetics::crossover::Crossover;
use crate::genetics::mutation::{Mutation, Rate};
use crate::genetics::selection::Selection;
use crate::policy::{Policy, PolicyKind};

/// An arena forgets its best fitness this often.
const RECORD_TICKS: u64 = 126;
/// Budgets, metrics and champion tests fall on multiples of this.
const ROUND_TICKS: u64 = 64 * RECORD_TICKS;
/// The most lives remembered for the next champion test.
const MAX_CANDIDATES: usize = 256;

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
    /// Whether to breed only [symmetric](crate::policy::Shape::symmetrise) genomes.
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
        let Self { selection, crossover, crossover_chance, mutation, elites, .. } = *self;
        Operators { selection, crossover, crossover_chance, mutation, elites }
    }
}

fn fitness(setup: &Setup, snake: &Snake) -> f64 {
    match &setup.fitness {
        Some(own) => snake.fitness(own),
        None => snake.score() + snake.health.points().max(0.0) / 4.0,
    }
}

/// A snake worth testing, after what it ate, or its fitness if that is the user's own.
type Candidate = (f64, Arc<PackedNetwork>);

/// One arena, which breeds by itself.
#[derive(Serialize, Deserialize)]
struct Island {
    arena: Arena,
    seed: u64,
    births: u64,
    /// The highest fitness since the last multiple of [`RECORD_TICKS`].
    record: f64,
    /// The lives that ended in this round, and the best of them.
    lives: Tally,
    finest: Option<Candidate>,
}

impl Island {
    fn new(physics: &Physics, setup: &Setup, settings: &ClassicSettings, seed: u64) -> Self {
        let rng = &mut streams::breeder(&[seed]);
        let founders = (0..settings.snakes_per_arena).map(|_| {
            let mut genome = vec![0; setup.shape.genome_len()];
            rng.fill_bytes(&mut genome);
            symmetrise_if(settings.symmetric, setup, &mut genome);
            PackedNetwork::bred(physics, setup.founders_genome().map_or(genome, Vec::from))
        });
        Self::of(physics, seed, founders)
    }

    fn of(
        physics: &Physics,
        seed: u64,
        networks: impl Iterator<Item = Arc<PackedNetwork>>,
    ) -> Self {
        let arena = Arena::new(physics, seed, networks);
        Self { arena, seed, births: 0, record: 0.0, lives: Tally::default(), finest: None }
    }

    fn possible_parents(&self) -> impl Iterator<Item = &Snake> {
        self.arena.snakes.iter().chain(self.arena.fading().map(|(snake, _)| snake))
    }

    /// The original's fitness only rises at a meal, so this need not be called in every tick.
    fn update_record(&mut self, setup: &Setup) {
        let all = self.possible_parents().map(|snake| fitness(setup, snake));
        self.record = all.fold(self.record, f64::max);
    }

    fn breed(&mut self, setup: &Setup, settings: &ClassicSettings) -> Vec<u8> {
        let operators = settings.operators();
        let (size, birth) = (self.arena.snakes.len(), self.births);
        self.births += 1;
        let mut parents: Vec<_> = self
            .possible_parents()
            .map(|snake| (fitness(setup, snake), snake.network.source().genome()))
            .collect();
        parents.sort_by(|a, b| b.0.total_cmp(&a.0));
        let eligible = &parents[..operators.selection.eligible(parents.len())];
        let totals = running_totals(eligible.iter().map(|&(fitness, _)| fitness));
        let child = operators.children(size, &totals, |rank| parents[rank].1, self.record);
        let rng = &mut streams::breeder(&[self.seed, birth + 1]);
        let mut genome = child(rng, (birth % size as u64) as usize);
        symmetrise_if(settings.symmetric, setup, &mut genome);
        genome
    }
}

/// An island while it plays.
struct Breeder<'a> {
    island: &'a mut Island,
    setup: &'a Setup,
    settings: &'a ClassicSettings,
}

impl Handler for Breeder<'_> {
    fn arena(&self) -> &Arena {
        &self.island.arena
    }

    fn arena_mut(&mut self) -> &mut Arena {
        &mut self.island.arena
    }

    fn on_event(&mut self, physics: &Physics) {
        let island = &mut *self.island;
        island.update_record(self.setup);
        for slot in 0..island.arena.snakes.len() {
            let snake = &island.arena.snakes[slot];
            let Some(outcome) = snake.outcome() else { continue };
            island.lives.add(outcome);
            let merit = self.setup.fitness.map_or(outcome.result, |own| own.of(outcome));
            if island.finest.as_ref().is_none_or(|(most, _)| merit >= *most) {
                island.finest = Some((merit, Arc::clone(&snake.network)));
            }
            let child = PackedNetwork::bred(physics, island.breed(self.setup, self.settings));
            island.arena.replace(physics, slot, child);
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Classic {
    /// None is at a later tick than the one before it, nor a whole [`RECORD_TICKS`] apart.
    islands: Vec<Island>,
    /// The best lives since the last champion test, best first.
    candidates: Vec<Candidate>,
}

impl Learner for Classic {
    type Settings = ClassicSettings;
    const TRAITS: Traits = Traits {
        kind: PolicyKind::Bytes,
        population: 1,
        steps: 128_000_000,
        demand: Demand::SharedEnvs,
        candidates: Candidates::Best,
        follows_fitness: true,
        refusal: |world| {
            world.downcast::<ArenaWorld>().is_none().then_some("breeds snakes that share an arena")
        },
    };

    fn new(setup: &Setup, settings: &ClassicSettings, backend: &mut Backend) -> Result<Self> {
        check_founder(settings.symmetric, "classic", setup)?;
        let engine = &*Engine::of(backend)?;
        let island = |index| {
            let seed = streams::seed(Purpose::Training, &[setup.seed, index as u64]);
            Island::new(engine.physics(), setup, settings, seed)
        };
        let count = setup.population / settings.snakes_per_arena;
        let islands = engine.cpu().install(|| (0..count).into_par_iter().map(island).collect());
        Ok(Self { islands, candidates: Vec::new() })
    }

    /// Its snakes are born again, in new arenas.
    fn fork(
        &mut self,
        _: &Setup,
        setup: &Setup,
        settings: &ClassicSettings,
        backend: &mut Backend,
    ) -> Result<()> {
        let (physics, size) = (Engine::of(backend)?.physics(), settings.snakes_per_arena);
        let snakes = Vec::from_iter(self.islands.iter().flat_map(|island| &island.arena.snakes));
        let generation =
            self.islands.iter().map(|island| island.births).sum::<u64>() / snakes.len() as u64;
        let island = |index: usize| {
            let seed = streams::seed(Purpose::Training, &[setup.seed, index as u64, generation]);
            let own = (index * size..)
                .take(size)
                .map(|slot| Arc::clone(&snakes[slot % snakes.len()].network));
            Island { births: generation * size as u64, ..Island::of(physics, seed, own) }
        };
        (self.islands, self.candidates) =
            ((0..setup.population / size).map(island).collect(), Vec::new());
        Ok(())
    }

    fn round_up(population: usize, settings: &ClassicSettings) -> usize {
        population.next_multiple_of(settings.snakes_per_arena.max(1))
    }

    /// The briefer a hopeless snake's life, the more of them are fading at once.
    fn footprint(setup: &Setup, settings: &ClassicSettings, backend: &Backend) -> u64 {
        let Some(ArenaWorld { physics }) = setup.world.downcast() else { return 0 };
        let (rules, population) = (physics.rules(), setup.population as u64);
        let crossing = f64::from(rules.width.min(rules.height)) / rules.speed;
        let life =
            crossing.min(rules.health_at_birth / rules.hunger).min(rules.max_ticks.into()).max(1.0);
        let [snake, arena] = physics.footprints();
        ((population * snake) as f64 * (1.0 + FADE_TICKS as f64 / life)) as u64
            + population / settings.snakes_per_arena as u64 * arena
            + backend.footprint(setup.population)
    }

    fn is_valid(&self, setup: &Setup, settings: &ClassicSettings) -> bool {
        let Some(ArenaWorld { physics }) = setup.world.downcast() else { return false };
        let fits = |(_, network): &Candidate| *network.source().shape() == setup.shape;
        let is_valid = |island: &Island| {
            island.arena.is_valid(physics, settings.snakes_per_arena)
                && island.arena.snakes.iter().all(Snake::is_alive)
                && island.births < MAX_COUNT
                && island.record >= 0.0
                && island.lives.is_valid()
                && island.finest.iter().all(fits)
        };
        self.islands.len() == setup.population / settings.snakes_per_arena
            && self.islands.iter().all(is_valid)
            && self.candidates.iter().all(fits)
            && self.islands.is_sorted_by_key(|island| Reverse(island.arena.tick))
            && self.islands[0].arena.tick <= self.goal()
    }

    /// Advances as many islands as the backend holds, toward the next reset of their records.
    fn advance(
        &mut self,
        setup: &Setup,
        settings: &ClassicSettings,
        backend: &mut Backend,
        max_ticks: u32,
    ) -> Result<Advance> {
        let (engine, goal) = (Engine::of(backend)?, self.goal());
        let arrived = self.islands.partition_point(|island| island.arena.tick == goal);
        let behind = &mut self.islands[arrived..];
        let (tick, snakes) = (behind[0].arena.tick, behind[0].arena.snakes.len());
        let count = behind
            .partition_point(|island| island.arena.tick == tick)
            .min(engine.capacity().div_ceil(snakes));
        let window = &mut behind[..count];
        if tick.is_multiple_of(RECORD_TICKS) {
            for island in window.iter_mut() {
                island.record = 0.0;
                island.update_record(setup);
            }
        }
        let mut breeders: Vec<_> =
            window.iter_mut().map(|island| Breeder { island, setup, settings }).collect();
        let ticks = engine.chunk(count * snakes).min(max_ticks).min((goal - tick) as u32);
        let steps = engine.advance(&mut breeders, ticks)?;
        let round_is_over = self.tick() == goal && goal.is_multiple_of(ROUND_TICKS);
        Ok((steps, round_is_over.then(|| self.end_round(setup, settings))))
    }

    /// The best lives since the last call, or the living if too few have ended.
    fn candidates(&mut self, _: &Setup, _: &ClassicSettings, count: usize) -> Result<Vec<Policy>> {
        let living = self.islands.iter().flat_map(|island| &island.arena.snakes);
        let finest = self.candidates.drain(..).map(|(_, network)| network);
        let networks = finest.chain(living.map(|snake| Arc::clone(&snake.network)));
        Ok(networks.take(count).map(|network| network.policy()).collect())
    }

    fn samples(&self, _: &Setup, _: &ClassicSettings, indices: Range<usize>) -> Vec<Policy> {
        let snakes = &self.islands[0].arena.snakes;
        indices.map(|index| snakes[index % snakes.len()].network.policy()).collect()
    }

    fn live(&self, settings: &ClassicSettings) -> Option<Live<'_>> {
        let island = &self.islands[0];
        Some(Live {
            state: &island.arena,
            generation: island.births / island.arena.snakes.len() as u64,
            best_fitness: island.record,
            mutation_rate: settings.mutation.strength(island.record),
        })
    }
}

impl Classic {
    /// The tick that every island has reached.
    fn tick(&self) -> u64 {
        self.islands.last().map_or(0, |island| island.arena.tick)
    }

    /// The next reset of their records.
    fn goal(&self) -> u64 {
        (self.tick() / RECORD_TICKS + 1) * RECORD_TICKS
    }

    fn end_round(&mut self, setup: &Setup, settings: &ClassicSettings) -> Report {
        let (mut lives, mut births, mut rates) = (Tally::default(), 0, 0.0);
        for island in &mut self.islands {
            lives.merge(&std::mem::take(&mut island.lives));
            self.candidates.extend(island.finest.take());
            births += island.births;
            rates += settings.mutation.strength(island.record);
        }
        self.candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.candidates.truncate(MAX_CANDIDATES);
        let population = self.islands.len() * self.islands[0].arena.snakes.len();
        let snakes = self.islands.iter().flat_map(|island| &island.arena.snakes);
        Report {
            census: Census::of(snakes.map(|snake| fitness(setup, snake))),
            generation: births / population as u64,
            steps: population as u64 * ROUND_TICKS,
            lives,
            mutation_rate: rates / self.islands.len() as f64,
            ..Report::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::Rules;
    use crate::worlds::snake::Death;

    #[test]
    fn the_dead_are_replaced_at_once_and_fade_for_300_ticks() {
        let physics = Physics::new(&Rules::default()).unwrap();
        let settings = ClassicSettings::default();
        let setup = &Setup::new(physics.world().unwrap(), 1, 8, None);
        let mut island = Island::new(&physics, setup, &settings, 1);
        island.arena.snakes[3].eaten = 20;
        island.arena.snakes[3].death = Some(Death::Wall);
        Breeder { island: &mut island, setup, settings: &settings }.on_event(&physics);
        assert!(island.arena.snakes.iter().all(Snake::is_alive));
        assert_eq!(island.record, 20.0 * 33.0 / 2.0 + 15.0 / 4.0);

        for (tick, parents) in [(299, 9), (300, 8)] {
            island.arena.tick = tick;
            Breeder { island: &mut island, setup, settings: &settings }.on_event(&physics);
            assert_eq!(island.possible_parents().count(), parents);
        }
    }
}
