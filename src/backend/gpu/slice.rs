//! The arenas that share one dispatch.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fearless_simd::Level;

use super::buffers::{Buffers, Newborns};
use super::costs::Costs;
use super::frame::Frame;
use super::stopwatch::Stopwatch;
use crate::arena::batch::Batch;
use crate::arena::lanes::{LANES, each_lane};
use crate::arena::{Brain, Pen, Physics};
use crate::backend::device::Kernel;
use crate::backend::{Work, longest_first};
use crate::error::Result;
use crate::gpu::Pending;

/// What all the slices of a stint are to do.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub kernel: &'a Kernel,
    pub physics: &'a Physics,
    pub work: Work,
    /// For one slice at a time.
    pub stopwatch: Option<&'a Stopwatch>,
}

/// What a slice keeps from stint to stint.
///
/// Sorting moves a snake from lane to lane, but its weights keep one *seat* on the device, which
/// is its slot counted through the slice's pens.
pub struct Slice {
    batch: Batch,
    frame: Frame,
    buffers: Buffers,
    /// The seat of each lane of each block.
    seats: Vec<[u32; LANES]>,
    /// Whose weights each seat holds.
    seated: Vec<Option<Arc<Brain>>>,
    newborns: Newborns,
}

impl Slice {
    pub fn new(kernel: &Kernel, physics: &Physics, level: Level, blocks: usize) -> Result<Self> {
        Ok(Self {
            batch: Batch::new(level),
            frame: Frame::default(),
            buffers: Buffers::new(kernel, physics, blocks)?,
            seats: vec![[0; LANES]; blocks],
            seated: vec![None; blocks * LANES],
            newborns: Newborns::default(),
        })
    }

    pub fn blocks(&self) -> usize {
        self.buffers.blocks
    }

    /// Loads pens, whose snakes must all fit, for a stint.
    pub fn begin<'a, P: Pen>(&'a mut self, job: Job<'a>, pens: &'a mut [P]) -> Stint<'a, P> {
        let mut next_seat = 0;
        let mut living = Vec::with_capacity(pens.len());
        for pen in pens {
            let seats = next_seat..next_seat + pen.arena().snakes.len() as u32;
            next_seat = seats.end;
            if pen.arena().is_alive() {
                living.push((pen, seats));
            }
        }
        living.sort_by_cached_key(|(pen, _)| longest_first(*pen));
        let seats = living.iter().flat_map(|(_, seats)| seats.clone());
        self.seats.as_flattened_mut().iter_mut().zip(seats).for_each(|(lane, seat)| *lane = seat);
        let pens: Vec<_> = living.into_iter().map(|(pen, _)| pen).collect();
        self.batch.load(job.physics, &pens);
        Stint { slice: self, job, pens, in_flight: None, costs: Costs::default() }
    }

    /// Lists the brains that were loaded into a lane but are not in its seat.
    fn gather_newborns(&mut self) {
        self.newborns.seats.clear();
        self.newborns.weights.clear();
        for (block, seats) in self.batch.blocks_mut().iter_mut().zip(&self.seats) {
            for lane in each_lane(std::mem::take(&mut block.loaded)) {
                let seated = &mut self.seated[seats[lane] as usize];
                if let Some(brain) = &block.brains[lane]
                    && !seated.as_ref().is_some_and(|seated| Arc::ptr_eq(seated, brain))
                {
                    self.newborns.seats.push(seats[lane]);
                    self.newborns.weights.push(brain.weights);
                    *seated = Some(Arc::clone(brain));
                }
            }
        }
    }
}

/// A slice at work. Each tick is [`send`](Self::send), and then [`receive`](Self::receive).
pub struct Stint<'a, P> {
    slice: &'a mut Slice,
    job: Job<'a>,
    pens: Vec<&'a mut P>,
    in_flight: Option<Pending>,
    costs: Costs,
}

impl<P: Pen> Stint<'_, P> {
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
            slice.frame.pack(&slice.batch, physics, &slice.seats);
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
            frame.unpack(answers, batch)
        };
        timed(&mut costs.waiting, || buffers.receive(kernel, pending, unpack))?;
        if let Some(stopwatch) = stopwatch {
            costs.kernel += stopwatch.read(&kernel.gpu)?;
        }
        if work == Work::Ticks {
            timed(&mut costs.physics, || batch.act(physics, &mut self.pens));
        }
        Ok(())
    }

    /// Stores the arenas.
    pub fn end(mut self) -> Costs {
        self.slice.batch.store(&mut self.pens);
        self.costs
    }
}

fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    *total += started.elapsed();
    result
}
