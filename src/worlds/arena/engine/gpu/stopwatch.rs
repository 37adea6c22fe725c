//! Timing a compute pass on the device itself.

use std::time::Duration;

use wgpu::BufferUsages;

use crate::error::Result;
use crate::gpu::{Device, Readback};

const BYTES: usize = size_of::<[u64; 2]>();

pub struct Stopwatch {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readback: Readback,
}

impl Stopwatch {
    /// `None` if the adapter has no timestamp queries.
    pub fn new(gpu: &Device) -> Option<Self> {
        let queries =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: gpu.device.create_query_set(&queries),
            resolved: gpu.buffer(
                "timestamps",
                BYTES,
                BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
            ),
            readback: Readback::new(gpu, BYTES),
        })
    }

    /// What to give the pass that is to be timed.
    pub fn writes(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        }
    }

    /// How long the last such pass took.
    pub fn read(&self, gpu: &Device) -> Result<Duration> {
        let mut encoder = gpu.encoder();
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readback.buffer, 0, None);
        let pending = self.readback.submit(gpu, encoder, BYTES as u64);
        let [start, end]: [u64; 2] =
            self.readback.read(gpu, pending, bytemuck::pod_read_unaligned)?;
        Ok(Duration::from_nanos(end.saturating_sub(start))
            .mul_f32(gpu.queue.get_timestamp_period()))
    }
}
