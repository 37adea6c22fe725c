//! What `bench` measures and reports. Nothing here depends on how fast anything is.

use std::collections::HashSet;
use std::time::Duration;

use snakepit::arena::{Handler, Physics, Rules};
use snakepit::bench::{Plan, Workload};

use crate::support::{Sandbox, has_adapter};

#[test]
fn the_workloads_have_their_lengths_and_every_snake_its_own_genome() {
    let physics = Physics::new(&Rules::default()).unwrap();
    for (workload, lengths) in [(Workload::Short, 8.0..12.0), (Workload::Long, 41.0..49.0)] {
        let population = workload.populate(&physics, 5000).unwrap();
        let snakes = || population.iter().map(|handler| &handler.arena().snakes[0]);
        let mean = snakes().map(|snake| snake.segments.len()).sum::<usize>() as f64 / 5000.0;
        assert!(lengths.contains(&mean), "{workload}: {mean}");
        assert!(snakes().all(|snake| snake.is_alive()));
        assert_eq!(
            snakes().map(|snake| snake.network.source().genome()).collect::<HashSet<_>>().len(),
            5000
        );
    }
}

#[test]
fn every_path_gets_a_row_and_a_line_in_the_chart() {
    let sandbox = Sandbox::new();
    let report = sandbox.ok("bench --quick --population 2048 --threads 2 --json").json();
    assert!(report["hardware"]["cpu"].is_string());
    let rows = report["rows"].as_array().unwrap();
    let row = |workload: &str, path: &str, threads: u64| {
        let found = rows.iter().find(|row| {
            row["workload"] == workload && row["path"] == path && row["threads"] == threads
        });
        found.unwrap_or_else(|| panic!("no {workload} row for {path} on {threads}"))
    };
    for workload in ["short", "long"] {
        for row in
            [row(workload, "cpu-fallback", 1), row(workload, "cpu", 1), row(workload, "cpu", 2)]
        {
            assert!(row["snakes"] == 2048 && row["split"].is_null());
            assert!(
                row["steps_per_second"].as_f64() > Some(0.0)
                    && row["inference"]["median"].as_f64() > Some(0.0)
            );
        }
    }
    let chart = String::from_utf8(sandbox.read("bench.svg")).unwrap();
    assert!(
        chart.contains("<svg")
            && chart.contains("cpu fallback, 1 thread")
            && chart.contains("long: whole tick")
    );

    if has_adapter() {
        let split = &row("short", "gpu", 2)["split"];
        assert!(
            split["bytes_sent"].as_f64().unwrap() <= 80.0 && split["bytes_read"] == 4.0,
            "{split}"
        );
        assert!(
            ["packing", "upload", "physics"].iter().all(|part| split[part].as_f64() > Some(0.0))
        );
        assert_eq!(row("short", "gpu", 2)["software"], snakepit::gpu::adapters()[0].is_software());
        let resident = row("long", "gpu-resident", 2);
        assert!(
            resident["steps_per_second"].as_f64() > Some(0.0)
                && resident["tick"]["mean_length"].as_f64() > Some(35.0)
        );
        assert_eq!(report["crossovers"][0]["path"], "gpu");
    }
}

#[test]
fn the_table_names_the_hardware_and_any_other_rules() {
    let sandbox = Sandbox::new();
    let table =
        sandbox.ok("bench --quick --population 20 --config tiny.toml --chart small.svg").stdout;
    for mention in ["threads", "width = 500", "same bytes", "whole tick", "inference"] {
        assert!(table.contains(mention), "{table}");
    }
    assert_eq!(table.contains("the CPU"), has_adapter());
}

#[test]
fn whole_runs_play_the_same_steps_on_every_path_and_one_that_overruns_is_left_out() {
    let rules = Rules { max_ticks: 20, ..Rules::default() };
    let plan = Plan { rules, populations: vec![30], time: Duration::ZERO, ..Plan::quick() };
    let steps = |run_limit| -> Vec<_> {
        let rows = Plan { run_limit, ..plan.clone() }.run(|_, _| ()).unwrap().rows;
        let short = rows.into_iter().filter(|row| row.workload == Workload::Short);
        short.filter_map(|row| Some(row.run?.steps)).collect()
    };
    let finished = steps(Duration::MAX);
    assert!(finished.len() >= if has_adapter() { 3 } else { 1 });
    assert!(finished.iter().all(|&steps| steps == finished[0] && steps > 30 * 20));
    assert_eq!(steps(Duration::ZERO), [0u64; 0]);
}

#[test]
fn bad_options_are_refused_before_any_timing() {
    let sandbox = Sandbox::new();
    sandbox.refuses("bench --chart nowhere/chart.svg", &["nowhere/chart.svg"]);
    sandbox.refuses("bench --chart tiny.toml", &[".svg"]);
    sandbox.refuses("bench --population 0", &["population", "1 to"]);
    assert!(!sandbox.path("bench.svg").exists());
}
