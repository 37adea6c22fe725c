//! Any policy, steering a snake that is on show.

use std::sync::Arc;

use egui::Ui;

use super::diagram::diagram;
use super::envs::write_observation;
use super::network::PackedNetwork;
use super::physics::Physics;
use super::state::{Arena, Snake};
use super::stepper::Stepper;
use super::units::Turn;
use super::vision::Vision;
use crate::error::Result;
use crate::policy::{Actor, Policy};
use crate::render::{network, theme};
use crate::worlds::snake::bar_or_cause;

/// What steers one snake.
pub enum Player {
    /// The network that the snake is born with.
    Packed,
    /// Any other policy.
    Other(Actor),
    /// A person, who is turning this hard.
    Person(Turn),
}

impl Player {
    /// A policy's player, and the network for its snake. If it steers by another, that only gives it its hue.
    pub fn new(physics: &Physics, policy: &Policy) -> Result<(Self, Arc<PackedNetwork>)> {
        Ok(match PackedNetwork::of(physics, policy) {
            Some(network) => (Self::Packed, network),
            None => (
                Self::Other(Actor::new(policy, &physics.spec())?),
                PackedNetwork::straight(physics, crc32fast::hash(&policy.to_bytes()) as u8),
            ),
        })
    }

    /// Shows a snake's figures, over its network.
    pub fn panel(&mut self, ui: &mut Ui, stepper: &mut Stepper, arena: &Arena, slot: usize) {
        let snake = &arena.snakes[slot];
        let health = snake.health.points().max(0.0);
        let figures = [
            ("Nibbles", snake.eaten.to_string()),
            ("Length", snake.segments.len().to_string()),
            ("Ticks", snake.age.to_string()),
        ];
        theme::figures(ui, &figures);
        let share = (health / stepper.physics().rules().max_health) as f32;
        bar_or_cause(
            ui,
            "Health",
            share,
            if share < 0.2 { theme::NEGATIVE } else { theme::ACCENT },
            snake.death,
        );
        let Ok((vision, activity)) = stepper.inspect(arena, slot) else { return };
        let physics = stepper.physics();
        match self {
            Self::Packed => diagram(ui, physics, snake, &vision, &activity),
            Self::Other(actor) => {
                network::diagram(ui, &physics.spec(), actor, &observation(physics, snake, &vision))
            }
            Self::Person(_) => {
                ui.weak("Eat the red nibbles before your health runs out. The walls and your own body kill; other snakes do not.");
            }
        }
    }
}

/// Plays a tick, with a player for each snake.
pub fn tick(stepper: &mut Stepper, arena: &mut Arena, players: &mut [Player]) -> Result<()> {
    if players.iter().all(|player| matches!(player, Player::Packed)) {
        return stepper.tick(arena, None);
    }
    stepper.drift(arena)?;
    let visions = stepper.sense(arena)?;
    let (activities, mut turns) = (stepper.think(arena, &visions)?, Vec::new());
    for ((player, snake), (vision, activity)) in
        players.iter_mut().zip(&mut arena.snakes).zip(visions.iter().zip(activities))
    {
        snake.remember(&activity);
        turns.push(match player {
            Player::Packed => activity.turn,
            Player::Person(turn) => *turn,
            Player::Other(actor) => {
                let mut turn = [0.0];
                actor.act(&observation(stepper.physics(), snake, vision), &mut turn)?;
                Turn::from_share(turn[0].into())
            }
        });
    }
    stepper.act(arena, turns)
}

fn observation(physics: &Physics, snake: &Snake, vision: &Vision) -> Vec<f32> {
    let mut observation = vec![0.0; physics.spec().observations.len];
    write_observation(vision, snake.extra_levels(physics), &mut observation);
    observation
}
