//! The pipeline that draws a scene.

use bytemuck::{Pod, Zeroable};
use egui::emath::TSTransform;
use egui::emath::{Pos2, Rect, Vec2, vec2};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::camera::Camera;
use super::palette;
use super::scene::{Scene, Shape};

const SHADER: &str = include_str!("../../shaders/draw.wgsl");

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct View {
    origin: Vec2,
    target_size: Vec2,
    scale: f32,
    padding: f32,
}

/// Draws scenes into textures of one format, which must not be an `Srgb` one: colours are blended
/// as they are stored.
#[derive(Clone)]
pub struct Renderer {
    device: wgpu::Device,
    pipeline: wgpu::RenderPipeline,
}

impl Renderer {
    /// Compiles the shader.
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let source = wgpu::ShaderSource::Wgsl(SHADER.into());
        let module = &device
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("draw"), source });
        let instances = wgpu::VertexBufferLayout {
            array_stride: size_of::<Shape>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &Shape::ATTRIBUTES,
        };
        let target = wgpu::ColorTargetState {
            blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            ..format.into()
        };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("draw"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(instances)],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { device: device.clone(), pipeline }
    }

    /// Clears `target` to the backdrop, and draws the scene inside `viewport`, which is in the
    /// target's pixels. The pass is returned still open, for whatever is drawn on top.
    pub fn draw<'encoder>(
        &self,
        encoder: &'encoder mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        viewport: Rect,
        camera: &Camera,
        scene: &Scene,
    ) -> wgpu::RenderPass<'encoder> {
        let [r, g, b, a] = palette::BACKDROP.to_normalized_gamma_f32().map(f64::from);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        });
        let target_size = vec2(target.width() as f32, target.height() as f32);
        let visible = viewport.intersect(Rect::from_min_size(Pos2::ZERO, target_size));
        if visible.is_positive() {
            let [x, y, width, height] =
                [visible.left(), visible.top(), visible.width(), visible.height()]
                    .map(|pixels| pixels as u32);
            pass.set_scissor_rect(x, y, width, height);
            self.draw_shapes(&mut pass, target_size, camera.transform(viewport), scene);
        }
        pass
    }

    /// `transform` leads from the scene to the target's pixels.
    pub fn draw_shapes(
        &self,
        pass: &mut wgpu::RenderPass,
        target_size: Vec2,
        transform: TSTransform,
        scene: &Scene,
    ) {
        if scene.shapes.is_empty() {
            return;
        }
        let view = View {
            origin: transform.translation,
            target_size,
            scale: transform.scaling,
            padding: 0.0,
        };
        let buffer = |contents, usage| {
            self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        };
        let view = buffer(bytemuck::bytes_of(&view), wgpu::BufferUsages::UNIFORM);
        let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: view.as_entire_binding() }],
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.set_vertex_buffer(
            0,
            buffer(bytemuck::cast_slice(&scene.shapes), wgpu::BufferUsages::VERTEX).slice(..),
        );
        pass.set_viewport(0.0, 0.0, target_size.x, target_size.y, 0.0, 1.0);
        pass.draw(0..4, 0..scene.shapes.len() as u32);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::testing::{assert_layout, validated};

    #[test]
    fn the_shader_is_valid_and_its_view_is_laid_out_as_in_rust() {
        assert_layout!(validated(SHADER), View: origin, target_size, scale);
    }
}
