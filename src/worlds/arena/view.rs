//! One arena in a window: several snakes, one of them followed, and a camera.

use std::any::Any;
use std::sync::Arc;

use egui::{Color32, InputState, Key, Pos2, Response, RichText, Sense, Ui, vec2};

use super::network::PackedNetwork;
use super::physics::Physics;
use super::player::{self, Player};
use super::scene::{scene, segment_colour};
use super::sense::Kind;
use super::state::{Arena, Snake};
use super::stepper::Stepper;
use super::units::Turn;
use crate::env::Outcome;
use crate::error::Result;
use crate::policy::Policy;
use crate::render::{Camera, Scene, theme};
use crate::world::{Mode, View, random_seed, take_presses};

/// How many of a population share the arena.
const MOST_SNAKES: usize = 8;
/// A click this near a segment, in points, picks its snake. Snakes are small and quick.
const PICK_DISTANCE: f32 = 40.0;
/// Of the colour wheel, if there is no rival to differ from.
const PERSONS_HUE: f32 = 0.4;

pub struct ArenaView {
    mode: Mode,
    stepper: Stepper,
    arena: Arena,
    /// One for each snake. In play, the first is a person.
    players: Vec<Player>,
    /// Who is born next in each of the other slots.
    policies: Vec<Policy>,
    /// Whether the arena is a copy of one in which a run breeds.
    is_mirror: bool,
    /// How the person's last life went.
    last_life: Option<Outcome>,
    camera: Camera,
    /// The slot whose snake is shown in the side panel.
    followed: Option<usize>,
    /// Whether a zoomed camera keeps to that snake. Dragging lets go.
    is_tracking: bool,
}

impl ArenaView {
    pub fn new(physics: &Physics, mode: Mode) -> Self {
        Self {
            mode,
            stepper: Stepper::new(physics.clone()),
            arena: Arena::new(physics, 0, []),
            players: Vec::new(),
            policies: Vec::new(),
            is_mirror: false,
            last_life: None,
            camera: Camera::new(physics.rules().size()),
            followed: Some(0),
            is_tracking: false,
        }
    }

    fn slot(&self) -> Option<usize> {
        self.followed.filter(|&slot| slot < self.arena.snakes.len())
    }

    /// Starts a new arena.
    fn restart(&mut self) -> Result<()> {
        let physics = self.stepper.physics();
        let born = self.policies.iter().map(|policy| Player::new(physics, policy));
        let mut born: Vec<_> = born.collect::<Result<_>>()?;
        if self.mode == Mode::Play {
            let hue =
                born.first().map_or(PERSONS_HUE, |(_, rival)| (rival.source().hue() + 0.5).fract());
            let network = PackedNetwork::straight(physics, (256.0 * hue) as u8);
            born.insert(0, (Player::Person(Turn::default()), network));
        }
        let networks: Vec<Arc<PackedNetwork>>;
        (self.players, networks) = born.into_iter().unzip();
        (self.arena, self.is_mirror) =
            (Arena::new(self.stepper.physics(), random_seed(), networks), false);
        Ok(())
    }

    /// Clicks follow, drags pan and the wheel zooms.
    fn point(&mut self, area: &Response) {
        if let Some(click) = area.interact_pointer_pos().filter(|_| area.clicked()) {
            let to_screen = self.camera.transform(area.rect);
            let distance = |snake: &Snake| {
                let distances =
                    snake.segments.iter().map(|&at| (to_screen * Pos2::from(at)).distance(click));
                distances.fold(f32::INFINITY, f32::min)
            };
            let nearest = self
                .arena
                .snakes
                .iter()
                .map(distance)
                .enumerate()
                .min_by(|a, b| a.1.total_cmp(&b.1));
            let reach = PICK_DISTANCE.max(20.0 * to_screen.scaling);
            self.followed =
                nearest.filter(|&(_, distance)| distance <= reach).map(|(slot, _)| slot);
            self.is_tracking = true;
            area.ctx.request_repaint();
        }
        self.is_tracking &= !area.dragged();
        self.camera.pan(area.rect, area.drag_delta());
        if let Some(pointer) = area.hover_pos() {
            let factor = area
                .ctx
                .input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp());
            self.camera.zoom_at(area.rect, pointer, factor);
        }
    }
}

