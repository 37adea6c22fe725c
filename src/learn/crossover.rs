//! Making one genome of two.

use rand::{Rng as _, RngExt};

use super::streams::Rng;
use crate::arena::Genome;

/// Each byte comes from either parent, with equal chances.
pub fn uniform(rng: &mut Rng, [mother, father]: [&Genome; 2]) -> Genome {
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

/// The source flips from one parent to the other at each of `cuts` uniform byte boundaries.
/// Two cuts in one place cancel.
pub fn bytewise(rng: &mut Rng, parents: [&Genome; 2], cuts: usize) -> Genome {
    let mut flips = [0; Genome::LEN];
    for _ in 0..cuts {
        flips[rng.random_range(0..Genome::LEN)] ^= 1;
    }
    let mut source = 0;
    Genome(std::array::from_fn(|index| {
        source ^= flips[index];
        parents[source].0[index]
    }))
}

#[cfg(test)]
mod tests {
    use super::super::streams::breeder;
    use super::*;

    /// Over many children of an all-0 and an all-1 parent: the share of 1s, and the mean changes of source.
    fn measure(cross: impl Fn(&mut Rng, [&Genome; 2]) -> Genome) -> (f64, f64) {
        let parents = [&Genome::ZERO, &Genome([1; Genome::LEN])];
        let children: Vec<_> =
            (0..500).map(|child| cross(&mut breeder(&[child]), parents).0).collect();
        let ones = children.iter().flatten().map(|&gene| f64::from(gene)).sum::<f64>();
        let changes = children
            .iter()
            .flat_map(|child| child.windows(2))
            .filter(|pair| pair[0] != pair[1])
            .count();
        (ones / 500.0 / Genome::LEN as f64, changes as f64 / 500.0)
    }

    #[test]
    fn uniform_takes_each_byte_independently() {
        let (share, changes) = measure(uniform);
        assert!((share - 0.5).abs() < 0.005 && (changes - 545.0).abs() < 4.0, "{share}, {changes}");
    }

    #[test]
    fn bytewise_changes_source_at_each_odd_cut() {
        let (share, changes) = measure(|rng, parents| bytewise(rng, parents, 136));
        let expected = 1090.0 * (1.0 - (1.0 - 2.0 / 1091.0f64).powi(136)) / 2.0;
        assert!(
            (share - 0.5).abs() < 0.01 && (changes - expected).abs() < 1.5,
            "{share}, {changes}"
        );
    }
}
