//! Fixed-point quantities, and the lengths that the rules fix.

use std::f64::consts::TAU;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// One pixel, in the subpixels that positions are kept in.
pub const PIXEL: i32 = 256;
/// The radius of a segment or a nibble, in subpixels.
pub const RADIUS: i32 = 20 * PIXEL;
/// The distance from one segment to the next, in subpixels.
pub(crate) const GAP: i32 = 2 * RADIUS;
/// A head nearer than this to a wall dies, in subpixels.
pub(crate) const WALL_MARGIN: i32 = 24 * PIXEL;
/// A head nearer than this to a nibble eats it, in subpixels.
pub(crate) const REACH: i32 = 30 * PIXEL;
/// A new nibble's greatest speed on each axis, in subpixels.
pub(crate) const MAX_DRIFT: i32 = PIXEL - 1;
/// A snake that has been replaced fades for this long.
pub(crate) const FADE_TICKS: u64 = 300;
/// The score that a nibble gives.
pub(crate) const SCORE_PER_NIBBLE: f64 = 33.0;
/// Ticks in a second of real time.
pub const TICKS_PER_SECOND: u32 = 125;

/// A place or a velocity, in subpixels. x runs right and y runs down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the axes")]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

impl Point {
    /// The nearest point to `[x, y]` pixels.
    pub fn from_pixels(pixels: [f64; 2]) -> Self {
        let [x, y] = pixels.map(|axis| (axis * f64::from(PIXEL)).round() as i32);
        Self { x, y }
    }

    /// `[x, y]` in pixels.
    pub fn pixels(self) -> [f64; 2] {
        [self.x, self.y].map(|axis| f64::from(axis) / f64::from(PIXEL))
    }
}

/// An angle from +x toward +y, in `0..Heading::FULL_TURN`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heading(pub(crate) i32);

impl Heading {
    /// 24 · 2ᵏ, so that a 15° sector is a power of two.
    pub(crate) const FULL_TURN: i32 = 24 << 16;

    /// The nearest heading to an angle of any size.
    pub fn from_radians(radians: f64) -> Self {
        let units = (radians / TAU * f64::from(Self::FULL_TURN)).round() as i64;
        Self(units.rem_euclid(Self::FULL_TURN.into()) as i32)
    }

    /// The angle, in `0..2π`.
    pub fn radians(self) -> f64 {
        f64::from(self.0) / f64::from(Self::FULL_TURN) * TAU
    }
}

/// How hard a snake steers, as a share of its top turn. Positive increases the heading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Turn(pub(crate) i32);

impl Turn {
    pub(crate) const BITS: u32 = 10;
    pub(crate) const FULL: i32 = 1 << Self::BITS;
    /// The size of a turn loses this many bits before it is added to a life's total, so that fits 31.
    pub(crate) const TOTAL_SHIFT: u32 = 3;

    /// Such a total, in ticks at the top turn.
    pub(crate) fn total(turned: u32) -> f32 {
        turned as f32 / (Self::FULL >> Self::TOTAL_SHIFT) as f32
    }

    /// The nearest turn to `share`, which is clamped to −1..1.
    pub fn from_share(share: f64) -> Self {
        Self((share.clamp(-1.0, 1.0) * f64::from(Self::FULL)).round() as i32)
    }

    /// The turn, in −1..1.
    pub fn share(self) -> f64 {
        f64::from(self.0) / f64::from(Self::FULL)
    }
}

/// Health, in hundred-thousandths of a point, so that decimal rules are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Health(pub(crate) i32);

impl Health {
    pub(crate) const POINT: i32 = 100_000;

    /// The nearest health to `points`.
    pub fn from_points(points: f64) -> Self {
        Self((points * f64::from(Self::POINT)).round() as i32)
    }

    /// The health, in the points that the rules speak of.
    pub fn points(self) -> f64 {
        f64::from(self.0) / f64::from(Self::POINT)
    }
}
