//! A game on show, with its panel and its controls.

use std::collections::VecDeque;

use egui::{InputState, Key, Ui, Vec2};

use super::bits::BitObservation;
use super::board::Direction;
use super::fitness::Fitness;
use super::floats::FloatObserver;
use super::game::{Game, Variant};
use super::player::Player;
use super::scene;
use crate::env::Outcome;
use crate::error::Result;
use crate::policy::Policy;
use crate::render::{Scene, network, theme};
use crate::world::{Episode, Look, take_presses};
use crate::worlds::snake::bar_or_cause;

/// Turns that may wait for their moves.
const MAX_TURNS: usize = 3;

pub struct GridEpisode {
    game: Game,
    fitness: Fitness,
    player: Player,
    /// While a person steers, the turns that are still to be taken, in order.
    turns: Option<VecDeque<Direction>>,
}

impl GridEpisode {
    pub fn new(policy: &Policy, game: Game, seed: u64) -> Result<Self> {
        let (player, fitness) =
            (Player::new(policy, game.variant())?.seeded(seed), Fitness::new(&game));
        Ok(Self { game, fitness, player, turns: None })
    }

    /// Queues a person's turn, unless it would go straight on or back.
    fn turn(&mut self, direction: Direction) {
        let Some(turns) = self.turns.as_mut().filter(|turns| turns.len() < MAX_TURNS) else {
            return;
        };
        if turns.back().copied().unwrap_or(self.game.heading()).choices()[1..].contains(&direction)
        {
            turns.push_back(direction);
        }
    }
}

impl Episode for GridEpisode {
    fn step(&mut self) -> Result<()> {
        self.game.step(match &mut self.turns {
            Some(turns) => turns.pop_front().unwrap_or(self.game.heading()),
            None => self.player.choose(&self.game)?,
        });
        self.fitness.watch(&self.game);
        Ok(())
    }

    fn ticks(&self) -> u32 {
        self.game.steps()
    }

    fn result(&self) -> f64 {
        self.game.eaten().into()
    }

    fn outcome(&self) -> Option<Outcome> {
        self.fitness.outcome(&self.game)
    }

    fn state(&self) -> Vec<(&'static str, f64)> {
        let (game, head, apple) = (&self.game, self.game.head(), self.game.food());
        vec![
            ("x", head.x.into()),
            ("y", head.y.into()),
            ("heading", (game.heading() as u8).into()),
            ("length", game.body().len() as f64),
            ("apple_x", apple.x.into()),
            ("apple_y", apple.y.into()),
        ]
    }

    fn size(&self) -> Vec2 {
        scene::size(self.game.board())
    }

    fn scene(&mut self, look: Look) -> Scene {
        let mut shapes = Scene::default();
        scene::draw(&mut shapes, &self.game, look);
        shapes
    }

    fn panel(&mut self, ui: &mut Ui) {
        let game = &self.game;
        let figures = [
            ("Apples", game.eaten().to_string()),
            ("Steps", game.steps().to_string()),
            ("Steps to starve", game.hunger_limit().saturating_sub(game.hunger()).to_string()),
        ];
        theme::figures(ui, &figures);
        bar_or_cause(
            ui,
            "Board filled",
            game.body().len() as f32 / game.board().area() as f32,
            theme::ACCENT,
            game.death(),
        );
        if self.turns.is_some() {
            ui.weak("Steer with the arrows or WASD. Fill the board, and hit neither a wall nor yourself.");
            return;
        }
        let observation: &[f32] = match game.variant() {
            Variant::Floats => &FloatObserver::new().observe(game).0,
            Variant::Bits => &BitObservation::of(game).inputs(),
        };
        network::diagram(ui, &game.variant().spec(), &mut self.player.actor, observation);
    }

    fn set_manual(&mut self, is_manual: bool) {
        self.turns = is_manual.then(|| self.turns.take().unwrap_or_default());
    }

    fn steer(&mut self, input: &mut InputState) {
        let direction = |key| match key {
            Key::ArrowUp | Key::W => Some(Direction::Up),
            Key::ArrowLeft | Key::A => Some(Direction::Left),
            Key::ArrowDown | Key::S => Some(Direction::Down),
            Key::ArrowRight | Key::D => Some(Direction::Right),
            _ => None,
        };
        take_presses(input, direction).into_iter().for_each(|direction| self.turn(direction));
    }

    fn controls(&self) -> &'static [(&'static str, &'static str)] {
        &[("Arrows, WASD", "Steer")]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::{Cell, KIND};

    #[test]
    fn a_reversal_is_ignored_and_two_quick_turns_are_both_taken() {
        let game = Game::new(Variant::Floats.board(), Variant::Floats, 1);
        let mut episode = GridEpisode::new(&KIND.model("champion-neat").unwrap(), game, 1).unwrap();
        episode.set_manual(true);
        for direction in [Direction::Left, Direction::Right, Direction::Up, Direction::Left] {
            episode.turn(direction);
        }
        (0..3).for_each(|_| episode.step().unwrap());
        assert_eq!(
            (episode.game.head(), episode.game.heading()),
            (Cell { x: 8, y: 6 }, Direction::Left)
        );
    }
}
