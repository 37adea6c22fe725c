//! Timing training as a whole: births, stragglers and the champion test included.

use std::time::{Duration, Instant};

use serde::Serialize;

use super::Workload;
use crate::arena::Engine;
use crate::arena::engine::in_shape;
use crate::backend::Backend;
use crate::error::Result;
use crate::policy::ByteNetwork;
use crate::run::{Config, Settings, Steps, Trainer};

/// One round of `ga` from a workload's ancestor: a generation, its race, and a champion test.
/// Every path plays the very same episodes.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct WholeRun {
    /// Its steps.
    pub steps: u64,
    /// How long it took, on a backend that was already open.
    pub seconds: f64,
}

impl WholeRun {
    /// `None` if it does not end within the limit.
    pub(super) fn time(
        backend: &mut Backend,
        workload: Workload,
        snakes: usize,
        limit: Duration,
    ) -> Result<Option<Self>> {
        let physics = Engine::of(backend)?.physics();
        let config = Config {
            population: Some(snakes),
            seed: Some(0),
            steps: Some(Steps(1)),
            rules: physics.rules().clone(),
            network: (*physics.topology()).into(),
            ..Config::default()
        };
        let ancestor = ByteNetwork::bred(physics.shape(), in_shape(physics, workload.ancestor()));
        let settings = Settings::new(config, Some(ancestor.into()))?;
        let started = Instant::now();
        let mut trainer = Trainer::new(&settings, backend)?;
        while trainer.history.is_empty() {
            if started.elapsed() >= limit {
                return Ok(None);
            }
            trainer.advance(&settings, backend, u32::MAX)?;
        }
        Ok(Some(Self { steps: trainer.settled_steps(), seconds: started.elapsed().as_secs_f64() }))
    }

    /// Its steps a second.
    pub fn rate(self) -> f64 {
        self.steps as f64 / self.seconds
    }
}
