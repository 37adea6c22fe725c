//! Choosing parents.

use rand::RngExt;

use super::streams::Rng;

/// The indices of the `count` fittest, best first. The lower index wins a tie.
pub fn truncation<F: Ord>(fitness: impl Iterator<Item = F>, count: usize) -> Vec<usize> {
    let mut ranked: Vec<_> = fitness.map(std::cmp::Reverse).zip(0..).collect();
    if count < ranked.len() {
        ranked.select_nth_unstable(count);
        ranked.truncate(count);
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, index)| index).collect()
}

/// An index drawn in proportion to its fitness, or uniformly if all are zero.
pub fn proportional(rng: &mut Rng, fitness: &[f64]) -> usize {
    let mut remaining = rng.random::<f64>() * fitness.iter().sum::<f64>();
    let drawn = fitness.iter().position(|share| {
        remaining -= share;
        remaining < 0.0
    });
    drawn.unwrap_or_else(|| rng.random_range(0..fitness.len()))
}

#[cfg(test)]
mod tests {
    use super::super::streams::breeder;
    use super::*;

    fn shares(fitness: [f64; 4]) -> [f64; 4] {
        let (mut rng, mut shares) = (breeder(&[1]), [0.0; 4]);
        (0..40_000).for_each(|_| shares[proportional(&mut rng, &fitness)] += 1.0 / 40_000.0);
        shares.map(|share: f64| (share * 40.0).round() / 40.0)
    }

    #[test]
    fn chances_follow_fitness() {
        assert_eq!(shares([1.0, 0.0, 6.0, 3.0]), [0.1, 0.0, 0.6, 0.3]);
    }

    #[test]
    fn equal_or_zero_fitness_still_selects() {
        assert_eq!(shares([0.0; 4]), [0.25; 4]);
        assert_eq!(shares([2.0; 4]), [0.25; 4]);
        assert_eq!(truncation([0; 5].into_iter(), 3), [0, 1, 2]);
    }

    #[test]
    fn truncation_keeps_the_best_in_order() {
        assert_eq!(truncation([3, 9, 1, 9, 5].into_iter(), 3), [1, 3, 4]);
        assert_eq!(truncation([3, 9].into_iter(), 3), [1, 0]);
    }
}
