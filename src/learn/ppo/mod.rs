//! Proximal policy optimisation (Schulman et al., 2017), of a snake's own network.
//!
//! Evolution learns one number from a whole life. Here each snake's steering gets fresh *action noise*
//! every few ticks, and a critic judges what came of it. The noise is a change to two bias bytes, so
//! the backends play ordinary genomes.

mod actor_critic;
mod experience;
mod observation;
mod settings;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Zeroable;
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
pub use settings::PpoSettings;

use super::backprop::approach;
use super::learner::{Advance, Candidates, Learner, Report, Setup, Traits};
use super::parameters::Parameters;
use super::schedule;
use super::streams::{self, Purpose};
use crate::arena::batch::Batch;
use crate::arena::{Arena, ArenaWorld, Engine, PackedNetwork, Physics, Snake};
use crate::backend::{Backend, Demand};
use crate::env::{MAX_COUNT, Tally};
use crate::error::Result;
use crate::genetics::noise::Noise;
use crate::policy::{ByteNetwork, Policy, PolicyKind, Shape};
use crate::worlds::snake::Death;
use actor_critic::{ActorCritic, Minibatch, output_neurons};
use experience::{Decision, Experience};
use observation::{Observation, observe};

/// Each snake's decisions in a round.
const DECISIONS: usize = 64;
/// A round's decisions are dealt into this many batches, this many times over.
const BATCHES: usize = 16;
const EPOCHS: usize = 2;
/// Arenas that one thread observes at a time.
const OBSERVED_TOGETHER: usize = 64;

/// What the next call does.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Phase {
    Deciding,
    Playing { ticks_left: u32 },
    Learning { minibatch: usize },
}

#[derive(Serialize, Deserialize)]
pub struct Ppo {
    /// Rounds before this one.
    round: u64,
    phase: Phase,
    actor_critic: ActorCritic,
    /// The actor's running average, which has shed its jitter.
    average: Parameters,
    /// One snake in each. Lives run on from round to round.
    arenas: Vec<Arena>,
    births: u64,
    experience: Experience,
    /// The lives that ended in this round, and the steps that it has taken.
    lives: Tally,
    steps: u64,
}

impl Learner for Ppo {
    type Settings = PpoSettings;
    const TRAITS: Traits = Traits {
        kind: PolicyKind::Bytes,
        population: 256,
        steps: 256_000_000,
        demand: Demand::SoloEnvs,
        candidates: Candidates::Average,
        follows_fitness: true,
        refusal: |world| match (world.downcast::<ArenaWorld>(), world.spec().topology.memory()) {
            (None, _) => Some("explores by biasing a snake's turn, and its critic reads the arena"),
            (_, 1..) => Some("learns from single ticks, so it cannot train `network.memory`"),
            _ => None,
        },
    };

    fn new(setup: &Setup, _: &PpoSettings, backend: &mut Backend) -> Result<Self> {
        let rng = &mut streams::breeder(&[setup.seed]);
        let actor_critic = ActorCritic::new(&setup.shape, rng, setup.founders_genome());
        let (births, physics) = (setup.population as u64, Engine::of(backend)?.physics());
        let network = PackedNetwork::bred(physics, actor_critic.actor.genome(&setup.shape));
        Ok(Self {
            round: 0,
            phase: Phase::Deciding,
            average: actor_critic.actor.clone(),
            actor_critic,
            arenas: (0..births)
                .map(|birth| new_arena(physics, [setup.seed, birth], &network))
                .collect(),
            births,
            experience: Experience::default(),
            lives: Tally::default(),
            steps: 0,
        })
    }

    /// Lives go on, unless the rules have changed: a round of nothing but newborns would unteach the rest.
    fn fork(
        &mut self,
        before: &Setup,
        setup: &Setup,
        _: &PpoSettings,
        backend: &mut Backend,
    ) -> Result<()> {
        let physics = Engine::of(backend)?.physics();
        let network = PackedNetwork::bred(physics, self.actor_critic.actor.genome(&setup.shape));
        self.arenas.retain(|arena| arena.is_alive() && before.world == setup.world);
        self.arenas.resize_with(setup.population, || {
            self.births += 1;
            new_arena(physics, [setup.seed, self.births - 1], &network)
        });
        (self.phase, self.steps) = (Phase::Deciding, 0);
        (self.experience, self.lives) = Default::default();
        Ok(())
    }

