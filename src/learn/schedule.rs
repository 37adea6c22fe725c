//! How steps shrink and averages lengthen. Both follow the count of rounds, and never the budget.

use std::ops::RangeInclusive;

/// The valid values of [`decay`]'s `scale`.
pub const DECAY_RANGE: RangeInclusive<f64> = 1.0..=1e12;
/// An average reaches back over about one part in this many of the rounds so far.
const AVERAGED_PARTS: f32 = 8.0;

/// Falls from 1, and in the end as one over the root of the rounds, once they pass `scale`.
pub fn decay(rounds: u64, scale: f64) -> f64 {
    (1.0 + rounds as f64 / scale).sqrt().recip()
}

/// The latest round's share in a running average.
pub fn averaging(rounds: u64) -> f32 {
    (AVERAGED_PARTS / rounds as f32).min(1.0)
}
