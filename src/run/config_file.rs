//! A config as a file holds it, which also shows what its writer chose and what they left out.

use std::path::{Path, PathBuf};

use toml::Table;

use super::applicable::first_difference;
use super::champion::ChampionSettings;
use super::config::Config;
use super::files;
use super::model::Model;
use crate::error::{Error, Result};
use crate::learn::Algorithm;
use crate::world::World;

const MAX_BYTES: u64 = 1 << 20;
/// Runs that were saved before checkpoint version 4 list all of these, whether or not they apply.
const EVERY_TABLE: [&str; 10] =
    ["rules", "grid", "ga", "es", "ppo", "classic", "neat", "dqn", "champion", "resident"];
/// A run fills in all of these.
const CHAMPION_KEYS: [&str; 4] = ["growth", "share", "min_episodes", "max_episodes"];

/// A TOML file of settings, read and checked.
pub struct ConfigFile {
    path: PathBuf,
    config: Config,
    table: Table,
}

impl ConfigFile {
    /// Fails on an unknown key, or a value out of range.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read_small(path, "a config", MAX_BYTES)?;
        let text = str::from_utf8(&bytes).map_err(|cause| {
            Error::content(path, format!("expected TOML, saved as UTF-8 text, but found {cause}"))
        })?;
        let mut config =
            Config::from_toml(text).map_err(|problem| Error::content(path, problem))?;
        config.from = config.from.map(|from| Model::locate(&from, path));
        let table = text.parse().map_err(|problem| Error::content(path, problem))?;
        Ok(Self { path: path.into(), config, table })
    }

    /// Where it was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its settings, as they stand.
    pub fn into_config(self) -> Result<Config> {
        if self.lists_everything() { self.config.pruned() } else { Ok(self.config) }
    }

    /// The config for a run, with the algorithm and the founder that are given in place of the file's,
    /// and a note on each setting that was set aside.
    ///
    /// It fails on a setting that cannot take effect, but for the tables of other algorithms than one
    /// that was chosen by name.
    pub fn for_training(
        mut self,
        algorithm: Option<Algorithm>,
        from: Option<PathBuf>,
    ) -> Result<(Config, Vec<String>)> {
        let is_chosen = algorithm.is_some() || self.table.contains_key("algorithm");
        if let Some(algorithm) = algorithm.filter(|&chosen| chosen != self.config.algorithm) {
            if self.is_a_runs() {
                self.forget_defaults()?;
            }
            self.config.algorithm = algorithm;
        }
        self.config.from = from.or(self.config.from.take());
        let mut notes = Vec::new();
        for ignored in self.config.ignored()? {
            if self.lists_everything() || ignored.is_foreign && is_chosen {
                notes.push(format!("{}: {}", self.path.display(), ignored.message));
            } else {
                let advice =
                    if ignored.is_foreign { "; set `algorithm` to choose another" } else { "" };
                return Err(Error::content(&self.path, ignored.message + advice));
            }
        }
        Ok((self.config.pruned()?, notes))
    }

    /// The rules that it sets for a model of some world: its `[rules]` table in the arena, or the sides
    /// in its `[grid]`. It fails if it changes the rules of the other world.
    pub fn rules_for(&self, world: &World) -> Result<Option<World>> {
        let (rules, other, name) = match world {
            World::Arena(_) => {
                let rules = self.table.contains_key("rules").then(|| self.config.rules.clone());
                (rules.map(World::Arena), "grid", "in the arena")
            }
            World::Grid(board) => {
                let has_sides = self.config.grid != Default::default();
                let board = has_sides.then(|| self.config.grid.board(*board)).transpose()?;
                (board.map(World::Grid), "rules", "on the grid")
            }
        };
        let [ours, usual] =
            [self.config.without_paths(), Config::default()].map(|config| config.to_table());
        match first_difference(other, ours?.remove(other), usual?.remove(other)) {
            Some(key) if !self.lists_everything() => Err(Error::content(
                &self.path,
                format!("`{key}` has no effect, since this plays {name}"),
            )),
            _ => Ok(rules),
        }
    }

    fn lists_everything(&self) -> bool {
        self.is_a_runs() && EVERY_TABLE.iter().all(|&name| self.table.contains_key(name))
    }

    fn is_a_runs(&self) -> bool {
        let champion = self.table.get("champion");
        CHAMPION_KEYS.iter().all(|key| champion.is_some_and(|table| table.get(key).is_some()))
    }

    /// Unsets what a run filled in with its own algorithm's defaults.
    fn forget_defaults(&mut self) -> Result<()> {
        fn forget<T: PartialEq>(ours: &mut Option<T>, usual: Option<T>) {
            ours.take_if(|ours| Some(&*ours) == usual.as_ref());
        }
        let config = &mut self.config;
        let champion =
            ChampionSettings { max_episodes: config.champion.max_episodes, ..Default::default() };
        let (algorithm, classic) = (config.algorithm, config.classic.clone());
        let usual = Config { algorithm, champion, classic, ..Config::default() }.completed()?;
        forget(&mut config.population, usual.population);
        forget(&mut config.grid.width, usual.grid.width);
        forget(&mut config.grid.height, usual.grid.height);
        forget(&mut config.champion.share, usual.champion.share);
        forget(&mut config.champion.win_bonus, usual.champion.win_bonus.or(Some(0.0)));
        forget(&mut config.champion.min_episodes, usual.champion.min_episodes);
        // Before checkpoint version 4, that was `dqn`'s default.
        let most = (algorithm == Algorithm::Dqn).then_some(config.champion.max_episodes);
        forget(&mut config.champion.min_episodes, most);
        Ok(())
    }
}
