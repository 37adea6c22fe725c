//! Making a larger network that plays exactly as a smaller one does.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::byte_network::{ByteNetwork, Shape};
use crate::error::{Error, Result};

/// The largest random weight in the first layer, whose inputs are few and faint, and in a later one.
const SPREADS: [i8; 2] = [64, 24];

impl ByteNetwork {
    /// This network in a shape with as many layers, and at least its neurons, extra inputs and memory.
    ///
    /// No old neuron listens to anything new. A new neuron has random weights, so that it has something to offer.
    pub fn grown(&self, shape: &Shape, seed: u64) -> Result<Self> {
        let old = self.shape();
        let holds_it = shape.widths.len() == old.widths.len()
            && (shape.plain_inputs(), shape.is_paired) == (old.plain_inputs(), old.is_paired)
            && shape.widths.last() == old.widths.last()
            && shape.hidden().iter().zip(old.hidden()).all(|(new, old)| new >= old)
            && old.extra_inputs.iter().all(|input| shape.extra_inputs.contains(input))
            && shape.memory >= old.memory;
        if !holds_it {
            return Err(Error::Invalid(format!(
                "a network of {old} cannot grow into one of {shape}, which needs as many layers, \
                 and at least its neurons, extra inputs and memory"
            )));
        }
        let (plain, extras) = (old.plain_inputs(), shape.extra_inputs);
        let kept = (plain..).zip(extras.iter()).filter(|&(_, it)| old.extra_inputs.contains(it));
        let places: Vec<_> = (0..plain)
            .chain(kept.map(|(place, _)| place))
            .chain(shape.ends()[0]..shape.widths[0])
            .collect();

        let (mut genome, mut rng) = (Vec::new(), Xoshiro256PlusPlus::seed_from_u64(seed));
        for (layer, (mut neurons, pair)) in self.layers().zip(shape.widths.windows(2)).enumerate() {
            for _ in 0..pair[1] {
                let mut row = vec![0; pair[0]];
                let bias = match neurons.next() {
                    Some((weights, bias)) => {
                        for (input, &weight) in weights.iter().enumerate() {
                            row[if layer == 0 { places[input] } else { input }] = weight;
                        }
                        bias
                    }
                    None => {
                        let spread = SPREADS[layer.min(1)];
                        row.fill_with(|| rng.random_range(-spread..=spread));
                        // It rests at one half, as hidden neurons before it do.
                        let total: i32 = row.iter().map(|&weight| i32::from(weight)).sum();
                        if layer == 0 { 0 } else { (-total / 2).clamp(-127, 127) as i8 }
                    }
                };
                genome.extend(row.into_iter().chain([bias]).map(|gene| gene as u8));
            }
        }
        genome.extend(self.genome().last());
        Ok(Self::bred(shape, genome))
    }
}
