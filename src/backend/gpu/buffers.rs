//! One slice's memory on the device, and the commands that use it.

use wgpu::BufferUsages;

use super::frame::{Answers, Frame, Header};
use super::kernel::Kernel;
use super::stopwatch::Stopwatch;
use crate::arena::Physics;
use crate::arena::brain::Weights;
use crate::arena::lanes::{LANES, Row};
use crate::error::Result;
use crate::gpu::{Device, Pending, Readback};

/// The bytes that one block can need in each of the two large buffers: weights and objects.
pub fn bytes_per_block(physics: &Physics) -> [usize; 2] {
    let rules = physics.rules();
    [LANES * size_of::<Weights>(), (rules.nibbles + rules.max_length) as usize * size_of::<Row>()]
}

/// Weights on their way to the device.
#[derive(Default)]
pub struct Newborns {
    pub seats: Vec<u32>,
    pub weights: Vec<Weights>,
}

pub struct Buffers {
    pub blocks: usize,
    brains: wgpu::Buffer,
    headers: wgpu::Buffer,
    objects: wgpu::Buffer,
    answers: wgpu::Buffer,
    readback: Readback,
    bindings: wgpu::BindGroup,
}

impl Buffers {
    pub fn new(kernel: &Kernel, physics: &Physics, blocks: usize) -> Result<Self> {
        let gpu = &kernel.gpu;
        let input = BufferUsages::STORAGE | BufferUsages::COPY_DST;
        let [brain_bytes, object_bytes] = bytes_per_block(physics);
        let answer_bytes = blocks * size_of::<Answers>();
        let brains = gpu.buffer("brains", blocks * brain_bytes, input);
        let headers = gpu.buffer("headers", blocks * size_of::<Header>(), input);
        let objects = gpu.buffer("objects", blocks * object_bytes, input);
        let answers =
            gpu.buffer("answers", answer_bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let readback = Readback::new(gpu, answer_bytes);
        let entries: Vec<_> = (0..)
            .zip([&kernel.tables, &brains, &headers, &objects, &answers])
            .map(|(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            })
            .collect();
        let bindings = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("slice"),
            layout: &kernel.pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        gpu.check()?;
        Ok(Self { blocks, brains, headers, objects, answers, readback, bindings })
    }

    /// Starts the GPU on a frame, after seating the newborns.
    pub fn submit(
        &self,
        kernel: &Kernel,
        newborns: &Newborns,
        frame: &Frame,
        stopwatch: Option<&Stopwatch>,
    ) -> Pending {
        let gpu = &kernel.gpu;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        if !newborns.seats.is_empty() {
            self.seat(gpu, &mut encoder, newborns);
        }
        gpu.queue.write_buffer(&self.headers, 0, bytemuck::cast_slice(&frame.headers));
        gpu.queue.write_buffer(&self.objects, 0, bytemuck::cast_slice(&frame.objects));
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes: stopwatch.map(Stopwatch::writes),
        });
        pass.set_pipeline(&kernel.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(frame.headers.len() as u32, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(
            &self.answers,
            0,
            &self.readback.buffer,
            0,
            answer_bytes(frame),
        );
        self.readback.submit(gpu, encoder, answer_bytes(frame))
    }

    /// Waits for a submitted frame, and lends its answers to `read`.
    pub fn receive(
        &self,
        kernel: &Kernel,
        pending: Pending,
        read: impl FnOnce(&[Answers]) -> Result<()>,
    ) -> Result<()> {
        self.readback.read(&kernel.gpu, pending, |bytes| read(bytemuck::cast_slice(bytes)))?
    }

    /// Uploads all the weights at once and scatters them, since each upload has a cost of its own.
    fn seat(&self, gpu: &Device, encoder: &mut wgpu::CommandEncoder, newborns: &Newborns) {
        const SIZE: u64 = size_of::<Weights>() as u64;
        let bytes: &[u8] = bytemuck::cast_slice(&newborns.weights);
        let nursery =
            gpu.buffer("nursery", bytes.len(), BufferUsages::COPY_DST | BufferUsages::COPY_SRC);
        gpu.queue.write_buffer(&nursery, 0, bytes);
        let mut from = 0;
        for run in newborns.seats.chunk_by(|&seat, &next| seat + 1 == next) {
            let size = run.len() as u64 * SIZE;
            encoder.copy_buffer_to_buffer(
                &nursery,
                from,
                &self.brains,
                u64::from(run[0]) * SIZE,
                size,
            );
            from += size;
        }
    }
}

fn answer_bytes(frame: &Frame) -> u64 {
    (frame.headers.len() * size_of::<Answers>()) as u64
}
