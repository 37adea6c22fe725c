//! A batch of environments of any size, which the caller steps with actions of its own.

use std::sync::Arc;

use rayon::prelude::*;

use super::cpu::Cpu;
use super::helpers::Helpers;
use crate::env::{Outcome, Spec, Step, VecEnv};
use crate::error::{Error, Result, check_range};
use crate::memory;

const MAX_ENVS: usize = 1 << 24;
const MAX_REPEAT: u32 = 1024;
/// A thread steps up to this many at a time, while they are in its cache.
const MOST_IN_SHARD: usize = 512;
/// Waking a thread takes longer than stepping fewer than this.
const FEWEST_IN_SHARD: usize = 256;

/// Makes a world's environments.
#[derive(Clone)]
pub struct EnvSource {
    pub spec: Spec,
    pub cpu: Cpu,
    /// An upper estimate of the memory that one takes.
    pub bytes_each: u64,
    pub new: Arc<dyn Fn(usize) -> Box<dyn VecEnv> + Send + Sync>,
}

impl EnvSource {
    pub fn open(&self, count: usize) -> Box<dyn VecEnv> {
        (self.new)(count)
    }
}

/// Environments that are stepped together, on as many threads as their [backend](super::Backend::envs) has.
///
/// Buffers are flat, in the order of the environments, and the caller owns them. An environment that
/// has ended stands still until it is reset.
pub struct Envs {
    spec: Spec,
    /// There are none unless it has work for several threads.
    helpers: Option<Helpers>,
    count: usize,
    per_shard: usize,
    shards: Vec<Box<dyn VecEnv>>,
}

