//! Opening an adapter for a backend, and holding it to the CPU on a small batch: drivers have bugs
//! of their own.

use std::sync::Arc;

use rayon::prelude::*;

use super::gpu::Gpu;
use super::resident::{Resident, Slots, round_trip};
use super::{Work, cpu, sample};
use crate::arena::{Arena, Handler, Physics};
use crate::backend::{Cpu, ResidentTuning};
use crate::error::{Error, Result};
use crate::gpu::Adapter;

const TEST_SNAKES: usize = 100;
const TEST_TICKS: u32 = 8;

/// The rules and the CPU that every backend has. Another thread can take a copy, to open a GPU.
#[derive(Clone)]
pub struct Context {
    pub physics: Physics,
    pub cpu: Cpu,
}

impl Context {
    pub fn open_gpu(&self, adapter: &Adapter) -> Result<Gpu> {
        let Self { physics, cpu } = self;
        let mut gpu = Gpu::open(adapter, physics, cpu.level, cpu.threads())?;
        self.check(adapter, |arenas| {
            cpu.install(|| gpu.advance(physics, arenas, TEST_TICKS, Work::Ticks))
        })?;
        Ok(gpu)
    }

    pub fn open_resident(
        &self,
        adapter: &Adapter,
        tuning: ResidentTuning,
    ) -> Result<Arc<Resident>> {
        let resident = Arc::new(Resident::open(adapter, &self.physics, tuning, &self.cpu.pool)?);
        let slots = &mut Slots::new(&resident, 1);
        self.check(adapter, |arenas| round_trip::advance(slots, arenas, TEST_TICKS))?;
        Ok(resident)
    }

    /// Refuses arenas that the rules could not have made.
    pub fn check_rules(&self, handlers: &mut [impl Handler]) -> Result<()> {
        let check = |handler: &mut _| Handler::arena(handler).check(&self.physics);
        match handlers.len() {
            // Waking the threads takes longer than this many checks.
            ..2048 => handlers.iter_mut().try_for_each(check),
            _ => self.cpu.install(|| handlers.par_iter_mut().try_for_each(check)),
        }
    }

    fn check(
        &self,
        adapter: &Adapter,
        play: impl FnOnce(&mut [Arena]) -> Result<u64>,
    ) -> Result<()> {
        let mut on_gpu = sample::arenas(&self.physics, TEST_SNAKES);
        let mut on_cpu = on_gpu.clone();
        cpu::advance(self, &mut on_cpu, TEST_TICKS, Work::Ticks);
        play(&mut on_gpu)?;
        if on_gpu != on_cpu {
            return Err(Error::Gpu(format!(
                "{} disagrees with the CPU on a test batch; update its driver, or use the `cpu` backend",
                adapter.name()
            )));
        }
        Ok(())
    }
}
