//! Runs arenas with their own networks, on the CPU or with a GPU. Every path gives the same results, bit for bit.
//!
//! [`Engine::advance`] plays a *chunk* of ticks in some arenas. As an [evaluator](crate::backend::Evaluator), an engine also plays lone
//! snakes to their ends, and moves them between the CPU and the GPUs as they go.

mod attach;
mod calibrate;
mod choose;
mod cpu;
mod device;
mod gpu;
mod job;
pub(crate) mod live;
mod resident;
mod sample;
mod scheduler;
mod standby;

use std::time::{Duration, Instant};

pub use device::shader::compute_shaders;
pub use gpu::Split;
pub(super) use job::resume;
pub(crate) use sample::{EXPERT, in_shape};
pub(crate) use scheduler::LiveEpisode;

use crate::arena::{Arena, Handler, Physics};
use crate::backend::{Backend, BackendOptions, Cluster, Cpu, Demand, ResidentTuning};
use crate::error::{Error, Result};
use attach::Context;
use gpu::Gpu;
use live::SharedScheduler;
use resident::{Slots, round_trip};
use standby::Standby;

/// Chunks this long make loading the arenas cheap, and lose little to lanes whose snakes have died.
const MAX_CHUNK_TICKS: u32 = 128;
/// Chunks this short keep progress moving and let a run stop promptly.
const MAX_CHUNK_TIME: Duration = Duration::from_millis(150);

/// What to do in each tick of a chunk.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Work {
    /// All of it.
    Ticks,
    /// Only sense and think, over and over on the same state, for a benchmark.
    Inference,
}

/// What [advances](Engine::advance) the arenas that the host keeps.
enum Kernels {
    Cpu,
    Gpu(Box<Gpu>),
    /// Lone snakes make a round trip to these slots.
    Resident(Slots),
}

/// Threads, and perhaps GPUs, that play arenas under one set of rules.
pub struct Engine {
    context: Context,
    kernels: Kernels,
    /// Holds the episodes that are under way, and the GPUs that play them whole.
    scheduler: SharedScheduler,
    /// More GPUs that the scheduler may yet be given.
    standby: Option<Standby>,
    cluster: Cluster,
    note: Option<String>,
    /// From the last chunk.
    step_seconds: f64,
}

impl Engine {
    /// Opens the hardware that the options ask for.
    pub fn open(physics: Physics, options: &BackendOptions, demand: Demand) -> Result<Self> {
        Self::on(&Cpu::new(options)?, physics, options, demand)
    }

    pub(super) fn on(
        cpu: &Cpu,
        physics: Physics,
        options: &BackendOptions,
        demand: Demand,
    ) -> Result<Self> {
        let mut engine = Self {
            context: Context { physics, cpu: cpu.clone() },
            kernels: Kernels::Cpu,
            scheduler: SharedScheduler::default(),
            standby: None,
            cluster: Cluster::default(),
            note: None,
            step_seconds: 1e-5,
        };
        choose::equip(&mut engine, options, demand)?;
        Ok(engine)
    }

    /// That of a backend, which fails unless it plays the arena.
    pub fn of(backend: &mut Backend) -> Result<&mut Self> {
        backend
            .evaluator()
            .ok_or_else(|| Error::Invalid("expected a backend that plays the arena".into()))
    }

    /// The rules that it plays by.
    pub fn physics(&self) -> &Physics {
        &self.context.physics
    }

    /// Its threads.
    pub fn cpu(&self) -> &Cpu {
        &self.context.cpu
    }

    /// For `gpu-resident`, its tuning as the adapter's limits have left it.
    pub fn tuning(&self) -> Option<ResidentTuning> {
        self.scheduler.lock().devices().next().map(|pool| pool.resident().tuning)
    }

    /// The most snakes that it plays at once, on the host and on its GPUs.
    pub(crate) fn capacity(&self) -> usize {
        let on_gpus =
            self.scheduler.lock().devices().map(|pool| pool.resident().tuning.slots).sum();
        match self.kernels {
            Kernels::Resident(_) => on_gpus,
            _ => self.host_capacity() + on_gpus,
        }
    }

    /// How many snakes to advance at once to keep it busy.
    fn host_capacity(&self) -> usize {
        match &self.kernels {
            Kernels::Gpu(gpu) => gpu.capacity(),
            _ => cpu::SNAKES_PER_THREAD * self.cpu().threads(),
        }
    }

    /// How many ticks to advance this many snakes in one call, so that it is efficient but brief.
    pub(crate) fn chunk(&self, snakes: usize) -> u32 {
        self.ticks_within(MAX_CHUNK_TIME, snakes)
    }

    fn ticks_within(&self, time: Duration, snakes: usize) -> u32 {
        ((time.as_secs_f64() / self.step_seconds / snakes as f64) as u32).clamp(1, MAX_CHUNK_TICKS)
    }

    /// Plays `ticks` ticks in each handler's arena, and returns the steps taken.
    ///
    /// Keep handlers in their places between calls: a GPU then holds on to their snakes' weights.
    /// If a GPU fails, the arenas are left part-way and must be thrown away. `gpu-resident` refuses.
    pub fn advance<P: Handler>(&mut self, handlers: &mut [P], ticks: u32) -> Result<u64> {
        self.work(handlers, ticks, Work::Ticks)
    }

    /// Like [`Self::advance`], for arenas of one snake each, which every backend can play.
    pub fn advance_alone(&mut self, arenas: &mut [Arena], ticks: u32) -> Result<u64> {
        if arenas.iter().any(|arena| arena.snakes.len() != 1) {
            return Err(Error::Invalid("expected arenas of one snake each".into()));
        }
        let Kernels::Resident(slots) = &mut self.kernels else {
            return self.advance(arenas, ticks);
        };
        let started = Instant::now();
        self.context.check_rules(arenas)?;
        let steps = round_trip::advance(slots, arenas, ticks)?;
        self.learn_pace(started, steps);
        Ok(steps)
    }

    /// Plays ticks with nothing overlapped, and times their parts. Only `gpu` has any, or plays any.
    pub(crate) fn split<P: Handler>(
        &mut self,
        handlers: &mut [P],
        ticks: u32,
    ) -> Result<Option<Split>> {
        let Kernels::Gpu(gpu) = &mut self.kernels else { return Ok(None) };
        gpu.split(&self.context.physics, handlers, ticks).map(Some)
    }

    pub(crate) fn work<P: Handler>(
        &mut self,
        handlers: &mut [P],
        ticks: u32,
        work: Work,
    ) -> Result<u64> {
        let started = Instant::now();
        self.context.check_rules(handlers)?;
        let steps = match &mut self.kernels {
            Kernels::Resident(_) => return Err(choose::solo_only()),
            Kernels::Gpu(gpu) => self
                .context
                .cpu
                .install(|| gpu.advance(&self.context.physics, handlers, ticks, work))?,
            Kernels::Cpu => cpu::advance(&self.context, handlers, ticks, work),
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
        match &self.kernels {
            Kernels::Gpu(gpu) => gpu.kernel.gpu.device.destroy(),
            Kernels::Resident(slots) => slots.resident.kernel.gpu.device.destroy(),
            Kernels::Cpu => unreachable!("it has no GPU"),
        }
    }
}

/// Sorts by this to put snakes of like length in one block, with the most work first.
fn longest_first(handler: &impl Handler) -> std::cmp::Reverse<usize> {
    let living = handler.arena().snakes.iter().filter(|snake| snake.is_alive());
    std::cmp::Reverse(living.map(|snake| snake.segments.len()).max().unwrap_or(0))
}
