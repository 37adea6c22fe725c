//! The optional rule that gives segments momentum. Velocities are in fine units of a subpixel.
//! `drag` in `shaders/motion.wgsl` is its twin.

use fearless_simd::{i32x16, mask32x16, prelude::*};

use super::lanes::{PointRow, Points, round_shift};
use super::units::PIXEL;

/// A velocity has this many bits below the subpixel.
pub const FINE_BITS: u32 = 10;
/// The shares that follow have this many binary places.
pub const SHARE_BITS: u32 = 10;
/// 1/1280 of a segment's lag, in fine units, is added to its velocity.
pub const SPRING: i32 = (1 << (FINE_BITS + SHARE_BITS)) / 1280;
/// It closes 0.6 of its lag, and is carried along by 0.24 of its leader's velocity.
pub const CLOSING: i32 = share(0.6);
pub const CARRYING: i32 = share(0.24);
/// Far above what a body reaches, and low enough that no product overflows.
pub const MAX_LAG: i32 = 4096 * PIXEL;
pub const MAX_SPEED: i32 = (64 * PIXEL) << FINE_BITS;

const fn share(share: f64) -> i32 {
    (share * (1 << SHARE_BITS) as f64).round() as i32
}

/// The velocity of a head that advanced by `stride`.
#[inline(always)]
pub fn velocity_of<S: Simd>(stride: Points<S>) -> Points<S> {
    Points { x: stride.x << FINE_BITS, y: stride.y << FINE_BITS }
}

/// Where a segment goes, in place of straight `to` its spot. `velocities` are its leader's and its own.
#[inline(always)]
pub fn swing<S: Simd>(
    from: Points<S>,
    to: Points<S>,
    velocities: &mut [PointRow],
    moving: mask32x16<S>,
) -> Points<S> {
    let simd = moving.token();
    let (lag, leading, own) = (to - from, velocities[0].load(simd), velocities[1].load(simd));
    let (step_x, x) = swing_axis(lag.x, leading.x, own.x);
    let (step_y, y) = swing_axis(lag.y, leading.y, own.y);
    velocities[1] = PointRow::of(Points { x, y }.or_else(moving, own));
    from + Points { x: step_x, y: step_y }
}

/// The step, and the new velocity.
#[inline(always)]
fn swing_axis<S: Simd>(
    lag: i32x16<S>,
    leading: i32x16<S>,
    own: i32x16<S>,
) -> (i32x16<S>, i32x16<S>) {
    let lag = lag.max(-MAX_LAG).min(MAX_LAG);
    let velocity = (own + round_shift(lag * SPRING, SHARE_BITS)).max(-MAX_SPEED).min(MAX_SPEED);
    let drawn = lag * CLOSING + round_shift(leading, FINE_BITS) * CARRYING;
    (round_shift(drawn, SHARE_BITS) + round_shift(velocity, FINE_BITS), velocity)
}
