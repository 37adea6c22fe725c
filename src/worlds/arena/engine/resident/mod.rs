//! The `gpu-resident` backend: whole episodes on the GPU.
//!
//! A snake's state and weights stay in a slot on the device for its whole life. After each dispatch
//! the CPU reads a few words for each snake, and gives the slots of the dead to new episodes.

mod loop_limit;
mod pool;
pub mod record;
pub mod round_trip;
pub mod slots;

use std::sync::Arc;

use rayon::ThreadPool;

use super::device::{Kernel, MEMORY_BUDGET, shader};
use crate::arena::{Physics, SECTORS};
use crate::backend::ResidentTuning;
use crate::error::{Error, Result};
use crate::gpu::Adapter;
use loop_limit::{LoopLimit, SOFTWARE_LOOP_LIMIT};
pub use pool::Pool;
use record::Layout;
pub use slots::Slots;

/// A software adapter takes a second over one tick of many more, and a run must stop sooner than that.
const MAX_SOFTWARE_SLOTS: usize = 16_384;
/// With nobody waiting for a slot, a dispatch may be this many times longer: only sorting is put off.
const UNHURRIED: u32 = 8;

/// An open adapter, with the shader that plays whole ticks.
pub struct Resident {
    pub kernel: Kernel,
    /// As the adapter's limits have left it.
    pub tuning: ResidentTuning,
    threads: Arc<ThreadPool>,
    layout: Layout,
    network_bytes: usize,
    max_length: u32,
    gaits: wgpu::Buffer,
    loop_limit: LoopLimit,
}

impl Resident {
    pub fn open(
        adapter: &Adapter,
        physics: &Physics,
        mut tuning: ResidentTuning,
        threads: &Arc<ThreadPool>,
    ) -> Result<Self> {
        let (rules, limits) = (physics.rules(), adapter.handle.limits());
        tuning.lanes = shader::most_lanes(physics, &limits)
            .min(limits.max_compute_invocations_per_workgroup as usize / SECTORS)
            .min(tuning.lanes);
        if tuning.lanes == 0 {
            return Err(Error::Gpu(format!(
                "{} has too little workgroup memory for a snake of {} segments; lower \
                 `rules.max_length`, or use the `gpu` or `cpu` backend",
                adapter.name(),
                rules.max_length
            )));
        }
        let kernel = Kernel::open(adapter, &shader::play(physics, tuning.lanes))?;
        let layout = Layout::new(physics);
        let bytes = [physics.layout.bytes(), layout.slot_bytes()];
        // A dispatch has at most half of them.
        let dispatchable = 2 * tuning.lanes * limits.max_compute_workgroups_per_dimension as usize;
        tuning.slots = tuning.slots.min(kernel.affordable(bytes, MEMORY_BUDGET)).min(dispatchable);
        if adapter.is_software() {
            tuning.slots = tuning.slots.min(MAX_SOFTWARE_SLOTS);
        }
        let loops = if adapter.is_software() { SOFTWARE_LOOP_LIMIT } else { u32::MAX };
        Ok(Self {
            gaits: kernel.gpu.upload("gaits", bytemuck::cast_slice(&physics.gaits)),
            loop_limit: LoopLimit::new(physics, loops),
            threads: Arc::clone(threads),
            max_length: rules.max_length,
            kernel,
            tuning,
            layout,
            network_bytes: bytes[0],
        })
    }

    pub fn name(&self) -> &str {
        &self.kernel.gpu.name
    }

    /// The most ticks in a dispatch, by whether episodes are waiting for slots.
    pub fn most_ticks(&self, is_backlog: bool) -> u32 {
        (self.tuning.ticks * if is_backlog { 1 } else { UNHURRIED }).min(self.loop_limit.ticks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::engine::{Engine, sample};
    use crate::arena::{Arena, Point, Rules};
    use crate::backend::{BackendKind, BackendOptions, Demand};
    use crate::gpu::testing;

    /// Snakes of the greatest length, with their tails in a heap, and where the CPU takes them.
    fn longest_snakes(max_length: u32, ticks: u32) -> (Physics, Vec<Arena>, Vec<Arena>) {
        let physics =
            Physics::new(&Rules { width: 16_000, height: 16_000, max_length, ..Rules::default() })
                .unwrap();
        let mut arenas = sample::arenas(&physics, 3);
        for snake in arenas.iter_mut().map(|arena| &mut arena.snakes[0]) {
            let (head, heading) = (snake.segments[0].pixels(), snake.heading.radians());
            let behind = |index: u32| f64::from(40 * index.min(max_length - 20));
            let at = |index| {
                Point::from_pixels([
                    head[0] - behind(index) * heading.cos(),
                    head[1] - behind(index) * heading.sin(),
                ])
            };
            snake.segments = (0..max_length).map(at).collect();
        }
        let mut expected = arenas.clone();
        let mut cpu =
            Engine::open(physics.clone(), &BackendOptions::of(BackendKind::Cpu), Demand::default())
                .unwrap();
        cpu.advance(&mut expected, ticks).unwrap();
        assert!(expected.iter().all(Arena::is_alive));
        (physics, arenas, expected)
    }

    fn open(adapter: &Adapter, physics: &Physics) -> Resident {
        let threads = Arc::new(rayon::ThreadPoolBuilder::new().build().unwrap());
        Resident::open(adapter, physics, ResidentTuning::default(), &threads).unwrap()
    }

    fn advance(resident: Resident, arenas: &mut [Arena], ticks: u32) -> Result<u64> {
        round_trip::advance(&mut Slots::new(&Arc::new(resident), 1), arenas, ticks)
    }

    #[test]
    fn the_longest_snakes_fit_the_loop_limit() {
        let Some(adapter) = testing::adapter() else { return };
        for max_length in [128, 225, 320, 330, 1024] {
            let (physics, mut arenas, expected) = longest_snakes(max_length, 6);
            advance(open(adapter, &physics), &mut arenas, 6).unwrap();
            assert!(arenas == expected, "{max_length}");
        }
    }

    #[test]
    fn a_dispatch_that_the_driver_cuts_short_is_an_error() {
        let Some(adapter) = testing::adapter() else { return };
        let (physics, mut arenas, expected) = longest_snakes(1024, 1);
        let loop_limit = LoopLimit::new(&physics, u32::MAX);
        match advance(Resident { loop_limit, ..open(adapter, &physics) }, &mut arenas, 1) {
            // Debian 12's lavapipe is known to cut it.
            Ok(_) => assert!(arenas == expected && !adapter.to_string().contains("Mesa 22.")),
            Err(error) => assert!(error.to_string().contains("cut a dispatch short"), "{error}"),
        }
    }
}
