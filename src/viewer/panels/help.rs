//! The help overlay.

use egui::{Grid, Id, Modal, RichText, ScrollArea, Ui};

use crate::render::theme;
use crate::viewer::keys::Binding;

/// Lists the keys and then any other inputs. Returns whether it stays open.
pub fn help(ui: &Ui, bindings: &[Binding], others: &[(&str, &str)]) -> bool {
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
                    for (keys, _, effect) in bindings {
                        row(
                            &keys.iter().map(|key| key.name()).collect::<Vec<_>>().join(", "),
                            effect,
                        );
                    }
                    others.iter().for_each(|(input, effect)| row(input, effect));
                });
            },
        );
    });
    !modal.should_close()
}
