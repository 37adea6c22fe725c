//! What a snake sees, and the units that it is worked out in.

use fearless_simd::{f32x16, i32x16, prelude::*};

use super::genome::{INPUTS, SECTORS};
use super::lanes::to_bytes;
use super::tables::{FULL_LEVEL, WEDGES};
use super::units::PIXEL;

pub const KIND_BITS: u32 = 2;
/// A unit of distance is `2^DISTANCE_SHIFT` units of offset.
pub const DISTANCE_SHIFT: u32 = 3;
/// The greatest sight in units of distance. Its square is exact in an `f32`.
const MAX_SIGHT: i32 = (1 << 12) - 1;
pub const LEVEL_BITS: u32 = 16;
/// A wall looks this many pixels nearer than it is.
const WALL_INSET: f64 = 9.5;

/// What a sector can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// The edge of the arena.
    Wall,
    /// One of the snake's own segments.
    Body,
    /// Food.
    Nibble,
}

impl Kind {
    /// In the order of the network's inputs.
    pub const ALL: [Self; 3] = [Self::Wall, Self::Body, Self::Nibble];
}

/// What one snake sees. Sector k < 8 starts 15k° past the heading, and 15 − k is its mirror image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Vision {
    pub(super) levels: [u8; SECTORS],
    pub(super) kinds: [u8; SECTORS],
}

impl Vision {
    /// What a sector sees, and how near: 255 on the head, and 0 at the limit of sight.
    pub fn sector(&self, sector: usize) -> Option<(Kind, u8)> {
        let level = self.levels[sector];
        (level > 0).then(|| (Kind::ALL[usize::from(self.kinds[sector])], level))
    }

    /// The bearings from the heading that a sector covers, in radians.
    pub(crate) fn bearings(sector: usize) -> std::ops::Range<f64> {
        let wedge = (sector ^ (SECTORS / 2)) as f64 - (SECTORS / 2) as f64;
        let width = std::f64::consts::TAU / WEDGES as f64;
        wedge * width..(wedge + 1.0) * width
    }

    /// Makes a sector see something.
    pub fn set_sector(&mut self, sector: usize, kind: Kind, level: u8) {
        (self.kinds[sector], self.levels[sector]) = (kind as u8, level);
    }

    /// The network's inputs, in 0..=255.
    pub fn inputs(&self) -> [u8; INPUTS] {
        let mut inputs = [0; INPUTS];
        for sector in 0..SECTORS {
            inputs[usize::from(self.kinds[sector]) * SECTORS + sector] = self.levels[sector];
        }
        inputs
    }

    /// The reverse of [`Self::write_observation`]. A sector sees only the greatest of its three inputs.
    #[inline(always)]
    pub(super) fn of_observation<S: Simd>(simd: S, observation: &[f32; INPUTS]) -> Self {
        let mut sightings = i32x16::splat(simd, 0);
        for (kind, inputs) in (0..).zip(observation.as_chunks::<SECTORS>().0) {
            let levels =
                f32x16::load_array_ref(simd, inputs).min(1.0).max(0.0) * FULL_LEVEL as f32 + 0.5;
            sightings = sightings.max(levels.to_int::<i32x16<S>>() << KIND_BITS | kind);
        }
        let (levels, kinds) = (sightings >> KIND_BITS, sightings & ((1 << KIND_BITS) - 1));
        Self { levels: to_bytes(levels).to_array(), kinds: to_bytes(kinds).to_array() }
    }

    /// The same inputs, in 0..=1.
    #[inline(always)]
    pub fn write_observation(&self, observation: &mut [f32; INPUTS]) {
        let levels = self.levels.map(|level| f32::from(level) / FULL_LEVEL as f32);
        for (kind, inputs) in (0..).zip(observation.as_chunks_mut::<SECTORS>().0) {
            for sector in 0..SECTORS {
                inputs[sector] = if self.kinds[sector] == kind { levels[sector] } else { 0.0 };
            }
        }
    }
}

/// The units of vision. They scale with the sight, so that an offset in view always fits 16 bits.
#[derive(Clone, Copy, Debug)]
pub struct Optics {
    /// A unit of offset is `2^offset_shift` subpixels.
    pub offset_shift: u32,
    /// In units of distance.
    pub sight: i32,
    /// In units of distance.
    pub wall_inset: i32,
    /// Turns a nearness into a level, with [`LEVEL_BITS`] fraction bits.
    pub level_scale: i32,
}

impl Optics {
    pub fn new(sight_pixels: f64) -> Self {
        let distance = |pixels: f64, shift: u32| {
            (pixels * f64::from(PIXEL) / f64::from(1 << (shift + DISTANCE_SHIFT))).round() as i32
        };
        let mut offset_shift = 0;
        while distance(sight_pixels, offset_shift) > MAX_SIGHT {
            offset_shift += 1;
        }
        let sight = distance(sight_pixels, offset_shift);
        Self {
            offset_shift,
            sight,
            wall_inset: distance(WALL_INSET, offset_shift),
            level_scale: (FULL_LEVEL << LEVEL_BITS) / sight,
        }
    }
}
