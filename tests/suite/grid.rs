//! The grid's game, inputs and networks, against their rules and the plain oracle.

use std::collections::VecDeque;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use snakepit::backend::{Backend, BackendOptions, SimdLevel};

use snakepit::grid::{BitObservation, Board, Cell, Direction, FloatObserver, Game, Variant};
use snakepit::policy::{Actor, Link, NeatGenome, NeatNetwork, Node, Policy};
use snakepit::run::{Model, evaluate};
use snakepit::worlds::snake::Death;

use crate::plain_grid;
use crate::support::{random_neat, rng};

use Direction::{Down, Left, Right, Up};

/// `3·safe + 1·to food − 0.5·to tail`, for each direction.
fn linear_policy() -> Policy {
    let link = |way: u32, (first, weight): (u32, f32)| Link {
        from: first + way,
        to: 64 + way,
        weight,
        enabled: true,
        innovation: 0,
    };
    let links = (0..4)
        .flat_map(|way| [(35, 3.0), (25, 1.0), (31, -0.5)].map(|term| link(way, term)))
        .collect();
    let nodes = (64..68).map(|id| Node { id, bias: 0.0 }).collect();
    NeatNetwork::new(NeatGenome { nodes, links, ..NeatGenome::empty([64, 4]) }).unwrap().into()
}

fn outputs(genome: NeatGenome, inputs: &[f32]) -> Vec<f32> {
    let policy = NeatNetwork::new(genome).unwrap().into();
    Actor::new(&policy, &Variant::Floats.spec()).unwrap().outputs(inputs).unwrap().into()
}

fn ending(game: &Game) -> (u32, u32, Option<Death>) {
    assert!(game.is_over());
    (game.eaten(), game.steps(), game.death())
}

/// A game on the variant's own board, whose first food is where a test wants it.
fn game_with_food(variant: Variant, x: i32, y: i32) -> Game {
    (0..)
        .map(|seed| Game::new(variant.board(), variant, seed))
        .find(|game| game.food() == Cell { x, y })
        .unwrap()
}

fn cells(game: &Game) -> Vec<(i32, i32)> {
    game.body().iter().map(|cell| (cell.x, cell.y)).collect()
}

fn played(mut game: Game, moves: impl IntoIterator<Item = Direction>) -> Game {
    moves.into_iter().for_each(|direction| game.step(direction));
    game
}

#[test]
fn each_variant_has_its_start_and_its_hunger() {
    let [neat, dqn] = [Variant::Floats, Variant::Bits].map(|variant| game_with_food(variant, 0, 0));
    assert_eq!((cells(&neat), neat.heading()), (vec![(10, 7), (9, 7), (8, 7)], Right));
    assert_eq!((cells(&dqn), dqn.heading()), (vec![(3, 4), (3, 5), (3, 6), (3, 7)], Up));
    // The second circles through the cell that its tail is leaving.
    for (game, ticks) in [(neat, 200), (dqn, 60)] {
        let circled = played(game, Direction::ALL.into_iter().cycle().take(1000));
        assert_eq!(ending(&circled), (0, ticks, Some(Death::Starved)));
    }
}

#[test]
fn reversing_goes_straight_on_and_walls_and_the_body_kill() {
    let game = game_with_food(Variant::Bits, 3, 3);
    let fed = played(game.clone(), [Down]);
    assert_eq!(
        (fed.eaten(), cells(&fed)[0], cells(&fed).len(), fed.hunger_limit()),
        (1, (3, 3), 5, 75)
    );
    assert_eq!(played(fed, [Right, Down, Left]).death(), Some(Death::Itself));
    assert_eq!(ending(&played(game, [Left; 4])), (0, 4, Some(Death::Wall)));
}

#[test]
fn eating_the_last_free_cell_wins() {
    // A round trip of every cell of 4 × 4.
    let route = [
        [Right, Right, Right, Down],
        [Up, Down, Left, Left],
        [Up, Right, Right, Down],
        [Up, Left, Left, Left],
    ];
    let mut game = Game::new(Board::new(4, 4).unwrap(), Variant::Floats, 1);
    while !game.is_over() {
        game.step(route[game.head().y as usize][game.head().x as usize]);
    }
    assert_eq!((game.eaten(), game.death(), game.is_won()), (13, None, true));
    assert_eq!(played(game.clone(), [Up]), game);
}

#[test]
fn food_falls_evenly_on_the_free_cells() {
    let mut counts = std::collections::HashMap::<_, u32>::new();
    for game in (0..13_000).map(|seed| Game::new(Board::new(4, 4).unwrap(), Variant::Floats, seed))
    {
        assert!(!game.body().contains(&game.food()));
        *counts.entry(game.food()).or_default() += 1;
    }
    assert!(
        counts.len() == 13 && counts.values().all(|count| count.abs_diff(1000) < 120),
        "{counts:?}"
    );
}

