//! Starting a run from all that another has learnt.

use std::path::{Path, PathBuf};

use toml::Table;

use super::config::Config;
use super::layout::CHECKPOINT;
use super::settings::Settings;
use super::trainer::Trainer;
use super::{checkpoint, tables};
use crate::backend::Backend;
use crate::error::{Error, Result};

fn checkpoint_of(parent: &Path) -> PathBuf {
    if parent.is_dir() { parent.join(CHECKPOINT) } else { parent.into() }
}

/// The settings that a fork has unless it is given others: its parent's, but for the budget and the hardware.
pub fn inherited(parent: &Path) -> Result<Table> {
    let config = checkpoint::load_config(&checkpoint_of(parent))?.essentials();
    Config { from: None, fork: Some(parent.into()), ..config }.without_paths()?.applicable().map(
        |mut table| {
            tables::remove(&mut table, "fork");
            table
        },
    )
}

/// A new trainer with the parent's learner. It has no history and no champion, since results under other settings do not compare.
pub fn trainer(parent: &Path, settings: &Settings, backend: &mut Backend) -> Result<Trainer> {
    let (_, before, Trainer { mut learner, history, .. }) =
        checkpoint::load(&checkpoint_of(parent))?;
    let refuse = |problem: String| Err(Error::content(parent, problem));
    if history.is_empty() && before.config.fork.is_none() {
        return refuse("it has nothing to fork, since its first generation has not ended".into());
    }
    let describe = |Settings { config, setup, .. }: &Settings| {
        let network = match config.algorithm.kind() {
            crate::policy::PolicyKind::Bytes => setup.shape.to_string(),
            _ => setup.spec.to_string(),
        };
        format!(
            "`{}` in the {} world, with a network of {network}",
            config.algorithm,
            setup.world.kind().name
        )
    };
    let (ours, theirs) = (describe(settings), describe(&before));
    if ours != theirs {
        return refuse(format!(
            "a fork keeps its parent's {theirs}, but this is {ours}; `--from` starts from its champion instead"
        ));
    }
    learner.fork(&before.setup, &settings.setup, &settings.tables, backend)?;
    if !learner.is_valid(&settings.setup, &settings.tables) {
        return refuse("a fork keeps the size of its parent's network; `--from` starts from its champion instead".into());
    }
    Ok(Trainer::of(settings, learner))
}
