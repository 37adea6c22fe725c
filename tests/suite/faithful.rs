//! The fixed-point world against the original program's recordings, and against the plain oracle.

use std::sync::Arc;

use rand::RngExt;
use rayon::prelude::*;
use serde::Deserialize;
use snakepit::arena::{
    Arena, Genome, Heading, Health, Kind, PackedNetwork, Physics, Point, Rules, Stepper, Turn,
    Vision,
};
use snakepit::env::{Outcome, Summary, Tally};
use snakepit::run::evaluate;
use snakepit::worlds::snake::Death;

use crate::plain::{self, Walls, World, Xy};
use crate::support::{cpu, original, original_genome, random_arena, random_genome, rng};

/// One tick as a reference played it.
struct Tick {
    rules: Rules,
    genome: Genome,
    before: State,
    inputs: Vec<f64>,
    turn: f64,
    after: State,
}

#[derive(Deserialize)]
struct State {
    heading: f64,
    health: f64,
    segments: Vec<Xy>,
    #[serde(default)]
    nibbles: Vec<Xy>,
    #[serde(default)]
    eaten: u32,
    #[serde(default, deserialize_with = "death_by_name")]
    death: Option<Death>,
}

fn death_by_name<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Death>, D::Error> {
    Ok(Option::<String>::deserialize(from)?.map(|name| match name.as_str() {
        "wall" => Death::Wall,
        "self" => Death::Itself,
        "starved" => Death::Starved,
        other => panic!("{other}"),
    }))
}

fn recorded_ticks() -> Vec<Tick> {
    #[derive(Deserialize)]
    struct Line {
        genome: String,
        arena: [u32; 2],
        before: State,
        inputs: Vec<f64>,
        turn: f64,
        after: State,
    }
    let tick = |line| {
        let Line { genome, arena: [width, height], before, inputs, turn, after } =
            serde_json::from_str(line).unwrap();
        let rules = Rules { width, height, ..Rules::default() };
        Tick { rules, genome: original_genome(&genome), before, inputs, turn, after }
    };
    std::fs::read_to_string(original("ticks.jsonl")).unwrap().lines().map(tick).collect()
}

/// Plays one tick in the oracle, and records it.
fn oracle_tick(world: &mut World, genome: &Genome) -> Tick {
    let state = |world: &World, eaten_before| State {
        heading: world.heading,
        health: world.health,
        segments: world.segments.clone(),
        nibbles: world.nibbles.iter().map(|&(position, _)| position).collect(),
        eaten: world.eaten - eaten_before,
        death: world.death,
    };
    world.drift();
    let (eaten, inputs) = (world.eaten, world.sense(Walls::Exact));
    let (before, turn) = (state(world, eaten), plain::think(&genome.0, &inputs));
    world.act(turn);
    Tick {
        rules: world.rules.clone(),
        genome: genome.clone(),
        before,
        inputs: inputs.into(),
        turn,
        after: state(world, eaten),
    }
}

/// Whether a segment was pushed: it touches one that is not its neighbour, or has left its leader.
fn is_knotted(segments: &[Xy]) -> bool {
    let touches = |a, b| (plain::distance(a, b) - 40.0).abs() < 1e-6;
    segments.iter().enumerate().skip(2).any(|(index, &at)| {
        let leader = segments[index - 1];
        at != leader
            && (!touches(at, leader)
                || segments[..index - 1].iter().any(|&other| touches(at, other)))
    })
}

