//! The environments that gather experience, episode after episode.

use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize, Serializer};

use super::replay::Layout;
use super::settings::DqnSettings;
use crate::backend::{Cpu, SimdLevel};
use crate::env::{Buffers, Ending, Tally, VecEnv};
use crate::error::Result;
use crate::learn::learner::Setup;
use crate::learn::streams::{self, Purpose, Rng};
use crate::policy::{Actor, Policy};

/// Each environment's moves in a cycle.
pub const MOVES: usize = 32;
/// What a point of the result is worth, beside [`DqnSettings::death_penalty`].
const REWARD_SCALE: f32 = 10.0;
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

    /// Makes some moves in each: at random with a chance of `epsilon`, or else as `known` says of an
    /// encoded observation, or else by the policy. Returns their records, in the order of the environments.
    pub fn explore(
        &mut self,
        setup: &Setup,
        settings: &DqnSettings,
        cpu: &Cpu,
        epsilon: f64,
        policy: &Policy,
        known: impl Fn(&[f32]) -> Option<usize> + Sync,
    ) -> Result<Vec<Vec<f32>>> {
        for saved in std::mem::take(&mut self.saved).chunks(SHARD.max(setup.spec.lanes)) {
            self.shards.push(Shard::restored(setup, cpu.simd(), saved)?);
        }
        let explore = |shard: &mut Shard| {
            let mut actor = Actor::with_simd(policy, &setup.spec, cpu.level)?;
            let choose = |rng: &mut Rng, encoded: &[f32], observation: &[f32]| match rng
                .random_bool(epsilon)
            {
                true => Ok(rng.random_range(0..setup.spec.widths()[1])),
                false => known(encoded).map_or_else(|| actor.choose(observation), Ok),
            };
            shard.explore(setup, settings, choose)
        };
        self.shards.par_iter_mut().map(explore).collect()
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

struct Shard {
    envs: Box<dyn VecEnv>,
    buffers: Buffers,
    inputs: usize,
    explorers: Vec<Explorer>,
}

impl Shard {
    fn new(setup: &Setup, simd: SimdLevel, explorers: &[Explorer]) -> Self {
        Self {
            envs: setup.world.envs(explorers.len(), simd),
            buffers: Buffers::new(&setup.spec, explorers.len()),
            inputs: setup.spec.observations.len,
            explorers: explorers.into(),
        }
    }

    fn restored(setup: &Setup, simd: SimdLevel, saved: &[Explorer]) -> Result<Self> {
        let mut shard = Self::new(setup, simd, saved);
        let observations = shard.buffers.observations.chunks_mut(shard.inputs);
        for (index, (explorer, observation)) in
            shard.explorers.iter_mut().zip(observations).enumerate()
        {
            shard.envs.restore(index, &std::mem::take(&mut explorer.state), observation)?;
        }
        Ok(shard)
    }

    fn reset(&mut self, index: usize) {
        let observation = &mut self.buffers.observations[index * self.inputs..][..self.inputs];
        self.envs.reset(index, self.explorers[index].next_seed(), observation);
    }

    fn explore(
        &mut self,
        setup: &Setup,
        settings: &DqnSettings,
        mut choose: impl FnMut(&mut Rng, &[f32], &[f32]) -> Result<usize>,
    ) -> Result<Vec<f32>> {
        let (layout, count, inputs) = (Layout::of(&setup.spec), self.explorers.len(), self.inputs);
        let (len, width) = (layout.len(), layout.width());
        let (mut records, mut actions) = (vec![0.0; count * MOVES * len], vec![0.0; count]);
        let mut was_doomed: Vec<_> = (0..count).map(|index| self.envs.is_doomed(index)).collect();
        for made in 0..MOVES {
            for (index, observation) in self.buffers.observations.chunks(inputs).enumerate() {
                let record = &mut records[(index * MOVES + made) * len..][..len];
                layout.encode(observation, record);
                actions[index] =
                    choose(&mut self.explorers[index].rng, record, observation)? as f32;
            }
            self.envs.step(&actions, self.buffers.step());
            for index in 0..count {
                let record = &mut records[(index * MOVES + made) * len..][..len];
                let outcome =
                    self.buffers.is_done(index).then(|| self.envs.outcome(index)).flatten();
                let is_over = self.buffers.terminated[index];
                // An observation may not tell a doomed episode from a safe one, and then no forecast would
                // ever blame the move that dooms it. That move is charged at once.
                let is_doomed = outcome.is_none() && self.envs.is_doomed(index);
                let is_fatal = !std::mem::replace(&mut was_doomed[index], is_doomed) && is_doomed
                    || is_over && outcome.is_some_and(|outcome| outcome.ending != Ending::WIN);
                let penalty = if is_fatal { settings.death_penalty as f32 } else { 0.0 };
                let reward = REWARD_SCALE * self.buffers.rewards[index] - penalty;
                let discount = if is_over { 0.0 } else { settings.discount as f32 };
                record[2 * width..].copy_from_slice(&[actions[index], reward, discount]);
                // Only after a time limit does the last observation have a value.
                if is_over {
                    self.reset(index);
                }
                layout.encode(
                    &self.buffers.observations[index * inputs..][..inputs],
                    &mut record[width..],
                );
                if let Some(outcome) = outcome {
                    self.explorers[index].lives.add(outcome);
                    if !is_over {
                        self.reset(index);
                    }
                }
            }
        }
        Ok(records)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::BackendOptions;
    use crate::worlds;

    /// Each move's reward and discount, in 200 environments on a small board.
    fn moves(choose: impl Fn(&mut Rng) -> usize) -> Vec<Vec<(f32, f32)>> {
        let world =
            worlds::named("grid").unwrap().world("width = 5".parse().unwrap(), "dqn").unwrap();
        let (setup, cpu) =
            (Setup::new(world, 1, 200, None), Cpu::new(&BackendOptions::default()).unwrap());
        let settings = DqnSettings { discount: 0.5, death_penalty: 8.0, ..DqnSettings::default() };
        let explore = |shard: &mut Shard| {
            shard.explore(&setup, &settings, |rng, _, _| Ok(choose(rng))).unwrap()
        };
        let records: Vec<_> =
            Explorers::new(&setup, &cpu).shards.iter_mut().flat_map(explore).collect();
        let of_one =
            |records: &[f32]| records.chunks(5).map(|record| (record[3], record[4])).collect();
        records.chunks(5 * MOVES).map(of_one).collect()
    }

    #[test]
    fn food_pays_and_a_death_costs_and_ends_the_forecast() {
        // Straight up from the fifth row, into the wall.
        let all = moves(|_| 0);
        assert!(all.iter().all(|moves| moves[4] == (-8.0, 0.0) && moves[9] == (-8.0, 0.0)));
        assert!(
            all.iter().any(|moves| moves[..4] == [(0.0, 0.5), (0.0, 0.5), (0.0, 0.5), (10.0, 0.5)])
        );
    }

    #[test]
    fn the_move_that_shuts_the_snake_in_is_charged() {
        assert!(moves(|rng| rng.random_range(0..3)).concat().contains(&(-8.0, 0.5)));
    }
}
