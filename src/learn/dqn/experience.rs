//! Making moves, and recording them for the replay.

use rand::RngExt;
use rayon::prelude::*;

use super::replay::Layout;
use super::settings::DqnSettings;
use crate::backend::Cpu;
use crate::error::Result;
use crate::learn::explorers::{Explorers, Shard};
use crate::learn::learner::Setup;
use crate::learn::streams::Rng;
use crate::policy::{Actor, Policy};

/// Each environment's moves in a cycle.
pub const MOVES: usize = 32;
/// What a point of reward is worth, beside [`DqnSettings::death_penalty`].
const REWARD_SCALE: f32 = 10.0;

/// Makes some moves in each environment: at random with a chance of `epsilon`, or else as `known` says of an
/// encoded observation, or else by the policy. Returns their records, in the order of the environments.
pub fn gather(
    explorers: &mut Explorers,
    setup: &Setup,
    settings: &DqnSettings,
    cpu: &Cpu,
    (policy, epsilon): (&Policy, f64),
    known: impl Fn(&[f32]) -> Option<usize> + Sync,
) -> Result<Vec<Vec<f32>>> {
    let explore = |shard: &mut Shard| {
        let mut actor = Actor::with_simd(policy, &setup.spec, cpu.level)?;
        record(shard, setup, settings, |rng, encoded, observation| match rng.random_bool(epsilon) {
            true => Ok(rng.random_range(0..setup.spec.widths()[1])),
            false => known(encoded).map_or_else(|| actor.choose(observation), Ok),
        })
    };
    explorers.shards(setup, cpu)?.par_iter_mut().map(explore).collect()
}

fn record(
    shard: &mut Shard,
    setup: &Setup,
    settings: &DqnSettings,
    mut choose: impl FnMut(&mut Rng, &[f32], &[f32]) -> Result<usize>,
) -> Result<Vec<f32>> {
    let (layout, count) = (Layout::of(&setup.spec), shard.players().len());
    let (len, width) = (layout.len(), layout.width());
    let (mut records, mut actions) = (vec![0.0; count * MOVES * len], vec![0.0; count]);
    for made in 0..MOVES {
        for (index, (rng, observation)) in shard.players().enumerate() {
            let record = &mut records[(index * MOVES + made) * len..][..len];
            layout.encode(observation, record);
            actions[index] = choose(rng, record, observation)? as f32;
        }
        shard.step(&actions, |index, transition, next| {
            let record = &mut records[(index * MOVES + made) * len..][..len];
            let penalty = if transition.is_fatal { settings.death_penalty as f32 } else { 0.0 };
            let reward = REWARD_SCALE * transition.reward - penalty;
            let discount = if transition.is_terminal { 0.0 } else { settings.discount as f32 };
            record[2 * width..].copy_from_slice(&[actions[index], reward, discount]);
            layout.encode(next, &mut record[width..]);
        });
    }
    Ok(records)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::BackendOptions;
    use crate::worlds;

    /// Each move's reward and discount, in 200 environments on a small board.
    fn moves(choose: impl Fn(&mut Rng) -> usize) -> Vec<Vec<(f32, f32)>> {
        let world =
            worlds::named("grid").unwrap().world("width = 5".parse().unwrap(), "dqn").unwrap();
        let (setup, cpu) =
            (Setup::new(world, 1, 200, None), Cpu::new(&BackendOptions::default()).unwrap());
        let settings = DqnSettings { discount: 0.5, death_penalty: 8.0, ..DqnSettings::default() };
        let explore = |shard: &mut Shard| {
            record(shard, &setup, &settings, |rng, _, _| Ok(choose(rng))).unwrap()
        };
        let records: Vec<_> = Explorers::new(&setup, &cpu)
            .shards(&setup, &cpu)
            .unwrap()
            .iter_mut()
            .flat_map(explore)
            .collect();
        let of_one =
            |records: &[f32]| records.chunks(5).map(|record| (record[3], record[4])).collect();
        records.chunks(5 * MOVES).map(of_one).collect()
    }

    #[test]
    fn food_pays_and_a_death_costs_and_ends_the_forecast() {
        // Straight up from the fifth row, into the wall.
        let all = moves(|_| 0);
        assert!(all.iter().all(|moves| moves[4] == (-8.0, 0.0) && moves[9] == (-8.0, 0.0)));
        assert!(
            all.iter().any(|moves| moves[..4] == [(0.0, 0.5), (0.0, 0.5), (0.0, 0.5), (10.0, 0.5)])
        );
    }

    #[test]
    fn the_move_that_shuts_the_snake_in_is_charged() {
        assert!(moves(|rng| rng.random_range(0..3)).concat().contains(&(-8.0, 0.5)));
    }
}
