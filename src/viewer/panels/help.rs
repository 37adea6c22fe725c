//! The help overlay.

use egui::{Grid, Id, Modal, RichText, ScrollArea, Ui};

use crate::viewer::keys::BINDINGS;
use crate::viewer::theme;

const POINTER: [(&str, &str); 3] =
    [("Click", "Follow a snake, or let go of it"), ("Wheel", "Zoom"), ("Drag", "Pan")];

/// Returns whether it stays open.
pub fn help(ui: &Ui, is_playing: bool) -> bool {
    let frame = egui::Frame::window(ui.style()).inner_margin(20.0);
    let modal = Modal::new(Id::unique("help")).frame(frame).show(ui.ctx(), |ui| {
        theme::caption(ui, "Controls");
        ui.add_space(6.0);
        ScrollArea::vertical().min_scrolled_height(ui.ctx().content_rect().height() - 100.0).show(
            ui,
            |ui| {
                Grid::new("keys").spacing([24.0, 6.0]).show(ui, |ui| {
                    let mut row = |input: &str, effect: &str| {
                        ui.label(RichText::new(input).color(theme::ACCENT));
                        ui.label(effect);
                        ui.end_row();
                    };
                    if is_playing {
                        row("Left, Right", "Steer");
                    }
                    for (keys, _, effect) in BINDINGS {
                        row(keys[0].symbol_or_name(), effect);
                    }
                    POINTER.into_iter().for_each(|(input, effect)| row(input, effect));
                });
            },
        );
    });
    !modal.should_close()
}
