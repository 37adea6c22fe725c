//! The colours that worlds share, in sRGB.

use egui::ecolor::{Color32, HsvaGamma};

/// What lies around a world.
pub const BACKDROP: Color32 = Color32::from_rgb(0x0b, 0x0e, 0x14);
/// A floor.
pub const FLOOR: Color32 = Color32::from_rgb(0x14, 0x19, 0x23);
/// The lines on the floor.
pub const GRID: Color32 = Color32::from_rgb(0x1b, 0x21, 0x2d);
/// Walls.
pub const WALL: Color32 = Color32::from_rgb(0x3a, 0x46, 0x5c);
/// What is best, or hinted at.
pub const GOLD: Color32 = Color32::from_rgb(0xf2, 0xc1, 0x4e);
/// Food, or danger.
pub const RED: Color32 = Color32::from_rgb(0xf4, 0x43, 0x4b);
/// What is in the way.
pub const BLUE: Color32 = Color32::from_rgb(0x62, 0xa0, 0xf5);

/// A species' place on the colour wheel, in `0..1`. The golden angle keeps near numbers far apart.
pub(crate) fn species_hue(number: u32) -> f32 {
    (f64::from(number) / std::f64::consts::GOLDEN_RATIO).fract() as f32
}

/// The colour of a species.
pub fn species(number: u32) -> Color32 {
    HsvaGamma { h: species_hue(number), s: 0.62, v: 0.9, a: 1.0 }.into()
}
