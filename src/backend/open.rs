//! A backend that is open for one world.

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::cluster::Cluster;
use super::cpu::Cpu;
use super::envs::{EnvSource, Envs};
use super::evaluator::{Evaluator, Job, Progress, Queue, SavedEpisode};
use super::options::BackendKind;
use super::stepping::Stepping;
use crate::env::{Fitness, Spec, VecEnv};
use crate::error::{Error, Result};
use crate::policy::Policy;

/// Threads, and perhaps GPUs, that play one world under one set of rules. [`Backend::for_world`] opens one.
pub struct Backend {
    source: EnvSource,
    evaluator: Option<Box<dyn Evaluator>>,
    /// Whether the user asked for a GPU, so that the CPU will not do.
    insists_on_gpu: bool,
    cluster: Cluster,
    /// What takes the place of the world's own in the outcomes of [`Episodes`](super::Episodes), if anything does.
    pub fitness: Option<Fitness>,
}

impl Backend {
    pub(crate) fn new(
        spec: Spec,
        cpu: Cpu,
        bytes_per_env: u64,
        envs: impl Fn(usize) -> Box<dyn VecEnv> + Send + Sync + 'static,
        evaluator: Option<Box<dyn Evaluator>>,
    ) -> Self {
        let source = EnvSource { spec, cpu, bytes_each: bytes_per_env, new: Arc::new(envs) };
        let insists_on_gpu = evaluator.as_ref().is_some_and(|own| own.kind() != BackendKind::Cpu);
        Self { source, evaluator, insists_on_gpu, cluster: Cluster::default(), fitness: None }
    }

    /// Its world's spaces.
    pub fn spec(&self) -> &Spec {
        &self.source.spec
    }

    /// Its threads.
    pub fn cpu(&self) -> &Cpu {
        &self.source.cpu
    }

    /// A batch of environments. Each must be reset before it plays.
    pub fn envs(&self, count: usize) -> Result<Envs> {
        Envs::new(&self.source, count)
    }

    /// Makes it play only this rank's share of any [`Episodes`](super::Episodes) that have yet to start.
    pub fn join(&mut self, cluster: Cluster) {
        self.cluster = cluster;
        self.expect(Duration::ZERO);
    }

    /// The ranks that it shares episodes with.
    pub fn cluster(&self) -> Cluster {
        self.cluster
    }

    /// What it is, which is never [`BackendKind::Auto`]: that is `cpu`, and `gpu-resident` once GPUs join it.
    pub fn kind(&self) -> BackendKind {
        self.evaluator.as_ref().map_or(BackendKind::Cpu, |own| own.kind())
    }

    /// Why `auto` chose as it did, or a warning about the adapter. Show it to the user, and again if
    /// it changes, as it does when GPUs join.
    pub fn note(&self) -> Option<&str> {
        self.evaluator.as_ref()?.note()
    }

    /// Its world's own evaluator, if that is of this type.
    pub fn evaluator<E: Evaluator>(&mut self) -> Option<&mut E> {
        (self.evaluator.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }

    /// Says that it will be used for about this much longer, so that it can open its GPUs at once.
    pub(crate) fn expect(&mut self, time: Duration) {
        if let Some(evaluator) = &mut self.evaluator {
            evaluator.expect(time, self.cluster);
        }
    }

    /// The most bytes that it takes on the host, to play this many episodes.
    pub(crate) fn footprint(&self, episodes: usize) -> u64 {
        self.evaluator.as_ref().map_or(0, |own| own.footprint(episodes))
    }

    /// Whether a policy is played by the world's own evaluator, and not by stepping.
    pub(crate) fn is_fused(&self, policy: &Policy) -> bool {
        self.evaluator.as_ref().is_some_and(|own| own.accepts(policy))
    }

    /// Starts on some episodes. `first` plays the first that is waiting, if any is.
    pub(super) fn start(
        &self,
        first: Option<&Policy>,
        live: &[SavedEpisode],
        waiting: usize,
    ) -> Result<Box<dyn Job>> {
        first.map(|policy| policy.check(self.spec())).transpose()?;
        match (first.filter(|&policy| live.is_empty() && !self.is_fused(policy)), &self.evaluator) {
            (Some(policy), _) if self.insists_on_gpu => Err(Error::Invalid(format!(
                "the GPU backends cannot run {}; use `cpu` or `auto`",
                policy.kind()
            ))),
            (Some(policy), _) => Ok(Box::new(Stepping::new(&self.source, policy, waiting))),
            (None, Some(evaluator)) => evaluator.start(live),
            (None, None) => {
                Err(Error::Invalid("this world has no episodes in mid-play to go on with".into()))
            }
        }
    }

    pub(super) fn play(&mut self, job: &mut dyn Job, queue: &mut Queue) -> Result<Progress> {
        job.play(self.evaluator.as_deref_mut(), queue)
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (", self.kind())?;
        for gpu in self.evaluator.iter().flat_map(|own| own.gpus()) {
            write!(f, "{gpu}; ")?;
        }
        write!(f, "{})", self.cpu())
    }
}
