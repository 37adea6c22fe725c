//! A config, resolved once into all that a run needs to know.

use super::config::Config;
use super::judge::Judge;
use super::model::Model;
use crate::backend::{Backend, BackendOptions, Cluster};
use crate::error::{Error, Result};
use crate::learn::{Setup, Tables};
use crate::policy::{Policy, PolicyKind, Shape};

/// The program itself, with a graphics driver loaded.
const PROCESS_BYTES: u64 = 80 << 20;

pub struct Settings {
    /// Only its budget and its hardware may change.
    pub config: Config,
    pub setup: Setup,
    pub tables: Tables,
    pub judge: Judge,
}

impl Settings {
    /// Loads any founder, and fills in the defaults.
    pub fn of_new_run(mut config: Config) -> Result<Self> {
        config.validate()?;
        let Some(path) = config.from.clone() else { return Self::new(config.completed()?, None) };
        let founder = Model::load_with_source(&path, Some(config.world()?.kind()))?.0.agent();
        config.inherit_topology(&founder);
        Self::new(config.completed()?, Some(founder))
            .map_err(|problem| Error::content(&path, problem))
    }

    /// Fails unless the algorithm can play in the world, and can start from the founder, which grows to the run's shape.
    pub fn new(config: Config, mut founder: Option<Policy>) -> Result<Self> {
        let (algorithm, world, fitness) =
            (config.algorithm, config.world()?, config.own_fitness()?);
        let seed = config.seed.unwrap_or_default();
        algorithm.check(&world)?;
        if let Some(founder) = &mut founder {
            let (expected, found) = (algorithm.kind(), founder.kind());
            if expected != found {
                return Err(Error::Invalid(format!(
                    "expected {expected} for `{algorithm}` to start from, found {found}"
                )));
            }
            founder.check(&world.suited_to(founder).spec())?;
            if let Some(network) = founder.as_bytes() {
                *founder = network.grown(&Shape::of(&world.spec()), seed)?.into();
            }
        }
        let judge = Judge::new(&config.champion, algorithm.traits().candidates, founder.is_some());
        let setup = Setup { fitness, ..Setup::new(world, seed, config.population(), founder) };
        Ok(Self { tables: config.tables(), config, setup, judge: judge.following(fitness) })
    }

    /// Whether a policy is of the run's kind and shape.
    pub fn can_have_made(&self, policy: &Policy) -> bool {
        policy.kind() == self.config.algorithm.kind()
            && self.setup.world.fits(policy)
            && policy.as_bytes().is_none_or(|network| *network.shape() == self.setup.shape)
    }

    /// Opens the hardware, for one rank of a cluster.
    pub fn open_backend(&self, cluster: Cluster) -> Result<Backend> {
        let Config { algorithm, .. } = self.config;
        let mut options =
            BackendOptions { gpu_turn: cluster.rank_on_host(), ..self.config.backend_options() };
        if self.setup.world.uses_gpus() && algorithm.kind() != PolicyKind::Bytes {
            options = options.on_cpu(format_args!("`{algorithm}`"))?;
        }
        let demand = self.config.demand(cluster.ranks());
        let mut backend = Backend::for_world(&self.setup.world, &options, demand)?;
        backend.fitness = self.setup.fitness;
        Ok(backend)
    }

    /// An estimate of the most memory that a run takes on this host, but for its history.
    pub fn footprint(&self, backend: &Backend) -> u64 {
        PROCESS_BYTES + self.config.algorithm.footprint(&self.setup, &self.tables, backend)
    }
}
