//! GPUs that are opened only once a job has shown itself large enough, and while it goes on.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::attach::Context;
use super::cpu::SNAKES_PER_THREAD;
use super::resident::{Pool, Resident};
use super::{Engine, calibrate};
use crate::backend::{BackendKind, Cluster, Evaluator, ResidentTuning};
use crate::error::{Error, Result};
use crate::gpu::{self, Adapter};
use crate::memory;

/// A GPU does not pay for fewer episodes at once than this, for each of the CPU's threads.
const FEWEST_PER_THREAD: usize = 32;
/// A job with less than this left might be over before a GPU had opened, and would have to wait for that.
const SHORTEST_JOB: Duration = Duration::from_secs(2);

pub struct Standby {
    tuning: ResidentTuning,
    /// When it first saw enough episodes.
    wanted_since: Option<Instant>,
    /// How much longer its user expects to play.
    pub expected: Duration,
    opening: Option<JoinHandle<Result<Vec<Arc<Resident>>>>>,
}

impl Standby {
    pub fn new(tuning: ResidentTuning) -> Self {
        Self { tuning, wanted_since: None, expected: Duration::ZERO, opening: None }
    }

    /// Whether a GPU pays for a stage with this many episodes under way, and this many waiting.
    fn is_worth_opening(&mut self, threads: usize, living: usize, waiting: usize) -> bool {
        if living + waiting < FEWEST_PER_THREAD * threads {
            return false;
        }
        // Those under way are taken to be half done, and the rest to take as long in their turn.
        let so_far = self.wanted_since.get_or_insert_with(Instant::now).elapsed();
        let turns =
            (living + waiting) / living.max(SNAKES_PER_THREAD * threads).min(living + waiting);
        self.expected.max(so_far.saturating_mul(turns as u32)) >= SHORTEST_JOB
    }

    /// Called before each chunk. Returns the GPUs once they are open.
    fn poll(
        &mut self,
        engine: &Engine,
        living: usize,
        waiting: usize,
    ) -> Option<Result<Vec<Arc<Resident>>>> {
        if self.opening.is_none() && self.is_worth_opening(engine.cpu().threads(), living, waiting)
        {
            // The host keeps each snake that is on a GPU, and a copy of it during a save.
            let bytes = (living + waiting).min(self.tuning.slots) as u64
                * 2
                * engine.physics().footprints()[0];
            if let Err(refusal) = memory::require("keeping a GPU busy", bytes) {
                return Some(Err(refusal));
            }
            let (context, tuning, cluster) = (engine.context.clone(), self.tuning, engine.cluster);
            let in_use = usize::from(engine.kind() == BackendKind::GpuResident);
            self.opening =
                Some(std::thread::spawn(move || open(&context, tuning, cluster, in_use)));
        }
        let opened = self.opening.take_if(|thread| thread.is_finished())?.join();
        Some(opened.unwrap_or_else(|_| Err(Error::Gpu("opening a GPU panicked".into()))))
    }
}

/// A driver may crash a process that ends while it is being opened.
impl Drop for Standby {
    fn drop(&mut self) {
        if let Some(thread) = self.opening.take() {
            _ = thread.join();
        }
    }
}

impl Engine {
    /// Adds the GPUs on standby, if they are worth it for this many episodes and have opened. One
    /// that fails is noted, and left out.
    pub(super) fn recruit(&mut self, living: usize, waiting: usize) {
        let Some(mut standby) = self.standby.take() else { return };
        let Some(opened) = standby.poll(self, living, waiting) else {
            self.standby = Some(standby);
            return;
        };
        self.note = match opened.and_then(|gpus| self.add_gpus(&gpus)) {
            Ok(note) => note.or(self.note.take()),
            Err(error) => Some(format!("no GPU was added: {error}")),
        };
    }

    /// Adds the GPUs that `auto` has on standby, without waiting for a large job.
    pub(crate) fn recruit_now(&mut self) -> Result<()> {
        let Some(standby) = self.standby.take() else { return Ok(()) };
        self.add_gpus(&open(&self.context, standby.tuning, self.cluster, 0)?).map(drop)
    }

