//! The `cpu` backend: each thread plays one block for a whole stint, while its weights are in cache.

use rayon::iter::{ParallelBridge, ParallelIterator};

use super::attach::Context;
use super::{Work, longest_first};
use crate::arena::batch::Batch;
use crate::arena::lanes::LANES;
use crate::arena::{Pen, Physics};

/// Enough that sorting leaves each block with snakes of nearly one length.
pub const SNAKES_PER_THREAD: usize = 1024;

pub fn advance<P: Pen>(
    Context { physics, threads, level }: &Context,
    pens: &mut [P],
    ticks: u32,
    work: Work,
) -> u64 {
    let mut living: Vec<&mut P> = pens.iter_mut().filter(|pen| pen.arena().is_alive()).collect();
    living.sort_by_cached_key(|pen| longest_first(*pen));
    let pens_per_block = living.first().map_or(1, |pen| (LANES / pen.arena().snakes.len()).max(1));
    // When there are few blocks, more and emptier ones keep every thread busy.
    let blocks =
        living.len().div_ceil(pens_per_block).next_multiple_of(threads.current_num_threads());
    let pens_per_block = living.len().div_ceil(blocks.max(1)).max(1);
    let blocks = living.chunks_mut(pens_per_block);
    if blocks.len() == 1 || threads.current_num_threads() == 1 {
        let mut batch = Batch::new(*level);
        return blocks.map(|pens| play(&mut batch, physics, pens, ticks, work)).sum();
    }
    // A bridge hands blocks out in order, so the threads finish together, on the shortest.
    let blocks = blocks.par_bridge();
    threads.install(|| {
        blocks
            .map_init(|| Batch::new(*level), |batch, pens| play(batch, physics, pens, ticks, work))
            .sum()
    })
}

fn play(
    batch: &mut Batch,
    physics: &Physics,
    pens: &mut [&mut impl Pen],
    ticks: u32,
    work: Work,
) -> u64 {
    batch.load(physics, pens);
    let mut steps = 0;
    for _ in 0..ticks {
        if work == Work::Ticks {
            batch.drift(physics);
        }
        batch.decide(physics);
        steps += batch.living();
        if work == Work::Ticks {
            batch.act(physics, pens);
        }
        if batch.living() == 0 {
            break;
        }
    }
    batch.store(pens);
    steps
}
