//! Batches of environments, stepped with the caller's actions.

use rand::RngExt;
use snakepit::arena::{Arena, Genome, Kind, PackedNetwork, Physics, Rules, SECTORS, Stepper, Turn};
use snakepit::backend::{Backend, BackendKind, BackendOptions, Envs, SimdLevel};
use snakepit::env::{Actions, Buffers};
use snakepit::policy::Actor;
use snakepit::run::{Model, episode_seed, play};
use snakepit::world::AnyWorld;
use snakepit::worlds;

use crate::support::{original_genome, rng};

fn open(world: &AnyWorld, threads: usize) -> Backend {
    let options = BackendOptions { threads: Some(threads), ..BackendOptions::of(BackendKind::Cpu) };
    Backend::for_world(world, &options, Default::default()).unwrap()
}

/// A batch that has been reset, with each environment's index as its seed.
fn started(world: &AnyWorld, threads: usize, count: usize) -> (Envs, Buffers) {
    let (mut envs, mut out) =
        (open(world, threads).envs(count).unwrap(), Buffers::new(&world.spec(), count));
    envs.reset(&Vec::from_iter(0..count as u64), None, &mut out.observations).unwrap();
    (envs, out)
}

fn every_world() -> Vec<AnyWorld> {
    let built_in = ["arena", "grid", "tank", "virus"].map(|name| worlds::named(name).unwrap());
    built_in.into_iter().flat_map(|kind| kind.each_variant()).map(Result::unwrap).collect()
}

fn random_actions(world: &AnyWorld, rng: &mut impl RngExt, count: usize) -> Vec<f32> {
    let action = |_| match world.spec().actions {
        Actions::Discrete(names) => rng.random_range(0..names.len()) as f32,
        Actions::Continuous(_) => rng.random_range(-1.5..1.5),
    };
    (0..count).map(action).collect()
}

#[test]
fn arenas_go_as_they_do_one_stage_at_a_time_through_meals_deaths_and_resets() {
    for inertia in [false, true] {
        let rules = Rules {
            width: 500,
            height: 400,
            nibbles: 12,
            max_ticks: 150,
            inertia,
            ..Rules::default()
        };
        let (world, mut stepper) =
            (rules.world().unwrap(), Stepper::new(Physics::new(&rules).unwrap()));
        let ((mut envs, mut out), rng) = (started(&world, 1, 40), &mut rng(1));
        let new = |stepper: &mut Stepper, seed| {
            let mut arena =
                Arena::new(stepper.physics(), seed, [PackedNetwork::new(Genome::ZERO).into()]);
            stepper.drift(&mut arena).unwrap();
            arena
        };
        let mut arenas: Vec<_> = (0..40).map(|seed| new(&mut stepper, seed)).collect();
        let mut counts = [0; 3];
        for tick in 0..600 {
            let actions = random_actions(&world, rng, 40)
                .into_iter()
                .map(|turn| turn + 0.8)
                .collect::<Vec<_>>();
            envs.step(&actions, out.step()).unwrap();
            for (env, arena) in arenas.iter_mut().enumerate() {
                let before = arena.snakes[0].eaten;
                stepper.act(arena, [Turn::from_share(actions[env].into())]).unwrap();
                stepper.drift(arena).unwrap();
                let (snake, inputs) =
                    (&arena.snakes[0], stepper.inspect(arena, 0).unwrap().0.inputs());
                assert_eq!(
                    out.observations[env * 48..][..48],
                    inputs.map(|level| f32::from(level) / 255.0)
                );
                assert_eq!(
                    (out.rewards[env], envs.outcome(env)),
                    ((snake.eaten - before) as f32, snake.outcome())
                );
                let is_timeout = snake.death == Some(worlds::snake::Death::Timeout);
                assert_eq!(
                    (out.terminated[env], out.truncated[env]),
                    (!snake.is_alive() && !is_timeout, is_timeout)
                );
                let events = [out.rewards[env] > 0.0, out.terminated[env], out.truncated[env]];
                counts = std::array::from_fn(|kind| counts[kind] + u32::from(events[kind]));
            }
            // The dead wait for a few ticks.
            let mask: Vec<_> = (0..40).map(|env| tick % 5 == 0 && out.is_done(env)).collect();
            envs.reset(&[tick; 40], Some(&mask), &mut out.observations).unwrap();
            (0..40).filter(|&env| mask[env]).for_each(|env| arenas[env] = new(&mut stepper, tick));
        }
        assert!(counts.iter().all(|&count| count > 10), "{counts:?}");
    }
}

