//! Vision: the nearest thing in each of 16 sectors. With `objects.rs`, it is the twin of `shaders/sense.wgsl`.
//!
//! Each thing in view makes a *sighting*, `nearness << KIND_BITS | kind`, and a sector keeps its
//! greatest. So the nearest wins, and on a tie a nibble beats a segment, which beats a wall.

use fearless_simd::{Level, dispatch, f32x16, i32x16, mask32x16, prelude::*, u32x8, u32x16};

use super::block::Block;
use super::genome::{INPUTS, SECTORS};
use super::lanes::{LANES, Points, Row, dot2, each_lane, round_shift, to_bytes};
use super::objects::Shortlist;
use super::physics::Physics;
use super::tables::{FULL_LEVEL, PHASE_BITS, PHASES, SECANT_BITS, SECANT_ROW, TABLES, WEDGES};
use super::units::PIXEL;

pub const KIND_BITS: u32 = 2;
/// A unit of distance is `2^DISTANCE_SHIFT` units of offset.
pub const DISTANCE_SHIFT: u32 = 3;
/// The greatest sight in units of distance. Its square is exact in an `f32`.
const MAX_SIGHT: i32 = (1 << 12) - 1;
/// Offsets are clamped to this, which is out of sight.
pub const MAX_OFFSET: i32 = i16::MAX as i32;
/// Stands in for a zero offset: it points along +x, and its distance rounds to nothing.
pub const ZERO_OFFSET: i32 = (1 << DISTANCE_SHIFT) - 1;
/// Bits dropped from an offset rotated into the head's frame, to leave room for a tangent.
pub const FRAME_SHIFT: u32 = 10;
pub const TANGENT_BITS: u32 = 11;
pub const TAN_15: i32 = 549;
pub const TAN_30: i32 = 1182;
/// Bits that the distance to a wall keeps below the unit of distance, until it is scaled.
pub const WALL_BITS: u32 = 2;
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

/// Scratch space for one block, and what its snakes saw.
#[derive(Default)]
pub struct Sensors {
    shortlist: Shortlist,
    pub visions: [Vision; LANES],
}

/// Rows of objects that a block's snakes might see: the nibbles, and then the body from the neck.
pub fn object_rows(block: &Block) -> usize {
    block.nibbles.len() + block.segments.len() - 1
}

/// One row of objects, as packed offsets from each head. Where a lane has none, it is out of sight.
#[inline(always)]
pub fn offsets<S: Simd>(simd: S, block: &Block, optics: &Optics, row: usize) -> i32x16<S> {
    let (objects, segment) = match block.nibbles.get(row) {
        Some(nibble) => (&nibble.position, 0),
        None => (&block.segments[row + 1 - block.nibbles.len()], row + 1 - block.nibbles.len()),
    };
    let offset = (objects.load(simd) - block.heads().load(simd)).shifted(optics.offset_shift);
    let clamped = Points {
        x: offset.x.max(-MAX_OFFSET).min(MAX_OFFSET),
        y: offset.y.max(-MAX_OFFSET).min(MAX_OFFSET),
    };
    let exists = block.length.load(simd).simd_gt(segment as i32);
    exists.select(clamped.packed(), i32x16::splat(simd, MAX_OFFSET))
}

/// Fills in the vision of each living snake.
pub fn sense(level: Level, block: &Block, physics: &Physics, sensors: &mut Sensors) {
    dispatch!(level, simd => sense_with(simd, block, physics, sensors));
}

#[inline(always)]
fn sense_with<S: Simd>(simd: S, block: &Block, physics: &Physics, sensors: &mut Sensors) {
    let optics = &physics.optics;
    let objects = sensors.shortlist.sightings(simd, block, *optics);
    let walls = Walls::around(simd, block, physics);
    let secants = &TABLES.secants;
    for lane in each_lane(block.living) {
        let sightings = walls.sightings(simd, lane, secants, optics).max(objects[lane].load(simd));
        sensors.visions[lane] = Vision {
            levels: to_bytes(level_of(sightings, optics)).to_array(),
            kinds: to_bytes(sightings & ((1 << KIND_BITS) - 1)).to_array(),
        };
    }
}