    /// A round's decisions, and their copy while a checkpoint is read.
    fn footprint(setup: &Setup, _: &PpoSettings, backend: &Backend) -> u64 {
        let Some(ArenaWorld { physics }) = setup.world.downcast() else { return 0 };
        let decisions = 2 * (DECISIONS + 1) * (size_of::<Decision>() + size_of::<Observation>());
        let each = physics.footprints().iter().sum::<u64>() + decisions as u64;
        setup.population as u64 * each + backend.footprint(setup.population)
    }

    fn is_valid(&self, setup: &Setup, settings: &PpoSettings) -> bool {
        let Some(ArenaWorld { physics }) = setup.world.downcast() else { return false };
        let (Experience { decisions, observations }, population) =
            (&self.experience, setup.population);
        let made = decisions.len() / population;
        let is_in_step = match self.phase {
            Phase::Deciding => made <= DECISIONS,
            Phase::Playing { ticks_left } => {
                let mut latest = decisions.iter().rev().zip(self.arenas.iter().rev());
                (1..=DECISIONS).contains(&made)
                    && ticks_left <= settings.decision_ticks
                    && latest.all(|(decision, arena)| {
                        arena.snakes.iter().all(|snake| decision.meals <= snake.eaten)
                    })
            }
            Phase::Learning { .. } => made == DECISIONS,
        };
        self.arenas.len() == population
            && is_in_step
            && [decisions.len(), observations.len()] == [made * population; 2]
            && [self.round, self.births, self.steps].iter().all(|&count| count < MAX_COUNT)
            && self.arenas.iter().all(|arena| arena.is_valid(physics, 1))
            && self.actor_critic.is_valid(&setup.shape)
            && self.average.is_valid(&setup.shape)
            && self.lives.is_valid()
    }

    fn advance(
        &mut self,
        setup: &Setup,
        settings: &PpoSettings,
        backend: &mut Backend,
        _: u32,
    ) -> Result<Advance> {
        let engine = Engine::of(backend)?;
        match self.phase {
            Phase::Deciding => self.decide(setup, settings, engine),
            Phase::Playing { ticks_left } => {
                return Ok((self.play(setup, engine, ticks_left)?, None));
            }
            Phase::Learning { minibatch } if minibatch < EPOCHS * BATCHES => {
                self.learn(setup, settings, engine, minibatch)
            }
            Phase::Learning { .. } => return Ok((0, Some(self.end_round(settings)))),
        }
        Ok((0, None))
    }

    fn candidates(
        &mut self,
        setup: &Setup,
        settings: &PpoSettings,
        _: usize,
    ) -> Result<Vec<Policy>> {
        Ok(self.samples(setup, settings, 0..1))
    }

    fn samples(&self, setup: &Setup, _: &PpoSettings, indices: Range<usize>) -> Vec<Policy> {
        vec![
            ByteNetwork::bred(&setup.shape, self.average.genome(&setup.shape)).into();
            indices.len()
        ]
    }
}

impl Ppo {
    /// Observes every arena, and gives its snake fresh noise. After the last decision, it only observes.
    fn decide(&mut self, setup: &Setup, settings: &PpoSettings, engine: &Engine) {
        let (count, made) = (self.arenas.len(), self.experience.decisions.len());
        self.experience.observations.resize(made + count, Observation::zeroed());
        let (cpu, physics) = (engine.cpu(), engine.physics());
        let observe_all = |(observations, arenas): (&mut [Observation], &[Arena])| {
            let mut batch = Batch::new(cpu.level);
            batch.load(physics, arenas.iter());
            for ((observation, arena), vision) in
                observations.iter_mut().zip(arenas).zip(batch.visions(physics))
            {
                *observation = observe(physics.rules(), arena, &vision);
            }
        };
        let shares = self.experience.observations[made..].par_chunks_mut(OBSERVED_TOGETHER);
        cpu.install(|| shares.zip(self.arenas.par_chunks(OBSERVED_TOGETHER)).for_each(observe_all));
        let rng = &mut streams::breeder(&[setup.seed, self.round, made as u64]);
        let (distribution, genome) =
            (Noise::new(settings.sigma), self.actor_critic.actor.genome(&setup.shape));
        let mut networks = [const { None }; 256];
        for arena in &mut self.arenas {
            let (noise, snake) = (distribution.sample(rng), &mut arena.snakes[0]);
            let network = networks[usize::from(noise as u8)].get_or_insert_with(|| {
                PackedNetwork::bred(physics, with_noise(&setup.shape, &genome, noise))
            });
            snake.network = Arc::clone(network);
            self.experience.decisions.push(Decision {
                noise: noise.into(),
                meals: snake.eaten,
                advantage: -bonus(setup, snake),
                ..Decision::default()
            });
        }
        self.phase = Phase::Playing { ticks_left: settings.decision_ticks };
        if made == DECISIONS * count {
            cpu.install(|| {
                self.actor_critic.evaluate(cpu.level, &setup.shape, &mut self.experience)
            });
            self.experience.find_advantages(settings, count);
            self.phase = Phase::Learning { minibatch: 0 };
        }
    }

