//! An arena's random number generator.

use serde::{Deserialize, Serialize};

use super::units::Point;

pub const SCRAMBLE: [u32; 2] = [0x85eb_ca6b, 0xc2b2_ae35];

/// A counter-based stream that needs only 32-bit operations, so that a shader can share it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rng {
    pub key: [u32; 2],
    pub counter: u32,
}

impl Rng {
    pub fn new(seed: u64) -> Self {
        let low = scramble(seed as u32);
        Self { key: [low, scramble((seed >> 32) as u32 ^ !low)], counter: 0 }
    }

    /// Uniform in `low..=high`. Spans are below 2²², so the remainder's bias is below 0.1%.
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        self.counter = self.counter.wrapping_add(1);
        let roll = scramble(scramble(self.counter ^ self.key[0]).wrapping_add(self.key[1]));
        low + (roll % (high - low + 1) as u32) as i32
    }

    /// Uniform in an arena of this size, at least `margin` from every wall.
    pub fn place(&mut self, size: Point, margin: i32) -> Point {
        Point { x: self.between(margin, size.x - margin), y: self.between(margin, size.y - margin) }
    }
}

/// A bijection in which every input bit reaches every output bit: MurmurHash3's finaliser.
fn scramble(word: u32) -> u32 {
    let word = (word ^ word >> 16).wrapping_mul(SCRAMBLE[0]);
    let word = (word ^ word >> 13).wrapping_mul(SCRAMBLE[1]);
    word ^ word >> 16
}
