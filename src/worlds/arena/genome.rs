//! The 1,091 bytes of a snake with the default network.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::env::{Symmetry, Topology};
use crate::error::Result;
use crate::policy::{ByteNetwork, Policy, Shape};

/// The 15° sectors that a snake sees through.
pub const SECTORS: usize = 16;
/// The inputs that every network has: `16 · kind + sector`.
pub const INPUTS: usize = 3 * SECTORS;
/// Neurons in each of the default network's two hidden layers.
pub const HIDDEN: usize = 16;
/// A network's outputs, which pull the heading up and down.
pub const OUTPUTS: usize = 2;

pub(super) const DEFAULT_TOPOLOGY: Topology = Topology::of(&[HIDDEN, HIDDEN]);

/// Each kind's sectors swap end for end, and extra inputs stay as they are.
pub(super) const MIRROR: Symmetry = Symmetry {
    order: 2,
    input: |input| (if input < INPUTS { input ^ (SECTORS - 1) } else { input }, false),
};

/// The default network's signed byte weights, and a hue. A `.dna` file is exactly these bytes.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Genome(#[serde(with = "serde_bytes")] pub [u8; Genome::LEN]);

impl Genome {
    /// The number of bytes.
    pub const LEN: usize = HIDDEN * (INPUTS + 1) + (HIDDEN + OUTPUTS) * (HIDDEN + 1) + 1;
    /// The genome of a snake that goes straight.
    pub const ZERO: Self = Self([0; Self::LEN]);

    /// Fails unless there are exactly [`Self::LEN`] bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let network = ByteNetwork::new(Shape::dna(), bytes.into())?;
        Ok(Self(std::array::from_fn(|index| network.genome()[index])))
    }

    /// Makes the network answer a mirrored scene with the opposite turn. The later half of each
    /// layer's neurons become mirror images of the earlier half.
    pub fn symmetrise(&mut self) {
        Shape::dna().symmetrise(MIRROR, &mut self.0);
    }

    /// Sets the colour, in 256ths of the colour wheel.
    pub fn set_hue(&mut self, hue: u8) {
        self.0[Self::LEN - 1] = hue;
    }
}

impl From<Genome> for ByteNetwork {
    fn from(genome: Genome) -> Self {
        Self::bred(&Shape::dna(), genome.0.into())
    }
}

impl From<Genome> for Policy {
    fn from(genome: Genome) -> Self {
        ByteNetwork::from(genome).into()
    }
}

impl fmt::Debug for Genome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Genome(crc32 {:08x})", crc32fast::hash(&self.0))
    }
}
