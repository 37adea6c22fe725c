//! How `ga` and `es` rank a solo life.

use crate::life::Outcome;

/// Survival breaks ties up to the life that a snake gets without eating. Past that, it rewards idling.
const TIE_BREAK_TICKS: u32 = 750;
/// The fitness that a nibble gives.
pub const PER_NIBBLE: u64 = TIE_BREAK_TICKS as u64 + 1;

pub fn of(outcome: Outcome) -> u64 {
    u64::from(outcome.eaten) * PER_NIBBLE + u64::from(outcome.ticks.min(TIE_BREAK_TICKS))
}
