//! A network of bytes, repacked at birth for dot-product instructions.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::genome::{DEFAULT_TOPOLOGY, Genome, INPUTS, OUTPUTS};
use super::lanes::Row;
use super::physics::Physics;
use super::tables::FULL_LEVEL;
use crate::env::Topology;
use crate::error::{Error, Result};
use crate::policy::{ByteNetwork, Policy, Shape};

/// The neurons that are summed together: one for each lane of a vector, or each of a snake's invocations.
pub const TILE: usize = 16;
/// The most in a layer.
pub const MAX_TILES: usize = Topology::MAX_WIDTH / TILE;
/// Inputs and activations are bytes, and a dot product takes a word of four.
pub const TILE_WORDS: usize = TILE / 4;
pub const VISION_WORDS: usize = INPUTS / 4;
/// Where the outputs' biases are in their first row.
pub const OUTPUT_BIASES: usize = OUTPUTS * TILE_WORDS;

/// Where a network's weights are, among the rows that `think.rs` and `think.wgsl` read.
///
/// Each tile of a hidden layer has a row for each word of its inputs, with each neuron's four weights
/// in turn, and then a row of biases, which are multiplied by the full level. The outputs have a row for
/// each tile that they read, with each one's 16 weights in turn. Padding is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout(pub Topology);

impl Layout {
    pub const DEFAULT: Self = Self(DEFAULT_TOPOLOGY);

    /// `None` unless a snake can have the shape.
    fn of(shape: &Shape) -> Option<Self> {
        let fits = shape.is_paired
            && (shape.plain_inputs(), shape.widths().last()) == (INPUTS, Some(&OUTPUTS));
        shape.topology().filter(|topology| fits && !topology.hidden().is_empty()).map(Self)
    }

    /// The number of hidden layers.
    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.0.hidden().len()
    }

    #[inline(always)]
    pub fn tiles(&self, layer: usize) -> usize {
        self.0.hidden()[layer].div_ceil(TILE)
    }

    /// The first layer reads its vision, then these, and then its memory.
    #[inline(always)]
    pub fn extra_words(&self) -> usize {
        self.0.extra_inputs().len().div_ceil(4)
    }

    #[inline(always)]
    pub fn memory_words(&self) -> usize {
        self.0.memory().div_ceil(4)
    }

    /// The words that a hidden layer reads.
    #[inline(always)]
    fn words(&self, layer: usize) -> usize {
        match layer {
            0 => VISION_WORDS + self.extra_words() + self.memory_words(),
            _ => TILE_WORDS * self.tiles(layer - 1),
        }
    }

    /// The first row of a hidden layer, or of the outputs that follow the last.
    #[inline(always)]
    pub fn start(&self, layer: usize) -> usize {
        (0..layer).map(|before| self.tiles(before) * (self.words(before) + 1)).sum()
    }

    #[inline(always)]
    pub fn tile_rows(&self, layer: usize, tile: usize) -> Range<usize> {
        let (start, rows) = (self.start(layer), self.words(layer) + 1);
        start + tile * rows..start + (tile + 1) * rows
    }

    #[inline(always)]
    pub fn output_rows(&self) -> Range<usize> {
        let start = self.start(self.depth());
        start..start + self.tiles(self.depth() - 1)
    }

    /// The size of all the rows.
    pub fn bytes(&self) -> usize {
        self.output_rows().end * size_of::<Row>()
    }
}

/// A snake's network, ready to think. Snakes share one through an `Arc`.
#[derive(Clone)]
pub struct PackedNetwork {
    pub(crate) weights: Box<[Row]>,
    pub(crate) layout: Layout,
    source: ByteNetwork,
}

impl PackedNetwork {
    /// Repacks a genome of the default network.
    pub fn new(genome: Genome) -> Self {
        Self::pack(genome.into(), Layout::DEFAULT)
    }

    /// Repacks a genome that has the length of the [shape](Physics::shape) under some rules.
    pub(crate) fn bred(physics: &Physics, genome: Vec<u8>) -> Arc<Self> {
        Arc::new(Self::pack(ByteNetwork::bred(physics.shape(), genome), physics.layout))
    }

