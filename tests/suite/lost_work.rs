//! No command loses or overwrites what cannot be made again.

use std::fs;
use std::ops::ControlFlow;

use snakepit::Error;
use snakepit::run::{Config, Model, Run, SavedRun};

use crate::support::{Sandbox, TINY_RUN, has_adapter, wait_until};

const TINY: &str = "train --config tiny.toml --population 20 --backend cpu";

fn start(sandbox: &Sandbox, folder: &str) -> Run {
    let config = Config::from_toml(&format!("population = 20\nbackend = 'cpu'{TINY_RUN}"));
    Run::create(&sandbox.path(folder), config.unwrap()).unwrap()
}

fn play_a_round(run: &mut Run) {
    let rounds = run.history().len();
    while run.history().len() == rounds {
        run.advance(u32::MAX).unwrap();
    }
}

fn config_of(sandbox: &Sandbox, run: &str) -> Config {
    SavedRun::open(&sandbox.path(run)).unwrap().config().clone()
}

fn edit(sandbox: &Sandbox, name: &str, change: impl FnOnce(&mut toml::Table)) {
    let mut table = String::from_utf8(sandbox.read(name)).unwrap().parse().unwrap();
    change(&mut table);
    sandbox.write(name, table.to_string());
}

#[cfg(unix)]
#[test]
fn a_run_that_is_moved_or_deleted_stops_and_leaves_its_successor_alone() {
    for is_deleted in [false, true] {
        let sandbox = Sandbox::new();
        let mut first = start(&sandbox, "run");
        play_a_round(&mut first);
        match is_deleted {
            true => fs::remove_dir_all(sandbox.path("run")).unwrap(),
            false => fs::rename(sandbox.path("run"), sandbox.path("moved")).unwrap(),
        }
        assert!(matches!(first.save(), Err(Error::Displaced(_))));
        sandbox.ok(&format!("{TINY} --algorithm ppo --steps 1 --out run"));
        let before = sandbox.files("run");
        assert!(matches!(first.train(|_| ControlFlow::Continue(())), Err(Error::Displaced(_))));
        assert_eq!(sandbox.files("run"), before);
        drop(first);
        if !is_deleted {
            wait_until("the run is free", || {
                sandbox
                    .command("train --resume moved --steps 10k")
                    .output()
                    .unwrap()
                    .status
                    .success()
            });
        }
    }
}

/// As on a file system that has no locks.
#[cfg(unix)]
#[test]
fn of_two_writers_that_no_lock_keeps_apart_the_slower_stops() {
    let sandbox = Sandbox::new();
    let mut first = start(&sandbox, "run");
    fs::remove_file(sandbox.path("run/.lock")).unwrap();
    sandbox.ok("train --resume run --steps 10k");
    let before = sandbox.files("run");
    assert!(matches!(first.save(), Err(Error::Displaced(_))));
    assert_eq!(sandbox.files("run"), before);
}

#[test]
fn training_on_keeps_a_founder_that_is_better() {
    let sandbox = Sandbox::new();
    sandbox.ok("train --algorithm ppo --from champion --seed 1 --steps 30M --out run");
    let mean =
        |model| sandbox.ok(&format!("eval {model} --episodes 400 --json")).json()["mean"].as_f64();
    assert!(mean("run").unwrap() > mean("champion").unwrap() - 1.5);
}

#[test]
fn every_champion_is_kept_with_its_steps_and_its_rating() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{TINY} --steps 300k --out run"));
    let history = SavedRun::open(&sandbox.path("run")).unwrap().history().unwrap();
    let mut list = csv::Reader::from_path(sandbox.path("run/champions.csv")).unwrap();
    let rows = list.deserialize::<(String, u64, u64, u64, f64, f64)>().map(Result::unwrap);
    let mut last = Vec::new();
    for (file, generation, steps, episodes, mean, _) in rows {
        let round = history.iter().find(|round| round.steps == steps).unwrap();
        assert!(round.generation == generation && episodes >= 4);
        assert!(history.iter().any(|round| round.steps >= steps && round.champion == mean));
        let model = Model::load(&sandbox.path("run").join(file)).unwrap();
        assert!(!model.world().has_default_rules() && model.agent().to_bytes() != last);
        last = model.agent().to_bytes();
    }
    assert!(sandbox.files("run/champions").len() > 2 && last == sandbox.read("run/champion.dna"));
}

#[test]
fn a_model_or_a_runs_file_is_replaced_only_with_force() {
    let sandbox = Sandbox::new();
    sandbox.ok("train --config tiny-grid.toml --algorithm dqn --population 4 --steps 1 --out run");
    sandbox.write("loose.onnx", sandbox.read("run/champion.onnx"));
    let commands = [
        "export champion -o run/champion.onnx",
        "export champion -o loose.onnx",
        "plot run -o run/curve.svg",
    ];
    for command in commands {
        let file = command.rsplit(' ').next().unwrap();
        let before = sandbox.read(file);
        sandbox.refuses(command, &[file, "--force"]);
        assert_eq!(sandbox.read(file), before);
        sandbox.ok(&format!("{command} --force"));
        assert_ne!(sandbox.read(file), before);
    }
    sandbox.ok("export champion -o loose.onnx");
}

