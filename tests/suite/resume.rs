//! However a run is stopped, it loses nothing.

use std::ops::ControlFlow;
use std::time::Duration;

use rand::RngExt;
use snakepit::backend::BackendKind;
use snakepit::learn::Algorithm;
use snakepit::run::{Config, Ending, Overrides, Run, Steps};

use crate::support::{
    Sandbox, TINY_GRID_RUN, TINY_RUN, has_adapter, resume, rng, tiny, wait_until,
};

const ALGORITHMS: [&str; 6] = [
    "--algorithm neat --population 40",
    "--algorithm dqn --population 16",
    "--algorithm ga --population 100",
    "--algorithm es",
    "--algorithm ppo --population 24",
    "--algorithm classic --population 16",
];

/// Stops after every few chunks, so that stops fall in every stage, and changes hardware each time.
fn assert_many_invocations_equal_one(
    algorithm: Algorithm,
    population: usize,
    steps: u64,
    backends: &[BackendKind],
) {
    let sandbox = Sandbox::new();
    let (population, steps) = (Some(population), Some(Steps(steps)));
    let is_grid = matches!(algorithm, Algorithm::Neat | Algorithm::Dqn);
    let config = Config {
        algorithm,
        population,
        steps,
        backend: BackendKind::Cpu,
        ..Config::from_toml(if is_grid { TINY_GRID_RUN } else { TINY_RUN }).unwrap()
    };
    Run::create(&sandbox.path("whole"), config.clone())
        .unwrap()
        .train(|_| ControlFlow::Continue(()))
        .unwrap();

    drop(Run::create(&sandbox.path("pieces"), config).unwrap());
    for invocation in 0.. {
        let overrides = Overrides {
            backend: Some(backends[invocation % backends.len()]),
            threads: Some(1 + invocation % 3),
            ..Overrides::default()
        };
        let mut run = resume(&sandbox.path("pieces"), &overrides);
        let mut chunks = 0..1 + invocation % 4;
        if run
            .train(|_| chunks.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(())))
            .unwrap()
            == Ending::Finished
        {
            assert!(invocation > 5, "{algorithm}");
            break;
        }
    }
    assert_eq!(sandbox.fingerprint("pieces"), sandbox.fingerprint("whole"));
}

#[test]
fn short_invocations_add_up_on_any_backend() {
    let backends =
        [BackendKind::Cpu, if has_adapter() { BackendKind::Gpu } else { BackendKind::Cpu }];
    assert_many_invocations_equal_one(Algorithm::Ga, 70, 120_000, &backends);
    assert_many_invocations_equal_one(Algorithm::Neat, 40, 60_000, &[BackendKind::Cpu]);
    assert_many_invocations_equal_one(Algorithm::Dqn, 4, 40_000, &[BackendKind::Cpu]);
    assert_many_invocations_equal_one(Algorithm::Es, 70, 120_000, &backends);
    assert_many_invocations_equal_one(Algorithm::Ppo, 8, 20_000, &[BackendKind::Cpu]);
    assert_many_invocations_equal_one(Algorithm::Classic, 16, 200_000, &backends);
}

#[test]
fn snakes_in_mid_life_move_on_and_off_the_device() {
    if has_adapter() {
        assert_many_invocations_equal_one(
            Algorithm::Ga,
            700,
            500_000,
            &[BackendKind::GpuResident, BackendKind::Cpu, BackendKind::GpuResident],
        );
    }
}

#[test]
fn short_invocations_add_up_with_more_snakes_than_play_at_once() {
    assert_many_invocations_equal_one(Algorithm::Ga, 4099, 1_500_000, &[BackendKind::Cpu]);
    assert_many_invocations_equal_one(Algorithm::Classic, 1100, 1, &[BackendKind::Cpu]);
}

