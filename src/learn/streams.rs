//! Every random stream of a run, derived from its seed.
//!
//! Each episode and each child has a stream of its own, so the order of work never matters.

use rand::SeedableRng;
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::Rng as _;

pub use crate::genetics::Rng;

/// What a stream is for. It is kept in the top bits of the stream's seed, so that no episode of
/// one purpose is ever an episode of another.
#[derive(Clone, Copy)]
pub enum Purpose {
    Breeding,
    Training,
    Championship,
    Evaluation,
}

/// The seed of the stream at `place`, such as a run's seed, a generation and an index.
pub fn seed(purpose: Purpose, place: &[u64]) -> u64 {
    let mixed =
        place.iter().fold(0, |mixed, part| SplitMix64::seed_from_u64(mixed ^ part).next_u64());
    (purpose as u64) << 60 | mixed >> 4
}

/// The generator that breeds the child at `place`.
pub fn breeder(place: &[u64]) -> Rng {
    Rng::seed_from_u64(seed(Purpose::Breeding, place))
}
