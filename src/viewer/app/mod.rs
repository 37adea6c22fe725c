//! One frame of the viewer: its layout, and what the user's input does. It knows no window.

use egui::{Align2, CentralPanel, FontId, Key, Panel, Rect, Response, Sense, Ui, vec2};

use super::keys::{self, Action};
use super::link::Link;
use super::panels::{self, Followed};
use super::stage::Snapshot;
use super::{Mode, Setting, theme};
use crate::arena::{Arena, Death, Stepper, Turn};
use crate::render::{Camera, Scene};
use crate::run::save_genome;

/// A window smaller than these, in points, drops the side and bottom panels to leave room for the arena.
const MIN_WIDTH_FOR_PANELS: f32 = 900.0;
const MIN_HEIGHT_FOR_PANELS: f32 = 520.0;
/// A click this near a segment, in points, picks its snake. Snakes are small and quick.
const PICK_DISTANCE: f32 = 40.0;
const NOTICE_SECONDS: f64 = 6.0;

/// What the renderer draws under the panels.
pub struct World {
    /// In points.
    pub viewport: Rect,
    pub camera: Camera,
    pub scene: Scene,
}

pub struct App<'a> {
    setting: &'a Setting,
    link: &'a Link,
    stepper: Stepper,
    camera: Camera,
    /// The slot whose snake is shown in the side panel.
    followed: Option<usize>,
    /// Whether a zoomed camera keeps to that snake. Dragging lets go.
    tracking: bool,
    statistics: bool,
    help: bool,
    /// A message, and the time at which it goes.
    notice: Option<(String, f64)>,
}

impl<'a> App<'a> {
    pub fn new(setting: &'a Setting, link: &'a Link) -> Self {
        Self {
            setting,
            link,
            stepper: Stepper::new(setting.physics.clone()),
            camera: Camera::new(setting.physics.rules()),
            followed: Some(0),
            tracking: false,
            statistics: true,
            help: false,
            notice: None,
        }
    }

