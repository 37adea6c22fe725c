//! Seeing nibbles and segments. Most are behind the head or out of sight, so a cheap test sifts them
//! first, and only those that pass are given sectors, in full vectors.

use std::ops::Range;

use fearless_simd::{i32x16, mask32x16, prelude::*};

use super::block::Block;
use super::genome::SECTORS;
use super::lanes::{LANES, LaneSet, Points, Row, dot2, floor_sqrt, lanes_of};
use super::vision::{DISTANCE_SHIFT, KIND_BITS, Kind, Optics};

/// Offsets are clamped to this, which is out of sight.
pub const MAX_OFFSET: i32 = i16::MAX as i32;
/// Stands in for a zero offset: it points along +x, and its distance rounds to nothing.
pub const ZERO_OFFSET: i32 = (1 << DISTANCE_SHIFT) - 1;
/// Bits dropped from an offset rotated into the head's frame, to leave room for a tangent.
pub const FRAME_SHIFT: u32 = 10;
pub const TANGENT_BITS: u32 = 11;
pub const TAN_15: i32 = 549;
pub const TAN_30: i32 = 1182;
/// How many rows of objects are sifted at a time.
const ROWS: usize = 32;
const PLACES: usize = ROWS * LANES;
/// More than rounding can take from the dot product of a very near object and a direction.
const SLACK: i32 = 1 << (FRAME_SHIFT + 2);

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

/// The objects that may be in view, from any lanes, with no gaps between them.
#[derive(Default)]
pub struct Shortlist {
    len: usize,
    /// Their [offsets], and then their sightings.
    offsets: [Row; ROWS],
    /// Their snakes' entries in the table of cosines and sines.
    facings: [Row; ROWS],
    /// Their places among the rows, and then among the sectors.
    places: [Row; ROWS],
}

impl Shortlist {
    /// The greatest sighting of an object, by lane and then by sector.
    #[inline(always)]
    pub fn sightings<S: Simd>(&mut self, simd: S, block: &Block, optics: Optics) -> [Row; LANES] {
        let (mut greatest, rows) = ([Row::default(); LANES], object_rows(block));
        for first in (0..rows).step_by(ROWS) {
            self.sift(simd, block, optics, first..rows.min(first + ROWS));
            self.locate(simd, optics, block.nibbles.len().saturating_sub(first) * LANES);
            let greatest: &mut [i32; LANES * SECTORS] = bytemuck::cast_mut(&mut greatest);
            let sightings = &flat(&mut self.offsets)[..self.len];
            for (&sighting, &mut place) in sightings.iter().zip(flat(&mut self.places)) {
                let sector = &mut greatest[place as usize % (LANES * SECTORS)];
                *sector = sighting.max(*sector);
            }
        }
        greatest
    }

    #[inline(always)]
    fn sift<S: Simd>(&mut self, simd: S, block: &Block, optics: Optics, rows: Range<usize>) {
        let (field, words) = (WideField::around(block.facing.load(simd)), rows.len().div_ceil(4));
        let limit = (optics.sight * optics.sight) << (2 * DISTANCE_SHIFT);
        let mut kept: [LaneSet; ROWS] = [0; _];
        for ((row, all), kept) in rows.zip(&mut self.offsets).zip(&mut kept) {
            let offset = offsets(simd, block, &optics, row);
            *kept = lanes_of(field.holds(offset) & dot2(offset, offset).simd_lt(limit));
            *all = Row::of(offset);
        }
        let [offsets, facings, places] =
            [&mut self.offsets, &mut self.facings, &mut self.places].map(flat);
        let mut len = 0;
        // The end of a loop over bits is mispredicted, so each takes four rows.
        for (word, four) in kept.as_chunks::<4>().0[..words].iter().enumerate() {
            let mut set = four.iter().rfold(0, |set, &row| set << LANES | u64::from(row));
            while set != 0 {
                let place = 4 * LANES * word + set.trailing_zeros() as usize;
                offsets[len % PLACES] = offsets[place % PLACES];
                facings[len % PLACES] = block.facing[place % LANES];
                places[len % PLACES] = place as i32;
                (len, set) = (len + 1, set & (set - 1));
            }
        }
        self.len = len;
    }

