//! One frame of the grid's viewer. Its games are so cheap that they are played here, between frames.

mod floor;
mod log;
mod panels;
mod table;

use std::path::Path;
use std::time::{Duration, Instant};

use egui::{CentralPanel, Sense, Ui};

use super::bulletin::Bulletin;
use super::keys::{self, Action};
use super::link::Link;
use super::notice::Notice;
use super::pace::{Backlog, Speed};
use super::series::LifeLog;
use super::window::Show;
use super::{Mode, Setting, layout};
use crate::agent::{Agent, Pilot};
use crate::arena::units::TICKS_PER_SECOND;
use crate::grid::{Board, MOVES_PER_SECOND};
use crate::render::View;
use crate::render::theme;
use crate::run::{Model, save_agent};
use floor::Floor;
use log::Log;
use table::Table;

/// At 1×, a move takes this many of the arena's ticks.
const TICKS_PER_MOVE: f32 = TICKS_PER_SECOND as f32 / MOVES_PER_SECOND as f32;
/// After a stall, no more than this is caught up, so that it kills no player.
const MAX_FRAME_SECONDS: f32 = 0.25;
/// However many moves are due, they take no longer than this in a frame.
const MAX_PLAY_TIME: Duration = Duration::from_millis(8);

pub struct GridApp<'a> {
    setting: &'a Setting<Board>,
    link: &'a Link,
    /// The population's games. They stand still while one game is shown alone.
    wall: Vec<Table>,
    alone: Option<Table>,
    /// A model that was loaded or clicked, and so plays in place of the champion.
    guest: Option<(Pilot, Board)>,
    lives: LifeLog,
    log: Log,
    backlog: Backlog,
    /// When the last frame was, and whether it was paused.
    last_frame: (f64, bool),
    statistics: bool,
    help: bool,
    notice: Notice,
}

impl<'a> GridApp<'a> {
    pub fn new(setting: &'a Setting<Board>, link: &'a Link) -> Self {
        let (paused, speed) = match setting.mode {
            Mode::Population => (false, 16.0),
            Mode::Champion => (false, 4.0),
            Mode::Play => (true, 1.0),
        };
        link.control(|controls| {
            (controls.paused, controls.speed, controls.solo) =
                (paused, Speed(speed), setting.mode != Mode::Population)
        });
        Self {
            setting,
            link,
            wall: Vec::new(),
            alone: None,
            guest: None,
            lives: LifeLog::default(),
            log: Log::default(),
            backlog: Backlog::default(),
            last_frame: (0.0, true),
            statistics: true,
            help: false,
            notice: Notice::default(),
        }
    }

    fn tables(&self) -> &[Table] {
        if self.link.controls().solo { self.alone.as_slice() } else { &self.wall }
    }

    /// Who plays the next game that is shown alone, and where.
    fn star(&self, bulletin: &Bulletin) -> Option<(Pilot, Board)> {
        self.guest
            .clone()
            .or_else(|| Some((bulletin.champion.as_ref()?.pilot()?.clone(), self.setting.rules)))
    }

    /// Fills any table that is empty, or whose game ended a while ago.
    fn deal(&mut self, bulletin: &Bulletin, seconds: f32) {
        let is_playing = self.setting.mode == Mode::Play;
        let pilots =
            bulletin.specimens.iter().filter_map(Agent::pilot).take(floor::COLUMNS * floor::ROWS);
        for (index, pilot) in pilots.enumerate() {
            match self.wall.get_mut(index) {
                None => self.wall.push(Table::new(pilot, self.setting.rules)),
                Some(table) => {
                    _ = table
                        .linger(seconds)
                        .then(|| *table = Table::new(pilot, self.setting.rules))
                }
            }
        }
        // The user's own game waits for a key.
        self.alone.take_if(|table| table.linger(seconds) && !is_playing);
        if self.alone.is_none() && self.link.controls().solo {
            self.alone = self.star(bulletin).map(|(pilot, board)| Table {
                turns: is_playing.then(Default::default),
                ..Table::new(&pilot, board)
            });
        }
    }

