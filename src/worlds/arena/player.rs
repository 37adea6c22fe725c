//! Any policy, steering a snake that is on show.

use std::sync::Arc;

use egui::Ui;

use super::diagram::diagram;
use super::genome::{Genome, INPUTS};
use super::network::PackedNetwork;
use super::sense::Vision;
use super::spec::SPEC;
use super::state::Arena;
use super::stepper::Stepper;
use super::units::Turn;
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
    pub fn new(policy: &Policy) -> Result<(Self, Arc<PackedNetwork>)> {
        Ok(match PackedNetwork::of(policy) {
            Some(network) => (Self::Packed, network),
            None => (
                Self::Other(Actor::new(policy, &SPEC)?),
                of_hue(crc32fast::hash(&policy.to_bytes()) as u8),
            ),
        })
    }

    /// Shows a snake's figures, over its network. The bar is its health.
    pub fn panel(&mut self, ui: &mut Ui, stepper: &mut Stepper, arena: &Arena, slot: usize) {
        let snake = &arena.snakes[slot];
        let health = snake.health.points().max(0.0);
        let figures = [
            ("Health", format!("{health:.1}")),
            ("Nibbles", snake.eaten.to_string()),
            ("Score", snake.score().to_string()),
            ("Length", snake.segments.len().to_string()),
        ];
        theme::figures(ui, &figures);
        let share = (health / stepper.physics().rules().max_health) as f32;
        bar_or_cause(
            ui,
            share,
            if share < 0.2 { theme::NEGATIVE } else { theme::ACCENT },
            snake.death,
        );
        let Ok((vision, activity)) = stepper.inspect(arena, slot) else { return };
        match self {
            Self::Packed => diagram(ui, snake.network.genome(), &vision, &activity),
            Self::Other(actor) => network::diagram(ui, &SPEC, actor, &observation(&vision)),
            Self::Person(_) => {
                ui.weak("Eat the red nibbles before your health runs out. The walls and your own body kill; other snakes do not.");
            }
        }
    }
}

/// A network that goes straight, in 256ths of the colour wheel.
pub fn of_hue(hue: u8) -> Arc<PackedNetwork> {
    let mut genome = Genome::ZERO;
    genome.set_hue(hue);
    Arc::new(PackedNetwork::new(genome))
}

/// Plays a tick, with a player for each snake.
pub fn tick(stepper: &mut Stepper, arena: &mut Arena, players: &mut [Player]) -> Result<()> {
    if players.iter().all(|player| matches!(player, Player::Packed)) {
        return stepper.tick(arena, None);
    }
    stepper.drift(arena)?;
    let visions = stepper.sense(arena)?;
    let mut turns = Vec::new();
    for ((player, vision), activity) in
        players.iter_mut().zip(&visions).zip(stepper.think(arena, &visions)?)
    {
        turns.push(match player {
            Player::Packed => activity.turn,
            Player::Person(turn) => *turn,
            Player::Other(actor) => {
                let mut turn = [0.0];
                actor.act(&observation(vision), &mut turn)?;
                Turn::from_share(turn[0].into())
            }
        });
    }
    stepper.act(arena, turns)
}

fn observation(vision: &Vision) -> [f32; INPUTS] {
    let mut observation = [0.0; INPUTS];
    vision.write_observation(&mut observation);
    observation
}
