//! Every setting of a run, as a TOML file holds it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use toml::Table;

use super::budget::{Steps, TimeLimit};
use super::champion::ChampionSettings;
use super::tables::{self, Operators};
use crate::backend::{BackendKind, BackendOptions, Cluster, Demand, ResidentTuning, SimdLevel};
use crate::env::{Fitness, FitnessSettings, NetworkSettings, Topology};
use crate::error::{Error, Result, check_range};
use crate::learn::{
    Algorithm, ClassicSettings, DqnSettings, EsSettings, GaSettings, NeatSettings, PpoSettings,
    QLearningSettings, Tables,
};
use crate::world::{AnyWorld, WorldKind};
use crate::worlds;

const MAX_POPULATION: usize = 1 << 24;

/// What to train, for how long and on what. Whatever is `None` gets a default when a run starts.
///
/// Some worlds have defaults of their own for a learner's table. [`Config::from_toml`] fills those in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// How to breed.
    pub algorithm: Algorithm,
    /// Where to play, by [name](crate::worlds::named). The default follows the algorithm.
    pub world: Option<String>,
    /// Policies in a generation, or environments at play.
    #[serde(deserialize_with = "super::budget::deserialize_count")]
    pub population: Option<usize>,
    /// A [model](super::Model::load) to start from, in place of random ones. In a file, the path is
    /// relative to that file.
    pub from: Option<PathBuf>,
    /// A run to go on from, with its whole population or optimiser: its folder or its checkpoint. It must
    /// have the same algorithm, world and network. In a file, the path is relative to that file.
    pub fork: Option<PathBuf>,
    /// Decides everything that is random. The default is itself random.
    pub seed: Option<u64>,
    /// The run ends with the generation in which its total reaches this.
    pub steps: Option<Steps>,
    /// Each `train` stops after this long. With a time and no `steps`, only the clock stops the run.
    pub time: Option<TimeLimit>,
    /// The run ends sooner, once its champion's mean result is at least this.
    pub target: Option<f64>,
    /// See [`BackendOptions::backend`].
    pub backend: BackendKind,
    /// See [`BackendOptions::threads`].
    pub threads: Option<usize>,
    /// See [`BackendOptions::adapter`].
    pub adapter: Option<String>,
    /// See [`BackendOptions::simd`].
    pub simd: Option<SimdLevel>,
    /// The arena.
    pub rules: crate::arena::Rules,
    /// The grid.
    pub grid: crate::grid::GridRules,
    /// The tank duel.
    pub tank: crate::tank::TankRules,
    /// The virus game.
    pub virus: crate::virus::VirusRules,
    /// The tables of any other worlds, by name.
    #[serde(skip)]
    pub other_worlds: Table,
    /// The shape of the networks of bytes.
    pub network: NetworkSettings,
    /// What to breed for, if not for the world's own fitness.
    pub fitness: FitnessSettings,
    /// Used if the algorithm is `ga`.
    pub ga: GaSettings,
    /// Used if the algorithm is `es`.
    pub es: EsSettings,
    /// Used if the algorithm is `ppo`.
    pub ppo: PpoSettings,
    /// Used if the algorithm is `classic`.
    pub classic: ClassicSettings,
    /// Used if the algorithm is `neat`.
    pub neat: NeatSettings,
    /// Used if the algorithm is `dqn`.
    pub dqn: DqnSettings,
    /// Used if the algorithm is `q-learning`.
    #[serde(rename = "q-learning")]
    pub q_learning: QLearningSettings,
    /// How the champion is chosen.
    pub champion: ChampionSettings,
    /// See [`BackendOptions::resident`].
    pub resident: ResidentTuning,
}

/// The settings that may change in the life of a run, since they change nothing that it breeds.
/// Each replaces its namesake in a [`Config`], unless it is `None`.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "each is its namesake in `Config`")]
pub struct Overrides {
    pub steps: Option<Steps>,
    pub time: Option<TimeLimit>,
    pub target: Option<f64>,
    pub backend: Option<BackendKind>,
    pub threads: Option<usize>,
    pub adapter: Option<String>,
    pub simd: Option<SimdLevel>,
    pub resident: Option<ResidentTuning>,
}