    fn play(&mut self) {
        let (started, solo) = (Instant::now(), self.link.controls().solo);
        for _ in (0..self.backlog.due()).take_while(|_| started.elapsed() < MAX_PLAY_TIME) {
            match solo {
                true => self
                    .alone
                    .iter_mut()
                    .filter_map(Table::step)
                    .for_each(|outcome| self.lives.add(outcome)),
                false => self.wall.iter_mut().for_each(|table| _ = table.step()),
            }
        }
        self.backlog.spend(self.backlog.due());
    }

    fn act(&mut self, action: Action, ui: &Ui, bulletin: &Bulletin) {
        let is_over = self.alone.as_ref().is_some_and(|table| table.game.is_over());
        match action {
            Action::TogglePause if is_over => {
                self.alone = None;
                self.link.obey(Action::Resume);
            }
            Action::SingleStep => {
                self.link.obey(Action::Pause);
                self.backlog.add(1);
            }
            Action::ToggleSolo if self.setting.mode == Mode::Champion => {
                _ = self.guest.take().inspect(|_| (self.alone, self.lives) = Default::default())
            }
            Action::ToggleSolo => {
                (self.guest, self.alone) = (None, None);
                self.link.obey(action);
            }
            Action::Steer(direction) => {
                self.alone.iter_mut().for_each(|table| table.steer(direction))
            }
            Action::HandOver => self
                .alone
                .iter_mut()
                .for_each(|table| table.turns = table.turns.is_none().then(Default::default)),
            Action::SaveSnake => {
                let alone =
                    self.alone.as_ref().map(|table| Agent::Grid(table.driver.pilot().clone()));
                let saved = alone
                    .or_else(|| bulletin.champion.clone())
                    .map(|agent| save_agent(&self.setting.folder, &agent));
                self.notice.post(
                    ui,
                    saved.map_or_else(|| "There is no champion yet".into(), Notice::of_saving),
                );
            }
            Action::ShowStatistics(shown) => self.statistics = shown,
            Action::ToggleHelp => self.help ^= true,
            _ => self.link.obey(action),
        }
    }

    /// Shows a pilot alone, from a new game.
    fn feature(&mut self, pilot: Pilot, board: Board) {
        (self.guest, self.alone, self.lives) = (Some((pilot, board)), None, LifeLog::default());
        self.link.control(|controls| {
            (controls.solo, controls.paused) =
                (true, controls.paused || self.setting.mode == Mode::Play)
        });
    }

    /// Says how it went. A model that has no board of its own, and is of the kind on show, takes this one.
    fn load(&mut self, path: &Path) -> String {
        let variant = self.tables().first().map(|table| table.driver.pilot().variant());
        match Model::load(path) {
            Ok(Model::Grid(pilot, board)) => {
                let fits = Some(pilot.variant()) == variant && board == pilot.variant().board();
                let here = self.tables().first().map(|table| table.game.board()).filter(|_| fits);
                self.feature(pilot, here.unwrap_or(board));
                format!("Loaded {}", path.display())
            }
            Ok(Model::Arena(..)) => {
                format!("{} plays in the arena, and not on the grid", path.display())
            }
            Err(error) => error.to_string(),
        }
    }

