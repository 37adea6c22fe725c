//! The two algorithms against figures from a separate program, and each rule in a scene of its own.

use glam::{DVec2, dvec2};
use rand::{RngExt, SeedableRng};

use super::breeding::{self, Genome, Trait, Traits};
use super::field::{self, ALL_CELLS, CELLS, DEFENDER_RADIUS, START, VIRUS_RADIUS};
use super::game::{Balance, Defender, End, Game, Skill, Task, Virus};
use super::orders::{self, ACTIONS, Offer};
use super::rules::{Difficulty, VirusRules};
use super::steering::Search;
use crate::genetics::Rng;

/// Ones around a pattern make no other.
const MARK: &str = "10101";
const DESTROY: &str = "1101000";
const CONVERT: &str = "10101101";
const ENGULF: &str = "110100000";

fn genome(bits: &str) -> Genome {
    Genome(u64::from_str_radix(&format!("{bits:1<38}"), 2).unwrap())
}

fn original() -> Balance {
    VirusRules::of(Difficulty::Original).balance().unwrap()
}

/// One resting virus at the start, and no defender.
fn empty() -> Game {
    Game::new(Balance { defenders: 0, ..original() }, 1)
}

/// The same at some level, with the first cells gone.
fn at_level(level: usize) -> Game {
    let mut game = empty();
    game.cells = ALL_CELLS >> (5 * (level - 1)) << (5 * (level - 1));
    game
}

/// Puts a defender this far to the right of the start.
fn add(game: &mut Game, bits: &str, gap: f64) {
    game.defenders.push(Defender::new(START + dvec2(gap, 0.0), genome(bits), None, game.tick));
}

fn run(game: &mut Game, ticks: u32) {
    (0..ticks).for_each(|_| game.step());
}

/// A game, one tick after a defender has touched the virus.
fn touched(bits: &str, is_marked: bool) -> Game {
    let mut game = empty();
    game.viruses[0].is_marked = is_marked;
    add(&mut game, bits, 0.2);
    game.step();
    game
}

fn causes(game: &Game) -> Vec<Trait> {
    game.losses.iter().map(|loss| loss.cause).collect()
}

#[test]
fn traits_spread_as_in_the_table() {
    const POPULATIONS: u64 = 1000;
    let table = [
        (0, [59.7, 42.9, 11.3, 11.8]),
        (1, [71.9, 63.0, 21.1, 25.0]),
        (10, [97.3, 96.5, 74.4, 82.9]),
        (25, [98.2, 97.2, 87.5, 91.0]),
        (50, [98.5, 97.4, 91.0, 92.9]),
    ];
    for (generation, expected) in table {
        let bred =
            (0..POPULATIONS).flat_map(|seed| breeding::generations(seed).nth(generation).unwrap());
        let percent = breeding::shares(&Vec::from_iter(bred)).map(|share| 100.0 * share);
        println!("generation {generation}: {percent:.1?}");
        assert!(
            percent.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 4.0)
        );
        let [mark, destroy, convert, engulf] = percent;
        assert!(mark.min(destroy) > convert.max(engulf));
    }
}

#[test]
fn steering_misses_as_in_the_table() {
    const PAIRS: usize = 4000;
    let rng = &mut Rng::seed_from_u64(1);
    for (level, miss, degrees) in
        [(1, 0.319, 9.7), (2, 0.082, 2.5), (3, 0.043, 1.2), (4, 0.031, 1.0)]
    {
        let errors = (0..PAIRS).map(|_| {
            let [from, target] =
                [(); 2].map(|()| (dvec2(rng.random(), rng.random()) - 0.5) * field::SIZE);
            let search = Search { seed: rng.random(), target, level };
            let waypoint = search.waypoint();
            assert_eq!(search.candidates(search.generations()).1, waypoint);
            dvec2(
                waypoint.distance(target),
                (waypoint - from).angle_to(target - from).abs().to_degrees(),
            )
        });
        let mean = errors.sum::<DVec2>() / PAIRS as f64;
        println!("level {level}: {mean:.3}");
        assert!((mean.x / miss - 1.0).abs() < 0.15 && (mean.y / degrees - 1.0).abs() < 0.25);
    }
}

