//! Which part of the world is shown.

use egui::emath::{Pos2, Rect, TSTransform, Vec2};

const MAX_ZOOM: f32 = 16.0;
/// The share of a viewport that a scene fills when it is fitted.
const FILL: f32 = 0.97;

/// A zoom and a pan. Both axes always have one scale, so the scene keeps its shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    size: Vec2,
    centre: Pos2,
    zoom: f32,
}

impl Camera {
    /// A camera that shows all of a scene that reaches this far from the origin.
    pub fn new(size: Vec2) -> Self {
        Self { size, centre: (size / 2.0).to_pos2(), zoom: 1.0 }
    }

    /// From the world's pixels to those of a viewport.
    pub fn transform(&self, viewport: Rect) -> TSTransform {
        let scale = self.scale(viewport);
        TSTransform::new(viewport.center() - self.centre * scale, scale)
    }

    /// Multiplies the zoom, and keeps what is under `anchor` there.
    pub fn zoom_at(&mut self, viewport: Rect, anchor: Pos2, factor: f32) {
        let held = self.transform(viewport).inverse() * anchor;
        self.zoom = (self.zoom * factor).clamp(1.0, MAX_ZOOM);
        self.look_at(viewport, held - (anchor - viewport.center()) / self.scale(viewport));
    }

    /// Drags the world by a distance in the viewport.
    pub fn pan(&mut self, viewport: Rect, drag: Vec2) {
        self.look_at(viewport, self.centre - drag / self.scale(viewport));
    }

    /// Centres a place in the world, as far as that shows no more of the backdrop than it must.
    pub fn look_at(&mut self, viewport: Rect, place: Pos2) {
        let slack =
            ((self.size - FILL * viewport.size() / self.scale(viewport)) / 2.0).max(Vec2::ZERO);
        self.centre =
            place.clamp((self.size / 2.0 - slack).to_pos2(), (self.size / 2.0 + slack).to_pos2());
    }

    fn scale(&self, viewport: Rect) -> f32 {
        FILL * self.zoom * (viewport.size().max(Vec2::splat(1.0)) / self.size).min_elem()
    }
}

#[cfg(test)]
mod tests {
    use egui::emath::{pos2, vec2};

    use super::*;

    #[test]
    fn the_whole_scene_fits_any_viewport() {
        let scene = Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0));
        for size in [vec2(1280.0, 720.0), vec2(300.0, 2000.0), vec2(9000.0, 40.0), vec2(1.0, 1.0)] {
            let viewport = Rect::from_min_size(pos2(50.0, 20.0), size);
            let shown = Camera::new(vec2(1920.0, 1080.0)).transform(viewport) * scene;
            assert!(viewport.contains_rect(shown) && (shown.size() / size).max_elem() > 0.95);
        }
    }

    #[test]
    fn zooming_keeps_its_anchor_and_zooming_out_undoes_a_pan() {
        let (viewport, anchor) =
            (Rect::from_min_size(Pos2::ZERO, vec2(1600.0, 900.0)), pos2(500.0, 600.0));
        let mut camera = Camera::new(vec2(1920.0, 1080.0));
        let whole = camera.transform(viewport);
        camera.zoom_at(viewport, anchor, 3.0);
        assert!((camera.transform(viewport) * (whole.inverse() * anchor)).distance(anchor) < 0.01);
        camera.pan(viewport, vec2(300.0, 0.0));
        camera.zoom_at(viewport, anchor, 0.01);
        assert!((camera.transform(viewport).translation - whole.translation).length() < 0.01);
    }
}
