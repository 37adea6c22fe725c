//! What steers a snake, in either world, and the bytes of its file.

pub(crate) mod external_data;
mod neat_genome;
mod neat_network;
mod neat_text;
pub(crate) mod onnx;
pub(crate) mod perceptron;
mod pilot;
pub(crate) mod q_network;

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use neat_genome::{Link, NeatGenome, Node};
pub use neat_network::NeatNetwork;
pub(crate) use pilot::first_maximum;
pub use pilot::{Driver, Pilot};
pub use q_network::QNetwork;

use crate::arena::{Brain, Genome};
use crate::error::Result;

/// A kind of model file. It implies the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// An arena [`Genome`].
    Dna,
    /// A [`NeatGenome`].
    Genome,
    /// A [`QNetwork`].
    Onnx,
}

impl Format {
    /// How a file's name ends, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Dna => "dna",
            Self::Genome => "genome",
            Self::Onnx => "onnx",
        }
    }

    /// The format that a file's name implies. Any name but a grid model's is taken for a `.dna` file.
    pub fn of(path: &Path) -> Self {
        let is_named = |format: &Self| {
            path.extension().is_some_and(|found| found.eq_ignore_ascii_case(format.extension()))
        };
        [Self::Genome, Self::Onnx].into_iter().find(is_named).unwrap_or(Self::Dna)
    }

    /// The most bytes that a file may have.
    pub(crate) fn max_bytes(self) -> u64 {
        if self == Self::Dna { Genome::LEN as u64 } else { 16 << 20 }
    }
}

/// A network that steers a snake. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Agent {
    /// In the arena.
    Arena(Arc<Brain>),
    /// On the grid.
    Grid(Pilot),
}

impl Agent {
    /// Reads the contents of a file.
    pub fn from_bytes(format: Format, bytes: &[u8]) -> Result<Self> {
        Ok(match format {
            Format::Dna => Genome::from_bytes(bytes)?.into(),
            Format::Genome => {
                Self::Grid(Pilot::Neat(NeatNetwork::new(NeatGenome::from_bytes(bytes)?)?.into()))
            }
            Format::Onnx => Self::Grid(Pilot::Dqn(QNetwork::from_onnx(bytes.into())?.into())),
        })
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Arena(brain) => brain.genome().0.into(),
            Self::Grid(Pilot::Neat(network)) => network.genome().to_string().into(),
            Self::Grid(Pilot::Dqn(network)) => network.onnx().into(),
        }
    }

    /// The kind of its file.
    pub fn format(&self) -> Format {
        match self {
            Self::Arena(_) => Format::Dna,
            Self::Grid(Pilot::Neat(_)) => Format::Genome,
            Self::Grid(Pilot::Dqn(_)) => Format::Onnx,
        }
    }

    /// `None` unless it plays in the arena.
    pub fn brain(&self) -> Option<&Arc<Brain>> {
        if let Self::Arena(brain) = self { Some(brain) } else { None }
    }

    pub(crate) fn q_network(&self) -> Option<&Arc<QNetwork>> {
        if let Self::Grid(Pilot::Dqn(network)) = self { Some(network) } else { None }
    }

    /// `None` unless it plays on the grid.
    pub fn pilot(&self) -> Option<&Pilot> {
        if let Self::Grid(pilot) = self { Some(pilot) } else { None }
    }
}

impl From<Genome> for Agent {
    fn from(genome: Genome) -> Self {
        Self::Arena(Arc::new(Brain::new(genome)))
    }
}
