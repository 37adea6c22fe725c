//! The algorithms that breed snakes.
//!
//! A learner plays in *rounds*: a generation, or else a fixed number of steps.
//! Nothing that it does depends on the clock, the budget or the backend, and it can be saved
//! between any two stints.

mod adam;
mod blueprint;
mod breeding;
mod classic;
mod crossover;
mod dqn;
mod es;
mod fitness;
mod ga;
mod mutation;
mod neat;
mod noise;
mod ppo;
mod race;
mod schedule;
mod selection;
pub(crate) mod streams;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use classic::{ClassicSettings, LiveArena};
pub use crossover::Crossover;
pub(crate) use dqn::Dqn;
pub use dqn::DqnSettings;
pub use es::EsSettings;
pub use ga::GaSettings;
pub use mutation::{Mutation, Rate};
pub(crate) use neat::Neat;
pub use neat::NeatSettings;
pub use ppo::PpoSettings;
pub use selection::Selection;

use crate::agent::{Agent, Format};
use crate::backend::{Backend, Tally};
use crate::error::Result;
use crate::grid::Variant;
pub(crate) use classic::Classic;
pub(crate) use es::Es;
pub(crate) use ga::Ga;
pub(crate) use ppo::Ppo;

/// A way of breeding snakes.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Algorithm {
    /// Generational, over solo episodes, with elites.
    #[default]
    Ga,
    /// An evolution strategy: good snakes soon, and it scales as `ga` does.
    Es,
    /// Policy gradients: the best snakes, on one machine.
    Ppo,
    /// The original's steady-state algorithm, in shared arenas.
    Classic,
    /// On the grid: networks evolve their weights and their shapes.
    Neat,
    /// On the grid: deep Q-learning.
    Dqn,
}

impl Algorithm {
    /// Whether all its work is solo episodes, which ranks can share.
    pub(crate) fn plays_episodes(self) -> bool {
        matches!(self, Self::Ga | Self::Es | Self::Neat)
    }

    /// Whether it has several nominees for the championship, and not only a running average.
    pub(crate) fn nominates_several(self) -> bool {
        !matches!(self, Self::Es | Self::Ppo)
    }

    /// Whether its first nominee is an average, and so is seldom much worse than the one before.
    pub(crate) fn nominates_an_average(self) -> bool {
        matches!(self, Self::Ga | Self::Es | Self::Ppo)
    }

    /// The kind of model that it makes.
    pub fn format(self) -> Format {
        match self {
            Self::Ga | Self::Es | Self::Ppo | Self::Classic => Format::Dna,
            Self::Neat => Format::Genome,
            Self::Dqn => Format::Onnx,
        }
    }

    /// Its game, if it plays on the grid.
    pub(crate) fn variant(self) -> Option<Variant> {
        match self.format() {
            Format::Dna => None,
            Format::Genome => Some(Variant::Neat),
            Format::Onnx => Some(Variant::Dqn),
        }
    }
}

/// What any learner starts from.
pub(crate) struct Origin<'a, T> {
    pub seed: u64,
    pub population: usize,
    /// The snake that takes the place of random ones.
    pub founder: Option<&'a T>,
}

/// What a finished round has to show.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Report {
    /// Generations completed since the run began.
    pub generation: u64,
    /// The steps that this round took.
    pub steps: u64,
    /// The lives that ended in this round.
    pub lives: Tally,
    /// In the algorithm's own unit: a chance or a σ.
    pub mutation_rate: f64,
    /// Only `neat` has any.
    pub species: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Learner {
    Ga(Ga),
    Es(Es),
    Ppo(Ppo),
    Classic(Classic),
    Neat(Neat),
    Dqn(Dqn),
}

impl Learner {
    /// Plays for a fraction of a second. Returns the steps taken, and a report if a round ended.
    ///
    /// A live arena advances by no more than `max_ticks`.
    pub fn play_stint(
        &mut self,
        backend: &mut Backend,
        max_ticks: u32,
    ) -> Result<(u64, Option<Report>)> {
        match self {
            Self::Ga(ga) => ga.play_stint(backend),
            Self::Es(es) => es.play_stint(backend),
            Self::Ppo(ppo) => ppo.play_stint(backend),
            Self::Classic(classic) => classic.play_stint(backend, max_ticks),
            Self::Neat(neat) => neat.play_stint(backend),
            Self::Dqn(dqn) => Ok(dqn.play_stint(backend)),
        }
    }

    /// Plays a stint of the next round's episodes, if it has any that can share a backend's blocks and
    /// dispatches with a champion test, but never ends the round. Returns the steps taken.
    pub fn play_ahead(&mut self, backend: &mut Backend) -> Result<u64> {
        match self {
            Self::Ga(ga) => ga.play_ahead(backend),
            Self::Es(es) => es.play_ahead(backend),
            Self::Ppo(_) | Self::Classic(_) | Self::Neat(_) | Self::Dqn(_) => Ok(0),
        }
    }

    /// Members of the current population. Any indices will do.
    pub fn specimens(&self, indices: Range<usize>) -> Vec<Agent> {
        match self {
            Self::Ga(ga) => indices.map(ga.specimen()).map(Agent::from).collect(),
            Self::Es(es) => indices.map(|index| Agent::Arena(es.specimen(index))).collect(),
            Self::Ppo(ppo) => vec![ppo.best_guess().into(); indices.len()],
            Self::Classic(classic) => {
                indices.map(|index| Agent::Arena(classic.specimen(index))).collect()
            }
            Self::Neat(neat) => indices.map(|index| neat.specimen(index)).collect(),
            Self::Dqn(dqn) => indices.filter_map(|_| dqn.specimen().cloned()).collect(),
        }
    }

    /// The first arena, if the algorithm keeps any.
    pub fn live_arena(&self) -> Option<LiveArena<'_>> {
        if let Self::Classic(classic) = self { Some(classic.live_arena()) } else { None }
    }

    /// After a round: from one to `count` snakes that are worth testing for the championship.
    pub fn nominate(&mut self, count: usize) -> Result<Vec<Agent>> {
        Ok(match self {
            Self::Ga(ga) => ga.nominees().take(count).map(Agent::from).collect(),
            Self::Es(es) => vec![es.best_guess().into()],
            Self::Ppo(ppo) => vec![ppo.best_guess().into()],
            Self::Classic(classic) => classic.nominees().take(count).map(Agent::Arena).collect(),
            Self::Neat(neat) => neat.nominees().take(count).collect(),
            Self::Dqn(dqn) => dqn.nominees().take(count).collect::<Result<_>>()?,
        })
    }
}
