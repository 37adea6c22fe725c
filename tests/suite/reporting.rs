//! What is reported is what was played, under the rules and settings that were asked for.

use std::fs;
use std::ops::ControlFlow;

use snakepit::arena::{Arena, Genome, PackedNetwork, Physics, Rules, Stepper};
use snakepit::run::{Config, Model, Run, SavedRun};

use crate::support::{Sandbox, has_adapter, in_repository};

const TINY: &str = "train --config tiny.toml --population 20 --steps 10k";

#[test]
fn no_standard_error_is_shown_as_zero() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "barren.toml",
        "rules = { nibbles = 0, max_ticks = 5 }\nchampion.min_episodes = 2000",
    );
    let commands = [
        "train --config barren.toml --steps 1 --out run",
        "eval run run --episodes 5",
        "eval run --episodes 1",
        "eval champion-dqn --episodes 100k",
    ];
    for printed in commands.map(|command| sandbox.ok(command).stdout) {
        let errors = printed
            .split("± ")
            .skip(1)
            .filter_map(|rest| rest.split(' ').next()?.parse::<f64>().ok());
        assert!(errors.into_iter().all(|error| error > 0.0), "{printed}");
    }
}

#[test]
fn a_snake_that_was_bred_in_a_run_keeps_its_rules_and_eval_says_where_they_came_from() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{TINY} --out run"));
    let eval = |model: &str| sandbox.ok(&format!("eval {model} --episodes 50 --json"));
    let expected = eval("run").stdout;
    let assert_rules_from = |model: &str, source: &str| {
        let printed = eval(model);
        assert_eq!(printed.stdout, expected, "{model}");
        assert!(printed.stderr.contains("Rules: width = 500") && printed.stderr.contains(source));
    };
    let saved = Model::load(&sandbox.path("run")).unwrap().save_in(&sandbox.path("run"));
    assert_rules_from(
        &format!("run/{}", saved.unwrap().file_name().unwrap().display()),
        "checkpoint.bin",
    );
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("run/champion.dna", sandbox.path("best.dna")).unwrap();
        assert_rules_from("best.dna", "checkpoint.bin");
    }
    let (config, champion) = (sandbox.text("run/config.toml"), sandbox.read("run/champion.dna"));
    sandbox.write("run/config.toml", config.replace("width = 500", "width = 600"));
    for name in ["run/champion.dna", "run/champion.safetensors"] {
        fs::remove_file(sandbox.path(name)).unwrap();
    }
    assert_rules_from("run", "checkpoint.bin");

    sandbox.write("run/config.toml", config);
    fs::remove_file(sandbox.path("run/checkpoint.bin")).unwrap();
    sandbox.refuses("eval run", &["cannot read", "champion.safetensors"]);
    sandbox.write("run/champion.dna", champion);
    assert_rules_from("run/champion.dna", "config.toml");
    assert!(eval("champion").stderr.contains("Rules: the defaults"));
}

#[test]
fn a_setting_that_cannot_take_effect_is_refused_by_name() {
    let sandbox = Sandbox::new();
    for (command, config, key) in [
        ("train", "[es]\nsigma = 3", "es.sigma"),
        ("train --algorithm neat", "rules.width = 800", "rules.width"),
        ("train --algorithm classic", "resident.lanes = 8", "resident.lanes"),
        ("train", "grid.height = 9", "grid.height"),
        ("train", "champion.win_bonus = 1", "champion.win_bonus"),
        ("train --algorithm ppo", "champion.candidates = 2", "champion.candidates"),
        ("train --from champion", "ga.initial_sigma = 2", "ga.initial_sigma"),
        ("eval champion", "grid.width = 9", "grid.width"),
        ("eval champion-neat", "rules.nibbles = 9", "rules.nibbles"),
        ("render champion -o a.png", "grid.width = 9", "grid.width"),
        ("bench", "grid.width = 9", "grid.width"),
    ] {
        sandbox.write("odd.toml", config);
        sandbox.refuses(&format!("{command} --config odd.toml"), &["odd.toml", key, "no effect"]);
    }
    assert!(!sandbox.path("runs").exists());
    sandbox.write("both.toml", "es.sigma = 3\nrules.max_ticks = 9");
    assert!(
        sandbox.ok("train --config both.toml --algorithm ga --steps 1").stderr.contains("es.sigma")
    );
}

