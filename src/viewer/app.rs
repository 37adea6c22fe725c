//! One frame: its layout, and what the user's input does. It knows no window.

use std::path::{Path, PathBuf};

use egui::{CentralPanel, Sense, Ui};
use parking_lot::Mutex;

use super::keys::{self, Action, Situation};
use super::layout;
use super::notice::Notice;
use super::panels::{self, Log};
use super::shared::Shared;
use super::views::Views;
use crate::error::Result;
use crate::render::Frame;
use crate::run::Model;
use crate::world::Mode;

pub struct App<'a> {
    name: String,
    /// Where models are saved.
    folder: PathBuf,
    views: &'a Mutex<Views>,
    shared: &'a Shared,
    log: Log,
    was_paused: bool,
    statistics: bool,
    help: bool,
    notice: Notice,
}

impl<'a> App<'a> {
    pub fn new(name: String, folder: PathBuf, views: &'a Mutex<Views>, shared: &'a Shared) -> Self {
        let (log, notice) = Default::default();
        Self {
            name,
            folder,
            views,
            shared,
            log,
            was_paused: true,
            statistics: true,
            help: false,
            notice,
        }
    }

    pub fn title(&self) -> String {
        let (views, controls) = (self.views.lock(), self.shared.controls());
        let solo =
            if views.is_solo() && views.mode == Mode::Population { ", champion alone" } else { "" };
        let pace = if controls.paused { "paused".into() } else { controls.speed.to_string() };
        format!("snakepit: {} ({pace}{solo})", self.name)
    }

    /// Lays out a frame, and returns what goes under its panels.
    pub fn show(&mut self, ui: &mut Ui) -> Frame {
        let views = &mut *self.views.lock();
        let takes_keyboard = views.view().takes_keyboard();
        let bindings = keys::bindings(Situation {
            mode: views.mode,
            is_solo: views.is_solo(),
            takes_keyboard,
        });
        let mut actions = ui.input_mut(|input| {
            self.shared.control(|controls| views.view().input(input, &mut controls.paused));
            keys::take_actions(input, &bindings.concat(), self.help)
        });
        let mut to_load =
            ui.input(|input| input.raw.dropped_files.last().map(|file| file.path().to_owned()));
        let controls = self.shared.controls();
        self.keep_log(ui, views, controls.paused);

        let solo = (views.mode == Mode::Population).then(|| views.is_solo());
        actions.extend(layout::top(ui, |ui| {
            panels::toolbar(ui, &self.name, &controls, self.statistics, solo)
        }));
        if self.statistics {
            layout::bottom(ui, |ui| panels::statistics(ui, views, controls.paused));
        }
        layout::side(ui, |ui| {
            let has_selection = views.view().selected().is_some();
            let (action, chosen) =
                panels::models(ui, &self.folder, views.world().kind(), has_selection);
            actions.extend(action);
            to_load = chosen.or(to_load.take());
            if !views.view().panel(ui) {
                self.log.show(ui, views.world().spec().unit);
            }
        });
        if let Some(scores) = views.view().scores() {
            layout::scoreboard(ui, &scores, views.world().spec().unit);
        }
        let status = self.notice.text(ui).unwrap_or(status(views));
        layout::footer(ui, status, |ui| views.view().legend(ui));
        let area = CentralPanel::no_frame()
            .show(ui, |ui| ui.allocate_rect(ui.max_rect(), Sense::CLICK | Sense::DRAG))
            .inner;
        let (camera, scene) = views.view().draw(ui, &area);
        scene.paint_labels(&ui.painter_at(area.rect), camera.transform(area.rect));
        let is_waiting =
            views.mode == Mode::Champion && views.status.champion.is_none() && !views.is_solo();
        let waiting = is_waiting.then(|| "Waiting for this run's first champion".into());
        if let Some(text) = waiting.or_else(|| views.view().prompt(controls.paused)) {
            layout::prompt(ui, area.rect, text);
        }
        if self.help {
            let plays = views.mode == Mode::Play;
            self.help =
                panels::help(ui, &panels::help_rows(&views.view().controls(), &bindings, plays));
        }

        if views.follow_pick() || !actions.is_empty() {
            ui.ctx().request_repaint();
        }
        let loaded = to_load.map(|path| self.load(views, &path).map(Some));
        let reports: Vec<_> =
            actions.into_iter().map(|action| self.act(action, views)).chain(loaded).collect();
        for report in reports.into_iter().filter_map(Result::transpose) {
            self.notice.post(ui, report.unwrap_or_else(|error| error.to_string()));
        }
        Frame { viewport: area.rect, camera, scene }
    }

    fn keep_log(&mut self, ui: &Ui, views: &mut Views, is_paused: bool) {
        let has_just_paused = !std::mem::replace(&mut self.was_paused, is_paused) && is_paused;
        let (status, spec) = (std::sync::Arc::clone(&views.status), views.world().spec());
        let Some(training) = &status.training else { return };
        self.log.catch_up(&training.recent, &spec);
        if has_just_paused {
            self.log.snapshot(training, &views.view().results());
            // The log scrolls to its end a frame late.
            ui.ctx().request_repaint();
        }
    }

    /// Returns anything to tell the user.
    fn act(&mut self, action: Action, views: &mut Views) -> Result<Option<String>> {
        match action {
            Action::ShowStatistics(shown) => self.statistics = shown,
            Action::ToggleStatistics => self.statistics ^= true,
            Action::ToggleHelp => self.help ^= true,
            Action::ToggleSolo => views.toggle_solo()?,
            Action::Save => {
                let Some(policy) =
                    views.view().selected().or_else(|| views.status.champion.clone())
                else {
                    return Ok(Some("There is no champion yet".into()));
                };
                let path = Model::new(policy, views.world().clone())?.save_in(&self.folder)?;
                return Ok(Some(format!("Saved {}", path.display())));
            }
            _ => self.shared.obey(action),
        }
        Ok(None)
    }

    /// A model that has no rules of its own, and that fits those on show, takes them.
    fn load(&self, views: &mut Views, path: &Path) -> Result<String> {
        let here = views.world().clone();
        let (model, source) = Model::load_with_source(path, Some(here.kind()))?;
        model.check_world(here.kind(), path)?;
        let (policy, here) = (model.agent(), here.suited_to(&model.agent()));
        let world = if source.is_none() && here.fits(&policy) { here } else { model.world() };
        views.load(policy, world)?;
        self.shared.control(|controls| controls.paused |= views.mode == Mode::Play);
        Ok(format!("Loaded {}", path.display()))
    }
}

/// What is on show.
fn status(views: &mut Views) -> &'static str {
    let has_ended = views.status.training.as_ref().is_some_and(|training| training.has_ended);
    match (views.is_solo(), views.mode == Mode::Play) {
        (true, false) => "One policy alone; Space goes back",
        _ if has_ended => "Training has ended, and the run is saved",
        _ => views.view().status(),
    }
}
