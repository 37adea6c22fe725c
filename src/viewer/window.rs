//! The window and its event loop. A frame is drawn only when there is something new to show.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::ViewportId;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::app::App;
use super::screen::Screen;
use super::shared::Shared;
use crate::error::{Error, Result};
use crate::render::{Overlay, theme};

/// The least time between frames on a software adapter, which takes it from the training.
const SOFTWARE_FRAME_INTERVAL: Duration = Duration::from_millis(33);

/// Another thread has something new to show, or asked to close.
pub struct Wake;

pub fn run(event_loop: EventLoop<Wake>, app: &mut App, shared: &Shared) -> Result<()> {
    let mut shell = Shell { app, shared, open: None, result: Ok(()) };
    event_loop
        .run_app(&mut shell)
        .map_err(|cause| Error::Display(format!("the window failed: {cause}")))?;
    shell.result
}

struct Shell<'a, 'b> {
    app: &'a mut App<'b>,
    shared: &'a Shared,
    open: Option<Open>,
    result: Result<()>,
}

struct Open {
    screen: Screen,
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
    last_frame: Instant,
    next_frame: Option<Instant>,
    occluded: bool,
}

impl Open {
    fn new(event_loop: &ActiveEventLoop, title: String) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title(&title)
            .with_inner_size(LogicalSize::new(1280, 720));
        let window = event_loop
            .create_window(attributes)
            .map_err(|cause| Error::Display(format!("cannot open a window: {cause}")))?;
        let window = Arc::new(window);
        let screen = Screen::new(Arc::clone(&window))?;
        let context = egui::Context::default();
        theme::install(&context);
        let (scale, max_side) = (window.scale_factor() as f32, screen.max_side() as usize);
        let input = egui_winit::State::new(
            context,
            ViewportId::ROOT,
            &window,
            Some(scale),
            None,
            Some(max_side),
        );
        let now = Instant::now();
        Ok(Self {
            screen,
            input,
            window,
            title,
            last_frame: now,
            next_frame: Some(now),
            occluded: false,
        })
    }

    /// Asks for a frame, to come no later than after `delay` but no sooner than the adapter allows.
    fn schedule(&mut self, delay: Duration) {
        let soonest = self.last_frame
            + if self.screen.is_software { SOFTWARE_FRAME_INTERVAL } else { Duration::ZERO };
        let wanted = Instant::now().checked_add(delay).map(|wanted| wanted.max(soonest));
        self.next_frame = self.next_frame.into_iter().chain(wanted).min();
    }

    fn draw(&mut self, app: &mut App) -> Result<()> {
        (self.last_frame, self.next_frame) = (Instant::now(), None);
        let context = self.input.egui_ctx().clone();
        let mut world = None;
        let mut output = context
            .run_ui(self.input.take_egui_input(&self.window), |ui| world = Some(app.show(ui)));
        self.input
            .handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        self.schedule(output.viewport_output[&ViewportId::ROOT].repaint_delay);
        let title = app.title();
        if title != self.title {
            self.title = title;
            self.window.set_title(&self.title);
        }
        self.screen.draw(world.as_ref(), Overlay::new(&context, output))
    }
}

impl Shell<'_, '_> {
    fn fail(&mut self, error: Error) {
        self.result = Err(error);
        self.shared.close();
    }
}

impl ApplicationHandler<Wake> for Shell<'_, '_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match Open::new(event_loop, self.app.title()) {
            Ok(open) => self.open = Some(open),
            Err(error) => self.fail(error),
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, _: Wake) {
        if let Some(open) = &mut self.open {
            open.schedule(Duration::ZERO);
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = self.open.as_mut().filter(|_| !self.shared.controls().closing) else {
            return;
        };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.shared.close(),
            WindowEvent::RedrawRequested => {
                open.draw(self.app).unwrap_or_else(|error| self.fail(error))
            }
            event => {
                if let WindowEvent::Occluded(occluded) = event {
                    open.occluded = occluded;
                }
                if open.input.on_window_event(&open.window, &event).repaint {
                    open.schedule(Duration::ZERO);
                }
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.shared.controls().closing {
            return event_loop.exit();
        }
        let Some(open) = &mut self.open else { return };
        if open.next_frame.take_if(|due| *due <= Instant::now()).is_some() && !open.occluded {
            open.window.request_redraw();
        }
        event_loop
            .set_control_flow(open.next_frame.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the connection to the display does.
        self.open = None;
        // After Cmd-Q, macOS ends the process as soon as this returns.
        self.shared.close_and_wait();
    }
}
