//! Playing a few ticks on the device, in arenas that the host keeps.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::Slots;
use crate::arena::Arena;
use crate::error::Result;

/// Plays ticks in arenas of one snake each, which must fit the rules. Returns the steps taken.
pub fn advance(slots: &mut Slots, arenas: &mut [Arena], ticks: u32) -> Result<u64> {
    let mut living: Vec<_> = slots.resident.threads.install(|| {
        let mut living: Vec<_> = arenas.par_iter_mut().filter(|arena| arena.is_alive()).collect();
        living.par_sort_by_cached_key(|arena| Reverse(arena.snakes[0].segments.len()));
        living
    });
    let ticks_played = |arenas: &[&mut Arena]| arenas.iter().map(|arena| arena.tick).sum::<u64>();
    let (before, most_ticks) = (ticks_played(&living), slots.resident.most_ticks(true));
    for arenas in living.chunks_mut(slots.resident.tuning.slots.div_ceil(2)).filter(|_| ticks > 0) {
        let order: Vec<_> = (0..arenas.len() as u32).collect();
        slots.reserve(order.len())?;
        slots.write(&order, &arenas.iter().map(|arena| &**arena).collect::<Vec<_>>());
        let mut longest = 0;
        for played in (0..ticks).step_by(most_ticks as usize) {
            let launch = slots.launch(&order, most_ticks.min(ticks - played));
            longest = slots.finish(launch, |statuses| {
                statuses.iter().map(|status| status.length as usize).fold(0, usize::max)
            })?;
        }
        slots.read(&order, longest, arenas)?;
    }
    Ok(ticks_played(&living) - before)
}
