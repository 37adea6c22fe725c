//! Every backend, thread count and instruction set gives the same bytes.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use snakepit::arena::{Arena, Engine, PackedNetwork, Physics, Rules, Stepper};
use snakepit::backend::{BackendKind, BackendOptions, Episodes, ResidentTuning, SimdLevel};
use snakepit::worlds::snake::Death;

use crate::support::{
    Sandbox, any_topology, cpu, has_adapter, open, original_genome, random_arena, random_genome,
    rng, tiny,
};

/// Rules from all over their ranges, and often from the very edges.
fn any_rules() -> impl Strategy<Value = Rules> {
    let side = || prop_oneof![Just(200u32), Just(16_000), 200..3000u32];
    let sight = prop_oneof![Just(50.0), Just(6000.0), 50.0..3000.0];
    let gait = (
        prop_oneof![Just(0.5), Just(20.0), 0.5..20.0],
        prop_oneof![Just(0.0), Just(45.0), 0.0..45.0],
    );
    let nibbles = prop_oneof![4 => 0..24u32, 1 => Just(256)];
    let max_length = prop_oneof![6 => 1..160u32, 1 => Just(1), 2 => Just(1024)];
    // The most health, what a nibble gives, and the share of the most that a tick takes.
    let diet = prop_oneof![
        Just((30.0, 10.0, 0.001)),
        Just((10_000.0, 10_000.0, 0.0)),
        Just((10_000.0, 10_000.0, 1.0)),
        Just((0.01, 10_000.0, 0.1)),
        Just((0.01, 0.0, 0.001)),
    ];
    let max_ticks = prop_oneof![1 => Just(1), 7 => Just(10_000_000)];
    let life = (nibbles, max_length, diet, max_ticks);
    (side(), side(), sight, gait, life, prop::bool::weighted(0.3)).prop_map(
        |(width, height, sight, (speed, turn_degrees), life, inertia)| {
            let (nibbles, max_length, (max_health, health_per_nibble, hunger), max_ticks) = life;
            let (health_at_birth, hunger) = (max_health, hunger * max_health);
            Rules {
                width,
                height,
                nibbles,
                sight,
                speed,
                turn_degrees,
                health_at_birth,
                health_per_nibble,
                max_health,
                hunger,
                max_length,
                max_ticks,
                inertia,
            }
        },
    )
}

/// Those, with the default network or with any other.
fn any_physics() -> impl Strategy<Value = Physics> {
    (any_rules(), prop::option::weighted(0.4, any_topology())).prop_map(|(rules, topology)| {
        let physics = Physics::new(&rules).unwrap();
        let topology = topology.unwrap_or(*physics.topology());
        physics.with_topology(topology).unwrap()
    })
}

fn random_arenas(physics: &Physics, seed: u32, count: usize, snakes: usize) -> Vec<Arena> {
    // The work grows with the square of the length.
    let count = if physics.rules().max_length > 200 { 1 } else { count };
    (0..count)
        .map(|index| random_arena(physics, u64::from(seed) << 32 | index as u64, snakes))
        .collect()
}

