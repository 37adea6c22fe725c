//! Arenas of one snake each, which the caller steers.
//!
//! They stay loaded in blocks from step to step. A step is the end of one tick and the start of the
//! next, up to what the snake sees.

use std::cmp::Reverse;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};

use super::batch::{Batch, Handler};
use super::block::Block;
use super::extra::ExtraLevels;
use super::genome::INPUTS;
use super::lanes::{LANES, each_lane};
use super::network::PackedNetwork;
use super::physics::Physics;
use super::rules::Rules;
use super::state::{Arena, Nibble, Snake};
use super::units::{Point, Turn};
use super::vision::Vision;
use crate::env::{Outcome, Step, VecEnv, state};
use crate::error::Result;
use crate::worlds::snake::Death;

/// A block costs as much as its longest snake, so the lanes are sorted by length this often.
const SORT_INTERVAL: u32 = 128;

/// Far from the nibbles' red, in 256ths of the colour wheel.
const HUE: u8 = 112;

/// An arena in its lane.
struct Slot {
    arena: Arena,
    /// Its index among the environments.
    env: u32,
    /// What its snake had eaten at the last step.
    eaten: u32,
    has_event: bool,
}

impl Handler for Slot {
    fn arena(&self) -> &Arena {
        &self.arena
    }

    fn arena_mut(&mut self) -> &mut Arena {
        &mut self.arena
    }

    fn on_event(&mut self, _: &Physics) {
        self.has_event = true;
    }
}

pub struct ArenaEnvs {
    physics: Physics,
    batch: Batch,
    /// For looking at one arena that is not in a lane: a newborn, or a snake that has just died.
    spare: Batch,
    slots: Vec<Slot>,
    /// By environment: its lane, whether it has ever been reset, and the flags that a step gives.
    lanes: Vec<u32>,
    has_started: Vec<bool>,
    terminated: Vec<bool>,
    truncated: Vec<bool>,
    /// Every snake has a network, and these ones never use it.
    network: Arc<PackedNetwork>,
    since_sort: u32,
}

impl ArenaEnvs {
    /// A body is kept twice: in its arena, and in its lane.
    pub fn bytes_each(rules: &Rules) -> u64 {
        let body = (rules.max_length as usize * size_of::<Point>()) << u32::from(rules.inertia);
        let fixed = size_of::<Slot>() + size_of::<Snake>() + size_of::<Block>() / LANES;
        (fixed + 2 * (body + rules.nibbles as usize * size_of::<Nibble>())) as u64
    }

    pub fn new(physics: &Physics, count: usize, simd: Level) -> Self {
        let network = PackedNetwork::straight(physics, HUE);
        let mut unborn = Arena::new(physics, 0, [Arc::clone(&network)]);
        unborn.snakes[0].death = Some(Death::Wall);
        let slot = |env| Slot { arena: unborn.clone(), env, eaten: 0, has_event: false };
        let mut envs = Self {
            physics: physics.clone(),
            batch: Batch::new(simd),
            spare: Batch::new(simd),
            slots: (0..count as u32).map(slot).collect(),
            lanes: (0..count as u32).collect(),
            has_started: vec![false; count],
            terminated: vec![true; count],
            truncated: vec![false; count],
            network,
            since_sort: 0,
        };
        envs.batch.load(physics, envs.slots.iter().map(Slot::arena));
        envs.spare.load(physics, [&unborn].into_iter());
        envs.batch.reserve(physics);
        envs.spare.reserve(physics);
        envs
    }

    /// Puts an arena, whose nibbles have drifted in this tick, in an environment's lane.
    fn admit(&mut self, env: usize, mut arena: Arena, observation: &mut [f32]) {
        let (lane, rules) = (self.lanes[env] as usize, self.physics.rules());
        let snake = &mut arena.snakes[0];
        snake.segments.reserve_exact(rules.max_length as usize - snake.segments.len());
        if rules.inertia {
            snake.velocities.reserve_exact(rules.max_length as usize - snake.velocities.len());
        }
        observe(&mut self.spare, &self.physics, &mut arena, observation);
        self.batch.replace(&self.physics, lane, &arena);
        self.slots[lane] =
            Slot { eaten: arena.snakes[0].eaten, arena, env: env as u32, has_event: false };
        (self.has_started[env], self.terminated[env], self.truncated[env]) = (true, false, false);
    }

    fn sort(&mut self) {
        self.batch.store(&mut self.slots);
        self.slots.sort_unstable_by_key(|slot| {
            let snake = &slot.arena.snakes[0];
            Reverse(if snake.is_alive() { snake.segments.len() } else { 0 })
        });
        (0..).zip(&self.slots).for_each(|(lane, slot)| self.lanes[slot.env as usize] = lane);
        self.batch.load(&self.physics, self.slots.iter().map(Slot::arena));
        self.since_sort = 0;
    }

