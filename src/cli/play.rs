//! `snakepit play`

use std::path::PathBuf;

use anyhow::Context;

use super::settings::{self, SettingsArgs};
use crate::viewer::ViewMode;
use crate::worlds;

/// Play yourself
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  snakepit play\n  snakepit play runs/1\n  snakepit play --world grid\n  \
    snakepit play tank:walls\n  snakepit play --world virus"
)]
pub struct Args {
    /// A model file, a run or a built-in model: a rival or a stand-in, as the world has it
    #[arg(value_name = "MODEL|RUN")]
    model: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let settings = args.settings.read()?;
    let kind = settings.chosen_world()?.unwrap_or(worlds::all()[0]);
    let (world, policy, source) = if let Some(path) = &args.model {
        let (model, source) = settings::load_model(path, &settings, &[])?;
        let is_stand_in = settings.names_opponents(model.world().kind());
        let world = if is_stand_in { model.world() } else { model.as_opponent(path)? };
        (world, Some(model.agent()), source)
    } else {
        let chosen = settings.set_rules(kind)?;
        let (world, source) = settings.for_playing(&chosen, None, &[])?;
        let stand_in = || {
            let mut models = kind.model_names().filter_map(|name| kind.model(&name));
            models.find(|policy| world.fits(policy)).context("this world needs a model")
        };
        let policy = (!kind.plays_without_model).then(stand_in).transpose()?;
        (world, policy, source)
    };
    settings::announce(&world, &source);
    Ok(super::view::connect()?.show(ViewMode::Play(world, policy))?)
}
