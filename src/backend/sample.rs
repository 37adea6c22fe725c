//! Made-up arenas, for trying a backend out.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::arena::units::{GAP, PIXEL};
use crate::arena::{Arena, Brain, Genome, Physics, Point};

/// Lone snakes of many lengths, each with its own brain. Their bodies curl back into view, and
/// their weights are small enough that a wrong input changes the turn.
pub fn arenas(physics: &Physics, count: usize) -> Vec<Arena> {
    let arena = |seed| {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let genome = Genome(std::array::from_fn(|_| rng.random_range(-24i8..=24) as u8));
        let mut arena = Arena::new(physics, seed, [Arc::new(Brain::new(genome))]);
        let snake = &mut arena.snakes[0];
        let (mut at, mut angle) = (snake.segments[0].pixels(), snake.heading.radians());
        let (gap, curl) = (f64::from(GAP / PIXEL), rng.random_range(-0.3..0.3));
        for _ in 1..rng.random_range(1..=physics.rules().max_length.min(40)) {
            at = [at[0] - gap * angle.cos(), at[1] - gap * angle.sin()];
            angle += curl;
            snake.segments.push(Point::from_pixels(at));
        }
        arena
    };
    (0..count as u64).map(arena).collect()
}