impl View for ArenaView {
    fn set_policies(&mut self, policies: &[Policy]) -> Result<()> {
        let policies = &policies[..policies.len().min(MOST_SNAKES)];
        let carries_on = match self.mode {
            Mode::Population => policies.len() == self.policies.len(),
            Mode::Champion | Mode::Play => policies == self.policies,
        };
        self.policies = policies.into();
        if carries_on && !self.is_mirror && !self.players.is_empty() {
            Ok(())
        } else {
            self.restart()
        }
    }

    fn tick(&mut self, ended: &mut Vec<Outcome>) -> Result<bool> {
        player::tick(&mut self.stepper, &mut self.arena, &mut self.players)?;
        let (people, mut waits) = (usize::from(self.mode == Mode::Play), false);
        for (slot, player) in self.players.iter_mut().enumerate() {
            let snake = &self.arena.snakes[slot];
            let Some(outcome) = snake.outcome() else { continue };
            let mut network = Arc::clone(&snake.network);
            match slot.checked_sub(people) {
                Some(index) => {
                    (*player, network) = Player::new(self.stepper.physics(), &self.policies[index])?
                }
                None => (self.last_life, waits) = (Some(outcome), true),
            }
            // In play, only the person's lives count.
            if slot == 0 || people == 0 {
                ended.push(outcome);
            }
            self.arena.replace(self.stepper.physics(), slot, network);
        }
        Ok(waits)
    }

    fn mirror(&mut self, state: &dyn Any, ended: &mut Vec<Outcome>) -> u32 {
        let Some(arena) = state.downcast_ref::<Arena>() else { return 0 };
        let before = if self.is_mirror { self.arena.tick } else { arena.tick };
        ended.extend(arena.replaced_since(before).filter_map(Snake::outcome));
        self.players = arena.snakes.iter().map(|_| Player::Packed).collect();
        (self.arena, self.is_mirror) = (arena.clone(), true);
        (arena.tick - before) as u32
    }

    /// Real time is too quick for most people to steer in.
    fn first_speed(&self) -> f64 {
        if self.mode == Mode::Play { 0.5 } else { 1.0 }
    }

    fn input(&mut self, input: &mut InputState, is_paused: &mut bool) {
        if let Some(Player::Person(turn)) = self.players.first_mut() {
            let arrows = [Key::ArrowLeft, Key::ArrowRight];
            let [left, right] = arrows.map(|key| input.key_down(key) || input.key_pressed(key));
            *turn = Turn::from_share(f64::from(right) - f64::from(left));
            *is_paused &= take_presses(input, |key| arrows.contains(&key).then_some(())).is_empty();
        }
        for key in take_presses(input, |key| matches!(key, Key::F | Key::Num0).then_some(key)) {
            if key == Key::F {
                self.followed =
                    self.followed.map_or(0, |slot| slot + 1).checked_rem(self.arena.snakes.len());
                self.is_tracking = true;
            } else {
                self.camera = Camera::new(self.stepper.physics().rules().size());
            }
        }
    }

    fn controls(&self) -> Vec<(&'static str, &'static str)> {
        let all = [
            ("Left, Right", "Steer"),
            ("Click", "Follow a snake, or let go of it"),
            ("F", "Follow the next snake"),
            ("Wheel", "Zoom"),
            ("Drag", "Pan"),
            ("0", "Show the whole arena"),
        ];
        all[usize::from(self.mode != Mode::Play)..].into()
    }

