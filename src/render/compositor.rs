//! A whole frame: the world, with egui's panels over it.

use egui::emath::TSTransform;
use egui::epaint::textures::TexturesDelta;
use egui::{ClippedPrimitive, Context, FullOutput, PaintCallbackInfo, Painter, Rect};
use egui_wgpu::{Callback, CallbackResources, CallbackTrait};

use super::renderer::Renderer;
use super::{Camera, Scene};
use crate::gpu::Device;

/// What is drawn under the panels.
pub struct Frame {
    /// In points.
    pub viewport: Rect,
    pub camera: Camera,
    pub scene: Scene,
}

/// Panels that are ready to draw.
pub struct Overlay {
    triangles: Vec<ClippedPrimitive>,
    textures: TexturesDelta,
    pixels_per_point: f32,
}

impl Overlay {
    pub fn new(context: &Context, output: FullOutput) -> Self {
        let FullOutput { shapes, textures_delta: textures, pixels_per_point, .. } = output;
        Self { triangles: context.tessellate(shapes, pixels_per_point), textures, pixels_per_point }
    }

    pub fn empty() -> Self {
        Self { triangles: Vec::new(), textures: TexturesDelta::default(), pixels_per_point: 1.0 }
    }
}

/// Shapes in a panel, in points. On a software adapter they cost a fraction of what egui's own thin lines do.
struct PanelShapes(Scene);

impl CallbackTrait for PanelShapes {
    fn paint(
        &self,
        info: PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        resources: &CallbackResources,
    ) {
        let renderer: &Renderer = resources.get().expect("a compositor has one");
        let size = info.screen_size_px.map(|side| side as f32).into();
        renderer.draw_shapes(pass, size, TSTransform::from_scaling(info.pixels_per_point), &self.0);
    }
}

/// Adds some shapes to a panel, in its points.
pub fn paint(painter: &Painter, scene: Scene) {
    painter.add(Callback::new_paint_callback(painter.clip_rect(), PanelShapes(scene)));
}

pub struct Compositor {
    world: Renderer,
    panels: egui_wgpu::Renderer,
}

impl Compositor {
    pub fn new(gpu: &Device, format: wgpu::TextureFormat) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let world = Renderer::new(&gpu.device, format);
        let mut panels = egui_wgpu::Renderer::new(&gpu.device, format, options);
        panels.callback_resources.insert(world.clone());
        Self { world, panels }
    }

    /// Submits a frame. With nothing to draw on, it still keeps the glyphs that later frames need.
    pub fn draw(
        &mut self,
        Device { device, queue, .. }: &Device,
        frame: Option<(&wgpu::Texture, &Frame)>,
        Overlay { triangles, mut textures, pixels_per_point }: Overlay,
    ) {
        for (id, deltas) in textures.set.drain() {
            deltas.iter().for_each(|delta| self.panels.update_texture(device, queue, id, delta));
        }
        if let Some((target, Frame { viewport, camera, scene })) = frame {
            let size_in_pixels = [target.width(), target.height()];
            let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point };
            let mut encoder = device.create_command_encoder(&Default::default());
            let uploads =
                self.panels.update_buffers(device, queue, &mut encoder, &triangles, &screen);
            let viewport = *viewport * pixels_per_point;
            let pass = self.world.draw(&mut encoder, target, viewport, camera, scene);
            self.panels.render(&mut pass.forget_lifetime(), &triangles, &screen);
            queue.submit(uploads.into_iter().chain([encoder.finish()]));
        }
        textures.free.drain().for_each(|id| self.panels.free_texture(&id));
    }
}
