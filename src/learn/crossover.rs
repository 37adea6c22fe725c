//! Making one genome of two.

use rand::{Rng as _, RngExt};
use serde::{Deserialize, Serialize};

use super::mutation::Rate;
use super::noise::Noise;
use super::streams::Rng;
use crate::arena::Genome;
use crate::error::Result;

const CUTS: usize = Genome::LEN / 8;
const NOISY_CUTS: usize = Genome::LEN / 10;

/// How two parents' genomes are mixed. At a *cut*, the source flips from one parent to the other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Crossover {
    /// 136 cuts between bytes.
    Bytewise {},
    /// 136 cuts between any two bits.
    Bitwise {},
    /// 109 cuts between bytes, and then Gaussian noise on every byte.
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
    pub(super) fn validate(self, table: &str) -> Result<()> {
        let Self::Noisy { rate } = self else { return Ok(()) };
        rate.validate(&format!("{table}.crossover.rate"))
    }

    /// A child of two parents, where the highest fitness is `best`.
    pub(super) fn apply(self, rng: &mut Rng, parents: [&Genome; 2], best: f64) -> Genome {
        let mut between_bytes =
            |cuts| splice(parents, (0..cuts).map(|_| 8 * rng.random_range(0..Genome::LEN)));
        match self {
            Self::Bytewise {} => between_bytes(CUTS),
            Self::Bitwise {} => {
                splice(parents, (0..CUTS).map(|_| rng.random_range(0..8 * Genome::LEN)))
            }
            Self::Noisy { rate } => {
                let mut child = between_bytes(NOISY_CUTS);
                Noise::new(256.0 * rate.at(best)).add_to(rng, &mut child);
                child
            }
            Self::OnePoint {} => splice(parents, [8 * rng.random_range(1..Genome::LEN)]),
            Self::Uniform {} => uniform(rng, parents),
        }
    }
}

fn uniform(rng: &mut Rng, [mother, father]: [&Genome; 2]) -> Genome {
    // Each random byte serves eight genes, one in each eighth of the genome.
    let mut coins = [0; Genome::LEN.div_ceil(8).next_multiple_of(16)];
    rng.fill_bytes(&mut coins);
    let mut child = mother.clone();
    for (bit, (genes, others)) in
        child.0.chunks_mut(coins.len()).zip(father.0.chunks(coins.len())).enumerate()
    {
        for ((gene, other), coin) in genes.iter_mut().zip(others).zip(&coins) {
            // As a mask, since a choice would become a branch that is never predicted.
            *gene ^= (*gene ^ other) & (coin >> bit & 1).wrapping_neg();
        }
    }
    child
}

/// Cuts before each of some bits, which count from a byte's highest. Two cuts in one place cancel.
fn splice([mother, father]: [&Genome; 2], cuts: impl IntoIterator<Item = usize>) -> Genome {
    let mut flips = [0u8; Genome::LEN];
    cuts.into_iter().for_each(|bit| flips[bit / 8] ^= 0xff >> (bit % 8));
    let mut from_father = 0u8;
    Genome(std::array::from_fn(|index| {
        // The last bit's source carries on into the next byte.
        from_father = (from_father & 1).wrapping_neg() ^ flips[index];
        mother.0[index] & !from_father | father.0[index] & from_father
    }))
}

#[cfg(test)]
mod tests {
    use super::super::streams::breeder;
    use super::*;

    const CHILDREN: u64 = 1000;

    fn children(crossover: Crossover, genes: [u8; 2]) -> impl Iterator<Item = Genome> {
        let [mother, father] = genes.map(|gene| Genome([gene; Genome::LEN]));
        (0..CHILDREN)
            .map(move |child| crossover.apply(&mut breeder(&[child]), [&mother, &father], 250.0))
    }

    /// For an all-0 and an all-1 parent: the share of 1s, and a child's mean changes of source,
    /// between bytes and within them.
    fn measure(crossover: Crossover) -> [f64; 3] {
        let mut sums = [0.0; 3];
        for child in children(crossover, [0, 0xff]) {
            let bit = |index: usize| child.0[index / 8] >> (7 - index % 8) & 1;
            for index in 1..8 * Genome::LEN {
                sums[0] += f64::from(bit(index)) / (8 * Genome::LEN) as f64;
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
            let genes = children(Crossover::Noisy { rate }, [0, 0]).flat_map(|child| child.0);
            let squares: f64 = genes.map(|gene| f64::from(gene as i8).powi(2)).sum();
            let found = (squares / CHILDREN as f64 / Genome::LEN as f64).sqrt();
            assert!((found / sigma - 1.0).abs() < 0.01, "{found}");
        }
    }
}
