//! Settings as a user wrote them, in a file or one by one, which also shows what they chose and what they left out.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::config::{Config, Overrides};
use super::tables::{self, Operators, subtable};
use super::{files, fork, opponents};
use crate::env::NetworkSettings;
use crate::error::{Error, Result};
use crate::learn::Algorithm;
use crate::world::{AnyWorld, WorldKind};
use crate::worlds;

/// Runs of checkpoint version 3 list all of these, whether or not they apply.
const EVERY_TABLE: [&str; 10] =
    ["rules", "grid", "ga", "es", "ppo", "classic", "neat", "dqn", "champion", "resident"];
/// A run fills in all of these.
const CHAMPION_KEYS: [&str; 4] = ["growth", "share", "min_episodes", "max_episodes"];

/// Where a command's rules came from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RulesSource {
    /// A run's file, a model or a config. With none, they began as the defaults.
    pub file: Option<PathBuf>,
    /// Whether some were then [set](ConfigFile::set).
    pub is_amended: bool,
}

/// A TOML file of settings, and any keys that were set over it. The default has neither.
#[derive(Clone, Default)]
pub struct ConfigFile {
    path: Option<PathBuf>,
    file: Table,
    sets: Table,
}

impl Config {
    /// Reads and checks a TOML file.
    pub fn load(path: &Path) -> Result<Self> {
        ConfigFile::read(path)?.config()
    }
}

impl ConfigFile {
    /// The keys that choose hardware.
    pub const HARDWARE: [&str; 5] = ["backend", "threads", "adapter", "simd", "resident"];

