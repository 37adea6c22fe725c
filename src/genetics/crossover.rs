//! Making one genome of two.

use rand::{Rng as _, RngExt};
use serde::{Deserialize, Serialize};

use super::Rng;
use super::mutation::Rate;
use super::noise::Noise;
use crate::error::Result;

/// There is a cut for each this many bytes.
const BYTES_PER_CUT: usize = 8;
const BYTES_PER_NOISY_CUT: usize = 10;

/// How two parents' genomes are mixed. At a *cut*, the source flips from one parent to the other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Crossover {
    /// Cuts between bytes: one for each 8 of them.
    Bytewise {},
    /// As many cuts, between any two bits.
    Bitwise {},
    /// A cut for each 10 bytes, and then Gaussian noise on every byte.
    Noisy {
        /// The noise's σ, over 256.
        rate: Rate,
    },
    /// One cut, with some bytes on each side of it.
    OnePoint {},
    /// Each byte from either parent, with equal chances.
    Uniform {},
}

impl Crossover {
    pub(crate) fn validate(self, table: &str) -> Result<()> {
        let Self::Noisy { rate } = self else { return Ok(()) };
        rate.validate(&format!("{table}.crossover.rate"))
    }

    /// A child of two parents, where the highest fitness is `best`.
    pub(crate) fn apply(self, rng: &mut Rng, parents: [&[u8]; 2], best: f64) -> Vec<u8> {
        let len = parents[0].len();
        let mut between_bytes =
            |cuts| splice(parents, (0..cuts).map(|_| 8 * rng.random_range(0..len)));
        match self {
            Self::Bytewise {} => between_bytes(len / BYTES_PER_CUT),
            Self::Bitwise {} => {
                splice(parents, (0..len / BYTES_PER_CUT).map(|_| rng.random_range(0..8 * len)))
            }
            Self::Noisy { rate } => {
                let mut child = between_bytes(len / BYTES_PER_NOISY_CUT);
                Noise::new(256.0 * rate.at(best)).add_to(rng, &mut child);
                child
            }
            Self::OnePoint {} => splice(parents, [8 * rng.random_range(1..len)]),
            Self::Uniform {} => uniform(rng, parents),
        }
    }
}

fn uniform(rng: &mut Rng, [mother, father]: [&[u8]; 2]) -> Vec<u8> {
    // Each random byte serves eight genes, one in each eighth of the genome.
    let mut coins = vec![0; mother.len().div_ceil(8).next_multiple_of(16)];
    rng.fill_bytes(&mut coins);
    let mut child = mother.to_vec();
    for (bit, (genes, others)) in
        child.chunks_mut(coins.len()).zip(father.chunks(coins.len())).enumerate()
    {
        for ((gene, other), coin) in genes.iter_mut().zip(others).zip(&coins) {
            // As a mask, since a choice would become a branch that is never predicted.
            *gene ^= (*gene ^ other) & (coin >> bit & 1).wrapping_neg();
        }
    }
    child
}

/// Cuts before each of some bits, which count from a byte's highest. Two cuts in one place cancel.
pub(super) fn splice(
    [mother, father]: [&[u8]; 2],
    cuts: impl IntoIterator<Item = usize>,
) -> Vec<u8> {
    let mut child = vec![0u8; mother.len()];
    cuts.into_iter().for_each(|bit| child[bit / 8] ^= 0xff >> (bit % 8));
    let mut from_father = 0u8;
    for (gene, (mother, father)) in child.iter_mut().zip(mother.iter().zip(father)) {
        // The last bit's source carries on into the next byte.
        from_father = (from_father & 1).wrapping_neg() ^ *gene;
        *gene = mother & !from_father | father & from_father;
    }
    child
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::streams::breeder;

    const LEN: usize = 1091;
    const CHILDREN: u64 = 1000;

    fn children(crossover: Crossover, genes: [u8; 2]) -> impl Iterator<Item = Vec<u8>> {
        let [mother, father] = genes.map(|gene| [gene; LEN]);
        (0..CHILDREN)
            .map(move |child| crossover.apply(&mut breeder(&[child]), [&mother, &father], 250.0))
    }

    /// For an all-0 and an all-1 parent: the share of 1s, and a child's mean changes of source,
    /// between bytes and within them.
    fn measure(crossover: Crossover) -> [f64; 3] {
        let mut sums = [0.0; 3];
        for child in children(crossover, [0, 0xff]) {
            let bit = |index: usize| child[index / 8] >> (7 - index % 8) & 1;
            for index in 1..8 * LEN {
                sums[0] += f64::from(bit(index)) / (8 * LEN) as f64;
                sums[if index % 8 == 0 { 1 } else { 2 }] += f64::from(bit(index) ^ bit(index - 1));
            }
        }
        sums.map(|sum| sum / CHILDREN as f64)
    }

    /// The chance that an odd number of some cuts fall on one of some places.
    fn odd(cuts: i32, places: f64) -> f64 {
        (1.0 - (1.0 - 2.0 / places).powi(cuts)) / 2.0
    }

    #[test]
    fn each_crossover_changes_source_as_often_as_it_should() {
        for (crossover, expected) in [
            (Crossover::Uniform {}, [0.5, 545.0, 0.0]),
            (Crossover::OnePoint {}, [0.5, 1.0, 0.0]),
            (Crossover::Bytewise {}, [0.5, 1090.0 * odd(136, 1091.0), 0.0]),
            (Crossover::Noisy { rate: Rate::Fixed(0.0) }, [0.5, 1090.0 * odd(109, 1091.0), 0.0]),
            (Crossover::Bitwise {}, [0.5, 1090.0 * odd(136, 8728.0), 7637.0 * odd(136, 8728.0)]),
        ] {
            let found = measure(crossover);
            let is_close =
                |(found, expected): (&f64, f64)| (found - expected).abs() <= 0.04 * expected;
            assert!(found.iter().zip(expected).all(is_close), "{crossover:?}: {found:?}");
        }
    }

    #[test]
    fn noisy_crossover_has_a_sigma_of_256_times_its_rate() {
        for (rate, sigma) in [(Rate::Fixed(0.1), 25.6), (Rate::Falling { over_best: 10.0 }, 10.24)]
        {
            let genes = children(Crossover::Noisy { rate }, [0, 0]).flatten();
            let squares: f64 = genes.map(|gene| f64::from(gene as i8).powi(2)).sum();
            let found = (squares / CHILDREN as f64 / LEN as f64).sqrt();
            assert!((found / sigma - 1.0).abs() < 0.01, "{found}");
        }
    }
}
