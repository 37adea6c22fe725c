//! The slots that share one dispatch. `shaders/play.wgsl` reads the same layouts.

use std::cmp::Reverse;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::Resident;
use super::record::{self, ALIVE};
use crate::arena::brain::Weights;
use crate::backend::device::Kernel;
use crate::backend::seats::Seat;
use crate::error::Result;
use crate::gpu::{Pending, Readback};
use crate::life::Outcome;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Shift {
    pub snakes: u32,
    pub ticks: u32,
    pub first_segment: u32,
    pub end_segment: u32,
    pub receipt: u32,
    pub canary: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Status {
    pub eaten: u32,
    pub age: u32,
    pub length: u32,
    pub death: u32,
    pub receipt: u32,
}

/// A slot's snake, as of the last dispatch.
#[derive(Clone, Copy)]
struct Lodger {
    slot: u32,
    length: u32,
    age: u32,
}

pub struct Shard {
    /// By slot: who is there, or was last, as they were on arrival.
    arrivals: Vec<Seat>,
    living: Vec<Lodger>,
    vacant: Vec<u32>,
    capacity: usize,
    /// Differs from the last dispatch's and from zero, so that no stale or unwritten status passes.
    receipt: u32,
    pending: Option<Pending>,
    brains: wgpu::Buffer,
    slots: wgpu::Buffer,
    shift: wgpu::Buffer,
    order: wgpu::Buffer,
    statuses: wgpu::Buffer,
    readback: Readback,
    bindings: wgpu::BindGroup,
}

impl Shard {
    pub fn new(resident: &Resident, capacity: usize) -> Result<Self> {
        let Resident { kernel, layout, gaits, .. } = resident;
        let brains = kernel.storage("brains", capacity * size_of::<Weights>());
        let slots = kernel.storage("slots", capacity * layout.slot_bytes());
        let shift = kernel.gpu.buffer(
            "shift",
            size_of::<Shift>(),
            BufferUsages::UNIFORM | BufferUsages::COPY_DST,
        );
        let order = kernel.storage("order", capacity * size_of::<u32>());
        let statuses = kernel.storage("statuses", capacity * size_of::<Status>());
        let readback = Readback::new(&kernel.gpu, capacity * size_of::<Status>());
        let bindings = kernel.bind(&[&brains, &slots, gaits, &shift, &order, &statuses]);
        kernel.gpu.check()?;
        let (arrivals, living, vacant) = Default::default();
        Ok(Self {
            arrivals,
            living,
            vacant,
            capacity,
            receipt: 0,
            pending: None,
            brains,
            slots,
            shift,
            order,
            statuses,
            readback,
            bindings,
        })
    }

    pub fn living(&self) -> usize {
        self.living.len()
    }

    pub fn vacancies(&self) -> usize {
        self.capacity - self.living.len()
    }

    /// The segments of all its living snakes.
    pub fn segments(&self) -> u64 {
        self.living.iter().map(|lodger| u64::from(lodger.length)).sum()
    }

    /// Gives slots to newcomers, which must be alive and fit, and starts the GPU on some ticks.
    pub fn launch(&mut self, resident: &Resident, newcomers: Vec<Seat>, ticks: u32) {
        let gpu = &resident.kernel.gpu;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.admit(resident, &mut encoder, newcomers);
        if self.living.is_empty() {
            return;
        }
        // Snakes of like length share a workgroup, and the most work starts first.
        self.living.sort_unstable_by_key(|lodger| Reverse(lodger.length));
        let order: Vec<_> = self.living.iter().map(|lodger| lodger.slot).collect();
        gpu.queue.write_buffer(&self.order, 0, bytemuck::cast_slice(&order));
        self.receipt = self.receipt % u32::MAX + 1;

        for (index, pass) in resident.schedule.passes.iter().enumerate() {
            if index > 0 {
                let next = gpu.device.create_command_encoder(&Default::default());
                gpu.queue.submit([std::mem::replace(&mut encoder, next).finish()]);
            }
            let (snakes, receipt) = (order.len() as u32, self.receipt);
            let shift = Shift {
                snakes,
                ticks,
                first_segment: pass.start,
                end_segment: pass.end,
                receipt,
                canary: 2,
            };
            gpu.queue.write_buffer(&self.shift, 0, bytemuck::bytes_of(&shift));
            resident.kernel.dispatch(
                &mut encoder,
                &self.bindings,
                order.len().div_ceil(resident.tuning.lanes),
                None,
            );
        }
        let bytes = (order.len() * size_of::<Status>()) as u64;
        encoder.copy_buffer_to_buffer(&self.statuses, 0, &self.readback.buffer, 0, bytes);
        self.pending = Some(self.readback.submit(gpu, encoder, bytes));
    }

    /// Waits for the last launch, reports each episode that it ended, and returns its steps.
    pub fn collect(
        &mut self,
        resident: &Resident,
        mut report: impl FnMut(usize, Outcome),
    ) -> Result<u64> {
        let Some(pending) = self.pending.take() else { return Ok(0) };
        self.readback.read(&resident.kernel.gpu, pending, |bytes| {
            let statuses: &[Status] = bytemuck::cast_slice(bytes);
            if statuses.iter().any(|status| status.receipt != self.receipt) {
                return Err(Kernel::cut_short());
            }
            let (mut steps, mut statuses) = (0, statuses.iter());
            self.living.retain_mut(|lodger| {
                let Some(&Status { eaten, age, length, death, .. }) = statuses.next() else {
                    return true;
                };
                steps += u64::from(age - lodger.age);
                (lodger.age, lodger.length) = (age, length);
                if let death @ Some(_) = record::death_of(death) {
                    report(
                        self.arrivals[lodger.slot as usize].episode,
                        Outcome { eaten, ticks: age, death },
                    );
                    self.vacant.push(lodger.slot);
                }
                death == ALIVE
            });
            Ok(steps)
        })?
    }

    /// Reads back every arena that is in a slot, living or dead. No launch may be under way.
    pub fn download(&self, resident: &Resident) -> Result<Vec<Seat>> {
        let (gpu, layout, mut seats) =
            (&resident.kernel.gpu, resident.layout, self.arrivals.clone());
        if !seats.is_empty() {
            let bytes = seats.len() * layout.slot_bytes();
            let readback = Readback::new(gpu, bytes);
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(&self.slots, 0, &readback.buffer, 0, bytes as u64);
            readback.read(gpu, readback.submit(gpu, encoder, bytes as u64), |slots| {
                slots
                    .chunks(layout.slot_bytes())
                    .zip(&mut seats)
                    .for_each(|(slot, seat)| layout.read(slot, &mut seat.arena));
            })?;
        }
        Ok(seats)
    }

    fn admit(
        &mut self,
        resident: &Resident,
        encoder: &mut wgpu::CommandEncoder,
        newcomers: Vec<Seat>,
    ) {
        let Resident { kernel, layout, .. } = resident;
        let longest =
            newcomers.iter().map(|seat| seat.arena.snakes[0].segments.len()).max().unwrap_or(0);
        let record_bytes = layout.record_bytes(longest);
        let mut records = vec![0; newcomers.len() * record_bytes];
        let (mut weights, mut places) = (Vec::with_capacity(newcomers.len()), Vec::new());
        for (seat, record) in newcomers.into_iter().zip(records.chunks_mut(record_bytes)) {
            let (snake, slot) =
                (&seat.arena.snakes[0], self.vacant.pop().unwrap_or(self.arrivals.len() as u32));
            layout.write(&seat.arena, record);
            weights.push(snake.brain.weights);
            places.push(slot);
            self.living.push(Lodger { slot, length: snake.segments.len() as u32, age: snake.age });
            match self.arrivals.get_mut(slot as usize) {
                Some(arrival) => *arrival = seat,
                None => self.arrivals.push(seat),
            }
        }
        kernel.scatter(
            encoder,
            bytemuck::cast_slice(&weights),
            &places,
            &self.brains,
            size_of::<Weights>(),
        );
        kernel.scatter(encoder, &records, &places, &self.slots, layout.slot_bytes());
    }
}