fn advanced(
    physics: &Physics,
    options: &BackendOptions,
    mut arenas: Vec<Arena>,
    chunks: &[u32],
) -> (u64, Vec<Arena>) {
    let mut engine = Engine::open(physics.clone(), options, Default::default()).unwrap();
    (chunks.iter().map(|&ticks| engine.advance(&mut arenas, ticks).unwrap()).sum(), arenas)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_shaders_match_the_cpu(physics in any_physics(), seed: u32, count in 1..70usize, snakes in 1..10usize) {
        if has_adapter() {
            let arenas = random_arenas(&physics, seed, count, snakes);
            let expected = advanced(&physics, &BackendOptions::of(BackendKind::Cpu), arenas.clone(), &[12]);
            prop_assert!(advanced(&physics, &BackendOptions::of(BackendKind::Gpu), arenas, &[1, 7, 4]) == expected);
        }
    }

    #[test]
    fn the_resident_shaders_match_the_cpu(physics in any_physics(), seed: u32, count in 1..120usize, lanes in 1..=16usize, frail: bool) {
        if has_adapter() {
            let rules = physics.rules().clone();
            let rules = if frail { Rules { hunger: 0.08 * rules.max_health, max_ticks: 16, ..rules } } else { rules };
            let physics = Physics::new(&rules).unwrap().with_topology(*physics.topology()).unwrap();
            let mut found = random_arenas(&physics, seed, count, 1);
            let expected = advanced(&physics, &BackendOptions::of(BackendKind::Cpu), found.clone(), &[20]);
            let resident = ResidentTuning { lanes, ticks: 7, ..ResidentTuning::default() };
            let options = BackendOptions { resident, ..BackendOptions::of(BackendKind::GpuResident) };
            let mut engine = Engine::open(physics, &options, Default::default()).unwrap();
            let steps = [3, 17].map(|ticks| engine.advance_alone(&mut found, ticks).unwrap()).iter().sum();
            prop_assert!((steps, found) == expected);
        }
    }

    #[test]
    fn every_simd_level_matches_one_arena_at_a_time(physics in any_physics(), seed: u32, count in 1..12usize, snakes in prop_oneof![4 => 1..9usize, 1 => Just(19)]) {
        let arenas = random_arenas(&physics, seed, count, snakes);
        let (mut expected, mut stepper) = (arenas.clone(), Stepper::new(physics.clone()));
        for arena in &mut expected {
            for _ in 0..12 {
                stepper.drift(arena).unwrap();
                let visions = stepper.sense(arena).unwrap();
                let activities = stepper.think(arena, &visions).unwrap();
                let living = arena.snakes.iter_mut().zip(&activities).filter(|(snake, _)| snake.is_alive());
                living.for_each(|(snake, activity)| snake.remember(activity));
                stepper.act(arena, activities.iter().map(|activity| activity.turn)).unwrap();
            }
        }
        for simd in SimdLevel::available() {
            let options = BackendOptions { simd: Some(simd), ..BackendOptions::of(BackendKind::Cpu) };
            prop_assert!(advanced(&physics, &options, arenas.clone(), &[5, 7]).1 == expected, "{simd}");
        }
    }
}

/// A chunk skips the search for overlaps while it knows that there are none. A lone tick always searches.
#[test]
fn long_chunks_miss_no_overlap() {
    let mut crashes = 0;
    for (speed, turn_degrees) in [(5.0, 5.625), (20.0, 45.0), (1.0, 3.0)] {
        let rules =
            Rules { width: 900, height: 700, nibbles: 40, speed, turn_degrees, ..Rules::default() };
        let physics = Physics::new(&rules).unwrap();
        let network = Arc::new(PackedNetwork::new(original_genome("reckless.dna")));
        let arenas =
            Vec::from_iter((0..70).map(|seed| Arena::new(&physics, seed, [Arc::clone(&network)])));
        let options = BackendOptions { threads: Some(1), ..BackendOptions::of(BackendKind::Cpu) };
        let (_, expected) = advanced(&physics, &options, arenas.clone(), &[1; 4000]);
        assert!(advanced(&physics, &options, arenas, &[500; 8]).1 == expected, "{speed}");
        crashes +=
            expected.iter().filter(|arena| arena.snakes[0].death == Some(Death::Itself)).count();
    }
    assert!(crashes > 30, "{crashes}");
}

#[test]
fn odd_populations_play_the_same_episodes_on_the_gpu() {
    if !has_adapter() {
        return;
    }
    let rules = Rules { width: 400, height: 300, max_ticks: 60, ..Rules::default() };
    let setup = |index| (random_genome(&mut rng(index as u64), 40).into(), index as u64);
    let (mut cpu, mut gpu) = (cpu(&rules), open(&rules, &BackendOptions::of(BackendKind::Gpu)));
    // With fewer slots than episodes, the dead make way for the rest.
    let resident = ResidentTuning { slots: 4100, ..ResidentTuning::default() };
    let mut resident =
        open(&rules, &BackendOptions { resident, ..BackendOptions::of(BackendKind::GpuResident) });
    for count in [1, 3, 65, 4099, 9001, 2] {
        let expected = Episodes::play_all(&mut cpu, count, setup).unwrap();
        assert_eq!(expected.len(), count);
        for backend in [&mut gpu, &mut resident] {
            assert!(
                Episodes::play_all(backend, count, setup).unwrap() == expected,
                "{count} episodes on {backend}"
            );
        }
    }
}

