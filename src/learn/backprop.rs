//! The gradients of a dense network, on 64 samples at once. Every sum has a fixed order.

use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};

use crate::policy::mlp::{Activation, Activations, Architecture, Column, SAMPLES, weighted_sum};

/// The input that a bias is the weight of.
const BIAS: Column = [1.0; SAMPLES];

/// The gradient of Σ `upstream` · outputs, where a forward pass on `inputs` gave `activations`.
pub fn gradient(
    network: &Architecture,
    simd: Level,
    parameters: &[f32],
    (inputs, activations): (&[Column], &Activations),
    mut upstream: Vec<Column>,
) -> Vec<f32> {
    let (mut gradient, layers) = (vec![0.0; parameters.len()], Vec::from_iter(network.layers()));
    dispatch!(simd, simd => for (index, (layer, width)) in layers.iter().cloned().enumerate().rev() {
        let below = if index == 0 { &inputs[..width] } else { &activations[index - 1] };
        upstream.as_flattened_mut().iter_mut().for_each(|slope| *slope *= network.gain);
        let (neurons, sources) = (Vec::from_iter(&upstream), Vec::from_iter(below.iter().chain([&BIAS])));
        let slopes = &mut gradient[layer.clone()];
        match neurons.len() < sources.len() {
            true => add_dot_products(simd, (&neurons, width + 1), (&sources, 1), slopes),
            false => add_dot_products(simd, (&sources, 1), (&neurons, width + 1), slopes),
        }
        if index > 0 {
            let mut lower = Vec::with_capacity(width);
            for (input, neuron) in below.iter().enumerate() {
                let mut sums = weighted_sum(&upstream, parameters[layer.start + input..].iter().step_by(width + 1));
                multiply_by_slopes(network.activation, &mut sums, neuron);
                lower.push(sums);
            }
            upstream = lower;
        }
    });
    gradient
}

/// The slopes are those of an activation, where it gave `levels`.
#[inline(always)]
fn multiply_by_slopes(activation: Activation, values: &mut Column, levels: &Column) {
    #[inline(always)]
    fn each(values: &mut Column, levels: &Column, slope: impl Fn(f32) -> f32) {
        values.iter_mut().zip(levels).for_each(|(value, &level)| *value *= slope(level));
    }
    match activation {
        Activation::Logistic => each(values, levels, |level| level * (1.0 - level)),
        Activation::CentredLogistic => each(values, levels, |level| 0.25 - level * level),
        Activation::LeakyRelu => each(values, levels, |level| if level > 0.0 { 1.0 } else { 0.1 }),
        Activation::Relu => each(values, levels, |level| if level > 0.0 { 1.0 } else { 0.0 }),
    }
}

/// Adds the dot product of each of a few columns with each of many to a matrix. Each list comes with its stride there.
///
/// The few are turned so that each has a SIMD lane. A product is eight running sums, which are then added in pairs.
#[inline(always)]
fn add_dot_products<S: Simd>(
    simd: S,
    (few, few_stride): (&[&Column], usize),
    (many, many_stride): (&[&Column], usize),
    matrix: &mut [f32],
) {
    for (tile, few) in few.chunks(16).enumerate() {
        let mut by_sample = [[0.0; 16]; SAMPLES];
        for (lane, column) in few.iter().enumerate() {
            by_sample.iter_mut().zip(*column).for_each(|(lanes, &value)| lanes[lane] = value);
        }
        for (index, column) in many.iter().enumerate() {
            let mut sums = [f32x16::splat(simd, 0.0); 8];
            for (rows, values) in by_sample.as_chunks::<8>().0.iter().zip(column.as_chunks::<8>().0)
            {
                for part in 0..8 {
                    sums[part] += f32x16::from_slice(simd, &rows[part]) * values[part];
                }
            }
            let products: [f32; 16] = (((sums[0] + sums[4]) + (sums[2] + sums[6]))
                + ((sums[1] + sums[5]) + (sums[3] + sums[7])))
                .into();
            let first = 16 * tile * few_stride + index * many_stride;
            for (lane, product) in products[..few.len()].iter().enumerate() {
                matrix[first + lane * few_stride] += product;
            }
        }
    }
}

/// Adds some gradients up, in order, so that the threads that made them change nothing.
pub fn sum(parts: impl IntoIterator<Item = Vec<f32>>) -> Vec<f32> {
    let add = |mut total: Vec<f32>, part: Vec<f32>| {
        total.iter_mut().zip(part).for_each(|(total, slope)| *total += slope);
        total
    };
    parts.into_iter().reduce(add).unwrap_or_default()
}

/// Moves some parameters a share of the way to others.
pub fn approach(ours: &mut [f32], theirs: &[f32], share: f32) {
    ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours += share * (theirs - *ours));
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::learn::streams::breeder;

    #[test]
    fn the_gradient_matches_finite_differences() {
        use Activation::{CentredLogistic, LeakyRelu, Logistic, Relu};
        let rng = &mut breeder(&[1]);
        for activation in [CentredLogistic, LeakyRelu, Logistic, Relu] {
            let network = Architecture { widths: vec![5, 4, 3, 2], activation, gain: 0.5 };
            let mut parameters: Vec<f32> =
                (0..network.parameters()).map(|_| rng.random_range(-3.0..3.0)).collect();
            let mut columns = |count| -> Vec<Column> {
                (0..count).map(|_| std::array::from_fn(|_| rng.random_range(-1.0..1.0))).collect()
            };
            let (inputs, upstream, simd) = (columns(5), columns(2), Level::new());
            let activations = network.forward(simd, &parameters, &inputs);
            let slopes =
                gradient(&network, simd, &parameters, (&inputs, &activations), upstream.clone());
            for (index, slope) in slopes.into_iter().enumerate() {
                let [above, below, here] = [0.002, -0.004, 0.002].map(|change| {
                    parameters[index] += change;
                    let outputs = &network.forward(simd, &parameters, &inputs)[2];
                    outputs
                        .iter()
                        .zip(&upstream)
                        .flat_map(|(outputs, weights)| {
                            outputs.iter().zip(weights).map(|(a, b)| a * b)
                        })
                        .sum::<f32>()
                });
                // A rectifier's kink may lie within the step on one side.
                let sides = [above - here, here - below].map(|rise| rise / 0.002);
                let is_close = |side: &f32| (slope - side).abs() < 0.003 + 0.03 * side.abs();
                assert!(
                    sides.iter().any(is_close),
                    "{activation:?}, {index}: {slope} for {sides:?}"
                );
            }
        }
    }
}
