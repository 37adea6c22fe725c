//! Runs arenas, on the CPU or with a GPU. Every backend gives the same results, bit for bit.
//!
//! There are two seams. [`Backend::advance`] plays some ticks in some arenas. On it stands
//! [`Episodes`], which plays lone snakes to their ends, and the grid's games too.

mod attach;
mod calibrate;
mod choose;
mod cluster;
mod cpu;
mod device;
mod episodes;
mod gpu;
pub(crate) mod live;
mod options;
mod resident;
mod sample;
mod scheduler;
mod simd;
mod standby;
mod tally;

use std::sync::Arc;
use std::time::{Duration, Instant};

use fearless_simd::Level;

pub use choose::Demand;
pub use cluster::Cluster;
pub use device::shader::compute_shaders;
pub use episodes::{Entrant, Episodes};
pub use gpu::Split;
pub use options::{BackendKind, BackendOptions};
pub use resident::ResidentTuning;
pub(crate) use scheduler::LiveEpisode;
pub use simd::SimdLevel;
pub use tally::{DeathShares, Summary, Tally};

use crate::arena::{Arena, Pen, Physics, Rules};
use crate::error::{Error, Result};
use crate::grid::Board;
use crate::world::World;
use attach::Context;
use gpu::Gpu;
use live::SharedScheduler;
use resident::{Slots, round_trip};
use standby::Standby;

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

/// What [advances](Backend::advance) the arenas that the host keeps.
enum Engine {
    Cpu,
    Gpu(Box<Gpu>),
    /// Lone snakes make a round trip to these slots.
    Resident(Slots),
}

/// Threads, and perhaps GPUs, that play one world under one set of rules.
pub struct Backend {
    context: Context,
    /// If there is one, it plays the grid.
    board: Option<Board>,
    simd: SimdLevel,
    engine: Engine,
    /// Holds the episodes that are under way, and the GPUs that play them whole.
    scheduler: SharedScheduler,
    /// More GPUs that the scheduler may yet be given.
    standby: Option<Standby>,
    cluster: Cluster,
    note: Option<String>,
    /// From the last stint.
    step_seconds: f64,
}

impl Backend {
    /// Opens the backend that the options ask for, in either world. The grid refuses a GPU.
    pub fn for_world(world: &World, options: &BackendOptions, demand: Demand) -> Result<Self> {
        match *world {
            World::Arena(ref rules) => Self::open(Physics::new(rules)?, options, demand),
            World::Grid(board) if matches!((options.backend, &options.adapter), (BackendKind::Auto, None) | (BackendKind::Cpu, _)) => {
                let options = BackendOptions { backend: BackendKind::Cpu, ..options.clone() };
                Ok(Self { board: Some(board), ..Self::open(Physics::new(&Rules::default())?, &options, demand)? })
            }
            World::Grid(_) => Err(Error::Invalid("the grid world runs only on the CPU's cores, and on no GPU backend or adapter; use `cpu` or `auto`".into())),
        }
    }

    /// The same, in the arena.
    pub fn open(physics: Physics, options: &BackendOptions, demand: Demand) -> Result<Self> {
        options.validate()?;
        let simd = options.simd.unwrap_or_else(SimdLevel::best);
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(options.threads.unwrap_or(0))
            .build()
            .map_err(|cause| Error::Invalid(format!("cannot start the threads: {cause}")))?;
        let mut backend = Self {
            context: Context { physics, threads: Arc::new(threads), level: simd.token()? },
            board: None,
            simd,
            engine: Engine::Cpu,
            scheduler: SharedScheduler::default(),
            standby: None,
            cluster: Cluster::default(),
            note: None,
            step_seconds: 1e-5,
        };
        choose::equip(&mut backend, options, demand)?;
        Ok(backend)
    }

    /// Makes it play only this rank's share of any [`Episodes`] that have yet to have a stint.
    pub fn join(&mut self, cluster: Cluster) {
        self.cluster = cluster;
    }

    /// The ranks that it shares episodes with.
    pub fn cluster(&self) -> Cluster {
        self.cluster
    }

    /// The rules that it plays arenas by.
    pub fn physics(&self) -> &Physics {
        &self.context.physics
    }

    /// What it is, which is never [`BackendKind::Auto`]: that is `cpu`, and `gpu-resident` once GPUs join it.
    pub fn kind(&self) -> BackendKind {
        match self.engine {
            Engine::Gpu(_) => BackendKind::Gpu,
            _ if self.scheduler.lock().devices().next().is_some() => BackendKind::GpuResident,
            _ => BackendKind::Cpu,
        }
    }

    /// The CPU threads that it uses.
    pub fn threads(&self) -> usize {
        self.context.threads.current_num_threads()
    }

    /// The CPU's instruction set.
    pub fn simd(&self) -> SimdLevel {
        self.simd
    }

    /// For `gpu-resident`, its tuning as the adapter's limits have left it.
    pub fn tuning(&self) -> Option<ResidentTuning> {
        self.scheduler.lock().devices().next().map(|pool| pool.resident().tuning)
    }

