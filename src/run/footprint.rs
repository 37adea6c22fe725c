//! How much memory a run needs.

use super::config::Config;
use crate::arena::{Arena, Brain, Genome, Nibble, Point, Snake};
use crate::learn::Algorithm;

/// An estimate of the peak, which comes while a checkpoint holds a second copy of each genome.
/// `capacity` is how many snakes play at once.
pub fn footprint(config: &Config, capacity: usize) -> u64 {
    let (rules, population) = (&config.rules, config.population() as u64);
    let body = rules.max_length as usize * size_of::<Point>();
    let snake = (size_of::<Snake>() + size_of::<Brain>() + Genome::LEN + body) as u64;
    let arena = (size_of::<Arena>() + 2 * rules.nibbles as usize * size_of::<Nibble>()) as u64;
    match config.algorithm {
        // An outcome and a rank for each child, two generations of parents, and the snakes at play.
        Algorithm::Ga => {
            let parents = 2 * config.ga.parents(config.population()) as u64 * Genome::LEN as u64;
            32 * population + parents + population.min(capacity as u64) * (snake + arena)
        }
        // At the start, about half as many snakes are fading as living.
        Algorithm::Classic => {
            population * snake * 3 / 2 + population / config.classic.snakes_per_arena as u64 * arena
        }
    }
}