#[test]
fn a_runs_config_lists_what_applies_and_gives_another_algorithm_its_own_defaults() {
    let sandbox = Sandbox::new();
    sandbox.ok("train --algorithm dqn --steps 1 --time 1ms --out dqn");
    let tables = |run| {
        let config: toml::Table = sandbox.text(&format!("{run}/config.toml")).parse().unwrap();
        Vec::from_iter(config.into_iter().filter(|(_, value)| value.is_table()).map(|(key, _)| key))
    };
    assert_eq!(tables("dqn"), ["grid", "dqn", "champion"]);
    for algorithm in ["neat", "es"] {
        let start = format!("train --algorithm {algorithm} --seed 1 --steps 1 --time 1ms");
        sandbox.ok(&format!("{start} --out {algorithm}"));
        sandbox.ok(&format!("{start} --out {algorithm}-again --config dqn/config.toml"));
        let config = |run: &str| SavedRun::open(&sandbox.path(run)).unwrap().config().clone();
        assert_eq!(config(&format!("{algorithm}-again")), config(algorithm));
    }
}

#[test]
fn different_games_are_neither_ranked_nor_drawn_on_one_axis() {
    let sandbox = Sandbox::new();
    let eval = "eval champion-neat champion-dqn --config tiny-grid.toml --episodes 40";
    let table = sandbox.ok(eval).stdout;
    assert!(table.contains("different games") && !table.contains("sampling error"), "{table}");
    let models = sandbox.ok(&format!("{eval} --json")).json()["models"].take();
    assert!(models[0]["behind"].is_null() && models[1]["behind"].is_null());

    sandbox.ok(&format!("{TINY} --out arena"));
    sandbox.ok("train --config tiny-grid.toml --algorithm neat --steps 10k --out grid");
    sandbox.ok("plot arena grid");
    let labels = |unit| sandbox.text("curves.svg").lines().filter(|line| *line == unit).count();
    assert_eq!(["nibbles", "apples", "steps"].map(labels), [2, 2, 2]);
}

#[test]
fn render_replays_the_episode_that_eval_played_and_says_how_it_ended() {
    let sandbox = Sandbox::new();
    for (model, food) in [("champion --config tiny.toml", "nibbles"), ("champion-neat", "apples")] {
        let life = sandbox.ok(&format!("eval {model} --seed 5 --episodes 1 --json")).json();
        if has_adapter() {
            let drawn = sandbox
                .ok(&format!(
                    "render {model} --seed 5 --episode 0 --tick 999999 --size 32 -o a.png"
                ))
                .stdout;
            let ticks = life["mean_ticks"].as_f64().unwrap();
            assert!(
                drawn.contains(&format!("{} {food} by tick {ticks}, in which it", life["max"])),
                "{drawn}"
            );
        }
    }
}

#[test]
fn a_dead_snakes_neurons_are_still_shown() {
    let mut stepper = Stepper::new(Physics::new(&Rules::default()).unwrap());
    let mut arena = Arena::new(stepper.physics(), 0, [PackedNetwork::new(Genome::ZERO).into()]);
    while arena.is_alive() {
        stepper.tick(&mut arena, None).unwrap();
    }
    let (vision, activity) = stepper.inspect(&arena, 0).unwrap();
    assert!(vision.sector(0).is_some_and(|(_, level)| level > 240));
    assert_eq!(activity.hidden, [[128; 16]; 2]);
}

