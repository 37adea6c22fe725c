//! The controls along the top.

use egui::{Align, Button, Label, Layout, RichText, Ui, vec2};

use crate::render::theme;
use crate::viewer::keys::Action;
use crate::viewer::pace::Speed;
use crate::viewer::shared::Controls;

/// Below this width, in points, the buttons that have keys in the help give way to the pace.
const MIN_WIDTH_FOR_EXTRAS: f32 = 860.0;

/// `solo` is whether the champion is shown alone, if there is a population to go back to.
pub fn toolbar(
    ui: &mut Ui,
    name: &str,
    controls: &Controls,
    statistics: bool,
    solo: Option<bool>,
) -> Option<Action> {
    let mut asked = None;
    let mut offer = |ui: &mut Ui, button: Button, action| {
        if ui.add(button).clicked() {
            asked = Some(action);
        }
    };
    let is_roomy = ui.available_width() >= MIN_WIDTH_FOR_EXTRAS;
    ui.horizontal(|ui| {
        if is_roomy {
            ui.label(RichText::new("snakepit").size(18.0).color(theme::ACCENT));
            ui.add_space(14.0);
        }
        let (text, action) =
            if controls.paused { ("Resume", Action::Resume) } else { ("Pause", Action::Pause) };
        offer(ui, Button::new(text).selected(controls.paused).min_size(vec2(68.0, 0.0)), action);
        offer(ui, Button::new("Step"), Action::SingleStep);
        ui.add_space(10.0);
        for speed in Speed::ALL {
            offer(
                ui,
                Button::selectable(controls.speed == speed, speed.to_string()),
                Action::SetSpeed(speed),
            );
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            offer(ui, Button::new("Help"), Action::ToggleHelp);
            if is_roomy {
                offer(ui, Button::new("Statistics").selected(statistics), Action::ToggleStatistics);
                if let Some(solo) = solo {
                    offer(ui, Button::new("Champion alone").selected(solo), Action::ToggleSolo);
                }
                ui.add_space(10.0);
                ui.add(Label::new(RichText::new(name).weak()).truncate());
            }
        });
    });
    asked
}