/// The sector that holds a packed offset from a head that faces some way, and whether any does.
///
/// In the head's frame, it is folded into the first 45°, where two tangents part three wedges, and unfolded.
#[inline(always)]
pub fn sector_of<S: Simd>(offset: i32x16<S>, facing: i32x16<S>) -> (i32x16<S>, mask32x16<S>) {
    let sideways = Points { x: -(facing >> 16), y: facing }.packed();
    let (ahead, aside) = (dot2(offset, facing), dot2(offset, sideways));
    let (along, across) = (ahead.abs() >> FRAME_SHIFT, aside.abs() >> FRAME_SHIFT);
    let (rise, run) = (along.min(across) << TANGENT_BITS, along.max(across));
    let wedge = -(rise.simd_gt(run * TAN_15).to_vector() + rise.simd_gt(run * TAN_30).to_vector());
    let wedge = across.simd_gt(along).select(5 - wedge, wedge);
    let wedge = ahead.simd_lt(0).select(11 - wedge, wedge);
    (wedge ^ aside >> 31 & (SECTORS as i32 - 1), wedge.simd_lt(SECTORS as i32 / 2))
}

#[inline(always)]
fn level_of<S: Simd>(sightings: i32x16<S>, optics: &Optics) -> i32x16<S> {
    round_shift((sightings >> KIND_BITS) * optics.level_scale, LEVEL_BITS)
}

/// The four walls as each lane's head faces them, in the order of their normals: +x, +y, −x, −y.
struct Walls {
    /// The distance straight to the wall.
    gap: [Row; 4],
    /// Where the wall's 16 secants start in the table.
    secants: [Row; 4],
}

impl Walls {
    #[inline(always)]
    fn around<S: Simd>(simd: S, block: &Block, physics: &Physics) -> Self {
        let (optics, head) = (&physics.optics, block.heads().load(simd));
        let direction = block.direction.load(simd);
        let row = (direction & (PHASES as i32 - 1)) * SECANT_ROW as i32;
        let gaps = [physics.size.x - head.x, physics.size.y - head.y, head.x, head.y];
        let mut walls = Self { gap: Default::default(), secants: Default::default() };
        for (wall, gap) in gaps.into_iter().enumerate() {
            let gap = gap >> (optics.offset_shift + DISTANCE_SHIFT - WALL_BITS);
            walls.gap[wall] =
                Row::of(gap.max(0).min((optics.sight + optics.wall_inset) << WALL_BITS));
            let wedge = (direction >> PHASE_BITS) - (wall * WEDGES / 4) as i32;
            walls.secants[wall] = Row::of(row + wedge + (wedge >> 31 & WEDGES as i32));
        }
        walls
    }

    /// One snake's sighting of the nearest wall in each sector, or zero.
    #[inline(always)]
    fn sightings<S: Simd>(
        &self,
        simd: S,
        lane: usize,
        secants: &[u32],
        optics: &Optics,
    ) -> i32x16<S> {
        let mut nearest = u32x16::splat(simd, u32::MAX);
        for wall in 0..4 {
            let (left, right) = secants[self.secants[wall][lane] as u32 as usize..][..SECTORS]
                .split_at(SECTORS / 2);
            let by_sector = u32x8::from_slice(simd, right).combine(u32x8::from_slice(simd, left));
            nearest = nearest.min(by_sector * self.gap[wall][lane] as u32);
        }
        let distance = (nearest >> (SECANT_BITS + WALL_BITS)).cast_signed();
        (optics.sight + optics.wall_inset - distance).max(0).min(optics.sight) << KIND_BITS
    }
}
