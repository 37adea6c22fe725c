//! `sweep`, and the plots of many runs.

use std::fs;

use crate::support::{Sandbox, wait_until};

const SWEEP: &str = "sweep --config tiny.toml --population 16 --episodes 50 --out grid";
const GRID: &str = "--vary ga.mutation.sigma=2,20 --vary network.hidden=[4],[8,4] --seeds 2";

/// Each row but for its seconds.
fn results(sandbox: &Sandbox, folder: &str) -> Vec<Vec<String>> {
    let mut rows = sandbox.table(&format!("{folder}/results.csv"));
    let seconds = rows[0].iter().position(|column| column == "seconds").unwrap();
    rows.iter_mut().for_each(|row| _ = row.remove(seconds));
    rows
}

#[test]
fn each_row_is_what_train_and_eval_give_and_each_setting_has_an_interval() {
    let sandbox = Sandbox::new();
    let printed = sandbox.ok(&format!("{SWEEP} {GRID} --steps 20k"));
    let rows = results(&sandbox, "grid");
    assert_eq!(rows[0][..4], ["ga.mutation.sigma", "network.hidden", "seed", "mean"]);
    assert_eq!((rows.len(), &rows[8][..3]), (9, &["20", "[8,4]", "8"].map(String::from)[..]));

    sandbox.ok("train --config tiny.toml --population 16 --steps 20k --seed 8 --out alone \
                --set ga.mutation.sigma=20 --set network.hidden=[8,4]");
    assert_eq!(
        sandbox.fingerprint("alone"),
        sandbox.fingerprint(&format!("grid/{}", rows[8].last().unwrap()))
    );
    let mean = |row: &[String]| row[3].parse::<f64>().unwrap();
    assert_eq!(sandbox.ok("eval alone --episodes 50 --json").json()["mean"], mean(&rows[8]));

    let summary = sandbox.table("grid/summary.csv");
    let [low, high] = [4, 5].map(|column| summary[4][column].parse::<f64>().unwrap());
    assert!((mean(&summary[4]) - mean(&rows[7]).midpoint(mean(&rows[8]))).abs() < 1e-5);
    assert!((high - low - 12.706 * (mean(&rows[7]) - mean(&rows[8])).abs()).abs() < 1e-2);
    assert!(summary.len() == 5 && printed.stdout.contains("95% interval"));
    assert!(
        sandbox
            .text("grid/curves.svg")
            .contains("ga, ga.mutation.sigma = 20, network.hidden = [8, 4] (2 runs)")
    );
}

#[test]
fn a_killed_sweep_goes_on_to_the_same_results_and_then_trains_nothing() {
    let (sandbox, sweep) = (Sandbox::new(), format!("{SWEEP} {GRID} --steps 200k"));
    let running = sandbox.spawn(&sweep);
    wait_until("a run is done", || {
        fs::read(sandbox.path("grid/sweep.json")).is_ok_and(|record| record.len() > 100)
    });
    drop(running);
    assert!(sandbox.ok(&sweep).stderr.contains("done before"));
    sandbox.ok(&format!("{} --threads 1", sweep.replace("--out grid", "--out unbroken")));
    assert_eq!(results(&sandbox, "grid"), results(&sandbox, "unbroken"));

    let before = sandbox.files("grid");
    assert!(sandbox.ok(&sweep).stderr.contains("8 runs, 8 of them done"));
    assert_eq!(sandbox.files("grid"), before);
}

#[test]
fn a_sweep_grows_by_seeds_and_steps_and_keeps_to_its_settings() {
    let sandbox = Sandbox::new();
    let first =
        sandbox.ok(&format!("{SWEEP} --vary algorithm=ga,es --seeds 1 --steps 10k --json")).json();
    assert!(
        first["settings"][1]["values"][0] == "es" && first["settings"][1]["interval"].is_null()
    );
    let grown = format!("{SWEEP} --vary algorithm=ga,es --seeds 2 --steps 30k");
    sandbox.ok(&grown);
    sandbox.ok(&grown.replace("--out grid", "--out direct"));
    assert_eq!(results(&sandbox, "grid"), results(&sandbox, "direct"));
    sandbox.refuses(&grown.replace("30k", "10k"), &["other settings"]);
    sandbox.refuses(&format!("{grown} --set rules.nibbles=9"), &["other settings"]);
}

#[test]
fn a_run_with_a_time_limit_has_it_once() {
    let (sandbox, sweep) = (Sandbox::new(), format!("{SWEEP} --seeds 1 --time 300ms"));
    sandbox.ok(&sweep);
    let before = results(&sandbox, "grid");
    sandbox.ok(&sweep);
    assert!(before[1].contains(&"out_of_time".into()) && before == results(&sandbox, "grid"));
}

#[test]
fn a_bad_sweep_is_refused_before_anything_is_made() {
    let sandbox = Sandbox::new();
    let huge = Vec::from_iter((1..=200).map(|elites| elites.to_string())).join(",");
    for (flags, mentions) in [
        ("--vary ga.elites", &["KEY=A,B,C"][..]),
        ("--vary ga.elites=1,,2", &["KEY=A,B,C"]),
        ("--vary ga.elite=1,2", &["elite", "unknown"]),
        ("--vary ga.mutation.sigma=2,900", &["with ga.mutation.sigma=900", "0 to 128"]),
        ("--vary ga.mutation.sigma=2,2.0", &["same run"]),
        ("--vary ga.elites=1 --vary ga.elites=2", &["twice"]),
        ("--vary es.sigma=1,2", &["no effect"]),
        ("--vary seed=1,2", &["--seeds"]),
        ("--vary threads=1,2", &["never changes a result"]),
        ("--vary population=8,9", &["--population"]),
        ("--vary from=champion,nowhere.dna", &["nowhere.dna"]),
        ("--seeds 0", &["seeds", "1 to"]),
        (&format!("--vary ga.elites={huge} --seeds 99"), &["at most 10000 runs"]),
    ] {
        sandbox.refuses(&format!("{SWEEP} {flags}"), mentions);
        assert!(!sandbox.path("grid").exists(), "{flags}");
    }
    fs::create_dir(sandbox.path("grid")).unwrap();
    sandbox.write("grid/results.csv", "mine");
    sandbox.refuses(SWEEP, &["would overwrite its results.csv"]);
}

#[test]
fn a_value_stays_text_in_a_table_and_in_the_plot() {
    let sandbox = Sandbox::new();
    sandbox.write("=a<b.dna", [1; 1091]);
    sandbox.ok(&format!("{SWEEP} --vary from==a<b.dna,champion --seeds 1 --steps 1"));
    assert_eq!(results(&sandbox, "grid")[1][0], "'=a<b.dna");
    sandbox.ok("eval =a<b.dna champion --episodes 1 --per-episode all.csv");
    assert_eq!(sandbox.table("all.csv")[1][4], "'=a<b.dna");
    assert_eq!(sandbox.text("grid/curves.svg").matches("from = founder").count(), 2);
}
