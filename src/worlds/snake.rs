//! What the two worlds of snakes share: their deaths, and parts of their pictures.

use egui::{Align, Color32, Layout, Pos2, ProgressBar, RichText, Ui, Vec2, vec2};
use serde::{Deserialize, Serialize};

use crate::env::{Ending, EndingSpec};
use crate::render::{Scene, palette, theme};

/// Why a snake died.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Death {
    /// Its head hit a wall.
    Wall,
    /// Its head touched its own body.
    Itself,
    /// It went too long without food.
    Starved,
    /// It reached the arena's tick limit.
    Timeout,
}

impl Death {
    const ALL: [Self; 4] = [Self::Wall, Self::Itself, Self::Starved, Self::Timeout];
    pub(super) const ENDINGS: [EndingSpec; 4] = [
        EndingSpec::terminal("wall", "hit a wall"),
        EndingSpec::terminal("self", "hit itself"),
        EndingSpec::terminal("starved", "starved"),
        EndingSpec::truncation("timeout", "ran out of time"),
    ];

    /// A number for a death, or zero for none.
    pub(crate) fn code(death: Option<Self>) -> u32 {
        death.map_or(0, |death| death as u32 + 1)
    }

    pub(crate) fn of_code(code: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|&death| Self::code(Some(death)) == code)
    }
}

impl From<Death> for Ending {
    fn from(death: Death) -> Self {
        Self::named(death as usize)
    }
}

/// On a head of some radius, looking ahead. A dead snake's are blank.
pub(super) fn draw_eyes(
    scene: &mut Scene,
    head: Pos2,
    ahead: Vec2,
    radius: f32,
    is_alive: bool,
    opacity: f32,
) {
    for side in [ahead.rot90(), -ahead.rot90()] {
        let eye = head + radius * (0.38 * ahead + 0.46 * side);
        scene.disc(eye, 0.37 * radius, Color32::WHITE, opacity);
        if is_alive {
            scene.disc(eye + 0.13 * radius * ahead, 0.2 * radius, palette::BACKDROP, opacity);
        }
    }
}

pub(super) fn draw_food(scene: &mut Scene, at: Pos2, radius: f32) {
    scene.disc(at, 1.45 * radius, palette::RED, 0.16);
    scene.disc(at, radius, palette::RED, 1.0);
    scene.disc(at - Vec2::splat(0.33 * radius), 0.22 * radius, Color32::WHITE, 0.5);
}

/// A bar after its label, or what killed the snake. Both take the same room, so that what is below stays still.
pub(super) fn bar_or_cause(
    ui: &mut Ui,
    label: &str,
    share: f32,
    colour: Color32,
    death: Option<Death>,
) {
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), 18.0),
        Layout::left_to_right(Align::Center),
        |ui| {
            ui.set_height(18.0);
            if let Some(death) = death {
                ui.colored_label(
                    theme::NEGATIVE,
                    format!("It {}", Death::ENDINGS[death as usize].phrase),
                );
            } else {
                ui.label(RichText::new(label).small().weak());
                ui.add(ProgressBar::new(share).desired_height(5.0).fill(colour));
            }
        },
    );
    ui.add_space(2.0);
}
