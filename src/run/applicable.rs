//! Which of a config's settings can take effect, and what the others default to.

use clap::ValueEnum;
use rand::TryRng;
use toml::Table;

use super::budget::Steps;
use super::config::Config;
use super::layout::{FORK, FOUNDER, plain_name};
use super::tables::{self, Operators};
use crate::backend::Demand;
use crate::env::{Actions, NetworkSettings};
use crate::error::{Error, Result};
use crate::learn::{Algorithm, Candidates};
use crate::policy::{Policy, PolicyKind};
use crate::worlds;

/// A table or a key that cannot take effect.
struct Unusable {
    /// Dotted, if it is a key in a table.
    path: String,
    reason: String,
    /// Whether it is another algorithm's table.
    is_foreign: bool,
}

/// A setting that cannot take effect, and that differs from its default.
pub struct Ignored {
    /// Names it, and says why.
    pub message: String,
    /// The table that holds it.
    pub table: String,
    pub is_foreign: bool,
}

impl Config {
    /// Every setting that applies to its algorithm and its world, as TOML.
    pub fn to_toml(&self) -> Result<String> {
        toml::to_string(&self.applicable()?).map_err(Error::foreign)
    }

    /// Fills in the defaults, so that the config says all that decides the run. Refuses a setting that
    /// cannot take effect, unless it is another algorithm's.
    pub(super) fn completed(self) -> Result<Self> {
        self.validate()?;
        self.algorithm.check(&self.world()?)?;
        self.own_fitness()?;
        if let Some(ignored) = self.ignored()?.into_iter().find(|ignored| !ignored.is_foreign) {
            return Err(Error::Invalid(ignored.message));
        }
        let mut config = self.pruned()?.with_whole_world()?;
        let (traits, spec) = (config.algorithm.traits(), config.world()?.spec());
        config.population = Some(config.population());
        let win_bonus = (spec.can_win && config.fitness.is_empty()).then_some(spec.win_bonus);
        config.champion.complete(traits.candidates, win_bonus);
        if config.time.is_none() && config.steps.is_none() {
            config.steps = Some(Steps(config.worlds_count("steps").unwrap_or(traits.steps)));
        }
        if config.seed.is_none() {
            let random = rand::rngs::SysRng.try_next_u32();
            config.seed = Some(
                random
                    .map_err(|cause| Error::Invalid(format!("cannot draw a seed: {cause}")))?
                    .into(),
            );
        }
        config.validate().map(|()| config)
    }

    /// Takes whatever it leaves unsaid of its networks from a founder, if that is not the default.
    pub(super) fn inherit_topology(&mut self, founder: &Policy) {
        if let Ok(usual) = self.plain_world()
            && let own = usual.suited_to(founder)
            && own != usual
            && self.algorithm.kind() == PolicyKind::Bytes
        {
            self.network = self.network.clone().or(own.spec().topology.into());
        }
    }

    /// The same, with its world named and each of that one's rules given.
    pub(super) fn with_whole_world(&self) -> Result<Self> {
        let world = self.world()?;
        let whole = [
            ("world".into(), world.kind().name.into()),
            (world.kind().table.into(), world.rules().clone().into()),
        ];
        self.edited(|config| {
            let mut table = config.to_table()?;
            tables::merge(&mut table, Table::from_iter(whole), Operators::Replace);
            Ok(table)
        })
    }

    /// The same, with whatever does not apply at its default.
    pub(super) fn pruned(&self) -> Result<Self> {
        self.edited(Self::applicable)
    }

    /// The same, with the run's own copy of what it starts from in place of the user's.
    pub(super) fn without_paths(&self) -> Result<Self> {
        let own = plain_name(FOUNDER, self.algorithm.kind(), &self.world()?.spec());
        let (from, fork) =
            (self.from.as_ref().map(|_| own.into()), self.fork.as_ref().map(|_| FORK.into()));
        Ok(Self { from, fork, ..self.clone() })
    }

