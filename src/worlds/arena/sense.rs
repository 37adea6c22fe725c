//! Sensing: the nearest thing in each of 16 sectors. With `objects.rs`, it is the twin of `shaders/sense.wgsl`.
//!
//! Each thing in view makes a *sighting*, `nearness << KIND_BITS | kind`, and a sector keeps its
//! greatest. So the nearest wins, and on a tie a nibble beats a segment, which beats a wall.

use fearless_simd::{Level, dispatch, i32x16, prelude::*, u32x8, u32x16};

use super::block::Block;
use super::genome::SECTORS;
use super::lanes::{LANES, Row, each_lane, round_shift, to_bytes};
use super::objects::Shortlist;
use super::physics::Physics;
use super::tables::{PHASE_BITS, PHASES, SECANT_BITS, SECANT_ROW, TABLES, WEDGES};
use super::vision::{DISTANCE_SHIFT, KIND_BITS, LEVEL_BITS, Optics, Vision};

/// Bits that the distance to a wall keeps below the unit of distance, until it is scaled.
pub const WALL_BITS: u32 = 2;

/// Scratch space for one block, and what its snakes saw.
#[derive(Default)]
pub struct Sensors {
    shortlist: Shortlist,
    pub visions: [Vision; LANES],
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
