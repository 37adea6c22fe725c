//! Vectors with one snake in each lane, and the integer arithmetic that the stages share.
//!
//! Functions that take a SIMD token are `#[inline(always)]`, so that they are compiled with the
//! instruction set of the `dispatch!` that reaches them.

use std::ops::{Add, Deref, DerefMut, Sub};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, i16x32, i32x16, mask32x16, prelude::*, u8x16};

use super::units::Point;

/// Snakes in a block, whatever the instruction set's own width.
pub const LANES: usize = 16;

/// One bit for each lane.
pub type LaneSet = u16;

/// The lanes in a set, lowest first.
#[inline(always)]
pub fn each_lane(mut set: LaneSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lane
    })
}

/// The lanes that a mask has.
#[inline(always)]
pub fn lanes_of<S: Simd>(mask: mask32x16<S>) -> LaneSet {
    mask.to_bitmask() as LaneSet
}

/// An integer for each lane, in memory.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Row(pub [i32; LANES]);

impl Row {
    #[inline(always)]
    pub fn of<S: Simd>(vector: i32x16<S>) -> Self {
        Self(vector.to_array())
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> i32x16<S> {
        i32x16::load_array_ref(simd, &self.0)
    }
}

impl Deref for Row {
    type Target = [i32; LANES];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Row {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// A point for each lane, in memory.
#[derive(Clone, Copy, Default)]
pub struct PointRow {
    pub x: Row,
    pub y: Row,
}

impl PointRow {
    #[inline(always)]
    pub fn of<S: Simd>(points: Points<S>) -> Self {
        Self { x: Row::of(points.x), y: Row::of(points.y) }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Points<S> {
        Points { x: self.x.load(simd), y: self.y.load(simd) }
    }

    pub fn get(&self, lane: usize) -> Point {
        Point { x: self.x[lane], y: self.y[lane] }
    }

    pub fn set(&mut self, lane: usize, point: Point) {
        (self.x[lane], self.y[lane]) = (point.x, point.y);
    }
}

/// A point for each lane, in registers.
#[derive(Clone, Copy)]
pub struct Points<S: Simd> {
    pub x: i32x16<S>,
    pub y: i32x16<S>,
}

impl<S: Simd> Points<S> {
    /// `self` in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn or_else(self, mask: mask32x16<S>, other: Self) -> Self {
        Self { x: mask.select(self.x, other.x), y: mask.select(self.y, other.y) }
    }

    /// Each axis divided by `2^bits`, rounded down.
    #[inline(always)]
    pub fn shifted(self, bits: u32) -> Self {
        Self { x: self.x >> bits, y: self.y >> bits }
    }

    /// The low 16 bits of x and then of y, in one word.
    #[inline(always)]
    pub fn packed(self) -> i32x16<S> {
        self.x & 0xffff | self.y << 16
    }

    /// Whether a vector of any size is shorter than `length`, which is below 2¹⁵.
    #[inline(always)]
    pub fn shorter_than(self, length: i32) -> mask32x16<S> {
        let capped = self.x.abs().min(length) | self.y.abs().min(length) << 16;
        dot2(capped, capped).simd_lt(length * length)
    }
}

impl<S: Simd> Add for Points<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd> Sub for Points<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

/// The dot product of two [packed](Points::packed) vectors.
#[inline(always)]
pub fn dot2<S: Simd>(a: i32x16<S>, b: i32x16<S>) -> i32x16<S> {
    a.bitcast::<i16x32<S>>().pairwise_dot_product(b.bitcast::<i16x32<S>>())
}

/// Values in 0..=255, as bytes.
#[inline(always)]
pub fn to_bytes<S: Simd>(values: i32x16<S>) -> u8x16<S> {
    let (low, high) = values.cast_unsigned().split();
    let (low, high) = low.relaxed_narrow(high).split();
    low.relaxed_narrow(high)
}

/// `value / 2^bits`, rounded to the nearest.
#[inline(always)]
pub fn round_shift<S: Simd>(value: i32x16<S>, bits: u32) -> i32x16<S> {
    (value + (1 << bits >> 1)) >> bits
}

/// The square root rounded down. It is exact below 2²⁴, and may be one out above.
#[inline(always)]
pub fn floor_sqrt<S: Simd>(value: i32x16<S>) -> i32x16<S> {
    value.to_float::<f32x16<S>>().sqrt().to_int()
}

/// The square root of a value below 2³⁰, rounded to the nearest.
///
/// The estimate is one out only beside a whole root, where it still is the answer or one less.
#[inline(always)]
pub fn round_sqrt<S: Simd>(value: i32x16<S>) -> i32x16<S> {
    let estimate = floor_sqrt(value);
    estimate - (dot2(estimate, estimate) + estimate).simd_lt(value).to_vector()
}

/// `dividend / divisor` rounded to the nearest, for a quotient below 2²⁰ and by the same argument.
#[inline(always)]
pub fn round_div<S: Simd>(dividend: i32, divisor: i32x16<S>) -> i32x16<S> {
    let quotient =
        f32x16::splat(divisor.token(), dividend as f32) / divisor.to_float::<f32x16<S>>();
    let estimate: i32x16<S> = quotient.to_int();
    estimate - (estimate * divisor + (divisor >> 1)).simd_lt(dividend).to_vector()
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn roots_through_floats_are_exact_at_every_step() {
        dispatch!(Level::new(), simd => for root in 1..1 << 15 {
            let square: i32 = root * root;
            let near = |centre: i32| i32x16::from_fn(simd, |lane| (centre + lane as i32 - 8).max(0));
            for values in [near(square), near(square + root)] {
                let rounded = values.map(|value| f64::from(value).sqrt().round() as i32);
                assert_eq!(*round_sqrt(values), rounded);
                if root < 1 << 12 {
                    assert_eq!(*floor_sqrt(values), values.map(i32::isqrt));
                }
            }
        });
    }

    #[test]
    fn division_through_floats_is_exact() {
        let dividend = crate::arena::units::GAP << 16;
        dispatch!(Level::new(), simd => for first in (1 << 10..1 << 15).step_by(LANES) {
            let divisors = i32x16::from_fn(simd, |lane| first + lane as i32);
            let expected = divisors.map(|divisor| (dividend + (divisor - 1) / 2) / divisor);
            assert_eq!(*round_div(dividend, divisors), expected);
        });
    }
}
