//! A lone snake's arena as the words of its slot on the device, which `shaders/motion.wgsl` lays out.

use bytemuck::{Pod, Zeroable};

use crate::arena::dice::Dice;
use crate::arena::{Arena, Heading, Health, Nibble, Point, Rules};
use crate::life::Death;

/// The code of a snake that has not died.
pub const ALIVE: u32 = 0;
const DEATHS: [Death; 4] = [Death::Wall, Death::Itself, Death::Starved, Death::Timeout];

pub const fn code_of(death: Death) -> u32 {
    death as u32 + 1
}

pub fn death_of(code: u32) -> Option<Death> {
    DEATHS.into_iter().find(|&death| code_of(death) == code)
}

/// The start of a slot.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Life {
    pub heading: i32,
    pub health: i32,
    pub age: u32,
    pub eaten: u32,
    pub length: u32,
    pub death: u32,
    pub crash: u32,
    pub side: u32,
    pub dice_key: [u32; 2],
    pub rolls: u32,
    pub spoilt: u32,
}

/// Where the parts of a slot are, under some rules.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The offset of the first body.
    pub bodies: usize,
    body_bytes: usize,
}

impl Layout {
    pub const NIBBLES: usize = size_of::<Life>();

    pub fn new(rules: &Rules) -> Self {
        Self {
            bodies: Self::NIBBLES + rules.nibbles.max(1) as usize * size_of::<Nibble>(),
            body_bytes: rules.max_length as usize * size_of::<Point>(),
        }
    }

    pub fn slot_bytes(self) -> usize {
        self.bodies + 2 * self.body_bytes
    }

    /// The bytes at the start of a slot that [`Self::write`] fills, for a snake of some length.
    pub fn record_bytes(self, length: usize) -> usize {
        self.bodies + length * size_of::<Point>()
    }

    pub fn write(self, arena: &Arena, record: &mut [u8]) {
        let snake = &arena.snakes[0];
        let life = Life {
            heading: snake.heading.0,
            health: snake.health.0,
            age: snake.age,
            eaten: snake.eaten,
            length: snake.segments.len() as u32,
            dice_key: arena.dice.key,
            rolls: arena.dice.rolls,
            ..Life::default()
        };
        let mut put =
            |offset: usize, bytes: &[u8]| record[offset..][..bytes.len()].copy_from_slice(bytes);
        put(0, bytemuck::bytes_of(&life));
        put(Self::NIBBLES, bytemuck::cast_slice(&arena.nibbles));
        put(self.bodies, bytemuck::cast_slice(&snake.segments));
    }

    /// Brings an arena, as it was written, up to date with its slot.
    pub fn read(self, slot: &[u8], arena: &mut Arena) {
        let life: Life = bytemuck::pod_read_unaligned(&slot[..Self::NIBBLES]);
        let nibbles = &slot[Self::NIBBLES..][..size_of_val(&*arena.nibbles)];
        let body = &slot[self.bodies + life.side as usize * self.body_bytes..]
            [..life.length as usize * size_of::<Point>()];
        let snake = &mut arena.snakes[0];
        arena.tick += u64::from(life.age - snake.age);
        arena.nibbles = bytemuck::pod_collect_to_vec(nibbles);
        arena.dice = Dice { key: life.dice_key, rolls: life.rolls };
        snake.segments = bytemuck::pod_collect_to_vec(body);
        (snake.heading, snake.health) = (Heading(life.heading), Health(life.health));
        (snake.age, snake.eaten, snake.death) = (life.age, life.eaten, death_of(life.death));
    }
}
