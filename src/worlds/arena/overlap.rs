//! Quick tests of how near a body is to overlapping itself.
//!
//! They are the only quadratic part of a tick. They work on rounded positions, and their errors only ever
//! make segments seem nearer than they are.

use fearless_simd::{i16x32, i32x16, mask32x16, prelude::*};

use super::lanes::{PointRow, Points, Row};
use super::units::{GAP, PIXEL};

/// Positions are kept in half pixels, as 16-bit pairs.
const SHIFT: u32 = 7;
/// From here, those reach 8,000 pixels past every wall of the largest arena.
const ORIGIN: i32 = 8192 * PIXEL;
/// Rounding both ends of a distance changes it by less than two units.
const NEAR: i32 = (GAP >> SHIFT) + 2;
/// The most room between two segments that is measured, in subpixels. A tight bend leaves about this much.
pub const CLEARANCE: i32 = 32 * PIXEL;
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
        (self.nearest(count, at, lanes, NEAR).simd_lt(NEAR * NEAR) & lanes).any_true()
    }

    /// The least room between two segments that are not neighbours, in bodies of these lengths. It is in
    /// subpixels, up to [`CLEARANCE`].
    #[inline(always)]
    pub fn clearance<S: Simd>(&mut self, segments: &[PointRow], length: i32x16<S>) -> i32 {
        let (simd, reach) = (length.token(), NEAR + (CLEARANCE >> SHIFT));
        let mut least = i32x16::splat(simd, reach * reach);
        for (index, [leader, _, follower]) in segments.array_windows().enumerate() {
            self.record(index, leader.load(simd));
            let lanes = length.simd_gt(index as i32 + 2);
            let nearest = self.nearest(index + 1, follower.load(simd), lanes, reach);
            least = lanes.select(least.min(nearest), least);
        }
        (least.reduce_min().max(NEAR * NEAR).isqrt() - NEAR) << SHIFT
    }

    /// The squared distance to the nearest of the first `count`, in those of the `lanes` where that is within `reach`.
    #[inline(always)]
    fn nearest<S: Simd>(
        &self,
        count: usize,
        at: Points<S>,
        lanes: mask32x16<S>,
        reach: i32,
    ) -> i32x16<S> {
        let (simd, here) = (lanes.token(), rounded(at));
        let mut nearest = i32x16::splat(simd, i32::MAX);
        for group in &self.groups[..count / GROUP] {
            let in_box = here.max(load(simd, &group.low)).min(load(simd, &group.high));
            if (square_distance(here, in_box).simd_lt(reach * reach) & lanes).any_true() {
                for member in &group.members {
                    nearest = nearest.min(square_distance(here, load(simd, member)));
                }
            }
        }
        for member in &self.groups[count / GROUP].members[..count % GROUP] {
            nearest = nearest.min(square_distance(here, load(simd, member)));
        }
        nearest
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
