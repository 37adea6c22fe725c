//! What one tick sends to the GPU, and what comes back. `shaders/decide.wgsl` reads the same layout.

use bytemuck::{Pod, Zeroable};
use fearless_simd::dispatch;

use crate::arena::batch::Batch;
use crate::arena::engine::device::Kernel;
use crate::arena::lanes::{LANES, Row};
use crate::arena::tables::DIRECTIONS;
use crate::arena::{Physics, objects};
use crate::error::Result;

/// A direction fits this many bits, and a slot has the rest of the word.
pub const DIRECTION_BITS: u32 = DIRECTIONS.next_power_of_two().ilog2();

/// All about one block but its objects.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    pub first_row: u32,
    pub rows: u32,
    pub receipt: u32,
    pub x: [i32; LANES],
    pub y: [i32; LANES],
    pub slot_and_direction: [u32; LANES],
}

/// A word for each lane of a block. In the block's first row, that has the receipt in the high 16 bits
/// and the turn in the low. Any other rows are its memory.
pub type Answers = [u32; LANES];

pub fn answer_rows(physics: &Physics) -> usize {
    1 + physics.layout.memory_words()
}

/// A batch as its snakes see it. Its memory is reused from tick to tick.
#[derive(Default)]
pub struct Frame {
    pub headers: Vec<Header>,
    /// Each block's objects, followed by any extra inputs and memory.
    pub objects: Vec<Row>,
    /// Differs from the last tick's and from zero, so that no stale or unwritten answer passes.
    receipt: u16,
}

impl Frame {
    /// `slots` says, for each lane of each block, where on the device its weights are.
    pub fn pack(&mut self, batch: &Batch, physics: &Physics, slots: &[[u32; LANES]]) {
        self.receipt = self.receipt % u16::MAX + 1;
        self.headers.clear();
        self.objects.clear();
        for (block, slots) in batch.blocks().iter().zip(slots) {
            let rows = if block.living == 0 { 0 } else { objects::object_rows(block) };
            self.headers.push(Header {
                first_row: self.objects.len() as u32,
                rows: rows as u32,
                receipt: self.receipt.into(),
                x: *block.heads().x,
                y: *block.heads().y,
                slot_and_direction: std::array::from_fn(|lane| {
                    slots[lane] << DIRECTION_BITS | block.direction[lane] as u32
                }),
            });
            dispatch!(batch.level, simd => for row in 0..rows {
                self.objects.push(Row::of(objects::offsets(simd, block, &physics.optics, row)));
            });
            if physics.layout.extra_words() > 0 {
                self.objects.push(block.extra_inputs(physics));
            }
            self.objects.extend(&block.memory);
        }
    }

    /// Hands each block its turns, unless any is missing.
    pub fn unpack(&self, answers: &[Answers], batch: &mut Batch, physics: &Physics) -> Result<()> {
        let mut mismatch = 0;
        for (block, rows) in batch.blocks_mut().iter_mut().zip(answers.chunks(answer_rows(physics)))
        {
            let answers = rows[0];
            for (memory, words) in block.memory.iter_mut().zip(&rows[1..]) {
                *memory = Row(words.map(u32::cast_signed));
            }
            block.turn = Row(answers.map(|answer| (answer as i16).into()));
            mismatch = answers
                .iter()
                .fold(mismatch, |bits, answer| bits | answer >> 16 ^ u32::from(self.receipt));
        }
        if mismatch != 0 {
            return Err(Kernel::cut_short());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::engine::sample;
    use crate::arena::{Arena, Rules};

    #[test]
    fn one_stale_answer_fails_the_tick() {
        let physics = Physics::new(&Rules::default()).unwrap();
        let mut batch = Batch::new(fearless_simd::Level::new());
        batch.load(&physics, sample::arenas(&physics, 20).iter());
        let mut frame = Frame::default();
        let answer = |frame: &mut Frame| {
            frame.pack(&batch, &physics, &[[0; LANES]; 2]);
            [[frame.headers[0].receipt << 16 | 0xfffe; LANES]; 2]
        };
        let (stale, mut fresh) = (answer(&mut frame), answer(&mut frame));
        frame.unpack(&fresh, &mut batch, &physics).unwrap();
        assert_eq!(batch.blocks()[1].turn[3], -2);

        fresh[1][3] = stale[1][3];
        assert!(
            frame
                .unpack(&fresh, &mut batch, &physics)
                .unwrap_err()
                .to_string()
                .contains("cut a dispatch short")
        );
    }

    #[test]
    fn the_hosts_share_of_a_tick_allocates_nothing() {
        let physics = Physics::new(&Rules::default()).unwrap();
        let mut arenas = sample::arenas(&physics, 100);
        let (mut batch, mut frame) = (Batch::new(fearless_simd::Level::new()), Frame::default());
        // Buffers keep the size of the longest snakes that they have held.
        let mut chunk = |handlers: &mut [&mut Arena]| {
            batch.load(&physics, handlers.iter().map(|arena| &**arena));
            for _ in 0..50 {
                batch.drift(&physics);
                frame.pack(&batch, &physics, &[[0; LANES]; 7]);
                frame
                    .unpack(&[[frame.headers[0].receipt << 16; LANES]; 7], &mut batch, &physics)
                    .unwrap();
                batch.act(&physics, handlers);
            }
        };
        chunk(&mut arenas.clone().iter_mut().collect::<Vec<_>>());
        let mut handlers: Vec<_> = arenas.iter_mut().collect();
        handlers.iter_mut().for_each(|arena| arena.snakes[0].segments.reserve(8));
        assert_eq!(allocation_counter::measure(|| chunk(&mut handlers)).count_total, 0);
        assert!(
            arenas.iter().any(|arena| arena.snakes[0].eaten > 0)
                && !arenas.iter().all(Arena::is_alive)
        );
    }
}
