//! The panels around the world. Each shows what it is given, and returns what the user asks of it.

mod help;
mod network;
pub mod plots;
mod snake;
mod statistics;
mod toolbar;
pub mod wiring;

pub use help::help;
pub use snake::{Followed, snake};
pub use statistics::statistics;
pub use toolbar::toolbar;

use crate::arena::Kind;

pub fn name_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Wall => "wall",
        Kind::Body => "body",
        Kind::Nibble => "nibble",
    }
}
