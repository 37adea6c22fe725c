//! The algorithms that breed snakes.
//!
//! A learner plays in *rounds*: a generation of `ga`, or a fixed number of ticks of `classic`.
//! Nothing that it does depends on the clock, the budget or the backend, and it can be saved
//! between any two stints.

mod classic;
mod crossover;
mod ga;
mod mutation;
mod selection;
pub(crate) mod streams;

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use classic::{ClassicSettings, LiveArena};
pub use ga::GaSettings;

use crate::arena::Brain;
use crate::backend::{Backend, Tally};
use crate::error::Result;
pub(crate) use classic::Classic;
pub(crate) use ga::Ga;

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
    /// The original's steady-state algorithm, in shared arenas.
    Classic,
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
    /// In the algorithm's own unit: the σ of `ga`'s noise, or `classic`'s chance of a bit flip.
    pub mutation_rate: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Learner {
    Ga(Ga),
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
            Self::Classic(classic) => classic.play_stint(backend, max_ticks),
        }
    }

    /// Members of the current population. Any indices will do.
    pub fn specimens(&self, indices: Range<usize>) -> Vec<Arc<Brain>> {
        match self {
            Self::Ga(ga) => ga.specimens(indices),
            Self::Classic(classic) => classic.specimens(indices),
        }
    }

    /// The first arena, if the algorithm keeps any.
    pub fn live_arena(&self) -> Option<LiveArena<'_>> {
        match self {
            Self::Ga(_) => None,
            Self::Classic(classic) => Some(classic.live_arena()),
        }
    }

    /// After a round: from one to `count` snakes that are worth testing for the championship.
    pub fn nominate(&mut self, count: usize) -> Vec<Arc<Brain>> {
        match self {
            Self::Ga(ga) => ga.nominate(count),
            Self::Classic(classic) => classic.nominate(count),
        }
    }
}
