//! Deep Q-learning (Mnih et al., 2015), in many environments at once, with replay and a target network.
//!
//! Where observations hide much, learning settles early, on one of many policies of unequal worth.
//! So a run is many short *attempts*, and the champion tests pick among them.

mod experience;
mod imitation;
mod q_network;
mod replay;
mod settings;

use std::collections::VecDeque;
use std::ops::Range;

use serde::{Deserialize, Serialize};
pub use settings::DqnSettings;

use super::adam::Adam;
use super::backprop::approach;
use super::explorers::Explorers;
use super::learner::{Advance, Candidates, Learner, Report, Setup, Traits};
use super::streams;
use crate::backend::{Backend, Cpu, Demand};
use crate::env::{Actions, MAX_COUNT};
use crate::error::Result;
use crate::policy::{Network, Policy, PolicyKind};
use experience::MOVES;
use imitation::Imitation;
use q_network::{QNetwork, Targets};
use replay::{Layout, Replay};

/// In a *cycle*, the network takes one step, and then each environment makes some moves.
const CYCLES_PER_ROUND: u64 = 64;
const BETA_1: f32 = 0.9;
/// The most networks remembered for the next champion test.
const MAX_CANDIDATES: usize = 16;

/// Each network is its parameters.
#[derive(Serialize, Deserialize)]
pub struct Dqn {
    /// Until it ends, the network is learning to be like the founder, and nothing is played.
    imitation: Option<Imitation>,
    /// Cycles before this one.
    cycle: u64,
    /// The likeness of a founder, which each attempt starts from, with the least ε.
    likeness: Option<Vec<f32>>,
    network: Vec<f32>,
    /// It follows the network slowly. It also chooses the moves, since it has shed the network's jitter.
    target: Vec<f32>,
    optimiser: Adam,
    explorers: Explorers,
    replay: Replay,
    /// The target network after each of the last rounds, newest first. An attempt's first half is left
    /// out, unless it is the first attempt.
    candidates: VecDeque<Vec<f32>>,
}

impl Learner for Dqn {
    type Settings = DqnSettings;
    const TRAITS: Traits = Traits {
        kind: PolicyKind::Floats,
        population: 256,
        steps: 256_000_000,
        demand: Demand::SoloEnvs,
        candidates: Candidates::Snapshots,
        follows_fitness: false,
        refusal: |world| {
            matches!(world.spec().actions, Actions::Continuous(_))
                .then_some("values each of a few actions, and these are continuous")
        },
    };

    fn new(setup: &Setup, settings: &DqnSettings, backend: &mut Backend) -> Result<Self> {
        let q = QNetwork::new(setup, settings);
        let likeness = match setup.founder.as_ref().map(Policy::network) {
            Some(Network::Mlp(founder)) if *founder.architecture() == q.0 => {
                Some(founder.parameters().to_vec())
            }
            _ => None,
        };
        let network =
            likeness.clone().unwrap_or_else(|| q.random(&mut streams::breeder(&[setup.seed])));
        Ok(Self {
            imitation: (setup.founder.is_some() && likeness.is_none())
                .then(|| Imitation::new(setup.seed)),
            cycle: 0,
            likeness,
            optimiser: Adam::new(network.len(), BETA_1),
            target: network.clone(),
            network,
            explorers: Explorers::new(setup, backend.cpu()),
            replay: Replay::default(),
            candidates: VecDeque::new(),
        })
    }

    /// The moves that it remembers have the old rewards in them, so they go.
    fn fork(
        &mut self,
        _: &Setup,
        setup: &Setup,
        _: &DqnSettings,
        backend: &mut Backend,
    ) -> Result<()> {
        (self.explorers, self.replay) = (Explorers::new(setup, backend.cpu()), Replay::default());
        self.cycle -= self.cycle % CYCLES_PER_ROUND;
        Ok(())
    }

    /// The replay buffer and its copy in a checkpoint, each environment with its latest moves, and a batch.
    fn footprint(setup: &Setup, settings: &DqnSettings, _: &Backend) -> u64 {
        let moves = 3 * settings.replay + 4 * MOVES * setup.population + 3 * settings.batch;
        (moves * Layout::of(&setup.spec).len() * size_of::<f32>()) as u64
            + 2 * setup.population as u64 * setup.world.bytes_per_env()
    }

    fn is_valid(&self, setup: &Setup, settings: &DqnSettings) -> bool {
        let parameters = QNetwork::new(setup, settings).0.parameters();
        let mut networks =
            [&self.network, &self.target].into_iter().chain(&self.likeness).chain(&self.candidates);
        self.cycle < MAX_COUNT
            && (self.cycle < CYCLES_PER_ROUND || !self.candidates.is_empty())
            && networks.all(|network| network.len() == parameters)
            && self.optimiser.parameters() == parameters
            && self.explorers.is_valid(setup)
            && self.replay.is_valid(&setup.spec)
    }

