//! A snake's figures, over a bar, or over what killed it.

use egui::{Align2, Color32, FontId, ProgressBar, Ui, vec2};

use super::theme;
use crate::arena::{Rules, Snake};
use crate::grid::Game;
use crate::life::Death;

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
    bar_or_cause(ui, share, if share < 0.2 { theme::NEGATIVE } else { theme::ACCENT }, snake.death);
}

/// The bar is its share of the board.
pub fn on_grid(ui: &mut Ui, game: &Game) {
    let figures = [
        ("Apples", game.eaten().to_string()),
        ("Steps", game.steps().to_string()),
        ("Starves in", game.hunger_limit().saturating_sub(game.hunger()).to_string()),
    ];
    theme::figures(ui, &figures);
    let share = game.body().len() as f32 / game.board().area() as f32;
    bar_or_cause(ui, share, theme::ACCENT, game.outcome().and_then(|life| life.death));
}

/// Both take the same room, so that what is below stays still.
fn bar_or_cause(ui: &mut Ui, share: f32, colour: Color32, death: Option<Death>) {
    let bar = ProgressBar::new(share).desired_height(5.0).fill(colour);
    let at = ui.add_visible(death.is_none(), bar).rect.left_center();
    if let Some(death) = death {
        let (text, font) = (format!("It {}", death.cause()), FontId::proportional(14.0));
        ui.painter().text(at + vec2(0.0, 2.0), Align2::LEFT_CENTER, text, font, theme::NEGATIVE);
    }
    ui.add_space(10.0);
}
