//! Drawing with no window.

use egui::emath::{Pos2, Rect, vec2};
use parking_lot::Mutex;

use super::camera::Camera;
use super::compositor::{Compositor, Frame, Overlay};
use super::scene::Scene;
use crate::error::{Result, check_range};
use crate::gpu::{Adapter, Device, Readback};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// Pixels in sRGB.
pub struct Picture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Red, green, blue and alpha, row by row from the top.
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// The bytes of a PNG file.
    pub fn to_png(&self) -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header()?.write_image_data(self.pixels.as_flattened())?;
        Ok(bytes)
    }
}

/// A texture to draw scenes in, and to read them back from.
pub struct Canvas {
    gpu: Device,
    compositor: Mutex<Compositor>,
    texture: wgpu::Texture,
}

impl Canvas {
    /// In pixels.
    pub const MAX_SIDE: u32 = 8192;

    /// Opens a device of its own on the adapter.
    pub fn new(adapter: &Adapter, width: u32, height: u32) -> Result<Self> {
        check_range("width", width, 1..=Self::MAX_SIDE)?;
        check_range("height", height, 1..=Self::MAX_SIDE)?;
        let gpu = Device::open(adapter)?;
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("canvas"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let compositor = Mutex::new(Compositor::new(&gpu, FORMAT));
        gpu.check()?;
        Ok(Self { gpu, compositor, texture })
    }

    /// Draws a scene's shapes, and waits for its pixels.
    pub fn paint(&self, camera: Camera, scene: Scene) -> Result<Picture> {
        let size = vec2(self.texture.width() as f32, self.texture.height() as f32);
        let viewport = Rect::from_min_size(Pos2::ZERO, size);
        self.compose(&Frame { viewport, camera, scene }, Overlay::empty())
    }

    /// The same, under panels.
    pub(crate) fn compose(&self, view: &Frame, overlay: Overlay) -> Result<Picture> {
        let Self { gpu, texture, .. } = self;
        let mut compositor = self.compositor.lock();
        compositor.draw(gpu, Some((texture, view)), overlay);

        let (width, height) = (texture.width(), texture.height());
        let row_bytes = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let readback = Readback::new(gpu, (row_bytes * height) as usize);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &readback.buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        let pending = readback.submit(gpu, encoder, readback.buffer.size());
        let pixels = readback.read(gpu, pending, |bytes| {
            bytes
                .chunks(row_bytes as usize)
                .flat_map(|row| &row.as_chunks().0[..width as usize])
                .copied()
                .collect()
        })?;
        Ok(Picture { width, height, pixels })
    }
}