impl Envs {
    pub(super) fn new(source: &EnvSource, count: usize) -> Result<Self> {
        check_range("environments", count, 1..=MAX_ENVS)?;
        memory::require(format!("a batch of {count}"), count as u64 * source.bytes_each)?;
        let cpu = &source.cpu;
        let per_shard = count.div_ceil(cpu.threads()).clamp(FEWEST_IN_SHARD, MOST_IN_SHARD);
        let shard = |first: usize| source.open(per_shard.min(count - first));
        let shards: Vec<_> =
            cpu.install(|| (0..count).into_par_iter().step_by(per_shard).map(shard).collect());
        let threads = shards.len().min(cpu.threads());
        let helpers = (threads > 1).then(|| Helpers::new(threads - 1)).transpose()?;
        Ok(Self { spec: source.spec, helpers, count, per_shard, shards })
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Their spaces.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// Starts an episode in each, or in those that a mask picks, and writes their first observations.
    /// A seed decides all that is random in its episode.
    pub fn reset(
        &mut self,
        seeds: &[u64],
        mask: Option<&[bool]>,
        observations: &mut [f32],
    ) -> Result<()> {
        let (inputs, each) = (self.spec.observations.len, self.per_shard);
        self.check_len("seeds", seeds.len(), 1)?;
        self.check_len("mask entries", mask.map_or(self.count, <[_]>::len), 1)?;
        self.check_len("observation values", observations.len(), inputs)?;
        let reset = |(shard, (envs, observations)): (usize, (&mut Box<dyn VecEnv>, &mut [f32]))| {
            let first = shard * each;
            let count = each.min(seeds.len() - first);
            let mask = mask.map(|mask| &mask[first..][..count]);
            for index in (0..count).filter(|&index| mask.is_none_or(|mask| mask[index])) {
                envs.reset(
                    index,
                    seeds[first + index],
                    &mut observations[index * inputs..][..inputs],
                );
            }
        };
        let picked =
            mask.map_or(self.count, |mask| mask.iter().map(|&picked| usize::from(picked)).sum());
        if picked == 0 {
            return Ok(());
        }
        let shards = self.shards.iter_mut().zip(observations.chunks_mut(each * inputs));
        for_each(
            self.helpers.as_mut().filter(|_| picked > FEWEST_IN_SHARD),
            shards.enumerate(),
            reset,
        )
    }

    /// Plays one tick in each. A discrete action is one float: its index. If it fails, none has moved.
    pub fn step(&mut self, actions: &[f32], out: Step) -> Result<()> {
        self.repeat(actions, 1, out)
    }

    /// The same for some ticks, with one action each for all of them. The rewards are summed.
    pub fn repeat(&mut self, actions: &[f32], ticks: u32, out: Step) -> Result<()> {
        check_repeat(ticks)?;
        let (inputs, width, each) =
            (self.spec.observations.len, self.spec.actions.width(), self.per_shard);
        self.check_len("action values", actions.len(), width)?;
        self.check_len("observation values", out.observations.len(), inputs)?;
        self.check_len("rewards", out.rewards.len(), 1)?;
        self.check_len("terminated flags", out.terminated.len(), 1)?;
        self.check_len("truncated flags", out.truncated.len(), 1)?;
        self.spec.actions.check(actions)?;
        let outs = (out.observations.chunks_mut(each * inputs).zip(out.rewards.chunks_mut(each)))
            .zip(out.terminated.chunks_mut(each).zip(out.truncated.chunks_mut(each)))
            .map(|((observations, rewards), (terminated, truncated))| Step {
                observations,
                rewards,
                terminated,
                truncated,
            });
        let shards = self.shards.iter_mut().zip(actions.chunks(each * width)).zip(outs);
        for_each(self.helpers.as_mut(), shards, |((envs, actions), out)| match ticks {
            1 => envs.step(actions, out),
            _ => repeat(&mut **envs, actions, ticks, out),
        })
    }

    /// Writes what each that goes on sees now.
    pub fn observe(&mut self, observations: &mut [f32]) -> Result<()> {
        let inputs = self.spec.observations.len;
        self.check_len("observation values", observations.len(), inputs)?;
        let shards = self.shards.iter_mut().zip(observations.chunks_mut(self.per_shard * inputs));
        for_each(self.helpers.as_mut(), shards, |(envs, observations)| envs.observe(observations))
    }

    /// See [`VecEnv::save`].
    pub(crate) fn save(&self, index: usize) -> Result<Vec<u8>> {
        self.shards[index / self.per_shard].save(index % self.per_shard)
    }

    /// See [`VecEnv::restore`].
    pub(crate) fn restore(
        &mut self,
        index: usize,
        state: &[u8],
        observation: &mut [f32],
    ) -> Result<()> {
        self.shards[index / self.per_shard].restore(index % self.per_shard, state, observation)
    }

    /// How an environment's episode went, from its end until it is reset.
    pub fn outcome(&self, index: usize) -> Option<Outcome> {
        (index < self.count)
            .then(|| self.shards[index / self.per_shard].outcome(index % self.per_shard))?
    }

    /// Refuses a buffer that does not hold so many values for each environment.
    pub(crate) fn check_len(&self, what: &str, found: usize, each: usize) -> Result<()> {
        match self.count * each {
            expected if expected == found => Ok(()),
            expected => Err(Error::Invalid(format!("expected {expected} {what}, found {found}"))),
        }
    }
}

pub(crate) fn check_repeat(ticks: u32) -> Result<()> {
    check_range("action_repeat", ticks, 1..=MAX_REPEAT)
}

fn for_each<T: Send>(
    helpers: Option<&mut Helpers>,
    shards: impl Iterator<Item = T>,
    work: impl Fn(T) + Sync,
) -> Result<()> {
    match helpers {
        Some(helpers) => helpers.for_each(shards, work)?,
        None => shards.for_each(work),
    }
    Ok(())
}

fn repeat(envs: &mut dyn VecEnv, actions: &[f32], ticks: u32, mut out: Step) {
    let sums = &mut [0.0; MOST_IN_SHARD][..out.rewards.len()];
    for tick in 1..=ticks {
        match tick == ticks {
            true => envs.step(actions, out.reborrow()),
            false => envs.step_unobserved(actions, out.reborrow()),
        }
        sums.iter_mut().zip(&*out.rewards).for_each(|(sum, reward)| *sum += reward);
    }
    out.rewards.copy_from_slice(sums);
}
