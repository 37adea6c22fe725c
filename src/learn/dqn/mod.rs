//! Deep Q-learning (Mnih et al., 2015), on many boards at once, with replay and a target network.
//!
//! Glances hide so much that learning settles early, on one of many policies of unequal worth. So a
//! run is many short *attempts*, and the champion tests pick among them.

mod backprop;
mod explorer;
mod imitation;
mod replay;

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use fearless_simd::Level;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::adam::Adam;
use super::{Origin, Report, streams};
use crate::agent::perceptron::{Perceptron, Values};
use crate::agent::{Agent, Format, QNetwork, first_maximum};
use crate::backend::{Backend, Tally};
use crate::error::{Result, check_range};
use crate::grid::Board;
use crate::life::MAX_COUNT;
use explorer::Explorer;
use imitation::Imitation;
use replay::Replay;

/// In a *cycle*, each board makes this many moves, and then the network takes one step.
const MOVES: usize = 32;
const CYCLES_PER_ROUND: u64 = 64;
const MOMENTUM: f32 = 0.9;
/// The most networks remembered for the next champion test.
const MAX_NOMINEES: usize = 16;

/// The settings of [`Algorithm::Dqn`](super::Algorithm::Dqn).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DqnSettings {
    /// Neurons in the hidden layer.
    pub hidden: usize,
    /// Adam's rate.
    pub learning_rate: f64,
    /// The rounds in an attempt, after which the network and ε start afresh.
    pub attempt_rounds: u64,
    /// γ: what a reward is worth one move sooner.
    pub discount: f64,
    /// The reward lost by dying, or by losing the way to the tail. Food's is 10.
    pub death_penalty: f64,
    /// The moves that are remembered, and at least a cycle's.
    pub replay: usize,
    /// How many of them are drawn for each step.
    pub batch: usize,
    /// The share of the way that the target network moves after each step.
    pub target_rate: f64,
    /// ε, the chance of a random move, halves in each round until it reaches this.
    pub min_epsilon: f64,
}

impl Default for DqnSettings {
    fn default() -> Self {
        Self {
            hidden: 512,
            learning_rate: 0.003,
            attempt_rounds: 14,
            discount: 0.9,
            death_penalty: 100.0,
            replay: 100_000,
            batch: 8192,
            target_rate: 0.1,
            min_epsilon: 0.001,
        }
    }
}

impl DqnSettings {
    /// The memory that a remembered move takes.
    pub(crate) const BYTES_PER_MOVE: usize = size_of::<replay::Transition>();

