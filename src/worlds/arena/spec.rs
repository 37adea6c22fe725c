//! The arena's spaces, and what a life is worth.

use std::ops::Range;

use super::genome::{DEFAULT_TOPOLOGY, INPUTS, MIRROR, SECTORS};
use super::lanes::LANES;
use super::units::{SCORE_PER_NIBBLE, TICKS_PER_SECOND, Turn};
use crate::env::{Actions, Encoding, Observations, Outcome, Spec, Topology};
use crate::worlds::snake::Death;

/// Survival breaks ties in fitness up to the life that a snake gets without eating. Past that, it rewards idling.
const TIE_BREAK_TICKS: u32 = 750;
const FITNESS_PER_NIBBLE: f64 = TIE_BREAK_TICKS as f64 + 1.0;

const GROUPS: &[(&str, Range<usize>)] =
    &[("wall", 0..SECTORS), ("body", SECTORS..2 * SECTORS), ("nibble", 2 * SECTORS..INPUTS)];

const DEFAULT: Spec = Spec {
    observations: Observations { len: INPUTS, groups: GROUPS, encoding: Encoding::Floats },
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
    counts_turning: true,
    topology: DEFAULT_TOPOLOGY,
    symmetry: Some(MIRROR),
    lanes: 2 * LANES,
    // In the points of `classic`, so that one falling rate suits it and `ga`.
    score: |fitness| fitness.floor() / FITNESS_PER_NIBBLE * SCORE_PER_NIBBLE,
};

pub fn spec(topology: Topology) -> Spec {
    let len = INPUTS + topology.extra_inputs().len();
    Spec { observations: Observations { len, ..DEFAULT.observations }, topology, ..DEFAULT }
}

pub fn outcome(eaten: u32, ticks: u32, turned: u32, death: Death) -> Outcome {
    let result = f64::from(eaten);
    let fitness = result * FITNESS_PER_NIBBLE + f64::from(ticks.min(TIE_BREAK_TICKS));
    Outcome { result, ticks, turning: Turn::total(turned), ending: death.into(), fitness }
}
