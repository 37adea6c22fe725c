//! A snake's figures, over a bar.

use egui::{Color32, ProgressBar, Ui};

use super::theme;
use crate::arena::{Rules, Snake};
use crate::grid::Game;

/// The bar is its health.
pub fn in_arena(ui: &mut Ui, rules: &Rules, snake: &Snake) {
    let health = snake.health.points().max(0.0);
    let figures = [
        ("Health", format!("{health:.1}")),
        ("Nibbles", snake.eaten.to_string()),
        ("Score", snake.score().to_string()),
        ("Length", snake.segments.len().to_string()),
    ];
    theme::figures(ui, &figures);
    let share = (health / rules.max_health) as f32;
    bar(ui, share, if share < 0.2 { theme::NEGATIVE } else { theme::ACCENT });
}

/// The bar is its share of the board.
pub fn on_grid(ui: &mut Ui, game: &Game) {
    let figures = [
        ("Apples", game.eaten().to_string()),
        ("Steps", game.steps().to_string()),
        ("Hunger", format!("{} / {}", game.hunger(), game.hunger_limit())),
    ];
    theme::figures(ui, &figures);
    bar(ui, game.body().len() as f32 / game.board().area() as f32, theme::ACCENT);
}

fn bar(ui: &mut Ui, share: f32, colour: Color32) {
    ui.add(ProgressBar::new(share).desired_height(5.0).fill(colour));
    ui.add_space(10.0);
}
