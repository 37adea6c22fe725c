//! Sixteen snakes, transposed so that each fills one SIMD lane.

use std::sync::Arc;

use super::lanes::{LANES, LaneSet, PointRow, Row};
use super::network::{PackedNetwork, fill_words};
use super::physics::Physics;
use super::state::{Nibble, Snake};
use super::tables::{TABLES, Tables, direction_of};
use super::units::{Heading, Health};
use crate::worlds::snake::Death;

#[derive(Clone, Copy, Default)]
pub struct NibbleRow {
    pub position: PointRow,
    pub velocity: PointRow,
}

/// The working state of up to 16 snakes. No lane's values ever reach another lane.
///
/// Each lane has its own copy of its arena's nibbles, so solo and shared arenas run the same code.
#[derive(Default)]
pub struct Block {
    /// `None` where the lane is empty. The other rows hold leftovers there, which are ignored.
    pub networks: [Option<Arc<PackedNetwork>>; LANES],
    /// The lanes with a network.
    pub living: LaneSet,
    /// The lanes loaded since a GPU last looked, whose networks it may not hold yet.
    pub loaded: LaneSet,
    /// Head first, and as many as the longest snake has had since the block was cleared.
    pub(super) segments: Vec<PointRow>,
    /// One for each segment under inertia, and otherwise none.
    pub(super) velocities: Vec<PointRow>,
    pub(super) nibbles: Vec<NibbleRow>,
    /// Zero where the lane is empty.
    pub(super) length: Row,
    pub(super) heading: Row,
    /// The heading, rounded to an index into the tables.
    pub direction: Row,
    /// The direction's entry in the table of cosines and sines.
    pub(super) facing: Row,
    pub(super) health: Row,
    pub(super) age: Row,
    pub(super) turned: Row,
    /// Four levels in each word.
    pub memory: Vec<Row>,
    pub(super) stride: Row,
    pub(super) agility: Row,
    /// What each snake has decided for this tick.
    pub turn: Row,
    /// For this many ticks, no segment can overlap another, and each starts a gap from its leader.
    pub(super) clear_ticks: i32,
    pub(super) hit_wall: LaneSet,
    pub(super) hit_itself: LaneSet,
    /// The lanes that may have eaten or died in this tick.
    pub(super) eventful: LaneSet,
}

impl Block {
    /// Empties every lane, and keeps the memory.
    pub(super) fn clear(&mut self, physics: &Physics) {
        self.networks.fill(None);
        self.living = 0;
        self.length = Row::default();
        self.segments.resize(1, PointRow::default());
        self.velocities.resize(physics.rules().inertia.into(), PointRow::default());
        self.nibbles.resize(physics.rules().nibbles as usize, NibbleRow::default());
        self.memory.resize(physics.layout.memory_words(), Row::default());
    }

    pub(super) fn reserve(&mut self, physics: &Physics) {
        let most = physics.rules().max_length as usize;
        self.segments.reserve_exact(most.saturating_sub(self.segments.len()));
        if physics.rules().inertia {
            self.velocities.reserve_exact(most.saturating_sub(self.velocities.len()));
        }
    }

    /// Puts a snake and its arena's nibbles in a lane. A dead snake leaves the lane empty.
    pub(super) fn load(
        &mut self,
        lane: usize,
        physics: &Physics,
        snake: &Snake,
        nibbles: &[Nibble],
    ) {
        for (row, nibble) in self.nibbles.iter_mut().zip(nibbles) {
            row.position.set(lane, nibble.position);
            row.velocity.set(lane, nibble.velocity);
        }
        if !snake.is_alive() {
            self.networks[lane] = None;
            self.living &= !(1 << lane);
            self.length[lane] = 0;
            return;
        }
        let length = snake.segments.len();
        if self.segments.len() < length {
            self.segments.resize(length, PointRow::default());
        }
        for (row, &segment) in self.segments.iter_mut().zip(&snake.segments) {
            row.set(lane, segment);
        }
        if physics.rules().inertia {
            self.velocities.resize(self.segments.len(), PointRow::default());
            for (index, row) in self.velocities.iter_mut().enumerate() {
                row.set(lane, snake.velocities.get(index).copied().unwrap_or_default());
            }
        }
        self.networks[lane] = Some(Arc::clone(&snake.network));
        self.living |= 1 << lane;
        self.loaded |= 1 << lane;
        self.clear_ticks = 0;
        self.length[lane] = length as i32;
        self.heading[lane] = snake.heading.0;
        self.aim(lane, &TABLES);
        self.health[lane] = snake.health.0;
        self.age[lane] = snake.age as i32;
        self.turned[lane] = snake.turned as i32;
        self.load_memory(lane, &snake.memory);
        self.stride[lane] = physics.gaits[length].stride;
        self.agility[lane] = physics.gaits[length].agility;
    }

    /// Looks up a lane's new heading in the tables.
    #[inline(always)]
    pub(super) fn aim(&mut self, lane: usize, tables: &Tables) {
        let direction = direction_of(Heading(self.heading[lane]));
        self.direction[lane] = direction as i32;
        self.facing[lane] = tables.facing[direction];
    }

    /// Copies a lane back to the living snake that it was loaded from.
    pub(super) fn store_snake(&self, lane: usize, snake: &mut Snake) {
        for (segment, row) in snake.segments.iter_mut().zip(&self.segments) {
            *segment = row.get(lane);
        }
        snake.velocities.clear();
        snake
            .velocities
            .extend(self.velocities.iter().take(snake.segments.len()).map(|row| row.get(lane)));
        snake.heading = Heading(self.heading[lane]);
        snake.health = Health(self.health[lane]);
        snake.age = self.age[lane] as u32;
        snake.turned = self.turned[lane] as u32;
        self.store_memory(lane, &mut snake.memory);
    }

    #[inline(always)]
    pub(super) fn load_memory(&mut self, lane: usize, levels: &[u8]) {
        fill_words(self.memory.iter_mut().map(|row| &mut row[lane]), bytemuck::cast_slice(levels));
    }

    #[inline(always)]
    pub(super) fn store_memory(&self, lane: usize, levels: &mut [u8]) {
        let kept = self.memory.iter().flat_map(|row| row[lane].to_ne_bytes());
        levels.iter_mut().zip(kept).for_each(|(level, kept)| *level = kept);
    }

    /// Each lane's word of extra inputs.
    #[inline]
    pub fn extra_inputs(&self, physics: &Physics) -> Row {
        let word = |lane| physics.extra_levels(Health(self.health[lane]), self.length[lane]).word();
        if physics.layout.extra_words() == 0 {
            Row::default()
        } else {
            Row(std::array::from_fn(word))
        }
    }

    pub(super) fn store_nibbles(&self, lane: usize, nibbles: &mut [Nibble]) {
        for (nibble, row) in nibbles.iter_mut().zip(&self.nibbles) {
            *nibble = Nibble { position: row.position.get(lane), velocity: row.velocity.get(lane) };
        }
    }

    /// What a lane's snake ran into in this tick.
    pub(super) fn crash(&self, lane: usize) -> Option<Death> {
        let is_in = |set: LaneSet| set >> lane & 1 == 1;
        is_in(self.hit_wall)
            .then_some(Death::Wall)
            .or(is_in(self.hit_itself).then_some(Death::Itself))
    }

    /// # Panics
    /// If the lane is empty.
    #[inline(always)]
    pub(super) fn weights(&self, lane: usize) -> &[Row] {
        &self.networks[lane].as_ref().expect("a living lane has a network").weights
    }

    pub fn heads(&self) -> &PointRow {
        &self.segments[0]
    }
}
