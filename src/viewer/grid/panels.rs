//! The panels that only the grid has.

use std::path::{Path, PathBuf};

use egui::{RichText, Ui};

use super::table::Table;
use crate::agent::Format;
use crate::render::{network, vitals};
use crate::run::Steps;
use crate::viewer::bulletin::Training;
use crate::viewer::keys::Action;
use crate::viewer::panels::plots;
use crate::viewer::series::LifeLog;

/// The buttons that save and load. Returns what was asked for, and any model to load.
pub fn shelf(ui: &mut Ui, folder: &Path, save: &str) -> (Option<Action>, Option<PathBuf>) {
    let inner = ui.horizontal(|ui| {
        let save = ui.button(save).clicked().then_some(Action::SaveSnake);
        let menu = ui.menu_button("Load a model", |ui| {
            let button = |ui: &mut Ui, path: &Path| {
                ui.button(path.file_name().unwrap_or_default().to_string_lossy()).clicked()
            };
            let list = egui::ScrollArea::vertical()
                .show(ui, |ui| models(folder).into_iter().filter(|path| button(ui, path)).last());
            list.inner
        });
        (save, menu.inner.flatten())
    });
    ui.add_space(6.0);
    inner.inner
}

/// The built-in models and those in a folder.
fn models(folder: &Path) -> Vec<PathBuf> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> =
        entries.map(|entry| entry.path()).filter(|path| Format::of(path) != Format::Dna).collect();
    files.sort();
    ["champion-neat".into(), "champion-dqn".into()].into_iter().chain(files).collect()
}

/// The side panel for one game.
pub fn game(ui: &mut Ui, Table { game, driver, turns, .. }: &Table) {
    vitals::on_grid(ui, game);
    match turns {
        None => network::on_grid(ui, driver.pilot(), game),
        Some(_) => _ = ui.label(RichText::new("Fill the board, and hit neither a wall nor yourself. Press M to hand the snake to the model.").weak()),
    }
}

/// The bottom panel: the run's figures if there is one, or else those of the games that ended on screen.
pub fn statistics(ui: &mut Ui, training: Option<&Training>, lives: &LifeLog) {
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    let (figures, samples, axis) = match training {
        Some(training) => {
            let last = training.last();
            let figures = vec![
                ("Time", indicatif::FormattedDuration(training.time).to_string()),
                ("Generation", last.generation.to_string()),
                ("Best result", last.best.to_string()),
                ("Mean result", format!("{:.1}", last.mean)),
                ("Win rate", percent(last.wins)),
                (
                    "Champion",
                    training.champion.map_or("none yet".into(), |mean| format!("{mean:.1} apples")),
                ),
                ("Steps a second", Steps(training.steps_per_second as u64).to_string()),
            ];
            (figures, training.samples.clone(), "generation")
        }
        None => {
            let total = lives.total().summary();
            let figures = vec![
                ("Games", total.episodes.to_string()),
                ("Best result", total.max.to_string()),
                ("Mean result", format!("{:.1}", total.mean)),
                ("Win rate", percent(total.wins)),
            ];
            (figures, lives.samples(), "game")
        }
    };
    plots::beside(ui, figures, |[left, right]| {
        plots::results(left, &samples, &format!("Apples by {axis}"));
        match samples.iter().any(|sample| sample.species > 0.0) {
            true => plots::species(right, &samples),
            false => plots::endings(right, &samples, "won"),
        }
    });
}
