//! Making children of parents, with any choice of operators. A genome is any string of bytes.

use rand::RngExt;

use super::learner::Setup;
use super::streams::Rng;
use crate::error::{Error, Result, check_range};
use crate::genetics::crossover::Crossover;
use crate::genetics::mutation::Mutation;
use crate::genetics::selection::Selection;

/// The operators of `ga` or `classic`. The fields are their namesakes in those settings.
#[derive(Clone, Copy)]
pub struct Operators {
    pub selection: Selection,
    pub crossover: Crossover,
    pub crossover_chance: f64,
    pub mutation: Mutation,
    pub elites: usize,
}

impl Operators {
    pub fn validate(self, table: &str) -> Result<()> {
        self.selection.validate(table)?;
        self.crossover.validate(table)?;
        check_range(&format!("{table}.crossover_chance"), self.crossover_chance, 0.0..=1.0)?;
        self.mutation.validate(table)
    }

    /// How many of some individuals, best first, have a part in the next generation.
    pub fn parents(self, size: usize) -> usize {
        self.selection.eligible(size).max(self.elites.min(size / 2))
    }

    /// The function from a child's index in its generation of `size` to its genome.
    ///
    /// `totals` are the running totals of the eligible parents' fitness, `parent` gives one by its
    /// rank, and `best` is the fitness that rates fall with.
    pub fn children<'a>(
        self,
        size: usize,
        totals: &'a [f64],
        parent: impl Fn(usize) -> &'a [u8] + Send + Sync,
        best: f64,
    ) -> impl Fn(&mut Rng, usize) -> Vec<u8> + Send + Sync {
        let mutate = self.mutation.at(best);
        move |rng, index| {
            if index < self.elites.min(size / 2) {
                return parent(index).to_vec();
            }
            let parents = [(); 2].map(|()| parent(self.selection.draw(rng, totals)));
            let mut child = match rng.random_bool(self.crossover_chance) {
                true => self.crossover.apply(rng, parents, best),
                false => parents[0].to_vec(),
            };
            mutate(rng, &mut child);
            child
        }
    }
}

/// Each fitness plus all those before it. One below zero counts as zero.
pub fn running_totals(fitness: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |total: &mut f64, fitness: f64| {
        *total += fitness.max(0.0);
        Some(*total)
    };
    fitness.scan(0.0, add).collect()
}

/// For each of `count` places, which of some ranked individuals takes it: the best, or all as evenly as can be.
pub fn resampled(individuals: usize, count: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |place| place * individuals.min(count) / count)
}

/// Makes a genome symmetric, if that is wanted and the world has a symmetry.
pub fn symmetrise_if(is_wanted: bool, setup: &Setup, genome: &mut [u8]) {
    if let (true, Some(symmetry)) = (is_wanted, setup.spec.byte_symmetry()) {
        setup.shape.symmetrise(symmetry, genome);
    }
}

/// Refuses a founder that symmetric breeding would change. `table` holds the setting.
pub fn check_founder(is_symmetric: bool, table: &str, setup: &Setup) -> Result<()> {
    let Some(founder) = setup.founders_genome() else { return Ok(()) };
    let mut symmetric = founder.to_vec();
    symmetrise_if(is_symmetric, setup, &mut symmetric);
    match symmetric == founder {
        true => Ok(()),
        false => Err(Error::Invalid(format!(
            "the founder is not symmetric, so `{table}.symmetric` would discard part of it"
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::super::streams::breeder;
    use super::*;
    use crate::genetics::mutation::Rate;

    const PLAIN: Operators = Operators {
        selection: Selection::Truncation { share: 1.0, most: None },
        crossover: Crossover::Uniform {},
        crossover_chance: 1.0,
        mutation: Mutation::BitFlip { rate: Rate::Fixed(0.0) },
        elites: 0,
    };

    /// A generation bred from 100 parents, whose every byte is their rank.
    fn generation(operators: Operators, size: usize) -> Vec<Vec<u8>> {
        let parents: Vec<_> = (0..100).map(|rank| [rank; 1091]).collect();
        let totals = running_totals([1.0; 100].into_iter());
        let child = operators.children(size, &totals, |rank| &parents[rank][..], 1.0);
        (0..size).map(|index| child(&mut breeder(&[index as u64]), index)).collect()
    }

    fn is_a_copy(genome: &[u8]) -> bool {
        genome.iter().all(|&gene| gene == genome[0])
    }

    #[test]
    fn crossover_happens_at_its_chance() {
        let children = generation(Operators { crossover_chance: 0.6, ..PLAIN }, 5000);
        let mixed = children.iter().filter(|child| !is_a_copy(child)).count() as f64 / 5000.0;
        // One pair in 100 is the same parent twice.
        assert!((mixed - 0.6 * 0.99).abs() < 0.02, "{mixed}");
    }

    #[test]
    fn elites_are_the_best_unchanged_and_at_most_half() {
        let mutation = Mutation::BitFlip { rate: Rate::Fixed(0.1) };
        for (elites, expected) in [(0, vec![]), (2, vec![0, 1]), (100, vec![0, 1, 2])] {
            let children = generation(Operators { elites, mutation, ..PLAIN }, 7);
            let copies: Vec<_> =
                children.iter().filter(|child| is_a_copy(child)).map(|child| child[0]).collect();
            assert_eq!(copies, expected);
        }
    }
}