    /// Times the CPU and every GPU, and lets the scheduler use them. Returns a note of their speeds.
    fn add_gpus(&mut self, added: &[Arc<Resident>]) -> Result<Option<String>> {
        if added.is_empty() {
            return Ok(None);
        }
        let (context, scheduler) = (&self.context, &mut *self.scheduler.lock());
        let in_use = scheduler.devices().map(Pool::resident);
        let all: Vec<_> = in_use.chain(added).cloned().collect();
        let speeds = all.iter().map(|gpu| calibrate::gpu_speed(context, gpu));
        let speeds = speeds.collect::<Result<Vec<_>>>()?;
        let mut rates: Vec<_> = (all.iter().zip(&speeds))
            .map(|(gpu, speed)| format!("{:.0}M on {}", speed.throughput / 1e6, gpu.name()))
            .collect();
        if all.len() == added.len() {
            scheduler.cpu_throughput = calibrate::cpu_throughput(context)?;
            rates.push(format!("{:.0}M on the CPU", scheduler.cpu_throughput / 1e6));
        }
        added.iter().for_each(|gpu| scheduler.add_device(Pool::new(gpu)));
        scheduler.set_speeds(&speeds);
        Ok(Some(format!(
            "the work is now shared; in a trial, steps a second were {}",
            rates.join(", ")
        )))
    }
}

/// Opens this rank's GPUs, but for the first few that are `in_use`.
fn open(
    context: &Context,
    tuning: ResidentTuning,
    cluster: Cluster,
    in_use: usize,
) -> Result<Vec<Arc<Resident>>> {
    let adapters = gpu::share_of_adapters(cluster.rank_on_host(), cluster.ranks_on_host())?;
    if in_use == 0 {
        require_hardware(adapters[0])?;
    }
    let hardware = adapters.into_iter().skip(in_use).filter(|adapter| !adapter.is_software());
    hardware.map(|adapter| context.open_resident(adapter, tuning)).collect()
}

pub fn require_hardware(adapter: &Adapter) -> Result<()> {
    match adapter.is_software() {
        true => Err(Error::Gpu(format!("the only adapter, {}, is software", adapter.name()))),
        false => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::engine::scheduler::Speed;
    use crate::arena::{Genome, Rules};
    use crate::backend::{Backend, BackendOptions, Episodes};

    fn open(kind: BackendKind) -> Backend {
        let world = Rules { max_ticks: 400, ..Rules::default() }.world().unwrap();
        let options = BackendOptions { threads: Some(2), ..BackendOptions::of(kind) };
        Backend::for_world(&world, &options, Default::default()).unwrap()
    }

    #[test]
    fn auto_looks_for_a_gpu_only_for_a_large_job_and_says_what_came_of_it() {
        let Some(adapter) = gpu::testing::adapter() else { return };
        let mut backend = open(BackendKind::Auto);
        backend.expect(Duration::MAX);
        let engine = Engine::of(&mut backend).unwrap();
        engine.recruit(0, 10);
        assert!(engine.standby.as_ref().unwrap().opening.is_none());
        while engine.standby.is_some() {
            engine.recruit(0, 100_000);
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(engine.note().unwrap().contains(adapter.name()));
        assert_eq!(engine.kind() == BackendKind::Cpu, adapter.is_software());
    }

    #[test]
    fn episodes_go_the_same_way_when_two_devices_join_the_cpu_in_mid_life() {
        let Some(adapter) = gpu::testing::adapter() else { return };
        let steady = Genome(*include_bytes!("../../../../genomes/steady.dna"));
        let setup = |index| (steady.clone().into(), index as u64);
        let mut backend = open(BackendKind::Cpu);
        let expected = Episodes::play_all(&mut backend, 150, setup).unwrap();

        let mut episodes = Episodes::new(150);
        episodes.advance(&mut backend, setup).unwrap();
        let engine = Engine::of(&mut backend).unwrap();
        let tuning = ResidentTuning { slots: 64, ..ResidentTuning::default() };
        let gpus = [(); 2].map(|()| engine.context.open_resident(adapter, tuning).unwrap());
        engine.add_gpus(&gpus).unwrap();
        // Whatever the trial found, make all three equals.
        engine.scheduler.lock().set_speeds(&[Speed::ALONE; 2]);
        engine.scheduler.lock().cpu_throughput = Speed::ALONE.throughput;
        while !episodes.is_done() {
            episodes.advance(&mut backend, setup).unwrap();
        }
        assert!(episodes.outcomes().eq(expected));
    }
}
