//! A lone snake's arena as the words of its slot on the device, which `shaders/play.wgsl` lays out.

use bytemuck::{Pod, Zeroable, pod_read_unaligned};

use crate::arena::rng::Rng;
use crate::arena::{Arena, Heading, Health, Nibble, Physics, Point};
use crate::worlds::snake::Death;

const POINT: usize = size_of::<Point>();

/// The start of a slot.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Life {
    pub heading: i32,
    pub health: i32,
    pub age: u32,
    pub turned: u32,
    pub eaten: u32,
    pub length: u32,
    pub death: u32,
    pub crash: u32,
    pub rng_key: [u32; 2],
    pub rng_counter: u32,
    pub is_corrupt: u32,
}

/// Where the parts of a slot are, in bytes, under some rules.
#[derive(Clone, Copy)]
pub struct Layout {
    pub nibbles: usize,
    pub segments: usize,
    /// A position, followed under inertia by a velocity.
    segment_bytes: usize,
    max_length: usize,
}

impl Layout {
    /// WGSL aligns a nibble, and so a slot, to its size.
    const ALIGNMENT: usize = size_of::<Nibble>();
    pub const MEMORY: usize = size_of::<Life>();

    pub fn new(physics: &Physics) -> Self {
        let (rules, memory) = (physics.rules(), physics.topology().memory().max(1));
        let nibbles = (Self::MEMORY + memory).next_multiple_of(Self::ALIGNMENT);
        Self {
            nibbles,
            segments: nibbles + rules.nibbles.max(1) as usize * size_of::<Nibble>(),
            segment_bytes: if rules.inertia { 2 * POINT } else { POINT },
            max_length: rules.max_length as usize,
        }
    }

    pub fn slot_bytes(self) -> usize {
        self.record_bytes(self.max_length).next_multiple_of(Self::ALIGNMENT)
    }

    /// The bytes at the start of a slot that hold a snake of some length.
    pub fn record_bytes(self, length: usize) -> usize {
        self.segments + length * self.segment_bytes
    }

    /// Fills a record that is all zeros with an arena whose snake is alive.
    pub fn write(self, arena: &Arena, record: &mut [u8]) {
        let snake = &arena.snakes[0];
        let life = Life {
            heading: snake.heading.0,
            health: snake.health.0,
            age: snake.age,
            turned: snake.turned,
            eaten: snake.eaten,
            length: snake.segments.len() as u32,
            rng_key: arena.rng.key,
            rng_counter: arena.rng.counter,
            ..Life::default()
        };
        let mut put =
            |offset: usize, bytes: &[u8]| record[offset..][..bytes.len()].copy_from_slice(bytes);
        put(0, bytemuck::bytes_of(&life));
        put(Self::MEMORY, &snake.memory);
        put(self.nibbles, bytemuck::cast_slice(&arena.nibbles));
        for (index, position) in snake.segments.iter().enumerate() {
            let segment = [*position, snake.velocities.get(index).copied().unwrap_or_default()];
            put(self.record_bytes(index), &bytemuck::bytes_of(&segment)[..self.segment_bytes]);
        }
    }

    /// Brings an arena, as it was written, up to date with its record.
    pub fn read(self, record: &[u8], arena: &mut Arena) {
        let life: Life = pod_read_unaligned(&record[..size_of::<Life>()]);
        let nibbles: &mut [u8] = bytemuck::cast_slice_mut(&mut arena.nibbles);
        nibbles.copy_from_slice(&record[self.nibbles..][..nibbles.len()]);
        let snake = &mut arena.snakes[0];
        arena.tick += u64::from(life.age - snake.age);
        arena.rng = Rng { key: life.rng_key, counter: life.rng_counter };
        (snake.heading, snake.health) = (Heading(life.heading), Health(life.health));
        (snake.age, snake.eaten, snake.death) = (life.age, life.eaten, Death::of_code(life.death));
        snake.turned = life.turned;
        let remembered = snake.memory.len();
        snake.memory.copy_from_slice(&record[Self::MEMORY..][..remembered]);
        snake.segments.clear();
        snake.velocities.clear();
        let body = &record[self.segments..self.record_bytes(life.length as usize)];
        for segment in body.chunks(self.segment_bytes) {
            let (position, velocity) = segment.split_at(POINT);
            snake.segments.push(pod_read_unaligned(position));
            if !velocity.is_empty() {
                snake.velocities.push(pod_read_unaligned(velocity));
            }
        }
    }
}
