//! An arena as shapes.

use egui::ecolor::HsvaGamma;
use egui::{Color32, Pos2, Rect, Vec2, pos2, vec2};

use super::genome::SECTORS;
use super::rules::Rules;
use super::state::{Arena, Snake};
use super::units::{PIXEL, Point, RADIUS};
use super::vision::{Kind, Vision};
use crate::render::{Scene, palette};
use crate::worlds::snake::{draw_eyes, draw_food};

const BODY: f32 = (RADIUS / PIXEL) as f32;
const WALL_THICKNESS: f32 = 5.0;
const GRID_SPACING: usize = 120;

/// An arena, and the vision of the snake in one slot if that is given.
pub fn scene(rules: &Rules, arena: &Arena, vision: Option<(usize, &Vision)>) -> Scene {
    let mut scene = Scene::default();
    draw_floor(&mut scene, rules);
    for (snake, faded) in arena.fading() {
        draw_snake(&mut scene, snake, 0.45 * (1.0 - faded));
    }
    if let Some((slot, vision)) = vision {
        draw_vision(&mut scene, &arena.snakes[slot], vision, rules.sight as f32);
    }
    for nibble in &arena.nibbles {
        draw_food(&mut scene, nibble.position.into(), BODY);
    }
    for snake in &arena.snakes {
        draw_snake(&mut scene, snake, if snake.is_alive() { 1.0 } else { 0.45 });
    }
    scene
}

impl Rules {
    /// How far the arena reaches in a scene.
    pub fn size(&self) -> Vec2 {
        vec2(self.width as f32, self.height as f32)
    }
}

/// Where it is in a scene.
impl From<Point> for Pos2 {
    fn from(point: Point) -> Self {
        point.pixels().map(|axis| axis as f32).into()
    }
}

impl Kind {
    /// The colour of a sector that sees it.
    pub fn colour(self) -> Color32 {
        match self {
            Self::Wall => palette::BLUE,
            Self::Body => palette::GOLD,
            Self::Nibble => palette::RED,
        }
    }
}

/// The colour of one of a snake's segments, which pales toward the tail.
pub fn segment_colour(hue: f32, index: usize, length: usize) -> Color32 {
    let saturation = 1.0 - index as f32 / (length + 1) as f32;
    // Full saturation glares on a dark floor, and makes a blue snake hard to see.
    HsvaGamma { h: hue, s: 0.9 * saturation, v: 0.92, a: 1.0 }.into()
}

fn draw_floor(scene: &mut Scene, rules: &Rules) {
    let floor = Rect::from_min_size(Pos2::ZERO, rules.size());
    let (half, wall) = (floor.center(), WALL_THICKNESS);
    let mut slab =
        |centre, size, colour| scene.rectangle(Rect::from_center_size(centre, size), 0.0, colour);
    slab(half, floor.size(), palette::FLOOR);
    for x in (0..rules.width).step_by(GRID_SPACING).skip(1) {
        slab(pos2(x as f32, half.y), vec2(2.0, floor.height()), palette::GRID);
    }
    for y in (0..rules.height).step_by(GRID_SPACING).skip(1) {
        slab(pos2(half.x, y as f32), vec2(floor.width(), 2.0), palette::GRID);
    }
    for side in [-1.0, 1.0] {
        let (out, length) =
            (side * (half.to_vec2() + Vec2::splat(wall / 2.0)), floor.expand(wall).size());
        slab(half + vec2(out.x, 0.0), vec2(wall, length.y), palette::WALL);
        slab(half + vec2(0.0, out.y), vec2(length.x, wall), palette::WALL);
    }
}

/// Each sector reaches as far as what it sees. One that sees nothing is a faint stub.
fn draw_vision(scene: &mut Scene, snake: &Snake, vision: &Vision, sight: f32) {
    for sector in 0..SECTORS {
        let (reach, colour, opacity) = match vision.sector(sector) {
            Some((kind, level)) => (sight * (1.0 - f32::from(level) / 255.0), kind.colour(), 0.26),
            None => (sight.min(7.0 * BODY), Color32::WHITE, 0.06),
        };
        let bearings = Vision::bearings(sector);
        let axis =
            Vec2::angled((snake.heading.radians() + bearings.start.midpoint(bearings.end)) as f32);
        // A little narrower than it is, to part it from its neighbours.
        let half_size =
            reach.max(BODY) * vec2(0.5, (0.46 * (bearings.end - bearings.start) as f32).sin());
        scene.wedge(snake.segments[0].into(), axis, half_size, colour, opacity);
    }
}

fn draw_snake(scene: &mut Scene, snake: &Snake, opacity: f32) {
    let hue = snake.network.source().hue();
    for (index, &segment) in snake.segments.iter().enumerate().rev() {
        scene.disc(segment.into(), BODY, segment_colour(hue, index, snake.segments.len()), opacity);
    }
    let ahead = Vec2::angled(snake.heading.radians() as f32);
    draw_eyes(scene, snake.segments[0].into(), ahead, BODY, snake.is_alive(), opacity);
}
