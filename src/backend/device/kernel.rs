//! A device with a backend's shader compiled on it.

use wgpu::BufferUsages;

use crate::arena::tables::TABLES;
use crate::error::{Error, Result};
use crate::gpu::{Adapter, Device};

/// The most memory that a backend takes on a device.
pub const MEMORY_BUDGET: usize = 512 << 20;

pub struct Kernel {
    pub gpu: Device,
    pipeline: wgpu::ComputePipeline,
    scatter: wgpu::ComputePipeline,
    tables: wgpu::Buffer,
}

impl Kernel {
    pub fn open(adapter: &Adapter, source: &str) -> Result<Self> {
        let gpu = Device::open(adapter)?;
        let [pipeline, scatter] =
            [source, super::shader::SCATTER].map(|source| compile(&gpu, source));
        let tables = gpu.upload("tables", bytemuck::bytes_of(&*TABLES));
        gpu.check()?;
        Ok(Self { gpu, pipeline, scatter, tables })
    }

    /// How many blocks or slots each of `parts` dispatches can have within the adapter's limits and
    /// the memory budget, if one takes these bytes in each of two buffers, and at most a workgroup.
    pub fn affordable(&self, bytes: [usize; 2], parts: usize) -> usize {
        let limits = self.gpu.device.limits();
        let binding = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        (MEMORY_BUDGET / parts / (bytes[0] + bytes[1]))
            .min((binding / bytes[0].max(bytes[1]) as u64) as usize)
            .min(limits.max_compute_workgroups_per_dimension as usize)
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

    /// Writes equal records at `places` in a buffer, which are `stride` bytes apart. One upload and
    /// one dispatch cost far less than a copy for each.
    pub fn scatter(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        records: &[u8],
        places: &[u32],
        to: &wgpu::Buffer,
        stride: usize,
    ) {
        if places.is_empty() {
            return;
        }
        let words = [records.len() / places.len(), stride].map(|bytes| bytes as u32 / 4);
        let plan = self.gpu.upload("plan", bytemuck::cast_slice(&[&words, places].concat()));
        let bindings =
            bind(&self.gpu, &self.scatter, &[&plan, &self.gpu.upload("records", records), to]);
        dispatch(encoder, &self.scatter, &bindings, places.len(), None);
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
    // naga's guard against endless loops keeps drivers from unrolling the network's.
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
        compilation_options: Default::default(),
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
