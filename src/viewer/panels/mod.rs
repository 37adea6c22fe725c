//! The panels around the world. Each shows what it is given, and returns what the user asks of it.

mod help;
pub mod plots;
mod snake;
mod statistics;
mod toolbar;

pub use help::help;
pub use snake::{Followed, snake};
pub use statistics::statistics;
pub use toolbar::toolbar;
