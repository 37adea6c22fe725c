//! The worlds, and the one list of them. Each folder has a world's rules, its stepping, its scene and its controls.

pub mod arena;
pub mod grid;
mod registry;
pub mod snake;
pub mod tank;
pub mod virus;

pub use registry::{all, default_for, fitting, named, register};

use crate::world::WorldKind;

/// The first is the default.
const BUILT_IN: &[WorldKind] = &[arena::KIND, grid::KIND, tank::KIND, virus::KIND];
