//! Dense networks in floats: on 64 samples at once for learning, or on one for play.
//!
//! Every sum has a fixed order and nothing is fused, so both ways and every instruction set give the same bits.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// The most layers in a network that is read from a file, and the most inputs or neurons in each.
pub const MAX_LAYERS: usize = 16;
pub const MAX_WIDTH: usize = 1 << 16;

/// Samples in a [`Column`].
pub const SAMPLES: usize = 64;
/// One input or neuron, in each of some samples.
pub type Column = [f32; SAMPLES];
/// The neurons of each layer.
pub type Activations = Vec<Vec<Column>>;

/// What a hidden neuron makes of its sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    Logistic,
    /// The logistic less one half, to within 0.001.
    CentredLogistic,
    /// The sum, or a tenth of it below zero.
    LeakyRelu,
    Relu,
}

impl Activation {
    /// Turns sums into activations.
    #[inline(always)]
    fn apply(self, sums: &mut [f32]) {
        #[inline(always)]
        fn each(sums: &mut [f32], of: impl Fn(f32) -> f32) {
            sums.iter_mut().for_each(|sum| *sum = of(*sum));
        }
        match self {
            Self::Logistic => each(sums, logistic),
            // Half of tanh(sum / 2), by its Padé approximant.
            Self::CentredLogistic => each(sums, |sum| {
                let half = (sum / 2.0).clamp(-3.6, 3.6);
                let square = half * half;
                half * (472.5 + square * (52.5 + 0.5 * square))
                    / (945.0 + square * (420.0 + 15.0 * square))
            }),
            Self::LeakyRelu => each(sums, |sum| if sum > 0.0 { sum } else { 0.1 * sum }),
            Self::Relu => each(sums, |sum| if sum > 0.0 { sum } else { 0.0 }),
        }
    }
}

pub fn logistic(sum: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-sum))
}

/// Where each layer is among the parameters, and the inputs of each of its neurons.
pub fn layers(widths: &[usize]) -> impl Iterator<Item = (Range<usize>, usize)> {
    widths.windows(2).scan(0, |end, pair| {
        let start = std::mem::replace(end, *end + (pair[0] + 1) * pair[1]);
        Some((start..*end, pair[0]))
    })
}

/// The shape of a network whose outputs are plain sums. Its parameters go neuron by neuron: the
/// weights, and then the bias.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Architecture {
    /// The inputs, and then the neurons in each layer.
    pub widths: Vec<usize>,
    pub activation: Activation,
    /// Multiplies every sum.
    pub gain: f32,
}

impl Architecture {
    /// One with rectifiers, as an [`Mlp`] that is saved has.
    pub fn of_rectifiers(widths: Vec<usize>) -> Self {
        Self { widths, activation: Activation::Relu, gain: 1.0 }
    }

    pub fn parameters(&self) -> usize {
        self.layers().map(|(parameters, _)| parameters.len()).sum()
    }

    /// See [`layers`].
    pub fn layers(&self) -> impl Iterator<Item = (Range<usize>, usize)> {
        layers(&self.widths)
    }

    /// Its inputs and its outputs.
    pub fn ends(&self) -> [usize; 2] {
        [self.widths[0], self.widths[self.widths.len() - 1]]
    }

    /// Parameters from a list in which each layer has a row for each input, and then its biases.
    pub fn transposed(&self, by_input: &[f32]) -> Vec<f32> {
        let mut parameters = Vec::with_capacity(by_input.len());
        for (layer, inputs) in self.layers() {
            let (neurons, layer) = (layer.len() / (inputs + 1), &by_input[layer]);
            (0..neurons)
                .for_each(|neuron| parameters.extend(layer[neuron..].iter().step_by(neurons)));
        }
        parameters
    }

    /// Runs it on the first of these inputs.
    pub fn forward(&self, simd: Level, parameters: &[f32], inputs: &[Column]) -> Activations {
        let mut all = Activations::new();
        dispatch!(simd, _simd => for (layer, width) in self.layers() {
            let below = &all.last().map_or(inputs, Vec::as_slice)[..width];
            let (is_hidden, rows) = (all.len() + 2 < self.widths.len(), parameters[layer].chunks(width + 1));
            let mut neurons = Vec::with_capacity(rows.len());
            for row in rows {
                let mut sums = weighted_sum(below, row.iter());
                sums.iter_mut().for_each(|sum| *sum = (*sum + row[width]) * self.gain);
                if is_hidden {
                    self.activation.apply(&mut sums);
                }
                neurons.push(sums);
            }
            all.push(neurons);
        });
        all
    }
}

/// The sum of some vectors, each times its weight.
#[inline(always)]
pub fn weighted_sum<'a, const N: usize>(
    vectors: &[[f32; N]],
    weights: impl Iterator<Item = &'a f32>,
) -> [f32; N] {
    let mut sums = [0.0; N];
    for (vector, weight) in vectors.iter().zip(weights) {
        for lane in 0..N {
            sums[lane] += weight * vector[lane];
        }
    }
    sums
}

/// A dense network with rectifiers in its hidden layers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Mlp {
    architecture: Architecture,
    parameters: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    widths: Vec<usize>,
    parameters: Vec<f32>,
}