    fn status(&self, bulletin: &Bulletin) -> &'static str {
        match (self.setting.mode, &self.alone) {
            (Mode::Play, Some(Table { turns: None, .. })) => {
                "The model steers; M takes the snake back"
            }
            (Mode::Play, _) => "Arrows or WASD steer, Space pauses, M hands over, Esc leaves",
            (Mode::Champion, _) => "One game after another",
            _ if self.link.controls().solo => "One snake alone; Space goes back",
            _ if bulletin.training.as_ref().is_some_and(|training| training.has_ended) => {
                "Training has ended, and the run is saved"
            }
            _ => "Each new game takes a snake from the training. Click one to watch it",
        }
    }

    /// What to say across the board.
    fn prompt(&self) -> Option<String> {
        let again = if self.setting.mode == Mode::Play { " Press Space to play again" } else { "" };
        match self.tables() {
            [] => Some("Waiting for this run's first champion".into()),
            [Table { game, .. }] if game.is_won() => {
                Some(format!("A full board, in {} steps!{again}", game.steps()))
            }
            [Table { game, .. }] if self.setting.mode == Mode::Play => match game.outcome() {
                Some(outcome) => Some(format!("{}{again}", layout::obituary(outcome))),
                None => self.link.controls().paused.then(|| "Press Space to go".into()),
            },
            _ => None,
        }
    }

    /// Plays what the clock has made due since the last frame.
    fn advance(&mut self, ui: &Ui, bulletin: &Bulletin) {
        let (controls, now) = (self.link.controls(), ui.input(|input| input.time));
        let (then, was_paused) = std::mem::replace(&mut self.last_frame, (now, controls.paused));
        let seconds = if was_paused || controls.paused {
            0.0
        } else {
            ((now - then) as f32).clamp(0.0, MAX_FRAME_SECONDS)
        };
        self.deal(bulletin, seconds);
        self.backlog.accrue(Duration::from_secs_f32(seconds / TICKS_PER_MOVE), controls.speed);
        self.play();
        if let Some(training) = &bulletin.training {
            self.log.catch_up(&training.recent);
            if controls.paused && !was_paused {
                self.log.snapshot(training, &self.wall);
                // The log scrolls to its end a frame late.
                ui.ctx().request_repaint();
            }
        }
        if !controls.paused {
            ui.ctx().request_repaint();
        }
    }
}

impl Show for GridApp<'_> {
    fn title(&self) -> String {
        layout::title(self.setting, &self.link.controls())
    }

    fn show(&mut self, ui: &mut Ui) -> Option<View> {
        let bulletin = self.link.bulletin();
        let bindings = if self.setting.mode == Mode::Play { keys::GRID_PLAY } else { keys::GRID };
        // While the help is open, Escape is for closing it.
        let mut actions = ui.input_mut(|input| keys::take_actions(input, bindings, self.help));
        let mut to_load =
            ui.input(|input| input.raw.dropped_files.last().map(|file| file.path().to_owned()));
        self.advance(ui, &bulletin);

        let alone = self.alone.as_ref().filter(|_| self.link.controls().solo);
        actions.extend(layout::top(ui, self.setting, &self.link.controls(), self.statistics));
        layout::side(ui, |ui| {
            let save = if alone.is_some() { "Save this snake" } else { "Save the champion" };
            let (action, chosen) = panels::shelf(ui, &self.setting.folder, save);
            actions.extend(action);
            to_load = chosen.or(to_load.take());
            match alone {
                Some(table) => panels::game(ui, table),
                None => self.log.show(ui),
            }
        });
        if self.statistics {
            let training = bulletin.training.as_ref().filter(|_| self.guest.is_none());
            layout::bottom(ui, |ui| panels::statistics(ui, training, &self.lives));
        }
        let status = self.notice.text(ui).unwrap_or(self.status(&bulletin));
        layout::footer(ui, status, |ui| {
            self.tables()
                .iter()
                .take(1)
                .for_each(|table| theme::caption(ui, &table.game.board().to_string()))
        });
        let response = CentralPanel::no_frame()
            .show(ui, |ui| ui.allocate_rect(ui.max_rect(), Sense::CLICK))
            .inner;
        let floor = Floor::new(self.tables(), response.rect);
        floor.caption(&ui.painter_at(response.rect));
        self.prompt().into_iter().for_each(|text| layout::prompt(ui, response.rect, text));
        let view = floor.view(alone.is_some());
        let click =
            response.interact_pointer_pos().filter(|_| response.clicked() && alone.is_none());

        if let Some(index) = click.and_then(|click| floor.pick(click)) {
            let Table { game, driver, .. } = &self.wall[index];
            let (pilot, game) = (driver.pilot().clone(), game.clone());
            self.feature(pilot.clone(), game.board());
            self.alone = Some(Table { game, ..Table::new(&pilot, self.setting.rules) });
            ui.ctx().request_repaint();
        }
        if let Some(path) = to_load {
            let report = self.load(&path);
            self.notice.post(ui, report);
        }
        if self.help {
            self.help = super::panels::help(
                ui,
                bindings,
                &[("Click", "Watch one game of the wall"), ("Drop a file", "Load a model")],
            );
        }
        for action in actions {
            self.act(action, ui, &bulletin);
            ui.ctx().request_repaint();
        }
        Some(view)
    }
}

#[cfg(test)]
mod tests;