#[test]
fn an_experts_whole_life_is_the_same_on_the_device() {
    let (rules, genome) =
        (Rules { width: 900, height: 600, ..Rules::default() }, original_genome("expert.dna"));
    let setup = |index| (genome.clone().into(), index as u64);
    let play =
        |kind| Episodes::play_all(&mut open(&rules, &BackendOptions::of(kind)), 32, setup).unwrap();
    let expected = play(BackendKind::Cpu);
    assert!(expected.iter().any(|outcome| outcome.result > 30.0));
    if has_adapter() {
        assert_eq!(play(BackendKind::GpuResident), expected);
    }
}

#[test]
fn two_simulators_share_a_process() {
    let kind = if has_adapter() { BackendKind::Gpu } else { BackendKind::Cpu };
    let genome = original_genome("expert.dna");
    let play = |kind, sight| {
        let mut backend =
            open(&Rules { sight, max_ticks: 1500, ..Rules::default() }, &BackendOptions::of(kind));
        Episodes::play_all(&mut backend, 20, |index| (genome.clone().into(), index as u64)).unwrap()
    };
    std::thread::scope(|scope| {
        for (sight, thread) in
            [400.0, 900.0].map(|sight| (sight, scope.spawn(move || play(kind, sight))))
        {
            assert_eq!(thread.join().unwrap(), play(BackendKind::Cpu, sight));
        }
    });
}

/// `crc32` pins the champion across machines.
fn assert_one_champion_everywhere(settings: &str, gpu_backends: &[&str], crc32: u32) {
    let sandbox = Sandbox::new();
    let mut hardware = vec!["--backend cpu --threads 1".into(), "--backend cpu --threads 2".into()];
    hardware
        .extend(SimdLevel::available().iter().map(|level| format!("--backend cpu --simd {level}")));
    hardware.extend(
        gpu_backends.iter().filter(|_| has_adapter()).map(|backend| format!("--backend {backend}")),
    );
    for (index, hardware) in hardware.iter().enumerate() {
        sandbox.ok(&format!("train {} --out {index} {hardware}", tiny(settings)));
        assert_eq!(sandbox.fingerprint(&index.to_string()), sandbox.fingerprint("0"), "{hardware}");
    }
    let (champion, metrics) = sandbox.fingerprint("0");
    assert!(metrics.len() > 2);
    assert_eq!(crc32fast::hash(&champion), crc32, "{settings}");
}

#[test]
fn one_seed_gives_one_ga_champion() {
    assert_one_champion_everywhere(
        "--population 65 --steps 100k",
        &["gpu", "gpu-resident"],
        4_192_125_027,
    );
}

#[test]
fn one_seed_gives_one_es_champion() {
    assert_one_champion_everywhere(
        "--algorithm es --population 66 --steps 100k",
        &["gpu", "gpu-resident"],
        3_280_271_991,
    );
}

#[test]
fn one_seed_gives_one_ppo_champion() {
    assert_one_champion_everywhere(
        "--algorithm ppo --population 70 --steps 200k",
        &["gpu", "gpu-resident"],
        522_818_973,
    );
}

#[test]
fn one_seed_gives_one_classic_champion() {
    assert_one_champion_everywhere(
        "--algorithm classic --population 20 --steps 300k",
        &["gpu"],
        2_516_495_965,
    );
}

#[test]
fn one_seed_gives_one_grid_champion() {
    assert_one_champion_everywhere(
        "--algorithm neat --population 65 --steps 200k",
        &[],
        3_288_908_701,
    );
    assert_one_champion_everywhere("--algorithm dqn --population 9 --steps 60k", &[], 519_573_320);
}
