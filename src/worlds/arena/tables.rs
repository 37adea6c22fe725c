//! Trigonometry and the logistic, as tables that the CPU and the shaders share.
//!
//! They are built with the `libm` crate, which gives the same bits on every platform.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};

use super::genome::SECTORS;
use super::units::{Heading, Point};
use crate::policy::WEIGHT_UNIT;

/// 15° wedges in a full turn. The sectors are 16 of them.
pub const WEDGES: usize = 24;
/// A wedge spans `2^PHASE_BITS` directions.
pub const PHASE_BITS: u32 = 7;
pub const PHASES: usize = 1 << PHASE_BITS;
/// A direction is a heading rounded to the tables' resolution, about 0.12°.
pub const DIRECTIONS: usize = WEDGES * PHASES;
/// A direction spans `2^DIRECTION_SHIFT` units of heading.
pub const DIRECTION_SHIFT: u32 = (Heading::FULL_TURN as usize / DIRECTIONS).ilog2();
/// Fraction bits of a cosine or sine.
pub const TRIG_BITS: u32 = 14;

/// Fraction bits of a secant.
pub const SECANT_BITS: u32 = 9;
/// Stands for infinity: from a living head, a wall at this secant is past the greatest sight.
const MAX_SECANT: f64 = 256.0;
/// A row of secants repeats its start, so that any 16 wedges in a row are contiguous.
pub const SECANT_ROW: usize = WEDGES + SECTORS;

/// The activation that stands for 1.
pub const FULL_LEVEL: i32 = 255;

/// The logistic's upper half is this many straight pieces, which one byte shuffle can look up.
pub const PIECES: usize = 16;
/// A piece spans `2^PIECE_SHIFT` of a neuron's sum.
pub const PIECE_SHIFT: u32 = 11;
/// Fraction bits of a place within a piece, and of the logistic's value in levels.
pub const LOGISTIC_BITS: u32 = 7;
/// Fraction bits of a piece's rise in levels.
pub const RISE_BITS: u32 = 3;

pub static TABLES: LazyLock<Tables> = LazyLock::new(Tables::new);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Tables {
    /// For each direction, the cosine in the low 16 bits and the sine in the high.
    pub facing: [i32; DIRECTIONS],
    /// For a head that points `wedge · PHASES + phase` past a wall's normal, the 16 entries from
    /// `phase · SECANT_ROW + wedge` are `1 / cos δ` for its sectors, lowest bearing first. δ is
    /// the angle from the normal to the nearest bearing in the sector.
    pub secants: [u32; PHASES * SECANT_ROW],
    /// How far above one half each piece of the logistic starts.
    pub piece_start: [i32; PIECES],
    /// How far each piece rises. It fits a byte.
    pub piece_rise: [i32; PIECES],
}

impl Tables {
    fn new() -> Self {
        let pieces: [_; PIECES] = std::array::from_fn(logistic_piece);
        Self {
            facing: std::array::from_fn(|direction| {
                let (sin, cos) = libm::sincos(radians(direction));
                fixed(sin, TRIG_BITS) << 16 | fixed(cos, TRIG_BITS) & 0xffff
            }),
            secants: std::array::from_fn(|index| {
                let wedge = index % SECANT_ROW + WEDGES - SECTORS / 2;
                secant((wedge * PHASES + index / SECANT_ROW) % DIRECTIONS)
            }),
            piece_start: pieces.map(|(start, _)| start),
            piece_rise: pieces.map(|(_, rise)| rise),
        }
    }

    /// The heading of a vector, to a direction, by bisection. Each axis is at most 2¹⁶.
    pub(super) fn heading_of(&self, Point { x, y }: Point) -> Heading {
        if y == 0 && x >= 0 {
            return Heading(0);
        }
        let half_turn = DIRECTIONS / 2;
        let first = if y < 0 { half_turn } else { 0 };
        let passed = self.facing[first + 1..first + half_turn]
            .partition_point(|&facing| i32::from(facing as i16) * y >= (facing >> 16) * x);
        Heading(((first + passed) as i32) << DIRECTION_SHIFT)
    }
}

/// The direction nearest to a heading.
#[inline(always)]
pub fn direction_of(heading: Heading) -> usize {
    let direction = (heading.0 as usize + (1 << DIRECTION_SHIFT >> 1)) >> DIRECTION_SHIFT;
    if direction < DIRECTIONS { direction } else { 0 }
}

fn radians(directions: usize) -> f64 {
    directions as f64 * TAU / DIRECTIONS as f64
}

fn fixed(value: f64, fraction_bits: u32) -> i32 {
    (value * f64::from(1 << fraction_bits)).round() as i32
}

/// The least secant in the wedge that starts `start` directions past a wall's normal.
fn secant(start: usize) -> u32 {
    let delta = start.min(DIRECTIONS.saturating_sub(start + PHASES));
    let cos = libm::cos(radians(delta)).max(1.0 / MAX_SECANT);
    fixed(1.0 / cos, SECANT_BITS) as u32
}

/// The start and rise of a line through one piece, raised so that its mean error is zero.
fn logistic_piece(piece: usize) -> (i32, i32) {
    let full = f64::from(FULL_LEVEL);
    let above_half = |place: f64| {
        let sum = (piece as f64 + place) * f64::from(1 << PIECE_SHIFT);
        full / (1.0 + libm::exp(-sum / full / f64::from(WEIGHT_UNIT))) - full / 2.0
    };
    let rise = fixed(above_half(1.0) - above_half(0.0), RISE_BITS);
    let mean = (above_half(0.0) + 4.0 * above_half(0.5) + above_half(1.0)) / 6.0;
    let start = mean - f64::from(rise) / f64::from(2 << RISE_BITS);
    (fixed(start, LOGISTIC_BITS).max(0), rise)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heading_of_a_vector_is_its_atan2() {
        for x in (-8000..=8000).step_by(250) {
            for y in (-8000..=8000).step_by(250) {
                let found = TABLES.heading_of(Point { x, y }).radians();
                let error = (found - f64::from(y).atan2(x.into())).rem_euclid(TAU);
                assert!(error.min(TAU - error) < 1.1 * radians(1), "({x}, {y})");
            }
        }
    }
}
