//! Nibbles drift, and bounce short of the walls.

use fearless_simd::prelude::*;

use super::block::Block;
use super::lanes::{Row, round_shift};
use super::physics::Physics;
use super::units::PIXEL;

/// A nibble bounces this far from a wall, in subpixels.
pub const BOUNCE_MARGIN: i32 = 70 * PIXEL;
pub const REBOUND_BITS: u32 = 16;
/// A bounce multiplies the velocity by −0.9.
pub const REBOUND: i32 = -(9 << REBOUND_BITS) / 10;

#[inline(always)]
pub fn drift<S: Simd>(simd: S, block: &mut Block, physics: &Physics) {
    for nibble in &mut block.nibbles {
        drift_axis(simd, &mut nibble.position.x, &mut nibble.velocity.x, physics.size.x);
        drift_axis(simd, &mut nibble.position.y, &mut nibble.velocity.y, physics.size.y);
    }
}

#[inline(always)]
fn drift_axis<S: Simd>(simd: S, position: &mut Row, velocity: &mut Row, size: i32) {
    let speed = velocity.load(simd);
    let moved = position.load(simd) + speed;
    let kept = moved.max(BOUNCE_MARGIN).min(size - BOUNCE_MARGIN);
    *position = Row::of(kept);
    let free = kept.simd_eq(moved);
    if free.any_false() {
        *velocity = Row::of(free.select(speed, round_shift(speed * REBOUND, REBOUND_BITS)));
    }
}
