//! A fitness of the user's own.

use snakepit::arena::{Arena, Genome, PackedNetwork, Physics, Rules, Stepper, Turn};
use snakepit::grid::{Direction, Game, Variant};

use crate::support::{Sandbox, tiny};

#[test]
fn turning_is_counted_in_ticks_at_the_hardest_turn() {
    let mut stepper =
        Stepper::new(Physics::new(&Rules { max_ticks: 4, ..Rules::default() }).unwrap());
    let mut arena = Arena::new(stepper.physics(), 0, [PackedNetwork::new(Genome::ZERO).into()]);
    for share in [1.0, -0.5, 0.0, -0.25] {
        stepper.tick(&mut arena, Some(Turn::from_share(share))).unwrap();
    }
    assert_eq!(arena.snakes[0].outcome().unwrap().turning, 1.75);

    // Asking to reverse means going straight on.
    let mut game = Game::new(Variant::Floats.board(), Variant::Floats, 0);
    use Direction::{Left, Right, Up};
    [Right, Left, Up, Up, Left].into_iter().for_each(|way| game.step(way));
    assert_eq!(game.turns(), 2);
}

/// Opposite weights must breed opposite champions, whatever those eat.
#[test]
fn each_learner_and_its_champion_tests_follow_the_weights() {
    let sandbox = Sandbox::new();
    for (algorithm, budget) in [
        ("ga", "--population 32 --steps 100k"),
        ("es", "--population 32 --steps 100k"),
        ("ppo", "--population 16 --steps 600k"),
        ("classic", "--steps 300k"),
        ("neat", "--population 32 --steps 100k --world arena"),
    ] {
        let [straight, winding] = [-1, 1].map(|weight| {
            let (run, fitness) = (format!("{algorithm}{weight}"), "--set fitness.result=0");
            let fitness =
                format!("{fitness} --set fitness.ticks=0.1 --set fitness.turning={weight}");
            let flags = format!("--algorithm {algorithm} {budget} {fitness} --out {run}");
            sandbox.ok(&format!("train --config tiny.toml {flags}"));
            let played = sandbox.ok(&format!("eval {run} --episodes 50 --json")).json();
            played["mean_turning"].as_f64().unwrap() / played["mean_ticks"].as_f64().unwrap()
        });
        assert!(straight < 0.35 && winding > 0.7, "{algorithm}: {straight} and {winding}");
    }
}

#[test]
fn the_weight_of_an_ending_counts_and_the_result_is_still_plain() {
    let sandbox = Sandbox::new();
    let [shuns, seeks] = [-100, 100].map(|weight| {
        let flags =
            format!("--population 64 --steps 100k --set fitness.wall={weight} --out={weight}");
        sandbox.ok(&format!("train {}", tiny(&flags)));
        sandbox.ok(&format!("eval ./{weight} --episodes 50 --json")).json()
    });
    assert!(
        shuns["deaths"]["wall"].as_f64() < Some(0.3)
            && seeks["deaths"]["wall"].as_f64() > Some(0.7)
    );
    assert!(seeks["mean"].as_f64() < Some(10.0));
}

#[test]
fn a_weight_that_cannot_take_effect_is_refused() {
    let sandbox = Sandbox::new();
    for (flags, cause) in [
        ("--set fitness.win=1", "result, ticks, turning, wall, self, starved, timeout"),
        ("--set fitness.turning=1 --world virus", "`fitness.turning` means nothing"),
        ("--set fitness.ticks=1 --algorithm dqn", "learns from rewards"),
        ("--set fitness.win=1 --set champion.win_bonus=2 --algorithm neat", "follows `fitness`"),
    ] {
        sandbox.refuses(&format!("train --steps 1 {flags}"), &[cause]);
    }
}
