//! Steering, segment physics and hunger, with one snake in each lane. The twin of
//! `shaders/motion.wgsl`.

use fearless_simd::{mask32x16, prelude::*};

use super::block::Block;
use super::inertia;
use super::lanes::{
    LANES, PointRow, Points, Row, dot2, lanes_of, round_div, round_shift, round_sqrt,
};
use super::overlap::{CLEARANCE, OverlapTest};
use super::physics::{Physics, STRIDE_BITS};
use super::tables::{TABLES, TRIG_BITS};
use super::units::{GAP, Heading, REACH, Turn, WALL_MARGIN};

/// How many blocks move together. Each segment waits for the square root and the division of the one
/// before it, and the other blocks' segments fill that wait.
pub const INTERLEAVED: usize = 2;
/// Through rounding, a segment can move this many subpixels further than the one before it.
const SLIP: i32 = 4;

/// Plays a tick from the blocks' turns, up to the meals and deaths, which it only marks.
///
/// Segments hardly ever overlap. So it measures how near they are, and until they could have closed
/// that distance, it only pulls them.
#[inline(always)]
pub fn advance<S: Simd>(
    simd: S,
    blocks: &mut [Block],
    physics: &Physics,
    overlap: &mut OverlapTest,
) {
    for block in &mut *blocks {
        move_heads(simd, block, physics);
    }
    let mut placed = 1;
    if let Some(blocks) = blocks.as_mut_array::<INTERLEAVED>()
        && blocks.iter().all(|block| block.clear_ticks > 0)
    {
        placed = blocks.iter().map(|block| block.segments.len()).fold(usize::MAX, usize::min);
        pull(simd, blocks.each_mut().map(|block| &mut block.segments[..placed]));
    }
    for block in blocks {
        if physics.rules().inertia {
            block.hit_itself = lanes_of(follow::<_, true>(simd, block, overlap));
        } else {
            match block.clear_ticks {
                0 => block.hit_itself = lanes_of(follow::<_, false>(simd, block, overlap)),
                _ => pull(simd, [&mut block.segments[placed - 1..]]),
            }
            block.clear_ticks = match block.clear_ticks {
                ..=1 => clear_ticks(simd, block, overlap),
                ticks => ticks - 1,
            };
        }
        mark_events(simd, block, physics);
    }
}

#[inline(always)]
fn move_heads<S: Simd>(simd: S, block: &mut Block, physics: &Physics) {
    steer(simd, block);
    let head = block.heads().load(simd);
    let clearance = head.x.min(physics.size.x - head.x).min(head.y.min(physics.size.y - head.y));
    (block.hit_wall, block.hit_itself) = (lanes_of(clearance.simd_lt(WALL_MARGIN)), 0);
    let stride = stride(simd, block);
    block.segments[0] = PointRow::of(head + stride);
    if let Some(velocity) = block.velocities.first_mut() {
        *velocity = PointRow::of(inertia::velocity_of(stride));
    }
}

/// Ages the snakes, and marks those that may have eaten or died.
#[inline(always)]
fn mark_events<S: Simd>(simd: S, block: &mut Block, physics: &Physics) {
    let health = block.health.load(simd) - physics.hunger.0;
    let age = block.age.load(simd) + 1;
    (block.health, block.age) = (Row::of(health), Row::of(age));
    let head = block.heads().load(simd);
    let mut eventful = health.simd_le(0) | age.simd_ge(physics.rules().max_ticks as i32);
    for nibble in &block.nibbles {
        eventful |= (nibble.position.load(simd) - head).shorter_than(REACH);
    }
    block.eventful = (lanes_of(eventful) | block.hit_wall | block.hit_itself) & block.living;
}

#[inline(always)]
fn steer<S: Simd>(simd: S, block: &mut Block) {
    let gain = round_shift(block.turn.load(simd) * block.agility.load(simd), Turn::BITS);
    let size = round_shift(block.turn.load(simd).abs(), Turn::TOTAL_SHIFT);
    block.turned = Row::of(block.turned.load(simd) + size);
    let heading = block.heading.load(simd) + gain;
    let under = heading.simd_lt(0).to_vector() & Heading::FULL_TURN;
    let over = heading.simd_ge(Heading::FULL_TURN).to_vector() & Heading::FULL_TURN;
    block.heading = Row::of(heading + under - over);
    let tables = &*TABLES;
    for lane in 0..LANES {
        block.aim(lane, tables);
    }
}

/// Each head's advance in this tick.
#[inline(always)]
fn stride<S: Simd>(simd: S, block: &Block) -> Points<S> {
    let (facing, stride) = (block.facing.load(simd), block.stride.load(simd));
    Points {
        x: round_shift((facing << 16 >> 16) * stride, TRIG_BITS + STRIDE_BITS),
        y: round_shift((facing >> 16) * stride, TRIG_BITS + STRIDE_BITS),
    }
}

/// Pulls each segment to a gap from the one before it, in bodies of as many rows. Each must have been a
/// gap from it, and must move by no more than half of [`CLEARANCE`], so that the lags are in range.
#[inline(always)]
fn pull<S: Simd, const N: usize>(simd: S, mut bodies: [&mut [PointRow]; N]) {
    const { assert!((GAP - CLEARANCE / 2) as i64 * 1000 > 1415 * MIN_AXIS as i64) };
    let mut leaders = [PointRow::default().load(simd); N];
    for (leader, body) in leaders.iter_mut().zip(&bodies) {
        *leader = body[0].load(simd);
    }
    for index in 1..bodies[0].len() {
        let mut lags = leaders;
        for (lag, body) in lags.iter_mut().zip(&bodies) {
            *lag = body[index].load(simd) - *lag;
        }
        for ((leader, gap), body) in leaders.iter_mut().zip(normalised(lags)).zip(&mut bodies) {
            *leader = *leader + gap;
            body[index] = PointRow::of(*leader);
        }
    }
}

