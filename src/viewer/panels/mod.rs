//! The panels around the world. Each shows what it is given, and returns what the user asks of it.

mod census;
mod help;
mod log;
mod models;
mod plots;
mod statistics;
mod toolbar;

pub use help::{help, rows as help_rows};
pub use log::Log;
pub use models::models;
pub use statistics::statistics;
pub use toolbar::toolbar;
