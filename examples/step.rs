//! Steps 4,096 arenas with a policy that is written by hand.
//!
//! ```sh
//! cargo run --release --example step
//! ```

use snakepit::arena::{Rules, SECTORS};
use snakepit::backend::{Backend, BackendOptions, Demand};
use snakepit::env::{Buffers, Tally};

const ARENAS: usize = 4096;
const TICKS: u64 = 20_000;

/// Turns toward nibbles, and away from what kills. Each kind has 16 sectors: the first eight fan out to
/// the right, and the rest come back in from the left.
fn turn(observation: &[f32]) -> f32 {
    let [walls, body, nibbles] = observation.as_chunks::<SECTORS>().0 else { return 0.0 };
    let appeal =
        |sector: usize| nibbles[sector] - 2.0 * walls[sector].powi(8) - body[sector].powi(8);
    (0..SECTORS / 2).map(|right| 4.0 * (appeal(right) - appeal(SECTORS - 1 - right))).sum()
}

fn main() -> snakepit::Result<()> {
    let world = Rules::default().world()?;
    let backend = Backend::for_world(&world, &BackendOptions::default(), Demand::default())?;
    let (mut envs, mut out) = (backend.envs(ARENAS)?, Buffers::new(backend.spec(), ARENAS));
    let (mut actions, mut ended, mut lives) =
        (vec![0.0; ARENAS], vec![true; ARENAS], Tally::default());
    let mut seeds: Vec<_> = (0..ARENAS as u64).collect();
    for _ in 0..TICKS {
        envs.reset(&seeds, Some(&ended), &mut out.observations)?;
        for (action, observation) in actions.iter_mut().zip(out.observations.chunks(3 * SECTORS)) {
            *action = turn(observation);
        }
        envs.step(&actions, out.step())?;
        for arena in 0..ARENAS {
            ended[arena] = out.is_done(arena);
            if ended[arena] {
                lives.extend(envs.outcome(arena));
                seeds[arena] += ARENAS as u64;
            }
        }
    }
    let lives = lives.summary();
    println!("{} lives ended, after {:.1} nibbles on average", lives.episodes, lives.mean);
    Ok(())
}