    /// Finds their sightings and their sectors. So many of the first places are those of nibbles.
    #[inline(always)]
    fn locate<S: Simd>(&mut self, simd: S, optics: Optics, nibbles: usize) {
        let rows = self.offsets.iter_mut().zip(&mut self.places).zip(&self.facings);
        for ((offsets, places), facings) in rows.take(self.len.div_ceil(LANES)) {
            let (offset, place) = (offsets.load(simd), places.load(simd));
            let offset = offset | offset.simd_eq(0).to_vector() & ZERO_OFFSET;
            let (sector, in_field) = sector_of(offset, facings.load(simd));
            let distance = floor_sqrt(dot2(offset, offset) >> (2 * DISTANCE_SHIFT));
            let kind = place.simd_lt(nibbles as i32).select(
                i32x16::splat(simd, Kind::Nibble as i32),
                i32x16::splat(simd, Kind::Body as i32),
            );
            *offsets =
                Row::of(((optics.sight - distance) << KIND_BITS | kind) & in_field.to_vector());
            *places = Row::of((place * SECTORS as i32) | sector & (SECTORS as i32 - 1));
        }
    }
}

#[inline(always)]
fn flat(rows: &mut [Row; ROWS]) -> &mut [i32; PLACES] {
    bytemuck::cast_mut(rows)
}

/// The sector that holds a packed offset from a head that faces some way, and whether any does.
///
/// In the head's frame, it is folded into the first 45°, where two tangents part three wedges, and unfolded.
#[inline(always)]
fn sector_of<S: Simd>(offset: i32x16<S>, facing: i32x16<S>) -> (i32x16<S>, mask32x16<S>) {
    let sideways = Points { x: -(facing >> 16), y: facing }.packed();
    let (ahead, aside) = (dot2(offset, facing), dot2(offset, sideways));
    let (along, across) = (ahead.abs() >> FRAME_SHIFT, aside.abs() >> FRAME_SHIFT);
    let (rise, run) = (along.min(across) << TANGENT_BITS, along.max(across));
    let wedge = -(rise.simd_gt(run * TAN_15).to_vector() + rise.simd_gt(run * TAN_30).to_vector());
    let wedge = across.simd_gt(along).select(5 - wedge, wedge);
    let wedge = ahead.simd_lt(0).select(11 - wedge, wedge);
    (wedge ^ aside >> 31 & (SECTORS as i32 - 1), wedge.simd_lt(SECTORS as i32 / 2))
}

/// A little more than the field of view: the half planes around the bearings of ±32°, which reach to ±122°.
struct WideField<S: Simd>([i32x16<S>; 2]);

impl<S: Simd> WideField<S> {
    #[inline(always)]
    fn around(facing: i32x16<S>) -> Self {
        let (cos, sin) = (facing << 16 >> 16, facing >> 16);
        Self([
            Points { x: cos * 8 - sin * 5, y: sin * 8 + cos * 5 }.shifted(4).packed(),
            Points { x: cos * 8 + sin * 5, y: sin * 8 - cos * 5 }.shifted(4).packed(),
        ])
    }

    #[inline(always)]
    fn holds(&self, offset: i32x16<S>) -> mask32x16<S> {
        dot2(offset, self.0[0]).max(dot2(offset, self.0[1])).simd_gt(-SLACK)
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;
    use crate::arena::tables::TABLES;

    #[test]
    fn sifting_keeps_all_that_is_in_the_field_and_little_else() {
        let mut counts = [0; 2];
        dispatch!(Level::new(), simd => for facings in TABLES.facing.as_chunks::<LANES>().0 {
            let facing = i32x16::load_array_ref(simd, facings);
            for (place, scale) in (0..41 * 41).flat_map(|place| [(place, 1), (place, 1100)]) {
                let [x, y] = [place % 41, place / 41].map(|axis| i32x16::splat(simd, (axis - 20) * scale));
                let offset = Points { x, y }.packed();
                let in_field = lanes_of(sector_of(offset, facing).1);
                let kept = lanes_of(WideField::around(facing).holds(offset));
                assert_eq!(in_field & !kept, 0, "{place}, {scale}");
                counts = [counts[0] + in_field.count_ones(), counts[1] + kept.count_ones()];
            }
        });
        assert!(f64::from(counts[1]) < 1.03 * f64::from(counts[0]), "{counts:?}");
    }
}