    fn selected(&self) -> Option<Policy> {
        let slot = self.slot()?;
        match &self.players[slot] {
            Player::Packed => Some(self.arena.snakes[slot].network.policy()),
            Player::Other(actor) => Some(actor.policy().clone()),
            Player::Person(_) => None,
        }
    }

    fn panel(&mut self, ui: &mut Ui) -> bool {
        let Some(slot) = self.slot() else {
            ui.centered_and_justified(|ui| {
                ui.weak("Click a snake to see\nwhat it sees and thinks")
            });
            return true;
        };
        let (player, hue) =
            (&mut self.players[slot], self.arena.snakes[slot].network.source().hue());
        ui.horizontal(|ui| {
            let (dot, _) = ui.allocate_exact_size(vec2(16.0, 24.0), Sense::hover());
            ui.painter().circle_filled(dot.center(), 7.0, segment_colour(hue, 0, 1));
            let name = if let Player::Person(_) = player {
                "You".into()
            } else {
                format!("Snake {}", slot + 1)
            };
            ui.label(RichText::new(name).size(16.0));
        });
        player.panel(ui, &mut self.stepper, &self.arena, slot);
        true
    }

    fn legend(&self, ui: &mut Ui) {
        theme::caption(ui, "A sector sees");
        Kind::ALL.into_iter().for_each(|kind| theme::key(ui, kind.colour(), kind.into()));
        theme::key(ui, Color32::from_gray(70), "nothing");
    }

    fn status(&self) -> &'static str {
        match self.mode {
            Mode::Champion => "One snake alone, reborn when it dies",
            Mode::Play => "Steer with the left and right arrow keys",
            Mode::Population if self.is_mirror => {
                "A real arena of the run, which trains at this speed"
            }
            Mode::Population => "Each newborn comes from the generation in training",
        }
    }

    fn prompt(&self, is_paused: bool) -> Option<String> {
        let person = self.arena.snakes.first().filter(|_| self.mode == Mode::Play && is_paused)?;
        let last = self.last_life.filter(|_| person.age == 0);
        let last = last.map(|life| self.stepper.physics().spec().tell(life) + " ");
        Some(format!("{}Press the left or right arrow to go", last.unwrap_or_default()))
    }

    fn draw(&mut self, _: &Ui, area: &Response) -> (Camera, Scene) {
        self.point(area);
        if let Some(slot) = self.slot().filter(|_| self.is_tracking) {
            self.camera.look_at(area.rect, self.arena.snakes[slot].segments[0].into());
        }
        let visions = self.stepper.sense(&self.arena).unwrap_or_default();
        let vision = self.followed.and_then(|slot| Some((slot, visions.get(slot)?)));
        (self.camera, scene(self.stepper.physics().rules(), &self.arena, vision))
    }
}

#[cfg(test)]
mod tests {
    use egui::{Event, Modifiers};

    use super::*;
    use crate::arena::{Genome, Rules};

    #[test]
    fn the_arrows_start_the_game_and_steer_only_the_person() {
        let mut view = ArenaView::new(&Physics::new(&Rules::default()).unwrap(), Mode::Play);
        view.set_policies(&[Genome::ZERO.into()]).unwrap();
        for (key, sign) in [(Key::ArrowLeft, -1.0), (Key::ArrowRight, 1.0)] {
            let (mut input, mut is_paused, before) =
                (InputState::default(), true, view.arena.clone());
            let modifiers = Modifiers::NONE;
            input.events.push(Event::Key {
                key,
                physical_key: None,
                pressed: true,
                repeat: false,
                modifiers,
            });
            view.input(&mut input, &mut is_paused);
            view.tick(&mut Vec::new()).unwrap();
            let heading = |arena: &Arena, slot: usize| arena.snakes[slot].heading.radians();
            let turned = |slot| (heading(&view.arena, slot) - heading(&before, slot)).sin();
            assert!(!is_paused && sign * turned(0) > 0.09 && turned(1) == 0.0);
        }
    }
}
