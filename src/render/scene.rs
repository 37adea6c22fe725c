//! An arena as a list of shapes, from back to front.

use bytemuck::{Pod, Zeroable};
use ecolor::Color32;
use emath::{Pos2, Vec2, vec2};

use super::palette;
use crate::arena::units::{PIXEL, RADIUS};
use crate::arena::{Arena, Point, Rules, SECTORS, Snake, Vision};

const BODY: f32 = (RADIUS / PIXEL) as f32;
const WALL_THICKNESS: f32 = 5.0;
const GRID_SPACING: usize = 120;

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
    /// An arena, and the vision of the snake in one slot if that is given.
    pub fn new(rules: &Rules, arena: &Arena, vision: Option<(usize, &Vision)>) -> Self {
        let mut scene = Self::default();
        scene.floor(rules);
        for (snake, faded) in arena.fading() {
            scene.snake(snake, 0.45 * (1.0 - faded));
        }
        if let Some((slot, vision)) = vision {
            scene.vision(&arena.snakes[slot], vision, rules.sight as f32);
        }
        for nibble in &arena.nibbles {
            scene.food(Self::place(nibble.position), BODY);
        }
        for snake in &arena.snakes {
            scene.snake(snake, if snake.is_alive() { 1.0 } else { 0.45 });
        }
        scene
    }

    /// Where a point of the arena is in a scene.
    pub fn place(point: Point) -> Pos2 {
        point.pixels().map(|axis| axis as f32).into()
    }

    fn floor(&mut self, rules: &Rules) {
        let half = vec2(rules.width as f32, rules.height as f32) / 2.0;
        let wall = WALL_THICKNESS / 2.0;
        let mut slab = |centre: Vec2, half_size, colour| {
            self.push(centre.to_pos2(), Vec2::X, half_size, 0.0, colour, 1.0)
        };
        slab(half, half, palette::FLOOR);
        for x in (0..rules.width).step_by(GRID_SPACING).skip(1) {
            slab(vec2(x as f32, half.y), vec2(1.0, half.y), palette::GRID);
        }
        for y in (0..rules.height).step_by(GRID_SPACING).skip(1) {
            slab(vec2(half.x, y as f32), vec2(half.x, 1.0), palette::GRID);
        }
        for side in [-1.0, 1.0] {
            slab(
                half + vec2(side * (half.x + wall), 0.0),
                vec2(wall, half.y + WALL_THICKNESS),
                palette::WALL,
            );
            slab(
                half + vec2(0.0, side * (half.y + wall)),
                vec2(half.x + WALL_THICKNESS, wall),
                palette::WALL,
            );
        }
    }

    /// Each sector reaches as far as what it sees. One that sees nothing is a faint stub.
    fn vision(&mut self, snake: &Snake, vision: &Vision, sight: f32) {
        for sector in 0..SECTORS {
            let (reach, colour, opacity) = match vision.sector(sector) {
                Some((kind, level)) => {
                    (sight * (1.0 - f32::from(level) / 255.0), palette::seen(kind), 0.26)
                }
                None => (sight.min(7.0 * BODY), Color32::WHITE, 0.06),
            };
            let bearings = Vision::bearings(sector);
            let axis = Vec2::angled(
                (snake.heading.radians() + bearings.start.midpoint(bearings.end)) as f32,
            );
            // A little narrower than it is, to part it from its neighbours.
            let half_size =
                reach.max(BODY) * vec2(0.5, (0.46 * (bearings.end - bearings.start) as f32).sin());
            self.push(
                Self::place(snake.segments[0]) + axis * half_size.x,
                axis,
                half_size,
                -1.0,
                colour,
                opacity,
            );
        }
    }

    fn snake(&mut self, snake: &Snake, opacity: f32) {
        let hue = snake.brain.genome().hue();
        for (index, &segment) in snake.segments.iter().enumerate().rev() {
            self.disc(
                Self::place(segment),
                BODY,
                palette::segment(hue, index, snake.segments.len()),
                opacity,
            );
        }
        let ahead = Vec2::angled(snake.heading.radians() as f32);
        self.eyes(Self::place(snake.segments[0]), ahead, BODY, snake.is_alive(), opacity);
    }

    /// On a head of some radius, looking ahead. A dead snake's are blank.
    pub(super) fn eyes(
        &mut self,
        head: Pos2,
        ahead: Vec2,
        radius: f32,
        is_alive: bool,
        opacity: f32,
    ) {
        for side in [ahead.rot90(), -ahead.rot90()] {
            let eye = head + radius * (0.38 * ahead + 0.46 * side);
            self.disc(eye, 0.37 * radius, Color32::WHITE, opacity);
            if is_alive {
                self.disc(eye + 0.13 * radius * ahead, 0.2 * radius, palette::BACKDROP, opacity);
            }
        }
    }

    pub(super) fn food(&mut self, at: Pos2, radius: f32) {
        self.disc(at, 1.45 * radius, palette::NIBBLE, 0.16);
        self.disc(at, radius, palette::NIBBLE, 1.0);
        self.disc(at - Vec2::splat(0.33 * radius), 0.22 * radius, Color32::WHITE, 0.5);
    }

    pub(super) fn disc(&mut self, centre: Pos2, radius: f32, colour: Color32, opacity: f32) {
        self.push(centre, Vec2::X, Vec2::splat(radius), radius, colour, opacity);
    }

    pub(super) fn push(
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
