//! One job's episodes that are under way, wherever a backend's scheduler has put them.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Engine;
use super::resident::Pool;
use super::scheduler::{Host, HostSlot, JobId, LiveEpisode, Scheduler};
use crate::backend::Progress;
use crate::error::Result;

pub type SharedScheduler = Arc<Mutex<Scheduler<Pool>>>;

/// The episodes of a job that have yet to start.
pub trait Supply {
    /// How many may start now, if this many of the job's are alive.
    fn waiting(&self, living: usize) -> usize;

    /// Starts some of those.
    fn start(&mut self, engine: &Engine, count: usize) -> Vec<LiveEpisode>;
}

pub enum LiveEpisodes {
    /// No backend has them yet.
    Listed(Vec<LiveEpisode>),
    Scheduled(OpenJob),
}

/// A job in a scheduler, which is closed when this is dropped.
pub struct OpenJob {
    scheduler: SharedScheduler,
    id: JobId,
}

impl Drop for OpenJob {
    fn drop(&mut self) {
        self.scheduler.lock().close(self.id);
    }
}

impl Default for LiveEpisodes {
    fn default() -> Self {
        Self::Listed(Vec::new())
    }
}

impl LiveEpisodes {
    pub fn living(&self) -> usize {
        match self {
            Self::Listed(episodes) => episodes.len(),
            Self::Scheduled(job) => job.scheduler.lock().jobs.living(job.id),
        }
    }

    /// The mean length of the living.
    pub fn mean_length(&self) -> Result<f64> {
        let living = self.to_vec()?;
        let segments: usize = living.iter().map(|live| live.arena.snakes[0].segments.len()).sum();
        Ok(segments as f64 / living.len().max(1) as f64)
    }

    /// A copy of the living.
    pub fn to_vec(&self) -> Result<Vec<LiveEpisode>> {
        match self {
            Self::Listed(episodes) => Ok(episodes.clone()),
            Self::Scheduled(job) => job.scheduler.lock().copy_of(job.id),
        }
    }

    /// Plays for a fraction of a second, unless there is nothing to play. The progress includes any
    /// that was made while the backend played for other jobs.
    pub fn advance(&mut self, engine: &mut Engine, supply: &mut impl Supply) -> Result<Progress> {
        let (mut progress, living) = (self.take_progress(), self.living());
        if living + supply.waiting(living) > 0 {
            engine.recruit(living, supply.waiting(living));
            let job = self.move_to(engine)?;
            Arc::clone(&engine.scheduler).lock().play(job, &mut EngineHost { engine, supply })?;
            progress.merge(self.take_progress());
        }
        Ok(progress)
    }

    fn take_progress(&self) -> Progress {
        let Self::Scheduled(job) = self else { return Progress::default() };
        job.scheduler.lock().jobs.take_progress(job.id)
    }

    fn move_to(&mut self, engine: &Engine) -> Result<JobId> {
        if let Self::Scheduled(job) = self
            && Arc::ptr_eq(&job.scheduler, &engine.scheduler)
        {
            return Ok(job.id);
        }
        let episodes = self.to_vec()?;
        episodes.iter().try_for_each(|episode| episode.arena.check(engine.physics()))?;
        let id = engine.scheduler.lock().open(episodes);
        *self = Self::Scheduled(OpenJob { scheduler: Arc::clone(&engine.scheduler), id });
        Ok(id)
    }
}

struct EngineHost<'a, S> {
    engine: &'a mut Engine,
    supply: &'a mut S,
}

impl<S: Supply> Host for EngineHost<'_, S> {
    fn now(&self) -> Duration {
        static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
        EPOCH.elapsed()
    }

    fn waiting(&self, living: usize) -> usize {
        self.supply.waiting(living)
    }

    fn start(&mut self, count: usize) -> Vec<LiveEpisode> {
        if count == 0 { Vec::new() } else { self.supply.start(self.engine, count) }
    }

    fn capacity(&self) -> usize {
        self.engine.host_capacity()
    }

    fn advance(&mut self, slots: &mut [HostSlot], living: usize, time: Duration) -> Result<()> {
        self.engine.advance(slots, self.engine.ticks_within(time, living)).map(drop)
    }
}
