//! The arena's spaces, and what a life is worth.

use super::genome::{HIDDEN, INPUTS, MIRROR, SECTORS};
use super::lanes::LANES;
use super::units::{SCORE_PER_NIBBLE, TICKS_PER_SECOND};
use crate::env::{Actions, Encoding, Observations, Outcome, Spec};
use crate::worlds::snake::Death;

/// Survival breaks ties in fitness up to the life that a snake gets without eating. Past that, it rewards idling.
const TIE_BREAK_TICKS: u32 = 750;
const FITNESS_PER_NIBBLE: f64 = TIE_BREAK_TICKS as f64 + 1.0;

pub const SPEC: Spec = Spec {
    observations: Observations {
        len: INPUTS,
        groups: &[
            ("wall", 0..SECTORS),
            ("body", SECTORS..2 * SECTORS),
            ("nibble", 2 * SECTORS..INPUTS),
        ],
        encoding: Encoding::Floats,
    },
    bounds: [0.0, 1.0],
    actions: Actions::Continuous(&["turn"]),
    unit: "nibbles",
    endings: &Death::ENDINGS,
    can_win: false,
    win_bonus: 0.0,
    opponents: 1,
    scripts: &[],
    ticks_per_second: TICKS_PER_SECOND,
    ticks_per_step: 1,
    hidden: &[HIDDEN, HIDDEN],
    symmetry: Some(MIRROR),
    lanes: 2 * LANES,
    // In the points of `classic`, so that one falling rate suits it and `ga`.
    score: |fitness| fitness.floor() / FITNESS_PER_NIBBLE * SCORE_PER_NIBBLE,
};

pub fn outcome(eaten: u32, ticks: u32, death: Death) -> Outcome {
    let result = f64::from(eaten);
    let fitness = result * FITNESS_PER_NIBBLE + f64::from(ticks.min(TIE_BREAK_TICKS));
    Outcome { result, ticks, ending: death.into(), fitness }
}
