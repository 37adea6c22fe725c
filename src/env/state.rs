//! An episode in mid-play, as the bytes that a checkpoint holds.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

pub fn to_bytes(state: &impl Serialize) -> Result<Vec<u8>> {
    rmp_serde::to_vec_named(state)
        .map_err(|cause| Error::Invalid(format!("cannot save an episode: {cause}")))
}

/// Refuses a state that its `check` does not hand back.
pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8], check: impl Fn(T) -> Option<T>) -> Result<T> {
    let state = rmp_serde::from_slice(bytes).ok().and_then(check);
    state.ok_or_else(|| Error::Invalid("a saved episode does not fit these rules".into()))
}
