//! The `gpu-resident` backend: whole episodes on the GPU.
//!
//! A snake's state and weights stay in a slot on the device for its whole life. After each dispatch
//! the CPU reads a few words for each snake, and gives the slots of the dead to new episodes.

mod lodging;
pub mod record;
mod schedule;
pub mod shard;

use parking_lot::Mutex;
use serde::Serialize;

use super::device::{Kernel, shader};
use super::seats::Seat;
use crate::arena::brain::Weights;
use crate::arena::{Arena, Physics};
use crate::error::{Result, check_range};
use crate::gpu::Adapter;
pub use lodging::Lodging;
use lodging::Pace;
use record::Layout;
use schedule::{SOFTWARE_LOOP_LIMIT, Schedule};
use shard::Shard;

/// Enough to fill a large GPU several times over, and few enough to scatter in one dispatch.
const MAX_SHARD_SLOTS: usize = 32_768;
/// Below this many snakes, a second shard would only add a round trip.
const MIN_SHARD_SLOTS: usize = 4096;
/// A software adapter takes a second over one tick of many more, and a run must stop sooner than that.
const MAX_SOFTWARE_SLOTS: usize = 16_384;

/// The choices that decide how fast `gpu-resident` is. None changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ResidentTuning {
    /// Snakes in a workgroup, which has 16 invocations for each.
    pub lanes: usize,
    /// The most ticks in a dispatch while episodes are waiting for slots.
    pub ticks: u32,
    /// The most snakes on the device at once.
    pub slots: usize,
}

impl Default for ResidentTuning {
    fn default() -> Self {
        Self { lanes: 16, ticks: 256, slots: 131_072 }
    }
}

impl ResidentTuning {
    /// This tuning, and others that each differ from it in one choice.
    pub fn neighbours(self) -> Vec<Self> {
        let lanes = [4, 8, 16, 32].map(|lanes| Self { lanes, ..self });
        let ticks = [64, 256, 1024].map(|ticks| Self { ticks, ..self });
        let slots = [32_768, 65_536, 131_072].map(|slots| Self { slots, ..self });
        let others = lanes.into_iter().chain(ticks).chain(slots).filter(|&other| other != self);
        std::iter::once(self).chain(others).collect()
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_range("resident.lanes", self.lanes, 1..=64)?;
        check_range("resident.ticks", self.ticks, 1..=65_536)?;
        check_range("resident.slots", self.slots, 1..=1 << 20)
    }
}

pub struct Resident {
    pub kernel: Kernel,
    pub tuning: ResidentTuning,
    layout: Layout,
    gaits: wgpu::Buffer,
    schedule: Schedule,
    pace: Mutex<Pace>,
    max_shard_slots: usize,
}

impl Resident {
    pub fn open(adapter: &Adapter, physics: &Physics, mut tuning: ResidentTuning) -> Result<Self> {
        let kernel = Kernel::open(adapter, &shader::play(physics, tuning.lanes))?;
        let layout = Layout::new(physics.rules());
        let affordable =
            |parts| kernel.affordable([size_of::<Weights>(), layout.slot_bytes()], parts);
        if adapter.is_software() {
            tuning.slots = tuning.slots.min(MAX_SOFTWARE_SLOTS);
        }
        let shards = tuning.slots.div_ceil(MAX_SHARD_SLOTS).max(2);
        let max_shard_slots = affordable(shards).min(MAX_SHARD_SLOTS);
        tuning.slots = tuning.slots.min(shards * max_shard_slots);
        let loop_limit = if adapter.is_software() { SOFTWARE_LOOP_LIMIT } else { u32::MAX };
        Ok(Self {
            gaits: kernel.gpu.upload("gaits", bytemuck::cast_slice(&physics.gaits)),
            schedule: Schedule::new(physics.rules(), loop_limit),
            pace: Mutex::new(Pace::CAUTIOUS),
            kernel,
            tuning,
            layout,
            max_shard_slots,
        })
    }

    /// How many shards to give some episodes, and the slots in each.
    fn shards_for(&self, episodes: usize) -> (usize, usize) {
        let slots = episodes.clamp(1, self.tuning.slots);
        let shards =
            slots.div_ceil(self.max_shard_slots).max(if slots < MIN_SHARD_SLOTS { 1 } else { 2 });
        (shards, slots.div_ceil(shards))
    }

    /// Plays ticks in arenas of one snake each, which make a round trip to do so.
    pub fn advance(&self, arenas: &mut [Arena], ticks: u32) -> Result<u64> {
        let mut living: Vec<_> = arenas.iter_mut().filter(|arena| arena.is_alive()).collect();
        let mut steps = 0;
        for arenas in living.chunks_mut(self.max_shard_slots).filter(|_| ticks > 0) {
            let mut shard = Shard::new(self, arenas.len())?;
            let mut newcomers = arenas
                .iter()
                .map(|arena| Seat { episode: 0, arena: Arena::clone(arena) })
                .collect();
            let most = self.tuning.ticks.min(self.schedule.ticks);
            for done in (0..ticks).step_by(most as usize) {
                shard.launch(self, std::mem::take(&mut newcomers), most.min(ticks - done));
                steps += shard.collect(self, |_, _| ())?;
            }
            arenas
                .iter_mut()
                .zip(shard.download(self)?)
                .for_each(|(arena, seat)| **arena = seat.arena);
        }
        Ok(steps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::{Point, Rules};
    use crate::backend::{Backend, BackendKind, BackendOptions, Demand, sample};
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
        let mut cpu = Backend::open(
            physics.clone(),
            &BackendOptions::of(BackendKind::Cpu),
            Demand::default(),
        )
        .unwrap();
        cpu.advance(&mut expected, ticks).unwrap();
        assert!(expected.iter().all(Arena::is_alive));
        (physics, arenas, expected)
    }

    #[test]
    fn the_longest_snakes_fit_the_loop_limit() {
        let Some(adapter) = testing::adapter() else { return };
        for max_length in [128, 225, 320, 330, 1024] {
            let (physics, mut arenas, expected) = longest_snakes(max_length, 6);
            Resident::open(adapter, &physics, ResidentTuning::default())
                .unwrap()
                .advance(&mut arenas, 6)
                .unwrap();
            assert!(arenas == expected, "{max_length}");
        }
    }

    #[test]
    fn a_dispatch_that_the_driver_cuts_short_is_an_error() {
        let Some(adapter) = testing::adapter() else { return };
        let (physics, mut arenas, expected) = longest_snakes(1024, 1);
        let mut resident = Resident::open(adapter, &physics, ResidentTuning::default()).unwrap();
        resident.schedule = Schedule::new(physics.rules(), u32::MAX);
        match resident.advance(&mut arenas, 1) {
            Ok(_) => assert!(arenas == expected && !adapter.name().contains("llvmpipe")),
            Err(error) => assert!(error.to_string().contains("cut a dispatch short"), "{error}"),
        }
    }
}
