//! A batch for a world that plays one episode at a time.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::outcome::Outcome;
use super::spec::Spec;
use super::state;
use super::vec_env::{Step, VecEnv};
use crate::error::Result;

/// One episode, which must come to an end. It is a pure function of its seed and its actions.
pub trait Env: Serialize + DeserializeOwned + Send + Sync {
    /// Writes what the player sees. It may be called again before a step, and is called once after the end.
    fn observe(&mut self, observation: &mut [f32]);

    /// Plays one tick, and returns what that added to the result. A discrete action is one float: its index.
    fn step(&mut self, action: &[f32]) -> f32;

    /// How it went, once it has ended.
    fn outcome(&self) -> Option<Outcome>;

    /// See [`VecEnv::is_doomed`].
    fn is_doomed(&self) -> bool {
        false
    }

    /// A saved one, with whatever it does not save taken from a new one. `None` if it cannot be played
    /// on under that one's rules.
    fn restore(self, _new: Self) -> Option<Self> {
        Some(self)
    }
}

/// Steps each of some [`Env`]s in turn.
pub struct EnvList<E, F> {
    spec: Spec,
    new: F,
    envs: Vec<Option<E>>,
}

impl<E: Env, F: Fn(u64) -> E + Send + Sync> EnvList<E, F> {
    /// `new` starts an episode from a seed.
    pub fn new(spec: Spec, count: usize, new: F) -> Self {
        Self { spec, new, envs: (0..count).map(|_| None).collect() }
    }
}

impl<E: Env, F: Fn(u64) -> E + Send + Sync> VecEnv for EnvList<E, F> {
    fn reset(&mut self, index: usize, seed: u64, observation: &mut [f32]) {
        self.envs[index].insert((self.new)(seed)).observe(observation);
    }

    fn step(&mut self, actions: &[f32], out: Step) {
        let (inputs, width) = (self.spec.observations.len, self.spec.actions.width());
        for (index, env) in self.envs.iter_mut().enumerate() {
            out.rewards[index] = 0.0;
            if let Some(env) = env.as_mut().filter(|env| env.outcome().is_none()) {
                out.rewards[index] = env.step(&actions[index * width..][..width]);
                env.observe(&mut out.observations[index * inputs..][..inputs]);
            }
            let outcome = env.as_ref().and_then(E::outcome);
            let is_cut = outcome.is_some_and(|outcome| self.spec.is_truncation(outcome.ending));
            out.terminated[index] = env.is_none() || outcome.is_some() && !is_cut;
            out.truncated[index] = is_cut;
        }
    }

    fn observe(&mut self, observations: &mut [f32]) {
        let rows = observations.chunks_mut(self.spec.observations.len);
        for (env, observation) in self.envs.iter_mut().zip(rows) {
            if let Some(env) = env.as_mut().filter(|env| env.outcome().is_none()) {
                env.observe(observation);
            }
        }
    }

    fn outcome(&self, index: usize) -> Option<Outcome> {
        self.envs[index].as_ref()?.outcome()
    }

    fn is_doomed(&self, index: usize) -> bool {
        self.envs[index].as_ref().is_some_and(E::is_doomed)
    }

    fn save(&self, index: usize) -> Result<Vec<u8>> {
        state::to_bytes(&self.envs[index])
    }

    fn restore(&mut self, index: usize, state: &[u8], observation: &mut [f32]) -> Result<()> {
        let env = state::from_bytes(state, |env: E| {
            env.restore((self.new)(0)).filter(|env| env.outcome().is_none())
        })?;
        self.envs[index].insert(env).observe(observation);
        Ok(())
    }
}
