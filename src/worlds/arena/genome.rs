//! The 1,091 bytes that make a snake.

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::env::Symmetry;
use crate::error::Result;
use crate::policy::{ByteNetwork, Policy, Shape};

/// The 15° sectors that a snake sees through.
pub const SECTORS: usize = 16;
/// The network's inputs: `16 · kind + sector`.
pub const INPUTS: usize = 3 * SECTORS;
/// Neurons in each of the two hidden layers.
pub const HIDDEN: usize = 16;
/// The network's outputs, which pull the heading up and down.
pub const OUTPUTS: usize = 2;

/// Each kind's sectors swap end for end.
pub(super) const MIRROR: Symmetry =
    Symmetry { order: 2, input: |input| (input ^ (SECTORS - 1), false) };

static SHAPE: LazyLock<Shape> = LazyLock::new(Shape::dna);

/// A layer of the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// 16 neurons that read the 48 inputs.
    First,
    /// 16 neurons that read the first layer.
    Second,
    /// 2 neurons that read the second layer.
    Output,
}

impl Layer {
    /// From the inputs to the outputs.
    pub const ALL: [Self; 3] = [Self::First, Self::Second, Self::Output];

    /// Where it is in a genome: neuron by neuron, the weights and then the bias.
    pub(crate) const fn genes(self) -> Range<usize> {
        match self {
            Self::First => 0..FIRST_END,
            Self::Second => FIRST_END..SECOND_END,
            Self::Output => SECOND_END..OUTPUT_END,
        }
    }

    /// The weights in each of its neurons.
    pub(crate) const fn inputs(self) -> usize {
        if matches!(self, Self::First) { INPUTS } else { HIDDEN }
    }
}

const FIRST_END: usize = HIDDEN * (INPUTS + 1);
const SECOND_END: usize = FIRST_END + HIDDEN * (HIDDEN + 1);
const OUTPUT_END: usize = SECOND_END + OUTPUTS * (HIDDEN + 1);

/// A network's signed byte weights and a hue. A `.dna` file is exactly these bytes.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Genome(#[serde(with = "serde_bytes")] pub [u8; Genome::LEN]);

impl Genome {
    /// The number of bytes.
    pub const LEN: usize = OUTPUT_END + 1;
    /// The genome of a snake that goes straight.
    pub const ZERO: Self = Self([0; Self::LEN]);

    /// Fails unless there are exactly [`Self::LEN`] bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let network = ByteNetwork::new(SHAPE.clone(), bytes.into())?;
        Ok(Self(std::array::from_fn(|index| network.genome()[index])))
    }

    /// The weights and the bias of each neuron in a layer.
    pub fn neurons(&self, layer: Layer) -> impl Iterator<Item = (&[i8], i8)> {
        let inputs = layer.inputs();
        bytemuck::cast_slice(&self.0[layer.genes()])
            .chunks_exact(inputs + 1)
            .map(move |neuron| (&neuron[..inputs], neuron[inputs]))
    }

    /// Makes the network answer a mirrored scene with the opposite turn. The later half of each
    /// layer's neurons become mirror images of the earlier half.
    pub fn symmetrise(&mut self) {
        SHAPE.symmetrise(MIRROR, &mut self.0);
    }

    /// A policy's genome, if that is a network of bytes with this shape.
    pub fn of(policy: &Policy) -> Option<Self> {
        let network = policy.as_bytes().filter(|network| *network.shape() == *SHAPE)?;
        network.genome().try_into().ok().map(Self)
    }

    /// The snake's colour, in `0..1` around the colour wheel.
    pub fn hue(&self) -> f32 {
        f32::from(self.0[OUTPUT_END]) / 256.0
    }

    /// Sets the colour, in 256ths of the colour wheel.
    pub fn set_hue(&mut self, hue: u8) {
        self.0[OUTPUT_END] = hue;
    }
}

impl From<Genome> for Policy {
    fn from(genome: Genome) -> Self {
        ByteNetwork::bred(&SHAPE, genome.0.into()).into()
    }
}

impl fmt::Debug for Genome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Genome(crc32 {:08x})", crc32fast::hash(&self.0))
    }
}
