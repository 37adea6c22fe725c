//! `snakepit render`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use emath::{Pos2, Vec2};
use snakepit::agent::Pilot;
use snakepit::arena::{Arena, Brain, Physics, Rules, Stepper};
use snakepit::gpu::best_adapter;
use snakepit::grid::{Board, Game};
use snakepit::render::{Camera, Canvas, Look, Scene};
use snakepit::run::Model;

use super::output;

/// Draw a picture of a snake at play, with no display
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snakepit render runs/1 -o snake.png --vision")]
pub struct Args {
    /// A model file, a run for its champion under its rules, or a built-in snake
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
    let still = match Model::load(&args.model)? {
        Model::Arena(brain, rules) => in_arena(args, brain, &rules)?,
        Model::Grid(pilot, board) => on_grid(args, &pilot, board),
    };
    let sides: [f32; 2] = (still.size * args.size as f32 / still.size.max_elem()).ceil().into();
    let canvas = Canvas::new(best_adapter(0)?, sides[0] as u32, sides[1] as u32)?;
    let png = canvas.paint(&Camera::of_size(still.size), &still.scene)?.to_png()?;
    std::fs::write(&args.out, png).with_context(|| format!("cannot write {out}"))?;
    output::result(format_args!("Drew {out}: {}", still.caption))
}

/// One moment of an episode.
struct Still {
    scene: Scene,
    size: Vec2,
    caption: String,
}

fn in_arena(args: &Args, brain: Arc<Brain>, rules: &Rules) -> snakepit::Result<Still> {
    let mut stepper = Stepper::new(Physics::new(rules)?);
    let mut arena = Arena::new(stepper.physics(), args.seed, [brain]);
    while arena.is_alive() && arena.tick < args.tick.into() {
        stepper.tick(&mut arena, None)?;
    }
    let vision = stepper.sense(&arena)?[0];
    let fate = if arena.is_alive() { "" } else { ", in which it died" };
    Ok(Still {
        scene: Scene::new(rules, &arena, (args.vision && arena.is_alive()).then_some((0, &vision))),
        size: Vec2::new(rules.width as f32, rules.height as f32),
        caption: format!("{} nibbles by tick {}{fate}", arena.snakes[0].eaten, arena.tick),
    })
}

fn on_grid(args: &Args, pilot: &Pilot, board: Board) -> Still {
    let (mut game, mut driver) = (Game::new(board, pilot.variant(), args.seed), pilot.driver());
    while !game.is_over() && game.steps() < args.tick {
        game.step(driver.choose(&game));
    }
    let mut scene = Scene::default();
    scene.add_game(
        Pos2::ZERO,
        &game,
        Look { senses: args.vision.then(|| pilot.variant()), ..Look::default() },
    );
    let fate = game
        .outcome()
        .map_or("", |life| life.death.map_or(", in which it won", |_| ", in which it died"));
    Still {
        scene,
        size: Scene::extent(board),
        caption: format!("{} apples by tick {}{fate}", game.eaten(), game.steps()),
    }
}
