//! Training and evaluating on the grid, and its model files.

use std::path::Path;

use crate::support::{Sandbox, original};

fn mean(sandbox: &Sandbox, model: &str) -> f64 {
    sandbox.ok(&format!("eval {model} --episodes 200 --json")).json()["mean"].as_f64().unwrap()
}

fn with_onnx_files() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/onnx").read_dir().unwrap().flatten()
    {
        std::fs::copy(file.path(), sandbox.path("").join(file.file_name())).unwrap();
    }
    sandbox
}

#[test]
fn the_built_in_champions_fill_their_boards() {
    let sandbox = Sandbox::new();
    for (name, least, wins) in [("champion-neat", 275.0, 0.1), ("champion-dqn", 59.0, 0.8)] {
        let result = sandbox.ok(&format!("eval {name} --episodes 200 --json")).json();
        assert!(
            result["mean"].as_f64() > Some(least) && result["wins"].as_f64() > Some(wins),
            "{result}"
        );
    }
}

#[test]
fn a_run_keeps_its_board_and_a_config_can_change_it() {
    let sandbox = Sandbox::new();
    sandbox.write("wide.toml", "grid.width = 32");
    for (algorithm, file, board) in [("neat", "genome", "32 × 15"), ("dqn", "onnx", "32 × 8")] {
        sandbox.ok(&format!("train --config wide.toml --algorithm {algorithm} --population 9 --steps 1 --out {algorithm}"));
        sandbox
            .write(&format!("alone.{file}"), sandbox.read(&format!("{algorithm}/champion.{file}")));
        let eval = |what: &str| sandbox.ok(&format!("eval {what} --episodes 20")).stdout;
        assert!(eval(algorithm).contains(board) && !eval(&format!("alone.{file}")).contains(board));
        assert_eq!(eval(algorithm), eval(&format!("{algorithm}/champion.{file}")));
        assert_eq!(eval(algorithm), eval(&format!("alone.{file} --config wide.toml")));
    }
}

#[test]
fn what_the_grid_cannot_do_is_refused() {
    let sandbox = Sandbox::new();
    for hardware in ["--backend gpu", "--backend gpu-resident", "--adapter 0"] {
        sandbox.refuses(&format!("train --algorithm neat {hardware}"), &["grid", "CPU"]);
        sandbox.refuses(&format!("eval champion-dqn {hardware}"), &["grid", "CPU"]);
    }
    for side in [3, 33] {
        sandbox.write("board.toml", format!("grid.height = {side}"));
        sandbox.refuses("train --algorithm dqn --config board.toml", &["grid.height", "4 to 32"]);
    }
    sandbox.refuses("train --algorithm neat --from champion-dqn", &[".genome", ".onnx"]);
    sandbox.refuses("train --from champion-neat", &[".dna", ".genome"]);
    sandbox.refuses("eval champion champion-neat", &["different worlds"]);
    sandbox.refuses("eval champion-dqn champion-neat", &["different rules", "[grid]"]);
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn neat_keeps_its_population_at_any_threshold_and_stagnation() {
    let sandbox = Sandbox::new();
    for (population, settings) in [
        (1, ""),
        (3, ""),
        (65, "threshold = 0"),
        (400, "threshold = 0.001"),
        (65, "stagnation = 0"),
    ] {
        sandbox.write("odd.toml", format!("seed = 1\npopulation = {population}\n[grid]\nwidth = 4\nheight = 4\n[neat]\ngames = 2\n{settings}"));
        let run = sandbox
            .ok(&format!(
                "train --algorithm neat --config odd.toml --steps {}k --json",
                8 + population
            ))
            .json();
        let history = snakepit::run::SavedRun::open(&sandbox.path(run["run"].as_str().unwrap()))
            .unwrap()
            .history()
            .unwrap();
        assert!(
            history.len() > 3
                && history.iter().all(|round| round.lives == 2 * population && round.species > 0)
        );
    }
}

#[test]
fn both_algorithms_start_from_a_model() {
    let sandbox = Sandbox::new();
    for (algorithm, population, least) in [("neat", 8, 250.0), ("dqn", 256, 20.0)] {
        sandbox.ok(&format!("train --algorithm {algorithm} --from champion-{algorithm} --population {population} --seed 1 --steps 1 --out {algorithm}"));
        let history =
            snakepit::run::SavedRun::open(&sandbox.path(algorithm)).unwrap().history().unwrap();
        assert!(history[0].mean > least, "{history:?}");
        assert_eq!(mean(&sandbox, algorithm), mean(&sandbox, &format!("champion-{algorithm}")));
    }
}

#[test]
fn a_genome_may_have_a_bom_crlf_blank_lines_and_spaces() {
    let sandbox = Sandbox::new();
    let text = std::fs::read_to_string(original("champion-neat.genome")).unwrap();
    sandbox.write(
        "saved.GENOME",
        format!("\u{feff}{}", text.replace(' ', " \t").replace('\n', " \r\n\r\n")),
    );
    assert_eq!(mean(&sandbox, "saved.GENOME"), mean(&sandbox, "champion-neat"));
}

#[test]
fn a_bad_genome_says_what_was_expected_and_found() {
    let sandbox = Sandbox::new();
    let good = "NEAT_GENOME v1\nfitness 0\nnodes 5\nN 64 1 0\nN 65 1 0\nN 66 1 0\nN 67 1 0\nN 68 2 0\nconnections 2\nC 0 68 1 1 0\nC 68 64 1 1 1\n";
    sandbox.write("good.genome", good);
    sandbox.ok("eval good.genome --episodes 1");
    let cases = [
        (good, "", "end of the file"),
        ("v1", "v2", "NEAT_GENOME v2"),
        ("nodes 5", "nodes 4000000000", "line 9"),
        ("connections 2", "connections 3", "end of the file"),
        ("connections 2", "connections 1", "line 11"),
        ("N 65 1 0", "N 65 2 0", "line 5"),
        ("N 65 1 0", "N 64 1 0", "once"),
        ("N 65 1 0", "N 69 2 0", "64 to 67"),
        ("C 0 68 1 1", "C 0 68 NaN 1", "line 10"),
        ("C 0 68 1 1", "C 0 68 0,5 1", "0,5"),
        ("C 0 68", "C 0 99", "0 to 99"),
        ("C 0 68", "C 68 0", "68 to 0"),
        ("C 0 68", "C 64 68", "cycle"),
    ];
    for (part, fault, mention) in cases {
        sandbox.write("bad.genome", good.replace(part, fault));
        sandbox.refuses("eval bad.genome", &["bad.genome", "expected", "found", mention]);
    }
}

#[test]
fn other_peoples_onnx_layouts_all_play_alike() {
    let sandbox = with_onnx_files();
    let means = ["vector", "batch", "single"].map(|name| mean(&sandbox, &format!("{name}.onnx")));
    assert!(means[0] > 40.0 && means == [means[0]; 3], "{means:?}");
}

#[test]
fn a_bad_onnx_file_is_told_the_shape_expected() {
    let sandbox = with_onnx_files();
    sandbox.write("empty.onnx", "");
    sandbox.write("cut.onnx", &sandbox.read("batch.onnx")[..200]);
    sandbox.write("text.onnx", "version https://git-lfs");
    for name in ["empty", "cut", "text"] {
        sandbox.refuses(&format!("eval {name}.onnx"), &[name, "an ONNX model", "cannot be loaded"]);
    }
    for (name, found) in [("eleven-inputs", "11"), ("four-outputs", "4 outputs")] {
        sandbox.refuses(&format!("eval {name}.onnx"), &[name, "[batch, 14]", "[batch, 3]", found]);
    }
}