#[cfg(unix)]
#[test]
fn an_output_is_written_whole_or_not_at_all_and_through_any_link() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("out")).unwrap();
    std::os::unix::fs::symlink("real.gif", sandbox.path("out/link.gif")).unwrap();
    sandbox.refuses("render missing.dna -o out/link.gif", &["missing.dna"]);
    assert!(sandbox.path("out/link.gif").is_symlink() && !sandbox.path("out/real.gif").exists());

    sandbox.write("out/old.onnx", "precious");
    sandbox
        .with_little_disk("export champion -o out/old.onnx --force")
        .assert_refusal(&["cannot write"]);
    assert_eq!(sandbox.read("out/old.onnx"), b"precious");
    assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), 2);
    if has_adapter() {
        sandbox.ok("render champion -o out/link.gif --size 32 --seconds 0.1");
        assert!(sandbox.path("out/link.gif").is_symlink());
        assert!(sandbox.read("out/real.gif").starts_with(b"GIF"));
    }
}

#[cfg(unix)]
#[test]
fn a_failed_start_leaves_no_folder_and_plot_passes_over_an_empty_one() {
    let sandbox = Sandbox::new();
    sandbox
        .with_little_disk("train --algorithm es --backend cpu")
        .assert_refusal(&["cannot write"]);
    assert!(!sandbox.path("runs/1").exists());
    fs::create_dir(sandbox.path("runs/1")).unwrap();
    sandbox.ok(&format!("{TINY} --steps 1"));
    assert!(sandbox.ok("plot runs/1 runs/2").stderr.contains("Left out runs/1"));
}

#[test]
fn a_budget_that_is_already_passed_does_not_replace_a_larger_one() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{TINY} --steps 10k --out run"));
    sandbox.ok("train --resume run --steps 1T --time 1ms");
    let before = sandbox.fingerprint("run");
    assert!(sandbox.ok("train --resume run --steps 5k").stderr.contains("already past"));
    assert_eq!(config_of(&sandbox, "run").steps.unwrap().0, 1_000_000_000_000);
    assert_eq!(sandbox.fingerprint("run"), before);
}

#[test]
fn edits_to_a_runs_budget_and_hardware_hold() {
    let sandbox = Sandbox::new();
    let mut run = start(&sandbox, "run");
    edit(&sandbox, "run/config.toml", |config| {
        config.extend([("steps".into(), "50k".into()), ("threads".into(), 3.into())]);
    });
    play_a_round(&mut run);
    run.save().unwrap();
    assert!(run.notes()[0].contains("edited"));
    drop(run);
    crate::support::resume(&sandbox.path("run"), &Default::default())
        .train(|_| ControlFlow::Continue(()))
        .unwrap();
    let config = config_of(&sandbox, "run");
    assert_eq!((config.steps.unwrap().0, config.threads), (50_000, Some(3)));
}

/// Windows refuses to replace a file that a spreadsheet has open. Anywhere, a folder cannot be.
#[test]
fn a_file_that_cannot_be_replaced_does_not_stop_a_run() {
    let sandbox = Sandbox::new();
    let mut run = start(&sandbox, "run");
    fs::remove_file(sandbox.path("run/metrics.csv")).unwrap();
    fs::create_dir(sandbox.path("run/metrics.csv")).unwrap();
    play_a_round(&mut run);
    run.save().unwrap();
    assert!(run.notes()[0].contains("metrics.csv") && sandbox.path("run/curve.svg").exists());
    fs::remove_dir(sandbox.path("run/metrics.csv")).unwrap();
    run.save().unwrap();
    assert_eq!(SavedRun::open(run.folder()).unwrap().history().unwrap(), run.history());
}

#[test]
fn a_save_takes_no_more_memory_for_a_longer_history() {
    let sandbox = Sandbox::new();
    let config = "population = 2\nthreads = 1\nbackend = 'cpu'\nrules.max_ticks = 1\nchampion.max_episodes = 2";
    let mut run = Run::create(&sandbox.path("run"), Config::from_toml(config).unwrap()).unwrap();
    let [short, long] = [1000, 8000].map(|rounds| {
        while run.history().len() < rounds {
            play_a_round(&mut run);
        }
        run.save().unwrap();
        play_a_round(&mut run);
        allocation_counter::measure(|| run.save().unwrap()).bytes_max
    });
    assert!(long < 2 * short, "{short}, and then {long}");
}
