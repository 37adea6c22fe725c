//! Making children of parents, with any choice of operators. It knows nothing of how snakes play.

use rand::RngExt;

use super::streams::Rng;
use super::{Crossover, Mutation, Selection};
use crate::arena::Genome;
use crate::error::{Result, check_range};

/// The operators of `ga` or `classic`. The fields are their namesakes in those settings.
#[derive(Clone, Copy)]
pub struct Operators {
    pub selection: Selection,
    pub crossover: Crossover,
    pub crossover_chance: f64,
    pub mutation: Mutation,
    pub elites: usize,
    pub symmetric: bool,
}

impl Operators {
    pub fn validate(self, table: &str) -> Result<()> {
        self.selection.validate(table)?;
        self.crossover.validate(table)?;
        check_range(&format!("{table}.crossover_chance"), self.crossover_chance, 0.0..=1.0)?;
        self.mutation.validate(table)
    }

    /// How many of some snakes, best first, have a part in the next generation.
    pub fn parents(self, snakes: usize) -> usize {
        self.selection.eligible(snakes).max(self.elites.min(snakes / 2))
    }

    /// The function from a child's index in its generation of `size` to its genome.
    ///
    /// `totals` are the running totals of the eligible parents' fitness, `parent` gives one by its
    /// rank, and `best` is the fitness that rates fall with.
    pub fn children<'a>(
        self,
        size: usize,
        totals: &'a [f64],
        parent: impl Fn(usize) -> &'a Genome + Send + Sync,
        best: f64,
    ) -> impl Fn(&mut Rng, usize) -> Genome + Send + Sync {
        let mutate = self.mutation.at(best);
        move |rng, index| {
            if index < self.elites.min(size / 2) {
                return parent(index).clone();
            }
            let parents = [(); 2].map(|()| parent(self.selection.draw(rng, totals)));
            let mut child = match rng.random_bool(self.crossover_chance) {
                true => self.crossover.apply(rng, parents, best),
                false => parents[0].clone(),
            };
            mutate(rng, &mut child);
            if self.symmetric {
                child.symmetrise();
            }
            child
        }
    }
}

/// Each fitness plus all those before it.
pub fn running_totals(fitness: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |total: &mut f64, fitness| {
        *total += fitness;
        Some(*total)
    };
    fitness.scan(0.0, add).collect()
}

#[cfg(test)]
mod tests {
    use super::super::Rate;
    use super::super::streams::breeder;
    use super::*;

    const PLAIN: Operators = Operators {
        selection: Selection::Truncation { share: 1.0, most: None },
        crossover: Crossover::Uniform {},
        crossover_chance: 1.0,
        mutation: Mutation::BitFlip { rate: Rate::Fixed(0.0) },
        elites: 0,
        symmetric: false,
    };

    /// A generation bred from 100 parents, whose every byte is their rank.
    fn generation(operators: Operators, size: usize) -> Vec<Genome> {
        let parents: Vec<_> = (0..100).map(|rank| Genome([rank; Genome::LEN])).collect();
        let totals = running_totals([1.0; 100].into_iter());
        let child = operators.children(size, &totals, |rank| &parents[rank], 1.0);
        (0..size).map(|index| child(&mut breeder(&[index as u64]), index)).collect()
    }

    fn is_a_copy(genome: &Genome) -> bool {
        genome.0 == [genome.0[0]; Genome::LEN]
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
                children.iter().filter(|child| is_a_copy(child)).map(|child| child.0[0]).collect();
            assert_eq!(copies, expected);
        }
    }
}
