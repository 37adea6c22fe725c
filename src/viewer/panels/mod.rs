//! The panels around the arena. Each shows what it is given, and returns what the user asks of it.

mod help;
mod legend;
mod network;
mod snake;
mod statistics;
mod toolbar;

pub use help::help;
pub use legend::legend;
pub use snake::{Followed, snake};
pub use statistics::statistics;
pub use toolbar::toolbar;

use crate::arena::Kind;

fn name_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Wall => "wall",
        Kind::Body => "body",
        Kind::Nibble => "nibble",
    }
}
