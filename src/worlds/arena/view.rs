//! One arena in a window: several snakes, one of them followed, and a camera.

use std::any::Any;
use std::sync::Arc;

use egui::{Color32, InputState, Key, Pos2, Response, RichText, Sense, Ui, vec2};

use super::network::PackedNetwork;
use super::physics::Physics;
use super::player::{self, Player};
use super::scene::{scene, segment_colour};
use super::state::{Arena, Snake};
use super::stepper::Stepper;
use super::units::Turn;
use super::vision::Kind;
use crate::env::Outcome;
use crate::error::Result;
use crate::policy::Policy;
use crate::render::{Camera, Scene, palette, theme};
use crate::world::{
    LINGER_SECONDS, Mode, Scores, View, ending_of_replay, random_seed, take_presses, verdict,
};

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
    species: Vec<Option<u32>>,
    /// That of every life, if one is replayed, and the seconds since it ended.
    replay: Option<(u64, f32)>,
    /// What the person's rival has eaten in its earlier lives of this game.
    rivals_meals: u32,
    /// How the person's last game went, until the next begins.
    last_game: Option<(Outcome, Option<Scores>)>,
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
            species: Vec::new(),
            replay: None,
            rivals_meals: 0,
            last_game: None,
            camera: Camera::new(physics.rules().size()),
            followed: Some(0),
            is_tracking: false,
        }
    }

    fn slot(&self) -> Option<usize> {
        self.followed.filter(|&slot| slot < self.arena.snakes.len())
    }

    /// The next player of one of the policies. If it has a species, it has that one's hue.
    fn newborn(&self, index: usize) -> Result<(Player, Arc<PackedNetwork>)> {
        let physics = self.stepper.physics();
        let (player, network) = Player::new(physics, &self.policies[index])?;
        let species = self.species.get(index).copied().flatten();
        let of_species =
            |number| PackedNetwork::straight(physics, (256.0 * palette::species_hue(number)) as u8);
        Ok((player, species.map_or(network, of_species)))
    }

    /// Starts a new arena.
    fn restart(&mut self) -> Result<()> {
        let physics = self.stepper.physics();
        let born = (0..self.policies.len()).map(|index| self.newborn(index));
        let mut born: Vec<_> = born.collect::<Result<_>>()?;
        if self.mode == Mode::Play {
            let hue =
                born.first().map_or(PERSONS_HUE, |(_, rival)| (rival.source().hue() + 0.5).fract());
            let network = PackedNetwork::straight(physics, (256.0 * hue) as u8);
            born.insert(0, (Player::Person(Turn::default()), network));
        }
        let networks: Vec<Arc<PackedNetwork>>;
        (self.players, networks) = born.into_iter().unzip();
        let seed = self.replay.map_or_else(random_seed, |(seed, _)| seed);
        (self.arena, self.is_mirror, self.rivals_meals) =
            (Arena::new(self.stepper.physics(), seed, networks), false, 0);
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

    fn set_species(&mut self, species: &[Option<u32>]) {
        self.species = species.into();
    }

    fn replay(&mut self, seed: u64) -> Result<()> {
        self.replay = Some((seed, 0.0));
        self.restart()
    }

    fn tick(&mut self, ended: &mut Vec<Outcome>) -> Result<bool> {
        if !self.arena.is_alive() {
            return Ok(false);
        }
        self.last_game = None;
        player::tick(&mut self.stepper, &mut self.arena, &mut self.players)?;
        let people = usize::from(self.mode == Mode::Play);
        if let Some(outcome) = self.arena.snakes[0].outcome().filter(|_| people > 0) {
            ended.push(outcome);
            self.last_game = Some((outcome, self.scores()));
            return self.restart().map(|()| true);
        }
        for slot in people..self.players.len() {
            let snake = &self.arena.snakes[slot];
            let Some(outcome) = snake.outcome() else { continue };
            match self.mode {
                Mode::Play => self.rivals_meals += snake.eaten,
                _ => ended.push(outcome),
            }
            if self.replay.is_none() {
                let network;
                (self.players[slot], network) = self.newborn(slot - people)?;
                self.arena.replace(self.stepper.physics(), slot, network);
            }
        }
        Ok(false)
    }

    fn pass_time(&mut self, seconds: f32) -> Result<()> {
        match self.replay.filter(|_| !self.arena.is_alive()) {
            Some((seed, since_end)) if since_end > LINGER_SECONDS => return self.replay(seed),
            Some((seed, since_end)) => self.replay = Some((seed, since_end + seconds)),
            None => {}
        }
        Ok(())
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
            *is_paused ^= !take_presses(input, |key| (key == Key::Space).then_some(())).is_empty();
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
        let (plays, has_others) = (self.mode == Mode::Play, self.arena.snakes.len() > 1);
        let all = [
            (plays, "Left, Right", "Steer"),
            (plays, "Space", "Start or pause"),
            (has_others, "Click, F", "Follow a snake, or the next one"),
            (true, "Wheel, drag, 0", "Zoom, pan, show the whole arena"),
        ];
        all.into_iter()
            .filter_map(|(applies, input, effect)| applies.then_some((input, effect)))
            .collect()
    }

    fn selected(&self) -> Option<Policy> {
        let slot = self.slot()?;
        match &self.players[slot] {
            Player::Packed => Some(self.arena.snakes[slot].network.policy()),
            Player::Other(actor) => Some(actor.policy().clone()),
            Player::Person(_) => None,
        }
    }

    fn scores(&self) -> Option<Scores> {
        if let Some((_, scores)) = &self.last_game {
            return scores.clone();
        }
        let ([person, rival], Mode::Play) = (&self.arena.snakes[..], self.mode) else {
            return None;
        };
        Some(Scores {
            ours: person.eaten.into(),
            rival: Scores::MODEL.into(),
            theirs: (self.rivals_meals + rival.eaten).into(),
        })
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
            Mode::Champion if self.replay.is_some() => "One life, again and again",
            Mode::Champion => "One snake alone, reborn when it dies",
            Mode::Play => "The arrows steer, Space pauses, H lists the keys, Esc leaves",
            Mode::Population if self.is_mirror => {
                "A real arena of the run, which trains at this speed"
            }
            Mode::Population => "Each newborn comes from the generation in training",
        }
    }

    fn prompt(&self, is_paused: bool) -> Option<String> {
        let spec = self.stepper.physics().spec();
        if self.replay.is_some() {
            return Some(ending_of_replay(&spec, self.arena.snakes.first()?.outcome()?));
        }
        let last = self
            .last_game
            .as_ref()
            .map(|(outcome, scores)| verdict(&spec, *outcome, scores.as_ref()) + " ");
        (self.mode == Mode::Play && is_paused)
            .then(|| format!("{}Press Space or an arrow to go", last.unwrap_or_default()))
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
