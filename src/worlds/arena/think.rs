//! The 48-16-16-2 network, with one neuron in each lane. The twin of `shaders/think.wgsl`.
//!
//! Each layer is run for the whole block before the next, so that the snakes' latencies overlap.

use std::sync::Arc;

use fearless_simd::{
    Level, dispatch, i8x32, i8x64, i16x16, i16x32, i32x16, prelude::*, u8x16, u8x64, u16x32,
};

use super::block::Block;
use super::genome::{HIDDEN, OUTPUTS, SECTORS};
use super::lanes::{LANES, LaneSet, Row, each_lane, round_shift, to_bytes};
use super::network::{PackedNetwork, Quad, Weights};
use super::sense::{Kind, Vision};
use super::tables::{FULL_LEVEL, LOGISTIC_BITS, PIECE_SHIFT, PIECES, RISE_BITS, TABLES};
use super::units::Turn;
use crate::policy::ACTION_GAIN;

/// A sum is clamped to this, where the logistic rounds to 0 or 1.
pub const MAX_SUM: i32 = ((PIECES as i32) << PIECE_SHIFT) - 1;
/// An output of 1.
const FULL_OUTPUT: i32 = FULL_LEVEL << LOGISTIC_BITS;
pub const GAIN_BITS: u32 = 14;

/// What turns the difference between the outputs into a turn, in fixed point.
pub const TURN_GAIN: i32 =
    (((ACTION_GAIN * Turn::FULL) as i64) << GAIN_BITS).div_euclid(FULL_OUTPUT as i64) as i32;

/// Every neuron of one snake in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Activity {
    /// The activations of the two hidden layers, in 0..=255.
    pub hidden: [[u8; HIDDEN]; 2],
    /// The outputs, in 0..1.
    pub outputs: [f64; OUTPUTS],
    /// What the snake decided.
    pub turn: Turn,
}

/// The neurons of one block.
#[derive(Default)]
pub struct Activations {
    hidden: [[[u8; HIDDEN]; LANES]; 2],
    /// Each output's distance above one half, by lane.
    outputs: [Row; OUTPUTS],
}

impl Activations {
    pub fn activity(&self, block: &Block, lane: usize) -> Activity {
        Activity {
            hidden: [self.hidden[0][lane], self.hidden[1][lane]],
            outputs: self.outputs.map(|row| 0.5 + f64::from(row[lane]) / f64::from(FULL_OUTPUT)),
            turn: Turn(block.turn[lane]),
        }
    }
}

/// Sets the turn of each living snake from its vision.
pub fn think(
    level: Level,
    block: &mut Block,
    visions: &[Vision; LANES],
    activations: &mut Activations,
) {
    dispatch!(level, simd => think_with(simd, block, visions, activations));
}

/// Writes one network's turn for each of some observations.
pub fn act(network: Arc<PackedNetwork>, observations: &[f32], actions: &mut [f32]) {
    let (level, mut block, mut activations) =
        (Level::new(), Block::default(), Activations::default());
    let mut visions = [Vision::default(); LANES];
    block.networks[..actions.len().min(LANES)].fill(Some(network));
    for (observations, actions) in
        observations.as_chunks().0.chunks(LANES).zip(actions.chunks_mut(LANES))
    {
        dispatch!(level, simd => for (vision, observation) in visions.iter_mut().zip(observations) {
            *vision = Vision::of_observation(simd, observation);
        });
        block.living = LaneSet::MAX >> (LaneSet::BITS as usize - actions.len());
        think(level, &mut block, &visions, &mut activations);
        for (action, &turn) in actions.iter_mut().zip(block.turn.iter()) {
            *action = Turn(turn).share() as f32;
        }
    }
}

