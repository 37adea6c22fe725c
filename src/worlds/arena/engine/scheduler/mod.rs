//! Decides where each episode is played: on the host, or on one of some GPUs.
//!
//! An episode goes the same way anywhere, so it can move in mid-life. Several jobs can have episodes
//! under way, and all advance together, in the same blocks and dispatches.

mod device;
mod host;
mod jobs;
mod shares;
#[cfg(test)]
mod simulation;

use std::time::Duration;

use super::MAX_CHUNK_TIME;
use crate::error::{Error, Result};
pub use device::Device;
use device::Dispatcher;
use host::HostPool;
pub use host::{Host, HostSlot};
pub use jobs::{JobId, Jobs, LiveEpisode};
pub use shares::Speed;

/// While it waits for a GPU, the CPU plays its own share for this long between looks.
const POLL_INTERVAL: Duration = Duration::from_millis(1);

pub struct Scheduler<D> {
    pub jobs: Jobs,
    /// The CPU's steps a second. At zero, it plays only if there is no GPU.
    pub cpu_throughput: f64,
    on_host: HostPool,
    gpus: Vec<Dispatcher<D>>,
    /// Episodes in mid-life that are waiting for a slot anywhere.
    queue: Vec<LiveEpisode>,
    /// A failure leaves episodes part-way or lost, so nothing can be played or copied after one.
    failure: Option<String>,
}

impl<D> Default for Scheduler<D> {
    fn default() -> Self {
        let (jobs, on_host, gpus, queue) = Default::default();
        Self { jobs, cpu_throughput: 0.0, on_host, gpus, queue, failure: None }
    }
}

impl<D: Device> Scheduler<D> {
    /// If it shares its work with anything, [`Self::set_speeds`] must follow.
    pub fn add_device(&mut self, device: D) {
        self.gpus.push(Dispatcher::new(device));
    }

    /// One for each device, in order.
    pub fn set_speeds(&mut self, speeds: &[Speed]) {
        self.gpus.iter_mut().zip(speeds).for_each(|(gpu, speed)| gpu.speed = *speed);
    }

    pub fn devices(&self) -> impl Iterator<Item = &D> {
        self.gpus.iter().map(|gpu| &gpu.device)
    }

    /// Opens a job, with these episodes already under way.
    pub fn open(&mut self, mut episodes: Vec<LiveEpisode>) -> JobId {
        let job = self.jobs.open();
        self.jobs.adopt(job, &mut episodes);
        self.queue.append(&mut episodes);
        job
    }

    /// Ends a job, and drops any episodes that it still has.
    pub fn close(&mut self, job: JobId) {
        if self.jobs.living(job) > 0 {
            self.queue.retain(|episode| episode.job != job);
            self.on_host.cancel(job);
            self.gpus.iter_mut().for_each(|gpu| gpu.device.cancel(job));
        }
        self.jobs.close(job);
    }

    /// A copy of a job's living episodes.
    pub fn copy_of(&self, job: JobId) -> Result<Vec<LiveEpisode>> {
        self.check()?;
        let on_host = self.queue.iter().chain(self.on_host.episodes());
        let mut episodes: Vec<_> = on_host.filter(|live| live.job == job).cloned().collect();
        for device in self.devices() {
            episodes.extend(device.copy_of(job)?);
        }
        Ok(episodes)
    }

    /// Plays every job's episodes for a fraction of a second, and starts more of this job's as slots
    /// fall vacant. It returns early if any job has none left alive, so that its next stage can start.
    pub fn play(&mut self, job: JobId, host: &mut impl Host) -> Result<()> {
        self.check()?;
        self.play_until(host.now() + MAX_CHUNK_TIME, job, host)
            .inspect_err(|error| self.failure = Some(error.to_string()))
    }

    fn check(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), |failure| Err(Error::Gpu(failure)))
    }

    fn play_until(&mut self, deadline: Duration, job: JobId, host: &mut impl Host) -> Result<()> {
        self.jobs.one_ran_dry = false;
        loop {
            self.distribute(job, host)?;
            if !self.collect_next(host)? {
                return self.on_host.play(host, &mut self.jobs, MAX_CHUNK_TIME);
            }
            if self.jobs.one_ran_dry || host.now() >= deadline {
                while self.collect_next(host)? {}
                return Ok(());
            }
        }
    }

    /// Brings everyone near their share of the episodes, and launches what is due.
    fn distribute(&mut self, job: JobId, host: &mut impl Host) -> Result<()> {
        let episodes = self.jobs.all_living() + host.waiting(self.jobs.living(job));
        let speeds: Vec<_> = self.gpus.iter().map(|gpu| gpu.speed).collect();
        let (host_share, shares) =
            shares::divide(episodes, self.cpu_throughput, host.capacity(), &speeds);

        // A move costs a round trip, so a small excess stays where it is.
        let least_share = shares.iter().chain([&host_share]).filter(|&&share| share > 0).min();
        let excess = |living: usize, share: usize| {
            let tolerance = least_share.map_or(0, |&least| least.min(share) / 4);
            living.checked_sub(share).filter(|&excess| excess > tolerance)
        };
        if let Some(excess) = excess(self.on_host.living(), host_share) {
            self.queue.extend(self.on_host.evict(excess));
        }
        for (gpu, &share) in self.gpus.iter_mut().zip(&shares) {
            if let (None, Some(excess)) = (gpu.busy_since(), excess(gpu.device.living(), share)) {
                self.queue.extend(gpu.device.evict(excess)?);
            }
        }

        for (index, &share) in shares.iter().enumerate() {
            loop {
                let newcomers = self.take(self.gpus[index].room(share), job, host);
                let is_backlog =
                    self.queue.len() + host.waiting(self.jobs.living(job)) > host_share;
                let gpu = &mut self.gpus[index];
                gpu.device.admit(newcomers)?;
                if !gpu.launch(host.now(), is_backlog) {
                    break;
                }
            }
        }
        let room = host_share.min(host.capacity()).saturating_sub(self.on_host.living());
        let newcomers = self.take(room, job, host);
        self.on_host.admit(newcomers);
        Ok(())
    }

    /// Up to `count` episodes that need a slot: first those in mid-life, and then new ones.
    fn take(&mut self, count: usize, job: JobId, host: &mut impl Host) -> Vec<LiveEpisode> {
        let queued = self.queue.len().min(count);
        let mut episodes = host.start((count - queued).min(host.waiting(self.jobs.living(job))));
        self.jobs.adopt(job, &mut episodes);
        episodes.extend(self.queue.drain(self.queue.len() - queued..));
        episodes
    }

    /// Plays on the host until some dispatch ends, and collects it. Returns whether there was any.
    fn collect_next(&mut self, host: &mut impl Host) -> Result<bool> {
        loop {
            let busy = self.gpus.iter_mut().filter(|gpu| gpu.busy_since().is_some());
            let next = busy
                .map(|gpu| (gpu.device.is_ready(), gpu))
                .min_by_key(|(is_ready, gpu)| (!is_ready, gpu.busy_since()));
            let Some((is_ready, gpu)) = next else { return Ok(false) };
            if is_ready || self.on_host.living() == 0 {
                return gpu.collect(&mut self.jobs, || host.now()).map(|()| true);
            }
            self.on_host.play(host, &mut self.jobs, POLL_INTERVAL)?;
        }
    }
}