#[test]
fn a_pattern_counts_anywhere_but_does_not_wrap() {
    let traits = |bits: &str| Vec::from_iter(genome(bits).traits().each());
    assert_eq!(traits(""), []);
    assert_eq!(traits(MARK), [Trait::Mark]);
    assert_eq!(traits(DESTROY), [Trait::Destroy]);
    assert_eq!(traits(CONVERT), [Trait::Mark, Trait::Convert]);
    assert_eq!(traits(ENGULF), [Trait::Destroy, Trait::Engulf]);
    assert_eq!(traits(&format!("{DESTROY:1>38}")), [Trait::Destroy]);
    assert_eq!(traits(&format!("000{:1>35}", "101")), []);
    assert_eq!(genome("1010101").matches(Trait::Mark).count_ones(), 2);
}

#[test]
fn mark_marks_and_does_no_other_harm() {
    assert!(touched(MARK, false).viruses[0].is_marked);
    assert_eq!(causes(&touched(MARK, true)), []);
    assert!(!touched("", false).viruses[0].is_marked);
}

#[test]
fn destroy_kills_only_the_marked() {
    assert_eq!(causes(&touched(DESTROY, false)), []);
    assert_eq!(causes(&touched(DESTROY, true)), [Trait::Destroy]);
    assert_eq!(touched(&[MARK, DESTROY].concat(), false).end(), Some(End::WipedOut));
}

#[test]
fn convert_makes_a_twin_of_the_defender_and_comes_before_destroy() {
    let game = touched(&[CONVERT, ENGULF].concat(), false);
    let [parent, twin] = &game.defenders[..] else { panic!("{game:?}") };
    assert_eq!((causes(&game), twin.genome), (vec![Trait::Convert], parent.genome));
    assert_eq!([parent.radius, twin.radius], [1.3 * DEFENDER_RADIUS, DEFENDER_RADIUS]);
}

#[test]
fn engulf_kills_the_unmarked_and_grows_nine_times_at_most() {
    let mut game = empty();
    game.viruses = vec![game.viruses[0].clone(); 12];
    add(&mut game, ENGULF, 0.2);
    game.step();
    assert_eq!(causes(&game), [Trait::Engulf; 12]);
    assert!((game.defenders[0].radius / DEFENDER_RADIUS - 1.3f64.powi(9)).abs() < 1e-9);
}

#[test]
fn a_defender_is_deadly_exactly_when_a_policy_is_told_so() {
    let rng = &mut Rng::seed_from_u64(2);
    for _ in 0..300 {
        let (bits, is_marked) = (format!("{:038b}", rng.random::<u64>() >> 26), rng.random());
        let traits: Traits = genome(&bits).traits();
        assert_eq!(
            touched(&bits, is_marked).viruses.is_empty(),
            traits.are_deadly(is_marked),
            "{bits}"
        );
    }
}

#[test]
fn mutate_clears_marks_from_level_2_and_every_250_ticks() {
    let mutates = |game: &mut Game| {
        game.viruses[0].is_marked = true;
        game.use_skill(Skill::Mutate);
        !game.viruses[0].is_marked
    };
    assert!(!mutates(&mut at_level(1)));
    let game = &mut at_level(2);
    assert!(mutates(game));
    run(game, 249);
    assert!(!mutates(game));
    run(game, 1);
    assert!(mutates(game));

    let locked = &mut at_level(4);
    locked.balance.skills = [false, true];
    assert!(!mutates(locked));
}

