//! The environments that gather experience, episode after episode.

use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize, Serializer};

use super::learner::Setup;
use super::streams::{self, Purpose, Rng};
use crate::backend::{Cpu, SimdLevel};
use crate::env::{Buffers, Ending, Tally, VecEnv};
use crate::error::Result;

/// The fewest environments that a thread steps together.
const SHARD: usize = 16;

/// One environment's own part of the learner.
#[derive(Clone, Serialize, Deserialize)]
pub struct Explorer {
    /// Its episode, only while it is saved.
    #[serde(with = "serde_bytes")]
    state: Vec<u8>,
    rng: Rng,
    /// The episodes that have ended in this round.
    lives: Tally,
}

impl Explorer {
    fn next_seed(&mut self) -> u64 {
        streams::seed(Purpose::Training, &[self.rng.random()])
    }
}

/// They are saved as a list.
#[derive(Deserialize)]
#[serde(from = "Vec<Explorer>")]
pub struct Explorers {
    /// Those that have been loaded, and have not yet played.
    saved: Vec<Explorer>,
    shards: Vec<Shard>,
}

impl From<Vec<Explorer>> for Explorers {
    fn from(saved: Vec<Explorer>) -> Self {
        Self { saved, shards: Vec::new() }
    }
}

impl Serialize for Explorers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut all = self.saved.clone();
        for Shard { envs, explorers, .. } in &self.shards {
            for (index, explorer) in explorers.iter().enumerate() {
                let state = envs.save(index).map_err(serde::ser::Error::custom)?;
                all.push(Explorer { state, ..explorer.clone() });
            }
        }
        all.serialize(serializer)
    }
}

impl Explorers {
    pub fn new(setup: &Setup, cpu: &Cpu) -> Self {
        let explorer = |index| {
            let rng = streams::breeder(&[setup.seed, u64::MAX, index]);
            Explorer { state: Vec::new(), rng, lives: Tally::default() }
        };
        let all: Vec<_> = (0..setup.population as u64).map(explorer).collect();
        let start = |explorers: &[Explorer]| {
            let mut shard = Shard::new(setup, cpu.simd(), explorers);
            (0..explorers.len()).for_each(|index| shard.reset(index));
            shard
        };
        let shards =
            cpu.install(|| all.par_chunks(SHARD.max(setup.spec.lanes)).map(start).collect());
        Self { saved: Vec::new(), shards }
    }

    /// Whether saved ones can play on.
    pub fn is_valid(&self, setup: &Setup) -> bool {
        let playing: usize = self.shards.iter().map(|shard| shard.explorers.len()).sum();
        self.saved.len() + playing == setup.population
            && self.saved.iter().all(|explorer| explorer.lives.is_valid())
            && self
                .saved
                .chunks(SHARD)
                .all(|saved| Shard::restored(setup, SimdLevel::Fallback, saved).is_ok())
    }

    /// All of them, in order, ready to play. How they are sharded follows only their number.
    pub fn shards(&mut self, setup: &Setup, cpu: &Cpu) -> Result<&mut [Shard]> {
        for saved in std::mem::take(&mut self.saved).chunks(SHARD.max(setup.spec.lanes)) {
            self.shards.push(Shard::restored(setup, cpu.simd(), saved)?);
        }
        Ok(&mut self.shards)
    }

    /// The episodes that have ended since the last call.
    pub fn take_lives(&mut self) -> Tally {
        let mut lives = Tally::default();
        for explorer in self.shards.iter_mut().flat_map(|shard| &mut shard.explorers) {
            lives.merge(&std::mem::take(&mut explorer.lives));
        }
        lives
    }
}

/// Some environments that one thread steps together.
pub struct Shard {
    envs: Box<dyn VecEnv>,
    buffers: Buffers,
    inputs: usize,
    explorers: Vec<Explorer>,
    are_doomed: Vec<bool>,
}

impl Shard {
    fn new(setup: &Setup, simd: SimdLevel, explorers: &[Explorer]) -> Self {
        Self {
            envs: setup.world.envs(explorers.len(), simd),
            buffers: Buffers::new(&setup.spec, explorers.len()),
            inputs: setup.spec.observations.len,
            explorers: explorers.into(),
            are_doomed: vec![false; explorers.len()],
        }
    }

    fn restored(setup: &Setup, simd: SimdLevel, saved: &[Explorer]) -> Result<Self> {
        let mut shard = Self::new(setup, simd, saved);
        let observations = shard.buffers.observations.chunks_mut(shard.inputs);
        for (index, (explorer, observation)) in
            shard.explorers.iter_mut().zip(observations).enumerate()
        {
            shard.envs.restore(index, &std::mem::take(&mut explorer.state), observation)?;
            shard.are_doomed[index] = shard.envs.is_doomed(index);
        }
        Ok(shard)
    }

    fn reset(&mut self, index: usize) {
        let observation = &mut self.buffers.observations[index * self.inputs..][..self.inputs];
        self.envs.reset(index, self.explorers[index].next_seed(), observation);
        self.are_doomed[index] = self.envs.is_doomed(index);
    }

    /// Each environment's generator, and what it sees.
    pub fn players(&mut self) -> impl ExactSizeIterator<Item = (&mut Rng, &[f32])> {
        let rngs = self.explorers.iter_mut().map(|explorer| &mut explorer.rng);
        rngs.zip(self.buffers.observations.chunks_exact(self.inputs))
    }

    /// Makes a move in each, and starts a new episode in any that ends. `learn` is given each one's
    /// index, what came of its move, and the observation after that.
    #[inline]
    pub fn step(&mut self, actions: &[f32], mut learn: impl FnMut(usize, Transition, &[f32])) {
        self.envs.step(actions, self.buffers.step());
        for index in 0..self.explorers.len() {
            let outcome = self.buffers.is_done(index).then(|| self.envs.outcome(index)).flatten();
            let is_terminal = self.buffers.terminated[index];
            // An observation may not tell a doomed episode from a safe one, and then no forecast would
            // ever blame the move that dooms it. That move is charged at once.
            let is_doomed = outcome.is_none() && self.envs.is_doomed(index);
            let is_fatal = !std::mem::replace(&mut self.are_doomed[index], is_doomed) && is_doomed
                || is_terminal && outcome.is_some_and(|outcome| outcome.ending != Ending::WIN);
            if is_terminal {
                self.reset(index);
            }
            let (reward, is_last) = (self.buffers.rewards[index], outcome.is_some());
            let next = &self.buffers.observations[index * self.inputs..][..self.inputs];
            learn(index, Transition { reward, is_fatal, is_terminal, is_last }, next);
            if let Some(outcome) = outcome {
                self.explorers[index].lives.add(outcome);
                if !is_terminal {
                    self.reset(index);
                }
            }
        }
    }
}

/// What came of a move.
#[derive(Clone, Copy)]
pub struct Transition {
    pub reward: f32,
    /// Whether it lost the episode, or doomed it.
    pub is_fatal: bool,
    /// Whether it ended the episode by its rules. The observation after it is then the next episode's
    /// first, and says nothing of its worth.
    pub is_terminal: bool,
    /// Whether it ended the episode in that way, or at a time limit.
    pub is_last: bool,
}
