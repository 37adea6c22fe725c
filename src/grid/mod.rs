//! Classic snake, on a board of cells. It knows no learner, no device and no file.
//!
//! A [`Game`] is plain data. Two families of networks play it, each with its own inputs: NEAT's read
//! a [`Surveyor`]'s 64 figures, and DQN's the 14 bits of a [`Glance`].

mod board;
mod cells;
mod game;
mod glance;
mod survey;

pub use board::{Board, Cell, Direction};
pub(crate) use cells::Cells;
pub use game::{Game, Variant};
pub use glance::Glance;
pub use survey::{Survey, Surveyor};

/// Moves in a second of real time.
pub const MOVES_PER_SECOND: u32 = 10;
