//! Files from the past: runs that must still open, and damage that once caused a panic.

use std::fs;
use std::ops::ControlFlow;

use serde_json::{Value, json};
use snakepit::run::{Overrides, Run, SavedRun, Steps};

use crate::support::{Printed, Sandbox, in_repository};

const ALGORITHMS: [&str; 6] = ["ga", "es", "ppo", "classic", "neat", "dqn"];

/// A copy of a stored run, as `run`.
fn with_stored(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("run")).unwrap();
    for file in fs::read_dir(in_repository("tests/data/runs").join(name)).unwrap().flatten() {
        fs::copy(file.path(), sandbox.path("run").join(file.file_name())).unwrap();
    }
    sandbox
}

fn expectations(name: &str) -> Value {
    serde_json::from_slice(&fs::read(in_repository("tests/data/runs").join(name)).unwrap()).unwrap()
}

/// The checksum of the first few of a learner's population.
fn samples(run: &Run) -> u32 {
    let samples = run.samples(0..run.config().population().min(8));
    crc32fast::hash(&samples.iter().flat_map(|policy| policy.to_bytes()).collect::<Vec<_>>())
}

/// What a stored run evaluates to, and what it goes on to. Its files must be made again from its checkpoint alone.
fn reopened(name: &str) -> Value {
    let sandbox = with_stored(name);
    let (folder, before) = (sandbox.path("run"), sandbox.files("run"));
    let history = SavedRun::open(&folder).unwrap().history().unwrap();
    let scores = sandbox.ok("eval run --episodes 200 --json").json();

    for path in before.keys().filter(|path| !path.ends_with("checkpoint.bin")) {
        fs::remove_file(path).unwrap();
    }
    sandbox.ok("train --resume run --steps 1");
    for (path, bytes) in &before {
        let may_differ = ["checkpoint.bin", "config.toml"].iter().any(|name| path.ends_with(name));
        assert!(may_differ || fs::read(path).unwrap() == *bytes, "{name}: {}", path.display());
    }

    let mut run = crate::support::resume(
        &folder,
        &Overrides { steps: Some(Steps(1 << 40)), ..Default::default() },
    );
    let on_opening = samples(&run);
    run.train(|run| match run.history().len() - history.len() {
        ..4 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    })
    .unwrap();
    let (old, new) = run.history().split_at(history.len());
    assert_eq!(old, history);
    let new = new.iter().map(|round| {
        json!([round.generation, round.lives, round.best as u32, round.mean, round.mean_ticks])
    });
    json!({
        "eval": scores,
        "specimens_on_opening": on_opening,
        "next_rounds": Value::from_iter(new),
        "specimens_after": samples(&run),
    })
}

/// `released.json` is what the release that wrote these runs made of them.
#[test]
fn a_released_run_evaluates_and_goes_on_as_it_did() {
    let released = expectations("released.json");
    for algorithm in ALGORITHMS {
        let (found, expected) = (reopened(algorithm), &released[algorithm]);
        for (figure, expected) in expected["eval"].as_object().unwrap() {
            assert_eq!(&found["eval"][figure], expected, "{algorithm}'s {figure}");
        }
        // The last bits of `dqn`'s weights followed the CPU that the release ran on.
        let after = (algorithm != "dqn").then_some("specimens_after");
        for key in ["specimens_on_opening", "next_rounds"].into_iter().chain(after) {
            assert_eq!(found[key], expected[key], "{algorithm}'s {key}");
        }
    }
}

/// There is one for each learner in each world, and a fork of a larger network.
#[test]
fn a_run_of_checkpoint_version_5_evaluates_and_goes_on_as_it_did() {
    let expected = expectations("v5.json");
    let found = fs::read_dir(in_repository("tests/data/runs/v5")).unwrap().map(|folder| {
        let name = folder.unwrap().file_name().into_string().unwrap();
        let mut found = reopened(&format!("v5/{name}"));
        found["eval"] = json!([found["eval"]["mean"], found["eval"]["mean_ticks"]]);
        (name, found)
    });
    let found = Value::from_iter(found);
    assert!(found == expected, "{found}");
}

#[test]
fn a_released_runs_config_still_trains_and_evaluates() {
    for algorithm in ALGORITHMS {
        let sandbox = with_stored(algorithm);
        assert_eq!(
            sandbox.ok("train --config run/config.toml --steps 1 --json").json()["algorithm"],
            algorithm
        );
        sandbox.ok("eval runs/1 --config run/config.toml --episodes 2");
    }
}

#[test]
fn a_checkpoint_names_its_fields_and_holds_no_path_and_no_other_algorithms_settings() {
    let sandbox = Sandbox::new();
    let founder = in_repository("genomes/steady.dna");
    let mut train =
        sandbox.command("train --config tiny.toml --population 4 --steps 1 --out run --from");
    assert_eq!(Printed::from(train.arg(founder).output().unwrap()).code, Some(0));
    let checkpoint = String::from_utf8_lossy(&sandbox.read("run/checkpoint.bin")).into_owned();
    assert!(["tested_at", "parents", "[ga]"].iter().all(|name| checkpoint.contains(name)));
    assert!(!["steady", "[es]", "[grid]"].iter().any(|name| checkpoint.contains(name)));
}

/// Where the damage is only to a cache, which the migration drops, the run goes on.
#[test]
fn checkpoints_that_fuzzing_found_are_refused_or_mended() {
    let mut refused = 0;
    for file in fs::read_dir(in_repository("tests/data/damaged")).unwrap().map(Result::unwrap) {
        // They are payloads, and get a header with the right checksum.
        let (sandbox, payload) = (Sandbox::new(), fs::read(file.path()).unwrap());
        let stored = fs::read(in_repository("tests/data/runs/ga/checkpoint.bin")).unwrap();
        let (crc, length) = (crc32fast::hash(&payload), payload.len() as u64);
        let parts = [&stored[..12], &crc.to_le_bytes(), &length.to_le_bytes(), &payload];
        sandbox.write("checkpoint.bin", parts.concat());
        let printed =
            Printed::from(sandbox.command("train --resume . --steps 50k").output().unwrap());
        if printed.code != Some(0) {
            printed.assert_refusal(&["checkpoint.bin", "do not fit together"]);
            refused += 1;
        }
    }
    assert!(refused > 10);
}
