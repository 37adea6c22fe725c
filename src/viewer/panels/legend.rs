//! The line under the arena: what its colours mean, and what is on show.

use egui::{Align, Color32, Label, Layout, RichText, Ui};

use super::name_of;
use crate::arena::Kind;
use crate::render::palette;
use crate::viewer::theme;

pub fn legend(ui: &mut Ui, status: &str) {
    ui.horizontal(|ui| {
        theme::caption(ui, "A sector sees");
        for kind in Kind::ALL {
            theme::key(ui, palette::seen(kind), name_of(kind));
        }
        theme::key(ui, Color32::from_gray(70), "nothing");
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add(Label::new(RichText::new(status).small()).truncate());
        });
    });
}
