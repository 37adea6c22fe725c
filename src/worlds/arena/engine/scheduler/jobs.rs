//! Whose episodes are under way, and what has come of them.

use crate::arena::Arena;
use crate::backend::Progress;
use crate::env::Outcome;

/// Names one set of [`Episodes`](crate::backend::Episodes) among those that share a backend.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct JobId(u32);

/// An episode in mid-life.
#[derive(Clone)]
pub struct LiveEpisode {
    /// Its number within its job.
    pub index: usize,
    pub arena: Arena,

    pub job: JobId,
}

impl LiveEpisode {
    /// It gets its job when a scheduler takes it.
    pub fn new(index: usize, arena: Arena) -> Self {
        Self { index, arena, job: JobId::default() }
    }
}

#[derive(Default)]
struct Job {
    is_open: bool,
    living: usize,
    progress: Progress,
}

#[derive(Default)]
pub struct Jobs {
    /// By id. That of a closed job is used again.
    jobs: Vec<Job>,
    /// Set when some job's last living episode ends.
    pub one_ran_dry: bool,
}

impl Jobs {
    pub fn open(&mut self) -> JobId {
        let id = self.jobs.iter().position(|job| !job.is_open).unwrap_or(self.jobs.len());
        self.jobs.resize_with(self.jobs.len().max(id + 1), Job::default);
        self.jobs[id] = Job { is_open: true, ..Job::default() };
        JobId(id as u32)
    }

    pub fn close(&mut self, job: JobId) {
        *self.get(job) = Job::default();
    }

    /// Makes some episodes a job's.
    pub fn adopt(&mut self, job: JobId, episodes: &mut [LiveEpisode]) {
        self.get(job).living += episodes.len();
        episodes.iter_mut().for_each(|episode| episode.job = job);
    }

    pub fn living(&self, job: JobId) -> usize {
        self.jobs[job.0 as usize].living
    }

    pub fn all_living(&self) -> usize {
        self.jobs.iter().map(|job| job.living).sum()
    }

    pub fn count_steps(&mut self, job: JobId, steps: u64) {
        self.get(job).progress.steps += steps;
    }

    pub fn end(&mut self, episode: &LiveEpisode, outcome: Outcome) {
        let job = self.get(episode.job);
        job.progress.ended.push((episode.index, outcome));
        job.living -= 1;
        self.one_ran_dry |= job.living == 0;
    }

    pub fn take_progress(&mut self, job: JobId) -> Progress {
        std::mem::take(&mut self.get(job).progress)
    }

    fn get(&mut self, job: JobId) -> &mut Job {
        &mut self.jobs[job.0 as usize]
    }
}
