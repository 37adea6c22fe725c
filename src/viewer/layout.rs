//! The frame around any world: where the panels go, and what is written over the floor.

use egui::{Align, Align2, FontId, Label, Layout, Panel, Rect, RichText, Ui, vec2};

use crate::env::counted;
use crate::render::theme;
use crate::world::Scores;

/// A window smaller than these, in points, drops the side and bottom panels to leave room for the world.
const MIN_WIDTH_FOR_PANELS: f32 = 900.0;
const MIN_HEIGHT_FOR_PANELS: f32 = 520.0;

pub fn top<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    Panel::top("toolbar").frame(theme::panel_frame()).show(ui, contents).inner
}

pub fn side(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    optional(ui, Panel::right("side").exact_size(theme::SIDE_PANEL_WIDTH), contents);
}

pub fn bottom(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    optional(ui, Panel::bottom("statistics").exact_size(176.0), contents);
}

fn optional(ui: &mut Ui, panel: Panel, contents: impl FnOnce(&mut Ui)) {
    let room = ui.ctx().content_rect().size();
    if room.x >= MIN_WIDTH_FOR_PANELS && room.y >= MIN_HEIGHT_FOR_PANELS {
        panel.frame(theme::panel_frame()).resizable(false).show(ui, contents);
    }
}

/// The line under the world: a legend, and what is on show.
pub fn footer(ui: &mut Ui, status: &str, legend: impl FnOnce(&mut Ui)) {
    Panel::bottom("legend")
        .frame(theme::panel_frame().fill(theme::WELL))
        .show_separator_line(false)
        .show(ui, |ui| {
            ui.horizontal(|ui| {
                legend(ui);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.add(Label::new(RichText::new(status).small()).truncate())
                });
            });
        });
}

/// Both sides' results, over the world.
pub fn scoreboard(ui: &mut Ui, Scores { ours, rival, theirs }: &Scores, unit: &str) {
    let panel = Panel::top("scores").frame(theme::panel_frame().fill(theme::WELL));
    panel.show_separator_line(false).show(ui, |ui| {
        ui.columns_const(|[left, right]| {
            for (ui, name, result, align) in
                [(left, "You", ours, Align::Max), (right, &**rival, theirs, Align::Min)]
            {
                let colour = if *result == ours.max(*theirs) && ours != theirs {
                    theme::ACCENT
                } else {
                    theme::TEXT
                };
                let text = format!("    {name}: {}    ", counted(result.round(), unit));
                ui.with_layout(Layout::top_down(align), |ui| {
                    ui.label(RichText::new(text).size(18.0).color(colour))
                });
            }
        });
    });
}

/// Says something across the top of the floor.
pub fn prompt(ui: &Ui, floor: Rect, text: String) {
    let (painter, at) = (ui.painter_at(floor), floor.center_top() + vec2(0.0, 40.0));
    let text = painter.layout_no_wrap(text, FontId::proportional(18.0), theme::TEXT);
    let place = Align2::CENTER_CENTER.anchor_size(at, text.size());
    painter.rect_filled(place.expand2(vec2(14.0, 8.0)), 8.0, theme::LINE.gamma_multiply(0.9));
    painter.galley(place.min, text, theme::TEXT);
}
