//! Getting results back from a device.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use wgpu::BufferUsages;

use super::device::{Device, PATIENCE};
use crate::error::Result;

type Mapped = Result<(), wgpu::BufferAsyncError>;

/// A buffer that commands copy into, and that the CPU then reads.
pub struct Readback {
    pub buffer: wgpu::Buffer,
    /// Any thread's wait may be the one that maps the buffer, and leaves word of it here.
    mapped: Arc<Mutex<Option<Mapped>>>,
}

/// A submission whose results have yet to be read.
pub struct Pending {
    submission: wgpu::SubmissionIndex,
    bytes: u64,
    since: Instant,
}

impl Readback {
    pub fn new(gpu: &Device, bytes: usize) -> Self {
        let buffer = gpu.buffer("readback", bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        Self { buffer, mapped: Arc::default() }
    }

    /// Submits commands that fill the first `bytes` of the buffer.
    pub fn submit(&self, gpu: &Device, encoder: wgpu::CommandEncoder, bytes: u64) -> Pending {
        let mapped = Arc::clone(&self.mapped);
        encoder.map_buffer_on_submit(&self.buffer, wgpu::MapMode::Read, ..bytes, move |result| {
            *mapped.lock() = Some(result)
        });
        Pending { submission: gpu.queue.submit([encoder.finish()]), bytes, since: Instant::now() }
    }

    /// Whether [`Self::read`] would return at once, or else has a failure to find.
    pub fn is_ready(&self, gpu: &Device, pending: &Pending) -> bool {
        gpu.poll().is_err() || self.mapped.lock().is_some() || pending.since.elapsed() > PATIENCE
    }

    /// Waits for the commands, and lends what they wrote to `read`.
    pub fn read<T>(
        &self,
        gpu: &Device,
        pending: Pending,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let mapped = loop {
            gpu.wait(pending.submission.clone())?;
            if let Some(mapped) = self.mapped.lock().take() {
                break mapped;
            }
            std::thread::yield_now();
        };
        mapped.map_err(|cause| gpu.failure(cause))?;
        let result = read(
            &self.buffer.get_mapped_range(..pending.bytes).map_err(|cause| gpu.failure(cause))?,
        );
        self.buffer.unmap();
        Ok(result)
    }
}