    /// Notes the meals and the deaths of this tick.
    fn settle(&mut self, out: &mut Step) {
        out.rewards.fill(0.0);
        let inputs = self.physics.spec().observations.len;
        for slot in self.slots.iter_mut().filter(|slot| slot.has_event) {
            let (env, &Snake { eaten, death, .. }) = (slot.env as usize, &slot.arena.snakes[0]);
            out.rewards[env] = (eaten - slot.eaten) as f32;
            (slot.eaten, slot.has_event) = (eaten, false);
            if let Some(death) = death {
                self.truncated[env] = death == Death::Timeout;
                self.terminated[env] = death != Death::Timeout;
                observe(
                    &mut self.spare,
                    &self.physics,
                    &mut slot.arena,
                    &mut out.observations[env * inputs..][..inputs],
                );
            }
        }
        out.terminated.copy_from_slice(&self.terminated);
        out.truncated.copy_from_slice(&self.truncated);
    }
}

/// Writes what one arena's snake sees. A dead one does so from where it fell.
fn observe(batch: &mut Batch, physics: &Physics, arena: &mut Arena, observation: &mut [f32]) {
    let death = arena.snakes[0].death.take();
    batch.load(physics, [&*arena].into_iter());
    let extras = arena.snakes[0].extra_levels(physics);
    batch.sense_each(physics, |_, _, visions| write_observation(&visions[0], extras, observation));
    arena.snakes[0].death = death;
}

/// What a snake sees, and then any extra inputs.
#[inline(always)]
pub fn write_observation(vision: &Vision, extras: ExtraLevels, observation: &mut [f32]) {
    if let Some((seen, rest)) = observation.split_first_chunk_mut::<INPUTS>() {
        vision.write_observation(seen);
        extras.write_observation(rest);
    }
}

impl VecEnv for ArenaEnvs {
    fn reset(&mut self, index: usize, seed: u64, observation: &mut [f32]) {
        let mut arena = Arena::new(&self.physics, seed, [Arc::clone(&self.network)]);
        self.spare.load(&self.physics, [&arena].into_iter());
        self.spare.drift(&self.physics);
        self.spare.store(&mut [&mut arena]);
        self.admit(index, arena, observation);
    }

    fn step(&mut self, actions: &[f32], mut out: Step) {
        self.step_unobserved(actions, out.reborrow());
        self.observe(out.observations);
    }

    fn step_unobserved(&mut self, actions: &[f32], mut out: Step) {
        self.since_sort += 1;
        if self.since_sort == SORT_INTERVAL {
            self.sort();
        }
        let simd = self.batch.level;
        let blocks = self.batch.blocks_mut().iter_mut().zip(self.slots.chunks(LANES));
        dispatch!(simd, _simd => for (block, slots) in blocks {
            for (turn, slot) in block.turn.iter_mut().zip(slots) {
                *turn = Turn::from_share(actions[slot.env as usize].into()).0;
            }
        });
        self.batch.act(&self.physics, &mut self.slots);
        self.settle(&mut out);
        self.batch.drift(&self.physics);
    }

    fn observe(&mut self, observations: &mut [f32]) {
        let Self { batch, physics, slots, .. } = self;
        let (simd, inputs) = (batch.level, physics.spec().observations.len);
        batch.sense_each(physics, |index, block, visions| {
            let extras = block.extra_inputs(physics);
            dispatch!(simd, _simd => for lane in each_lane(block.living) {
                let observation = &mut observations[slots[index * LANES + lane].env as usize * inputs..][..inputs];
                write_observation(&visions[lane], ExtraLevels(extras[lane].to_ne_bytes()), observation);
            });
        });
    }

    fn outcome(&self, index: usize) -> Option<Outcome> {
        let snake = &self.slots[self.lanes[index] as usize].arena.snakes[0];
        snake.outcome().filter(|_| self.has_started[index])
    }

    fn save(&self, index: usize) -> Result<Vec<u8>> {
        let lane = self.lanes[index] as usize;
        let mut arena = self.slots[lane].arena.clone();
        self.batch.copy_to(lane, &mut arena);
        state::to_bytes(&arena)
    }

    fn restore(&mut self, index: usize, state: &[u8], observation: &mut [f32]) -> Result<()> {
        let arena = state::from_bytes(state, |arena: Arena| {
            (arena.is_valid(&self.physics, 1) && arena.is_alive()).then_some(arena)
        })?;
        self.admit(index, arena, observation);
        Ok(())
    }
}
