//! Every setting of a run, as a TOML file holds it.

use std::path::{Path, PathBuf};

use rand::TryRng;
use serde::{Deserialize, Serialize};

use super::budget::{Steps, TimeLimit};
use super::champion::ChampionSettings;
use super::config_file::ConfigFile;
use super::model::Model;
use super::outputs::{FOUNDER, model_name};
use crate::agent::Agent;
use crate::arena::Rules;
use crate::backend::{BackendKind, BackendOptions, Cluster, Demand, ResidentTuning, SimdLevel};
use crate::error::{Error, Result, check_range};
use crate::grid::{Board, Variant};
use crate::learn::{
    Algorithm, ClassicSettings, DqnSettings, EsSettings, GaSettings, NeatSettings, PpoSettings,
};
use crate::world::World;

const MAX_POPULATION: usize = 1 << 24;

/// What to train, for how long and on what. Whatever is `None` gets a default when a run starts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// How to breed.
    pub algorithm: Algorithm,
    /// Snakes in a generation.
    #[serde(deserialize_with = "super::budget::deserialize_count")]
    pub population: Option<usize>,
    /// A [model](super::Model::load) to start from, in place of random snakes. In a file, the path is
    /// relative to that file.
    pub from: Option<PathBuf>,
    /// Decides everything that is random. The default is itself random.
    pub seed: Option<u64>,
    /// The run ends with the generation in which its total reaches this.
    pub steps: Option<Steps>,
    /// Each sitting stops after this long. With a time and no `steps`, only the clock stops the run.
    pub time: Option<TimeLimit>,
    /// See [`BackendOptions::backend`].
    pub backend: BackendKind,
    /// See [`BackendOptions::threads`].
    pub threads: Option<usize>,
    /// See [`BackendOptions::adapter`].
    pub adapter: Option<String>,
    /// See [`BackendOptions::simd`].
    pub simd: Option<SimdLevel>,
    /// The arena.
    pub rules: Rules,
    /// The grid.
    pub grid: GridSettings,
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
    /// How the champion is chosen.
    pub champion: ChampionSettings,
    /// See [`BackendOptions::resident`].
    pub resident: ResidentTuning,
}

/// The size of the grid's board. A side that is `None` is the algorithm's or the model's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GridSettings {
    /// Columns.
    pub width: Option<u32>,
    /// Rows.
    pub height: Option<u32>,
}

impl GridSettings {
    pub(super) fn board(self, usual: Board) -> Result<Board> {
        Board::new(
            self.width.unwrap_or(usual.width() as u32),
            self.height.unwrap_or(usual.height() as u32),
        )
    }
}

/// The settings that may change in the life of a run, since they change nothing that it breeds.
/// Each replaces its namesake in a [`Config`], unless it is `None`.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "each is its namesake in `Config`")]
pub struct Overrides {
    pub steps: Option<Steps>,
    pub time: Option<TimeLimit>,
    pub backend: Option<BackendKind>,
    pub threads: Option<usize>,
    pub adapter: Option<String>,
    pub simd: Option<SimdLevel>,
}

impl Config {
    /// Reads and checks a TOML file.
    pub fn load(path: &Path) -> Result<Self> {
        ConfigFile::read(path)?.into_config()
    }

    /// The same, with the world for a model that has one of its own. That holds unless the file
    /// [sets other rules](ConfigFile::rules_for).
    pub fn load_for(path: &Path, world: World) -> Result<(Self, World)> {
        let file = ConfigFile::read(path)?;
        let world = file.rules_for(&world)?.unwrap_or(world);
        Ok((file.into_config()?, world))
    }

    /// One that was saved before version 4 lists every setting, and says where its founder was.
    pub(super) fn from_checkpoint(text: &str) -> Result<Self> {
        Self::from_toml(text)?.without_paths().pruned()
    }

    /// The same, with the run's own copy of the founder in place of the user's.
    pub(super) fn without_paths(&self) -> Self {
        Self { from: self.from.as_ref().map(|_| model_name(FOUNDER, self).into()), ..self.clone() }
    }

    /// The world that its algorithm plays in.
    pub fn world(&self) -> Result<World> {
        match self.algorithm.variant() {
            Some(variant) => self.grid.board(variant.board()).map(World::Grid),
            None => Ok(World::Arena(self.rules.clone())),
        }
    }

    /// Parses and checks TOML.
    pub fn from_toml(text: &str) -> Result<Self> {
        let config: Self = toml::from_str(text)
            .map_err(|error| Error::Invalid(error.to_string().trim_end().into()))?;
        config.validate()?;
        Ok(config)
    }

    /// Every setting that applies to its algorithm, as TOML.
    pub fn to_toml(&self) -> Result<String> {
        toml::to_string(&self.applicable()?)
            .map_err(|error| Error::Invalid(format!("cannot write the config: {error}")))
    }

