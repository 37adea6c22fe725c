//! Networks whose weights are signed bytes, so that a genome is a string of them.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::mlp::{Activation, Architecture, MAX_LAYERS, MAX_WIDTH, Mlp, logistic};
use crate::env::{Actions, ExtraInputs, Spec, Symmetry, Topology};
use crate::error::{Error, Result};

/// The weight that stands for 1.
pub const WEIGHT_UNIT: i32 = 20;
/// A continuous action is this many times the difference between a pair of outputs.
pub const ACTION_GAIN: i32 = 10;

/// The layers of a [`ByteNetwork`]. Hidden neurons are logistic.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    /// The inputs, and then the neurons in each layer. The inputs are the world's own, any extra ones, and then the memory.
    pub(crate) widths: Vec<usize>,
    /// Whether each output is a pair of logistic neurons that pull against each other, and not one plain sum.
    pub(crate) is_paired: bool,
    #[serde(default)]
    pub(crate) extra_inputs: ExtraInputs,
    /// How many of the last hidden layer's neurons, from its first, are inputs in the next tick.
    #[serde(default)]
    pub(crate) memory: usize,
}

impl Shape {
    /// The shape that is bred for a world.
    pub fn of(spec: &Spec) -> Self {
        let ([inputs, outputs], is_paired) =
            (spec.widths(), matches!(spec.actions, Actions::Continuous(_)));
        let last = if is_paired { 2 * outputs } else { outputs };
        let (extra_inputs, memory) = (spec.topology.extra_inputs(), spec.topology.memory());
        let widths = [&[inputs + memory], spec.topology.hidden(), &[last]].concat();
        Self { widths, is_paired, extra_inputs, memory }
    }

    /// The one shape that a `.dna` file holds.
    pub(crate) fn dna() -> Self {
        Self {
            widths: vec![48, 16, 16, 2],
            is_paired: true,
            extra_inputs: ExtraInputs::NONE,
            memory: 0,
        }
    }

    /// What a config would say of it, if one can.
    pub fn topology(&self) -> Option<Topology> {
        Topology::new(self.hidden(), self.extra_inputs, self.memory).ok()
    }

    pub(super) fn hidden(&self) -> &[usize] {
        &self.widths[1..self.widths.len() - 1]
    }

    /// How many of its inputs are its world's own.
    pub(crate) fn plain_inputs(&self) -> usize {
        self.widths[0] - self.extra_inputs.len() - self.memory
    }

    /// The inputs, and then the neurons in each layer.
    pub fn widths(&self) -> &[usize] {
        &self.widths
    }

    /// The bytes in a genome: neuron by neuron, the weights and then the bias; and last a hue.
    pub fn genome_len(&self) -> usize {
        self.widths.windows(2).map(|pair| (pair[0] + 1) * pair[1]).sum::<usize>() + 1
    }

    /// Where each layer is in a genome, and the inputs of each of its neurons.
    pub(crate) fn layers(&self) -> impl Iterator<Item = (Range<usize>, usize)> {
        super::mlp::layers(&self.widths)
    }

    /// The inputs that it observes, and its outputs.
    pub(super) fn ends(&self) -> [usize; 2] {
        [
            self.widths[0] - self.memory,
            self.widths[self.widths.len() - 1] >> u32::from(self.is_paired),
        ]
    }

    /// Makes a genome answer a turned or mirrored scene with the turned or mirrored action. The first
    /// few neurons of each layer are kept, and the rest become images of them.
    pub fn symmetrise(&self, symmetry: Symmetry, genome: &mut [u8]) {
        // Each block of neurons maps to the next, end for end.
        let image = |index: usize, width: usize| {
            let block = width / symmetry.order;
            (index / block + 1) % symmetry.order * block + block - 1 - index % block
        };
        for (genes, inputs) in self.layers() {
            let (is_first, row) = (genes.start == 0, inputs + 1);
            let (width, genes) = (genes.len() / row, &mut genome[genes]);
            for from in 0..width - width / symmetry.order {
                let to = image(from, width);
                for input in 0..inputs {
                    let (place, is_negated) = if is_first {
                        (symmetry.input)(input)
                    } else {
                        (image(input, inputs), false)
                    };
                    let weight = genes[from * row + input] as i8;
                    genes[to * row + place] =
                        if is_negated { weight.saturating_neg() } else { weight } as u8;
                }
                genes[to * row + inputs] = genes[from * row + inputs];
            }
        }
    }
}

