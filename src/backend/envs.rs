//! A batch of environments of any size, which the caller steps with actions of its own.

use std::sync::Arc;

use rayon::prelude::*;

use super::cpu::Cpu;
use crate::env::{Actions, Outcome, Spec, Step, VecEnv};
use crate::error::{Error, Result, check_range};
use crate::memory;

const MAX_ENVS: usize = 1 << 24;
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

/// Environments that are stepped together, on a [backend's](super::Backend::envs) threads.
///
/// Buffers are flat, in the order of the environments, and the caller owns them. An environment that
/// has ended stands still until it is reset.
pub struct Envs {
    spec: Spec,
    cpu: Cpu,
    count: usize,
    per_shard: usize,
    shards: Vec<Box<dyn VecEnv>>,
}

impl Envs {
    pub(super) fn new(source: &EnvSource, count: usize) -> Result<Self> {
        check_range("environments", count, 1..=MAX_ENVS)?;
        memory::require(format!("a batch of {count}"), count as u64 * source.bytes_each)?;
        let cpu = source.cpu.clone();
        let per_shard = count.div_ceil(cpu.threads()).clamp(FEWEST_IN_SHARD, MOST_IN_SHARD);
        let shard = |first: usize| source.open(per_shard.min(count - first));
        let shards =
            cpu.install(|| (0..count).into_par_iter().step_by(per_shard).map(shard).collect());
        Ok(Self { spec: source.spec, cpu, count, per_shard, shards })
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
        if picked > FEWEST_IN_SHARD {
            let shards = self.shards.par_iter_mut().zip(observations.par_chunks_mut(each * inputs));
            self.cpu.install(|| shards.enumerate().for_each(reset));
        } else if picked > 0 {
            self.shards
                .iter_mut()
                .zip(observations.chunks_mut(each * inputs))
                .enumerate()
                .for_each(reset);
        }
        Ok(())
    }

    /// Plays one tick in each. A discrete action is one float: its index. If it fails, none has moved.
    pub fn step(&mut self, actions: &[f32], out: Step) -> Result<()> {
        let (inputs, width, each) =
            (self.spec.observations.len, self.spec.actions.width(), self.per_shard);
        self.check_len("action values", actions.len(), width)?;
        self.check_len("observation values", out.observations.len(), inputs)?;
        self.check_len("rewards", out.rewards.len(), 1)?;
        self.check_len("terminated flags", out.terminated.len(), 1)?;
        self.check_len("truncated flags", out.truncated.len(), 1)?;
        self.check_actions(actions)?;
        let is_alone = self.shards.len().min(self.cpu.threads()) == 1;
        let outs = (out.observations.chunks_mut(each * inputs).zip(out.rewards.chunks_mut(each)))
            .zip(out.terminated.chunks_mut(each).zip(out.truncated.chunks_mut(each)))
            .map(|((observations, rewards), (terminated, truncated))| Step {
                observations,
                rewards,
                terminated,
                truncated,
            });
        let shards = self.shards.iter_mut().zip(actions.chunks(each * width)).zip(outs);
        let step = |((envs, actions), out): ((&mut Box<dyn VecEnv>, _), _)| envs.step(actions, out);
        match is_alone {
            true => shards.for_each(step),
            false => self.cpu.install(|| shards.par_bridge().for_each(step)),
        }
        Ok(())
    }

    /// How an environment's episode went, from its end until it is reset.
    pub fn outcome(&self, index: usize) -> Option<Outcome> {
        (index < self.count)
            .then(|| self.shards[index / self.per_shard].outcome(index % self.per_shard))?
    }

    fn check_len(&self, what: &str, found: usize, each: usize) -> Result<()> {
        match self.count * each {
            expected if expected == found => Ok(()),
            expected => Err(Error::Invalid(format!("expected {expected} {what}, found {found}"))),
        }
    }

    fn check_actions(&self, actions: &[f32]) -> Result<()> {
        let is_bad = |action: f32| match self.spec.actions {
            Actions::Discrete(names) => {
                action != f32::from(action as u8) || action >= names.len() as f32
            }
            Actions::Continuous(_) => action.is_nan(),
        };
        // A search that stops early would not vectorise.
        if !actions.iter().fold(false, |any, &action| any | is_bad(action)) {
            return Ok(());
        }
        let place = actions.iter().take_while(|&&action| !is_bad(action)).count();
        let expected = match self.spec.actions {
            Actions::Discrete(names) => format!("a whole number below {}", names.len()),
            Actions::Continuous(_) => "a number".into(),
        };
        let (index, found) = (place / self.spec.actions.width(), actions[place]);
        Err(Error::Invalid(format!(
            "expected {expected} as the action of environment {index}, found {found}"
        )))
    }
}
