//! Fitting ticks into dispatches, where a driver limits how much one may loop.

use std::ops::Range;

use crate::arena::{Physics, SECTORS};

/// Lavapipe silently ends a shader's loops after 65,535 turns in all.
pub const SOFTWARE_LOOP_LIMIT: u32 = 60_000;

/// What keeps every dispatch within a limit, even with the longest snake in the worst knot.
#[derive(Debug, PartialEq)]
pub struct LoopLimit {
    /// The most ticks in one dispatch.
    pub ticks: u32,
    /// The segments that each dispatch of a tick moves. If there are several, `ticks` is 1.
    pub passes: Vec<Range<u32>>,
}

impl LoopLimit {
    pub fn new(physics: &Physics, loop_limit: u32) -> Self {
        let (rules, length) = (physics.rules(), physics.rules().max_length);
        // Each loop turns once more to end. These are the objects, the meals, and loading and storing.
        let fixed = 3 * (rules.nibbles + length) / SECTORS as u32 + rules.nibbles + 64;
        // A driver need not unroll those that load and run the network.
        let fixed = fixed + 4 * physics.layout.output_rows().end as u32;
        let untangling = |segment: u32| segment + 3;
        let searching = length + (length / SECTORS as u32 + 2) * length;
        let whole = fixed + searching + (1..length).map(untangling).sum::<u32>();
        if whole <= loop_limit {
            return Self {
                ticks: loop_limit / whole,
                passes: std::iter::once(1..length).collect(),
            };
        }
        // A tick in several passes does no searching. The neck's is one, so that there are several.
        let (mut passes, mut spent): (Vec<Range<u32>>, _) = (vec![1..2, 2..2], fixed);
        for segment in 2..length {
            if spent + untangling(segment) > loop_limit {
                passes.push(segment..segment);
                spent = fixed;
            }
            spent += untangling(segment);
            passes.last_mut().into_iter().for_each(|pass| pass.end = segment + 1);
        }
        Self { ticks: 1, passes }
    }
}
