//! V1RUS, a game in which the player's viruses infect cells while evolved defenders hunt them.
//!
//! One genetic algorithm breeds the defenders' traits, and another steers each of them.

mod breeding;
mod discs;
mod env;
mod episode;
mod field;
mod game;
mod orders;
mod panel;
mod play;
mod rules;
mod scene;
mod screens;
mod steering;
#[cfg(test)]
mod tests;
mod world;

pub use rules::{Difficulty, VirusRules};
pub(super) use world::KIND;
pub use world::VirusWorld;
