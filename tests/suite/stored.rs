//! Files from the past: runs that must still open, and damage that once caused a panic.

use std::fs;

use snakepit::run::SavedRun;

use crate::support::{Sandbox, in_repository};

#[test]
fn a_stored_run_of_each_algorithm_opens_and_resumes() {
    for algorithm in ["ga", "es", "ppo", "classic", "neat", "dqn"] {
        let (sandbox, stored) = (Sandbox::new(), in_repository("tests/data/runs").join(algorithm));
        fs::create_dir(sandbox.path("run")).unwrap();
        for file in fs::read_dir(&stored).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), sandbox.path("run").join(file.file_name())).unwrap();
        }
        let history = |folder| SavedRun::open(folder).unwrap().history().unwrap();
        let (before, run) = (history(&stored), sandbox.path("run"));
        sandbox.ok("eval run --episodes 5");
        let steps = 2 * before[before.len() - 1].steps;
        let resumed = sandbox.ok(&format!("train --resume run --steps {steps} --json")).json();
        assert_eq!(resumed["algorithm"], algorithm);
        let after = history(&run);
        assert!(after.len() > before.len() && after.starts_with(&before), "{algorithm}");
    }
}

#[test]
fn checkpoints_that_fuzzing_found_are_refused() {
    let sandbox = Sandbox::new();
    let mut found = 0;
    for file in fs::read_dir(in_repository("tests/data/damaged")).unwrap().map(Result::unwrap) {
        // They are payloads, and get a header with the right checksum.
        let payload = fs::read(file.path()).unwrap();
        let stored = fs::read(in_repository("tests/data/runs/ga/checkpoint.bin")).unwrap();
        let (crc, length) = (crc32fast::hash(&payload), payload.len() as u64);
        let parts = [&stored[..12], &crc.to_le_bytes(), &length.to_le_bytes(), &payload];
        sandbox.write("checkpoint.bin", parts.concat());
        sandbox.refuses("train --resume .", &["checkpoint.bin", "do not fit together"]);
        found += 1;
    }
    assert!(found > 0);
}