    /// One that a run has saved. Those of checkpoint version 3 list every setting, name no world, and say where their founder was.
    pub(super) fn from_checkpoint(text: &str) -> Result<Self> {
        Self::from_toml(text)?.without_paths()?.pruned()?.with_whole_world()
    }

    /// What it sets in vain.
    pub(super) fn ignored(&self) -> Result<Vec<Ignored>> {
        let (mut ours, mut usual) = (self.without_paths()?.to_table()?, self.defaults()?);
        for kind in worlds::all() {
            usual.entry(kind.table).or_insert(kind.fixed_defaults()?.into());
        }
        let ignored = |Unusable { path, reason, is_foreign }| {
            let key = tables::first_difference(&path, &mut ours, &mut usual)?;
            let table = path.split('.').next().unwrap_or_default().into();
            Some(Ignored {
                table,
                message: format!("`{key}` has no effect, since {reason}"),
                is_foreign,
            })
        };
        Ok(self.unusable()?.into_iter().filter_map(ignored).collect())
    }

    /// The config of a table that is made from this one. Paths and budgets are spared the trip through TOML.
    fn edited(&self, table: impl FnOnce(&Self) -> Result<Table>) -> Result<Self> {
        let edited = Self::layered(table(&self.without_paths()?)?, Table::new())?;
        Ok(Self { from: self.from.clone(), fork: self.fork.clone(), steps: self.steps, ..edited })
    }

    /// The settings that apply, as a table.
    pub(super) fn applicable(&self) -> Result<Table> {
        let mut table = self.to_table()?;
        self.unusable()?.iter().for_each(|unusable| _ = tables::remove(&mut table, &unusable.path));
        table.retain(|name, keys| {
            ![NetworkSettings::TABLE, "fitness"].contains(&name) || *keys != Table::new().into()
        });
        Ok(table)
    }

    fn unusable(&self) -> Result<Vec<Unusable>> {
        let (algorithm, world, mut all) = (self.algorithm, self.world()?, Vec::new());
        let (traits, spec, name) = (algorithm.traits(), world.spec(), world.kind().name);
        let mut add = |is_unusable: bool, path: &str, reason: &str| {
            if is_unusable {
                let is_foreign = Algorithm::from_str(path, false).is_ok();
                all.push(Unusable {
                    path: path.into(),
                    reason: format!("`{algorithm}` {reason}"),
                    is_foreign,
                });
            }
        };
        for &other in Algorithm::value_variants() {
            add(other != algorithm, &other.to_string(), "is the algorithm");
        }
        let here = format!("plays in the {name} world");
        for other in worlds::all() {
            add(other.name != name, other.table, &here);
        }
        add(!spec.can_win, "champion.win_bonus", &format!("{here}, which has no wins"));
        add(!self.fitness.is_empty(), "champion.win_bonus", "follows `fitness` here");
        let makes_bytes = traits.kind == PolicyKind::Bytes;
        for key in ["network.hidden", "network.memory"] {
            add(!makes_bytes, key, "makes no networks of bytes");
        }
        add(!traits.follows_fitness, "fitness", "learns from rewards");
        add(
            traits.candidates == Candidates::Average,
            "champion.candidates",
            "has only one candidate",
        );
        let shares_envs = matches!((traits.demand)(1), Demand::SharedEnvs(_));
        let is_on_cpu = !world.uses_gpus() || !makes_bytes;
        add(is_on_cpu || shares_envs, "resident", "cannot run on `gpu-resident` here");
        add(
            self.from.is_some() || self.fork.is_some(),
            &format!("{algorithm}.initial_sigma"),
            "starts from no random networks here",
        );
        add(
            spec.byte_symmetry().is_none(),
            &format!("{algorithm}.symmetric"),
            &match spec.symmetry {
                Some(_) => "has a network with memory, or widths that cannot be symmetric".into(),
                None => format!("{here}, with no symmetry"),
            },
        );
        let turns_actions = spec.symmetry.is_some() && matches!(spec.actions, Actions::Discrete(_));
        add(
            !turns_actions,
            &format!("{algorithm}.symmetry"),
            &format!("{here}, with no symmetry of discrete actions"),
        );
        Ok(all)
    }
}