/// Plays well enough to grow long and get into loops, with some slips. Returns the moves made in a loop.
fn assert_inputs_match(board: Board, variant: Variant, seed: u64, slips: f64) -> usize {
    let (mut game, rng) = (Game::new(board, variant, seed), &mut rng(seed));
    let (mut actor, mut own) =
        (Actor::new(&linear_policy(), &Variant::Floats.spec()).unwrap(), FloatObserver::new());
    let (mut observer, mut is_looping, mut looped) = (FloatObserver::new(), false, 0);
    let mut bodies = VecDeque::new();
    while !game.is_over() && game.steps() < 4000 {
        let length = game.body().len();
        bodies.push_front(game.body().clone());
        bodies.truncate(length + 1);
        is_looping = game.hunger() as usize >= 2 * length
            && (is_looping || bodies.get(length) == Some(game.body()));
        looped += usize::from(is_looping);
        if !rng.random_bool(slips) {
            assert_eq!(observer.observe(&game).0[..], plain_grid::float_inputs(&game), "{game:?}");
        }
        assert_eq!(
            BitObservation::of(&game).inputs()[..],
            plain_grid::bit_inputs(&game, is_looping),
            "{game:?}"
        );
        let onto_tail =
            Direction::ALL.into_iter().find(|&way| game.head().toward(way) == game.tail());
        let chase = onto_tail.filter(|_| {
            length > 8 && seed.is_multiple_of(2) && (game.hunger() as usize) < 3 * length
        });
        game.step(if rng.random_bool(slips) {
            Direction::ALL[rng.random_range(0..4)]
        } else {
            chase.unwrap_or(Direction::ALL[actor.choose(&own.observe(&game).0).unwrap()])
        });
    }
    looped
}

fn any_side() -> impl Strategy<Value = u32> {
    prop_oneof![Just(4), Just(32), 4..=32u32, 4..12u32]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn both_sets_of_inputs_match_a_plain_search(width in any_side(), height in any_side(), seed: u64, is_dqn: bool, slips in prop_oneof![Just(0.0), 0.0..0.01]) {
        assert_inputs_match(Board::new(width, height).unwrap(), if is_dqn { Variant::Bits } else { Variant::Floats }, seed, slips);
    }

    #[test]
    fn any_feed_forward_genome_thinks_as_in_the_oracle_and_survives_its_file(seed: u64, hidden in 0..8u32, links in 0..300u32) {
        let rng = &mut rng(seed);
        let genome = random_neat(rng, hidden, links);
        prop_assert_eq!(&NeatGenome::from_bytes(genome.to_string().as_bytes()).unwrap(), &genome);
        let inputs: [f32; 64] = std::array::from_fn(|_| rng.random());
        let ours = outputs(genome.clone(), &inputs);
        for (ours, theirs) in ours.into_iter().zip(plain_grid::think(&genome, &inputs)) {
            prop_assert!((f64::from(ours) - theirs).abs() < 1e-3);
        }
    }
}

#[test]
fn the_hint_follows_the_loop_rule() {
    let looped: usize = (0..200)
        .map(|seed| assert_inputs_match(Variant::Bits.board(), Variant::Bits, seed, 0.0))
        .sum();
    assert!(looped > 1000, "only {looped} moves were in a loop");
}

#[test]
fn a_hidden_node_with_no_inputs_still_passes_its_bias_on() {
    let nodes =
        (64..69).map(|id| Node { id, bias: if id == 68 { 3f32.ln() } else { 0.0 } }).collect();
    let links = vec![Link { from: 68, to: 66, weight: 4.0, enabled: true, innovation: 0 }];
    let sums = outputs(NeatGenome { nodes, links, ..NeatGenome::empty([64, 4]) }, &[1.0; 64]);
    assert!(sums.iter().map(|sum| (1000.0 * sum).round()).eq([0.0, 0.0, 3000.0, 0.0]));
}

#[test]
fn the_linear_policy_scores_as_in_the_original_on_every_instruction_set() {
    let play = |simd, episodes| {
        let options = BackendOptions { simd, ..BackendOptions::default() };
        let mut backend = Backend::for_world(
            &Model::built_in("champion-neat").unwrap().world(),
            &options,
            Default::default(),
        )
        .unwrap();
        evaluate(&mut backend, &linear_policy(), episodes, 0, |_| ()).unwrap()
    };
    let summary = play(None, 1000);
    println!("{summary:?}");
    // The original's 91 is a mean of as many games.
    assert!((summary.mean - 91.0).abs() < 3.0 * summary.sem * 2f64.sqrt(), "{summary:?}");
    assert!(SimdLevel::available().into_iter().all(|simd| play(Some(simd), 20) == play(None, 20)));
}
