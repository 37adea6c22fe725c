//! Timing the CPU and a GPU on the same snakes, for a few milliseconds, to share work between them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::attach::Context;
use super::resident::{Resident, Slots};
use super::scheduler::Speed;
use super::{Work, cpu, sample};
use crate::error::Result;

/// Enough snakes to fill a large GPU, and a thread of a CPU.
const GPU_SNAKES: usize = 16_384;
const SNAKES_PER_THREAD: usize = 64;
/// A trial this long is not swamped by what it takes to start one.
const LONG_ENOUGH: Duration = Duration::from_millis(2);

/// The CPU's steps a second.
pub fn cpu_throughput(context: &Context) -> Result<f64> {
    let snakes = SNAKES_PER_THREAD * context.cpu.threads();
    let arenas = sample::typical_arenas(&context.physics, snakes);
    best_rate(|ticks| {
        let (mut arenas, started) = (arenas.clone(), Instant::now());
        Ok((cpu::advance(context, &mut arenas, ticks, Work::Ticks), started.elapsed()))
    })
}

pub fn gpu_speed(context: &Context, resident: &Arc<Resident>) -> Result<Speed> {
    let most = GPU_SNAKES.min(resident.tuning.slots.div_ceil(2));
    let (slots, arenas) =
        (Slots::new(resident, most), sample::typical_arenas(&context.physics, 64));
    let rate = |snakes: usize| {
        let order: Vec<_> = (0..snakes as u32).collect();
        let arenas: Vec<_> = arenas.iter().cycle().take(snakes).collect();
        best_rate(|ticks| {
            slots.write(&order, &arenas);
            // A launch of no ticks waits for the upload.
            slots.finish(slots.launch(&order, 0), |_| ())?;
            let started = Instant::now();
            let launch = slots.launch(&order, ticks.min(resident.most_ticks(false)));
            let steps =
                slots.finish(launch, |all| all.iter().map(|one| u64::from(one.age)).sum())?;
            Ok((steps, started.elapsed()))
        })
    };
    let few = most.min(resident.tuning.lanes);
    Ok(Speed { latency: few as f64 / rate(few)?, throughput: rate(most)? })
}

/// The most steps a second in trials of more and more ticks. Noise only ever makes a trial slower.
fn best_rate(mut trial: impl FnMut(u32) -> Result<(u64, Duration)>) -> Result<f64> {
    let (mut best, mut long_trials) = (0.0, 0);
    for ticks in [8, 32, 128, 512, 512] {
        let (steps, time) = trial(ticks)?;
        best = f64::max(best, steps as f64 / time.as_secs_f64());
        long_trials += u32::from(time >= LONG_ENOUGH);
        if long_trials == 2 {
            break;
        }
    }
    Ok(best)
}