#[test]
fn a_policy_stepped_through_a_batch_plays_the_episodes_of_eval_and_its_rewards_add_up() {
    for name in ["champion-neat", "champion-dqn"] {
        let model = Model::built_in(name).unwrap();
        let world = model.world().with_rules("width = 6\nheight = 6".parse().unwrap()).unwrap();
        let (mut envs, mut out) = started(&world, 2, 300);
        envs.reset(
            &Vec::from_iter((0..300).map(|episode| episode_seed(&world.spec(), 9, episode))),
            None,
            &mut out.observations,
        )
        .unwrap();
        let (mut actor, mut actions, mut sums) =
            (Actor::new(&model.agent(), &world.spec()).unwrap(), [0.0; 300], [0.0; 300]);
        while !(0..300).all(|env| out.is_done(env)) {
            actor.act(&out.observations, &mut actions).unwrap();
            envs.step(&actions, out.step()).unwrap();
            sums.iter_mut().zip(&out.rewards).for_each(|(sum, &reward)| *sum += f64::from(reward));
        }
        let expected = play(&mut open(&world, 2), &[model.agent()], 300, 9, |_| ()).unwrap();
        assert!((0..300).all(
            |env| envs.outcome(env) == Some(expected[env]) && sums[env] == expected[env].result
        ));
    }
}

#[test]
fn neither_the_size_of_a_batch_nor_its_threads_change_an_environment() {
    for world in every_world() {
        let (mut batches, rng) = (
            [(1, 1), (1, 700), (2, 1100)].map(|(threads, count)| started(&world, threads, count)),
            &mut rng(2),
        );
        for _ in 0..200 / world.spec().ticks_per_step {
            let actions = random_actions(&world, rng, 1100);
            for (envs, out) in &mut batches {
                envs.step(&actions[..envs.count()], out.step()).unwrap();
            }
            let largest = &batches[2].1;
            for (_, out) in &batches[..2] {
                assert!(
                    largest.observations.starts_with(&out.observations)
                        && largest.terminated.starts_with(&out.terminated)
                );
            }
        }
    }
}

#[test]
fn a_million_arenas_step() {
    let world = Rules { max_length: 8, ..Rules::default() }.world().unwrap();
    let (mut envs, mut out) = started(&world, 2, 1_000_000);
    let before = out.observations[48 * 999_000..].to_vec();
    envs.step(&vec![1.0; 1_000_000], out.step()).unwrap();
    assert!(out.observations[48 * 999_000..] != before && !out.terminated.contains(&true));
}

#[test]
fn a_step_of_arenas_allocates_nothing_as_snakes_grow_and_die() {
    let world = Rules { width: 700, height: 500, nibbles: 16, ..Rules::default() }.world().unwrap();
    let ((mut envs, mut out), mut actions) = (started(&world, 1, 600), [0.0; 600]);
    let mut actor = Actor::new(&original_genome("expert.dna").into(), &world.spec()).unwrap();
    for _ in 0..1000 {
        actor.act(&out.observations, &mut actions).unwrap();
        assert_eq!(
            allocation_counter::measure(|| envs.step(&actions, out.step()).unwrap()).count_total,
            0
        );
    }
    assert!((0..600).filter_map(|env| envs.outcome(env)).any(|outcome| outcome.result > 15.0));
    assert!(
        out.observations
            .chunks(48)
            .any(|inputs| inputs[Kind::Body as usize * SECTORS..][..SECTORS] != [0.0; SECTORS])
    );
}

#[test]
fn a_saved_environment_goes_on_as_the_original_does() {
    for world in every_world() {
        let (spec, rng) = (world.spec(), &mut rng(3));
        let [mut first, mut copy] =
            [(); 2].map(|()| (world.envs(1, SimdLevel::best()), Buffers::new(&spec, 1)));
        first.0.reset(0, 5, &mut first.1.observations);
        first.0.step(&[0.0], first.1.step());
        copy.0.restore(0, &first.0.save(0).unwrap(), &mut copy.1.observations).unwrap();
        while !first.1.is_done(0) {
            assert_eq!(first.1.observations, copy.1.observations);
            let action = random_actions(&world, rng, 1);
            [&mut first, &mut copy]
                .into_iter()
                .for_each(|(envs, out)| envs.step(&action, out.step()));
        }
        assert_eq!(first.0.outcome(0), copy.0.outcome(0));
        assert!(copy.0.restore(0, b"nonsense", &mut copy.1.observations).is_err());
    }
}

#[test]
fn bad_actions_and_buffers_are_named_and_move_nothing() {
    for world in every_world() {
        let (mut envs, mut out) = started(&world, 1, 3);
        let before = out.clone();
        let mut refusal = |actions: &[f32]| envs.step(actions, out.step()).unwrap_err().to_string();
        assert!(refusal(&[0.0; 2]).contains("expected 3 action values, found 2"));
        assert!(refusal(&[0.0, f32::NAN, 0.0]).contains("environment 1, found NaN"));
        if let Actions::Discrete(names) = world.spec().actions {
            for bad in [-1.0, 0.5, names.len() as f32, f32::INFINITY] {
                assert!(refusal(&[0.0, 0.0, bad]).contains("a whole number below"));
            }
        }
        assert!(envs.reset(&[0; 3], Some(&[true]), &mut out.observations).is_err());
        assert!(envs.reset(&[0; 3], None, &mut out.observations[1..]).is_err());
        assert!(out == before && envs.outcome(3).is_none() && open(&world, 1).envs(0).is_err());

        let mut unstarted = open(&world, 1).envs(3).unwrap();
        unstarted.step(&[0.0; 3], out.step()).unwrap();
        assert!(out.terminated == [true; 3] && unstarted.outcome(0).is_none());
    }
}