/// Checks each stage by itself, since the network magnifies small differences in vision.
///
/// In `may_stray` ticks a knot may be misplaced. There, a segment can land almost on the
/// centre of another, and a subpixel then decides which way it is pushed out.
fn assert_stages_match(ticks: &[Tick], may_stray: usize) {
    let mut strayed = 0;
    let (mut good_inputs, mut turn_errors, mut same_events) = (0, Vec::new(), 0);
    for tick in ticks {
        let mut stepper = Stepper::new(Physics::new(&tick.rules).unwrap());
        let mut arena =
            Arena::new(stepper.physics(), 0, [Arc::new(PackedNetwork::new(tick.genome.clone()))]);
        let snake = &mut arena.snakes[0];
        snake.segments = tick.before.segments.iter().copied().map(Point::from_pixels).collect();
        snake.heading = Heading::from_radians(tick.before.heading);
        snake.health = Health::from_points(tick.before.health);
        for (nibble, &position) in arena.nibbles.iter_mut().zip(&tick.before.nibbles) {
            nibble.position = Point::from_pixels(position);
        }

        let seen = stepper.sense(&arena).unwrap()[0].inputs();
        good_inputs += seen
            .iter()
            .zip(&tick.inputs)
            .filter(|&(&ours, theirs)| (f64::from(ours) / 255.0 - theirs).abs() <= 0.02)
            .count();

        let mut vision = Vision::default();
        for (index, input) in tick.inputs.iter().enumerate().filter(|&(_, &input)| input > 0.0) {
            vision.set_sector(index % 16, Kind::ALL[index / 16], (input * 255.0).round() as u8);
        }
        turn_errors
            .push((stepper.think(&arena, &[vision]).unwrap()[0].turn.share() - tick.turn).abs());

        stepper.act(&mut arena, [Turn::from_share(tick.turn)]).unwrap();
        let (snake, after) = (&arena.snakes[0], &tick.after);
        let same = (snake.eaten, snake.death) == (after.eaten, after.death);
        same_events += usize::from(same);
        if same && snake.is_alive() {
            assert_eq!(snake.segments.len(), after.segments.len());
            assert!((snake.health.points() - after.health).abs() < 1e-4);
            assert!((snake.heading.radians() - after.heading).sin().abs() < 1e-3);
            // Rounding adds up along a body, by at most a subpixel a segment.
            let tolerance = (snake.segments.len() as f64 / 256.0).max(0.5);
            let is_near =
                |(ours, &theirs): (&Point, _)| plain::distance(ours.pixels(), theirs) <= tolerance;
            if !snake.segments.iter().zip(&after.segments).all(is_near) {
                assert!(
                    is_knotted(&after.segments),
                    "a segment strayed: {:?} for {:?}",
                    snake.segments,
                    after.segments
                );
                strayed += 1;
            }
        }
    }
    assert!(strayed <= may_stray, "a segment strayed in {strayed} of {} ticks", ticks.len());
    let count = ticks.len() as f64;
    let (good_inputs, same_events) =
        (good_inputs as f64 / count / 48.0, same_events as f64 / count);
    let (mean_error, worst_error) =
        (turn_errors.iter().sum::<f64>() / count, turn_errors.into_iter().fold(0.0, f64::max));
    println!(
        "inputs {good_inputs:.4}, turn {mean_error:.4} and {worst_error:.3}, events {same_events:.4}"
    );
    assert!(
        good_inputs >= 0.995 && mean_error <= 0.015 && worst_error <= 0.3 && same_events >= 0.98
    );
}

const DEATHS: [Death; 3] = [Death::Wall, Death::Itself, Death::Starved];

fn assert_scores_match(name: &str, ours: &Summary, (mean, sem): (f64, f64), deaths: [f64; 3]) {
    println!("{name}: {:.2} ± {:.2} for {mean:.2} ± {sem:.2}", ours.mean, ours.sem);
    assert!(
        (ours.mean - mean).abs() <= 3.0 * ours.sem.hypot(sem) + 0.02 * mean,
        "{name}: {ours:?}"
    );
    for (ours, theirs) in DEATHS.map(|death| ours.share(death)).into_iter().zip(deaths) {
        assert!((ours - theirs).abs() <= 0.08, "{name}: a share of {ours} for {theirs}");
    }
}

#[test]
fn the_recorded_ticks_hold() {
    let ticks = recorded_ticks();
    assert_eq!(ticks.len(), 300);
    assert_stages_match(&ticks, 0);
}

#[test]
fn the_recorded_scores_hold() {
    let mut backend = cpu(&Rules::default());
    let mut checked = 0;
    for row in csv::Reader::from_path(original("scores.csv")).unwrap().deserialize() {
        let (name, episodes, mean, sem, _, _, deaths): (
            String,
            usize,
            f64,
            f64,
            u32,
            f64,
            [f64; 3],
        ) = row.unwrap();
        let ours =
            evaluate(&mut backend, &original_genome(&name).into(), episodes, 0, |_| ()).unwrap();
        assert_scores_match(&name, &ours, (mean, sem), deaths);
        checked += 1;
    }
    assert_eq!(checked, 5);
}

