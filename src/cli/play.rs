//! `snakepit play`

use std::path::PathBuf;

use anyhow::Context;
use snakepit::World;
use snakepit::arena::Rules;
use snakepit::run::Model;
use snakepit::viewer::Programme;

use super::rules::{ChosenRules, read_config};

/// Steer a snake yourself
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  snakepit play\n  snakepit play runs/1\n  snakepit play --world grid"
)]
pub struct Args {
    /// A model file, a run or a built-in snake: a rival in the arena, or a stand-in on the grid
    #[arg(value_name = "MODEL|RUN")]
    model: Option<PathBuf>,
    /// Where to play [default: the model's world, or else arena]
    #[arg(long)]
    world: Option<Choice>,
    /// Take the rules, or the board, from this TOML file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Choice {
    Arena,
    Grid,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (model, source) = match (&args.model, args.world) {
        (Some(path), _) => {
            Model::load_with_source(path).map(|(model, source)| (Some(model), source))?
        }
        (None, Some(Choice::Grid)) => {
            (Some(Model::built_in("champion-neat").context("expected a built-in snake")?), None)
        }
        (None, _) => (None, None),
    };
    let world = model.as_ref().map_or(World::Arena(Rules::default()), Model::world);
    let found = if matches!(world, World::Grid(_)) { Choice::Grid } else { Choice::Arena };
    anyhow::ensure!(
        args.world.unwrap_or(found) == found,
        "that model plays in the other world; leave out `--world`"
    );
    let rules =
        ChosenRules { world, source }.or_from(read_config(args.config.as_deref())?.as_ref())?;
    rules.announce();
    Ok(super::view::connect()?
        .show(Programme::Play(rules.world, model.as_ref().map(Model::agent)))?)
}
