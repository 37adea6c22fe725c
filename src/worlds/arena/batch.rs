//! Arenas loaded into blocks for a chunk of ticks.
//!
//! A tick is [`Batch::drift`], then [`Batch::decide`] or its twin on a GPU, then [`Batch::act`].
//! All three work on whole blocks. When a snake eats or dies, which is once in hundreds of steps,
//! its arena is stored, settled as plain data and loaded again.

use fearless_simd::{Level, dispatch};

use super::block::Block;
use super::lanes::{LANES, each_lane};
use super::overlap::OverlapTest;
use super::physics::Physics;
use super::sense::{self, Sensors};
use super::state::Arena;
use super::think::{self, Activations};
use super::vision::Vision;
use super::{motion, nibbles};

/// An arena, and what handles its meals and deaths.
pub trait Handler: Send {
    /// The arena.
    fn arena(&self) -> &Arena;

    /// The arena, to advance.
    fn arena_mut(&mut self) -> &mut Arena;

    /// Called at the end of each tick in which a snake here ate or died.
    ///
    /// It may [replace](Arena::replace) snakes, but must not change the number of slots or nibbles.
    fn on_event(&mut self, _physics: &Physics) {}
}

impl<H: Handler> Handler for &mut H {
    fn arena(&self) -> &Arena {
        H::arena(self)
    }

    fn arena_mut(&mut self) -> &mut Arena {
        H::arena_mut(self)
    }

    fn on_event(&mut self, physics: &Physics) {
        H::on_event(self, physics);
    }
}

/// Nothing handles a bare arena: its dead stay dead.
impl Handler for Arena {
    fn arena(&self) -> &Arena {
        self
    }

    fn arena_mut(&mut self) -> &mut Arena {
        self
    }
}

/// Where an arena was loaded.
#[derive(Clone, Copy)]
struct Place {
    /// Its snakes fill consecutive lanes from this one, counted across blocks.
    first_lane: usize,
    first_tick: u64,
}

/// Blocks of snakes, and the scratch space that their stages need. It is reused between chunks.
pub struct Batch {
    pub level: Level,
    /// The first `used` hold snakes, and the rest keep their memory.
    blocks: Vec<Block>,
    used: usize,
    /// One for each handler.
    places: Vec<Place>,
    ticks: u64,
    sensors: Sensors,
    activations: Activations,
    overlap: OverlapTest,
}