    pub fn title(&self) -> String {
        let controls = self.link.controls();
        let solo = if controls.solo { ", best alone" } else { "" };
        let pace = if controls.paused { "paused".into() } else { controls.speed.to_string() };
        format!("snakepit: {} ({pace}{solo})", self.setting.name)
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<World> {
        let snapshot = self.link.snapshot()?;
        let mut actions = ui.input_mut(keys::take_actions);
        if self.setting.mode == Mode::Play {
            self.steer(ui);
        }
        let (controls, room) = (self.link.controls(), ui.available_size());
        let followed = self.look_inside(&snapshot.arena);

        Panel::top("toolbar").frame(theme::panel_frame()).show(ui, |ui| {
            actions.extend(panels::toolbar(ui, &self.setting.name, &controls, self.statistics));
        });
        if room.x >= MIN_WIDTH_FOR_PANELS && room.y >= MIN_HEIGHT_FOR_PANELS {
            Panel::right("snake")
                .frame(theme::panel_frame())
                .resizable(false)
                .exact_size(300.0)
                .show(ui, |ui| {
                    actions.extend(panels::snake(
                        ui,
                        self.setting.physics.rules(),
                        followed.as_ref(),
                    ));
                });
            if self.statistics {
                Panel::bottom("statistics")
                    .frame(theme::panel_frame())
                    .resizable(false)
                    .exact_size(176.0)
                    .show(ui, |ui| {
                        panels::statistics(ui, &snapshot, controls.paused);
                    });
            }
        }
        let status = self.status(ui, &snapshot);
        Panel::bottom("legend")
            .frame(theme::panel_frame().fill(theme::WELL))
            .show_separator_line(false)
            .show(ui, |ui| {
                panels::legend(ui, &status);
            });
        let floor = CentralPanel::no_frame()
            .show(ui, |ui| ui.allocate_rect(ui.max_rect(), Sense::CLICK | Sense::DRAG))
            .inner;
        self.point(&floor, &snapshot.arena);
        self.prompt(ui, floor.rect, &snapshot);
        if self.help {
            self.help = panels::help(ui, self.setting.mode == Mode::Play);
        }
        for action in actions {
            self.act(action, ui, &snapshot.arena);
            ui.ctx().request_repaint();
        }

        if let Some(followed) = followed.as_ref().filter(|_| self.tracking) {
            self.camera.look_at(floor.rect, Scene::place(followed.snake.segments[0]));
        }
        let vision = followed.as_ref().map(|followed| (followed.slot, &followed.vision));
        let scene = Scene::new(self.setting.physics.rules(), &snapshot.arena, vision);
        Some(World { viewport: floor.rect, camera: self.camera, scene })
    }

    /// The followed slot, which is the only one if a snake is shown alone.
    fn slot(&self, arena: &Arena) -> Option<usize> {
        let slot = if self.link.controls().solo { 0 } else { self.followed? };
        (slot < arena.snakes.len()).then_some(slot)
    }

    fn is_player(&self, slot: usize) -> bool {
        self.setting.mode == Mode::Play && slot == 0 && !self.link.controls().solo
    }

    /// What the followed snake sees and thinks just now.
    fn look_inside<'s>(&mut self, arena: &'s Arena) -> Option<Followed<'s>> {
        let slot = self.slot(arena)?;
        let visions = self.stepper.sense(arena).ok()?;
        let thought = self.stepper.think(arena, &visions).ok()?[slot];
        Some(Followed {
            slot,
            snake: &arena.snakes[slot],
            vision: visions[slot],
            thought: (!self.is_player(slot)).then_some(thought),
        })
    }

    fn steer(&self, ui: &Ui) {
        let arrows = [Key::ArrowLeft, Key::ArrowRight];
        let (held, is_fresh_press) = ui.input(|input| {
            let is_fresh = |event: &_| matches!(event, egui::Event::Key { key, pressed: true, repeat: false, .. } if arrows.contains(key));
            (arrows.map(|key| input.key_down(key) || input.key_pressed(key)), input.events.iter().any(is_fresh))
        });
        self.link.control(|controls| {
            controls.steering = Turn::from_share(f64::from(held[1]) - f64::from(held[0]));
            controls.paused &= !is_fresh_press;
        });
    }

    /// Clicks follow, drags pan and the wheel zooms.
    fn point(&mut self, floor: &Response, arena: &Arena) {
        if let Some(click) = floor.interact_pointer_pos().filter(|_| floor.clicked()) {
            let to_screen = self.camera.transform(floor.rect);
            let segments = arena
                .snakes
                .iter()
                .enumerate()
                .flat_map(|(slot, snake)| snake.segments.iter().map(move |&at| (slot, at)));
            let distances =
                segments.map(|(slot, at)| (slot, (to_screen * Scene::place(at)).distance(click)));
            let nearest = distances.min_by(|a, b| a.1.total_cmp(&b.1));
            let reach = PICK_DISTANCE.max(20.0 * to_screen.scaling);
            self.followed =
                nearest.filter(|&(_, distance)| distance <= reach).map(|(slot, _)| slot);
            self.tracking = true;
            floor.ctx.request_repaint();
        }
        self.tracking &= !floor.dragged();
        self.camera.pan(floor.rect, floor.drag_delta());
        if let Some(pointer) = floor.hover_pos() {
            let factor = floor
                .ctx
                .input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp());
            self.camera.zoom_at(floor.rect, pointer, factor);
        }
    }

    fn act(&mut self, action: Action, ui: &Ui, arena: &Arena) {
        let link = self.link;
        match action {
            Action::Pause => link.control(|controls| controls.paused = true),
            Action::Resume => link.control(|controls| controls.paused = false),
            Action::SingleStep => link.control(|controls| {
                controls.paused = true;
                controls.single_steps += 1;
            }),
            Action::Slower => link.control(|controls| controls.speed = controls.speed.slower()),
            Action::Faster => link.control(|controls| controls.speed = controls.speed.faster()),
            Action::SetSpeed(speed) => link.control(|controls| controls.speed = speed),
            Action::ToggleSolo => link.control(|controls| controls.solo ^= true),
            Action::ShowStatistics(shown) => self.statistics = shown,
            Action::FollowNext => {
                self.followed =
                    self.followed.map_or(0, |slot| slot + 1).checked_rem(arena.snakes.len());
                self.tracking = true;
            }
            Action::Fit => self.camera = Camera::new(self.setting.physics.rules()),
            Action::SaveSnake => {
                self.notice =
                    Some((self.save(arena), ui.input(|input| input.time) + NOTICE_SECONDS))
            }
            Action::ToggleHelp => self.help ^= true,
            Action::Quit => link.close(),
        }
    }

    /// Saves the followed snake, and says how that went.
    fn save(&self, arena: &Arena) -> String {
        match self.slot(arena).filter(|&slot| !self.is_player(slot)) {
            None => "Click a snake that has a network, and then save it".into(),
            Some(slot) => save_genome(&self.setting.folder, arena.snakes[slot].brain.genome())
                .map_or_else(|error| error.to_string(), |path| format!("Saved {}", path.display())),
        }
    }

    /// A notice while it lasts, or else what is on show.
    fn status(&self, ui: &Ui, snapshot: &Snapshot) -> String {
        let now = ui.input(|input| input.time);
        if let Some((notice, until)) = self.notice.as_ref().filter(|(_, until)| now < *until) {
            ui.ctx().request_repaint_after_secs((until - now) as f32);
            return notice.clone();
        }
        let has_ended =
            snapshot.bulletin.training.as_ref().is_some_and(|training| training.has_ended);
        let status = match self.setting.mode {
            Mode::Champion => "One snake alone, reborn when it dies",
            _ if self.link.controls().solo => "The best snake alone; Space goes back",
            Mode::Play => "Steer with the left and right arrow keys",
            Mode::Population if has_ended => "Training has ended, and the run is saved",
            Mode::Population if snapshot.is_live => {
                "A real arena of the run, which trains at this speed"
            }
            Mode::Population => "Each newborn comes from the generation in training",
        };
        status.into()
    }

    /// Says, across the arena, why nothing is happening in it.
    fn prompt(&self, ui: &Ui, floor: Rect, snapshot: &Snapshot) {
        let text = if snapshot.arena.snakes.is_empty() {
            "Waiting for this run's first champion".into()
        } else if self.is_player(0) && self.link.controls().paused {
            let last =
                snapshot.lives.last.filter(|_| snapshot.arena.snakes[0].age == 0).map(|life| {
                    let cause = match life.death {
                        Death::Wall => "hit a wall",
                        Death::Itself => "hit yourself",
                        Death::Starved => "starved",
                        Death::Timeout => "ran out of time",
                    };
                    format!("You ate {} and {cause}. ", life.eaten)
                });
            format!("{}Press the left or right arrow to go", last.unwrap_or_default())
        } else {
            return;
        };
        let (painter, at) = (ui.painter_at(floor), floor.center_top() + vec2(0.0, 40.0));
        let text = painter.layout_no_wrap(text, FontId::proportional(18.0), theme::TEXT);
        let place = Align2::CENTER_CENTER.anchor_size(at, text.size());
        painter.rect_filled(place.expand2(vec2(14.0, 8.0)), 8.0, theme::LINE.gamma_multiply(0.8));
        painter.galley(place.min, text, theme::TEXT);
    }
}

#[cfg(test)]
mod tests;
