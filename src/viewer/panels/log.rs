//! A run's progress as text that can be copied.

use std::collections::VecDeque;

use egui::{Align, Label, Layout, RichText, ScrollArea, TextStyle, Ui};

use crate::env::Spec;
use crate::render::theme;
use crate::run::{Metrics, Steps};
use crate::viewer::status::Training;

const MAX_LINES: usize = 10_000;
const RESULTS_IN_LINE: usize = 6;

#[derive(Default)]
pub struct Log {
    lines: VecDeque<String>,
    /// The last generation that has its line.
    generation: u64,
}

impl Log {
    pub fn catch_up(&mut self, rounds: &[Metrics], spec: &Spec) {
        for round in rounds {
            if round.generation > self.generation {
                self.generation = round.generation;
                let Metrics { generation, best, mean, wins, .. } = *round;
                let wins = if spec.can_win {
                    format!("  wins {:.0}%", 100.0 * wins)
                } else {
                    String::new()
                };
                self.add(format!("gen {generation}  best {best:.0}  mean {mean:.1}{wins}"));
            }
        }
    }

    pub fn snapshot(&mut self, training: &Training, results: &[f64]) {
        let Metrics { generation, steps, champion, champion_sem, species, .. } = training.last();
        self.add(format!("-- paused at gen {generation}, {:.0} s", training.time.as_secs_f64()));
        self.add(format!("   {} steps, champion {champion:.1} ± {champion_sem:.1}", Steps(steps)));
        if species > 0 {
            self.add(format!("   {species} species"));
        }
        if !results.is_empty() {
            self.add("   on the wall:".into());
        }
        for row in results.chunks(RESULTS_IN_LINE) {
            self.add(row.iter().map(|result| format!("{result:6.0}")).collect());
        }
    }

    pub fn show(&self, ui: &mut Ui, unit: &str) {
        ui.horizontal(|ui| {
            theme::caption(ui, &format!("Log, in {unit}"));
            if ui
                .with_layout(Layout::right_to_left(Align::Center), |ui| ui.button("Copy").clicked())
                .inner
            {
                ui.ctx().copy_text(self.lines.iter().flat_map(|line| [line, "\n"]).collect());
            }
        });
        ui.style_mut().text_styles.insert(TextStyle::Monospace, egui::FontId::monospace(11.0));
        let height = ui.text_style_height(&TextStyle::Monospace);
        ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show_rows(
            ui,
            height,
            self.lines.len(),
            |ui, rows| {
                self.lines.range(rows).for_each(|line| {
                    _ = ui.add(Label::new(RichText::new(line).monospace()).truncate())
                });
            },
        );
    }

    fn add(&mut self, line: String) {
        if self.lines.len() == MAX_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back(line);
    }
}
