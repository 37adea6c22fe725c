//! The algorithms that make policies.
//!
//! A learner plays in *rounds*: a generation, or else a fixed number of steps. Nothing that it does
//! depends on the clock, the budget or the backend, and it can be saved between any two calls.
//! `ppo` and `classic` know the arena. The others know a world only by its spaces.

mod adam;
mod algorithm;
mod backprop;
mod breeding;
mod census;
mod classic;
mod dqn;
mod es;
mod explorers;
mod ga;
mod learner;
mod neat;
mod parameters;
mod ppo;
mod q_learning;
mod race;
mod schedule;
pub(crate) mod streams;

pub use algorithm::Algorithm;
pub(crate) use algorithm::{AnyLearner, Tables};
pub use census::Census;
pub use classic::ClassicSettings;
pub use dqn::DqnSettings;
pub use es::EsSettings;
pub use ga::GaSettings;
pub use learner::Live;
pub(crate) use learner::{Candidates, Report, Setup};
pub use neat::NeatSettings;
pub use ppo::PpoSettings;
pub use q_learning::QLearningSettings;

pub use crate::genetics::{
    crossover::Crossover, mutation::Mutation, mutation::Rate, selection::Selection,
};
