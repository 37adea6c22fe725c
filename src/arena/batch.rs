//! Arenas loaded into blocks for a stint of ticks.
//!
//! A tick is [`Batch::drift`], then [`Batch::decide`] or its twin on a GPU, then [`Batch::act`].
//! All three work on whole blocks. When a snake eats or dies, which is once in hundreds of steps,
//! its arena is stored, settled as plain data and loaded again.

use std::ops::Deref;

use fearless_simd::{Level, dispatch};

use super::block::Block;
use super::lanes::{LANES, each_lane};
use super::physics::Physics;
use super::sense::{self, Retinas, Vision};
use super::state::Arena;
use super::think::{self, Activations};
use super::trail::Trail;
use super::{motion, nibbles};

/// An arena, and whoever looks after it.
pub trait Pen: Send {
    /// The arena.
    fn arena(&self) -> &Arena;

    /// The arena, to advance.
    fn arena_mut(&mut self) -> &mut Arena;

    /// Called at the end of each tick in which a snake here ate or died.
    ///
    /// It may [replace](Arena::replace) snakes, but must not change the number of slots or nibbles.
    fn tend(&mut self, _physics: &Physics) {}
}

/// Nobody looks after a bare arena: its dead stay dead.
impl Pen for Arena {
    fn arena(&self) -> &Arena {
        self
    }

    fn arena_mut(&mut self) -> &mut Arena {
        self
    }
}

/// Where an arena was loaded.
#[derive(Clone, Copy)]
struct Berth {
    /// Its snakes fill consecutive lanes from this one, counted across blocks.
    first_lane: usize,
    first_tick: u64,
}

/// Blocks of snakes, and the scratch space that their stages need. It is reused between stints.
pub struct Batch {
    pub level: Level,
    /// The first `used` hold snakes, and the rest keep their memory.
    blocks: Vec<Block>,
    used: usize,
    /// One for each pen.
    berths: Vec<Berth>,
    ticks: u64,
    retinas: Retinas,
    activations: Activations,
    trail: Trail,
}

impl Batch {
    pub fn new(level: Level) -> Self {
        Self {
            level,
            blocks: Vec::new(),
            used: 0,
            berths: Vec::new(),
            ticks: 0,
            retinas: Retinas::default(),
            activations: Activations::default(),
            trail: Trail::default(),
        }
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks[..self.used]
    }

    pub fn blocks_mut(&mut self) -> &mut [Block] {
        &mut self.blocks[..self.used]
    }

    /// How many snakes are alive.
    pub fn living(&self) -> u64 {
        self.blocks().iter().map(|block| u64::from(block.living.count_ones())).sum()
    }

    /// Starts a stint. Until [`Self::store`], every call takes these same pens.
    pub fn load(&mut self, physics: &Physics, pens: &[impl Deref<Target: Pen>]) {
        self.ticks = 0;
        self.berths.clear();
        let mut lanes = 0;
        for pen in pens.iter() {
            let arena = pen.arena();
            self.berths.push(Berth { first_lane: lanes, first_tick: arena.tick });
            lanes += arena.snakes.len();
        }
        self.used = lanes.div_ceil(LANES);
        self.blocks.resize_with(self.used.max(self.blocks.len()), Block::default);
        self.blocks_mut().iter_mut().for_each(|block| block.clear(physics));
        self.trail.reserve(physics.rules().max_length as usize);
        for (index, pen) in pens.iter().enumerate() {
            self.load_arena(self.berths[index], physics, pen.arena());
        }
    }

    /// Ends a stint.
    pub fn store(&self, pens: &mut [&mut impl Pen]) {
        for (&berth, pen) in self.berths.iter().zip(pens) {
            self.store_arena(berth, pen.arena_mut());
        }
    }

    /// Moves the nibbles.
    pub fn drift(&mut self, physics: &Physics) {
        let blocks = &mut self.blocks[..self.used];
        dispatch!(self.level, simd => for block in blocks {
            nibbles::drift(simd, block, physics);
        });
    }

    /// Senses and thinks, which sets each block's turns.
    pub fn decide(&mut self, physics: &Physics) {
        for block in &mut self.blocks[..self.used] {
            sense::sense(self.level, block, physics, &mut self.retinas);
            think::think(self.level, block, &self.retinas.visions, &mut self.activations);
        }
    }

    /// What the snake in each lane sees.
    pub fn visions(&mut self, physics: &Physics) -> Vec<Vision> {
        let see = |block| {
            sense::sense(self.level, block, physics, &mut self.retinas);
            self.retinas.visions
        };
        self.blocks[..self.used].iter().flat_map(see).collect()
    }

    /// Steers and moves every snake, and then settles meals and deaths.
    pub fn act(&mut self, physics: &Physics, pens: &mut [&mut impl Pen]) {
        self.advance_blocks(physics);
        let mut settled = None;
        for block in 0..self.used {
            for lane in each_lane(self.blocks[block].eventful) {
                let lane = block * LANES + lane;
                let index = self.berths.partition_point(|berth| berth.first_lane <= lane) - 1;
                if settled.replace(index) != Some(index) {
                    self.settle(self.berths[index], physics, pens[index]);
                }
            }
        }
    }

    fn advance_blocks(&mut self, physics: &Physics) {
        self.ticks += 1;
        for block in &mut self.blocks[..self.used] {
            dispatch!(self.level, simd => motion::advance(simd, block, physics, &mut self.trail));
        }
    }

    fn settle(&mut self, berth: Berth, physics: &Physics, pen: &mut impl Pen) {
        let arena = pen.arena_mut();
        self.store_arena(berth, arena);
        for slot in 0..arena.snakes.len() {
            let (block, lane) = berth.lane_of(slot);
            if self.blocks[block].eventful >> lane & 1 == 1 {
                arena.settle(physics, slot, self.blocks[block].crash(lane));
            }
        }
        pen.tend(physics);
        self.load_arena(berth, physics, pen.arena());
    }

    fn load_arena(&mut self, berth: Berth, physics: &Physics, arena: &Arena) {
        for (slot, snake) in arena.snakes.iter().enumerate() {
            let (block, lane) = berth.lane_of(slot);
            self.blocks[block].load(lane, physics, snake, &arena.nibbles);
        }
    }

    fn store_arena(&self, berth: Berth, arena: &mut Arena) {
        if !arena.is_alive() {
            return;
        }
        arena.tick = berth.first_tick + self.ticks;
        let (block, lane) = berth.lane_of(0);
        self.blocks[block].store_nibbles(lane, &mut arena.nibbles);
        for (slot, snake) in
            arena.snakes.iter_mut().enumerate().filter(|(_, snake)| snake.is_alive())
        {
            let (block, lane) = berth.lane_of(slot);
            self.blocks[block].store_snake(lane, snake);
        }
    }
}

impl Berth {
    /// The block and the lane that hold a slot.
    fn lane_of(self, slot: usize) -> (usize, usize) {
        ((self.first_lane + slot) / LANES, (self.first_lane + slot) % LANES)
    }
}
