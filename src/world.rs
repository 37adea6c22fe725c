//! The worlds, each with its rules.

use crate::arena::Rules;
use crate::grid::Board;

/// Where snakes play.
#[derive(Clone, Debug, PartialEq)]
pub enum World {
    /// The continuous [arena](crate::arena).
    Arena(Rules),
    /// The classic [grid](crate::grid).
    Grid(Board),
}

impl World {
    /// What a result counts.
    pub fn food(&self) -> &'static str {
        match self {
            Self::Arena(_) => "nibbles",
            Self::Grid(_) => "apples",
        }
    }
}