/// As in `50-32-32-2 with health and length`.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths = Vec::from_iter(self.widths.iter().map(usize::to_string)).join("-");
        let names = self.extra_inputs.iter().map(|input| <&str>::from(input).into());
        let memory = (self.memory > 0).then(|| format!("a memory of {}", self.memory));
        match &*Vec::from_iter(names.chain(memory)).join(" and ") {
            "" => f.write_str(&widths),
            own => write!(f, "{widths} with {own}"),
        }
    }
}

/// A genome, and the shape that gives it its meaning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct ByteNetwork {
    shape: Shape,
    #[serde(with = "serde_bytes")]
    genome: Vec<u8>,
}

#[derive(Deserialize)]
struct Unchecked {
    shape: Shape,
    #[serde(with = "serde_bytes")]
    genome: Vec<u8>,
}

impl TryFrom<Unchecked> for ByteNetwork {
    type Error = Error;

    fn try_from(Unchecked { shape, genome }: Unchecked) -> Result<Self> {
        Self::new(shape, genome)
    }
}

impl ByteNetwork {
    /// Fails unless the genome has the shape's [length](Shape::genome_len). Each weight is an `i8`, in twentieths.
    pub fn new(shape: Shape, genome: Vec<u8>) -> Result<Self> {
        let Shape { widths, is_paired, extra_inputs, memory } = &shape;
        if !(2..=MAX_LAYERS + 1).contains(&widths.len())
            || !widths.iter().all(|width| (1..=MAX_WIDTH).contains(width))
            || *is_paired && widths[widths.len() - 1] % 2 == 1
            || *memory > shape.hidden().last().copied().unwrap_or(0)
            || extra_inputs.len() + memory >= widths[0]
        {
            return Err(Error::Invalid(format!("expected a network's widths, found {widths:?}")));
        }
        match (shape.genome_len(), genome.len()) {
            (expected, found) if expected == found => Ok(Self { shape, genome }),
            (expected, found) => {
                Err(Error::Invalid(format!("expected a genome of {expected} bytes, found {found}")))
            }
        }
    }

    /// For a genome that was bred to the shape's length.
    pub(crate) fn bred(shape: &Shape, genome: Vec<u8>) -> Self {
        debug_assert_eq!(genome.len(), shape.genome_len());
        Self { shape: shape.clone(), genome }
    }

    /// Its layers.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Its bytes.
    pub fn genome(&self) -> &[u8] {
        &self.genome
    }

    /// The weights and the bias of each neuron, layer by layer.
    pub(crate) fn layers(&self) -> impl Iterator<Item = impl Iterator<Item = (&[i8], i8)>> {
        self.shape.layers().map(|(genes, inputs)| {
            let neurons = bytemuck::cast_slice(&self.genome[genes]).chunks_exact(inputs + 1);
            neurons.map(move |neuron| (&neuron[..inputs], neuron[inputs]))
        })
    }

    /// Its colour, in `0..1` around the colour wheel.
    pub fn hue(&self) -> f32 {
        f32::from(self.genome[self.genome.len() - 1]) / 256.0
    }

    /// The same in floats, up to the sums of its last layer.
    pub(crate) fn to_mlp(&self) -> Mlp {
        let architecture = Architecture {
            widths: self.shape.widths.clone(),
            activation: Activation::Logistic,
            gain: 1.0 / WEIGHT_UNIT as f32,
        };
        let weights = &self.genome[..self.genome.len() - 1];
        Mlp::of(architecture, weights.iter().map(|&gene| f32::from(gene as i8)).collect())
    }
}

/// The continuous action that a pair of sums stands for.
pub(super) fn pair_to_action([up, down]: [f32; 2]) -> f32 {
    (ACTION_GAIN as f32 * (logistic(up) - logistic(down))).clamp(-1.0, 1.0)
}
