//! One slice's memory on the device, and the commands that use it.

use super::frame::{Answers, Frame, Header, answer_rows};
use super::stopwatch::Stopwatch;
use crate::arena::Physics;
use crate::arena::engine::device::{Kernel, Places};
use crate::arena::lanes::{LANES, Row};
use crate::error::Result;
use crate::gpu::{Pending, Readback};

/// The bytes that one block can need in each of the two large buffers: weights and objects.
pub fn bytes_per_block(physics: &Physics) -> [usize; 2] {
    let (rules, layout) = (physics.rules(), physics.layout);
    let own_rows = layout.extra_words() + layout.memory_words();
    let rows = (rules.nibbles + rules.max_length) as usize + own_rows;
    [LANES * layout.bytes(), rows * size_of::<Row>()]
}

/// Weights on their way to the device.
#[derive(Default)]
pub struct Newborns {
    pub slots: Vec<u32>,
    pub weights: Vec<Row>,
}

pub struct Buffers {
    pub blocks: usize,
    /// Of one network, and of one block's answers.
    network_bytes: usize,
    answer_bytes: usize,
    networks: wgpu::Buffer,
    headers: wgpu::Buffer,
    objects: wgpu::Buffer,
    answers: wgpu::Buffer,
    readback: Readback,
    bindings: wgpu::BindGroup,
}

impl Buffers {
    pub fn new(kernel: &Kernel, physics: &Physics, blocks: usize) -> Result<Self> {
        let gpu = &kernel.gpu;
        let [weight_bytes, object_bytes] = bytes_per_block(physics);
        let networks = kernel.storage("networks", blocks * weight_bytes);
        let headers = kernel.storage("headers", blocks * size_of::<Header>());
        let objects = kernel.storage("objects", blocks * object_bytes);
        let (network_bytes, answer_bytes) =
            (physics.layout.bytes(), answer_rows(physics) * size_of::<Answers>());
        let answers = kernel.storage("answers", blocks * answer_bytes);
        let readback = Readback::new(gpu, blocks * answer_bytes);
        let bindings = kernel.bind(&[&networks, &headers, &objects, &answers]);
        gpu.check()?;
        Ok(Self {
            blocks,
            network_bytes,
            answer_bytes,
            networks,
            headers,
            objects,
            answers,
            readback,
            bindings,
        })
    }

    /// Starts the GPU on a frame, after uploading the newborns.
    pub fn submit(
        &self,
        kernel: &Kernel,
        newborns: &Newborns,
        frame: &Frame,
        stopwatch: Option<&Stopwatch>,
    ) -> Pending {
        let gpu = &kernel.gpu;
        let mut encoder = gpu.encoder();
        if !newborns.slots.is_empty() {
            let weights = gpu.upload("newborns", bytemuck::cast_slice(&newborns.weights));
            let (stride, slots) = (self.network_bytes, &newborns.slots[..]);
            kernel.scatter(
                &mut encoder,
                &weights,
                Places { buffer: &self.networks, stride, slots },
            );
        }
        gpu.queue.write_buffer(&self.headers, 0, bytemuck::cast_slice(&frame.headers));
        gpu.queue.write_buffer(&self.objects, 0, bytemuck::cast_slice(&frame.objects));
        kernel.dispatch(
            &mut encoder,
            &self.bindings,
            frame.headers.len(),
            stopwatch.map(Stopwatch::writes),
        );
        let bytes = (frame.headers.len() * self.answer_bytes) as u64;
        encoder.copy_buffer_to_buffer(&self.answers, 0, &self.readback.buffer, 0, bytes);
        self.readback.submit(gpu, encoder, bytes)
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
}
