//! Runs arenas, on the CPU or with a GPU. Every backend gives the same results, bit for bit.
//!
//! There are two seams. [`Backend::advance`] plays some ticks in some arenas. On it stands
//! [`Episodes`], which plays lone snakes to their ends.

mod choose;
mod cpu;
mod episodes;
mod gpu;
mod options;
mod outcome;
mod sample;
mod simd;

use std::time::{Duration, Instant};

use fearless_simd::Level;
use rayon::ThreadPool;

pub use episodes::{Entrant, Episodes};
pub use gpu::Split;
pub use options::{BackendKind, BackendOptions};
pub use outcome::{DeathShares, Outcome, Summary, Tally};
pub use simd::SimdLevel;

use crate::arena::{Pen, Physics};
use crate::error::{Error, Result};
use gpu::Gpu;

/// Stints this long make loading the arenas cheap, and lose little to lanes whose snakes have died.
const MAX_STINT_TICKS: u32 = 128;
/// Stints this short keep progress moving and let a run stop promptly.
const MAX_STINT_TIME: Duration = Duration::from_millis(150);

/// What to do in each tick of a stint.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Work {
    /// All of it.
    Ticks,
    /// Only sense and think, over and over on the same state, for a benchmark.
    Inference,
}

/// Threads, and perhaps a GPU, that advance arenas under one set of rules.
pub struct Backend {
    physics: Physics,
    threads: ThreadPool,
    simd: SimdLevel,
    level: Level,
    gpu: Option<Gpu>,
    note: Option<String>,
    /// From the last stint.
    time_per_step: Duration,
}

impl Backend {
    /// Opens the backend that the options ask for. `snakes` is about how many will play at once,
    /// which is what `auto` chooses by.
    pub fn open(physics: Physics, options: &BackendOptions, snakes: usize) -> Result<Self> {
        options.validate()?;
        let simd = options.simd.unwrap_or_else(SimdLevel::best);
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(options.threads.unwrap_or(0))
            .build()
            .map_err(|cause| Error::Invalid(format!("cannot start the threads: {cause}")))?;
        let mut backend = Self {
            physics,
            threads,
            simd,
            level: simd.token()?,
            gpu: None,
            note: None,
            time_per_step: Duration::from_micros(10),
        };
        choose::equip(&mut backend, options, snakes)?;
        Ok(backend)
    }

    /// The rules that it plays by.
    pub fn physics(&self) -> &Physics {
        &self.physics
    }

    /// [`BackendKind::Cpu`] or [`BackendKind::Gpu`].
    pub fn kind(&self) -> BackendKind {
        if self.gpu.is_some() { BackendKind::Gpu } else { BackendKind::Cpu }
    }

    /// The CPU threads that it uses.
    pub fn threads(&self) -> usize {
        self.threads.current_num_threads()
    }

    /// The CPU's instruction set.
    pub fn simd(&self) -> SimdLevel {
        self.simd
    }

    /// Why `auto` chose as it did, or a warning about the adapter. Show it to the user.
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    /// How many snakes to play at once to keep it busy. More are split up.
    pub fn capacity(&self) -> usize {
        match &self.gpu {
            Some(gpu) => gpu.capacity(),
            None => cpu::SNAKES_PER_THREAD * self.threads(),
        }
    }

    /// How many ticks to advance this many snakes in one call, so that it is efficient but brief.
    pub fn stint(&self, snakes: usize) -> u32 {
        let affordable = MAX_STINT_TIME.div_duration_f64(self.time_per_step) / snakes as f64;
        (affordable as u32).clamp(1, MAX_STINT_TICKS)
    }

    /// Plays `ticks` ticks in each pen's arena, and returns the steps taken.
    ///
    /// Keep pens in their places between calls: a GPU then holds on to their snakes' weights.
    /// If a GPU fails, the arenas are left part-way and must be thrown away.
    pub fn advance<P: Pen>(&mut self, pens: &mut [P], ticks: u32) -> Result<u64> {
        self.work(pens, ticks, Work::Ticks)
    }

    /// Plays ticks with nothing overlapped, and times their parts. The CPU has none, and plays none.
    pub(crate) fn split<P: Pen>(&mut self, pens: &mut [P], ticks: u32) -> Result<Option<Split>> {
        self.gpu.as_mut().map(|gpu| gpu.split(&self.physics, pens, ticks)).transpose()
    }

    pub(crate) fn work<P: Pen>(&mut self, pens: &mut [P], ticks: u32, work: Work) -> Result<u64> {
        let started = Instant::now();
        pens.iter().try_for_each(|pen| pen.arena().check(&self.physics))?;
        let steps = match &mut self.gpu {
            Some(gpu) => self.threads.install(|| gpu.advance(&self.physics, pens, ticks, work))?,
            None => cpu::advance(&self.threads, self.level, &self.physics, pens, ticks, work),
        };
        if steps > 0 {
            self.time_per_step = started.elapsed().div_f64(steps as f64);
        }
        Ok(steps)
    }

    /// Runs `work` so that its parallel iterators use this backend's threads.
    pub(crate) fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.threads.install(work)
    }
}

impl std::fmt::Display for Backend {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let threads = self.threads();
        write!(f, "{} (", self.kind())?;
        if let Some(gpu) = &self.gpu {
            write!(f, "{}; ", gpu.adapter_name())?;
        }
        write!(f, "{threads} thread{}, {})", if threads == 1 { "" } else { "s" }, self.simd)
    }
}

/// Sorts by this to put snakes of like length in one block, with the most work first.
fn longest_first(pen: &impl Pen) -> std::cmp::Reverse<usize> {
    let living = pen.arena().snakes.iter().filter(|snake| snake.is_alive());
    std::cmp::Reverse(living.map(|snake| snake.segments.len()).max().unwrap_or(0))
}
