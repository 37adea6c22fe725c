//! Choosing parents.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::Rng;
use crate::error::{Result, check_range};

/// How each of a child's two parents is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Selection {
    /// In proportion to fitness, or evenly if every fitness is zero.
    Proportional {},
    /// The fittest of several that are drawn evenly.
    Tournament {
        /// How many are drawn.
        size: usize,
    },
    /// Evenly, from the fittest.
    Truncation {
        /// The share that may breed. At least one does.
        share: f64,
        /// No more than this many do. A wide pool never agrees on what each neuron is for, and
        /// crossover between strangers then breaks every child.
        most: Option<usize>,
    },
}

impl Selection {
    pub(crate) fn validate(self, table: &str) -> Result<()> {
        match self {
            Self::Proportional {} => Ok(()),
            Self::Tournament { size } => {
                check_range(&format!("{table}.selection.size"), size, 1..=1024)
            }
            Self::Truncation { share, most } => {
                check_range(&format!("{table}.selection.most"), most.unwrap_or(1), 1..=1 << 24)?;
                check_range(&format!("{table}.selection.share"), share, 0.0..=1.0)
            }
        }
    }

    /// How many of some individuals, best first, can be drawn.
    pub(crate) fn eligible(self, size: usize) -> usize {
        let most = if let Self::Truncation { most: Some(most), .. } = self { most } else { size };
        self.qualifiers(size).min(most)
    }

    /// The same, before any cap on their number.
    pub(crate) fn qualifiers(self, size: usize) -> usize {
        match self {
            Self::Truncation { share, .. } => {
                ((size as f64 * share).round() as usize).clamp(1, size)
            }
            _ => size,
        }
    }

    /// Draws one of the eligible, given the running totals of their fitness, best first.
    pub(crate) fn draw(self, rng: &mut Rng, totals: &[f64]) -> usize {
        let (count, total) = (totals.len(), totals[totals.len() - 1]);
        match self {
            Self::Proportional {} if total > 0.0 => {
                let mark = rng.random::<f64>() * total;
                totals[..count - 1].partition_point(|&so_far| so_far <= mark)
            }
            Self::Tournament { size } => {
                tournament((0..size).map(|_| rng.random_range(0..count)), |a, b| a < b).unwrap_or(0)
            }
            _ => rng.random_range(0..count),
        }
    }
}

/// The best of some draws, by whether one `beats` another. The later wins a tie.
#[inline(always)]
pub(super) fn tournament<T: Copy>(
    draws: impl Iterator<Item = T>,
    beats: impl Fn(T, T) -> bool,
) -> Option<T> {
    draws.reduce(|best, next| std::hint::select_unpredictable(beats(best, next), best, next))
}

/// The index and the fitness of the `count` fittest, best first. The lower index wins a tie.
pub fn fittest(fitness: impl Iterator<Item = f64>, count: usize) -> Vec<(usize, f64)> {
    let mut ranked = fitness.enumerate().collect();
    keep_fittest(&mut ranked, count);
    ranked
}

/// The same, in place.
#[inline]
pub(super) fn keep_fittest(ranked: &mut Vec<(usize, f64)>, count: usize) {
    let order = |a: &(usize, f64), b: &(usize, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    // A few are sorted sooner than they are parted.
    if ranked.len() > count.max(16) {
        ranked.select_nth_unstable_by(count, order);
        ranked.truncate(count);
    }
    ranked.sort_unstable_by(order);
    ranked.truncate(count);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::streams::breeder;

    fn assert_chances(selection: Selection, totals: [f64; 4], expected: [f64; 4]) {
        let (mut rng, mut shares) = (breeder(&[1]), [0.0; 4]);
        let totals = &totals[..selection.eligible(4)];
        (0..40_000).for_each(|_| shares[selection.draw(&mut rng, totals)] += 1.0 / 40_000.0);
        let is_close = |(share, expected): (&f64, f64)| (share - expected).abs() <= 0.04 * expected;
        assert!(shares.iter().zip(expected).all(is_close), "{selection:?}: {shares:?}");
    }

    #[test]
    fn each_selection_gives_its_chances() {
        // The fitnesses are 6, 3, 1 and 0.
        let totals = [6.0, 9.0, 10.0, 10.0];
        assert_chances(Selection::Proportional {}, totals, [0.6, 0.3, 0.1, 0.0]);
        assert_chances(
            Selection::Tournament { size: 2 },
            totals,
            [7.0, 5.0, 3.0, 1.0].map(|ways| ways / 16.0),
        );
        assert_chances(Selection::Tournament { size: 1 }, totals, [0.25; 4]);
        assert_chances(
            Selection::Truncation { share: 0.5, most: None },
            totals,
            [0.5, 0.5, 0.0, 0.0],
        );
        assert_chances(
            Selection::Truncation { share: 0.0, most: None },
            totals,
            [1.0, 0.0, 0.0, 0.0],
        );
        assert_chances(
            Selection::Truncation { share: 1.0, most: Some(2) },
            totals,
            [0.5, 0.5, 0.0, 0.0],
        );
    }

    #[test]
    fn equal_or_zero_fitness_still_selects() {
        assert_chances(Selection::Proportional {}, [0.0; 4], [0.25; 4]);
        assert_chances(Selection::Proportional {}, [2.0, 4.0, 6.0, 8.0], [0.25; 4]);
        assert_eq!(fittest([0.0; 5].into_iter(), 2), [(0, 0.0), (1, 0.0)]);
    }

    #[test]
    fn the_fittest_come_in_order() {
        assert_eq!(fittest([3.0, 9.0, -1.0, 9.0].into_iter(), 2), [(1, 9.0), (3, 9.0)]);
        assert_eq!(fittest([-3.0, 0.5].into_iter(), 3), [(1, 0.5), (0, -3.0)]);
    }
}
