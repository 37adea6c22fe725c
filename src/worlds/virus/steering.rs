//! How a defender finds its way: it breeds points of the field, and the nearest to its prey survive.

use std::sync::LazyLock;

use fearless_simd::{Level, dispatch};
use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::breeding::breeder;
use super::field::{LEVELS, SIZE};
use crate::genetics::bit_string::{Breeder, Population};

/// The population, and the generations, for each level.
const SIZE_PER_LEVEL: usize = 10;

/// All that decides one run of the algorithm.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Search {
    pub seed: u64,
    pub target: DVec2,
    pub level: u8,
}

/// A genome is two bytes, x and then y.
#[inline(always)]
fn point(genome: u64) -> DVec2 {
    DVec2::new(((genome >> 8) as u8).into(), (genome as u8).into()) * (SIZE / 255.0) - SIZE / 2.0
}

impl Search {
    pub fn generations(self) -> usize {
        SIZE_PER_LEVEL * usize::from(self.level)
    }

    /// The best of the last generation.
    pub fn waypoint(self) -> DVec2 {
        // Nothing can displace the point that is nearest of all.
        let nearest = ((self.target / SIZE + 0.5) * 255.0).round();
        let goal = Some((nearest.x as u64) << 8 | nearest.y as u64);
        dispatch!(Level::new(), _simd => point(self.after(self.generations(), goal).best()))
    }

    /// The points of some generation, and the best of them.
    pub fn candidates(self, generation: usize) -> (Vec<DVec2>, DVec2) {
        let population = self.after(generation, None);
        (population.genomes().iter().copied().map(point).collect(), point(population.best()))
    }

    /// It stops early if its best is the `goal`.
    #[inline(always)]
    fn after(
        self,
        generations: usize,
        goal: Option<u64>,
    ) -> Population<'static, impl Fn(u64) -> f64> {
        static BREEDERS: LazyLock<[Breeder; LEVELS]> = LazyLock::new(|| {
            std::array::from_fn(|lower| breeder(16, SIZE_PER_LEVEL * (lower + 1)))
        });
        let fitness = move |genome| -point(genome).distance_squared(self.target);
        let mut population =
            Population::new(&BREEDERS[usize::from(self.level) - 1], self.seed, fitness);
        for _ in 0..generations {
            if Some(population.best()) == goal {
                break;
            }
            population.breed();
        }
        population
    }
}
