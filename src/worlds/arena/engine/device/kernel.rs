//! A device with a backend's shader compiled on it.

use rayon::prelude::*;
use wgpu::BufferUsages;

use crate::arena::tables::TABLES;
use crate::error::{Error, Result};
use crate::gpu::{Adapter, Device};

/// The most memory that a backend takes on a device.
pub const MEMORY_BUDGET: usize = 512 << 20;

/// Records that one thread packs and uploads at a time, while they are in its cache.
const UPLOAD_RECORDS: usize = 256;

/// Some of the slots of a buffer.
#[derive(Clone, Copy)]
pub struct Places<'a> {
    pub buffer: &'a wgpu::Buffer,
    /// The bytes from one slot to the next.
    pub stride: usize,
    /// At least one, and no more than a dispatch has workgroups.
    pub slots: &'a [u32],
}

pub struct Kernel {
    pub gpu: Device,
    pipeline: wgpu::ComputePipeline,
    copy: wgpu::ComputePipeline,
    tables: wgpu::Buffer,
}

impl Kernel {
    pub fn open(adapter: &Adapter, source: &str) -> Result<Self> {
        let gpu = Device::open(adapter)?;
        let [pipeline, copy] = [source, super::shader::COPY].map(|source| compile(&gpu, source));
        let tables = gpu.upload("tables", bytemuck::bytes_of(&*TABLES));
        gpu.check()?;
        Ok(Self { gpu, pipeline, copy, tables })
    }

    /// How many blocks or slots fit a budget and the adapter's limits, if one takes these bytes in
    /// each of two buffers.
    pub fn affordable(&self, bytes: [usize; 2], budget: usize) -> usize {
        let limits = self.gpu.device.limits();
        let binding = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        (budget / (bytes[0] + bytes[1])).min((binding / bytes[0].max(bytes[1]) as u64) as usize)
    }

    /// Binds the tables, and then these buffers in order.
    pub fn bind(&self, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        bind(&self.gpu, &self.pipeline, &[&[&self.tables], buffers].concat())
    }

    pub fn dispatch(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        bindings: &wgpu::BindGroup,
        workgroups: usize,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) {
        dispatch(encoder, &self.pipeline, bindings, workgroups, timestamp_writes);
    }

    /// A buffer with a record for each item, which `write` fills in from zeros, in parallel.
    pub fn upload_each<T: Sync>(
        &self,
        items: &[T],
        record_bytes: usize,
        write: impl Fn(&T, &mut [u8]) + Sync,
    ) -> wgpu::Buffer {
        let buffer = self.storage("records", items.len() * record_bytes);
        items.par_chunks(UPLOAD_RECORDS).enumerate().for_each(|(chunk, items)| {
            let mut records = vec![0; items.len() * record_bytes];
            for (item, record) in items.iter().zip(records.chunks_mut(record_bytes)) {
                write(item, record);
            }
            let offset = chunk * UPLOAD_RECORDS * record_bytes;
            self.gpu.queue.write_buffer(&buffer, offset as u64, &records);
        });
        buffer
    }

    /// Copies the equal records that fill a buffer to the starts of some slots. One dispatch costs
    /// far less than a copy for each.
    pub fn scatter(&self, encoder: &mut wgpu::CommandEncoder, records: &wgpu::Buffer, to: Places) {
        let plan = self.plan(false, records, to);
        let bindings = bind(&self.gpu, &self.copy, &[&plan, records, to.buffer]);
        dispatch(encoder, &self.copy, &bindings, to.slots.len(), None);
    }

    /// The reverse of [`Self::scatter`].
    pub fn gather(&self, encoder: &mut wgpu::CommandEncoder, from: Places, records: &wgpu::Buffer) {
        let plan = self.plan(true, records, from);
        let bindings = bind(&self.gpu, &self.copy, &[&plan, from.buffer, records]);
        dispatch(encoder, &self.copy, &bindings, from.slots.len(), None);
    }

    /// The `Plan` of `shaders/copy.wgsl`.
    fn plan(&self, is_gather: bool, records: &wgpu::Buffer, places: Places) -> wgpu::Buffer {
        let record_bytes = records.size() as usize / places.slots.len();
        let header = [is_gather.into(), record_bytes as u32 / 4, places.stride as u32 / 4];
        self.gpu.upload("plan", bytemuck::cast_slice(&[&header, places.slots].concat()))
    }

    /// A buffer that a shader reads and writes, and that can be copied to and from.
    pub fn storage(&self, label: &str, bytes: usize) -> wgpu::Buffer {
        self.gpu.buffer(
            label,
            bytes,
            BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        )
    }

    /// The error for answers that lack their receipt.
    pub fn cut_short() -> Error {
        Error::Gpu("the GPU cut a dispatch short, so its answers cannot be trusted".into())
    }
}

fn compile(gpu: &Device, source: &str) -> wgpu::ComputePipeline {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    // naga's guard against endless loops adds a 64-bit counter to each, and keeps drivers from unrolling.
    let checks = wgpu::ShaderRuntimeChecks {
        force_loop_bounding: false,
        ..wgpu::ShaderRuntimeChecks::checked()
    };
    // SAFETY: the sources are those in `shaders/`, where every loop counts toward a bound that it does not change.
    let module = unsafe {
        gpu.device.create_shader_module_trusted(
            wgpu::ShaderModuleDescriptor { label: None, source },
            checks,
        )
    };
    gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: None,
        // For Metal and Direct3D, one invocation would clear all of it. The shaders clear what they need.
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    })
}

fn bind(
    gpu: &Device,
    pipeline: &wgpu::ComputePipeline,
    buffers: &[&wgpu::Buffer],
) -> wgpu::BindGroup {
    let entries: Vec<_> = (0..)
        .zip(buffers)
        .map(|(binding, buffer)| wgpu::BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        })
        .collect();
    let layout = &pipeline.get_bind_group_layout(0);
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries,
    })
}

fn dispatch(
    encoder: &mut wgpu::CommandEncoder,
    pipeline: &wgpu::ComputePipeline,
    bindings: &wgpu::BindGroup,
    workgroups: usize,
    timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
) {
    let mut pass =
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, bindings, &[]);
    pass.dispatch_workgroups(workgroups as u32, 1, 1);
}
