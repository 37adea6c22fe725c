//! A device with the shader compiled on it.

use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::shader;
use crate::arena::Physics;
use crate::arena::tables::TABLES;
use crate::error::Result;
use crate::gpu::{Adapter, Device};

pub struct Kernel {
    pub gpu: Device,
    pub pipeline: wgpu::ComputePipeline,
    pub tables: wgpu::Buffer,
}

impl Kernel {
    pub fn open(adapter: &Adapter, physics: &Physics) -> Result<Self> {
        let gpu = Device::open(adapter)?;
        let source = wgpu::ShaderSource::Wgsl(shader::source(physics).into());
        // naga's guard against endless loops keeps drivers from unrolling the network's.
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: false,
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: every loop in the shader counts up to a bound that it does not change.
        let module = unsafe {
            gpu.device.create_shader_module_trusted(
                wgpu::ShaderModuleDescriptor { label: None, source },
                checks,
            )
        };
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("decide"),
            layout: None,
            module: &module,
            entry_point: Some("decide"),
            compilation_options: Default::default(),
            cache: None,
        });
        let tables = gpu.device.create_buffer_init(&BufferInitDescriptor {
            label: Some("tables"),
            contents: bytemuck::bytes_of(&*TABLES),
            usage: wgpu::BufferUsages::STORAGE,
        });
        gpu.check()?;
        Ok(Self { gpu, pipeline, tables })
    }
}
