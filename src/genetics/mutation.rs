//! Changing a genome at random.

use rand::{Rng as _, RngExt};
use serde::{Deserialize, Serialize};

use super::Rng;
use super::noise::Noise;

use crate::error::{Result, check_range};

/// Noise this wide already spans every byte.
pub const MAX_SIGMA: f64 = 128.0;
/// A falling rate is never above this, at which flipping bits leaves nothing of a genome.
const MAX_FALLING_RATE: f64 = 0.5;

/// How much an operator changes, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a rate, such as 0.008 or { over_best = 10 }"
)]
pub enum Rate {
    /// Always the same.
    Fixed(f64),
    /// One that falls as fitness rises, from 0.5.
    Falling {
        /// The rate is this, over the highest fitness.
        over_best: f64,
    },
}

impl Rate {
    pub(crate) fn validate(self, key: &str) -> Result<()> {
        match self {
            Self::Fixed(rate) => check_range(key, rate, 0.0..=1.0),
            Self::Falling { over_best } => {
                check_range(&format!("{key}.over_best"), over_best, 0.001..=1e6)
            }
        }
    }

    /// Its value where the highest fitness is `best`.
    pub(crate) fn at(self, best: f64) -> f64 {
        match self {
            Self::Fixed(rate) => rate,
            Self::Falling { over_best } => (over_best / best).min(MAX_FALLING_RATE),
        }
    }
}

/// How a child is changed at random.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Mutation {
    /// Bits flip.
    BitFlip {
        /// The chance for each bit.
        rate: Rate,
    },
    /// Bytes gain Gaussian noise, saturating.
    Gaussian {
        /// The chance for each byte.
        rate: Rate,
        /// The noise's σ, in units of a byte.
        sigma: f64,
    },
}

impl Mutation {
    pub(crate) fn validate(self, table: &str) -> Result<()> {
        if let Self::Gaussian { sigma, .. } = self {
            check_range(&format!("{table}.mutation.sigma"), sigma, 0.0..=MAX_SIGMA)?;
        }
        self.rate().validate(&format!("{table}.mutation.rate"))
    }

    /// The chance that a bit flips, or the σ of a byte's change, where the highest fitness is `best`.
    pub(crate) fn strength(self, best: f64) -> f64 {
        match self {
            Self::BitFlip { rate } => rate.at(best),
            Self::Gaussian { rate, sigma } => sigma * rate.at(best).sqrt(),
        }
    }

    fn rate(self) -> Rate {
        let (Self::BitFlip { rate } | Self::Gaussian { rate, .. }) = self;
        rate
    }

    /// The function that mutates a child, where the highest fitness is `best`.
    pub(crate) fn at(self, best: f64) -> impl Fn(&mut Rng, &mut [u8]) + Send + Sync {
        let chance = self.rate().at(best);
        let noise =
            if let Self::Gaussian { sigma, .. } = self { Some(Noise::new(sigma)) } else { None };
        move |rng, genome| match &noise {
            None => flip_bits(rng, genome, chance),
            Some(noise) if chance == 1.0 => noise.add_to(rng, genome),
            Some(noise) => {
                let mut noisy = genome.to_vec();
                noise.add_to(rng, &mut noisy);
                for (gene, noisy) in genome.iter_mut().zip(noisy) {
                    *gene = if rng.random_bool(chance) { noisy } else { *gene };
                }
            }
        }
    }
}

/// Flips each bit with a chance, which is rounded down to 16 binary places and below 1.
///
/// From the last place to the first, a 1 ORs a random word in and a 0 ANDs one in. That takes a
/// bit's chance `p` to `(place + p) / 2`, and so builds the binary fraction for 64 bits at once.
pub(super) fn flip_bits(rng: &mut Rng, genome: &mut [u8], chance: f64) {
    let places = (chance * 65_536.0) as u16;
    for genes in genome.chunks_mut(8) {
        let flips = (places.trailing_zeros()..u16::BITS).fold(0, |flips, place| {
            if places >> place & 1 == 1 { flips | rng.next_u64() } else { flips & rng.next_u64() }
        });
        genes.iter_mut().zip(flips.to_le_bytes()).for_each(|(gene, flips)| *gene ^= flips);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::streams::breeder;

    fn mutated(start: u8, mutate: impl Fn(&mut Rng, &mut [u8])) -> Vec<i8> {
        let child = |child| {
            let mut genome = [start; 1091];
            mutate(&mut breeder(&[child]), &mut genome);
            genome.map(|gene| gene as i8)
        };
        (0..200).flat_map(child).collect()
    }

    #[test]
    fn noise_has_its_sigma_and_no_bias() {
        for sigma in [2.0, 5.0, 30.0] {
            let genes = mutated(0, Mutation::Gaussian { rate: Rate::Fixed(1.0), sigma }.at(0.0));
            let moment = |power| {
                genes.iter().map(|&gene| f64::from(gene).powi(power)).sum::<f64>()
                    / genes.len() as f64
            };
            assert!(moment(1).abs() < 0.01 * sigma);
            assert!((moment(2).sqrt() / sigma - 1.0).abs() < 0.02);
        }
    }

    #[test]
    fn noise_reaches_bytes_at_their_chance() {
        for (rate, chance) in [(Rate::Fixed(0.3), 0.3), (Rate::Falling { over_best: 10.0 }, 0.1)] {
            let genes = mutated(0, Mutation::Gaussian { rate, sigma: 40.0 }.at(100.0));
            let changed =
                genes.iter().filter(|&&gene| gene != 0).count() as f64 / genes.len() as f64;
            // One sample in 128 rounds to zero.
            assert!((changed / chance - 127.0 / 128.0).abs() < 0.02, "{changed} for {chance}");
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
        let falling = Rate::Falling { over_best: 10.0 };
        let fixed = [0.0, 0.008, 0.3, 1.0].map(|chance| (Rate::Fixed(chance), 1.0, chance));
        for (rate, best, chance) in
            fixed.into_iter().chain([(falling, 2500.0, 0.004), (falling, 0.0, 0.5)])
        {
            let genes = mutated(0, Mutation::BitFlip { rate }.at(best));
            let flipped = genes.iter().map(|gene| f64::from(gene.count_ones())).sum::<f64>()
                / 8.0
                / genes.len() as f64;
            assert!((flipped - chance).abs() <= 0.05 * chance, "{flipped} for {chance}");
        }
    }
}
