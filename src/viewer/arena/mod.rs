//! One frame of the arena's viewer: its layout, and what the user's input does. It knows no window.

use egui::{CentralPanel, Color32, Key, Response, Sense, Ui};

use super::keys::{self, Action};
use super::link::Link;
use super::notice::Notice;
use super::panels::{self, Followed};
use super::stage::Snapshot;
use super::window::Show;
use super::{Mode, Setting, layout};
use crate::agent::Agent;
use crate::arena::{Arena, Kind, Physics, Stepper, Turn};
use crate::render::View;
use crate::render::theme;
use crate::render::{Camera, Scene, palette};
use crate::run::save_agent;

/// A click this near a segment, in points, picks its snake. Snakes are small and quick.
const PICK_DISTANCE: f32 = 40.0;
/// The inputs that are not in the table of keys. The first is only for play.
const OTHER_INPUTS: [(&str, &str); 4] = [
    ("Left, Right", "Steer"),
    ("Click", "Follow a snake, or let go of it"),
    ("Wheel", "Zoom"),
    ("Drag", "Pan"),
];

pub struct ArenaApp<'a> {
    setting: &'a Setting<Physics>,
    link: &'a Link,
    stepper: Stepper,
    camera: Camera,
    /// The slot whose snake is shown in the side panel.
    followed: Option<usize>,
    /// Whether a zoomed camera keeps to that snake. Dragging lets go.
    tracking: bool,
    statistics: bool,
    help: bool,
    notice: Notice,
}

impl<'a> ArenaApp<'a> {
    pub fn new(setting: &'a Setting<Physics>, link: &'a Link) -> Self {
        Self {
            setting,
            link,
            stepper: Stepper::new(setting.rules.clone()),
            camera: Camera::new(setting.rules.rules()),
            followed: Some(0),
            tracking: false,
            statistics: true,
            help: false,
            notice: Notice::default(),
        }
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
        let (vision, thought) = self.stepper.inspect(arena, slot).ok()?;
        Some(Followed {
            slot,
            snake: &arena.snakes[slot],
            vision,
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
        match action {
            Action::ShowStatistics(shown) => self.statistics = shown,
            Action::FollowNext => {
                self.followed =
                    self.followed.map_or(0, |slot| slot + 1).checked_rem(arena.snakes.len());
                self.tracking = true;
            }
            Action::Fit => self.camera = Camera::new(self.setting.rules.rules()),
            Action::SaveSnake => self.notice.post(ui, self.save(arena)),
            Action::ToggleHelp => self.help ^= true,
            _ => self.link.obey(action),
        }
    }

    /// Saves the followed snake, and says how that went.
    fn save(&self, arena: &Arena) -> String {
        match self.slot(arena).filter(|&slot| !self.is_player(slot)) {
            None => "Click a snake that has a network, and then save it".into(),
            Some(slot) => Notice::of_saving(save_agent(
                &self.setting.folder,
                &Agent::Arena(arena.snakes[slot].brain.clone()),
            )),
        }
    }

    /// What is on show.
    fn status(&self, snapshot: &Snapshot) -> &'static str {
        let has_ended =
            snapshot.bulletin.training.as_ref().is_some_and(|training| training.has_ended);
        match self.setting.mode {
            Mode::Champion => "One snake alone, reborn when it dies",
            _ if self.link.controls().solo => "The best snake alone; Space goes back",
            Mode::Play => "Steer with the left and right arrow keys",
            Mode::Population if has_ended => "Training has ended, and the run is saved",
            Mode::Population if snapshot.is_live => {
                "A real arena of the run, which trains at this speed"
            }
            Mode::Population => "Each newborn comes from the generation in training",
        }
    }

    /// Why nothing is happening in the arena.
    fn prompt(&self, snapshot: &Snapshot) -> Option<String> {
        let Some(first) = snapshot.arena.snakes.first() else {
            return Some("Waiting for this run's first champion".into());
        };
        let last =
            snapshot.lives.last.filter(|_| first.age == 0).map(|life| layout::obituary(life) + " ");
        (self.is_player(0) && self.link.controls().paused)
            .then(|| format!("{}Press the left or right arrow to go", last.unwrap_or_default()))
    }
}

impl Show for ArenaApp<'_> {
    fn title(&self) -> String {
        layout::title(self.setting, &self.link.controls())
    }

    fn show(&mut self, ui: &mut Ui) -> Option<View> {
        let snapshot = self.link.snapshot()?;
        let mut actions = ui.input_mut(|input| keys::take_actions(input, keys::ARENA, self.help));
        if self.setting.mode == Mode::Play {
            self.steer(ui);
        }
        let (controls, rules) = (self.link.controls(), self.setting.rules.rules());
        let followed = self.look_inside(&snapshot.arena);

        actions.extend(layout::top(ui, self.setting, &controls, self.statistics));
        layout::side(ui, |ui| actions.extend(panels::snake(ui, rules, followed.as_ref())));
        if self.statistics {
            layout::bottom(ui, |ui| panels::statistics(ui, &snapshot, controls.paused));
        }
        layout::footer(ui, self.notice.text(ui).unwrap_or(self.status(&snapshot)), legend);
        let floor = CentralPanel::no_frame()
            .show(ui, |ui| ui.allocate_rect(ui.max_rect(), Sense::CLICK | Sense::DRAG))
            .inner;
        self.point(&floor, &snapshot.arena);
        self.prompt(&snapshot).into_iter().for_each(|text| layout::prompt(ui, floor.rect, text));
        if self.help {
            self.help = panels::help(
                ui,
                keys::ARENA,
                &OTHER_INPUTS[usize::from(self.setting.mode != Mode::Play)..],
            );
        }
        for action in actions {
            self.act(action, ui, &snapshot.arena);
            ui.ctx().request_repaint();
        }

        if let Some(followed) = followed.as_ref().filter(|_| self.tracking) {
            self.camera.look_at(floor.rect, Scene::place(followed.snake.segments[0]));
        }
        let vision = followed.as_ref().map(|followed| (followed.slot, &followed.vision));
        Some(View {
            viewport: floor.rect,
            camera: self.camera,
            scene: Scene::new(rules, &snapshot.arena, vision),
        })
    }
}

/// What the sectors' colours mean.
fn legend(ui: &mut Ui) {
    theme::caption(ui, "A sector sees");
    for kind in Kind::ALL {
        theme::key(ui, palette::seen(kind), kind.into());
    }
    theme::key(ui, Color32::from_gray(70), "nothing");
}

#[cfg(test)]
mod tests;