    /// Plays on. When the decisions have run their course, it notes what came of them and replaces the dead.
    fn play(&mut self, setup: &Setup, engine: &mut Engine, ticks_left: u32) -> Result<u64> {
        let ticks = engine.chunk(self.arenas.len()).min(ticks_left);
        let steps = engine.advance_alone(&mut self.arenas, ticks)?;
        self.steps += steps;
        if ticks < ticks_left {
            self.phase = Phase::Playing { ticks_left: ticks_left - ticks };
            return Ok(steps);
        }
        let latest = self.experience.decisions.len() - self.arenas.len();
        for (arena, decision) in
            self.arenas.iter_mut().zip(&mut self.experience.decisions[latest..])
        {
            let snake = &arena.snakes[0];
            // Until now, `meals` held those before the decision.
            (decision.meals, decision.death) =
                (snake.eaten - decision.meals, Death::code(snake.death) as u16);
            decision.advantage += bonus(setup, snake);
            if let Some(outcome) = snake.outcome() {
                self.lives.add(outcome);
                *arena = new_arena(engine.physics(), [setup.seed, self.births], &snake.network);
                self.births += 1;
            }
        }
        self.phase = Phase::Deciding;
        Ok(steps)
    }

    fn learn(&mut self, setup: &Setup, settings: &PpoSettings, engine: &Engine, number: usize) {
        // Each run of consecutive decisions gives one to each of an epoch's batches.
        let epoch = number / BATCHES;
        let rng = &mut streams::breeder(&[setup.seed, self.round, u64::MAX - epoch as u64]);
        let runs = (0..self.experience.decisions.len()).step_by(BATCHES);
        let batch: Vec<_> =
            runs.map(|start| start + (rng.random_range(0..BATCHES) + number) % BATCHES).collect();
        let minibatch = Minibatch {
            shape: &setup.shape,
            experience: &self.experience,
            batch: &batch,
            sigma: settings.sigma as f32,
            rate: (settings.learning_rate * schedule::decay(self.round, settings.decay_rounds))
                as f32,
            includes_critic: epoch == 0,
        };
        engine.cpu().install(|| self.actor_critic.learn(engine.cpu().level, &minibatch));
        self.phase = Phase::Learning { minibatch: number + 1 };
    }

    fn end_round(&mut self, settings: &PpoSettings) -> Report {
        self.round += 1;
        approach(
            &mut self.average.genes,
            &self.actor_critic.actor.genes,
            schedule::averaging(self.round),
        );
        self.experience.decisions.clear();
        self.experience.observations.clear();
        self.phase = Phase::Deciding;
        Report {
            generation: self.round,
            steps: std::mem::take(&mut self.steps),
            lives: std::mem::take(&mut self.lives),
            mutation_rate: settings.sigma,
            ..Report::default()
        }
    }
}

fn new_arena(physics: &Physics, place: [u64; 2], network: &Arc<PackedNetwork>) -> Arena {
    Arena::new(physics, streams::seed(Purpose::Training, &place), [Arc::clone(network)])
}

/// What a fitness of the user's own makes a life worth so far, beyond its meals.
///
/// The critic's rate and the penalties suit rewards of about 1 for each meal's worth of ticks, so the
/// fitness is scaled to that.
fn bonus(setup: &Setup, snake: &Snake) -> f32 {
    const TICKS_PER_MEAL: f64 = 250.0;
    const MEALS_PER_ENDING: f64 = 50.0;
    let Some(fitness) = setup.fitness else { return 0.0 };
    let per_tick = fitness.ticks.abs().max(fitness.turning.abs());
    let scale = (TICKS_PER_MEAL * per_tick).max(fitness.largest_ending() / MEALS_PER_ENDING);
    (snake.fitness(&fitness) / scale.max(fitness.result.abs()) - f64::from(snake.eaten)) as f32
}

/// A genome that turns further by some noise.
fn with_noise(shape: &Shape, genome: &[u8], noise: i8) -> Vec<u8> {
    let mut genome = genome.to_vec();
    let (up, down) = output_neurons(shape, &mut genome);
    for (neuron, noise) in [(up, noise), (down, -noise)] {
        let bias = &mut neuron[neuron.len() - 1];
        *bias = (*bias as i8).saturating_add(noise) as u8;
    }
    genome
}
