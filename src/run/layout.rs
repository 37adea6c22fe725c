//! The names of a run folder's files.

use crate::env::Spec;
use crate::policy::{PolicyKind, safetensors};

pub const CHECKPOINT: &str = "checkpoint.bin";
pub const CONFIG: &str = "config.toml";
pub const METRICS: &str = "metrics.csv";
pub const CURVE: &str = "curve.svg";
/// TensorBoard finds a run by the middle of this name.
pub const EVENTS: &str = "events.out.tfevents.snakepit";
/// A folder with every champion that the run has had, and a list of them.
pub const CHAMPIONS: &str = "champions";
pub const CHAMPION_LIST: &str = "champions.csv";
/// These are the stems of models.
pub const CHAMPION: &str = "champion";
pub const FOUNDER: &str = "start";
/// The checkpoint that a fork began with.
pub const FORK: &str = "start.bin";
/// How the name of a model that the viewer saves starts.
pub const SAVED_MODEL: &str = "snake-";
/// How a run's config starts.
pub const CONFIG_MARK: &str = "# `snakepit train --config` with this file repeats the run";

/// The name of a model that says what it is.
pub fn model_name(stem: impl std::fmt::Display) -> String {
    format!("{stem}.{}", safetensors::EXTENSION)
}

/// The name of a plain file for a kind of policy, if one can hold it, and otherwise [`model_name`].
pub fn plain_name(stem: impl std::fmt::Display, kind: PolicyKind, spec: &Spec) -> String {
    if kind.has_file_for(spec) { format!("{stem}.{}", kind.extension()) } else { model_name(stem) }
}

/// All that a run writes beside its checkpoint.
pub fn outputs(kind: PolicyKind, spec: &Spec) -> Vec<String> {
    let fixed = [CONFIG, METRICS, CURVE, EVENTS, CHAMPIONS, CHAMPION_LIST, FORK].map(String::from);
    let plain = [CHAMPION, FOUNDER].map(|stem| plain_name(stem, kind, spec));
    fixed.into_iter().chain(plain).chain([model_name(CHAMPION)]).collect()
}
