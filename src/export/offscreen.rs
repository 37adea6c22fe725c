//! Where the world and the network's panel go in a picture.

use egui::{Context, Panel, Pos2, RawInput, Rect, Ui, Vec2, ViewportId, vec2};

use crate::error::Result;
use crate::gpu::best_adapter;
use crate::render::{Camera, Canvas, Frame, Overlay, Picture, Scene, theme};
use crate::world::{Episode, Look};

/// A picture with a panel is laid out at this height, in points, and then scaled.
const HEIGHT: f32 = 400.0;

pub struct OffscreenRenderer {
    canvas: Canvas,
    /// In pixels.
    size: Vec2,
    vision: bool,
    has_panel: bool,
    /// It lays out the text.
    context: Context,
}

impl OffscreenRenderer {
    /// For a world of some shape, in a picture whose longer side is `side` pixels.
    pub fn new(mut shape: Vec2, side: u32, vision: bool, has_panel: bool) -> Result<Self> {
        if has_panel {
            let aspect = (shape.x / shape.y).clamp(0.5, 2.0);
            shape = vec2(HEIGHT * aspect + theme::SIDE_PANEL_WIDTH, HEIGHT);
        }
        let size = (shape * side as f32 / shape.max_elem()).round().max(Vec2::splat(1.0));
        let canvas = Canvas::new(best_adapter(0)?, size.x as u32, size.y as u32)?;
        let context = Context::default();
        theme::install(&context);
        Ok(Self { canvas, size, vision, has_panel, context })
    }

    /// `since_end` is in seconds.
    pub fn render(&self, episode: &mut dyn Episode, since_end: f32) -> Result<Picture> {
        let look = Look { vision: self.vision, is_marked: false, since_end };
        self.render_scene(episode.size(), episode.scene(look), |ui| episode.panel(ui))
    }

    /// A scene that reaches so far, beside any panel.
    pub fn render_scene(
        &self,
        reach: Vec2,
        scene: Scene,
        mut fill_panel: impl FnMut(&mut Ui),
    ) -> Result<Picture> {
        let camera = Camera::new(reach);
        let (context, scale) =
            (&self.context, if self.has_panel { self.size.y / HEIGHT } else { 1.0 });
        let mut viewport = Rect::from_min_size(Pos2::ZERO, self.size / scale);
        let mut input = RawInput { screen_rect: Some(viewport), ..RawInput::default() };
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(scale);
        let output = context.run_ui(input, |ui| {
            if self.has_panel {
                let panel =
                    Panel::right("side").exact_size(theme::SIDE_PANEL_WIDTH).resizable(false);
                panel.frame(theme::panel_frame()).show(ui, &mut fill_panel);
                viewport = ui.available_rect_before_wrap();
            }
            scene.paint_labels(&ui.painter_at(viewport), camera.transform(viewport));
        });
        let view = Frame { viewport, camera, scene };
        self.canvas.compose(&view, Overlay::new(context, output))
    }
}
