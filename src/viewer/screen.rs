//! A window's surface, and the drawing of one frame on it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use wgpu::CurrentSurfaceTexture;
use winit::window::Window;

use crate::error::{Error, Result};
use crate::gpu::{Adapter, Device, INSTANCE, adapters};
use crate::render::{Compositor, Frame, Overlay};

/// A surface that cannot be configured for this long never will be.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface must be configured again before it is drawn on.
    stale: bool,
    /// When configuring it began to fail.
    failing_since: Option<Instant>,
    /// Never a backend's device: resizing a surface can panic while another thread submits.
    gpu: Device,
    compositor: Compositor,
    pub is_software: bool,
}

impl Screen {
    /// Uses the first adapter that works. On a laptop with two GPUs, one may claim a display that it
    /// cannot draw on.
    pub fn new(window: Arc<Window>) -> Result<Self> {
        let mut problems = Vec::new();
        for adapter in adapters() {
            match Self::on(adapter, Arc::clone(&window)) {
                Ok(screen) => return Ok(screen),
                Err(problem) => problems.push(format!("\n  {}: {problem}", adapter.name())),
            }
        }
        let problem = "none of this machine's GPU adapters can draw on its display:";
        Err(Error::Display(format!("{problem}{}", problems.concat())))
    }

    fn on(adapter: &Adapter, window: Arc<Window>) -> Result<Self> {
        let surface = create_surface(&window)?;
        let mut config = (surface.get_default_config(&adapter.handle, 1, 1))
            .ok_or_else(|| Error::Display("it does not support the window".into()))?;
        config.format = egui_wgpu::preferred_framebuffer_format(
            &surface.get_capabilities(&adapter.handle).formats,
        )
        .map_err(|cause| Error::Display(cause.to_string()))?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let gpu = Device::open(adapter)?;
        let compositor = Compositor::new(&gpu, config.format);
        let (stale, failing_since, is_software) = (true, None, adapter.is_software());
        let mut screen =
            Self { window, surface, config, stale, failing_since, gpu, compositor, is_software };
        // The window's size may change during a try.
        let mut configure = || screen.configure(screen.size().unwrap_or([1, 1]));
        configure().or_else(|_| configure())?;
        Ok(screen)
    }

    pub fn max_side(&self) -> u32 {
        self.gpu.device.limits().max_texture_dimension_2d
    }

    /// Draws the world and then the panels, unless the window has nothing to draw on just now.
    pub fn draw(&mut self, view: Option<&Frame>, overlay: Overlay) -> Result<()> {
        let frame = view.map_or(Ok(None), |_| self.acquire());
        let target = frame.as_ref().ok().and_then(Option::as_ref).map(|frame| &frame.texture);
        self.compositor.draw(&self.gpu, target.zip(view), overlay);
        if let Some(frame) = frame? {
            self.window.pre_present_notify();
            self.gpu.queue.present(frame);
        }
        self.gpu.check()
    }

    /// `None` if nothing can be drawn at the window's size.
    fn size(&self) -> Option<[u32; 2]> {
        let size: [u32; 2] = self.window.inner_size().into();
        size.iter().all(|side| (1..=self.max_side()).contains(side)).then_some(size)
    }

    fn configure(&mut self, size: [u32; 2]) -> Result<()> {
        [self.config.width, self.config.height] = size;
        let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory];
        let [outer, inner] = scopes.map(|filter| self.gpu.device.push_error_scope(filter));
        self.surface.configure(&self.gpu.device, &self.config);
        let [inner, outer] = [inner, outer].map(|scope| pollster::block_on(scope.pop()));
        let failure = inner.or(outer).map(|cause| format!("cannot draw on the window: {cause}"));
        self.stale = failure.is_some();
        failure
            .map_or_else(|| self.gpu.check(), |problem| Err(Error::Display(problem.trim().into())))
    }

    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let Some(size) = self.size() else { return Ok(None) };
        if (self.stale || size != [self.config.width, self.config.height])
            && let Err(error) = self.configure(size)
        {
            // A window that is being resized, or is briefly too large for the memory, skips frames.
            let is_lasting =
                self.failing_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE;
            self.window.request_redraw();
            return if is_lasting { Err(error) } else { Ok(None) };
        }
        self.failing_since = None;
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
