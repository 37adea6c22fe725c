//! A generational algorithm on short strings of bits, of which a game may breed hundreds of millions a second.

use rand::{Rng as _, RngExt, SeedableRng};

use super::Rng;
use super::crossover::splice;
use super::mutation::flip_bits;
use super::selection::{keep_fittest, tournament};

const ELITES: usize = 2;
const MAX_SIZE: usize = 64;
/// Enough that the table's own rates are within a few percent of those that it is drawn with.
const MATINGS: usize = 8192;

/// All that chance decides about two children.
struct Mating {
    /// Each parent is the fitter of two of these.
    draws: [[u8; 2]; 2],
    /// The bits that each child takes from the other parent.
    tail: u64,
    flips: [u64; 2],
}

/// How a generation follows from the last: the two fittest are kept, and the rest are born in pairs.
///
/// Random numbers would take most of the time, and none depends on a genome. So they are drawn once,
/// into a table, and each population reads on from a random place in that.
pub struct Breeder {
    size: usize,
    /// The bits of a genome, which are a word's lowest.
    used: u64,
    matings: Vec<Mating>,
}

impl Breeder {
    /// For a population of some `size`. Parents swap their tails at one cut with the first chance, and
    /// each bit of a child flips with the second.
    ///
    /// # Panics
    /// Unless the size is from 2 to 64.
    pub fn new(bits: usize, size: usize, crossover_chance: f64, flip_chance: f64) -> Self {
        assert!((ELITES..=MAX_SIZE).contains(&size));
        let (rng, used) = (&mut Rng::seed_from_u64(size as u64), u64::MAX >> (64 - bits));
        let word =
            |bytes: &[u8]| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)) & used;
        let mating = |_| {
            let draws = [[(); 2]; 2].map(|two| two.map(|()| rng.random_range(0..size as u8)));
            let cut = rng.random_bool(crossover_chance).then(|| rng.random_range(64 - bits..64));
            let mut flips = [[0; 8]; 2];
            flip_bits(rng, flips.as_flattened_mut(), flip_chance);
            Mating {
                draws,
                tail: word(&splice([&[0; 8], &[0xff; 8]], cut)),
                flips: flips.map(|it| word(&it)),
            }
        };
        Self { size, used, matings: (0..MATINGS + size / 2).map(mating).collect() }
    }
}

/// One generation, and what decides the next.
pub struct Population<'a, F> {
    breeder: &'a Breeder,
    fitness_of: F,
    /// Its place in the table.
    next: usize,
    genomes: Box<[u64; MAX_SIZE]>,
    /// Room for the next generation.
    children: Box<[u64; MAX_SIZE]>,
    fitness: [f64; MAX_SIZE],
    /// The index and the fitness of the fittest.
    elites: Vec<(usize, f64)>,
}

impl<'a, F: Fn(u64) -> f64> Population<'a, F> {
    /// Random genomes.
    #[inline(always)]
    pub fn new(breeder: &'a Breeder, seed: u64, fitness_of: F) -> Self {
        let (mut rng, [mut genomes, children]) =
            (Rng::seed_from_u64(seed), [[0; MAX_SIZE]; 2].map(Box::new));
        genomes[..breeder.size].fill_with(|| rng.next_u64() & breeder.used);
        let (fitness, elites) = ([0.0; MAX_SIZE], Vec::with_capacity(breeder.size));
        let next = rng.random_range(0..MATINGS);
        let mut population = Self { breeder, fitness_of, next, genomes, children, fitness, elites };
        population.rate();
        population
    }

    pub fn genomes(&self) -> &[u64] {
        &self.genomes[..self.breeder.size]
    }

    /// The first of its fittest.
    pub fn best(&self) -> u64 {
        self.genomes[self.elites[0].0]
    }

    /// Replaces it with its children, the elites first.
    #[inline(always)]
    pub fn breed(&mut self) {
        let Self { breeder, next, genomes, children, fitness, elites, .. } = self;
        let (kept, born) = children[..breeder.size.next_multiple_of(2)].split_at_mut(ELITES);
        kept.iter_mut().zip(&*elites).for_each(|(kept, &(index, _))| *kept = genomes[index]);
        let matings = &breeder.matings[*next..];
        *next = (*next + born.len() / 2) % MATINGS;
        let parent = |draws: [u8; 2]| {
            let draws = draws.into_iter().map(|draw| usize::from(draw) % MAX_SIZE);
            genomes[tournament(draws, |a, b| fitness[a] > fitness[b]).unwrap_or_default()]
        };
        for (twins, Mating { draws, tail, flips }) in born.as_chunks_mut().0.iter_mut().zip(matings)
        {
            let (mother, father) = (parent(draws[0]), parent(draws[1]));
            let swapped = (mother ^ father) & tail;
            *twins = [mother ^ swapped ^ flips[0], father ^ swapped ^ flips[1]];
        }
        std::mem::swap(genomes, children);
        self.rate();
    }

    #[inline(always)]
    fn rate(&mut self) {
        let Self { breeder, fitness_of, genomes, fitness, elites, .. } = self;
        // Whole vectors are quicker than a remainder.
        let rated = breeder.size.next_multiple_of(8);
        for (fitness, genomes) in
            fitness[..rated].as_chunks_mut::<8>().0.iter_mut().zip(genomes.as_chunks::<8>().0)
        {
            *fitness = genomes.map(&*fitness_of);
        }
        // Only one that is fitter than one of the first two can displace it, and few are.
        let (fitness, bar) = (&fitness[..breeder.size], fitness[0].min(fitness[1]));
        let mut rivals =
            (0..).zip(fitness).fold(0b11, |all, (index, &one)| all | u64::from(one > bar) << index);
        elites.clear();
        while rivals != 0 {
            let index = rivals.trailing_zeros() as usize;
            elites.push((index, fitness[index]));
            rivals &= rivals - 1;
        }
        if elites.len() > ELITES || fitness[0] < fitness[1] {
            keep_fittest(elites, ELITES);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn its_table_has_the_chances_that_were_asked_for() {
        let Breeder { matings, .. } = Breeder::new(16, 10, 0.6, 0.008);
        let mean = |of: &dyn Fn(&Mating) -> u32| {
            f64::from(matings.iter().map(of).sum::<u32>()) / matings.len() as f64
        };
        for length in 0..=16 {
            let share = mean(&|mating| u32::from(mating.tail == (1 << length) - 1));
            assert!(
                (share - if length == 0 { 0.4 } else { 0.6 / 16.0 }).abs() < 0.015,
                "{length}: {share}"
            );
        }
        let flips = mean(&|mating| mating.flips.map(u64::count_ones).iter().sum());
        assert!((flips / 32.0 / 0.008 - 1.0).abs() < 0.05, "{flips}");
    }

    #[test]
    fn each_generation_starts_with_the_two_fittest_of_the_last() {
        for size in [2, 3, 15, 64] {
            let breeder = Breeder::new(38, size, 0.6, 0.05);
            let mut population = Population::new(&breeder, 1, |genome| genome.count_ones().into());
            for _ in 0..100 {
                let mut parents = population.genomes().to_vec();
                parents.sort_by_key(|genome| genome.count_zeros());
                assert_eq!(population.best(), parents[0]);
                population.breed();
                assert_eq!(
                    (&population.genomes()[..2], population.genomes().len()),
                    (&parents[..2], size)
                );
                assert!(population.genomes().iter().all(|genome| genome >> 38 == 0));
            }
        }
    }
}
