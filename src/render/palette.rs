//! The world's colours, in sRGB.

use ecolor::{Color32, HsvaGamma};

use crate::arena::Kind;

/// What lies around the arena.
pub const BACKDROP: Color32 = Color32::from_rgb(0x0b, 0x0e, 0x14);
/// The arena's floor.
pub const FLOOR: Color32 = Color32::from_rgb(0x14, 0x19, 0x23);
/// The lines on the floor.
pub const GRID: Color32 = Color32::from_rgb(0x1b, 0x21, 0x2d);
/// The arena's walls.
pub const WALL: Color32 = Color32::from_rgb(0x3a, 0x46, 0x5c);
/// What is best, or hinted at.
pub const GOLD: Color32 = Color32::from_rgb(0xf2, 0xc1, 0x4e);
/// Food.
pub const NIBBLE: Color32 = Color32::from_rgb(0xf4, 0x43, 0x4b);

/// The colour of a sector that sees this.
pub fn seen(kind: Kind) -> Color32 {
    match kind {
        Kind::Wall => Color32::from_rgb(0x62, 0xa0, 0xf5),
        Kind::Body => GOLD,
        Kind::Nibble => NIBBLE,
    }
}

/// The colour of one of a snake's segments, which pales toward the tail.
pub fn segment(hue: f32, index: usize, length: usize) -> Color32 {
    let saturation = 1.0 - index as f32 / (length + 1) as f32;
    // Full saturation glares on a dark floor, and makes a blue snake hard to see.
    HsvaGamma { h: hue, s: 0.9 * saturation, v: 0.92, a: 1.0 }.into()
}
