//! What looking ahead adds to a snake, which hints at what a better network could eat.
//!
//! `cargo run --release --example planner -- MODEL LIVES`
//!
//! The planner knows the whole arena, but not where new nibbles will appear. It tries some fixed
//! turns, lets the snake play on from each, and follows the one that ends best.

use std::sync::Arc;

use anyhow::{Context, Result};
use snakepit::arena::{Arena, Engine, PackedNetwork, Physics};
use snakepit::backend::{Backend, BackendKind, BackendOptions};
use snakepit::env::Tally;
use snakepit::policy::ByteNetwork;
use snakepit::run::Model;

/// Shorter snakes need no help.
const FIRST_LENGTH: usize = 50;
/// The ticks between plans, those for which a turn may be held, and those that a trial lasts.
const INTERVAL: u32 = 25;
const HOLDS: [u32; 3] = [INTERVAL, 75, 200];
const HORIZON: u32 = 1200;
/// In quarters of the hardest turn.
const TURNS: [i8; 5] = [-4, -1, 0, 1, 4];
/// Each plan is tried with this many sets of new nibbles. With one, the luckiest plan wins.
const FUTURES: usize = 4;
/// In nibbles.
const COST_OF_DEATH: f64 = 20.0;

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let model = Model::load(arguments.next().as_deref().unwrap_or("champion").as_ref())?;
    let lives: u64 = arguments.next().map_or(Ok(10), |count| count.parse())?;
    let options = BackendOptions::of(BackendKind::Cpu);
    let mut backend = Backend::for_world(&model.world(), &options, Default::default())?;
    let engine = Engine::of(&mut backend)?;
    let own = PackedNetwork::of(engine.physics(), &model.agent()).context("expected a snake")?;

    // The first plan leaves the snake alone, and wins any tie.
    let mut plans = vec![(Arc::clone(&own), INTERVAL)];
    for turn in TURNS {
        let network = turning(engine.physics(), turn)?;
        plans.extend(HOLDS.map(|hold| (Arc::clone(&network), hold)));
    }
    // The last is what is left of the plan that is being followed.
    plans.push(plans[0].clone());
    let (last, mut tally) = (plans.len() - 1, Tally::default());
    for seed in 0..lives {
        let mut arena = [Arena::new(engine.physics(), seed, [Arc::clone(&own)])];
        while arena[0].is_alive() {
            if arena[0].snakes[0].segments.len() >= FIRST_LENGTH {
                let (network, hold) = plans[best_plan(engine, &arena[0], &plans)?].clone();
                arena[0].snakes[0].network = Arc::clone(&network);
                plans[last] =
                    if hold > INTERVAL { (network, hold - INTERVAL) } else { plans[0].clone() };
            }
            engine.advance(&mut arena, INTERVAL)?;
        }
        println!("life {seed}: {} nibbles", arena[0].snakes[0].eaten);
        tally.extend(arena[0].snakes[0].outcome());
    }
    let summary = tally.summary();
    println!("{:.1} ± {:.1} nibbles, and at best {}", summary.mean, summary.sem, summary.max);
    Ok(())
}

/// A network that has only its outputs' biases.
fn turning(physics: &Physics, quarters: i8) -> Result<Arc<PackedNetwork>> {
    let (shape, hidden) = (physics.shape(), physics.topology().hidden());
    let mut genome = vec![0; shape.genome_len()];
    let last_bias = genome.len() - 2;
    genome[last_bias] = (-quarters).cast_unsigned();
    genome[last_bias - 1 - hidden[hidden.len() - 1]] = quarters.cast_unsigned();
    Ok(Arc::new(ByteNetwork::new(shape.clone(), genome)?.try_into()?))
}

/// The plan whose trials end best.
fn best_plan(
    engine: &mut Engine,
    arena: &Arena,
    plans: &[(Arc<PackedNetwork>, u32)],
) -> Result<usize> {
    let mut trials = vec![arena.clone(); FUTURES * plans.len()];
    for (index, trial) in trials.iter_mut().enumerate() {
        trial.reseed(!arena.tick - (index / plans.len()) as u64);
    }
    let mut played = 0;
    for until in (INTERVAL..=HOLDS[HOLDS.len() - 1]).step_by(INTERVAL as usize).chain([HORIZON]) {
        for (trial, (network, hold)) in trials.iter_mut().zip(plans.iter().cycle()) {
            trial.snakes[0].network =
                Arc::clone(if played < *hold { network } else { &plans[0].0 });
        }
        engine.advance(&mut trials, until - played)?;
        played = until;
    }
    let per_nibble = engine.physics().rules().health_per_nibble;
    let worth = |trial: &Arena| {
        let snake = &trial.snakes[0];
        let unlived = 1.0 - f64::from(snake.age - arena.snakes[0].age) / f64::from(2 * HORIZON);
        let future = if snake.is_alive() {
            snake.health.points() / per_nibble
        } else {
            -COST_OF_DEATH * unlived
        };
        f64::from(snake.eaten) + future
    };
    let total = |plan: usize| trials[plan..].iter().step_by(plans.len()).map(worth).sum::<f64>();
    let best = (0..plans.len()).rev().max_by(|&a, &b| total(a).total_cmp(&total(b)));
    Ok(best.unwrap_or(0))
}
