//! Every learner in every world that it can play in, and a refusal for the rest.

use std::ops::ControlFlow;

use snakepit::backend::{Backend, BackendOptions};
use snakepit::run::{Config, Model, Overrides, Run, SavedRun, Steps, evaluate};
use snakepit::world::WorldKind;

use crate::own_world::Rink;
use crate::support::{Sandbox, has_adapter, resume, wait_until};

const ALGORITHMS: [&str; 7] = ["ga", "es", "ppo", "classic", "neat", "dqn", "q-learning"];
const ARENA: &str =
    "--world arena --set rules.width=500 --set rules.height=400 --set rules.max_ticks=300";
const GRID: &str = "--world grid --set grid.width=6 --set grid.height=5";

/// One opponent chooses by chance, which a resume must not disturb.
const TANK: &str =
    "--world tank --set tank.cooling=0.7 --set tank.opponent=['crazy','tank:random']";

const VIRUS: &str = "--world virus --set virus.defenders=2";

/// Each world's flags, and the algorithms that it refuses, with a word of the reason.
fn table() -> [(String, &'static [(&'static str, &'static str)]); 6] {
    let refused = &[("ppo", "turn"), ("classic", "share an arena"), ("q-learning", "too many")];
    let (with_states, with_floats) = (&refused[..2], &refused[..]);
    [
        (ARENA.into(), &[("dqn", "continuous"), ("q-learning", "continuous")]),
        (format!("{GRID} --set grid.inputs=64"), with_floats),
        (format!("{GRID} --set grid.inputs=14"), with_states),
        (format!("{TANK} --set tank.controls=full"), with_floats),
        (format!("{TANK} --set tank.controls=article"), with_states),
        (VIRUS.into(), with_floats),
    ]
}

#[test]
fn each_pair_trains_is_killed_resumes_evaluates_renders_and_exports_or_is_refused() {
    for (world, refused) in table() {
        for algorithm in ALGORITHMS {
            let sandbox = Sandbox::new();
            let small = if algorithm == "dqn" {
                "--set dqn.hidden=8 --set dqn.batch=64 --set dqn.replay=999"
            } else {
                ""
            };
            let train = format!(
                "train {world} --algorithm {algorithm} --population 8 --seed 3 --set champion.max_episodes=8 {small}"
            );
            match refused.iter().find(|(name, _)| *name == algorithm) {
                Some((_, reason)) => sandbox.refuses(&train, &[algorithm, "cannot play", reason]),
                None => assert_works(&sandbox, &train),
            }
            assert!(!sandbox.path("runs").exists());
        }
    }
}

fn assert_works(sandbox: &Sandbox, train: &str) {
    // A step of the virus game is 25 ticks.
    let scale = if train.contains(VIRUS) { 2000 } else { 20_000 };
    sandbox.ok(&format!("{train} --steps {} --out run", 2 * scale));
    // Stopped by the clock, it is saved in mid-round. Then it is killed in the midst of going on.
    sandbox.ok("train --resume run --steps 1G --time 20ms");
    let saved = sandbox.read("run/checkpoint.bin");
    let running = sandbox.spawn("train --resume run --steps 2G");
    wait_until("it has been reopened", || sandbox.read("run/checkpoint.bin") != saved);
    drop(running);
    let history = SavedRun::open(&sandbox.path("run")).unwrap().history().unwrap();
    let steps = history.last().unwrap().steps + 5 * scale;
    sandbox.ok(&format!("train --resume run --steps {steps} --threads 1"));
    sandbox.ok(&format!("{train} --steps {steps} --out unbroken"));
    assert_eq!(sandbox.fingerprint("run"), sandbox.fingerprint("unbroken"), "{train}");
    assert_eq!(
        sandbox.read("run/champion.safetensors"),
        sandbox.read("unbroken/champion.safetensors")
    );

    sandbox.write("copy.safetensors", sandbox.read("run/champion.safetensors"));
    let eval = |what: &str| sandbox.ok(&format!("eval {what} --episodes 100 --json")).json();
    let ours = eval("run");
    assert_eq!(eval("copy.safetensors"), ours, "{train}");
    sandbox.ok("export run -o export.onnx");
    let exported = eval("export.onnx --config run/config.toml");
    let figure = |score: &serde_json::Value, name| score[name].as_f64().unwrap();
    let gap = figure(&ours, "mean") - figure(&exported, "mean");
    // An exported table always takes its best action.
    let is_random = Model::load(&sandbox.path("run")).unwrap().agent().is_random();
    assert!(
        is_random || gap.abs() <= 3.0 * figure(&ours, "sem") + 1e-9,
        "{train}: {exported} for {ours}"
    );
    if has_adapter() {
        for model in ["run", "export.onnx --config run/config.toml"] {
            sandbox.ok(&format!("render {model} -o snake.png --size 200 --vision --network"));
        }
    }
}

#[test]
fn a_world_from_outside_the_crate_is_learnt_resumed_and_loaded() {
    let kind = WorldKind::of::<Rink>("puck");
    snakepit::worlds::register(kind).unwrap();
    assert!(snakepit::worlds::register(kind).is_err());
    for (algorithm, least) in [("es", 5.0), ("ga", 5.0), ("neat", 5.0)] {
        let sandbox = Sandbox::new();
        let text = format!(
            "world = 'puck'\nalgorithm = '{algorithm}'\nseed = 1\nsteps = 1\npuck.ticks = 200"
        );
        let go_on = |mut run: Run| run.train(|_| ControlFlow::Continue(())).unwrap();
        go_on(Run::create(&sandbox.path("run"), Config::from_toml(&text).unwrap()).unwrap());
        go_on(resume(
            &sandbox.path("run"),
            &Overrides { steps: Some(Steps(1_500_000)), ..Default::default() },
        ));
        let model = Model::load(&sandbox.path("run/champion.safetensors")).unwrap();
        let mut backend =
            Backend::for_world(&model.world(), &BackendOptions::default(), Default::default())
                .unwrap();
        let score = evaluate(&mut backend, &model.agent(), 50, 0, |_| ()).unwrap();
        assert!(score.mean > least && score.mean_ticks == 200.0, "{algorithm}: {score:?}");
        // The command has never heard of it.
        sandbox.refuses("eval run/champion.safetensors", &["puck", "arena, grid"]);
    }
}
