//! A model as a function of observations.

use crate::error::{Error, Result};
use crate::policy::Actor;
use crate::run::Model;
use crate::world::AnyWorld;

/// It takes the very actions that its model takes in an evaluation, unless that [chooses by chance](crate::policy::Policy::is_random).
pub struct ModelActor {
    world: AnyWorld,
    actor: Actor,
}

impl ModelActor {
    /// A scripted player has one, but it cannot act.
    pub fn new(model: &Model) -> Result<Self> {
        Ok(Self { world: model.world(), actor: Actor::new(&model.agent(), &model.world().spec())? })
    }

    /// The bytes that it remembers from step to step of one episode.
    pub fn memory(&self) -> usize {
        self.actor.policy().as_bytes().map_or(0, |network| network.shape().memory)
    }

    /// Writes an action for each of some observations. It fails if it has a memory.
    pub fn act(&mut self, observations: &[f32], actions: &mut [f32]) -> Result<()> {
        self.act_remembering(observations, &mut [], actions)
    }

    /// The same, with a [memory](Self::memory) for each, which starts an episode as zeros.
    pub fn act_remembering(
        &mut self,
        observations: &[f32],
        memories: &mut [u8],
        actions: &mut [f32],
    ) -> Result<()> {
        let spec = self.world.spec();
        let (inputs, width) = (spec.observations.len, spec.actions.width());
        if observations.len() * width != actions.len() * inputs
            || !actions.len().is_multiple_of(width)
        {
            return Err(Error::Invalid(format!(
                "expected {inputs} observation values for each action"
            )));
        }
        if memories.len() * width != actions.len() * self.memory() {
            let bytes = self.memory();
            return Err(Error::Invalid(format!(
                "expected a memory of {bytes} bytes for each action"
            )));
        }
        // A search that stops early would not vectorise.
        if observations.iter().fold(false, |any, input| any | input.is_nan()) {
            return Err(Error::Invalid("expected observations of numbers, found NaN".into()));
        }
        match self.world.act(self.actor.policy(), observations, memories, actions) {
            true => Ok(()),
            false => self.actor.act(observations, actions),
        }
    }
}
