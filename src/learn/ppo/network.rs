//! Small dense networks in floats, forward and backward, on 64 samples at once.
//!
//! Every sum has a fixed order and nothing is fused, so each instruction set gives the same bits.

use fearless_simd::{Level, dispatch};

/// Samples in a [`Column`].
pub const SAMPLES: usize = 64;
/// One input or neuron, in each of some samples.
pub type Column = [f32; SAMPLES];

/// What a hidden neuron makes of its sum.
#[derive(Clone, Copy)]
pub enum Activation {
    /// The logistic, less one half.
    Logistic,
    /// The sum, or a tenth of it below zero.
    Leaky,
}

impl Activation {
    #[inline(always)]
    fn of(self, sum: f32) -> f32 {
        match self {
            // Half of tanh(sum / 2), by its Padé approximant, which is within 0.001.
            Self::Logistic => {
                let half = (sum / 2.0).clamp(-3.6, 3.6);
                let square = half * half;
                half * (472.5 + square * (52.5 + 0.5 * square))
                    / (945.0 + square * (420.0 + 15.0 * square))
            }
            Self::Leaky => {
                if sum > 0.0 {
                    sum
                } else {
                    0.1 * sum
                }
            }
        }
    }

    /// The slope, where the result was `level`.
    #[inline(always)]
    fn slope(self, level: f32) -> f32 {
        match self {
            Self::Logistic => 0.25 - level * level,
            Self::Leaky => {
                if level > 0.0 {
                    1.0
                } else {
                    0.1
                }
            }
        }
    }
}

/// The shape of a network with two hidden layers and plain sums for outputs. Its parameters are
/// laid out as a genome's are.
pub struct Network {
    /// The inputs, and then the neurons in each layer.
    pub widths: [usize; 4],
    pub activation: Activation,
    /// Multiplies every sum.
    pub gain: f32,
}

/// The neurons of each layer.
pub type Levels = [Vec<Column>; 3];

impl Network {
    pub fn parameters(&self) -> usize {
        self.start_of(3)
    }

    fn start_of(&self, layer: usize) -> usize {
        (0..layer).map(|layer| (self.widths[layer] + 1) * self.widths[layer + 1]).sum()
    }

    /// Runs it on the first of these inputs.
    pub fn forward(&self, simd: Level, parameters: &[f32], inputs: &[Column]) -> Levels {
        let mut levels = Levels::default();
        dispatch!(simd, _simd => for layer in 0..3 {
            let below = if layer == 0 { &inputs[..self.widths[0]] } else { &levels[layer - 1] };
            let mut neurons = vec![[0.0; SAMPLES]; self.widths[layer + 1]];
            for (neuron, row) in neurons.iter_mut().zip(parameters[self.start_of(layer)..].chunks(below.len() + 1)) {
                let (sums, bias) = (blend(below, row.iter()), row[below.len()]);
                for (level, sum) in neuron.iter_mut().zip(sums) {
                    let sum = (sum + bias) * self.gain;
                    *level = if layer < 2 { self.activation.of(sum) } else { sum };
                }
            }
            levels[layer] = neurons;
        });
        levels
    }

    /// Adds to `gradient` that of Σ `pulls` · outputs, where [`Self::forward`] gave `levels`.
    pub fn backward(
        &self,
        simd: Level,
        parameters: &[f32],
        (inputs, levels): (&[Column], &Levels),
        mut pulls: Vec<Column>,
        gradient: &mut [f32],
    ) {
        dispatch!(simd, _simd => for layer in (0..3).rev() {
            let below = if layer == 0 { &inputs[..self.widths[0]] } else { &levels[layer - 1] };
            let (start, row) = (self.start_of(layer), below.len() + 1);
            for (pull, slopes) in pulls.iter_mut().zip(gradient[start..].chunks_mut(row)) {
                pull.iter_mut().for_each(|pull| *pull *= self.gain);
                for (slope, input) in slopes.iter_mut().zip(below) {
                    *slope += dot(pull, input);
                }
                slopes[row - 1] += dot(pull, &[1.0; SAMPLES]);
            }
            if layer > 0 {
                let mut lower = below.to_vec();
                for (index, neuron) in lower.iter_mut().enumerate() {
                    let sums = blend(&pulls, parameters[start + index..].iter().step_by(row));
                    for (level, sum) in neuron.iter_mut().zip(sums) {
                        *level = sum * self.activation.slope(*level);
                    }
                }
                pulls = lower;
            }
        });
    }
}

/// The sum of some columns, each times its weight.
#[inline(always)]
fn blend<'a>(columns: &[Column], weights: impl Iterator<Item = &'a f32>) -> Column {
    let mut sums = [0.0; SAMPLES];
    for (column, weight) in columns.iter().zip(weights) {
        for sample in 0..SAMPLES {
            sums[sample] += weight * column[sample];
        }
    }
    sums
}

#[inline(always)]
fn dot(a: &Column, b: &Column) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::learn::streams::breeder;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let rng = &mut breeder(&[1]);
        for activation in [Activation::Logistic, Activation::Leaky] {
            let network = Network { widths: [5, 4, 3, 2], activation, gain: 0.5 };
            let mut parameters: Vec<f32> =
                (0..network.parameters()).map(|_| rng.random_range(-3.0..3.0)).collect();
            let mut columns = |count| -> Vec<Column> {
                (0..count).map(|_| std::array::from_fn(|_| rng.random_range(-1.0..1.0))).collect()
            };
            let (inputs, pulls, simd) = (columns(5), columns(2), Level::new());
            let mut gradient = vec![0.0; parameters.len()];
            let levels = network.forward(simd, &parameters, &inputs);
            network.backward(simd, &parameters, (&inputs, &levels), pulls.clone(), &mut gradient);

            for (index, slope) in gradient.into_iter().enumerate() {
                let [above, below, _] = [0.002, -0.004, 0.002].map(|nudge| {
                    parameters[index] += nudge;
                    let [.., outputs] = network.forward(simd, &parameters, &inputs);
                    outputs.iter().zip(&pulls).map(|(output, pull)| dot(output, pull)).sum::<f32>()
                });
                let expected = (above - below) / 0.004;
                assert!(
                    (slope - expected).abs() < 0.003 + 0.03 * expected.abs(),
                    "{index}: {slope} for {expected}"
                );
            }
        }
    }
}
