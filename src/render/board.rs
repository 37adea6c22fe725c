//! A game on the grid as shapes.

use ecolor::{Color32, HsvaGamma};
use emath::{Pos2, Rect, Vec2, vec2};

use super::palette;
use super::scene::Scene;
use crate::arena::Kind;
use crate::grid::{Board, Cell, Game, Glance, Survey, Variant};

/// A cell's side, in the world's pixels.
const CELL: f32 = 40.0;
/// The snake's colour at its head, around the colour wheel, and how far that has moved at its tail.
const HUE: f32 = 0.44;
const HUE_SPAN: f32 = 0.2;

/// How to draw a game.
#[derive(Clone, Copy, Default)]
pub struct Look {
    /// The inputs to show, if any.
    pub senses: Option<Variant>,
    /// Whether to frame it in gold.
    pub is_marked: bool,
    /// Seconds since it ended, which animate a win.
    pub since_end: f32,
}

impl Scene {
    /// The size of a board in a scene.
    pub fn extent(board: Board) -> Vec2 {
        CELL * vec2(board.width() as f32, board.height() as f32)
    }

    /// Adds a game, with its top left corner at `origin`.
    pub fn add_game(&mut self, origin: Pos2, game: &Game, look: Look) {
        let area = Rect::from_min_size(origin, Self::extent(game.board()));
        let centre = |cell: Cell| origin + CELL * vec2(cell.x as f32 + 0.5, cell.y as f32 + 0.5);
        let (rim, colour) =
            if look.is_marked { (0.02, palette::GOLD) } else { (0.006, palette::WALL) };
        let rim = rim * area.size().max_elem();
        self.push(area.center(), Vec2::X, area.size() / 2.0 + Vec2::splat(rim), rim, colour, 1.0);
        self.push(area.center(), Vec2::X, area.size() / 2.0, 0.0, palette::FLOOR, 1.0);
        for y in 0..game.board().height() {
            for x in (y % 2..game.board().width()).step_by(2) {
                self.push(
                    centre(Cell { x, y }),
                    Vec2::X,
                    Vec2::splat(CELL / 2.0),
                    0.0,
                    palette::GRID,
                    1.0,
                );
            }
        }
        if !game.is_won() {
            self.food(centre(game.food()), 0.32 * CELL);
        }

        let length = game.body().len();
        let shade = |index: usize| -> Color32 {
            let along = index as f32 / length as f32;
            match (game.is_won(), game.is_over()) {
                (true, _) => HsvaGamma {
                    h: (2.0 * along - 0.6 * look.since_end).rem_euclid(1.0),
                    s: 0.7,
                    v: 0.98,
                    a: 1.0,
                },
                (_, true) => HsvaGamma { h: HUE, s: 0.1, v: 0.55 - 0.2 * along, a: 1.0 },
                _ => {
                    HsvaGamma { h: HUE + HUE_SPAN * along, s: 0.68, v: 0.9 - 0.15 * along, a: 1.0 }
                }
            }
            .into()
        };
        for index in (1..length).rev() {
            // The last few cells taper.
            let radius = CELL * (0.2 + 0.05 * (length - index) as f32).min(0.36);
            self.stroke(
                [index, index - 1].map(|index| centre(game.body()[index])),
                radius,
                shade(index),
                1.0,
            );
        }
        let head = centre(game.head());
        match look.senses.filter(|_| !game.is_over()) {
            Some(Variant::Neat) => self.rays(head, game),
            Some(Variant::Dqn) => self.feelers(head, game),
            None => {}
        }
        self.disc(head, 0.46 * CELL, shade(0), 1.0);
        self.eyes(
            head,
            along(game.heading().offset()),
            0.46 * CELL,
            game.is_won() || !game.is_over(),
            1.0,
        );
    }

    /// Each ray runs to the wall, and is red if the food lies on it.
    fn rays(&mut self, head: Pos2, game: &Game) {
        for ray in Survey::RAYS {
            let (steps, has_food) = Survey::ray(game, ray);
            let end = head + CELL * (steps as f32 - 0.5) * along(ray);
            let (colour, opacity) =
                if has_food { (palette::NIBBLE, 0.9) } else { (Color32::WHITE, 0.3) };
            self.stroke([head, end], 0.03 * CELL, colour, opacity);
            self.disc(end, 0.1 * CELL, palette::seen(Kind::Wall), 1.0);
        }
    }

    /// One for each move: red for danger, and gold-tipped if it is hinted.
    fn feelers(&mut self, head: Pos2, game: &Game) {
        let (inputs, [(_, danger), .., (_, hint)]) = (Glance::of(game).inputs(), Glance::GROUPS);
        for ((direction, danger), hint) in
            game.heading().choices().into_iter().zip(danger).zip(hint)
        {
            let is_deadly = inputs[danger] > 0.0;
            let end = head + CELL * if is_deadly { 0.62 } else { 1.0 } * along(direction.offset());
            self.stroke(
                [head, end],
                0.03 * CELL,
                if is_deadly { palette::NIBBLE } else { Color32::WHITE },
                if is_deadly { 1.0 } else { 0.4 },
            );
            if inputs[hint] > 0.0 {
                self.disc(end, 0.12 * CELL, palette::GOLD, 1.0);
            }
        }
    }

    /// A line with round ends.
    fn stroke(&mut self, [from, to]: [Pos2; 2], radius: f32, colour: Color32, opacity: f32) {
        let half_size = vec2(from.distance(to) / 2.0 + radius, radius);
        self.push(from.lerp(to, 0.5), (to - from).normalized(), half_size, radius, colour, opacity);
    }
}

fn along([x, y]: [i32; 2]) -> Vec2 {
    vec2(x as f32, y as f32)
}
