//! The `cpu` backend: each thread plays a block or two for a whole chunk, while their weights are in cache.

use rayon::iter::{ParallelBridge, ParallelIterator};

use super::attach::Context;
use super::{Work, longest_first};
use crate::arena::batch::Batch;
use crate::arena::lanes::LANES;
use crate::arena::motion::INTERLEAVED;
use crate::arena::{Handler, Physics};

/// Enough that sorting leaves each block with snakes of nearly one length.
pub const SNAKES_PER_THREAD: usize = 1024;

pub fn advance<P: Handler>(
    Context { physics, cpu }: &Context,
    handlers: &mut [P],
    ticks: u32,
    work: Work,
) -> u64 {
    let mut living: Vec<&mut P> =
        handlers.iter_mut().filter(|handler| handler.arena().is_alive()).collect();
    living.sort_by_cached_key(|handler| longest_first(*handler));
    let per_block =
        living.first().map_or(1, |handler| (LANES / handler.arena().snakes.len()).max(1));
    // When there are few blocks, more and emptier ones keep every thread busy.
    let blocks = living.len().div_ceil(per_block).next_multiple_of(cpu.threads());
    let per_block = living.len().div_ceil(blocks.max(1)).max(1);
    // Blocks go in pairs, as long as every thread gets one.
    let paired = (blocks - blocks % (INTERLEAVED * cpu.threads())) * per_block;
    let (is_alone, paired) =
        (living.len() <= per_block || cpu.threads() == 1, paired.min(living.len()));
    let (paired, single) = living.split_at_mut(paired);
    let blocks = paired.chunks_mut(INTERLEAVED * per_block).chain(single.chunks_mut(per_block));
    if is_alone {
        let mut batch = Batch::new(cpu.level);
        return blocks.map(|handlers| play(&mut batch, physics, handlers, ticks, work)).sum();
    }
    // A bridge hands blocks out in order, so the threads finish together, on the shortest.
    let blocks = blocks.par_bridge();
    cpu.install(|| {
        blocks
            .map_init(
                || Batch::new(cpu.level),
                |batch, handlers| play(batch, physics, handlers, ticks, work),
            )
            .sum()
    })
}

fn play(
    batch: &mut Batch,
    physics: &Physics,
    handlers: &mut [&mut impl Handler],
    ticks: u32,
    work: Work,
) -> u64 {
    batch.load(physics, handlers.iter().map(Handler::arena));
    let mut steps = 0;
    for _ in 0..ticks {
        if work == Work::Ticks {
            batch.drift(physics);
        }
        batch.decide(physics);
        steps += batch.living();
        if work == Work::Ticks {
            batch.act(physics, handlers);
        }
        if batch.living() == 0 {
            break;
        }
    }
    batch.store(handlers);
    steps
}
