//! How a life ends, in either world.

use serde::{Deserialize, Serialize};

/// Why a snake died.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Death {
    /// Its head hit a wall.
    Wall,
    /// Its head touched its own body.
    Itself,
    /// It went too long without food.
    Starved,
    /// It reached the arena's tick limit.
    Timeout,
}

/// How a life went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// What it ate: the result.
    pub eaten: u32,
    /// The steps that it lived.
    pub ticks: u32,
    /// `None` if it won, by filling the board.
    pub death: Option<Death>,
}

/// No run counts this many steps, ticks or lives, and counting on from it cannot overflow.
pub(crate) const MAX_COUNT: u64 = 1 << 60;
