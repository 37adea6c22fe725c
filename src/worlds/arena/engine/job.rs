//! An engine as an evaluator: lone snakes, each to its end.

use std::any::Any;
use std::time::Duration;

use rayon::prelude::*;

use super::live::{LiveEpisodes, Supply};
use super::{Engine, Kernels, LiveEpisode};
use crate::arena::{Arena, PackedNetwork, Physics};
use crate::backend::{BackendKind, Cluster, Evaluator, Job, Progress, Queue, SavedEpisode};
use crate::env::state;
use crate::error::{Error, Result};
use crate::policy::Policy;

/// The arena of an episode that was saved in mid-life.
pub fn resume(physics: &Physics, state: &[u8]) -> Result<Arena> {
    state::from_bytes(state, |arena: Arena| {
        (arena.is_valid(physics, 1) && arena.is_alive()).then_some(arena)
    })
}

impl Evaluator for Engine {
    fn accepts(&self, policy: &Policy) -> bool {
        PackedNetwork::can_pack(self.physics(), policy)
    }

    fn start(&self, live: &[SavedEpisode]) -> Result<Box<dyn Job>> {
        let resume = |saved: &SavedEpisode| {
            Ok(LiveEpisode::new(saved.index, resume(self.physics(), &saved.state)?))
        };
        let live = self.cpu().install(|| live.par_iter().map(resume).collect::<Result<_>>())?;
        Ok(Box::new(LiveEpisodes::Listed(live)))
    }

    fn kind(&self) -> BackendKind {
        match self.kernels {
            Kernels::Gpu(_) => BackendKind::Gpu,
            _ if self.scheduler.lock().devices().next().is_some() => BackendKind::GpuResident,
            _ => BackendKind::Cpu,
        }
    }

    fn gpus(&self) -> Vec<String> {
        match &self.kernels {
            Kernels::Gpu(gpu) => vec![gpu.kernel.gpu.name.clone()],
            _ => {
                self.scheduler.lock().devices().map(|pool| pool.resident().name().into()).collect()
            }
        }
    }

    fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    fn expect(&mut self, time: Duration, cluster: Cluster) {
        self.cluster = cluster;
        if let Some(standby) = &mut self.standby {
            standby.expected = time;
        }
    }

    /// A GPU's snakes have a second copy of their weights on the way to it, and of their bodies on the way back.
    fn footprint(&self, episodes: usize) -> u64 {
        let [snake, arena] = self.physics().footprints();
        let copies = if self.kind() == BackendKind::Cpu { 1 } else { 2 };
        episodes.min(self.capacity()) as u64 * (copies * snake + arena)
    }
}

impl Job for LiveEpisodes {
    fn play(
        &mut self,
        evaluator: Option<&mut dyn Evaluator>,
        queue: &mut Queue,
    ) -> Result<Progress> {
        let engine = evaluator.and_then(|own| (own as &mut dyn Any).downcast_mut());
        let engine =
            engine.ok_or_else(|| Error::Invalid("these episodes began in the arena".into()))?;
        let mut births = Births { queue, has_stranger: false };
        let progress = self.advance(engine, &mut births)?;
        match births.has_stranger {
            true => {
                Err(Error::Invalid("expected networks of one shape in one set of episodes".into()))
            }
            false => Ok(progress),
        }
    }

    fn living(&self) -> usize {
        Self::living(self)
    }

    fn save(&self) -> Result<Vec<SavedEpisode>> {
        let save = |live: LiveEpisode| {
            Ok(SavedEpisode { index: live.index, state: state::to_bytes(&live.arena)? })
        };
        self.to_vec()?.into_iter().map(save).collect()
    }
}

struct Births<'a, 'b> {
    queue: &'a mut Queue<'b>,
    /// Whether some policy was not one that an engine can run.
    has_stranger: bool,
}

impl Supply for Births<'_, '_> {
    fn waiting(&self, _living: usize) -> usize {
        self.queue.waiting.len()
    }

    fn start(&mut self, engine: &Engine, count: usize) -> Vec<LiveEpisode> {
        let (physics, setup) = (engine.physics(), self.queue.setup);
        let start = |index| {
            let (policy, seed) = setup(index);
            Some(LiveEpisode::new(
                index,
                Arena::new(physics, seed, [PackedNetwork::of(physics, &policy)?]),
            ))
        };
        let indices: Vec<_> = self.queue.waiting.drain(..count).collect();
        let born: Vec<_> =
            engine.cpu().install(|| indices.into_par_iter().filter_map(start).collect());
        self.has_stranger |= born.len() < count;
        born
    }
}
