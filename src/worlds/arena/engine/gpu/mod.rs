//! The `gpu` backend: shaders sense and think, and the CPU moves the snakes.
//!
//! The arenas are cut into slices. Each thread drives a pair of them, and moves one's snakes while
//! the GPU thinks for the other's.

mod buffers;
mod costs;
mod frame;
mod slice;
mod stopwatch;

use fearless_simd::Level;
use rayon::prelude::*;

use super::Work;
use super::device::{Kernel, MEMORY_BUDGET, shader};
use crate::arena::lanes::LANES;
use crate::arena::{Handler, Physics};
use crate::error::{Error, Result};
use crate::gpu::Adapter;
pub use costs::Split;
pub use frame::DIRECTION_BITS;
#[cfg(test)]
pub use frame::Header;
use slice::{Chunk, Job, Slice};
use stopwatch::Stopwatch;

/// A thread is worth its share of submissions once it has this many snakes.
const SNAKES_PER_THREAD: usize = 4096;
/// Keeps a dispatch far below any watchdog's limit, and a slot within its bits.
const MAX_SLICE_BLOCKS: usize = 2048;

pub struct Gpu {
    slices: Vec<Slice>,
    pub kernel: Kernel,
    level: Level,
    threads: usize,
    max_slice_snakes: usize,
}

impl Gpu {
    pub fn open(
        adapter: &Adapter,
        physics: &Physics,
        level: Level,
        threads: usize,
    ) -> Result<Self> {
        let kernel = Kernel::open(adapter, &shader::decide(physics))?;
        let bytes = buffers::bytes_per_block(physics);
        let threads =
            threads.min(MEMORY_BUDGET / (bytes[0] + bytes[1]) * LANES / SNAKES_PER_THREAD);
        let blocks = kernel.affordable(bytes, MEMORY_BUDGET / (2 * threads)).min(MAX_SLICE_BLOCKS);
        Ok(Self { slices: Vec::new(), kernel, level, threads, max_slice_snakes: blocks * LANES })
    }

    /// The snakes whose weights can all stay on the device.
    pub fn capacity(&self) -> usize {
        2 * self.threads * self.max_slice_snakes
    }

    pub fn advance<P: Handler>(
        &mut self,
        physics: &Physics,
        handlers: &mut [P],
        ticks: u32,
        work: Work,
    ) -> Result<u64> {
        let (slices, per_slice) = self.reserve(physics, handlers)?;
        let job = Job { kernel: &self.kernel, physics, work, stopwatch: None };
        let mut steps = 0;
        for wave in handlers.chunks_mut(slices * per_slice) {
            let pairs = self.slices.par_chunks_mut(2).zip(wave.par_chunks_mut(2 * per_slice));
            let played = pairs.map(|(pair, handlers)| {
                let chunks = pair.iter_mut().zip(handlers.chunks_mut(per_slice));
                let mut chunks: Vec<_> =
                    chunks.map(|(slice, handlers)| slice.begin(job, handlers)).collect();
                overlap(&mut chunks, ticks)?;
                Ok(chunks.into_iter().map(|chunk| chunk.end().steps).sum::<u64>())
            });
            steps += played.sum::<Result<u64>>()?;
        }
        Ok(steps)
    }

    /// Plays one slice after another, and times the parts of their ticks. All must fit at once.
    pub fn split<P: Handler>(
        &mut self,
        physics: &Physics,
        handlers: &mut [P],
        ticks: u32,
    ) -> Result<Split> {
        let (_, per_slice) = self.reserve(physics, handlers)?;
        let stopwatch = Stopwatch::new(&self.kernel.gpu);
        let job =
            Job { kernel: &self.kernel, physics, work: Work::Ticks, stopwatch: stopwatch.as_ref() };
        let costs =
            self.slices.iter_mut().zip(handlers.chunks_mut(per_slice)).map(|(slice, handlers)| {
                // The first tick slots the weights, and is not counted.
                let mut play = |ticks| {
                    let mut chunk = [slice.begin(job, handlers)];
                    overlap(&mut chunk, ticks).map(|()| chunk.map(Chunk::end)[0])
                };
                play(1).and_then(|_| play(ticks))
            });
        Ok(Split::of(&costs.collect::<Result<Vec<_>>>()?))
    }

    /// Makes room for these handlers, and returns how many slices to use and how many handlers go in each.
    fn reserve(&mut self, physics: &Physics, handlers: &[impl Handler]) -> Result<(usize, usize)> {
        let per_arena =
            handlers.iter().map(|handler| handler.arena().snakes.len()).fold(1, usize::max);
        if per_arena > self.max_slice_snakes {
            let most = self.max_slice_snakes;
            return Err(Error::Gpu(format!(
                "an arena has {per_arena} snakes, and a dispatch holds {most}"
            )));
        }
        let slices = 2 * (handlers.len() * per_arena / SNAKES_PER_THREAD).clamp(1, self.threads);
        let per_slice = handlers.len().div_ceil(slices).clamp(1, self.max_slice_snakes / per_arena);
        let blocks = (per_slice * per_arena).div_ceil(LANES);
        self.slices.retain(|slice| slice.blocks() >= blocks);
        while self.slices.len() < slices {
            self.slices.push(Slice::new(&self.kernel, physics, self.level, blocks)?);
        }
        Ok((slices, per_slice))
    }
}

/// Plays the chunks' ticks in turn, so that the CPU has one to work on while the GPU has the others.
fn overlap<P: Handler>(chunks: &mut [Chunk<P>], ticks: u32) -> Result<()> {
    for tick in 0..=ticks {
        for chunk in &mut *chunks {
            chunk.receive()?;
            if tick < ticks {
                chunk.send();
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::engine::{Engine, Kernels, sample};
    use crate::arena::{Genome, Rules};
    use crate::backend::{Backend, BackendKind, BackendOptions, Episodes};
    use crate::gpu::testing;

    fn open(kind: BackendKind) -> Backend {
        Backend::for_world(
            &Rules::default().world().unwrap(),
            &BackendOptions::of(kind),
            Default::default(),
        )
        .unwrap()
    }

    #[test]
    fn arenas_past_the_adapters_limits_are_played_in_waves() {
        let Some(_) = testing::adapter() else { return };
        let mut backends = [BackendKind::Cpu, BackendKind::Gpu].map(open);
        let [cpu, gpu] = backends.each_mut().map(|backend| Engine::of(backend).unwrap());
        let Kernels::Gpu(engine) = &mut gpu.kernels else { unreachable!() };
        engine.max_slice_snakes = 2 * LANES;
        let mut expected = sample::arenas(cpu.physics(), 333);
        let mut found = expected.clone();
        for _ in 0..2 {
            assert_eq!(gpu.advance(&mut found, 9).unwrap(), cpu.advance(&mut expected, 9).unwrap());
        }
        assert!(found == expected);
    }

    #[test]
    fn a_lost_device_is_an_error() {
        let Some(_) = testing::adapter() else { return };
        for kind in [BackendKind::Gpu, BackendKind::GpuResident] {
            let mut backend = open(kind);
            let engine = Engine::of(&mut backend).unwrap();
            engine.lose_device();
            let error =
                engine.advance_alone(&mut sample::arenas(engine.physics(), 40), 3).unwrap_err();
            assert!(matches!(error, Error::Gpu(_)), "{error}");
            let mut episodes = Episodes::new(5);
            assert!(
                (0..3)
                    .all(|_| episodes.advance(&mut backend, |_| (Genome::ZERO.into(), 0)).is_err())
            );
        }
    }
}