    /// Fails on an unknown key, or a value out of range.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_with(path, |file| opponents::embed(file, |name| locate(name, path)))
    }

    /// One that a run wrote, which names no other file.
    pub(super) fn read_runs(path: &Path) -> Result<Self> {
        Self::read_with(path, |_| Ok(()))
    }

    fn read_with(path: &Path, amend: impl Fn(&mut Table) -> Result<()>) -> Result<Self> {
        let bytes = files::read_small(path, "a config", files::MAX_CONFIG_BYTES)?;
        let text = str::from_utf8(&bytes).map_err(|cause| {
            Error::content(path, format!("expected TOML, saved as UTF-8 text, but found {cause}"))
        })?;
        let file = text.parse().map_err(Error::foreign).and_then(|mut file| {
            amend(&mut file)?;
            Config::from_parsed(text, file.clone()).map(|_| file)
        });
        Ok(Self {
            path: Some(path.into()),
            file: file.map_err(|problem| Error::content(path, problem))?,
            sets: Table::new(),
        })
    }

    /// Sets some keys, each given as `KEY=VALUE`. A key is dotted, a value is TOML, and a bare word is a string.
    pub fn set(&mut self, assignments: impl IntoIterator<Item: AsRef<str>>) -> Result<()> {
        for assignment in assignments {
            tables::assign(&mut self.sets, assignment.as_ref())?;
        }
        self.set_table(Table::new())
            .map_err(|problem| Error::Invalid(format!("in `--set`: {problem}")))
    }

    /// The same, for keys that are given as a table.
    pub fn set_table(&mut self, keys: Table) -> Result<()> {
        tables::merge(&mut self.sets, keys, Operators::Amend);
        opponents::embed(&mut self.sets, Path::to_owned)?;
        self.config().map(drop)
    }

    /// Sets [`Config::fork`].
    pub fn fork(&mut self, parent: &Path) -> Result<()> {
        let name =
            parent.to_str().ok_or_else(|| Error::content(parent, "expected a path in UTF-8"))?;
        self.set_table(Table::from_iter([("fork".into(), name.into())]))
    }

    /// Its settings, as they stand.
    pub fn config(&self) -> Result<Config> {
        let config = self.unpruned()?;
        if self.lists_everything() { config.pruned() } else { Ok(config) }
    }

    /// Whether a world's opponents were given, in the file or one by one.
    pub fn names_opponents(&self, kind: WorldKind) -> bool {
        let is_given = |key| {
            [&self.file, &self.sets].iter().any(|all| subtable(all, kind.table).contains_key(key))
        };
        kind.opponent_rule.is_some_and(is_given)
    }

    /// Whether any of a world's rules were given, in the file or one by one.
    pub fn gives_rules(&self, kind: WorldKind) -> bool {
        self.file.contains_key(kind.table) || self.sets.contains_key(kind.table)
    }

    /// The world that was set by name, if any.
    pub fn chosen_world(&self) -> Result<Option<WorldKind>> {
        self.sets.get("world").and_then(Value::as_str).map(worlds::named).transpose()
    }

    /// A world under its defaults, and the rules and the network that were set.
    pub fn set_rules(&self, kind: WorldKind) -> Result<AnyWorld> {
        let mut rules = subtable(&self.sets, kind.table);
        let network = NetworkSettings::TABLE;
        rules.insert(network.into(), subtable(&self.sets, network).into());
        kind.world(rules, "")
    }

    /// The config for a run, with the algorithm and the founder that are given in place of its own,
    /// and a note on each setting that was set aside.
    ///
    /// It fails on a setting that cannot take effect, but for a file's tables for other algorithms than
    /// one that was chosen by name.
    pub fn for_training(
        mut self,
        algorithm: Option<Algorithm>,
        from: Option<PathBuf>,
    ) -> Result<(Config, Vec<String>)> {
        if let Some(algorithm) = algorithm {
            self.sets.insert("algorithm".into(), algorithm.to_string().into());
        }
        if let Some(parent) = self.unpruned()?.fork {
            let mut inherited = fork::inherited(&parent)?;
            tables::merge(&mut inherited, std::mem::take(&mut self.file), Operators::Replace);
            self.file = inherited;
        }
        let is_chosen = self.sets.contains_key("algorithm") || self.file.contains_key("algorithm");
        let (lists_everything, changes) = (self.lists_everything(), |key| {
            self.sets.get(key).is_some_and(|set| Some(set) != self.file.get(key))
        });
        if self.is_a_runs() && (changes("algorithm") || changes("world")) {
            self.forget_defaults()?;
        }
        let mut config = self.unpruned()?;
        config.from = from.or(config.from);
        config.algorithm.check(&config.world()?)?;
        let mut notes = Vec::new();
        for ignored in config.ignored()? {
            let advice =
                if ignored.is_foreign { "; set `algorithm` to choose another" } else { "" };
            match self.path.as_ref().filter(|_| !self.sets.contains_key(&ignored.table)) {
                Some(path) if lists_everything || ignored.is_foreign && is_chosen => {
                    notes.push(format!("{}: {}", path.display(), ignored.message));
                }
                Some(path) => return Err(Error::content(path, ignored.message + advice)),
                None => return Err(Error::Invalid(ignored.message + advice)),
            }
        }
        Ok((config.pruned()?, notes))
    }

    /// The keys that were set, for a run that is resumed. It fails on any but its budget and its hardware.
    pub fn for_resuming(&self) -> Result<Overrides> {
        self.allow_only(
            &[&Self::HARDWARE[..], &["steps", "time", "target"]].concat(),
            "a run keeps the settings that it began with; `--fork` goes on with others",
        )?;
        let (config, is_set) = (self.config()?, |key| self.sets.contains_key(key));
        let Config { steps, time, target, threads, adapter, simd, .. } = config;
        let (backend, resident) = (
            is_set("backend").then_some(config.backend),
            is_set("resident").then_some(config.resident),
        );
        Ok(Overrides { steps, time, target, backend, threads, adapter, simd, resident })
    }

    /// The rules for a model that has some of its own, and where they then came from.
    ///
    /// A file's table takes the place of the model's rules, but for those that have no fixed default.
    /// It fails if it changes another world, or if any key was set but its rules and `other_keys`.
    pub fn for_playing(
        &self,
        own: &AnyWorld,
        source: Option<PathBuf>,
        other_keys: &[&str],
    ) -> Result<(AnyWorld, RulesSource)> {
        let kind = own.kind();
        let reason = format!("this command plays in the {} world, and trains nothing", kind.name);
        self.allow_only(&[&["world", kind.table], other_keys].concat(), &reason)?;
        if let Some(chosen) = self.chosen_world()?.filter(|chosen| chosen.name != kind.name) {
            return Err(Error::Invalid(format!(
                "the model plays in the {} world, and not in the {}",
                kind.name, chosen.name
            )));
        }
        let (mut rules, mut source) =
            (Table::new(), RulesSource { file: source, is_amended: false });
        if let Some(path) = &self.path {
            self.refuse_other_worlds(kind, path, &reason)?;
            let (common, fixed) = (own.common_rules(), kind.fixed_defaults()?);
            let mut given = subtable(&self.file, kind.table);
            given.retain(|key, _| common.contains_key(key) || !own.rules().contains_key(key));
            if self.file.contains_key(kind.table) && given.len() + fixed.len() > 0 {
                (rules, source.file) =
                    (fixed.into_iter().chain(given).collect(), Some(path.clone()));
            }
        }
        source.is_amended = self.sets.contains_key(kind.table);
        rules.extend(subtable(&self.sets, kind.table));
        Ok((own.with_rules(rules)?, source))
    }

    fn unpruned(&self) -> Result<Config> {
        let mut config = Config::layered(self.file.clone(), self.sets.clone())?;
        for (key, start) in [("from", &mut config.from), ("fork", &mut config.fork)] {
            if let (Some(start), Some(path), false) =
                (start, &self.path, self.sets.contains_key(key))
            {
                *start = locate(start, path);
            }
        }
        Ok(config)
    }

    fn allow_only(&self, keys: &[&str], reason: &str) -> Result<()> {
        match self.sets.keys().find(|key| !keys.contains(&key.as_str())) {
            Some(key) => Err(Error::Invalid(format!("`{key}` cannot be set, since {reason}"))),
            None => Ok(()),
        }
    }

    fn refuse_other_worlds(&self, ours: WorldKind, path: &Path, reason: &str) -> Result<()> {
        let mut given = Config::layered(self.file.clone(), Table::new())?.to_table()?;
        for other in worlds::all()
            .into_iter()
            .filter(|other| other.name != ours.name && !self.lists_everything())
        {
            let mut usual =
                Table::from_iter([(other.table.into(), other.fixed_defaults()?.into())]);
            if let Some(key) = tables::first_difference(other.table, &mut given, &mut usual) {
                return Err(Error::content(path, format!("`{key}` has no effect, since {reason}")));
            }
        }
        Ok(())
    }

    fn lists_everything(&self) -> bool {
        self.is_a_runs() && EVERY_TABLE.iter().all(|&name| self.file.contains_key(name))
    }

    fn is_a_runs(&self) -> bool {
        let champion = subtable(&self.file, "champion");
        CHAMPION_KEYS.iter().all(|&key| champion.contains_key(key))
    }

    /// Unsets what a run filled in with the defaults of its own algorithm and world.
    fn forget_defaults(&mut self) -> Result<()> {
        let run = Config::layered(self.file.clone(), Table::new())?;
        let (world, most) = (run.world()?, run.champion.max_episodes);
        let mut plain =
            Config { algorithm: run.algorithm, world: run.world.clone(), ..Config::default() };
        (plain.classic, plain.champion.max_episodes) = (run.classic.clone(), most);
        let mut usual = plain.completed()?.to_table()?;
        let rules = world.rules().keys().map(|key| format!("{}.{key}", world.kind().table));
        let others =
            ["population", "champion.share", "champion.min_episodes", "champion.win_bonus"];
        let (mut ours, old_default) = (
            run.to_table()?,
            run.algorithm == Algorithm::Dqn && run.champion.min_episodes == Some(most),
        );
        for path in rules.chain(others.map(String::from)) {
            // In checkpoint version 3, `dqn`'s default was the most.
            if tables::first_difference(&path, &mut ours, &mut usual).is_none()
                || old_default && path == others[2]
            {
                tables::remove(&mut self.file, &path);
            }
        }
        if world.kind().name == worlds::default_for(&run.algorithm.to_string()).name {
            self.file.remove("world");
        }
        let own = run.algorithm.to_string();
        if tables::first_difference(&own, &mut ours, &mut run.defaults()?).is_none() {
            self.file.remove(&own);
        }
        Ok(())
    }
}

/// What a config file means by a model's name: a path from its own folder, or a built-in model.
fn locate(name: &Path, config: &Path) -> PathBuf {
    let beside = config.with_file_name("").join(name);
    let is_built_in =
        worlds::all().into_iter().flat_map(WorldKind::model_names).any(|known| *name == *known);
    if is_built_in && !beside.exists() { name.into() } else { beside }
}
