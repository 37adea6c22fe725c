//! Changing a genome at random.

use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, i8x64, prelude::*, u8x64};
use rand::Rng as _;

use super::streams::Rng;
use crate::arena::Genome;

/// The middles of 128 equally likely slices of the standard normal's upper half, found by bisection.
static HALF_NORMAL_QUANTILES: LazyLock<[f64; 128]> = LazyLock::new(|| {
    std::array::from_fn(|slice| {
        let below = 0.5 + (slice as f64 + 0.5) / 256.0;
        (0..32).fold(0.0, |guess: f64, step| {
            let is_low = libm::erfc(-guess / std::f64::consts::SQRT_2) / 2.0 < below;
            guess + if is_low { 2.0 } else { -2.0 } / f64::from(1u32 << step)
        })
    })
});

/// Gaussian noise in whole bytes. A random byte picks one of 256 equally likely samples: its top bit
/// is the sign, and the rest look up a size.
pub struct Noise([[i8; 64]; 2]);

impl Noise {
    pub fn new(sigma: f64) -> Self {
        Self(bytemuck::cast(HALF_NORMAL_QUANTILES.map(|quantile| (quantile * sigma).round() as i8)))
    }

    /// Adds noise to every byte, saturating.
    pub fn add_to(&self, rng: &mut Rng, genome: &mut Genome) {
        let mut noise = [[0; 64]; Genome::LEN.div_ceil(64)];
        rng.fill_bytes(noise.as_flattened_mut());
        dispatch!(Level::new(), simd => {
            let (low, high) = (i8x64::load_array(simd, self.0[0]), i8x64::load_array(simd, self.0[1]));
            for bytes in &mut noise {
                let random = u8x64::load_array(simd, *bytes);
                let size = low.concat_swizzle_dyn(high, random & 0x7f);
                *bytes = random.cast_signed().simd_lt(0).select(-size, size).cast_unsigned().to_array();
            }
        });
        for (gene, &sample) in genome.0.iter_mut().zip(noise.as_flattened()) {
            *gene = (*gene as i8).saturating_add(sample as i8) as u8;
        }
    }
}

/// Flips each bit with a chance below 1, which is rounded down to 16 binary places.
///
/// From the last place to the first, a 1 ORs a random word in and a 0 ANDs one in. That takes a
/// bit's chance `p` to `(place + p) / 2`, and so builds the binary fraction for 64 bits at once.
pub fn flip_bits(rng: &mut Rng, genome: &mut Genome, chance: f64) {
    let places = (chance * 65_536.0) as u16;
    for genes in genome.0.chunks_mut(8) {
        let flips = (places.trailing_zeros()..u16::BITS).fold(0, |flips, place| {
            if places >> place & 1 == 1 { flips | rng.next_u64() } else { flips & rng.next_u64() }
        });
        genes.iter_mut().zip(flips.to_le_bytes()).for_each(|(gene, flips)| *gene ^= flips);
    }
}

#[cfg(test)]
mod tests {
    use super::super::streams::breeder;
    use super::*;

    fn mutated(start: u8, mutate: impl Fn(&mut Rng, &mut Genome)) -> Vec<i8> {
        let child = |child| {
            let mut genome = Genome([start; Genome::LEN]);
            mutate(&mut breeder(&[child]), &mut genome);
            genome.0.map(|gene| gene as i8)
        };
        (0..200).flat_map(child).collect()
    }

    #[test]
    fn noise_has_its_sigma_and_no_bias() {
        for sigma in [2.0, 5.0, 30.0] {
            let genes = mutated(0, |rng, genome| Noise::new(sigma).add_to(rng, genome));
            let moment = |power| {
                genes.iter().map(|&gene| f64::from(gene).powi(power)).sum::<f64>()
                    / genes.len() as f64
            };
            assert!(moment(1).abs() < 0.01 * sigma);
            assert!((moment(2).sqrt() / sigma - 1.0).abs() < 0.02);
        }
    }

    #[test]
    fn noise_saturates() {
        assert!(
            mutated(127, |rng, genome| Noise::new(20.0).add_to(rng, genome))
                .iter()
                .all(|&gene| gene > 0)
        );
    }

    #[test]
    fn bits_flip_at_their_chance() {
        for chance in [0.0, 0.004, 0.3, 0.5] {
            let genes = mutated(0, |rng, genome| flip_bits(rng, genome, chance));
            let flipped = genes.iter().map(|gene| f64::from(gene.count_ones())).sum::<f64>()
                / 8.0
                / genes.len() as f64;
            assert!((flipped - chance).abs() <= 0.05 * chance, "{flipped} for {chance}");
        }
    }
}
