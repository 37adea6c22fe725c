//! An open adapter, whose failures come back as errors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::adapter::Adapter;
use crate::error::{Error, Result};

/// A dispatch takes milliseconds, so one that takes this long has hung.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);

pub struct Device {
    pub name: String,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The first thing that went wrong. wgpu reports it through callbacks, or else it would panic.
    fault: Arc<OnceLock<String>>,
}

impl Device {
    pub fn open(adapter: &Adapter) -> Result<Self> {
        let name = adapter.name().to_owned();
        let request = wgpu::DeviceDescriptor {
            required_limits: adapter.handle.limits(),
            required_features: adapter.handle.features() & wgpu::Features::TIMESTAMP_QUERY,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.handle.request_device(&request))
            .map_err(|cause| Error::Gpu(format!("cannot open {name}: {cause}")))?;

        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |reason, detail| {
            _ = on_loss.set(format!("the device was lost ({reason:?}) {detail}"));
        });

        Ok(Self { name, device, queue, fault })
    }

    pub fn buffer(&self, label: &str, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let descriptor = wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes as u64,
            usage,
            mapped_at_creation: false,
        };
        self.device.create_buffer(&descriptor)
    }

    /// A storage buffer that holds these bytes, from the next submission on.
    pub fn upload(&self, label: &str, bytes: &[u8]) -> wgpu::Buffer {
        let buffer = self.buffer(
            label,
            bytes.len(),
            wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
        );
        self.queue.write_buffer(&buffer, 0, bytes);
        buffer
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Submits the commands that `record` gives.
    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.encoder();
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    /// Runs the callbacks of the submissions that have ended, and does not block.
    pub fn poll(&self) -> Result<()> {
        self.maintain(wgpu::PollType::Poll)
    }

    /// Blocks until a submission has run.
    pub fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        let (submission_index, timeout) = (Some(submission), Some(PATIENCE));
        self.maintain(wgpu::PollType::Wait { submission_index, timeout })
    }

    fn maintain(&self, how: wgpu::PollType) -> Result<()> {
        self.check()?;
        // wgpu has no error for a device that is lost while it waits: it panics.
        match catch_unwind(AssertUnwindSafe(|| self.device.poll(how))) {
            Ok(Ok(_)) => self.check(),
            Ok(Err(cause)) => {
                // Dropping a queue waits for its work, so one that has hung is never dropped. Nor is
                // it waited for again.
                std::mem::forget(self.queue.clone());
                _ = self.fault.set(cause.to_string());
                Err(self.failure(cause))
            }
            Err(_) => Err(self.failure("the device was lost")),
        }
    }

    /// Fails if anything has gone wrong since the device was opened.
    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(self.failure(fault)))
    }

    /// The error for a symptom, or for the fault behind it if one was reported.
    pub fn failure(&self, symptom: impl ToString) -> Error {
        let cause = self.fault.get().cloned().unwrap_or_else(|| symptom.to_string());
        Error::Gpu(format!("{} failed: {}", self.name, cause.trim()))
    }
}
