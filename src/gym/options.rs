//! How a batch is stepped.

use serde::{Deserialize, Serialize};

use crate::env::{Actions, Spec};
use crate::error::{Error, Result};

/// When an environment that has ended starts its next episode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Autoreset {
    /// In the next step, which ignores its action.
    #[default]
    NextStep,
    /// In the same step, which gives its last observation apart.
    SameStep,
    /// When the caller resets it. A step before that is an error.
    Disabled,
}

/// The settings of a [`VectorEnv`](super::VectorEnv), other than its world's rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// What follows an ending.
    pub autoreset: Autoreset,
    /// The ticks in a step.
    pub action_repeat: u32,
    /// The kind of action, if not the world's own. A single continuous one can be a choice of −1, 0 and 1.
    pub continuous: Option<bool>,
    /// The default is one for each core.
    pub threads: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self { autoreset: Autoreset::default(), action_repeat: 1, continuous: None, threads: None }
    }
}

impl Options {
    /// What the caller chooses from in a world.
    pub(super) fn actions(self, spec: &Spec) -> Result<Actions> {
        match (spec.actions, self.continuous) {
            (Actions::Continuous([_]), Some(false)) => Ok(Actions::Discrete(&["-1", "0", "1"])),
            (Actions::Continuous(_), None | Some(true))
            | (Actions::Discrete(_), None | Some(false)) => Ok(spec.actions),
            _ => Err(Error::Invalid("`continuous` cannot be changed in this world".into())),
        }
    }
}
