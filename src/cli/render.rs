//! `snakepit render`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use snakepit::arena::{Arena, Brain, Physics, Stepper};
use snakepit::gpu::best_adapter;
use snakepit::render::{Camera, Canvas, Scene};
use snakepit::run::Model;

use super::output;

/// Draw a picture of a snake at play, with no display
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snakepit render runs/1 -o snake.png --vision")]
pub struct Args {
    /// A `.dna` file, a run folder for its champion under its rules, or `champion`
    #[arg(value_name = "MODEL|RUN")]
    model: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE.png")]
    out: PathBuf,
    /// The moment to draw, unless the snake dies sooner
    #[arg(long, value_name = "N", default_value_t = 5000)]
    tick: u32,
    /// Which episode to play
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The picture's longer side, in pixels
    #[arg(long, value_name = "N", default_value_t = 1280, value_parser = clap::value_parser!(u32).range(16..=8192))]
    size: u32,
    /// Show what the snake sees
    #[arg(long)]
    vision: bool,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let out = args.out.display();
    output::require_extension(&args.out, "png")?;
    let Model { genome, rules } = Model::load(&args.model)?;
    let [width, height] = [rules.width, rules.height]
        .map(|side| (side * args.size).div_ceil(rules.width.max(rules.height)));
    let canvas = Canvas::new(best_adapter(0)?, width, height)?;

    let mut stepper = Stepper::new(Physics::new(&rules)?);
    let mut arena = Arena::new(stepper.physics(), args.seed, [Arc::new(Brain::new(genome))]);
    while arena.is_alive() && arena.tick < args.tick.into() {
        stepper.tick(&mut arena, None)?;
    }
    let vision = stepper.sense(&arena)?[0];
    let scene =
        Scene::new(&rules, &arena, (args.vision && arena.is_alive()).then_some((0, &vision)));
    let png = canvas.paint(&Camera::new(&rules), &scene)?.to_png()?;
    std::fs::write(&args.out, png).with_context(|| format!("cannot write {out}"))?;
    let fate = if arena.is_alive() { "" } else { ", in which it died" };
    output::result(format_args!(
        "Drew {out}: {} nibbles by tick {}{fate}",
        arena.snakes[0].eaten, arena.tick
    ))
}