#[inline(always)]
fn think_with<S: Simd>(
    simd: S,
    block: &mut Block,
    visions: &[Vision; LANES],
    activations: &mut Activations,
) {
    let logistic = Logistic::new(simd);
    let [first, second] = &mut activations.hidden;
    let mut sums = [[0; HIDDEN]; LANES];
    for lane in each_lane(block.living) {
        sums[lane] = narrowed(first_layer(simd, block.weights(lane), &visions[lane])).to_array();
    }
    logistic.activate(block.living, &sums, first);
    for lane in each_lane(block.living) {
        sums[lane] = narrowed(second_layer(simd, block.weights(lane), &first[lane])).to_array();
    }
    logistic.activate(block.living, &sums, second);
    let mut sums = [Row::default(); OUTPUTS];
    for lane in each_lane(block.living) {
        [sums[0][lane], sums[1][lane]] = output_layer(simd, block.weights(lane), &second[lane]);
    }
    let (up, down) = logistic.outputs(sums[0].load(simd), sums[1].load(simd));
    activations.outputs = [Row::of(up), Row::of(down)];
    block.turn =
        Row::of(round_shift((up - down) * TURN_GAIN, GAIN_BITS).max(-Turn::FULL).min(Turn::FULL));
}

/// A sector sets at most one of its three inputs, so picking its weights by kind leaves a third of
/// the multiplications.
#[inline(always)]
fn first_layer<S: Simd>(simd: S, weights: &Weights, vision: &Vision) -> i32x16<S> {
    const QUADS: usize = SECTORS / 4;
    let mut sums = i32x16::splat(simd, 0);
    for quad in 0..QUADS {
        let kinds = splat_four(simd, &vision.kinds, quad);
        let mut picked = load(simd, &weights.first[quad]);
        for kind in [Kind::Body, Kind::Nibble] {
            let of_kind = load(simd, &weights.first[kind as usize * QUADS + quad]);
            picked = kinds.simd_eq(kind as i8).select(of_kind, picked);
        }
        sums += dot4_times_256(picked, splat_four(simd, &vision.levels, quad));
    }
    (sums >> 8) + i32x16::load_array_ref(simd, &weights.first_bias)
}

#[inline(always)]
fn second_layer<S: Simd>(simd: S, weights: &Weights, levels: &[u8; HIDDEN]) -> i32x16<S> {
    let mut sums = i32x16::splat(simd, 0);
    for quad in 0..HIDDEN / 4 {
        sums += dot4_times_256(load(simd, &weights.second[quad]), splat_four(simd, levels, quad));
    }
    (sums >> 8) + i32x16::load_array_ref(simd, &weights.second_bias)
}

#[inline(always)]
fn output_layer<S: Simd>(simd: S, weights: &Weights, levels: &[u8; HIDDEN]) -> [i32; OUTPUTS] {
    let (low, high) = u8x16::load_array_ref(simd, levels).widen();
    let levels = low.combine(high).cast_signed();
    let (up, down) = i8x32::load_array_ref(simd, &weights.output).widen();
    [
        up.pairwise_dot_product(levels).reduce_sum() + weights.output_bias[0],
        down.pairwise_dot_product(levels).reduce_sum() + weights.output_bias[1],
    ]
}

#[inline(always)]
fn load<S: Simd>(simd: S, quad: &Quad) -> i8x64<S> {
    i8x64::load_array_ref(simd, quad)
}

/// Four consecutive bytes, repeated for each neuron.
#[inline(always)]
fn splat_four<S: Simd>(simd: S, bytes: &[u8; 16], quad: usize) -> i8x64<S> {
    i32x16::splat(simd, i32::from_ne_bytes(bytes.as_chunks().0[quad])).bitcast()
}

/// For each neuron, 256 times the dot product of four signed weights and four unsigned levels.
///
/// A weight left in the high byte of a 16-bit lane needs no sign extension, and cannot saturate.
#[inline(always)]
fn dot4_times_256<S: Simd>(weights: i8x64<S>, levels: i8x64<S>) -> i32x16<S> {
    let (weights, levels): (i16x32<S>, u16x32<S>) = (weights.bitcast(), levels.bitcast());
    (weights << 8).pairwise_dot_product((levels & 0xff).cast_signed())
        + (weights & !0xff).pairwise_dot_product((levels >> 8).cast_signed())
}

