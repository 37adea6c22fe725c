//! A list of shapes, from back to front.

use bytemuck::{Pod, Zeroable};
use egui::emath::TSTransform;
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Vec2, vec2};

use super::palette;

/// Text that would be smaller than this, in points, is left out.
const SMALLEST_TEXT: f32 = 5.0;

/// One instance, as `shaders/draw.wgsl` describes it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Shape {
    centre: Pos2,
    axis: Vec2,
    half_size: Vec2,
    rounding: f32,
    colour: [u8; 4],
}

impl Shape {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 5] = wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32x2, 3 => Float32, 4 => Unorm8x4];
}

struct Label {
    at: Pos2,
    align: Align2,
    size: f32,
    text: String,
    colour: Color32,
}

/// Shapes in the world's pixels, and text over them.
#[derive(Default)]
pub struct Scene {
    pub(super) shapes: Vec<Shape>,
    labels: Vec<Label>,
}

impl Scene {
    /// Adds an upright rectangle.
    pub fn rectangle(&mut self, area: Rect, rounding: f32, colour: Color32) {
        self.push(area.center(), Vec2::X, area.size() / 2.0, rounding, colour, 1.0);
    }

    /// Adds a rectangle that lies along a unit `axis`.
    pub fn slab(
        &mut self,
        centre: Pos2,
        axis: Vec2,
        half_size: Vec2,
        rounding: f32,
        colour: Color32,
    ) {
        self.push(centre, axis, half_size, rounding, colour, 1.0);
    }

    /// Adds a floor with a wall around it, which is gold if it is to stand out.
    pub fn floor(&mut self, area: Rect, is_marked: bool) {
        let (rim, colour) = if is_marked { (0.02, palette::GOLD) } else { (0.006, palette::WALL) };
        let rim = rim * area.size().max_elem();
        self.rectangle(area.expand(rim), rim, colour);
        self.rectangle(area, 0.0, palette::FLOOR);
    }

    /// Adds text, which lies over every shape.
    pub fn label(
        &mut self,
        at: Pos2,
        align: Align2,
        size: f32,
        text: impl Into<String>,
        colour: Color32,
    ) {
        self.labels.push(Label { at, align, size, text: text.into(), colour });
    }

    /// Adds a disc.
    pub fn disc(&mut self, centre: Pos2, radius: f32, colour: Color32, opacity: f32) {
        self.push(centre, Vec2::X, Vec2::splat(radius), radius, colour, opacity);
    }

    /// Adds a line with round ends.
    pub fn stroke(&mut self, [from, to]: [Pos2; 2], radius: f32, colour: Color32, opacity: f32) {
        let half_size = vec2(from.distance(to) / 2.0 + radius, radius);
        self.push(from.lerp(to, 0.5), (to - from).normalized(), half_size, radius, colour, opacity);
    }

    /// Adds a slice of a disc, around a unit `axis`. `half_size` is half its reach, and half its widest.
    pub fn wedge(&mut self, tip: Pos2, axis: Vec2, half_size: Vec2, colour: Color32, opacity: f32) {
        self.push(tip + axis * half_size.x, axis, half_size, -1.0, colour, opacity);
    }

    /// Adds another scene, with its origin at a place.
    pub fn append(&mut self, other: Self, origin: Pos2) {
        let moved = |shape: Shape| Shape { centre: shape.centre + origin.to_vec2(), ..shape };
        self.shapes.extend(other.shapes.into_iter().map(moved));
        let moved = |label: Label| Label { at: label.at + origin.to_vec2(), ..label };
        self.labels.extend(other.labels.into_iter().map(moved));
    }

    /// Writes its text among the panels, since only those have fonts.
    pub(crate) fn paint_labels(&self, painter: &Painter, transform: TSTransform) {
        for Label { at, align, size, text, colour } in &self.labels {
            let size = (size * transform.scaling).round();
            if size >= SMALLEST_TEXT {
                painter.text(transform * *at, *align, text, FontId::proportional(size), *colour);
            }
        }
    }

    fn push(
        &mut self,
        centre: Pos2,
        axis: Vec2,
        half_size: Vec2,
        rounding: f32,
        colour: Color32,
        opacity: f32,
    ) {
        let colour = [colour.r(), colour.g(), colour.b(), (255.0 * opacity).round() as u8];
        self.shapes.push(Shape { centre, axis, half_size, rounding, colour });
    }
}
