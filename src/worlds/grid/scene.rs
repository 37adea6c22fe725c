//! A game on the grid as shapes.

use egui::ecolor::HsvaGamma;
use egui::{Color32, Pos2, Rect, Vec2, pos2, vec2};

use super::bits::BitObservation;
use super::board::{Board, Cell};
use super::floats::FloatObservation;
use super::game::{Game, Variant};
use crate::render::{Scene, palette};
use crate::world::Look;
use crate::worlds::snake::{draw_eyes, draw_food};

/// A cell's side, in the world's pixels.
const CELL: f32 = 40.0;
/// The snake's colour at its head, around the colour wheel, and how far that has moved at its tail.
const HUE: f32 = 0.44;
const HUE_SPAN: f32 = 0.2;

/// The size of a board in a scene.
pub fn size(board: Board) -> Vec2 {
    CELL * vec2(board.width() as f32, board.height() as f32)
}

fn centre(cell: Cell) -> Pos2 {
    CELL * pos2(cell.x as f32 + 0.5, cell.y as f32 + 0.5)
}

pub fn draw(scene: &mut Scene, game: &Game, look: Look) {
    let area = Rect::from_min_size(Pos2::ZERO, size(game.board()));
    scene.floor(area, look.is_marked);
    for y in 0..game.board().height() {
        for x in (y % 2..game.board().width()).step_by(2) {
            scene.rectangle(
                Rect::from_center_size(centre(Cell { x, y }), Vec2::splat(CELL)),
                0.0,
                palette::GRID,
            );
        }
    }
    if !game.is_won() {
        draw_food(scene, centre(game.food()), 0.32 * CELL);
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
            _ => HsvaGamma { h: HUE + HUE_SPAN * along, s: 0.68, v: 0.9 - 0.15 * along, a: 1.0 },
        }
        .into()
    };
    for index in (1..length).rev() {
        // The last few cells taper.
        let radius = CELL * (0.2 + 0.05 * (length - index) as f32).min(0.36);
        scene.stroke(
            [index, index - 1].map(|index| centre(game.body()[index])),
            radius,
            shade(index),
            1.0,
        );
    }
    let head = centre(game.head());
    match (look.vision && !game.is_over()).then(|| game.variant()) {
        Some(Variant::Floats) => rays(scene, head, game),
        Some(Variant::Bits) => feelers(scene, head, game),
        None => {}
    }
    scene.disc(head, 0.46 * CELL, shade(0), 1.0);
    draw_eyes(
        scene,
        head,
        along(game.heading().offset()),
        0.46 * CELL,
        game.is_won() || !game.is_over(),
        1.0,
    );
}

/// Each ray runs to the wall, and is red if the food lies on it.
fn rays(scene: &mut Scene, head: Pos2, game: &Game) {
    for ray in FloatObservation::RAYS {
        let (steps, has_food) = FloatObservation::ray(game, ray);
        let end = head + CELL * (steps as f32 - 0.5) * along(ray);
        let (colour, opacity) = if has_food { (palette::RED, 0.9) } else { (Color32::WHITE, 0.3) };
        scene.stroke([head, end], 0.03 * CELL, colour, opacity);
        scene.disc(end, 0.1 * CELL, palette::BLUE, 1.0);
    }
}

/// One for each move: red for danger, and gold-tipped if it is hinted.
fn feelers(scene: &mut Scene, head: Pos2, game: &Game) {
    let (inputs, [(_, danger), .., (_, hint)]) =
        (BitObservation::of(game).inputs(), BitObservation::GROUPS);
    for ((direction, danger), hint) in game.heading().choices().into_iter().zip(danger).zip(hint) {
        let is_deadly = inputs[danger] > 0.0;
        let end = head + CELL * if is_deadly { 0.62 } else { 1.0 } * along(direction.offset());
        scene.stroke(
            [head, end],
            0.03 * CELL,
            if is_deadly { palette::RED } else { Color32::WHITE },
            if is_deadly { 1.0 } else { 0.4 },
        );
        if inputs[hint] > 0.0 {
            scene.disc(end, 0.12 * CELL, palette::GOLD, 1.0);
        }
    }
}

fn along([x, y]: [i32; 2]) -> Vec2 {
    vec2(x as f32, y as f32)
}
