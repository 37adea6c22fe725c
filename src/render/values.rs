//! What a table makes of the present state.

use egui::{Grid, ProgressBar, RichText, Ui};

use super::{palette, theme};
use crate::env::Spec;
use crate::policy::{QTable, table};

/// The state, and each action's value and chance.
pub fn bars(ui: &mut Ui, spec: &Spec, table: &QTable, observation: &[f32]) {
    let state = table.state_of(observation);
    theme::caption(ui, &format!("State {state} of {}", table.states()));
    let parts = table::state_parts(&spec.observations, observation);
    ui.weak(Vec::from_iter(parts.map(|(name, part)| format!("{name}\u{a0}{part}"))).join(", "));
    ui.add_space(6.0);
    Grid::new("values").striped(true).show(ui, |ui| {
        for title in ["Action", "Q-value", "Chance"] {
            ui.label(RichText::new(title).small().weak());
        }
        ui.end_row();
        let rows = spec.actions.names().iter().zip(table.row(state)).zip(table.chances(state));
        for ((name, value), chance) in rows {
            ui.label(*name);
            ui.monospace(format!("{value:+7.2}"));
            let bar = ProgressBar::new(chance).desired_width(70.0).desired_height(6.0);
            ui.horizontal(|ui| {
                ui.add(bar.corner_radius(0).fill(palette::GOLD));
                ui.label(format!("{:.0}%", 100.0 * chance));
            });
            ui.end_row();
        }
    });
}