impl TryFrom<Saved> for Mlp {
    type Error = Error;

    fn try_from(Saved { widths, parameters }: Saved) -> Result<Self> {
        Self::new(widths, parameters)
    }
}

impl From<Mlp> for Saved {
    fn from(Mlp { architecture, parameters }: Mlp) -> Self {
        Self { widths: architecture.widths, parameters }
    }
}

impl Mlp {
    /// `widths` are the inputs, and then the neurons in each layer. The parameters go neuron by
    /// neuron: the weights, and then the bias. It fails unless they are all there, and finite.
    pub fn new(widths: Vec<usize>, parameters: Vec<f32>) -> Result<Self> {
        let is_whole = (2..=MAX_LAYERS + 1).contains(&widths.len())
            && widths.iter().all(|width| (1..=MAX_WIDTH).contains(width))
            && layers(&widths).last().is_some_and(|(layer, _)| layer.end == parameters.len());
        if !is_whole || !parameters.iter().all(|parameter| parameter.is_finite()) {
            return Err(Error::Invalid(format!(
                "expected the weights of a network of {widths:?}, found some that are missing or not finite"
            )));
        }
        Ok(Self::of(Architecture::of_rectifiers(widths), parameters))
    }

    pub(super) fn of(architecture: Architecture, parameters: Vec<f32>) -> Self {
        Self { architecture, parameters }
    }

    pub(crate) fn architecture(&self) -> &Architecture {
        &self.architecture
    }

    /// As [`Self::new`] takes them.
    pub fn parameters(&self) -> &[f32] {
        &self.parameters
    }
}

/// A network that is laid out for one sample at a time, with a neuron in each SIMD lane.
pub struct PackedMlp {
    architecture: Architecture,
    layers: Vec<Tiles>,
}

/// For each few neurons, their weights on each input in turn, and then their biases.
enum Tiles {
    Narrow(Vec<[f32; 8]>),
    Wide(Vec<[f32; 64]>),
}

impl PackedMlp {
    pub fn new(Mlp { architecture, parameters }: &Mlp) -> Self {
        fn tiles<const N: usize>(layer: &[f32], row: usize) -> Vec<[f32; N]> {
            let across = |tile: &[f32], input| {
                std::array::from_fn(|lane| tile.get(lane * row + input).copied().unwrap_or(0.0))
            };
            layer
                .chunks(N * row)
                .flat_map(|tile| (0..row).map(move |input| across(tile, input)))
                .collect()
        }
        let pack = |(layer, inputs): (Range<usize>, usize)| match layer.len() / (inputs + 1) {
            ..=16 => Tiles::Narrow(tiles(&parameters[layer], inputs + 1)),
            _ => Tiles::Wide(tiles(&parameters[layer], inputs + 1)),
        };
        Self {
            architecture: architecture.clone(),
            layers: architecture.layers().map(pack).collect(),
        }
    }

    /// Its outputs, in one of two buffers.
    pub fn forward<'a>(
        &self,
        simd: Level,
        inputs: &[f32],
        [below, above]: &'a mut [Vec<f32>; 2],
    ) -> &'a [f32] {
        #[inline(always)]
        fn sum<const N: usize>(tiles: &[[f32; N]], inputs: &[f32], gain: f32, sums: &mut Vec<f32>) {
            for tile in tiles.chunks_exact(inputs.len() + 1) {
                let mut totals = weighted_sum(tile, inputs.iter());
                for (total, bias) in totals.iter_mut().zip(&tile[inputs.len()]) {
                    *total = (*total + bias) * gain;
                }
                sums.extend_from_slice(&totals);
            }
        }
        let Architecture { widths, activation, gain } = &self.architecture;
        dispatch!(simd, _simd => for (index, tiles) in self.layers.iter().enumerate() {
            let inputs = if index == 0 { inputs } else { &below[..] };
            above.clear();
            match tiles {
                Tiles::Narrow(tiles) => sum(tiles, inputs, *gain, above),
                Tiles::Wide(tiles) => sum(tiles, inputs, *gain, above),
            }
            above.truncate(widths[index + 1]);
            if index + 1 < self.layers.len() {
                activation.apply(above);
            }
            std::mem::swap(below, above);
        });
        below
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn one_sample_gets_the_bits_that_it_gets_among_many() {
        let rng = &mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        for widths in [vec![1, 1], vec![14, 70, 3], vec![5, 16, 17, 9]] {
            let architecture = Architecture::of_rectifiers(widths);
            let mut random = || rng.random_range(-1.0..1.0);
            let parameters: Vec<f32> = (0..architecture.parameters()).map(|_| random()).collect();
            let inputs: Vec<Column> =
                (0..architecture.widths[0]).map(|_| std::array::from_fn(|_| random())).collect();
            let outputs =
                architecture.forward(Level::fallback(), &parameters, &inputs).pop().unwrap();
            let packed = PackedMlp::new(&Mlp::of(architecture, parameters));
            for sample in 0..SAMPLES {
                let of = |columns: &[Column]| {
                    Vec::from_iter(columns.iter().map(|column| column[sample]))
                };
                assert_eq!(
                    packed.forward(Level::new(), &of(&inputs), &mut Default::default()),
                    of(&outputs)
                );
            }
        }
    }
}
