//! A config, resolved once into all that a run needs to know.

use super::config::Config;
use super::judge::Judge;
use crate::backend::{Backend, BackendOptions, Cluster};
use crate::error::{Error, Result};
use crate::learn::{Setup, Tables};
use crate::policy::{Policy, PolicyKind};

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
    /// Fails unless the algorithm can play in the world, and can start from the founder.
    pub fn new(config: Config, founder: Option<Policy>) -> Result<Self> {
        let (algorithm, world) = (config.algorithm, config.world()?);
        algorithm.check(&world)?;
        if let Some(founder) = &founder {
            let (expected, found) = (algorithm.kind(), founder.kind());
            if expected != found {
                return Err(Error::Invalid(format!(
                    "expected {expected} for `{algorithm}` to start from, found {found}"
                )));
            }
            founder.check(&world.spec())?;
        }
        let judge = Judge::new(&config.champion, algorithm.traits().candidates, founder.is_some());
        let setup =
            Setup::new(world, config.seed.unwrap_or_default(), config.population(), founder);
        let settings = Self { tables: config.tables(), config, setup, judge };
        match settings.setup.founder.iter().all(|founder| settings.can_have_made(founder)) {
            true => Ok(settings),
            false => Err(Error::Invalid(format!(
                "expected a founder with the layers {:?}",
                settings.setup.shape.widths()
            ))),
        }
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
        Backend::for_world(&self.setup.world, &options, self.config.demand(cluster.ranks()))
    }

    /// An estimate of the most memory that a run takes on this host, but for its history.
    pub fn footprint(&self, backend: &Backend) -> u64 {
        PROCESS_BYTES + self.config.algorithm.footprint(&self.setup, &self.tables, backend)
    }
}