    /// Refuses any setting that is out of range.
    pub fn validate(&self) -> Result<()> {
        check_range("population", self.population.unwrap_or(1), 1..=MAX_POPULATION)?;
        check_range("steps", self.steps.map_or(1, |steps| steps.0), 1..=Steps::MAX.0)?;
        // TOML's integers are signed.
        check_range("seed", self.seed.unwrap_or(0), 0..=i64::MAX as u64)?;
        self.backend_options().validate()?;
        self.rules.validate()?;
        self.ga.validate()?;
        self.es.validate()?;
        self.ppo.validate()?;
        self.classic.validate()?;
        self.grid.board(Variant::Neat.board())?;
        self.neat.validate()?;
        self.dqn.validate()?;
        self.champion.validate()
    }

    /// Refuses an algorithm whose work the ranks of a cluster cannot share.
    pub fn validate_for(&self, cluster: Cluster) -> Result<()> {
        if cluster.ranks() > 1 && !self.algorithm.plays_episodes() {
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
        self.threads = overrides.threads.or(self.threads);
        self.adapter = overrides.adapter.clone().or(self.adapter.take());
        self.simd = overrides.simd.or(self.simd);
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
        match self.algorithm {
            Algorithm::Ppo => Demand::LoneArenas(self.population()),
            Algorithm::Classic | Algorithm::Dqn => Demand::Arenas(self.population()),
            Algorithm::Ga | Algorithm::Es | Algorithm::Neat => {
                Demand::Episodes(self.population().div_ceil(ranks))
            }
        }
    }

    /// The population, by default the algorithm's own, and in whole pairs for `es` or arenas for `classic`.
    pub fn population(&self) -> usize {
        match self.algorithm {
            Algorithm::Ga => self.population.unwrap_or(512),
            Algorithm::Es => self.population.unwrap_or(80).next_multiple_of(2),
            Algorithm::Ppo => self.population.unwrap_or(256),
            Algorithm::Neat => self.population.unwrap_or(64),
            Algorithm::Dqn => self.population.unwrap_or(256),
            Algorithm::Classic => {
                self.population.unwrap_or(1).next_multiple_of(self.classic.snakes_per_arena.max(1))
            }
        }
    }

    /// Loads the snake that [`Self::from`] names.
    pub(super) fn founder(&self) -> Result<Option<Agent>> {
        let Some(path) = &self.from else { return Ok(None) };
        let agent = Model::load(path)?.agent();
        let [expected, found] =
            [self.algorithm.format(), agent.format()].map(|format| format.extension());
        if expected != found {
            return Err(Error::content(
                path,
                format!(
                    "expected a .{expected} model for `{}` to start from, found a .{found} one",
                    self.algorithm
                ),
            ));
        }
        let is_symmetric = match self.algorithm {
            Algorithm::Ga => self.ga.symmetric,
            Algorithm::Classic => self.classic.symmetric,
            _ => false,
        };
        if is_symmetric && agent.brain().is_some_and(|brain| !brain.genome().is_symmetric()) {
            let problem = format!(
                "it is not symmetric, so `{}.symmetric` would discard half of it",
                self.algorithm
            );
            return Err(Error::content(path, problem));
        }
        Ok(Some(agent))
    }

    /// Fills in the defaults, so that the config says all that decides the run. Refuses a setting that
    /// cannot take effect, unless it is another algorithm's.
    pub(super) fn completed(mut self) -> Result<Self> {
        self.validate()?;
        if let Some(ignored) = self.ignored()?.into_iter().find(|ignored| !ignored.is_foreign) {
            return Err(Error::Invalid(ignored.message));
        }
        self = self.pruned()?;
        // About a minute's worth.
        let steps = match self.algorithm {
            Algorithm::Ga | Algorithm::Es => 500_000_000,
            Algorithm::Ppo | Algorithm::Neat | Algorithm::Dqn => 256_000_000,
            Algorithm::Classic => 128_000_000,
        };
        self.population = Some(self.population());
        self.champion.complete(self.algorithm);
        if let World::Grid(board) = self.world()? {
            self.grid = GridSettings {
                width: Some(board.width() as u32),
                height: Some(board.height() as u32),
            };
        }
        if self.time.is_none() {
            self.steps.get_or_insert(Steps(steps));
        }
        if self.seed.is_none() {
            let random = rand::rngs::SysRng.try_next_u32();
            self.seed = Some(
                random
                    .map_err(|cause| Error::Invalid(format!("cannot draw a seed: {cause}")))?
                    .into(),
            );
        }
        self.validate()?;
        Ok(self)
    }

    /// Whether two configs differ only in their budgets, their hardware and where their founder is kept.
    pub(super) fn breeds_as(&self, other: &Self) -> bool {
        let Self { steps, time, backend, threads, simd, resident, .. } = *other;
        *other
            == Self {
                steps,
                time,
                backend,
                threads,
                simd,
                resident,
                adapter: other.adapter.clone(),
                from: other.from.clone(),
                ..self.clone()
            }
    }
}
