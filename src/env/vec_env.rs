//! Environments that are stepped together.

use super::outcome::Outcome;
use super::spec::Spec;
use crate::error::Result;

/// Where a step writes what came of it: flat buffers, in the order of the environments.
pub struct Step<'a> {
    /// What each sees now. One that has just ended gives its last state, and after that nothing is written.
    pub observations: &'a mut [f32],
    /// What the step added to each result.
    pub rewards: &'a mut [f32],
    /// Whether each has ended by its rules, or has never been reset.
    pub terminated: &'a mut [bool],
    /// Whether each has ended at a time limit.
    pub truncated: &'a mut [bool],
}

impl Step<'_> {
    /// Lends the same buffers to another step.
    pub fn reborrow(&mut self) -> Step<'_> {
        let Self { observations, rewards, terminated, truncated } = self;
        Step { observations, rewards, terminated, truncated }
    }
}

/// The buffers of a [`Step`], for a caller that has none of its own.
#[derive(Clone, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "each is its namesake in `Step`")]
pub struct Buffers {
    pub observations: Vec<f32>,
    pub rewards: Vec<f32>,
    pub terminated: Vec<bool>,
    pub truncated: Vec<bool>,
}

impl Buffers {
    /// For this many environments.
    pub fn new(spec: &Spec, count: usize) -> Self {
        Self {
            observations: vec![0.0; count * spec.observations.len],
            rewards: vec![0.0; count],
            terminated: vec![false; count],
            truncated: vec![false; count],
        }
    }

    /// Lends them to a step.
    pub fn step(&mut self) -> Step<'_> {
        let Self { observations, rewards, terminated, truncated } = self;
        Step { observations, rewards, terminated, truncated }
    }

    /// Whether an environment has ended, in either way.
    pub fn is_done(&self, index: usize) -> bool {
        self.terminated[index] | self.truncated[index]
    }
}

/// Some environments of one world, on one thread. One that has ended stands still until it is reset.
///
/// This is what a world implements, unless [`EnvList`](super::EnvList) does it. Its callers check every
/// index, length and action; [`Envs`](crate::backend::Envs) does that for any number, on every thread.
pub trait VecEnv: Send + Sync {
    /// Starts an episode in one of them, and writes its first observation. The seed decides all that is random in it.
    fn reset(&mut self, index: usize, seed: u64, observation: &mut [f32]);

    /// Plays one tick in each.
    fn step(&mut self, actions: &[f32], out: Step);

    /// The same, for a caller that will not look: it need only write the observations of those that end.
    fn step_unobserved(&mut self, actions: &[f32], out: Step) {
        self.step(actions, out);
    }

    /// Writes what each that goes on sees now.
    fn observe(&mut self, observations: &mut [f32]);

    /// How an episode went, once it has ended.
    fn outcome(&self, index: usize) -> Option<Outcome>;

    /// Whether an episode that goes on is as good as lost.
    fn is_doomed(&self, _index: usize) -> bool {
        false
    }

    /// The state of an episode that goes on.
    fn save(&self, index: usize) -> Result<Vec<u8>>;

    /// Like [`Self::reset`], to a saved state. It must refuse one that these rules could not have made.
    fn restore(&mut self, index: usize, state: &[u8], observation: &mut [f32]) -> Result<()>;
}
