//! A quick test that a segment overlaps nothing ahead of it, which is nearly always so.
//!
//! It is the only quadratic part of a tick. It works on rounded positions, and its errors only ever
//! report an overlap that is not there.

use fearless_simd::{i16x32, i32x16, mask32x16, prelude::*};

use super::lanes::{Points, Row};
use super::units::{GAP, PIXEL};

/// Positions are kept in half pixels, as 16-bit pairs.
const SHIFT: u32 = 7;
/// From here, those reach 8,000 pixels past every wall of the largest arena.
const ORIGIN: i32 = 8192 * PIXEL;
/// Rounding both ends of a distance changes it by less than two units.
const NEAR: i32 = (GAP >> SHIFT) + 2;
/// Segments in one bounding box.
const GROUP: usize = 8;

/// The segments that have been placed in this tick, head first.
#[derive(Default)]
pub struct OverlapTest {
    groups: Vec<Group>,
}

#[derive(Clone, Copy, Default)]
struct Group {
    low: Row,
    high: Row,
    members: [Row; GROUP],
}

impl OverlapTest {
    pub fn reserve(&mut self, segments: usize) {
        self.groups.resize(segments.div_ceil(GROUP), Group::default());
    }

    /// Records a segment. Each is recorded after the one before it.
    #[inline(always)]
    pub fn record<S: Simd>(&mut self, index: usize, at: Points<S>) {
        let (group, here) = (&mut self.groups[index / GROUP], rounded(at));
        group.members[index % GROUP] = Row::of(here.bitcast());
        if index % GROUP == GROUP - 1 {
            let (mut low, mut high) = (here, here);
            for member in &group.members {
                let member = load(here.token(), member);
                (low, high) = (low.min(member), high.max(member));
            }
            (group.low, group.high) = (Row::of(low.bitcast()), Row::of(high.bitcast()));
        }
    }

    /// Whether, in any of the `lanes`, a segment here might overlap one of the first `count`.
    #[inline(always)]
    pub fn may_overlap<S: Simd>(&self, count: usize, at: Points<S>, lanes: mask32x16<S>) -> bool {
        let (simd, here) = (lanes.token(), rounded(at));
        let mut nearest = i32x16::splat(simd, i32::MAX);
        for group in &self.groups[..count / GROUP] {
            let in_box = here.max(load(simd, &group.low)).min(load(simd, &group.high));
            if (square_distance(here, in_box).simd_lt(NEAR * NEAR) & lanes).any_true() {
                for member in &group.members {
                    nearest = nearest.min(square_distance(here, load(simd, member)));
                }
            }
        }
        for member in &self.groups[count / GROUP].members[..count % GROUP] {
            nearest = nearest.min(square_distance(here, load(simd, member)));
        }
        (nearest.simd_lt(NEAR * NEAR) & lanes).any_true()
    }
}

#[inline(always)]
fn rounded<S: Simd>(at: Points<S>) -> i16x32<S> {
    at.shifted(SHIFT).packed().bitcast::<i16x32<S>>() - (ORIGIN >> SHIFT) as i16
}

#[inline(always)]
fn load<S: Simd>(simd: S, row: &Row) -> i16x32<S> {
    row.load(simd).bitcast()
}

#[inline(always)]
fn square_distance<S: Simd>(a: i16x32<S>, b: i16x32<S>) -> i32x16<S> {
    (a - b).pairwise_dot_product(a - b)
}
