//! Single rules, in scenes that can be checked by eye.

use std::sync::Arc;

use snakepit::arena::{
    Arena, Engine, Genome, Heading, Kind, PackedNetwork, Physics, Point, Rules, Stepper,
};
use snakepit::backend::Episodes;
use snakepit::worlds::snake::Death;

use crate::support::cpu;

/// Snakes that face +x, and nibbles that stand still.
fn scene(rules: Rules, snakes: &[&[[f64; 2]]], nibbles: &[[f64; 2]]) -> (Stepper, Arena) {
    let stepper =
        Stepper::new(Physics::new(&Rules { nibbles: nibbles.len() as u32, ..rules }).unwrap());
    let mut arena = Arena::new(
        stepper.physics(),
        0,
        snakes.iter().map(|_| Arc::new(PackedNetwork::new(Genome::ZERO))),
    );
    for (snake, segments) in arena.snakes.iter_mut().zip(snakes) {
        snake.heading = Heading::default();
        snake.segments = segments.iter().copied().map(Point::from_pixels).collect();
    }
    for (nibble, &position) in arena.nibbles.iter_mut().zip(nibbles) {
        (nibble.position, nibble.velocity) = (Point::from_pixels(position), Point::default());
    }
    (stepper, arena)
}

/// What the first snake sees, from its left (−120°) to its right: `#` wall, `o` body, `*` nibble.
fn view(snakes: &[&[[f64; 2]]], nibbles: &[[f64; 2]]) -> String {
    let (mut stepper, arena) =
        scene(Rules { width: 4000, height: 4000, ..Rules::default() }, snakes, nibbles);
    let vision = stepper.sense(&arena).unwrap()[0];
    let symbol = |sector| match vision.sector(sector) {
        None => '.',
        Some((Kind::Wall, _)) => '#',
        Some((Kind::Body, _)) => 'o',
        Some((Kind::Nibble, _)) => '*',
    };
    (8..16).chain(0..8).map(symbol).collect()
}

const MIDDLE: [f64; 2] = [2000.0, 2000.0];

#[test]
fn sectors_fan_out_from_straight_ahead() {
    assert_eq!(view(&[&[MIDDLE]], &[[2300.0, 2010.0]]), "........*.......");
    assert_eq!(view(&[&[MIDDLE]], &[[2300.0, 1990.0]]), ".......*........");
    assert_eq!(view(&[&[MIDDLE]], &[[1990.0, 2300.0]]), "..............*.");
    assert_eq!(view(&[&[MIDDLE]], &[[1700.0, 2000.0], [2601.0, 2001.0]]), "................");
    assert_eq!(view(&[&[[3500.0, 2000.0]]], &[]), ".....######.....");
    assert_eq!(view(&[&[[2000.0, 100.0]]], &[]), "########........");
}

#[test]
fn the_nearest_thing_hides_the_rest_and_a_nibble_wins_a_tie() {
    let body = [MIDDLE, [2200.0, 2010.0]];
    assert_eq!(view(&[&body], &[[2300.0, 2010.0]]), "........o.......");
    assert_eq!(view(&[&body], &[[2200.0, 2010.0]]), "........*.......");
}

#[test]
fn snakes_do_not_see_each_other() {
    assert_eq!(view(&[&[MIDDLE], &[[2100.0, 2010.0], [2140.0, 2010.0]]], &[]), "................");
}

#[test]
fn a_neck_on_the_head_is_seen_toward_plus_x() {
    let (mut stepper, mut arena) = scene(Rules::default(), &[&[[900.0, 500.0]; 2]], &[]);
    arena.snakes[0].heading = Heading::from_radians((-50f64).to_radians());
    assert_eq!(stepper.sense(&arena).unwrap()[0].sector(3), Some((Kind::Body, 255)));
}

#[test]
fn the_lower_slot_eats_first() {
    let (mut stepper, mut arena) =
        scene(Rules::default(), &[&[[500.0, 490.0]], &[[500.0, 500.0]]], &[[510.0, 500.0]]);
    stepper.act(&mut arena, []).unwrap();
    let meals: Vec<_> = arena
        .snakes
        .iter()
        .map(|snake| (snake.eaten, snake.segments.len(), snake.health.points()))
        .collect();
    assert_eq!(meals, [(1, 2, 24.98), (0, 1, 14.98)]);
}

#[test]
fn growth_stops_at_the_greatest_length_and_scoring_goes_on() {
    let rules = Rules { max_length: 2, ..Rules::default() };
    let (mut stepper, mut arena) = scene(rules, &[&[[500.0, 500.0]]], &[[510.0, 500.0]; 3]);
    stepper.act(&mut arena, []).unwrap();
    let snake = &arena.snakes[0];
    assert_eq!(
        (snake.eaten, snake.segments.len(), snake.health.points(), snake.score()),
        (3, 2, 29.98, 99.0)
    );
}

#[test]
fn a_snake_that_hits_a_wall_still_eats_and_its_score_is_halved() {
    let (mut stepper, mut arena) =
        scene(Rules::default(), &[&[[23.9, 500.0]], &[[24.0, 900.0]]], &[[40.0, 500.0]]);
    stepper.act(&mut arena, []).unwrap();
    assert_eq!((arena.snakes[0].death, arena.snakes[0].score()), (Some(Death::Wall), 16.5));
    assert!(arena.snakes[1].is_alive());
}

#[test]
fn births_fill_the_arena_and_face_its_centre() {
    let physics = Physics::new(&Rules::default()).unwrap();
    let arena = Arena::new(
        &physics,
        1,
        std::iter::repeat_n(Arc::new(PackedNetwork::new(Genome::ZERO)), 4000),
    );
    let mut quarters = [0; 4];
    for snake in &arena.snakes {
        let [x, y] = snake.segments[0].pixels();
        assert!((24.0..=1896.0).contains(&x) && (24.0..=1056.0).contains(&y));
        assert!((snake.heading.radians() - (540.0 - y).atan2(960.0 - x)).cos() > 0.999);
        quarters[usize::from(x < 960.0) * 2 + usize::from(y < 540.0)] += 1;
    }
    assert!(quarters.iter().all(|count| (900..1100).contains(count)), "{quarters:?}");
}

#[test]
fn a_snake_that_only_circles_starves_or_times_out() {
    let mut circler = Genome::ZERO;
    circler.0[Genome::LEN - 2] = 127;

    for (hunger, ending) in [(0.02, (Death::Starved, 750)), (0.0, (Death::Timeout, 100_000))] {
        let rules = Rules { width: 16_000, height: 16_000, nibbles: 0, hunger, ..Rules::default() };
        let outcomes =
            Episodes::play_all(&mut cpu(&rules), 1, |_| (circler.clone().into(), 1)).unwrap();
        assert_eq!((outcomes[0].ending, outcomes[0].ticks), (ending.0.into(), ending.1));
    }
}

#[test]
fn an_arena_from_other_rules_is_refused() {
    let (_, arena) = scene(Rules::default(), &[&[MIDDLE]], &[]);
    let refusal =
        Engine::of(&mut cpu(&Rules::default())).unwrap().advance(&mut [arena], 1).unwrap_err();
    assert!(refusal.to_string().contains("expected 4 nibbles"));
}
