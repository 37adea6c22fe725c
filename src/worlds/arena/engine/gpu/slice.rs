//! The arenas that share one dispatch.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fearless_simd::Level;

use super::buffers::{Buffers, Newborns};
use super::costs::Costs;
use super::frame::Frame;
use super::stopwatch::Stopwatch;
use crate::arena::batch::Batch;
use crate::arena::engine::device::Kernel;
use crate::arena::engine::{Work, longest_first};
use crate::arena::lanes::{LANES, each_lane};
use crate::arena::{Handler, PackedNetwork, Physics};
use crate::error::Result;
use crate::gpu::Pending;

/// What all the slices of a chunk are to do.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub kernel: &'a Kernel,
    pub physics: &'a Physics,
    pub work: Work,
    /// For one slice at a time.
    pub stopwatch: Option<&'a Stopwatch>,
}

/// What a slice keeps from chunk to chunk.
///
/// Sorting moves a snake from lane to lane, but its weights keep one *slot* on the device, which
/// is its slot counted through the slice's handlers.
pub struct Slice {
    batch: Batch,
    frame: Frame,
    buffers: Buffers,
    /// The slot of each lane of each block.
    slots: Vec<[u32; LANES]>,
    /// Whose weights each slot holds.
    uploaded: Vec<Option<Arc<PackedNetwork>>>,
    newborns: Newborns,
}

impl Slice {
    pub fn new(kernel: &Kernel, physics: &Physics, level: Level, blocks: usize) -> Result<Self> {
        Ok(Self {
            batch: Batch::new(level),
            frame: Frame::default(),
            buffers: Buffers::new(kernel, physics, blocks)?,
            slots: vec![[0; LANES]; blocks],
            uploaded: vec![None; blocks * LANES],
            newborns: Newborns::default(),
        })
    }

    pub fn blocks(&self) -> usize {
        self.buffers.blocks
    }

    /// Loads handlers, whose snakes must all fit, for a chunk.
    pub fn begin<'a, P: Handler>(
        &'a mut self,
        job: Job<'a>,
        handlers: &'a mut [P],
    ) -> Chunk<'a, P> {
        let mut next_slot = 0;
        let mut living = Vec::with_capacity(handlers.len());
        for handler in handlers {
            let slots = next_slot..next_slot + handler.arena().snakes.len() as u32;
            next_slot = slots.end;
            if handler.arena().is_alive() {
                living.push((handler, slots));
            }
        }
        living.sort_by_cached_key(|(handler, _)| longest_first(*handler));
        let slots = living.iter().flat_map(|(_, slots)| slots.clone());
        self.slots.as_flattened_mut().iter_mut().zip(slots).for_each(|(lane, slot)| *lane = slot);
        let handlers: Vec<_> = living.into_iter().map(|(handler, _)| handler).collect();
        self.batch.load(job.physics, handlers.iter().map(Handler::arena));
        Chunk { slice: self, job, handlers, in_flight: None, costs: Costs::default() }
    }

    /// Lists the networks that were loaded into a lane but are not in its slot.
    fn gather_newborns(&mut self) {
        self.newborns.slots.clear();
        self.newborns.weights.clear();
        for (block, slots) in self.batch.blocks_mut().iter_mut().zip(&self.slots) {
            for lane in each_lane(std::mem::take(&mut block.loaded)) {
                let uploaded = &mut self.uploaded[slots[lane] as usize];
                if let Some(network) = &block.networks[lane]
                    && !uploaded.as_ref().is_some_and(|uploaded| Arc::ptr_eq(uploaded, network))
                {
                    self.newborns.slots.push(slots[lane]);
                    self.newborns.weights.extend_from_slice(&network.weights);
                    *uploaded = Some(Arc::clone(network));
                }
            }
        }
    }
}

/// A slice at work. Each tick is [`send`](Self::send), and then [`receive`](Self::receive).
pub struct Chunk<'a, P> {
    slice: &'a mut Slice,
    job: Job<'a>,
    handlers: Vec<&'a mut P>,
    in_flight: Option<Pending>,
    costs: Costs,
}

impl<P: Handler> Chunk<'_, P> {
    /// Starts a tick, and leaves the GPU to think.
    pub fn send(&mut self) {
        let (slice, costs, Job { kernel, physics, work, stopwatch }) =
            (&mut *self.slice, &mut self.costs, self.job);
        let living = slice.batch.living();
        if living == 0 {
            return;
        }
        if work == Work::Ticks {
            timed(&mut costs.physics, || slice.batch.drift(physics));
        }
        timed(&mut costs.packing, || {
            slice.gather_newborns();
            slice.frame.pack(&slice.batch, physics, &slice.slots);
        });
        let Slice { buffers, newborns, frame, .. } = slice;
        self.in_flight =
            Some(timed(&mut costs.upload, || buffers.submit(kernel, newborns, frame, stopwatch)));
        costs.steps += living;
        costs.bytes_sent += size_of_val(&*frame.headers)
            + size_of_val(&*frame.objects)
            + size_of_val(&*newborns.weights);
    }

    /// Waits for the turns, and finishes the tick.
    pub fn receive(&mut self) -> Result<()> {
        let Some(pending) = self.in_flight.take() else { return Ok(()) };
        let (costs, Job { kernel, physics, work, stopwatch }) = (&mut self.costs, self.job);
        let Slice { batch, frame, buffers, .. } = &mut *self.slice;
        let unpack = |answers: &_| {
            costs.bytes_read += size_of_val(answers);
            frame.unpack(answers, batch, physics)
        };
        timed(&mut costs.waiting, || buffers.receive(kernel, pending, unpack))?;
        if let Some(stopwatch) = stopwatch {
            costs.kernel += stopwatch.read(&kernel.gpu)?;
        }
        if work == Work::Ticks {
            timed(&mut costs.physics, || batch.act(physics, &mut self.handlers));
        }
        Ok(())
    }

    /// Stores the arenas.
    pub fn end(mut self) -> Costs {
        self.slice.batch.store(&mut self.handlers);
        self.costs
    }
}

fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    *total += started.elapsed();
    result
}
