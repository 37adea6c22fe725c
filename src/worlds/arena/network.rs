//! A genome, repacked at birth for dot-product instructions.

use std::fmt;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::genome::{Genome, HIDDEN, INPUTS, Layer, OUTPUTS};
use super::tables::FULL_LEVEL;
use crate::policy::Policy;

/// The weights of four consecutive inputs, for each of a layer's neurons in turn.
pub type Quad = [i8; 4 * HIDDEN];

/// The layout that both `think.rs` and `think.wgsl` read. Biases are multiplied by the full level.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Weights {
    pub first: [Quad; INPUTS / 4],
    pub second: [Quad; HIDDEN / 4],
    pub first_bias: [i32; HIDDEN],
    pub second_bias: [i32; HIDDEN],
    pub output: [i8; OUTPUTS * HIDDEN],
    pub output_bias: [i32; OUTPUTS],
    pub padding: [i32; 6],
}

/// A [`Genome`] that is ready to think. Snakes share one through an `Arc`.
#[derive(Clone)]
pub struct PackedNetwork {
    pub(crate) weights: Weights,
    genome: Genome,
}

impl PackedNetwork {
    /// Repacks a genome.
    pub fn new(genome: Genome) -> Self {
        let mut weights = Weights::zeroed();
        pack_hidden(&genome, Layer::First, &mut weights.first, &mut weights.first_bias);
        pack_hidden(&genome, Layer::Second, &mut weights.second, &mut weights.second_bias);
        for (neuron, (row, bias)) in genome.neurons(Layer::Output).enumerate() {
            weights.output[neuron * HIDDEN..][..HIDDEN].copy_from_slice(row);
            weights.output_bias[neuron] = i32::from(bias) * FULL_LEVEL;
        }
        Self { weights, genome }
    }

    /// A policy's own, if that is a network of bytes with this shape. It is repacked only once.
    pub fn of(policy: &Policy) -> Option<Arc<Self>> {
        let genome = Genome::of(policy)?;
        Some(policy.prepared(|| Self::new(genome.clone())))
    }

    /// The genome that this was made from.
    pub fn genome(&self) -> &Genome {
        &self.genome
    }
}

#[inline(always)]
fn pack_hidden(genome: &Genome, layer: Layer, quads: &mut [Quad], biases: &mut [i32; HIDDEN]) {
    for (neuron, (row, bias)) in (0..HIDDEN).zip(genome.neurons(layer)) {
        for (quad, four) in quads.iter_mut().zip(row.as_chunks::<4>().0) {
            quad.as_chunks_mut().0[neuron] = *four;
        }
        biases[neuron] = i32::from(bias) * FULL_LEVEL;
    }
}

impl PartialEq for PackedNetwork {
    fn eq(&self, other: &Self) -> bool {
        self.genome == other.genome
    }
}

impl fmt::Debug for PackedNetwork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.genome.fmt(f)
    }
}

impl Serialize for PackedNetwork {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.genome.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for PackedNetwork {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Genome::deserialize(deserializer).map(Self::new)
    }
}