    /// Why `auto` chose as it did, or a warning about the adapter. Show it to the user, and again if
    /// it changes, as it does when GPUs join.
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    /// The most snakes that it plays at once, on the host and on its GPUs.
    pub(crate) fn capacity(&self) -> usize {
        let on_gpus =
            self.scheduler.lock().devices().map(|pool| pool.resident().tuning.slots).sum();
        match self.engine {
            Engine::Resident(_) => on_gpus,
            _ => self.host_capacity() + on_gpus,
        }
    }

    /// How many snakes to advance at once to keep it busy.
    fn host_capacity(&self) -> usize {
        match &self.engine {
            Engine::Gpu(gpu) => gpu.capacity(),
            _ => cpu::SNAKES_PER_THREAD * self.threads(),
        }
    }

    /// How many ticks to advance this many snakes in one call, so that it is efficient but brief.
    pub(crate) fn stint(&self, snakes: usize) -> u32 {
        self.ticks_within(MAX_STINT_TIME, snakes)
    }

    fn ticks_within(&self, time: Duration, snakes: usize) -> u32 {
        ((time.as_secs_f64() / self.step_seconds / snakes as f64) as u32).clamp(1, MAX_STINT_TICKS)
    }

    /// Plays `ticks` ticks in each pen's arena, and returns the steps taken.
    ///
    /// Keep pens in their places between calls: a GPU then holds on to their snakes' weights.
    /// If a GPU fails, the arenas are left part-way and must be thrown away. `gpu-resident` refuses.
    pub fn advance<P: Pen>(&mut self, pens: &mut [P], ticks: u32) -> Result<u64> {
        self.work(pens, ticks, Work::Ticks)
    }

    /// Like [`Self::advance`], for arenas of one snake each, which every backend can play.
    pub fn advance_alone(&mut self, arenas: &mut [Arena], ticks: u32) -> Result<u64> {
        if arenas.iter().any(|arena| arena.snakes.len() != 1) {
            return Err(Error::Invalid("expected arenas of one snake each".into()));
        }
        let Engine::Resident(slots) = &mut self.engine else { return self.advance(arenas, ticks) };
        let started = Instant::now();
        self.context.check_rules(arenas)?;
        let steps = round_trip::advance(slots, arenas, ticks)?;
        self.learn_pace(started, steps);
        Ok(steps)
    }

    /// Plays ticks with nothing overlapped, and times their parts. Only `gpu` has any, or plays any.
    pub(crate) fn split<P: Pen>(&mut self, pens: &mut [P], ticks: u32) -> Result<Option<Split>> {
        let Engine::Gpu(gpu) = &mut self.engine else { return Ok(None) };
        gpu.split(&self.context.physics, pens, ticks).map(Some)
    }

    pub(crate) fn work<P: Pen>(&mut self, pens: &mut [P], ticks: u32, work: Work) -> Result<u64> {
        let started = Instant::now();
        self.context.check_rules(pens)?;
        let steps = match &mut self.engine {
            Engine::Resident(_) => return Err(choose::solo_only()),
            Engine::Gpu(gpu) => self
                .context
                .threads
                .install(|| gpu.advance(&self.context.physics, pens, ticks, work))?,
            Engine::Cpu => cpu::advance(&self.context, pens, ticks, work),
        };
        self.learn_pace(started, steps);
        Ok(steps)
    }

    fn learn_pace(&mut self, started: Instant, steps: u64) {
        if steps > 0 {
            self.step_seconds = started.elapsed().as_secs_f64() / steps as f64;
        }
    }

    /// Does to its GPU what a driver's reset would.
    #[cfg(test)]
    pub(crate) fn lose_device(&self) {
        match &self.engine {
            Engine::Gpu(gpu) => gpu.kernel.gpu.device.destroy(),
            Engine::Resident(slots) => slots.resident.kernel.gpu.device.destroy(),
            Engine::Cpu => unreachable!("it has no GPU"),
        }
    }

    pub(crate) fn level(&self) -> Level {
        self.context.level
    }

    /// Runs `work` so that its parallel iterators use this backend's threads.
    pub(crate) fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.context.threads.install(work)
    }
}

impl std::fmt::Display for Backend {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let threads = self.threads();
        write!(f, "{} (", self.kind())?;
        if let Engine::Gpu(gpu) = &self.engine {
            write!(f, "{}; ", gpu.kernel.gpu.name)?;
        }
        for pool in self.scheduler.lock().devices() {
            write!(f, "{}; ", pool.resident().name())?;
        }
        write!(f, "{threads} thread{}, {})", if threads == 1 { "" } else { "s" }, self.simd)
    }
}

/// Sorts by this to put snakes of like length in one block, with the most work first.
fn longest_first(pen: &impl Pen) -> std::cmp::Reverse<usize> {
    let living = pen.arena().snakes.iter().filter(|snake| snake.is_alive());
    std::cmp::Reverse(living.map(|snake| snake.segments.len()).max().unwrap_or(0))
}
