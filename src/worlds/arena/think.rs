//! A network of any shape, with one neuron in each lane. The twin of `shaders/think.wgsl`.
//!
//! Each layer is run for the whole block before the next, so that the snakes' latencies overlap.

use std::sync::Arc;

use fearless_simd::{
    Level, dispatch, i8x32, i8x64, i16x32, i32x8, i32x16, prelude::*, u8x16, u8x64,
};

use super::block::Block;
use super::dot::Sums;
use super::extra::ExtraLevels;
use super::genome::{INPUTS, OUTPUTS, SECTORS};
use super::lanes::{LANES, LaneSet, Row, each_lane, round_shift, to_bytes};
use super::network::{
    Layout, MAX_TILES, OUTPUT_BIASES, PackedNetwork, TILE, TILE_WORDS, VISION_WORDS,
};
use super::physics::Physics;
use super::tables::{FULL_LEVEL, LOGISTIC_BITS, PIECE_SHIFT, PIECES, RISE_BITS, TABLES};
use super::units::Turn;
use super::vision::{Kind, Vision};
use crate::env::Topology;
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
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Activity {
    /// The activations of each hidden layer, in 0..=255.
    pub hidden: Vec<Vec<u8>>,
    /// The outputs, in 0..1.
    pub outputs: [f64; OUTPUTS],
    /// What the snake decided.
    pub turn: Turn,
}

/// One tile's activations, by lane.
type Tile = [[u8; TILE]; LANES];

/// The neurons of one block.
#[derive(Default)]
pub struct Activations {
    hidden: [[Tile; MAX_TILES]; Topology::MAX_DEPTH],
    /// Each output's distance above one half, by lane.
    outputs: [Row; OUTPUTS],
}

impl Activations {
    pub fn activity(&self, physics: &Physics, block: &Block, lane: usize) -> Activity {
        let layer = |(tiles, &width): (&[Tile; _], &usize)| {
            tiles.iter().flat_map(|tile| tile[lane]).take(width).collect()
        };
        Activity {
            hidden: self.hidden.iter().zip(physics.topology().hidden()).map(layer).collect(),
            outputs: self.outputs.map(|row| 0.5 + f64::from(row[lane]) / f64::from(FULL_OUTPUT)),
            turn: Turn(block.turn[lane]),
        }
    }
}

/// Sets the turn and the memory of each living snake, from its vision and from what it knows of itself.
pub fn think(
    level: Level,
    physics: &Physics,
    block: &mut Block,
    visions: &[Vision; LANES],
    activations: &mut Activations,
) {
    let extras = block.extra_inputs(physics);
    forward(level, &physics.layout, block, (visions, &extras), activations);
}

/// Writes one network's turn for each of some observations, and brings each one's memory up to date.
pub fn act(
    network: Arc<PackedNetwork>,
    observations: &[f32],
    memories: &mut [u8],
    actions: &mut [f32],
) {
    let (level, layout) = (Level::new(), network.layout);
    let (inputs, memory) = (INPUTS + layout.0.extra_inputs().len(), layout.0.memory());
    let (mut block, mut activations) = (Block::default(), Activations::default());
    let (mut visions, mut extras) = ([Vision::default(); LANES], Row::default());
    block.networks[..actions.len().min(LANES)].fill(Some(network));
    block.memory.resize(layout.memory_words(), Row::default());
    let blocks = observations.chunks(LANES * inputs).zip(actions.chunks_mut(LANES));
    for (index, (observations, actions)) in blocks.enumerate() {
        let memory_of =
            |lane: usize| (index * LANES + lane) * memory..(index * LANES + lane + 1) * memory;
        dispatch!(level, simd => for (lane, observation) in observations.chunks(inputs).enumerate() {
            let Some((seen, extra)) = observation.split_first_chunk() else { continue };
            visions[lane] = Vision::of_observation(simd, seen);
            extras[lane] = ExtraLevels::of_observation(extra).word();
            block.load_memory(lane, &memories[memory_of(lane)]);
        });
        block.living = LaneSet::MAX >> (LaneSet::BITS as usize - actions.len());
        forward(level, &layout, &mut block, (&visions, &extras), &mut activations);
        for (lane, action) in actions.iter_mut().enumerate() {
            *action = Turn(block.turn[lane]).share() as f32;
            block.store_memory(lane, &mut memories[memory_of(lane)]);
        }
    }
}

/// Each lane's vision, and its word of extra inputs.
type Inputs<'a> = (&'a [Vision; LANES], &'a Row);

fn forward(
    level: Level,
    layout: &Layout,
    block: &mut Block,
    inputs: Inputs,
    into: &mut Activations,
) {
    // With a constant layout, every loop over tiles and words is unrolled.
    match *layout {
        Layout::DEFAULT => {
            dispatch!(level, simd => run(simd, &Layout::DEFAULT, block, inputs, into))
        }
        _ => dispatch!(level, simd => run(simd, layout, block, inputs, into)),
    }
}

