//! Made-up arenas, for trying a backend out.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::arena::units::{GAP, PIXEL};
use crate::arena::{Arena, Genome, PackedNetwork, Physics, Point};
use crate::policy::ByteNetwork;

/// A good snake.
pub const EXPERT: Genome = Genome(*include_bytes!("../../../../genomes/expert.dna"));
/// About half as long as a good snake gets.
const TYPICAL_LENGTH: u32 = 32;

/// Lone snakes of many lengths, each with its own network. Their bodies curl back into view, and
/// their weights are small enough that a wrong input changes the turn.
pub fn arenas(physics: &Physics, count: usize) -> Vec<Arena> {
    let arena = |seed| {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let network = PackedNetwork::bred(physics, random_genome(physics, &mut rng));
        let mut arena = Arena::new(physics, seed, [network]);
        let curl = rng.random_range(-0.3..0.3);
        grow(&mut arena, rng.random_range(1..=physics.rules().max_length.min(40)), curl);
        arena
    };
    (0..count as u64).map(arena).collect()
}

/// Lone snakes that are as much work as those in the middle of training, and live as long.
pub fn typical_arenas(physics: &Physics, count: usize) -> Vec<Arena> {
    let network = PackedNetwork::bred(physics, in_shape(physics, EXPERT));
    let arena = |seed| {
        let mut arena = Arena::new(physics, seed, [Arc::clone(&network)]);
        grow(&mut arena, physics.rules().max_length.min(TYPICAL_LENGTH), 0.05);
        arena
    };
    (0..count as u64).map(arena).collect()
}

/// A genome that plays as a default one does, or a random one if the rules' shape cannot hold that.
pub fn in_shape(physics: &Physics, genome: Genome) -> Vec<u8> {
    match ByteNetwork::from(genome).grown(physics.shape(), 0) {
        Ok(grown) => grown.genome().into(),
        Err(_) => random_genome(physics, &mut Xoshiro256PlusPlus::seed_from_u64(0)),
    }
}

fn random_genome(physics: &Physics, rng: &mut Xoshiro256PlusPlus) -> Vec<u8> {
    (0..physics.shape().genome_len()).map(|_| rng.random_range(-24i8..=24) as u8).collect()
}

/// Gives a newborn snake a body that bends by `curl` radians at each segment.
fn grow(arena: &mut Arena, length: u32, curl: f64) {
    let snake = &mut arena.snakes[0];
    let (mut at, mut angle) = (snake.segments[0].pixels(), snake.heading.radians());
    let gap = f64::from(GAP / PIXEL);
    for _ in 1..length {
        at = [at[0] - gap * angle.cos(), at[1] - gap * angle.sin()];
        angle += curl;
        snake.segments.push(Point::from_pixels(at));
    }
}