/// Drags each segment after the one before it. Returns the lanes whose body touched their head.
#[inline(always)]
fn follow<S: Simd, const INERTIA: bool>(
    simd: S,
    block: &mut Block,
    overlap: &mut OverlapTest,
) -> mask32x16<S> {
    let (segments, length) = (&mut block.segments[..], block.length.load(simd));
    let mut touched = mask32x16::splat(simd, false);
    let mut leader = segments[0].load(simd);
    for index in 1..segments.len() {
        let moving = length.simd_gt(index as i32) & !touched;
        let was = segments[index].load(simd);
        let mut at = leader + to_gap(was - leader, moving);

        if INERTIA {
            at = inertia::swing(was, at, &mut block.velocities[index - 1..=index], moving);
        }

        overlap.record(index - 1, leader);
        let is_crowded = overlap.may_overlap(index - 1, at, moving);
        if is_crowded || INERTIA {
            let touching;
            (at, touching) = untangle::<_, INERTIA>(at, &segments[..index], is_crowded, moving);
            touched |= touching;
        }
        segments[index] = PointRow::of(at.or_else(moving, was));
        leader = at;
    }
    touched
}

/// For how many ticks no segment can come to overlap another, if each is now a gap from its leader or touches another.
#[inline(always)]
fn clear_ticks<S: Simd>(simd: S, block: &Block, overlap: &mut OverlapTest) -> i32 {
    let length = block.length.load(simd);
    let strides = block.stride.load(simd) & length.simd_gt(1).to_vector();
    let furthest = (strides.reduce_max() >> STRIDE_BITS) + SLIP * block.segments.len() as i32;
    overlap.clearance(&block.segments, length) / (2 * furthest)
}

/// Pushes a segment out of each one `ahead` of it in turn; unless it is crowded, only its leader can
/// be in the way. Returns where that leaves it, and the lanes in which it touched the head, before or after.
#[inline(always)]
fn untangle<S: Simd, const INERTIA: bool>(
    mut at: Points<S>,
    ahead: &[PointRow],
    is_crowded: bool,
    moving: mask32x16<S>,
) -> (Points<S>, mask32x16<S>) {
    let (simd, leader) = (at.x.token(), ahead.len() - 1);
    let head = ahead[0].load(simd);
    let [mut touched, mut pushed] = [mask32x16::splat(simd, false); 2];
    if is_crowded {
        touched = (at - head).shorter_than(GAP) & moving;
        for other in &ahead[1..leader] {
            pushed |= push_out(&mut at, other.load(simd), moving & !touched);
        }
    }
    // Without inertia, a segment is a gap from its leader, but for rounding, until it is pushed.
    let loose = if INERTIA { moving & !touched } else { pushed };
    pushed |= push_out(&mut at, ahead[leader].load(simd), loose);
    let is_neck = leader == 0;
    (at, if is_neck { touched } else { touched | (at - head).shorter_than(GAP) & pushed })
}

/// Pushes a segment straight out to a gap from `other`. Returns which of the `lanes` needed that.
#[inline(always)]
fn push_out<S: Simd>(at: &mut Points<S>, other: Points<S>, lanes: mask32x16<S>) -> mask32x16<S> {
    let overlapping = (*at - other).shorter_than(GAP) & lanes;
    if overlapping.any_true() {
        *at = (other + to_gap(*at - other, overlapping)).or_else(overlapping, *at);
    }
    overlapping
}

/// A vector whose longer axis is in this range is normalised with 13 bits of precision or more,
/// and without overflow. The gap between segments nearly always is.
pub const MIN_AXIS: i32 = 1 << 12;
pub const MAX_AXIS: i32 = 20_000;
pub const SCALE_BITS: u32 = 16;

/// The vector of length [`GAP`] along `vector`, in the `wanted` lanes. Zero points along +x.
#[inline(always)]
fn to_gap<S: Simd>(mut vector: Points<S>, wanted: mask32x16<S>) -> Points<S> {
    loop {
        let axis = vector.x.unsigned_abs().max(vector.y.unsigned_abs());
        let (small, large) = (axis.simd_lt(MIN_AXIS as u32), axis.simd_gt(MAX_AXIS as u32));
        if !((small | large) & wanted).any_true() {
            return normalised([vector])[0];
        }
        vector.x |= axis.simd_eq(0).to_vector() & MIN_AXIS;
        vector = (vector + vector).or_else(small, vector.shifted(1).or_else(large, vector));
    }
}

/// The same, for vectors that are in range. Each slow step is taken for all before the next, so that they wait together.
#[inline(always)]
fn normalised<S: Simd, const N: usize>(mut vectors: [Points<S>; N]) -> [Points<S>; N] {
    let mut scales = [vectors[0].x; N];
    for (scale, vector) in scales.iter_mut().zip(&vectors) {
        *scale = round_sqrt(dot2(vector.packed(), vector.packed()));
    }
    for scale in &mut scales {
        *scale = round_div(GAP << SCALE_BITS, *scale);
    }
    for (vector, scale) in vectors.iter_mut().zip(scales) {
        vector.x = round_shift(vector.x * scale, SCALE_BITS);
        vector.y = round_shift(vector.y * scale, SCALE_BITS);
    }
    vectors
}
