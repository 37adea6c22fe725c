//! The arenas that share one dispatch.

use std::sync::Arc;

use fearless_simd::Level;

use super::buffers::{Buffers, Newborns};
use super::frame::Frame;
use super::kernel::Kernel;
use crate::arena::batch::Batch;
use crate::arena::lanes::{LANES, each_lane};
use crate::arena::{Brain, Pen, Physics};
use crate::backend::longest_first;
use crate::error::Result;
use crate::gpu::Pending;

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
    pub fn begin<'a, P: Pen>(&'a mut self, physics: &Physics, pens: &'a mut [P]) -> Stint<'a, P> {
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
        self.batch.load(physics, &pens);
        Stint { slice: self, pens, in_flight: None }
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
    pens: Vec<&'a mut P>,
    in_flight: Option<Pending>,
}

impl<P: Pen> Stint<'_, P> {
    /// Starts a tick, and leaves the GPU to think.
    pub fn send(&mut self, kernel: &Kernel, physics: &Physics) {
        let slice = &mut *self.slice;
        if slice.batch.is_alive() {
            slice.batch.drift(physics);
            slice.gather_newborns();
            slice.frame.pack(&slice.batch, physics, &slice.seats);
            self.in_flight = Some(slice.buffers.submit(kernel, &slice.newborns, &slice.frame));
        }
    }

    /// Waits for the turns, and finishes the tick.
    pub fn receive(&mut self, kernel: &Kernel, physics: &Physics) -> Result<()> {
        let Slice { batch, frame, buffers, .. } = &mut *self.slice;
        if let Some(pending) = self.in_flight.take() {
            buffers.receive(kernel, pending, |answers| frame.unpack(answers, batch))?;
            batch.act(physics, &mut self.pens);
        }
        Ok(())
    }

    /// Stores the arenas, and returns the steps taken.
    pub fn end(mut self) -> u64 {
        self.slice.batch.store(&mut self.pens);
        self.slice.batch.steps
    }
}