    /// One that goes straight. Its hue is in 256ths of the colour wheel.
    pub(crate) fn straight(physics: &Physics, hue: u8) -> Arc<Self> {
        let weights = std::iter::repeat_n(0, physics.shape().genome_len() - 1);
        Self::bred(physics, weights.chain([hue]).collect())
    }

    /// Whether a policy is a network of bytes with the shape under some rules.
    pub(crate) fn can_pack(physics: &Physics, policy: &Policy) -> bool {
        policy.as_bytes().is_some_and(|network| network.shape() == physics.shape())
    }

    /// A policy's own, if it is a network of bytes with the rules' shape. It is repacked only once.
    pub fn of(physics: &Physics, policy: &Policy) -> Option<Arc<Self>> {
        let network = policy.as_bytes().filter(|_| Self::can_pack(physics, policy))?;
        Some(policy.prepared(|| Self::pack(network.clone(), physics.layout)))
    }

    /// The network that this was made from.
    pub fn source(&self) -> &ByteNetwork {
        &self.source
    }

    /// The same, as a policy.
    pub fn policy(&self) -> Policy {
        self.source.clone().into()
    }

    fn pack(source: ByteNetwork, layout: Layout) -> Self {
        let mut weights = vec![Row::default(); layout.output_rows().end].into_boxed_slice();
        let observed = INPUTS + layout.0.extra_inputs().len();
        let mut layers = source.layers();
        for (layer, neurons) in (0..layout.depth()).zip(&mut layers) {
            let tiles: [_; MAX_TILES] = std::array::from_fn(|tile| layout.tile_rows(layer, tile));
            for (neuron, (genes, bias)) in neurons.enumerate() {
                let (rows, unit) = (&mut weights[tiles[neuron / TILE].clone()], neuron % TILE);
                // The memory starts a word of its own.
                let (genes, memory) =
                    genes.split_at(if layer == 0 { observed } else { genes.len() });
                let (observing, remembering) = rows.split_at_mut(genes.len().div_ceil(4));
                fill_words(observing.iter_mut().map(|row| &mut row[unit]), genes);
                fill_words(remembering.iter_mut().map(|row| &mut row[unit]), memory);
                rows[rows.len() - 1][unit] = i32::from(bias) * FULL_LEVEL;
            }
        }
        let rows = &mut weights[layout.output_rows()];
        for (output, (genes, bias)) in layers.flatten().enumerate() {
            let words =
                rows.iter_mut().flat_map(|row| &mut row[output * TILE_WORDS..][..TILE_WORDS]);
            fill_words(words, genes);
            rows[0][OUTPUT_BIASES + output] = i32::from(bias) * FULL_LEVEL;
        }
        Self { weights, layout, source }
    }
}

/// Puts bytes in words, four to each.
#[inline(always)]
pub fn fill_words<'a>(mut words: impl Iterator<Item = &'a mut i32>, bytes: &[i8]) {
    let (fours, rest) = bytes.as_chunks::<4>();
    fours.iter().zip(&mut words).for_each(|(&four, word)| *word = bytemuck::cast(four));
    if let Some(word) = words.next().filter(|_| !rest.is_empty()) {
        *word = 0;
        bytemuck::cast_mut::<_, [i8; 4]>(word)[..rest.len()].copy_from_slice(rest);
    }
}

/// Fails unless a snake can have its shape.
impl TryFrom<ByteNetwork> for PackedNetwork {
    type Error = Error;

    fn try_from(network: ByteNetwork) -> Result<Self> {
        match Layout::of(network.shape()) {
            Some(layout) => Ok(Self::pack(network, layout)),
            None => Err(Error::Invalid(format!("no snake has a network of {}", network.shape()))),
        }
    }
}

impl PartialEq for PackedNetwork {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl fmt::Debug for PackedNetwork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.policy().fmt(f)
    }
}

impl Serialize for PackedNetwork {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.source.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for PackedNetwork {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ByteNetwork::deserialize(deserializer)?.try_into().map_err(D::Error::custom)
    }
}
