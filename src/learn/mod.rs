//! The algorithms that breed snakes.
//!
//! A learner plays in *rounds*: a generation of `ga` or `es`, or a fixed number of ticks of `classic` or `ppo`.
//! Nothing that it does depends on the clock, the budget or the backend, and it can be saved
//! between any two stints.

mod adam;
mod as_toml;
mod blueprint;
mod breeding;
mod classic;
mod crossover;
mod es;
mod fitness;
mod ga;
mod mutation;
mod noise;
mod ppo;
mod schedule;
mod selection;
pub(crate) mod streams;

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use classic::{ClassicSettings, LiveArena};
pub use crossover::Crossover;
pub use es::EsSettings;
pub use ga::GaSettings;
pub use mutation::{Mutation, Rate};
pub use ppo::PpoSettings;
pub use selection::Selection;

use crate::arena::{Brain, Genome};
use crate::backend::{Backend, Tally};
use crate::error::Result;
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
}

impl Algorithm {
    /// Whether all its work is solo episodes, which ranks can share and `gpu-resident` can play.
    pub(crate) fn plays_episodes(self) -> bool {
        matches!(self, Self::Ga | Self::Es)
    }
}

/// What any learner starts from.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub seed: u64,
    pub population: usize,
    /// The snake that takes the place of random ones.
    pub founder: Option<&'a Genome>,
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
    /// In the algorithm's own unit: the chance of a mutation, or the σ of `es` or `ppo`.
    pub mutation_rate: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Learner {
    Ga(Ga),
    Es(Es),
    Ppo(Ppo),
    Classic(Classic),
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
        }
    }

    /// Members of the current population. Any indices will do.
    pub fn specimens(&self, indices: Range<usize>) -> Vec<Arc<Brain>> {
        match self {
            Self::Ga(ga) => ga.specimens(indices),
            Self::Es(es) => es.specimens(indices),
            Self::Ppo(ppo) => {
                std::iter::repeat_n(Arc::new(Brain::new(ppo.best_guess())), indices.len()).collect()
            }
            Self::Classic(classic) => classic.specimens(indices),
        }
    }

    /// The first arena, if the algorithm keeps any.
    pub fn live_arena(&self) -> Option<LiveArena<'_>> {
        match self {
            Self::Ga(_) | Self::Es(_) | Self::Ppo(_) => None,
            Self::Classic(classic) => Some(classic.live_arena()),
        }
    }

    /// After a round: from one to `count` snakes that are worth testing for the championship.
    pub fn nominate(&mut self, count: usize) -> Vec<Arc<Brain>> {
        match self {
            Self::Ga(ga) => ga.nominate(count),
            Self::Es(es) => vec![Arc::new(Brain::new(es.best_guess()))],
            Self::Ppo(ppo) => vec![Arc::new(Brain::new(ppo.best_guess()))],
            Self::Classic(classic) => classic.nominate(count),
        }
    }
}
