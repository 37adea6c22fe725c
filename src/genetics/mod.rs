//! The operators of genetic algorithms, on strings of bytes or bits. Learners use them, and so may a world.

pub mod bit_string;
pub mod crossover;
pub mod mutation;
pub mod noise;
pub mod selection;

/// The generator for breeding. Its output is the same on every platform.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;
