//! One snake's life, for a picture or a film.

use egui::{Ui, Vec2};

use super::physics::Physics;
use super::player::{self, Player};
use super::scene::scene;
use super::state::Arena;
use super::stepper::Stepper;
use crate::env::Outcome;
use crate::error::Result;
use crate::policy::Policy;
use crate::render::Scene;
use crate::world::{Episode, Look};

pub struct ArenaEpisode {
    stepper: Stepper,
    arena: Arena,
    player: Player,
}

impl ArenaEpisode {
    pub fn new(physics: &Physics, policy: &Policy, seed: u64) -> Result<Self> {
        let (player, network) = Player::new(physics, policy)?;
        Ok(Self {
            stepper: Stepper::new(physics.clone()),
            arena: Arena::new(physics, seed, [network]),
            player,
        })
    }
}

impl Episode for ArenaEpisode {
    fn step(&mut self) -> Result<()> {
        player::tick(&mut self.stepper, &mut self.arena, std::slice::from_mut(&mut self.player))
    }

    fn ticks(&self) -> u32 {
        self.arena.snakes[0].age
    }

    fn result(&self) -> f64 {
        self.arena.snakes[0].eaten.into()
    }

    fn outcome(&self) -> Option<Outcome> {
        self.arena.snakes[0].outcome()
    }

    fn state(&self) -> Vec<(&'static str, f64)> {
        let snake = &self.arena.snakes[0];
        let [x, y] = snake.segments[0].pixels();
        vec![
            ("x", x),
            ("y", y),
            ("heading", snake.heading.radians().to_degrees()),
            ("health", snake.health.points()),
            ("length", snake.segments.len() as f64),
        ]
    }

    fn size(&self) -> Vec2 {
        self.stepper.physics().rules().size()
    }

    fn scene(&mut self, look: Look) -> Scene {
        let visions =
            (look.vision && self.arena.is_alive()).then(|| self.stepper.sense(&self.arena));
        let visions = visions.and_then(Result::ok).unwrap_or_default();
        scene(
            self.stepper.physics().rules(),
            &self.arena,
            visions.first().map(|vision| (0, vision)),
        )
    }

    fn panel(&mut self, ui: &mut Ui) {
        self.player.panel(ui, &mut self.stepper, &self.arena, 0);
    }
}