    pub(crate) fn validate(&self) -> Result<()> {
        check_range("dqn.hidden", self.hidden, 1..=4096)?;
        check_range("dqn.learning_rate", self.learning_rate, 0.0..=1.0)?;
        check_range("dqn.attempt_rounds", self.attempt_rounds, 1..=1_000_000_000)?;
        check_range("dqn.discount", self.discount, 0.0..=1.0)?;
        check_range("dqn.death_penalty", self.death_penalty, 0.0..=10_000.0)?;
        check_range("dqn.replay", self.replay, 1..=100_000_000)?;
        check_range("dqn.batch", self.batch, 1..=1 << 20)?;
        check_range("dqn.target_rate", self.target_rate, 0.0..=1.0)?;
        check_range("dqn.min_epsilon", self.min_epsilon, 0.0..=1.0)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Dqn {
    #[serde(skip)]
    settings: DqnSettings,
    #[serde(skip)]
    founder: Option<Arc<QNetwork>>,
    /// Until it ends, the network is learning to be like the founder, and nothing is played.
    imitation: Option<Imitation>,
    seed: u64,
    /// Cycles before this one.
    cycle: u64,
    /// The likeness of a founder, which each attempt starts from, with the least ε.
    likeness: Option<Perceptron>,
    network: Perceptron,
    /// It follows the network slowly. It also chooses the moves, since it has shed the network's jitter.
    target: Perceptron,
    optimiser: Adam,
    explorers: Vec<Explorer>,
    replay: Replay,
    /// The target network after each of the last rounds, newest first. An attempt's first half is left
    /// out, unless it is the first attempt.
    nominees: VecDeque<Perceptron>,
    #[serde(skip)]
    specimen: OnceLock<Option<Agent>>,
}

impl Dqn {
    pub fn new(settings: &DqnSettings, board: Board, origin: Origin<Arc<QNetwork>>) -> Self {
        let network = Perceptron::new(&mut streams::breeder(&[origin.seed]), settings.hidden);
        let explorer =
            |index| Explorer::new(board, streams::breeder(&[origin.seed, u64::MAX, index]));
        Self {
            settings: settings.clone(),
            seed: origin.seed,
            cycle: 0,
            founder: origin.founder.cloned(),
            imitation: origin.founder.map(|_| Imitation::new(origin.seed)),
            likeness: None,
            optimiser: Adam::new(network.parameters.len(), MOMENTUM),
            target: network.clone(),
            nominees: VecDeque::new(),
            network,
            explorers: (0..origin.population as u64).map(explorer).collect(),
            replay: Replay::new(),
            specimen: OnceLock::new(),
        }
    }

    /// Gives a saved one what its run holds for it.
    pub fn restore(&mut self, settings: &DqnSettings, founder: Option<&Arc<QNetwork>>) {
        (self.settings, self.founder) = (settings.clone(), founder.cloned());
        self.replay.restore();
    }

    /// Whether it was saved whole.
    pub fn is_sound(&self, population: usize, board: Board) -> bool {
        let mut networks =
            [&self.network, &self.target].into_iter().chain(&self.likeness).chain(&self.nominees);
        self.explorers.len() == population
            && self.cycle < MAX_COUNT
            && (self.cycle < CYCLES_PER_ROUND || !self.nominees.is_empty())
            && networks.all(|network| network.is_sound(self.settings.hidden))
            && self.optimiser.parameters() == self.network.parameters.len()
            && self.explorers.iter().all(|explorer| explorer.is_sound(board))
            && self.replay.is_sound()
    }

    pub fn play_stint(&mut self, backend: &Backend) -> (u64, Option<Report>) {
        if self.imitation.is_some() {
            backend.install(|| self.imitate());
            return (0, None);
        }
        let simd = backend.level();
        backend.install(|| self.cycle(simd));
        let steps = (self.explorers.len() * MOVES) as u64;
        (
            steps,
            self.cycle
                .is_multiple_of(CYCLES_PER_ROUND)
                .then(|| self.end_round(steps * CYCLES_PER_ROUND)),
        )
    }

    pub fn nominees(&self) -> impl Iterator<Item = Result<Agent>> {
        self.nominees.iter().map(agent)
    }

    /// The target network, as of some moment in this round.
    pub fn specimen(&self) -> Option<&Agent> {
        self.specimen.get_or_init(|| agent(&self.target).ok()).as_ref()
    }

    fn imitate(&mut self) {
        if let (Some(imitation), Some(founder)) = (&mut self.imitation, &self.founder)
            && imitation.advance(&mut self.network, &mut self.optimiser, founder)
        {
            return;
        }
        (self.imitation, self.likeness) = (None, Some(self.network.clone()));
        self.begin_attempt(self.network.clone());
    }

    fn begin_attempt(&mut self, network: Perceptron) {
        self.optimiser = Adam::new(network.parameters.len(), MOMENTUM);
        (self.target, self.network) = (network.clone(), network);
        self.specimen.take();
    }

    /// The chance of a random move in a cycle.
    fn epsilon(&self, cycle: u64) -> f64 {
        let in_attempt = cycle % (self.settings.attempt_rounds * CYCLES_PER_ROUND);
        let first = if self.likeness.is_some() { 0.0 } else { 1.0 };
        let halvings = in_attempt as f64 / CYCLES_PER_ROUND as f64;
        (first * libm::exp2(-halvings)).max(self.settings.min_epsilon)
    }

    fn cycle(&mut self, simd: Level) {
        let (settings, epsilon) = (&self.settings, self.epsilon(self.cycle));
        let values = self.target.values(&self.replay.glances);
        let worth: Vec<_> = values.iter().map(|&values| values[first_maximum(values)]).collect();
        let evidence = self.replay.sample(
            &mut streams::breeder(&[self.seed, self.cycle]),
            settings.batch,
            &worth,
        );
        let shortfall = |place: usize, values: Values| {
            std::array::from_fn(|way| {
                evidence[place].targets[way] - evidence[place].shares[way] * values[way]
            })
        };
        let gradient = self.network.gradient(&self.replay.glances, shortfall);
        climb(&mut self.network, &mut self.optimiser, &gradient, settings.learning_rate as f32);
        self.target.approach(&self.network, settings.target_rate as f32);

        let capacity = settings.replay.max(self.explorers.len() * MOVES);
        let target = self.target.layers();
        let policy = |glance| match self.replay.place(glance) {
            Some(place) => first_maximum(values[place]),
            None => first_maximum(target.values(&[glance])[0]),
        };
        let moves: Vec<_> = self
            .explorers
            .par_iter_mut()
            .map(|explorer| explorer.explore(simd, settings, MOVES, epsilon, policy))
            .collect();
        moves.into_iter().flatten().for_each(|made| self.replay.remember(made, capacity));
        self.cycle += 1;
    }

    fn end_round(&mut self, steps: u64) -> Report {
        let mut lives = Tally::default();
        self.explorers
            .iter_mut()
            .for_each(|explorer| lives.merge(&std::mem::take(&mut explorer.lives)));
        let (round, length) = (self.cycle / CYCLES_PER_ROUND, self.settings.attempt_rounds);
        if round <= length || (round - 1) % length >= length / 2 {
            self.nominees.push_front(self.target.clone());
            self.nominees.truncate(MAX_NOMINEES);
        }
        if round.is_multiple_of(length) {
            let random = || {
                Perceptron::new(
                    &mut streams::breeder(&[self.seed, u64::MAX - 1, round]),
                    self.settings.hidden,
                )
            };
            self.begin_attempt(self.likeness.clone().unwrap_or_else(random));
        }
        self.specimen.take();
        let mutation_rate = self.epsilon(self.cycle - CYCLES_PER_ROUND);
        Report { generation: round, steps, lives, mutation_rate, species: 0 }
    }
}

/// A champion is tested as the file that users get.
fn agent(network: &Perceptron) -> Result<Agent> {
    Agent::from_bytes(Format::Onnx, &network.to_onnx())
}

fn climb(network: &mut Perceptron, optimiser: &mut Adam, gradient: &[f32], rate: f32) {
    network
        .parameters
        .iter_mut()
        .zip(optimiser.steps(gradient))
        .for_each(|(parameter, step)| *parameter += rate * step);
}
