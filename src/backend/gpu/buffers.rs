//! One slice's memory on the device, and the commands that use it.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use wgpu::{BufferAsyncError, BufferUsages};

use super::device::Device;
use super::frame::{Answers, Frame, Header};
use crate::arena::Physics;
use crate::arena::brain::Weights;
use crate::arena::lanes::{LANES, Row};
use crate::error::Result;

type Mapped = Result<(), BufferAsyncError>;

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
    readback: wgpu::Buffer,
    bindings: wgpu::BindGroup,
    /// Any thread's wait may be the one that maps the readback, so word of it comes by channel.
    mapped: (SyncSender<Mapped>, Receiver<Mapped>),
}

impl Buffers {
    pub fn new(device: &Device, physics: &Physics, blocks: usize) -> Result<Self> {
        let input = BufferUsages::STORAGE | BufferUsages::COPY_DST;
        let [brain_bytes, object_bytes] = bytes_per_block(physics);
        let answer_bytes = blocks * size_of::<Answers>();
        let brains = device.buffer("brains", blocks * brain_bytes, input);
        let headers = device.buffer("headers", blocks * size_of::<Header>(), input);
        let objects = device.buffer("objects", blocks * object_bytes, input);
        let answers =
            device.buffer("answers", answer_bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let readback = device.buffer(
            "readback",
            answer_bytes,
            BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        );
        let entries: Vec<_> = (0..)
            .zip([&device.tables, &brains, &headers, &objects, &answers])
            .map(|(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            })
            .collect();
        let bindings = device.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("slice"),
            layout: &device.pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        device.check()?;
        Ok(Self {
            blocks,
            brains,
            headers,
            objects,
            answers,
            readback,
            bindings,
            mapped: sync_channel(1),
        })
    }

    /// Starts the GPU on a frame, after seating the newborns.
    pub fn submit(
        &self,
        device: &Device,
        newborns: &Newborns,
        frame: &Frame,
    ) -> wgpu::SubmissionIndex {
        let mut encoder = device.device.create_command_encoder(&Default::default());
        if !newborns.seats.is_empty() {
            self.seat(device, &mut encoder, newborns);
        }
        device.queue.write_buffer(&self.headers, 0, bytemuck::cast_slice(&frame.headers));
        device.queue.write_buffer(&self.objects, 0, bytemuck::cast_slice(&frame.objects));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&device.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(frame.headers.len() as u32, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&self.answers, 0, &self.readback, 0, answer_bytes(frame));
        let mapped = self.mapped.0.clone();
        encoder.map_buffer_on_submit(
            &self.readback,
            wgpu::MapMode::Read,
            ..answer_bytes(frame),
            move |result| {
                _ = mapped.try_send(result);
            },
        );
        device.queue.submit([encoder.finish()])
    }

    /// Waits for a submitted frame, and lends its answers to `read`.
    pub fn receive(
        &self,
        device: &Device,
        submission: wgpu::SubmissionIndex,
        frame: &Frame,
        read: impl FnOnce(&[Answers]) -> Result<()>,
    ) -> Result<()> {
        let mapped = loop {
            device.wait(submission.clone())?;
            if let Ok(mapped) = self.mapped.1.try_recv() {
                break mapped;
            }
            std::thread::yield_now();
        };
        mapped.map_err(|cause| device.failure(cause))?;
        let view = self
            .readback
            .get_mapped_range(..answer_bytes(frame))
            .map_err(|cause| device.failure(cause))?;
        let result = read(bytemuck::cast_slice(&view));
        drop(view);
        self.readback.unmap();
        result
    }

    /// Uploads all the weights at once and scatters them, since each upload has a cost of its own.
    fn seat(&self, device: &Device, encoder: &mut wgpu::CommandEncoder, newborns: &Newborns) {
        const SIZE: u64 = size_of::<Weights>() as u64;
        let bytes: &[u8] = bytemuck::cast_slice(&newborns.weights);
        let nursery =
            device.buffer("nursery", bytes.len(), BufferUsages::COPY_DST | BufferUsages::COPY_SRC);
        device.queue.write_buffer(&nursery, 0, bytes);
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
