//! The help overlay.

use egui::{Grid, Id, Modal, RichText, ScrollArea, Ui};

use crate::render::theme;
use crate::viewer::keys::Binding;

/// Lists a view's own controls, and then the viewer's. Returns whether it stays open.
pub fn help(ui: &Ui, own: &[(&str, &str)], bindings: &[Binding]) -> bool {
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
                    own.iter().for_each(|(input, effect)| row(input, effect));
                    for (keys, _, effect) in bindings {
                        row(
                            &keys.iter().map(|key| key.name()).collect::<Vec<_>>().join(", "),
                            effect,
                        );
                    }
                    row("Drop a file", "Load a model");
                });
            },
        );
    });
    !modal.should_close()
}
