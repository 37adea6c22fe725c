//! A model that is part of a world's rules, as an opponent is.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::policy::safetensors::Contents;

/// Rules hold the whole of a model and not its path, so that they mean the same wherever they are
/// copied, and after it has been trained on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EmbeddedModel {
    /// What to call it.
    pub name: String,
    /// A `.safetensors` file with no rules, in Base64.
    model: String,
}

impl EmbeddedModel {
    /// One of a policy.
    pub fn new(name: impl Into<String>, policy: &Policy) -> Result<Self> {
        let contents =
            Contents { policy: policy.clone(), world: String::new(), rules: String::new() };
        Ok(Self { name: name.into(), model: BASE64_STANDARD.encode(contents.to_bytes()?) })
    }

    /// The reverse.
    pub fn policy(&self) -> Result<Policy> {
        Policy::from_safetensors(&BASE64_STANDARD.decode(&self.model).map_err(Error::foreign)?)
    }
}
