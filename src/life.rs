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

impl Death {
    const ALL: [Self; 4] = [Self::Wall, Self::Itself, Self::Starved, Self::Timeout];

    /// A number for a death, or zero for none.
    pub(crate) fn code(death: Option<Self>) -> u32 {
        death.map_or(0, |death| death as u32 + 1)
    }

    pub(crate) fn of_code(code: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|&death| Self::code(Some(death)) == code)
    }

    /// What happened, to follow "it".
    pub fn cause(self) -> &'static str {
        match self {
            Self::Wall => "hit a wall",
            Self::Itself => "hit itself",
            Self::Starved => "starved",
            Self::Timeout => "ran out of time",
        }
    }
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
