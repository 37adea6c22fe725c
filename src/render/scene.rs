//! A list of shapes, from back to front.

use bytemuck::{Pod, Zeroable};
use egui::{Color32, Pos2, Rect, Vec2, vec2};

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

/// Shapes in the world's pixels.
#[derive(Default)]
pub struct Scene {
    pub(super) shapes: Vec<Shape>,
}

impl Scene {
    /// Adds an upright rectangle.
    pub fn rectangle(&mut self, area: Rect, rounding: f32, colour: Color32) {
        self.push(area.center(), Vec2::X, area.size() / 2.0, rounding, colour, 1.0);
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
