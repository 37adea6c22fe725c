//! The defenders' genomes, the traits in them, and how they evolve.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::genetics::bit_string::{Breeder, Population};

pub const POPULATION: usize = 15;
pub const BITS: usize = 38;

/// The algorithm of both the traits and the steering.
pub fn breeder(bits: usize, size: usize) -> Breeder {
    Breeder::new(bits, size, 0.6, 0.008)
}

/// What a defender does to a virus that it touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
pub enum Trait {
    /// Marks it.
    Mark,
    /// Kills it, if it is marked.
    Destroy,
    /// Makes a defender of it, if it is marked.
    Convert,
    /// Kills it, and grows.
    Engulf,
}

impl Trait {
    pub const ALL: [Self; 4] = [Self::Mark, Self::Destroy, Self::Convert, Self::Engulf];

    /// The bits that give it, and how many they are, which is also what it adds to a fitness.
    pub fn pattern(self) -> (u64, usize) {
        match self {
            Self::Mark => (0b10101, 5),
            Self::Destroy => (0b101000, 6),
            Self::Convert => (0b10101101, 8),
            Self::Engulf => (0b10100000, 8),
        }
    }
}

/// Its first bit is the highest of the lowest 38.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Genome(pub u64);

impl Genome {
    /// The last bit of each place where a trait's pattern occurs.
    #[inline]
    pub fn matches(self, wanted: Trait) -> u64 {
        let (pattern, len) = wanted.pattern();
        let agrees =
            |bit: usize| if pattern >> bit & 1 == 1 { self.0 >> bit } else { !self.0 >> bit };
        (0..len).fold((1 << (BITS + 1 - len)) - 1, |ends, bit| ends & agrees(bit))
    }

    pub fn traits(self) -> Traits {
        Traits(Trait::ALL.map(|wanted| self.matches(wanted) != 0))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traits([bool; 4]);

impl Traits {
    pub fn only(one: Trait) -> Self {
        Self(Trait::ALL.map(|other| other == one))
    }

    pub fn has(self, wanted: Trait) -> bool {
        self.0[wanted as usize]
    }

    pub fn each(self) -> impl Iterator<Item = Trait> {
        Trait::ALL.into_iter().filter(move |&wanted| self.has(wanted))
    }

    /// Whether a touch is the end of a virus.
    pub fn are_deadly(self, is_marked: bool) -> bool {
        let [mark, destroy, convert, engulf] = self.0;
        engulf || (is_marked || mark) && (destroy || convert)
    }
}

/// A game's generations, from the random first. Nothing in the game changes them.
pub fn generations(seed: u64) -> impl Iterator<Item = [Genome; POPULATION]> {
    static BREEDER: LazyLock<Breeder> = LazyLock::new(|| breeder(BITS, POPULATION));
    let weight = |it: Trait| it.pattern().1;
    let fitness = move |bits| Genome(bits).traits().each().map(weight).sum::<usize>() as f64;
    let mut population = Population::new(&BREEDER, seed, fitness);
    std::iter::repeat_with(move || {
        let genomes = std::array::from_fn(|index| Genome(population.genomes()[index]));
        population.breed();
        genomes
    })
}

/// The share of a generation that has each trait.
pub fn shares(genomes: &[Genome]) -> [f64; 4] {
    let count = |wanted| genomes.iter().filter(|genome| genome.matches(wanted) != 0).count();
    Trait::ALL.map(|wanted| count(wanted) as f64 / genomes.len() as f64)
}