#[test]
fn disguise_hides_for_100_ticks_from_level_3_and_is_ready_150_after() {
    assert_eq!(at_level(2).cooldown(Skill::Disguise), None);
    let game = &mut at_level(3);
    game.viruses[0].is_marked = true;
    add(game, ENGULF, 0.3);
    game.step();
    game.use_skill(Skill::Disguise);
    let stood_at = game.defenders[0].at;
    for _ in 0..100 {
        (game.viruses[0].at, game.viruses[0].task) = (stood_at, Task::Resting);
        game.step();
    }
    assert!(game.defenders[0].at == stood_at && game.viruses[0].is_marked);
    assert_eq!(game.cooldown(Skill::Disguise), Some(150));
    game.viruses[0].at = stood_at;
    game.step();
    assert_eq!(game.end(), Some(End::WipedOut));
}

#[test]
fn a_defender_covers_its_share_of_the_gap_and_more_while_a_mark_alerts_it() {
    for (is_marked, share) in [(false, 0.002), (true, 0.006)] {
        let mut game = empty();
        (game.balance.alert, game.viruses[0].is_marked) = (3.0, is_marked);
        add(&mut game, "", 1.0);
        let from = game.defenders[0].at;
        game.step();
        let Defender { at, chase: Some((search, waypoint)), .. } = game.defenders[0] else {
            panic!()
        };
        assert!(search.target == START && at.distance(from.lerp(waypoint, share)) < 1e-12);
    }
}

#[test]
fn an_infection_takes_50_ticks_passes_on_the_mark_and_starts_over_after_an_order() {
    let game = &mut empty();
    (game.viruses[0].at, game.viruses[0].is_marked) = (CELLS[6], true);
    run(game, 40);
    game.send(0, CELLS[6]);
    run(game, 50);
    assert_eq!(
        (game.infections(), game.viruses[0].task),
        (0, Task::Infecting { cell: 6, ticks: 49 })
    );
    game.step();
    let [_, Virus { at, task: Task::Resting, is_marked: true, .. }] = game.viruses[..] else {
        panic!("{game:?}")
    };
    assert!(at == CELLS[6] && game.cells == ALL_CELLS ^ 1 << 6);
    game.step();
    assert!(
        (game.viruses[1].at - game.viruses[0].at).distance(dvec2(2.0 * VIRUS_RADIUS, 0.0)) < 1e-12
    );
}

#[test]
fn defenders_are_born_every_50_ticks_and_take_new_genomes_at_each_level() {
    let game = &mut Game::new(Balance { speed: 0.0, ..original() }, 3);
    for (ticks, defenders) in [(1, 1), (49, 1), (1, 2), (649, 14), (1, 15), (200, 15)] {
        run(game, ticks);
        assert_eq!(game.defenders.len(), defenders);
    }
    let genomes =
        |game: &Game| Vec::from_iter(game.defenders.iter().map(|defender| defender.genome));
    assert_eq!(genomes(game), breeding::generations(game.lineage).nth(1).unwrap());
    (game.cells, game.viruses[0].at) = (ALL_CELLS >> 4, CELLS[11]);
    run(game, 51);
    assert_eq!(
        (game.level(), genomes(game)),
        (2, breeding::generations(game.lineage).nth(10).unwrap().into())
    );
}

#[test]
fn a_game_is_cut_off_after_15000_ticks() {
    let game = &mut empty();
    run(game, 14_999);
    assert_eq!(game.end(), None);
    game.step();
    assert_eq!(game.end(), Some(End::OutOfTime));
}

#[test]
fn random_orders_keep_the_game_whole_and_the_observation_small() {
    let rng = &mut Rng::seed_from_u64(4);
    let extreme = Balance { defenders: 100, speed: 0.1, alert: 10.0, ..original() };
    for balance in [original(), VirusRules::default().balance().unwrap(), extreme].repeat(10) {
        let game = &mut Game::new(balance, rng.random());
        while game.end().is_none() {
            let offer = Offer::new(game);
            assert!(
                offer.observation.iter().all(|input| input.abs() < 3.0),
                "{:?}",
                offer.observation
            );
            offer.take(rng.random_range(0..ACTIONS.len()), game);
            orders::wait(game);
            assert!(game.is_valid(balance));
            assert_eq!(game.viruses.len() + game.losses.len(), 1 + game.infections());
        }
    }
}
