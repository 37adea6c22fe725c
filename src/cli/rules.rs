//! The rules that a model is played under, and telling the user where they came from.

use std::path::{Path, PathBuf};

use snakepit::World;
use snakepit::run::{ConfigFile, Model};

use super::output;

/// A world, and the file that its rules came from.
pub struct ChosenRules {
    pub world: World,
    pub source: Option<PathBuf>,
}

impl ChosenRules {
    /// These, unless a `--config` file sets others.
    pub fn or_from(self, config: Option<&ConfigFile>) -> snakepit::Result<Self> {
        let Some(file) = config else { return Ok(self) };
        let world = file.rules_for(&self.world)?;
        Ok(world.map_or(self, |world| Self { world, source: Some(file.path().into()) }))
    }

    pub fn announce(&self) {
        let source = match &self.source {
            Some(file) => format!("from {}", file.display()),
            None => "since no run or `--config` gives others".into(),
        };
        output::note_once(format!("Rules: {}, {source}", self.world));
    }
}

/// Loads a model, under the rules of any `--config` file, or else its own.
pub fn load_model(
    path: &Path,
    config: Option<&ConfigFile>,
) -> snakepit::Result<(Model, ChosenRules)> {
    let (model, source) = Model::load_with_source(path)?;
    let rules = ChosenRules { world: model.world(), source }.or_from(config)?;
    Ok((model.in_world(rules.world.clone()), rules))
}

/// Reads any `--config` file. That is done once, since it may be a pipe.
pub fn read_config(path: Option<&Path>) -> snakepit::Result<Option<ConfigFile>> {
    path.map(ConfigFile::read).transpose()
}
