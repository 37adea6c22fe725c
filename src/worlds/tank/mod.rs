//! A duel of two tanks under the rules of Robocode 1.9.3.9, against its sample robots or a trained tank.
//!
//! A *battle* is the physics. Each tank has a *controller*: a sample robot's program, or a policy's *interface*, which
//! turns a policy's actions into orders under one of two sets of [`Controls`].

mod article;
mod battle;
mod bullet;
mod duel;
mod env;
mod episode;
mod event;
mod full;
mod geometry;
mod interface;
mod java;
mod opponent;
mod physics;
mod program;
mod reward;
mod robots;
mod rules;
mod scene;
#[cfg(test)]
mod tests;
mod track;
mod world;

pub use interface::Controls;
pub use opponent::{Opponent, Opponents};
pub use reward::Reward;
pub use rules::TankRules;
pub(super) use world::KIND;
pub use world::TankWorld;
