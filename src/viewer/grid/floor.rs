//! The games on show, side by side, with their captions.

use egui::{Align2, FontId, Painter, Pos2, Rect, Vec2, vec2};

use super::table::Table;
use crate::render::View;
use crate::render::theme;
use crate::render::{Camera, Look, Scene, palette};

pub const COLUMNS: usize = 6;
pub const ROWS: usize = 4;

/// One table alone, or a wall of them.
pub struct Floor<'a> {
    tables: &'a [Table],
    viewport: Rect,
    /// A board's size in the scene, and that of its place, which has room for a caption.
    board: Vec2,
    place: Vec2,
    camera: Camera,
}

impl<'a> Floor<'a> {
    pub fn new(tables: &'a [Table], viewport: Rect) -> Self {
        let board =
            tables.first().map_or(Vec2::splat(1.0), |table| Scene::extent(table.game.board()));
        let margin = if tables.len() > 1 { vec2(0.08, 0.22) } else { vec2(0.02, 0.02) };
        let place = board + margin * board.max_elem();
        let count = vec2(
            tables.len().clamp(1, COLUMNS) as f32,
            tables.len().div_ceil(COLUMNS).max(1) as f32,
        );
        Self { tables, viewport, board, place, camera: Camera::of_size(place * count) }
    }

    /// The table under a point of the screen.
    pub fn pick(&self, point: Pos2) -> Option<usize> {
        (0..self.tables.len()).find(|&index| self.on_screen(index).contains(point))
    }

    pub fn view(&self, senses: bool) -> View {
        let mut scene = Scene::default();
        for (index, table) in self.tables.iter().enumerate() {
            let senses = (senses && table.turns.is_none()).then(|| table.driver.pilot().variant());
            let look = Look {
                senses,
                is_marked: self.leader() == Some(index),
                since_end: table.since_end,
            };
            scene.add_game(self.origin(index), &table.game, look);
        }
        View { viewport: self.viewport, camera: self.camera, scene }
    }

    /// Writes each result under its board on a wall.
    pub fn caption(&self, painter: &Painter) {
        for (index, Table { game, .. }) in
            self.tables.iter().enumerate().filter(|_| self.tables.len() > 1)
        {
            let (note, colour) = match (game.is_won(), self.leader() == Some(index)) {
                (true, _) => ("  won", palette::GOLD),
                (_, true) => ("  best", palette::GOLD),
                _ => ("", theme::MUTED),
            };
            let (at, text) = (
                self.on_screen(index).center_bottom() + vec2(0.0, 4.0),
                format!("{}{note}", game.eaten()),
            );
            painter.text(at, Align2::CENTER_TOP, text, FontId::proportional(12.0), colour);
        }
    }

    /// On a wall, the first of those that have eaten most.
    fn leader(&self) -> Option<usize> {
        (0..self.tables.len())
            .rev()
            .max_by_key(|&index| self.tables[index].game.eaten())
            .filter(|_| self.tables.len() > 1)
    }

    fn origin(&self, index: usize) -> Pos2 {
        let inset = Vec2::splat((self.place.x - self.board.x) / 2.0);
        (self.place * vec2((index % COLUMNS) as f32, (index / COLUMNS) as f32) + inset).to_pos2()
    }

    fn on_screen(&self, index: usize) -> Rect {
        self.camera.transform(self.viewport) * Rect::from_min_size(self.origin(index), self.board)
    }
}
