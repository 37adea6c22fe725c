//! A network in real numbers, for the algorithms that move one by small steps.

use serde::{Deserialize, Serialize};

use crate::arena::{Genome, Layer};

const LIMIT: f32 = i8::MAX as f32;

/// A genome's weights and biases, in its order and its units, but unrounded and *centred*: a bias
/// is what a neuron sums when each hidden neuron before it is at one half.
///
/// So changing a weight does not also shift its neuron's resting level. That would swamp what the
/// change does to its response, which is the part that there is most to learn from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Blueprint {
    pub genes: Vec<f32>,
    hue: u8,
}

impl Blueprint {
    /// Every gene but the hue.
    pub const LEN: usize = Layer::Output.genes().end;

    pub fn blank(hue: u8) -> Self {
        Self { genes: vec![0.0; Self::LEN], hue }
    }

    pub fn of(genome: &Genome) -> Self {
        let mut genes: Vec<_> =
            genome.0[..Self::LEN].iter().map(|&gene| f32::from(gene as i8)).collect();
        each_neuron(&mut genes, |weights, bias, rest| *bias += rest * weights.iter().sum::<f32>());
        Self { genes, hue: genome.0[Self::LEN] }
    }

    /// Whether a saved one is whole.
    pub fn is_sound(&self) -> bool {
        self.genes.len() == Self::LEN
    }

    /// The nearest bytes.
    pub fn genome(&self) -> Genome {
        let mut genes = self.genes.clone();
        // Adding and removing this rounds to a whole number, and vectorises on every CPU.
        let whole = |gene: f32| (gene.clamp(-LIMIT, LIMIT) + 12_582_912.0) - 12_582_912.0;
        each_neuron(&mut genes, |weights, bias, rest| {
            weights.iter_mut().for_each(|weight| *weight = whole(*weight));
            *bias = whole(
                *bias - rest * weights.iter().map(|&weight| weight as i32).sum::<i32>() as f32,
            );
        });
        let mut genome = Genome::ZERO;
        genome.0.iter_mut().zip(genes).for_each(|(byte, gene)| *byte = gene as i8 as u8);
        genome.set_hue(self.hue);
        genome
    }

    /// Moves each gene by a step, times its layer's scale, but no further than a byte can follow.
    pub fn shift(&mut self, steps: impl Iterator<Item = f32>, scales: [f32; 3]) {
        self.add(steps, scales);
        self.clamp();
    }

    /// The genome of a copy that is [shifted](Self::shift).
    pub fn variant(&self, steps: impl Iterator<Item = f32>, scales: [f32; 3]) -> Genome {
        let mut variant = self.clone();
        variant.add(steps, scales);
        variant.genome()
    }

    /// Moves a share of the way to another.
    pub fn approach(&mut self, other: &Self, share: f32) {
        self.genes
            .iter_mut()
            .zip(&other.genes)
            .for_each(|(ours, theirs)| *ours += share * (theirs - *ours));
    }

    fn add(&mut self, mut steps: impl Iterator<Item = f32>, scales: [f32; 3]) {
        for (layer, scale) in Layer::ALL.into_iter().zip(scales) {
            self.genes[layer.genes()]
                .iter_mut()
                .zip(&mut steps)
                .for_each(|(gene, step)| *gene += scale * step);
        }
    }

    fn clamp(&mut self) {
        each_neuron(&mut self.genes, |weights, bias, rest| {
            weights.iter_mut().for_each(|weight| *weight = weight.clamp(-LIMIT, LIMIT));
            let resting = rest * weights.iter().sum::<f32>();
            *bias = bias.max(resting - LIMIT).min(resting + LIMIT);
        });
    }
}

/// Visits each neuron's weights and bias, with the level that its inputs rest at.
fn each_neuron(genes: &mut [f32], mut visit: impl FnMut(&mut [f32], &mut f32, f32)) {
    for layer in Layer::ALL {
        for neuron in genes[layer.genes()].chunks_mut(layer.inputs() + 1) {
            let (weights, bias) = neuron.split_at_mut(layer.inputs());
            visit(weights, &mut bias[0], if layer == Layer::First { 0.0 } else { 0.5 });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::streams::breeder;
    use rand::RngExt;

    #[test]
    fn a_genome_survives_the_round_trip() {
        for seed in 0..20 {
            let rng = &mut breeder(&[seed]);
            let genome = Genome(std::array::from_fn(|_| rng.random_range(-127..=127i8) as u8));
            assert_eq!(Blueprint::of(&genome).genome(), genome);
        }
    }

    #[test]
    fn a_hidden_weight_brings_half_its_change_off_the_bias() {
        let genome =
            Blueprint::of(&Genome::ZERO).variant(std::iter::repeat(1.0), [3.0, 2.0, 200.0]);
        let first =
            |layer| genome.neurons(layer).map(|(weights, bias)| (weights[0], bias)).next().unwrap();
        assert_eq!(Layer::ALL.map(first), [(3, 3), (2, 2 - 16), (127, -127)]);
    }
}