#[test]
fn the_oracle_gives_the_recorded_ticks() {
    let (mut good_inputs, mut same_events) = (0, 0);
    for tick in recorded_ticks() {
        let mut world = World::new(&tick.rules, 0);
        (world.segments, world.heading, world.health) =
            (tick.before.segments, tick.before.heading, tick.before.health);
        world.nibbles = tick.before.nibbles.iter().map(|&position| (position, [0.0; 2])).collect();
        good_inputs += world
            .sense(Walls::Exact)
            .iter()
            .zip(&tick.inputs)
            .filter(|(a, b)| (*a - *b).abs() <= 0.02)
            .count();
        assert!(
            (plain::think(&tick.genome.0, &tick.inputs.try_into().unwrap()) - tick.turn).abs()
                < 1e-3
        );
        world.act(tick.turn);
        same_events +=
            usize::from((world.eaten, world.death) == (tick.after.eaten, tick.after.death));
    }
    assert!(
        good_inputs >= 300 * 48 * 999 / 1000 && same_events == 300,
        "{good_inputs}, {same_events}"
    );
}

#[test]
fn any_genome_plays_as_in_the_oracle() {
    let (rng, mut ticks) = (&mut rng(1), Vec::new());
    for seed in 0..600 {
        let genome = random_genome(rng, [10, 40, 127][seed % 3]);
        let mut world = World::new(&Rules::default(), seed as u64);
        while world.death.is_none() && world.ticks < 400 {
            let tick = oracle_tick(&mut world, &genome);
            ticks.extend(rng.random_ratio(1, 40).then_some(tick));
        }
    }
    assert_stages_match(&ticks, 0);
}

#[test]
fn long_snakes_play_as_in_the_oracle_under_other_rules() {
    let default = Rules::default;
    let expert = original_genome("expert.dna");
    for rules in [
        default(),
        Rules { width: 400, height: 300, sight: 150.0, ..default() },
        Rules { width: 8000, height: 8000, sight: 6000.0, nibbles: 60, speed: 12.0, ..default() },
        Rules {
            sight: 2000.0,
            nibbles: 20,
            turn_degrees: 12.0,
            max_length: 20,
            max_health: 20.0,
            ..default()
        },
    ] {
        let (rng, mut ticks) = (&mut rng(2), Vec::new());
        for seed in 0.. {
            let mut world = World::new(&rules, seed);
            while world.death.is_none() {
                let tick = oracle_tick(&mut world, &expert);
                let chance =
                    if tick.after.eaten > 0 || tick.after.death.is_some() { 0.5 } else { 0.02 };
                ticks.extend(rng.random_bool(chance).then_some(tick));
            }
            if ticks.len() > 1500 {
                break;
            }
        }
        assert_stages_match(&ticks, ticks.len() / 100);
    }
}

/// SIMD lanes wrap in silence, so only the oracle can show that nothing overflows.
#[test]
fn every_corner_of_the_rules_plays_as_in_the_oracle() {
    let (rng, mut ticks, expert) = (&mut rng(4), Vec::new(), original_genome("expert.dna"));
    for corner in 0..1u32 << 9 {
        let is_high = |rule: u32| corner >> rule & 1 == 1;
        let edge = |rule, low: f64, high: f64| if is_high(rule) { high } else { low };
        let max_health = edge(0, 0.01, 10_000.0);
        let rules = Rules {
            max_health,
            health_at_birth: max_health,
            health_per_nibble: edge(1, 0.0, 10_000.0),
            hunger: if rng.random_ratio(1, 8) { max_health } else { 0.0 },
            width: edge(2, 200.0, 16_000.0) as u32,
            height: edge(3, 200.0, 16_000.0) as u32,
            nibbles: edge(4, 0.0, 256.0) as u32,
            sight: edge(5, 50.0, 6000.0),
            speed: edge(6, 0.5, 20.0),
            turn_degrees: edge(7, 0.0, 45.0),
            max_length: edge(8, 1.0, 1024.0) as u32,
            max_ticks: 10_000_000,
            inertia: false,
        };
        // A body at its longest, straight behind the head, and so perhaps far outside the walls.
        let mut world = World::new(&rules, corner.into());
        let ([x, y], (sin, cos)) = (world.segments[0], world.heading.sin_cos());
        let behind = (1..rules.max_length).map(|index| 40.0 * f64::from(index));
        world.segments.extend(behind.map(|distance| [x - distance * cos, y - distance * sin]));
        while world.death.is_none() && world.ticks < 2 {
            ticks.push(oracle_tick(&mut world, &expert));
        }
    }
    assert_stages_match(&ticks, 0);
}

