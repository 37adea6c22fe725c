//! A network of bytes in real numbers, for the algorithms that move one by small steps.

use serde::{Deserialize, Serialize};

use crate::policy::Shape;

const LIMIT: f32 = i8::MAX as f32;

/// A genome's weights and biases, in its order and its units, but unrounded and *centred*: a bias
/// is what a neuron sums when each hidden neuron before it is at one half.
///
/// So changing a weight does not also shift its neuron's resting level. That would swamp what the
/// change does to its response, which is the part that there is most to learn from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Parameters {
    /// Every gene but the hue.
    pub genes: Vec<f32>,
    hue: u8,
}

impl Parameters {
    pub fn zeros(shape: &Shape, hue: u8) -> Self {
        Self { genes: vec![0.0; shape.genome_len() - 1], hue }
    }

    pub fn of(shape: &Shape, genome: &[u8]) -> Self {
        let (weights, hue) = genome.split_at(genome.len() - 1);
        let mut genes: Vec<_> = weights.iter().map(|&gene| f32::from(gene as i8)).collect();
        each_neuron(shape, &mut genes, |weights, bias, rest| {
            *bias += rest * weights.iter().sum::<f32>()
        });
        Self { genes, hue: hue[0] }
    }

    /// Whether a saved one is whole.
    pub fn is_valid(&self, shape: &Shape) -> bool {
        self.genes.len() + 1 == shape.genome_len()
    }

    /// The nearest bytes.
    pub fn genome(&self, shape: &Shape) -> Vec<u8> {
        self.clone().into_genome(shape)
    }

    /// Moves each gene by a step, times the scale of its layer, but no further than a byte can follow.
    pub fn shift(
        &mut self,
        shape: &Shape,
        steps: impl Iterator<Item = f32>,
        scale: impl Fn(usize) -> f32,
    ) {
        self.add(shape, steps, scale);
        each_neuron(shape, &mut self.genes, |weights, bias, rest| {
            weights.iter_mut().for_each(|weight| *weight = weight.clamp(-LIMIT, LIMIT));
            let resting = rest * weights.iter().sum::<f32>();
            *bias = bias.max(resting - LIMIT).min(resting + LIMIT);
        });
    }

    /// The genome of a copy that is [shifted](Self::shift).
    pub fn variant(
        &self,
        shape: &Shape,
        steps: impl Iterator<Item = f32>,
        scale: impl Fn(usize) -> f32,
    ) -> Vec<u8> {
        let mut variant = self.clone();
        variant.add(shape, steps, scale);
        variant.into_genome(shape)
    }

    fn add(
        &mut self,
        shape: &Shape,
        mut steps: impl Iterator<Item = f32>,
        scale: impl Fn(usize) -> f32,
    ) {
        for (layer, (genes, _)) in shape.layers().enumerate() {
            let scale = scale(layer);
            self.genes[genes]
                .iter_mut()
                .zip(&mut steps)
                .for_each(|(gene, step)| *gene += scale * step);
        }
    }

    fn into_genome(mut self, shape: &Shape) -> Vec<u8> {
        // Adding and removing this rounds to a whole number, and vectorises on every CPU.
        let whole = |gene: f32| (gene.clamp(-LIMIT, LIMIT) + 12_582_912.0) - 12_582_912.0;
        each_neuron(shape, &mut self.genes, |weights, bias, rest| {
            weights.iter_mut().for_each(|weight| *weight = whole(*weight));
            *bias = whole(
                *bias - rest * weights.iter().map(|&weight| weight as i32).sum::<i32>() as f32,
            );
        });
        self.genes.iter().map(|&gene| gene as i8 as u8).chain([self.hue]).collect()
    }
}

/// Visits each neuron's weights and bias, with the level that its inputs rest at.
fn each_neuron(shape: &Shape, genes: &mut [f32], mut visit: impl FnMut(&mut [f32], &mut f32, f32)) {
    for (layer, inputs) in shape.layers() {
        let rest = if layer.start == 0 { 0.0 } else { 0.5 };
        for neuron in genes[layer].chunks_mut(inputs + 1) {
            let (weights, bias) = neuron.split_at_mut(inputs);
            visit(weights, &mut bias[0], rest);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::learn::streams::breeder;

    #[test]
    fn a_genome_survives_the_round_trip() {
        let shape = &Shape::dna();
        for seed in 0..20 {
            let rng = &mut breeder(&[seed]);
            let genome: Vec<_> =
                (0..shape.genome_len()).map(|_| rng.random_range(-127..=127i8) as u8).collect();
            assert_eq!(Parameters::of(shape, &genome).genome(shape), genome);
        }
    }

    #[test]
    fn a_hidden_weight_brings_half_its_change_off_the_bias() {
        let shape = &Shape::dna();
        let genome = Parameters::zeros(shape, 0)
            .variant(shape, std::iter::repeat(1.0), |layer| [3.0, 2.0, 200.0][layer]);
        let first = shape
            .layers()
            .map(|(genes, inputs)| [0, inputs].map(|gene| genome[genes.start + gene] as i8));
        assert_eq!(first.collect::<Vec<_>>(), [[3, 3], [2, 2 - 16], [127, -127]]);
    }
}
