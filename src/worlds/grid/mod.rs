//! Classic snake, on a board of cells.
//!
//! A [`Game`] is plain data. It has two [variants](Variant), each with its own inputs: the 64 figures
//! of a [`FloatObservation`], or the 14 of a [`BitObservation`].

mod bits;
mod board;
mod cells;
mod env;
mod episode;
mod fitness;
mod floats;
mod game;
mod player;
mod rules;
mod scene;
mod world;

pub use bits::BitObservation;
pub use board::{Board, Cell, Direction};
pub use floats::{FloatObservation, FloatObserver};
pub use game::{Game, Variant};
pub use player::Player;
pub use rules::GridRules;
pub use world::GridWorld;
pub(super) use world::KIND;
