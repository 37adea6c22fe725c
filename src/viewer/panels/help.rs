//! The help overlay.

use egui::{Grid, Id, Key, Modal, RichText, ScrollArea, Ui};

use crate::render::theme;
use crate::viewer::keys::Binding;

/// An input, and what it does.
type Row = (String, &'static str);

/// A person's controls come first. Otherwise the view's own follow the viewer's main ones.
pub fn rows(
    own: &[(&str, &'static str)],
    [main, others]: &[Vec<Binding>; 2],
    plays: bool,
) -> Vec<Row> {
    let own = Vec::from_iter(own.iter().map(|&(input, effect)| (input.into(), effect)));
    let first = if plays { [own, of_bindings(main)] } else { [of_bindings(main), own] };
    [first.concat(), of_bindings(others), vec![("Drop a file".into(), "Load a model")]].concat()
}

fn of_bindings(bindings: &[Binding]) -> Vec<Row> {
    let name = |key: &Key| match key {
        Key::Minus => "−",
        Key::Plus => "+",
        Key::Escape => "Esc",
        other => other.name(),
    };
    let row = |shared: &[Binding]| {
        (Vec::from_iter(shared.iter().map(|(keys, ..)| name(&keys[0]))).join(", "), shared[0].2)
    };
    bindings.chunk_by(|_, (.., line)| line.is_empty()).map(row).collect()
}

/// Returns whether it stays open.
pub fn help(ui: &Ui, rows: &[Row]) -> bool {
    let frame = egui::Frame::window(ui.style()).inner_margin(20.0);
    let modal = Modal::new(Id::unique("help")).frame(frame).show(ui.ctx(), |ui| {
        theme::caption(ui, "Controls");
        ui.add_space(6.0);
        let room = ui.ctx().content_rect().height() - 100.0;
        ScrollArea::vertical().min_scrolled_height(room).show(ui, |ui| {
            Grid::new("keys").spacing([24.0, 6.0]).show(ui, |ui| {
                for (input, effect) in rows {
                    ui.label(RichText::new(input).color(theme::ACCENT));
                    ui.label(*effect);
                    ui.end_row();
                }
            });
        });
    });
    !modal.should_close()
}
