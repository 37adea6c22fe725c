//! The flags that give settings, and the rules that a model is then played under.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;

use super::output;
use crate::run::{ConfigFile, Model, RulesSource};
use crate::world::AnyWorld;
use crate::worlds;

#[derive(clap::Args)]
pub struct SettingsArgs {
    /// A TOML file of rules and settings; flags override it
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Set any key of that file, such as ga.mutation.sigma=2. The value is TOML, or a bare word
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Where to play [default: the model's world, or the algorithm's]
    #[arg(long, value_parser = PossibleValuesParser::new(worlds::all().iter().map(|kind| kind.name)))]
    world: Option<String>,
}

impl SettingsArgs {
    /// Call it once, since the file may be a pipe.
    pub fn read(&self) -> crate::Result<ConfigFile> {
        let mut settings =
            self.config.as_deref().map(ConfigFile::read).transpose()?.unwrap_or_default();
        let world = self.world.iter().map(|name| format!("world={name}"));
        settings.set(self.set.iter().cloned().chain(world))?;
        Ok(settings)
    }

    /// Whether any can change a model's rules.
    #[cfg(feature = "viewer")]
    pub fn are_given(&self) -> bool {
        self.config.is_some() || !self.set.is_empty() || self.world.is_some()
    }
}

/// Loads a model, under its own rules as the settings change them. `other_keys` may be set too.
pub fn load_model(
    path: &Path,
    settings: &ConfigFile,
    other_keys: &[&str],
) -> anyhow::Result<(Model, RulesSource)> {
    let (model, source) = Model::load_with_source(path, settings.chosen_world()?)?;
    let (world, source) = settings.for_playing(&model.world(), source, other_keys)?;
    let model = Model::new(model.agent(), world)
        .map_err(|error| anyhow::anyhow!("{}: {error}", path.display()))?;
    Ok((model, source))
}

/// Tells the user which rules are played, and where they came from.
pub fn announce(world: &AnyWorld, RulesSource { file, is_amended }: &RulesSource) {
    let source = match (file, is_amended) {
        (Some(file), false) => format!("from {}", file.display()),
        (Some(file), true) => format!("from {} and `--set`", file.display()),
        (None, true) => "from `--set`".into(),
        (None, false) => "since no run or `--config` gives others".into(),
    };
    output::note_once(format!("Rules: {world}, {source}"));
}
