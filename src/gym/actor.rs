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

    /// Writes an action for each of some observations.
    pub fn act(&mut self, observations: &[f32], actions: &mut [f32]) -> Result<()> {
        let spec = self.world.spec();
        let (inputs, width) = (spec.observations.len, spec.actions.width());
        if observations.len() * width != actions.len() * inputs
            || !actions.len().is_multiple_of(width)
        {
            return Err(Error::Invalid(format!(
                "expected {inputs} observation values for each action"
            )));
        }
        // A search that stops early would not vectorise.
        if observations.iter().fold(false, |any, input| any | input.is_nan()) {
            return Err(Error::Invalid("expected observations of numbers, found NaN".into()));
        }
        match self.world.act(self.actor.policy(), observations, actions) {
            true => Ok(()),
            false => self.actor.act(observations, actions),
        }
    }
}