/// The logistic's pieces as tables of bytes, held in registers.
struct Logistic<S: Simd> {
    start_low: u8x64<S>,
    start_high: u8x64<S>,
    rise: u8x64<S>,
}

impl<S: Simd> Logistic<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let start = i32x16::load_array_ref(simd, &TABLES.piece_start);
        Self {
            start_low: u8x64::block_splat(to_bytes(start & 0xff)),
            start_high: u8x64::block_splat(to_bytes(start >> 8)),
            rise: u8x64::block_splat(to_bytes(i32x16::load_array_ref(simd, &TABLES.piece_rise))),
        }
    }

    /// How far each logistic is from one half, in fractions of a level, and −1 where it is below.
    #[inline(always)]
    fn off_centre(&self, sums: i16x32<S>) -> (i16x32<S>, i16x32<S>) {
        let size = sums.max(-MAX_SUM as i16).abs();
        let piece = (size >> PIECE_SHIFT).to_bytes();
        let place = size >> (PIECE_SHIFT - LOGISTIC_BITS) & ((1 << LOGISTIC_BITS) - 1);
        let start = look_up(self.start_low, piece) & 0xff | look_up(self.start_high, piece) << 8;
        (start + (((look_up(self.rise, piece) & 0xff) * place) >> RISE_BITS), sums >> 15)
    }

    /// Rounds a hidden layer to levels, two snakes at a time.
    #[inline(always)]
    fn activate(
        &self,
        living: LaneSet,
        sums: &[[i16; HIDDEN]; LANES],
        levels: &mut [[u8; HIDDEN]; LANES],
    ) {
        let pairs = sums.chunks_exact(2).zip(levels.chunks_exact_mut(2));
        for (sums, levels) in
            pairs.take((LaneSet::BITS - living.leading_zeros()).div_ceil(2) as usize)
        {
            let (distance, below) =
                self.off_centre(i16x32::from_slice(self.rise.token(), sums.as_flattened()));
            let (low, high) = (((distance >> LOGISTIC_BITS) ^ below) + 128).cast_unsigned().split();
            low.relaxed_narrow(high).store_slice(levels.as_flattened_mut());
        }
    }

    /// Both outputs less one half. They keep their fraction, since the turn magnifies them.
    #[inline(always)]
    fn outputs(&self, up: i32x16<S>, down: i32x16<S>) -> (i32x16<S>, i32x16<S>) {
        let (distance, below) = self.off_centre(up.saturating_narrow(down));
        ((distance ^ below) - below).widen()
    }
}

/// The table's entry for each piece, in the low byte of its lane.
#[inline(always)]
fn look_up<S: Simd>(table: u8x64<S>, pieces: u8x64<S>) -> i16x32<S> {
    table.swizzle_dyn_within_blocks(pieces).bitcast()
}

/// Sums clamped to 16 bits, past which the logistic is flat.
#[inline(always)]
fn narrowed<S: Simd>(sums: i32x16<S>) -> i16x16<S> {
    let (low, high) = sums.split();
    low.saturating_narrow(high)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn activations_follow_the_logistic() {
        dispatch!(Level::new(), simd => for first in (-1 << 15..1 << 15).step_by(HIDDEN * LANES) {
            let sums = std::array::from_fn(|lane| std::array::from_fn(|unit| (first + (lane * HIDDEN + unit) as i32) as i16));
            let mut levels = [[0; HIDDEN]; LANES];
            Logistic::new(simd).activate(LaneSet::MAX, &sums, &mut levels);
            for (&sum, &level) in sums.as_flattened().iter().zip(levels.as_flattened()) {
                let exact = 255.0 / (1.0 + (-f64::from(sum) / 255.0 / 20.0).exp());
                assert!((f64::from(level) - exact).abs() < 1.0, "{sum} gave {level}, not {exact}");
            }
        });
    }
}
