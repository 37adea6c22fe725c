//! `--set` and `--world`.

use snakepit::learn::{Mutation, Rate, Selection};
use snakepit::run::{Config, SavedRun};

use crate::support::Sandbox;

fn trained(sandbox: &Sandbox, flags: &str) -> Config {
    let run = sandbox.ok(&format!("train --population 4 --steps 1 --json {flags}")).json();
    SavedRun::open(&sandbox.path(run["run"].as_str().unwrap())).unwrap().config().clone()
}

#[test]
fn one_key_of_an_operator_can_be_set_alone_and_a_table_with_a_kind_stands_for_itself() {
    let sandbox = Sandbox::new();
    let expected = Mutation::Gaussian { rate: Rate::Fixed(1.0), sigma: 2.0 };
    assert_eq!(
        trained(&sandbox, "--config tiny.toml --set ga.mutation.sigma=2").ga.mutation,
        expected
    );
    assert_eq!(Config::from_toml("ga.mutation.sigma = 2").unwrap().ga.mutation, expected);

    sandbox.write(
        "own.toml",
        "rules.max_ticks = 50\nga.selection = { kind = 'truncation', share = 0.5 }",
    );
    let selection =
        |flags: &str| trained(&sandbox, &format!("--config own.toml {flags}")).ga.selection;
    assert_eq!(selection(""), Selection::Truncation { share: 0.5, most: None });
    assert_eq!(
        selection("--set ga.selection.most=2"),
        Selection::Truncation { share: 0.5, most: Some(2) }
    );
    assert_eq!(
        selection("--set ga.selection.size=3 --set ga.selection.kind=tournament"),
        Selection::Tournament { size: 3 }
    );
}

#[test]
fn a_set_key_beats_the_file_and_a_flag_beats_both() {
    let sandbox = Sandbox::new();
    let config = trained(
        &sandbox,
        "--config tiny.toml --set rules.width=600 --set population=9 --set algorithm=es --set time=1h",
    );
    assert_eq!((config.rules.width, config.rules.height, config.population), (600, 400, Some(4)));
    assert_eq!(
        (config.algorithm.to_string(), config.time.unwrap().0.as_secs()),
        ("es".into(), 3600)
    );
}

#[test]
fn a_bad_assignment_names_its_cause() {
    let sandbox = Sandbox::new();
    for (flags, mentions) in [
        ("--set ga.sigma=2", &["--set", "sigma"][..]),
        ("--set rules.width=5", &["rules.width", "200"]),
        ("--set rules.width=wide", &["rules.width", "wide"]),
        ("--set rules.width", &["KEY=VALUE"]),
        ("--set rules..width=1", &["KEY=VALUE"]),
        ("--set ga.mutation={kind=", &["ga.mutation"]),
        ("--set rules=1 --set rules.width=300", &["rules"]),
        ("--set world=moon", &["moon", "arena, grid"]),
        ("--set grid.inputs=3 --world grid", &["grid.inputs", "64 or 14"]),
        ("--set grid.width=9", &["grid.width", "no effect"]),
        ("--algorithm ga --set es.sigma=3", &["es.sigma", "no effect"]),
        ("--algorithm neat --world arena --set neat.symmetry=0.5", &["neat.symmetry", "no effect"]),
        ("--algorithm neat --world arena --backend gpu", &["neat", "CPU"]),
    ] {
        sandbox.refuses(&format!("train {flags}"), mentions);
    }
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn a_model_keeps_the_rules_that_are_not_set() {
    let sandbox = Sandbox::new();
    sandbox.ok("train --config tiny.toml --population 4 --steps 1 --out run");
    let notes = sandbox
        .ok("eval run/champion.safetensors --episodes 2 --set rules.nibbles=9 --set threads=1")
        .stderr;
    assert!(
        notes.contains("width = 500, height = 400, nibbles = 9") && notes.contains("and `--set`"),
        "{notes}"
    );
    assert!(notes.contains("1 thread,"), "{notes}");
    sandbox.refuses("eval run --set population=9", &["population", "cannot be set"]);
    sandbox.refuses("eval run --world grid", &["arena", "grid"]);
    sandbox.refuses("eval champion-neat --set grid.inputs=14", &["[batch, 14]", "64 inputs"]);
    sandbox.refuses("render champion -o a.png --set grid.width=9", &["grid", "cannot be set"]);
    sandbox.refuses("bench --world grid", &["arena"]);
}

#[test]
fn a_resumed_run_takes_only_its_budget_and_its_hardware() {
    let sandbox = Sandbox::new();
    sandbox.ok("train --config tiny.toml --population 4 --steps 1 --out run");
    sandbox.refuses("train --resume run --set ga.elites=1", &["ga", "keeps the settings"]);
    assert!(
        sandbox.ok("train --resume run --set steps=50k --json").json()["steps"].as_u64()
            >= Some(50_000)
    );
}

#[test]
fn the_grids_game_follows_the_algorithm_unless_it_is_set() {
    let rules = |text: &str| Config::from_toml(text).unwrap().world().unwrap().to_string();
    assert_eq!(rules("algorithm = 'dqn'"), "14 inputs on a board of 8 × 8");
    assert_eq!(rules("algorithm = 'neat'\ngrid.inputs = 14"), "14 inputs on a board of 8 × 8");
    assert_eq!(rules("algorithm = 'dqn'\ngrid.inputs = 64"), "64 inputs on a board of 20 × 15");
    assert_eq!(rules("world = 'grid'\ngrid.width = 9"), "64 inputs on a board of 9 × 15");
}

#[test]
fn a_worlds_own_defaults_give_way_to_the_users() {
    let is_symmetric = |text: &str| Config::from_toml(text).unwrap().ga.symmetric;
    assert_eq!(
        ["", "world = 'grid'", "world = 'grid'\nga.symmetric = false"].map(is_symmetric),
        [false, true, false]
    );
}

#[test]
fn a_runs_config_gives_another_world_its_own_defaults() {
    let sandbox = Sandbox::new();
    let start = "--algorithm es --seed 1 --time 1ms";
    trained(&sandbox, &format!("{start} --out arena"));
    let expected = trained(&sandbox, &format!("{start} --world grid"));
    assert!(expected.es.symmetric);
    assert_eq!(trained(&sandbox, "--config arena/config.toml --world grid").es, expected.es);
}