#[test]
fn a_larger_budget_carries_a_finished_run_on() {
    for algorithm in ALGORITHMS.map(tiny) {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!("train {algorithm} --steps 600k --out whole"));
        sandbox.ok(&format!("train {algorithm} --steps 200k --out halves"));
        assert_ne!(sandbox.fingerprint("halves"), sandbox.fingerprint("whole"));
        for steps in ["600k", "600k", "100k"] {
            sandbox.ok(&format!("train --resume halves --steps {steps}"));
            assert_eq!(sandbox.fingerprint("halves"), sandbox.fingerprint("whole"));
        }
    }
}

#[test]
fn a_run_survives_being_killed_at_any_moment() {
    for algorithm in ALGORITHMS.map(tiny) {
        let (sandbox, rng) = (Sandbox::new(), &mut rng(5));
        let start = format!("train {algorithm} --steps 3M --backend cpu");
        sandbox.ok(&format!("{start} --out whole"));

        let first = sandbox.spawn(&format!("{start} --out killed"));
        wait_until("the run exists", || sandbox.path("killed/checkpoint.bin").exists());
        drop(first);
        // An invocation this short is mostly loading and saving, so many kills land in a write.
        for _ in 0..40 {
            let _killed = sandbox.spawn("train --resume killed --time 5ms");
            std::thread::sleep(Duration::from_micros(rng.random_range(0..40_000)));
        }
        sandbox.ok("train --resume killed --steps 3M");
        assert_eq!(sandbox.fingerprint("killed"), sandbox.fingerprint("whole"));
        assert_eq!(
            sandbox.files("killed").len(),
            sandbox.files("whole").len(),
            "a draft was left behind"
        );
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_and_the_config_repeats_the_run() {
    for algorithm in ALGORITHMS.map(tiny) {
        let sandbox = Sandbox::new();
        let running = sandbox.spawn(&format!("train {algorithm} --steps 1T --out stopped --json"));
        wait_until("a checkpoint is saved in passing", || {
            snakepit::run::Model::load(&sandbox.path("stopped")).is_ok()
        });
        assert!(
            std::process::Command::new("kill")
                .args(["-INT", &running.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
        let printed = running.wait();
        assert_eq!(
            (printed.code, printed.json()["ending"].as_str()),
            (Some(130), Some("interrupted"))
        );

        sandbox.ok("train --config stopped/config.toml --out repeat");
        assert_eq!(sandbox.fingerprint("repeat"), sandbox.fingerprint("stopped"));
    }
}

#[cfg(unix)]
#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    use std::process::Command;

    let sandbox = Sandbox::new();
    let mut nohup = sandbox.prepare(Command::new("nohup"));
    nohup
        .arg(env!("CARGO_BIN_EXE_snakepit"))
        .args("train --config tiny.toml --time 2s --out run --json".split(' '));
    let running = crate::support::Running::from(nohup.spawn().unwrap());
    wait_until("the run exists", || sandbox.path("run/checkpoint.bin").exists());
    Command::new("kill").args(["-HUP", &running.id().to_string()]).status().unwrap();
    assert_eq!(running.wait().json()["ending"], "out_of_time");
}

#[test]
fn the_config_repeats_a_run_that_the_clock_stopped() {
    let sandbox = Sandbox::new();
    sandbox.write("seedless.toml", TINY_RUN.replace("seed = 7", "time = \"50ms\""));
    let mut printed = sandbox.ok("train --config seedless.toml --population 50 --out timed --json");
    while printed.json()["generations"].as_u64() < Some(3) {
        printed = sandbox.ok("train --resume timed --json");
    }
    assert_eq!(printed.json()["ending"], "out_of_time");
    sandbox.ok("train --config timed/config.toml --out repeat");
    assert_eq!(sandbox.fingerprint("repeat"), sandbox.fingerprint("timed"));
}

#[test]
fn a_run_stopped_in_its_first_generation_has_no_champion_and_says_so() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .ok("train --population 1000000 --time 1ms --out early")
            .stdout
            .contains("no champion")
    );
    assert!(!sandbox.path("early/champion.dna").exists());
    sandbox.refuses("eval early", &["no champion"]);
}
