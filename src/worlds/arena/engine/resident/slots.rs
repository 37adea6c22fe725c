//! Arenas in a device's memory: putting them there, playing them, and reading them back.
//! `shaders/play.wgsl` has the same layouts.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use wgpu::BufferUsages;

use super::Resident;
use crate::arena::Arena;
use crate::arena::engine::device::{Kernel, Places};
use crate::error::Result;
use crate::gpu::{Pending, Readback};

/// Arenas that cross the bus together: few enough that their buffers reuse memory that wgpu holds.
const TRANSFER_ARENAS: usize = 16_384;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Dispatch {
    pub snakes: u32,
    pub ticks: u32,
    pub first_segment: u32,
    pub end_segment: u32,
    pub canary: u32,
}

/// A snake at the end of a dispatch.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Status {
    pub eaten: u32,
    pub age: u32,
    pub turned: u32,
    pub length: u32,
    pub death: u32,
    pub receipt: u32,
}

/// Ticks that the device has been given to play.
pub struct Launch {
    readback: Readback,
    pending: Pending,
}

/// A slot holds one lone snake's weights, and its arena.
pub struct Slots {
    pub resident: Arc<Resident>,
    count: usize,
    networks: wgpu::Buffer,
    arenas: wgpu::Buffer,
}

impl Slots {
    pub fn new(resident: &Arc<Resident>, count: usize) -> Self {
        let Resident { kernel, layout, .. } = &**resident;
        Self {
            resident: Arc::clone(resident),
            count,
            networks: kernel.storage("networks", count * resident.network_bytes),
            arenas: kernel.storage("slots", count * layout.slot_bytes()),
        }
    }

    /// Grows to at least `count` slots, which the tuning must allow, and keeps what they hold.
    pub fn reserve(&mut self, count: usize) -> Result<()> {
        if count > self.count {
            let count = count.next_power_of_two().min(self.resident.tuning.slots);
            let old = std::mem::replace(self, Self::new(&self.resident, count));
            self.resident.kernel.gpu.submit(|encoder| {
                encoder.copy_buffer_to_buffer(&old.networks, 0, &self.networks, 0, None);
                encoder.copy_buffer_to_buffer(&old.arenas, 0, &self.arenas, 0, None);
            });
        }
        self.resident.kernel.gpu.check()
    }

    /// Puts each arena, whose snake must be alive and fit the rules, in the matching slot.
    pub fn write(&self, slots: &[u32], arenas: &[&Arena]) {
        let Resident { kernel, layout, threads, .. } = &*self.resident;
        let stride = self.resident.network_bytes;
        for (slots, arenas) in slots.chunks(TRANSFER_ARENAS).zip(arenas.chunks(TRANSFER_ARENAS)) {
            let (weights, records) = threads.install(|| {
                let lengths = arenas.par_iter().map(|arena| arena.snakes[0].segments.len());
                let record_bytes = layout.record_bytes(lengths.max().unwrap_or(0));
                let weights = kernel.upload_each(arenas, stride, |arena, record| {
                    record.copy_from_slice(bytemuck::cast_slice(&arena.snakes[0].network.weights));
                });
                let write = |arena: &&Arena, record: &mut [u8]| layout.write(arena, record);
                (weights, kernel.upload_each(arenas, record_bytes, write))
            });
            kernel.gpu.submit(|encoder| {
                kernel.scatter(encoder, &weights, Places { buffer: &self.networks, stride, slots });
                kernel.scatter(encoder, &records, self.places(slots));
            });
        }
    }

    /// Brings each arena, as it was written, up to date with its slot. No snake is past `longest`.
    pub fn read(&self, slots: &[u32], longest: usize, arenas: &mut [&mut Arena]) -> Result<()> {
        let Resident { kernel, layout, threads, .. } = &*self.resident;
        let (gpu, record_bytes) = (&kernel.gpu, layout.record_bytes(longest));
        for (slots, arenas) in slots.chunks(TRANSFER_ARENAS).zip(arenas.chunks_mut(TRANSFER_ARENAS))
        {
            let records = kernel.storage("records", slots.len() * record_bytes);
            let mut encoder = gpu.encoder();
            kernel.gather(&mut encoder, self.places(slots), &records);
            let Launch { readback, pending } = self.read_back(encoder, &records);
            readback.read(gpu, pending, |records| {
                let pairs = records.par_chunks(record_bytes).zip(arenas);
                threads.install(|| pairs.for_each(|(record, arena)| layout.read(record, arena)));
            })?;
        }
        Ok(())
    }

    /// Starts the device on some ticks of these slots, of which there must be one. Neighbours share
    /// a workgroup, and the first start first, so sort them by length, longest first.
    pub fn launch(&self, order: &[u32], ticks: u32) -> Launch {
        let Resident { kernel, gaits, loop_limit, tuning, .. } = &*self.resident;
        let (gpu, snakes) = (&kernel.gpu, order.len());
        // A new buffer is all zeros, so no status that the shader failed to write has a receipt.
        let statuses = kernel.storage("statuses", snakes * size_of::<Status>());
        let order = gpu.upload("order", bytemuck::cast_slice(order));
        let mut encoder = gpu.encoder();
        for pass in &loop_limit.passes {
            let dispatch = Dispatch {
                snakes: snakes as u32,
                ticks,
                first_segment: pass.start,
                end_segment: pass.end,
                canary: 2,
            };
            let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
            let uniform = gpu.buffer("dispatch", size_of::<Dispatch>(), usage);
            gpu.queue.write_buffer(&uniform, 0, bytemuck::bytes_of(&dispatch));
            let bindings =
                kernel.bind(&[&self.networks, gaits, &self.arenas, &uniform, &order, &statuses]);
            kernel.dispatch(&mut encoder, &bindings, snakes.div_ceil(tuning.lanes), None);
        }
        self.read_back(encoder, &statuses)
    }

    /// Whether [`Self::finish`] would return at once.
    pub fn is_done(&self, launch: &Launch) -> bool {
        launch.readback.is_ready(&self.resident.kernel.gpu, &launch.pending)
    }

    /// Waits for a launch, and lends `read` its snakes' statuses, in their order.
    pub fn finish<T>(&self, launch: Launch, read: impl FnOnce(&[Status]) -> T) -> Result<T> {
        let Resident { kernel, max_length, .. } = &*self.resident;
        launch.readback.read(&kernel.gpu, launch.pending, |bytes| {
            let statuses: &[Status] = bytemuck::cast_slice(bytes);
            let is_whole = statuses.iter().all(|status| status.receipt == *max_length);
            is_whole.then(|| read(statuses)).ok_or_else(Kernel::cut_short)
        })?
    }

    fn places<'a>(&'a self, slots: &'a [u32]) -> Places<'a> {
        Places { buffer: &self.arenas, stride: self.resident.layout.slot_bytes(), slots }
    }

    /// Submits commands that fill `results`, and starts to read that back.
    fn read_back(&self, mut encoder: wgpu::CommandEncoder, results: &wgpu::Buffer) -> Launch {
        let gpu = &self.resident.kernel.gpu;
        let readback = Readback::new(gpu, results.size() as usize);
        encoder.copy_buffer_to_buffer(results, 0, &readback.buffer, 0, None);
        Launch { pending: readback.submit(gpu, encoder, results.size()), readback }
    }
}