    fn advance(
        &mut self,
        setup: &Setup,
        settings: &DqnSettings,
        backend: &mut Backend,
        _: u32,
    ) -> Result<Advance> {
        let q = QNetwork::new(setup, settings);
        if let Some(imitation) = &mut self.imitation {
            if !imitation.advance(setup, backend, &q, &mut self.network, &mut self.optimiser)? {
                (self.imitation, self.likeness) = (None, Some(self.network.clone()));
                self.begin_attempt(self.network.clone());
            }
            return Ok((0, None));
        }
        let cpu = backend.cpu();
        cpu.install(|| self.cycle(setup, settings, &q, cpu))?;
        let steps = (setup.population * MOVES) as u64;
        let is_last = self.cycle.is_multiple_of(CYCLES_PER_ROUND);
        Ok((steps, is_last.then(|| self.end_round(setup, settings, steps * CYCLES_PER_ROUND))))
    }

    fn candidates(
        &mut self,
        setup: &Setup,
        settings: &DqnSettings,
        count: usize,
    ) -> Result<Vec<Policy>> {
        let q = QNetwork::new(setup, settings);
        self.candidates.iter().take(count).map(|network| q.policy(network)).collect()
    }

    fn samples(&self, setup: &Setup, settings: &DqnSettings, indices: Range<usize>) -> Vec<Policy> {
        let target = QNetwork::new(setup, settings).policy(&self.target);
        target.map_or(Vec::new(), |target| vec![target; indices.len()])
    }
}

impl Dqn {
    fn begin_attempt(&mut self, network: Vec<f32>) {
        self.optimiser = Adam::new(network.len(), BETA_1);
        (self.target, self.network) = (network.clone(), network);
    }

    /// The chance of a random move in a cycle.
    fn epsilon(&self, settings: &DqnSettings, cycle: u64) -> f64 {
        let in_attempt = cycle % (settings.attempt_rounds * CYCLES_PER_ROUND);
        let first = if self.likeness.is_some() { 0.0 } else { 1.0 };
        let halvings = in_attempt as f64 / CYCLES_PER_ROUND as f64;
        (first * libm::exp2(-halvings)).max(settings.min_epsilon)
    }

    fn cycle(
        &mut self,
        setup: &Setup,
        settings: &DqnSettings,
        q: &QNetwork,
        cpu: &Cpu,
    ) -> Result<()> {
        let (layout, rng) =
            (&Layout::of(&setup.spec), &mut streams::breeder(&[setup.seed, self.cycle]));
        self.replay.prepare(&setup.spec);
        let batch = self.replay.sample(layout, rng, settings.batch);
        let best = q.best(cpu.level, &self.target, batch.next.as_ref().unwrap_or(&batch.inputs));
        let (mut targets, share) =
            (Targets::new(q, &batch.inputs), (settings.batch as f32).recip());
        for made in &batch.moves {
            targets.add(
                made.row,
                made.action,
                share,
                made.reward + made.discount * best[made.next_row].1,
            );
        }
        let gradient = q.gradient(cpu.level, &self.network, &batch.inputs, &targets);
        self.optimiser.climb(&mut self.network, &gradient, settings.learning_rate as f32);
        approach(&mut self.target, &self.network, settings.target_rate as f32);

        let (target, epsilon) = (q.policy(&self.target)?, self.epsilon(settings, self.cycle));
        let known =
            |observation: &[f32]| self.replay.row_of(layout, observation).map(|row| best[row].0);
        let moves = experience::gather(
            &mut self.explorers,
            setup,
            settings,
            cpu,
            (&target, epsilon),
            known,
        )?;
        let capacity = settings.replay.max(setup.population * MOVES);
        for record in moves.iter().flat_map(|records| records.chunks(layout.len())) {
            self.replay.remember(layout, record, capacity);
        }
        self.cycle += 1;
        Ok(())
    }

    fn end_round(&mut self, setup: &Setup, settings: &DqnSettings, steps: u64) -> Report {
        let (round, length) = (self.cycle / CYCLES_PER_ROUND, settings.attempt_rounds);
        if round <= length || (round - 1) % length >= length / 2 {
            self.candidates.push_front(self.target.clone());
            self.candidates.truncate(MAX_CANDIDATES);
        }
        if round.is_multiple_of(length) {
            let rng = &mut streams::breeder(&[setup.seed, u64::MAX - 1, round]);
            let random = || QNetwork::new(setup, settings).random(rng);
            self.begin_attempt(self.likeness.clone().unwrap_or_else(random));
        }
        let mutation_rate = self.epsilon(settings, self.cycle - CYCLES_PER_ROUND);
        Report {
            generation: round,
            steps,
            lives: self.explorers.take_lives(),
            mutation_rate,
            ..Report::default()
        }
    }
}