#[test]
fn the_mutation_rate_is_that_of_the_round() {
    let sandbox = Sandbox::new();
    let rates = |run| -> Vec<_> {
        let history = SavedRun::open(&sandbox.path(run)).unwrap().history().unwrap();
        history.iter().take(3).map(|round| round.mutation_rate).collect()
    };
    sandbox
        .ok("train --config tiny-grid.toml --algorithm dqn --population 4 --steps 60k --out dqn");
    assert_eq!(rates("dqn"), [1.0, 0.5, 1.0]);
    sandbox.write(
        "ga.toml",
        "rules.max_ticks = 9\nga.mutation = { kind = 'gaussian', rate = 1, sigma = 3 }",
    );
    sandbox.ok("train --config ga.toml --steps 1 --out ga");
    assert_eq!(rates("ga"), [3.0]);
}

#[test]
fn champion_tests_keep_to_their_share_when_games_are_long() {
    let sandbox = Sandbox::new();
    sandbox.write("large.toml", "grid = { width = 32, height = 32 }\ndqn.hidden = 64");
    for founder in ["", "--from champion-dqn"] {
        let run = sandbox.ok(&format!(
            "train --config large.toml --algorithm dqn --seed 1 --steps 1M --json {founder}"
        ));
        assert!(run.json()["steps"].as_u64() < Some(20_000_000), "{}", run.stdout);
    }
}

#[test]
fn dqn_can_be_stopped_while_it_learns_from_its_founder() {
    let sandbox = Sandbox::new();
    let config = "algorithm = 'dqn'\nfrom = 'champion-dqn'\nseed = 1\npopulation = 4\nsteps = 1\ndqn.hidden = 32";
    sandbox.write("dqn.toml", config);
    let (mut run, mut chunks) =
        (Run::create(&sandbox.path("stopped"), Config::from_toml(config).unwrap()).unwrap(), 0..5);
    run.train(|_| chunks.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(())))
        .unwrap();
    assert_eq!(run.steps(), 0);
    drop(run);
    let mut run = crate::support::resume(&sandbox.path("stopped"), &Default::default());
    run.train(|_| ControlFlow::Continue(())).unwrap();
    sandbox.ok("train --config dqn.toml --out whole");
    assert_eq!(sandbox.fingerprint("stopped"), sandbox.fingerprint("whole"));
}

#[test]
fn counts_take_suffixes_and_a_time_in_capital_m_is_refused() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.ok("train --population 4k --time 1ms --json").json()["population"], 4000);
    sandbox.write("many.toml", "population = '2k'");
    assert_eq!(sandbox.ok("train --config many.toml --time 1ms --json").json()["population"], 2000);
    assert_eq!(sandbox.ok("eval champion-dqn --episodes 1.5k --json").json()["episodes"], 1500);
    sandbox.refuses("train --time 5M", &["5M", "5m"]);
}

#[test]
fn an_onnx_model_may_keep_its_weights_beside_it() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("models")).unwrap();
    for name in ["batch.onnx", "external.onnx", "external.onnx.data"] {
        fs::copy(in_repository("tests/data/onnx").join(name), sandbox.path("models").join(name))
            .unwrap();
    }
    let eval = |model| sandbox.ok(&format!("eval {model} --episodes 50 --json")).stdout;
    assert_eq!(eval("models/external.onnx"), eval("models/batch.onnx"));
    sandbox.ok("export models/external.onnx -o whole.onnx");
    fs::remove_file(sandbox.path("models/external.onnx.data")).unwrap();
    assert_eq!(eval("whole.onnx"), eval("models/batch.onnx"));
    sandbox.refuses("eval models/external.onnx", &["weights", "external.onnx.data"]);

    let mut model = sandbox.read("models/external.onnx");
    let location = model.windows(18).position(|name| name == b"external.onnx.data").unwrap();
    model[location..][..3].copy_from_slice(b"../");
    sandbox.write("models/stray.onnx", model);
    sandbox.refuses("eval models/stray.onnx", &["its own folder"]);
}