impl Batch {
    pub fn new(level: Level) -> Self {
        Self {
            level,
            blocks: Vec::new(),
            used: 0,
            places: Vec::new(),
            ticks: 0,
            sensors: Sensors::default(),
            activations: Activations::default(),
            overlap: OverlapTest::default(),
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

    /// Starts a chunk. Until [`Self::store`], every call takes these same handlers.
    pub fn load<'a>(&mut self, physics: &Physics, arenas: impl Iterator<Item = &'a Arena> + Clone) {
        self.ticks = 0;
        self.places.clear();
        let mut lanes = 0;
        for arena in arenas.clone() {
            self.places.push(Place { first_lane: lanes, first_tick: arena.tick });
            lanes += arena.snakes.len();
        }
        self.used = lanes.div_ceil(LANES);
        self.blocks.resize_with(self.used.max(self.blocks.len()), Block::default);
        self.blocks_mut().iter_mut().for_each(|block| block.clear(physics));
        self.overlap.reserve(physics.rules().max_length as usize);
        for (index, arena) in arenas.enumerate() {
            self.load_arena(self.places[index], physics, arena);
        }
    }

    /// Puts another arena, with as many snakes, in the place of one that was loaded.
    pub fn replace(&mut self, physics: &Physics, index: usize, arena: &Arena) {
        self.places[index].first_tick = arena.tick.wrapping_sub(self.ticks);
        self.load_arena(self.places[index], physics, arena);
    }

    /// Makes room for snakes of any length, so that no growth allocates.
    pub fn reserve(&mut self, physics: &Physics) {
        self.blocks.iter_mut().for_each(|block| block.reserve(physics));
    }

    /// Ends a chunk.
    pub fn store(&self, handlers: &mut [impl Handler]) {
        for (&place, handler) in self.places.iter().zip(handlers) {
            self.store_arena(place, handler.arena_mut());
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
            sense::sense(self.level, block, physics, &mut self.sensors);
            think::think(self.level, physics, block, &self.sensors.visions, &mut self.activations);
        }
    }

    /// What the snake in each lane sees.
    pub fn visions(&mut self, physics: &Physics) -> Vec<Vision> {
        let see = |block| {
            sense::sense(self.level, block, physics, &mut self.sensors);
            self.sensors.visions
        };
        self.blocks[..self.used].iter().flat_map(see).collect()
    }

    /// Senses each block in which a snake lives, and lends `see` its index, it and what its snakes see.
    pub fn sense_each(
        &mut self,
        physics: &Physics,
        mut see: impl FnMut(usize, &Block, &[Vision; LANES]),
    ) {
        for (index, block) in self.blocks[..self.used].iter().enumerate() {
            if block.living != 0 {
                sense::sense(self.level, block, physics, &mut self.sensors);
                see(index, block, &self.sensors.visions);
            }
        }
    }

    /// Steers and moves every snake, and then settles meals and deaths.
    pub fn act(&mut self, physics: &Physics, handlers: &mut [impl Handler]) {
        self.advance_blocks(physics);
        let mut settled = None;
        for block in 0..self.used {
            for lane in each_lane(self.blocks[block].eventful) {
                let lane = block * LANES + lane;
                let index = self.places.partition_point(|place| place.first_lane <= lane) - 1;
                if settled.replace(index) != Some(index) {
                    self.settle(self.places[index], physics, &mut handlers[index]);
                }
            }
        }
    }

    fn advance_blocks(&mut self, physics: &Physics) {
        self.ticks += 1;
        self.blocks_mut().iter_mut().for_each(|block| block.eventful = 0);
        let runs = self.blocks[..self.used].split_mut(|block| block.living == 0);
        for blocks in runs.flat_map(|run| run.chunks_mut(motion::INTERLEAVED)) {
            dispatch!(self.level, simd => motion::advance(simd, blocks, physics, &mut self.overlap));
        }
    }

    fn settle(&mut self, place: Place, physics: &Physics, handler: &mut impl Handler) {
        let arena = handler.arena_mut();
        self.store_arena(place, arena);
        for slot in 0..arena.snakes.len() {
            let (block, lane) = place.lane_of(slot);
            if self.blocks[block].eventful >> lane & 1 == 1 {
                arena.settle(physics, slot, self.blocks[block].crash(lane));
            }
        }
        handler.on_event(physics);
        self.load_arena(place, physics, handler.arena());
    }

    fn load_arena(&mut self, place: Place, physics: &Physics, arena: &Arena) {
        for (slot, snake) in arena.snakes.iter().enumerate() {
            let (block, lane) = place.lane_of(slot);
            self.blocks[block].load(lane, physics, snake, &arena.nibbles);
        }
    }

    /// Brings one arena up to date, without ending the chunk.
    pub fn copy_to(&self, index: usize, arena: &mut Arena) {
        self.store_arena(self.places[index], arena);
    }

    fn store_arena(&self, place: Place, arena: &mut Arena) {
        if !arena.is_alive() {
            return;
        }
        arena.tick = place.first_tick.wrapping_add(self.ticks);
        let (block, lane) = place.lane_of(0);
        self.blocks[block].store_nibbles(lane, &mut arena.nibbles);
        for (slot, snake) in
            arena.snakes.iter_mut().enumerate().filter(|(_, snake)| snake.is_alive())
        {
            let (block, lane) = place.lane_of(slot);
            self.blocks[block].store_snake(lane, snake);
        }
    }
}

impl Place {
    /// The block and the lane that hold a slot.
    fn lane_of(self, slot: usize) -> (usize, usize) {
        ((self.first_lane + slot) / LANES, (self.first_lane + slot) % LANES)
    }
}
