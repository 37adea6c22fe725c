//! Every algorithm breeds better snakes, and reports them honestly.

use crate::support::Sandbox;

fn assert_learns(settings: &str, at_least: f64) {
    let sandbox = Sandbox::new();
    let reported =
        sandbox.ok(&format!("train --seed 1 --out run --json {settings}")).json()["champion"]
            .clone();
    let measured = sandbox.ok("eval run --episodes 400 --json").json();
    let [(reported, reported_sem), (measured, measured_sem)] = [reported, measured]
        .map(|score| (score["mean"].as_f64().unwrap(), score["sem"].as_f64().unwrap()));
    assert!(measured >= at_least, "{measured}");
    assert!(
        (reported - measured).abs() <= 3.0 * reported_sem.hypot(measured_sem),
        "{reported} for {measured}"
    );
}

#[test]
fn ga_matches_the_original() {
    assert_learns("--population 256 --steps 32M", 48.0);
}

#[test]
fn a_large_population_soon_agrees_on_a_snake_that_eats() {
    let sandbox = Sandbox::new();
    sandbox.write("short.toml", "seed = 1\npopulation = 4096\nrules.max_ticks = 1000");
    sandbox.ok("train --config short.toml --steps 64M --out run");
    let means: Vec<f64> =
        sandbox.fingerprint("run").1[1..].iter().map(|round| round[4].parse().unwrap()).collect();
    assert!(means[means.len() - 1] > 3.0 * means[0], "{means:?}");
}

#[test]
fn es_beats_the_original_on_its_budget() {
    assert_learns("--algorithm es --steps 16M", 52.0);
}

#[test]
fn ppo_beats_the_original() {
    assert_learns("--algorithm ppo --steps 48M", 60.0);
}

#[test]
fn neat_beats_the_linear_policy() {
    assert_learns("--algorithm neat --steps 32M", 120.0);
}

#[test]
fn dqn_learns() {
    assert_learns("--algorithm dqn --steps 12M", 50.0);
}

#[test]
fn classic_learns() {
    assert_learns("--algorithm classic --steps 16M", 25.0);
}

#[test]
fn any_population_trains_even_if_every_fitness_is_zero() {
    let sandbox = Sandbox::new();
    sandbox.write("famine.toml", "[rules]\nnibbles = 0\nhunger = 15");
    for (algorithm, population, rounded) in [
        ("ga", 1, 1),
        ("ga", 3, 3),
        ("es", 1, 2),
        ("es", 5, 6),
        ("ppo", 1, 1),
        ("ppo", 3, 3),
        ("classic", 1, 8),
        ("classic", 9, 16),
    ] {
        let settings = format!("--algorithm {algorithm} --population {population}");
        let result =
            sandbox.ok(&format!("train --config famine.toml {settings} --steps 5k --json")).json();
        assert_eq!(
            (&result["population"], &result["champion"]["mean"]),
            (&rounded.into(), &0.0.into())
        );
    }
}