#[test]
fn a_new_genome_scores_as_in_the_oracle() {
    let rules = Rules::default();
    let mut genome = original_genome("novice.dna");
    let noise = random_genome(&mut rng(3), 3);
    genome
        .0
        .iter_mut()
        .zip(noise.0)
        .for_each(|(gene, noise)| *gene = (*gene as i8).saturating_add(noise as i8) as u8);

    let play = |seed| {
        let world = World::new(&rules, seed).play(&genome.0, Walls::Exact);
        Outcome::new(world.eaten.into(), world.ticks, world.death.unwrap().into())
    };
    let oracle = (0..600)
        .into_par_iter()
        .map(play)
        .collect::<Vec<_>>()
        .into_iter()
        .collect::<Tally>()
        .summary();
    assert!(oracle.mean > 3.0, "too poor a snake to tell anything");
    let ours = evaluate(&mut cpu(&rules), &genome.into(), 3000, 0, |_| ()).unwrap();
    assert_scores_match(
        "mutant",
        &ours,
        (oracle.mean, oracle.sem),
        DEATHS.map(|death| oracle.share(death)),
    );
}

#[test]
fn a_body_with_inertia_swings_as_in_the_oracle() {
    let gaps = [true, false].map(|inertia| {
        let rules = Rules { width: 8000, height: 8000, nibbles: 0, inertia, ..Rules::default() };
        let mut stepper = Stepper::new(Physics::new(&rules).unwrap());
        let mut arena =
            Arena::new(stepper.physics(), 0, [Arc::new(PackedNetwork::new(Genome::ZERO))]);
        let mut world = World::new(&Rules { inertia: true, ..rules }, 0);
        world.segments = (0..12).map(|index| [4000.0 - 40.0 * f64::from(index), 4000.0]).collect();
        arena.snakes[0].segments = world.segments.iter().copied().map(Point::from_pixels).collect();
        (world.heading, arena.snakes[0].heading) = (0.0, Heading::from_radians(0.0));
        let mut widest = 0.0;
        for tick in 0..300 {
            let turn = if tick / 30 % 2 == 0 { 0.5 } else { -0.5 };
            world.act(turn);
            stepper.act(&mut arena, [Turn::from_share(turn)]).unwrap();
            let pairs = arena.snakes[0].segments.iter().zip(&world.segments);
            widest = pairs
                .map(|(ours, &theirs)| plain::distance(ours.pixels(), theirs))
                .fold(widest, f64::max);
        }
        assert!(arena.is_alive() && world.death.is_none());
        widest
    });
    assert!(gaps[0] < 1.0 && gaps[1] > 10.0, "with and without inertia: {gaps:?}");
}

#[test]
fn nibbles_drift_as_in_the_oracle() {
    let rules = Rules { width: 300, height: 260, nibbles: 64, ..Rules::default() };
    let mut stepper = Stepper::new(Physics::new(&rules).unwrap());
    let mut arena = random_arena(stepper.physics(), 4, 1);
    let mut world = World::new(&rules, 0);
    for _ in 0..300 {
        world.nibbles = arena
            .nibbles
            .iter()
            .map(|nibble| (nibble.position.pixels(), nibble.velocity.pixels()))
            .collect();
        world.drift();
        stepper.drift(&mut arena).unwrap();
        for (nibble, &(position, velocity)) in arena.nibbles.iter().zip(&world.nibbles) {
            assert_eq!(nibble.position.pixels(), position);
            assert!(
                nibble
                    .velocity
                    .pixels()
                    .iter()
                    .zip(velocity)
                    .all(|(ours, exact)| (ours - exact).abs() < 0.003)
            );
        }
    }
}
