//! How much memory a run needs.

use super::config::Config;
use crate::arena::units::FADE_TICKS;
use crate::arena::{Arena, Brain, Genome, Nibble, Point, Snake};
use crate::backend::{Backend, BackendKind};
use crate::learn::{Algorithm, DqnSettings, PpoSettings};

/// The program itself, with a graphics driver loaded.
const PROCESS: u64 = 80 << 20;
/// A compiled NEAT genome of some 350 connections, and one of DQN's boards at its fullest.
const NEAT_GENOME: u64 = 9 << 10;
const DQN_BOARD: u64 = 16 << 10;

/// A round in the history, its line of CSV, and that line again while a checkpoint is read.
pub const BYTES_PER_ROUND: u64 = 400;

/// An estimate of the peak, which comes while a checkpoint holds a second copy of each genome.
pub fn footprint(config: &Config, backend: &Backend) -> u64 {
    let (rules, population) = (&config.rules, config.population() as u64);
    let body = rules.max_length as usize * size_of::<Point>();
    let snake = (size_of::<Snake>() + size_of::<Brain>() + Genome::LEN + body) as u64;
    let arena = (size_of::<Arena>() + 2 * rules.nibbles as usize * size_of::<Nibble>()) as u64;
    // A GPU's snakes have a second copy of their weights on the way to it, and of their bodies on the way back.
    let in_transit = if backend.kind() == BackendKind::Cpu { 0 } else { snake };
    let at_play = population.min(backend.capacity() as u64);
    PROCESS
        + at_play * in_transit
        + match config.algorithm {
            // A place in the queue, an outcome and a rank for each child, two generations of parents, and the snakes at play.
            Algorithm::Ga => {
                let parents = 2
                    * config.ga.operators().parents(config.population()) as u64
                    * Genome::LEN as u64;
                48 * population + parents + at_play * (snake + arena)
            }
            Algorithm::Es => 64 * population + at_play * (snake + arena),
            // A round's decisions, and their copy while a checkpoint is read.
            Algorithm::Ppo => {
                population * (snake + arena + 2 * PpoSettings::BYTES_PER_SNAKE as u64)
            }
            // Three generations' worth of genomes, with room to grow, and each game's outcome.
            Algorithm::Neat => population * (3 * NEAT_GENOME + 64 * config.neat.games as u64),
            // The replay buffer and its copy in a checkpoint, and each board with its latest moves.
            Algorithm::Dqn => {
                (3 * config.dqn.replay * DqnSettings::BYTES_PER_MOVE) as u64
                    + population * DQN_BOARD
            }
            // The briefer a hopeless snake's life, the more of them are fading at once.
            Algorithm::Classic => {
                let crossing = f64::from(rules.width.min(rules.height)) / rules.speed;
                let life = crossing
                    .min(rules.health_at_birth / rules.hunger)
                    .min(rules.max_ticks.into())
                    .max(1.0);
                ((population * snake) as f64 * (1.0 + FADE_TICKS as f64 / life)) as u64
                    + population / config.classic.snakes_per_arena as u64 * arena
            }
        }
}
