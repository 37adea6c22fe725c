//! A window's surface, and the drawing of one frame on it.

use std::sync::Arc;

use wgpu::CurrentSurfaceTexture;
use winit::window::Window;

use crate::error::{Error, Result};
use crate::gpu::{Device, INSTANCE, adapters};
use crate::render::{Compositor, Overlay, View};

pub struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface must be configured again before it is drawn on.
    stale: bool,
    /// Never a backend's device: resizing a surface can panic while another thread submits.
    gpu: Device,
    compositor: Compositor,
    pub is_software: bool,
}

impl Screen {
    pub fn new(window: Arc<Window>) -> Result<Self> {
        let surface = create_surface(&window)?;
        let (adapter, mut config) = adapters()
            .iter()
            .find_map(|adapter| Some((adapter, surface.get_default_config(&adapter.handle, 1, 1)?)))
            .ok_or_else(|| {
                Error::Display("none of this machine's GPU adapters can draw on its display".into())
            })?;
        config.format = egui_wgpu::preferred_framebuffer_format(
            &surface.get_capabilities(&adapter.handle).formats,
        )
        .map_err(|cause| Error::Display(cause.to_string()))?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let gpu = Device::open(adapter)?;
        let compositor = Compositor::new(&gpu, config.format);
        Ok(Self {
            window,
            surface,
            config,
            stale: true,
            gpu,
            compositor,
            is_software: adapter.is_software(),
        })
    }

    pub fn max_side(&self) -> u32 {
        self.gpu.device.limits().max_texture_dimension_2d
    }

    /// Draws the world and then the panels, unless the window has nothing to draw on just now.
    pub fn draw(&mut self, view: Option<&View>, overlay: Overlay) -> Result<()> {
        let frame = view.map_or(Ok(None), |_| self.acquire());
        let target = frame.as_ref().ok().and_then(Option::as_ref).map(|frame| &frame.texture);
        self.compositor.draw(&self.gpu, target.zip(view), overlay);
        if let Some(frame) = frame? {
            self.window.pre_present_notify();
            self.gpu.queue.present(frame);
        }
        self.gpu.check()
    }

    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let size: [u32; 2] = self.window.inner_size().into();
        if !size.iter().all(|side| (1..=self.max_side()).contains(side)) {
            return Ok(None);
        }
        if self.stale || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            // A window that is being resized, or is too large for the memory, skips a frame.
            let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory];
            let [outer, inner] = scopes.map(|filter| self.gpu.device.push_error_scope(filter));
            self.surface.configure(&self.gpu.device, &self.config);
            self.stale = [inner, outer]
                .map(|scope| pollster::block_on(scope.pop()))
                .iter()
                .any(Option::is_some);
            if self.stale {
                return Ok(None);
            }
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) => return Ok(Some(frame)),
            CurrentSurfaceTexture::Suboptimal(frame) => {
                self.stale = true;
                return Ok(Some(frame));
            }
            CurrentSurfaceTexture::Occluded => return Ok(None),
            CurrentSurfaceTexture::Lost => self.surface = create_surface(&self.window)?,
            CurrentSurfaceTexture::Timeout
            | CurrentSurfaceTexture::Outdated
            | CurrentSurfaceTexture::Validation => {}
        }
        self.stale = true;
        self.window.request_redraw();
        Ok(None)
    }
}

fn create_surface(window: &Arc<Window>) -> Result<wgpu::Surface<'static>> {
    INSTANCE
        .create_surface(Arc::clone(window))
        .map_err(|cause| Error::Display(format!("cannot draw on the window: {cause}")))
}
