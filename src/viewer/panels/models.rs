//! The buttons that save and load.

use std::path::{Path, PathBuf};

use egui::{ScrollArea, Ui};

use crate::run::is_model_name;
use crate::viewer::keys::Action;
use crate::world::WorldKind;

/// Returns what was asked for, and any model to load.
pub fn models(
    ui: &mut Ui,
    folder: &Path,
    world: WorldKind,
    has_selection: bool,
) -> (Option<Action>, Option<PathBuf>) {
    let row = ui.horizontal(|ui| {
        let save = ui.button(if has_selection { "Save this policy" } else { "Save the champion" });
        let menu = ui.menu_button("Load a model", |ui| {
            let button = |ui: &mut Ui, path: &Path| {
                ui.button(path.file_name().unwrap_or_default().to_string_lossy()).clicked()
            };
            ScrollArea::vertical()
                .show(ui, |ui| {
                    list(folder, world).into_iter().filter(|path| button(ui, path)).last()
                })
                .inner
        });
        (save.clicked().then_some(Action::Save), menu.inner.flatten())
    });
    ui.add_space(4.0);
    row.inner
}

/// A world's built-in models, and those in a folder.
fn list(folder: &Path, world: WorldKind) -> Vec<PathBuf> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> =
        entries.map(|entry| entry.path()).filter(|path| is_model_name(path)).collect();
    files.sort();
    world.model_names().map(PathBuf::from).chain(files).collect()
}
