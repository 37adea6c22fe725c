//! A bullet, and what follows from its power.

use std::ops::RangeInclusive;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::geometry::along;

/// What can be asked for. A tank with less energy than that fires what it has.
pub const POWERS: RangeInclusive<f64> = 0.1..=3.0;
/// It is spent once it is this near to a wall.
const RADIUS: f64 = 3.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bullet {
    /// The side that fired it.
    pub owner: usize,
    pub power: f64,
    pub heading: f64,
    pub velocity: DVec2,
    /// The ends of its latest step.
    pub from: DVec2,
    pub at: DVec2,
    pub is_spent: bool,
}

impl Bullet {
    pub fn new(owner: usize, at: DVec2, heading: f64, power: f64) -> Self {
        let velocity = speed(power) * along(heading);
        Self { owner, power, heading, velocity, from: at, at, is_spent: false }
    }

    /// The start of its latest step, and that step.
    pub fn segment(&self) -> [DVec2; 2] {
        [self.from, self.at - self.from]
    }

    pub fn is_in_field(&self, size: DVec2) -> bool {
        self.at.cmpgt(DVec2::splat(RADIUS)).all() && self.at.cmplt(size - RADIUS).all()
    }
}

pub fn speed(power: f64) -> f64 {
    20.0 - 3.0 * power.max(*POWERS.start())
}

/// What a hit costs its victim.
pub fn damage(power: f64) -> f64 {
    4.0 * power + 2.0 * (power - 1.0).max(0.0)
}

/// What a hit gives back to its shooter.
pub fn refund(power: f64) -> f64 {
    3.0 * power
}