impl Overrides {
    /// These, and others where these have none.
    pub fn or(self, other: Self) -> Self {
        Self {
            steps: self.steps.or(other.steps),
            time: self.time.or(other.time),
            target: self.target.or(other.target),
            backend: self.backend.or(other.backend),
            threads: self.threads.or(other.threads),
            adapter: self.adapter.or(other.adapter),
            simd: self.simd.or(other.simd),
            resident: self.resident.or(other.resident),
        }
    }
}

impl Config {
    /// Parses and checks TOML. It reads no file, so a model as an opponent needs a [`ConfigFile`](super::ConfigFile).
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::from_parsed(text, text.parse().map_err(Error::foreign)?)
    }

    pub(super) fn from_parsed(text: &str, table: Table) -> Result<Self> {
        Self::layered(table, Table::new()).map_err(|error| {
            // Only the text knows a key's line.
            let located = toml::from_str::<Self>(text).err();
            located
                .filter(|located| error.to_string().starts_with(located.message()))
                .map_or(error, Error::foreign)
        })
    }

    /// The defaults, under the keys of a file, under those that were set one by one. It is checked.
    pub(super) fn layered(file: Table, sets: Table) -> Result<Self> {
        let over = |mut all: Table| {
            tables::merge(&mut all, file.clone(), Operators::Replace);
            tables::merge(&mut all, sets.clone(), Operators::Amend);
            Self::of_table(all)
        };
        let config = over(Self::default().to_table()?)?;
        config.validate()?;
        let config = over(config.defaults()?)?;
        config.validate().map(|()| config)
    }

    fn of_table(mut table: Table) -> Result<Self> {
        let typed = Self::default().to_table()?;
        let others = worlds::all().into_iter().filter(|kind| !typed.contains_key(kind.table));
        let other_worlds = others
            .filter_map(|kind| Some((kind.table.into(), table.remove(kind.table)?)))
            .collect();
        Ok(Self { other_worlds, ..table.try_into().map_err(Error::foreign)? })
    }

    pub(super) fn to_table(&self) -> Result<Table> {
        let mut table = Table::try_from(self)
            .map_err(|cause| Error::Invalid(format!("cannot write the config: {cause}")))?;
        table.extend(self.other_worlds.clone());
        Ok(table)
    }

    /// The default of every setting, for its algorithm in its world.
    pub(super) fn defaults(&self) -> Result<Table> {
        let (mut all, mut own) = (Self::default().to_table()?, self.worlds_defaults()?);
        own.retain(|key, _| !matches!(key, "population" | "steps"));
        tables::merge(
            &mut all,
            Table::from_iter([(self.algorithm.to_string(), own.into())]),
            Operators::Replace,
        );
        Ok(all)
    }

    /// What its world prefers for its algorithm.
    fn worlds_defaults(&self) -> Result<Table> {
        let all = self.plain_world()?.learner_defaults().parse().map_err(Error::foreign)?;
        Ok(tables::subtable(&all, &self.algorithm.to_string()))
    }

    /// The default of `population` or `steps`, if its world has one.
    pub(super) fn worlds_count(&self, key: &str) -> Option<u64> {
        self.worlds_defaults().ok()?.get(key)?.as_integer()?.try_into().ok()
    }

    /// The world that it plays in, under its rules.
    pub fn world(&self) -> Result<AnyWorld> {
        let world = self.plain_world()?;
        world.with_topology(world.spec().topology.with(&self.network)?)
    }

    /// The same, with its default networks.
    pub(super) fn plain_world(&self) -> Result<AnyWorld> {
        let implied = || Ok(worlds::default_for(&self.algorithm.to_string()));
        self.rules_of(self.world.as_deref().map_or_else(implied, worlds::named)?)
    }

    /// The fitness that it sets, if any.
    pub(super) fn own_fitness(&self) -> Result<Option<Fitness>> {
        Fitness::new(&self.fitness, &self.world()?.spec())
    }

    fn rules_of(&self, kind: WorldKind) -> Result<AnyWorld> {
        // These may be more than TOML can hold.
        let plain = Self {
            from: None,
            fork: None,
            seed: None,
            steps: None,
            population: None,
            threads: None,
            network: NetworkSettings::default(),
            ..self.clone()
        };
        kind.world(tables::subtable(&plain.to_table()?, kind.table), &self.algorithm.to_string())
    }

    /// Each learner's table.
    pub(super) fn tables(&self) -> Tables {
        let Self { ga, es, ppo, classic, neat, dqn, q_learning, .. } = self.clone();
        Tables { ga, es, ppo, classic, neat, dqn, q_learning }
    }

    /// Refuses any setting that is out of range.
    pub fn validate(&self) -> Result<()> {
        check_range("population", self.population.unwrap_or(1), 1..=MAX_POPULATION)?;
        check_range("steps", self.steps.map_or(1, |steps| steps.0), 1..=Steps::MAX.0)?;
        // TOML's integers are signed.
        check_range("seed", self.seed.unwrap_or(0), 0..=i64::MAX as u64)?;
        check_range("target", self.target.unwrap_or(0.0), -1e9..=1e9)?;
        if self.from.is_some() && self.fork.is_some() {
            return Err(Error::Invalid(
                "a run starts either `from` a model or as a `fork`, and not both".into(),
            ));
        }
        self.backend_options().validate()?;
        self.tables().validate()?;
        self.champion.validate()?;
        // The rest of `network`, and `fitness`, wait until the world is certain.
        Topology::of(&[Topology::MAX_WIDTH]).with(&self.network)?;
        self.world.as_deref().map(worlds::named).transpose()?;
        if let Some((name, _)) = self.other_worlds.iter().find(|(_, rules)| !rules.is_table()) {
            return Err(Error::Invalid(format!("expected `{name}` to be a table")));
        }
        worlds::all().into_iter().try_for_each(|kind| self.rules_of(kind).map(drop))
    }

    /// Refuses an algorithm whose work the ranks of a cluster cannot share.
    pub fn validate_for(&self, cluster: Cluster) -> Result<()> {
        if cluster.ranks() > 1 && !matches!(self.demand(1), Demand::Episodes(_)) {
            return Err(Error::Invalid(format!(
                "ranks share out solo episodes, so `{}` cannot run on several; use `ga`, `es` or `neat`",
                self.algorithm
            )));
        }
        Ok(())
    }

    /// Replaces the settings that are given. A backend that is not a GPU's forgets the adapter.
    pub fn apply(&mut self, overrides: &Overrides) {
        match overrides.backend {
            Some(backend @ (BackendKind::Auto | BackendKind::Cpu)) => {
                (self.backend, self.adapter) = (backend, None)
            }
            Some(backend) => self.backend = backend,
            None if overrides.adapter.is_some() && self.backend == BackendKind::Cpu => {
                self.backend = BackendKind::Gpu
            }
            None => {}
        }
        self.steps = overrides.steps.or(self.steps);
        self.time = overrides.time.or(self.time);
        self.target = overrides.target.or(self.target);
        self.threads = overrides.threads.or(self.threads);
        self.adapter = overrides.adapter.clone().or(self.adapter.take());
        self.simd = overrides.simd.or(self.simd);
        self.resident = overrides.resident.unwrap_or(self.resident);
    }

    /// The settings that choose the hardware.
    pub fn backend_options(&self) -> BackendOptions {
        BackendOptions {
            backend: self.backend,
            threads: self.threads,
            adapter: self.adapter.clone(),
            simd: self.simd,
            resident: self.resident,
            gpu_turn: 0,
        }
    }

    /// What the run needs of a backend, if this many ranks share it.
    pub(super) fn demand(&self, ranks: usize) -> Demand {
        (self.algorithm.traits().demand)(self.population().div_ceil(ranks))
    }

    /// The population, by default its world's or its algorithm's, and in whole pairs for `es` or arenas for `classic`.
    pub fn population(&self) -> usize {
        let usual = || {
            self.worlds_count("population")
                .map_or(self.algorithm.traits().population, |count| count as usize)
        };
        self.algorithm.round_up(self.population.unwrap_or_else(usual), &self.tables())
    }

    /// The same with no budget, on the default hardware. What is left decides what it breeds.
    pub(super) fn essentials(&self) -> Self {
        let Self { steps, time, target, backend, threads, adapter, simd, resident, .. } =
            Self::default();
        Self { steps, time, target, backend, threads, adapter, simd, resident, ..self.clone() }
    }

    /// Whether two configs differ only in their budgets, their hardware and where their start is kept.
    pub(super) fn breeds_as(&self, other: &Self) -> bool {
        other.essentials()
            == Self { from: other.from.clone(), fork: other.fork.clone(), ..self.essentials() }
    }
}
