//! The rules that users can set, in the units that they write.

use serde::{Deserialize, Serialize};

use crate::error::{Result, check_range};

/// The settable rules of the arena. Lengths are pixels.
///
/// [`Physics::new`](super::Physics::new) checks them and turns them into fixed point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// The arena's width.
    pub width: u32,
    /// The arena's height.
    pub height: u32,
    /// Nibbles in each arena.
    pub nibbles: u32,
    /// How far a snake sees.
    pub sight: f64,
    /// How far a snake of one segment moves in a tick.
    pub speed: f64,
    /// How far a snake of one segment can turn in a tick.
    pub turn_degrees: f64,
    /// The health of a newborn snake.
    pub health_at_birth: f64,
    /// The health that a nibble gives.
    pub health_per_nibble: f64,
    /// The most health that a snake can have.
    pub max_health: f64,
    /// The health lost in each tick.
    pub hunger: f64,
    /// The number of segments at which growth stops. Scoring goes on.
    pub max_length: u32,
    /// The age at which a life ends as a timeout.
    pub max_ticks: u32,
    /// Whether segments have momentum, so that a body swings out in a turn.
    pub inertia: bool,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            width: 1920,
            height: 1080,
            nibbles: 4,
            sight: 600.0,
            speed: 5.0,
            turn_degrees: 5.625,
            health_at_birth: 15.0,
            health_per_nibble: 10.0,
            max_health: 30.0,
            hunger: 0.02,
            max_length: 128,
            max_ticks: 100_000,
            inertia: false,
        }
    }
}

impl Rules {
    /// Refuses any rule outside the range in which a tick's arithmetic fits 32 bits.
    pub fn validate(&self) -> Result<()> {
        check_range("rules.width", self.width, 200..=16_000)?;
        check_range("rules.height", self.height, 200..=16_000)?;
        check_range("rules.nibbles", self.nibbles, 0..=256)?;
        check_range("rules.sight", self.sight, 50.0..=6000.0)?;
        check_range("rules.speed", self.speed, 0.5..=20.0)?;
        check_range("rules.turn_degrees", self.turn_degrees, 0.0..=45.0)?;
        check_range("rules.max_health", self.max_health, 0.01..=10_000.0)?;
        check_range("rules.health_at_birth", self.health_at_birth, 0.01..=self.max_health)?;
        check_range("rules.health_per_nibble", self.health_per_nibble, 0.0..=10_000.0)?;
        check_range("rules.hunger", self.hunger, 0.0..=self.max_health)?;
        check_range("rules.max_length", self.max_length, 1..=1024)?;
        check_range("rules.max_ticks", self.max_ticks, 1..=10_000_000)
    }
}