#[inline(always)]
fn run<S: Simd>(
    simd: S,
    layout: &Layout,
    block: &mut Block,
    (visions, extras): Inputs,
    Activations { hidden, outputs }: &mut Activations,
) {
    let (logistic, last) = (Logistic::new(simd), layout.depth() - 1);
    let mut sums = [[0; TILE]; LANES];
    for (tile, levels) in hidden[0][..layout.tiles(0)].iter_mut().enumerate() {
        let (rows, memory) = (layout.tile_rows(0, tile), &block.memory[..layout.memory_words()]);
        for lane in each_lane(block.living) {
            let rows = &block.weights(lane)[rows.clone()];
            let mut total = weigh_vision(simd, rows, &visions[lane]);
            if layout.extra_words() > 0 {
                total.add(rows[VISION_WORDS].load(simd).bitcast(), extras[lane]);
            }
            for (weights, levels) in rows[VISION_WORDS + layout.extra_words()..].iter().zip(memory)
            {
                total.add(weights.load(simd).bitcast(), levels[lane]);
            }
            sums[lane] = biased(total, rows);
        }
        logistic.activate(block.living, &sums, levels);
    }
    for layer in 1..layout.depth() {
        let (before, rest) = hidden.split_at_mut(layer);
        let below = &before[layer - 1][..layout.tiles(layer - 1)];
        for (tile, levels) in rest[0][..layout.tiles(layer)].iter_mut().enumerate() {
            let rows = layout.tile_rows(layer, tile);
            for lane in each_lane(block.living) {
                let (rows, mut total) = (&block.weights(lane)[rows.clone()], Sums::zero(simd));
                for (rows, levels) in rows.as_chunks::<TILE_WORDS>().0.iter().zip(below) {
                    for (index, weights) in rows.iter().enumerate() {
                        total.add(weights.load(simd).bitcast(), word(&levels[lane], index));
                    }
                }
                sums[lane] = biased(total, rows);
            }
            logistic.activate(block.living, &sums, levels);
        }
    }

    let (below, rows) = (&hidden[last][..layout.tiles(last)], layout.output_rows());
    let mut sums = [Row::default(); OUTPUTS];
    for lane in each_lane(block.living) {
        let rows = &block.weights(lane)[rows.clone()];
        [sums[0][lane], sums[1][lane]] = output_sums(simd, rows, below, lane);
    }
    for (index, memory) in block.memory[..layout.memory_words()].iter_mut().enumerate() {
        *memory = Row(below[index / TILE_WORDS].map(|levels| word(&levels, index % TILE_WORDS)));
    }
    let (up, down) = logistic.outputs(sums[0].load(simd), sums[1].load(simd));
    *outputs = [Row::of(up), Row::of(down)];
    block.turn =
        Row::of(round_shift((up - down) * TURN_GAIN, GAIN_BITS).max(-Turn::FULL).min(Turn::FULL));
}

/// Each neuron's sum over a vision. A sector sets at most one of its three inputs, so
/// picking its weights by kind leaves a third of the multiplications.
#[inline(always)]
fn weigh_vision<S: Simd>(simd: S, rows: &[Row], vision: &Vision) -> Sums<S> {
    const WORDS: usize = SECTORS / 4;
    let (rows, mut sums) = (&rows[..VISION_WORDS], Sums::zero(simd));
    for index in 0..WORDS {
        let kinds: i8x64<S> = i32x16::splat(simd, word(&vision.kinds, index)).bitcast();
        let mut picked: i8x64<S> = rows[index].load(simd).bitcast();
        for kind in [Kind::Body, Kind::Nibble] {
            let of_kind = rows[kind as usize * WORDS + index].load(simd).bitcast();
            picked = kinds.simd_eq(kind as i8).select(of_kind, picked);
        }
        sums.add(picked, word(&vision.levels, index));
    }
    sums
}

/// A tile's whole sums, clamped to 16 bits, past which the logistic is flat.
#[inline(always)]
fn biased<S: Simd>(sums: Sums<S>, rows: &[Row]) -> [i16; TILE] {
    let total = sums.total();
    let (low, high) = (total + rows[rows.len() - 1].load(total.token())).split();
    low.saturating_narrow(high).to_array()
}

#[inline(always)]
fn output_sums<S: Simd>(simd: S, rows: &[Row], below: &[Tile], lane: usize) -> [i32; OUTPUTS] {
    let [mut ups, mut downs] = [i32x8::splat(simd, 0); OUTPUTS];
    for (row, levels) in rows.iter().zip(below) {
        let (low, high) = u8x16::load_array_ref(simd, &levels[lane]).widen();
        let levels = low.combine(high).cast_signed();
        let (up, down) = row.load(simd).split().0.bitcast::<i8x32<S>>().widen();
        ups += up.pairwise_dot_product(levels);
        downs += down.pairwise_dot_product(levels);
    }
    [ups.reduce_sum() + rows[0][OUTPUT_BIASES], downs.reduce_sum() + rows[0][OUTPUT_BIASES + 1]]
}

/// Four consecutive bytes.
#[inline(always)]
fn word(bytes: &[u8; 16], index: usize) -> i32 {
    i32::from_ne_bytes(bytes.as_chunks().0[index])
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
    fn activate(&self, living: LaneSet, sums: &[[i16; TILE]; LANES], levels: &mut Tile) {
        let pairs = sums.as_chunks::<2>().0.iter().zip(levels.as_chunks_mut::<2>().0);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn activations_follow_the_logistic() {
        dispatch!(Level::new(), simd => for first in (-1 << 15..1 << 15).step_by(TILE * LANES) {
            let sums = std::array::from_fn(|lane| std::array::from_fn(|unit| (first + (lane * TILE + unit) as i32) as i16));
            let mut levels = [[0; TILE]; LANES];
            Logistic::new(simd).activate(LaneSet::MAX, &sums, &mut levels);
            for (&sum, &level) in sums.as_flattened().iter().zip(levels.as_flattened()) {
                let exact = 255.0 / (1.0 + (-f64::from(sum) / 255.0 / 20.0).exp());
                assert!((f64::from(level) - exact).abs() < 1.0, "{sum} gave {level}, not {exact}");
            }
        });
    }
}
