//! A message that stays on show for a while.

use egui::Ui;

const SECONDS: f64 = 6.0;

#[derive(Default)]
pub struct Notice {
    text: String,
    until: f64,
}

impl Notice {
    pub fn post(&mut self, ui: &Ui, text: String) {
        *self = Self { text, until: ui.input(|input| input.time) + SECONDS };
        ui.ctx().request_repaint();
    }

    /// `None` once its time is up.
    pub fn text(&self, ui: &Ui) -> Option<&str> {
        let left = self.until - ui.input(|input| input.time);
        (left > 0.0).then(|| {
            ui.ctx().request_repaint_after_secs(left as f32);
            &*self.text
        })
    }
}
