//! Single episodes: listing them, picking one, tracing it and drawing it.

use crate::support::{Sandbox, has_adapter};

const MODELS: [&str; 5] = [
    "champion --set rules.max_ticks=900",
    "champion-dqn",
    "champion-tank",
    "tank:walls",
    "virus:greedy",
];

#[test]
fn a_picked_episode_and_its_trace_are_the_row_that_eval_lists() {
    let sandbox = Sandbox::new();
    for model in MODELS {
        let eval = |flags: &str| {
            sandbox.ok(&format!("eval {model} --seed 5 --episodes 21 --json {flags}")).json()
        };
        let (summary, rows) = (eval("--per-episode all.csv"), sandbox.table("all.csv"));
        assert_eq!(rows[0][..4], ["episode", "result", "ticks", "ending"]);
        let mut results =
            Vec::from_iter(rows[1..].iter().map(|row| row[1].parse::<f64>().unwrap()));
        assert!(
            (results.iter().sum::<f64>() / 21.0 - summary["mean"].as_f64().unwrap()).abs() < 1e-9
        );
        let third = results[3];
        results.sort_by(f64::total_cmp);
        for (choice, expected) in
            [("3", third), ("worst", results[0]), ("median", results[10]), ("best", results[20])]
        {
            let one = eval(&format!("--episode {choice} --trace ticks.csv"));
            let row = &rows[1 + one["episode"].as_u64().unwrap() as usize];
            assert_eq!(
                [one["ticks"].to_string().as_str(), one["ending"].as_str().unwrap()],
                row[2..4],
                "{model}"
            );
            assert!(
                (one["result"].as_f64().unwrap() - expected).abs() < 1e-9
                    && row[1].parse() == Ok(expected),
                "{model}"
            );
            let trace = sandbox.table("ticks.csv");
            let last = trace.last().unwrap();
            let ticks = Vec::from_iter(trace[1..].iter().map(|row| row[0].parse::<u32>().unwrap()));
            assert!(ticks.array_windows().all(|[tick, next]| tick + 1 == *next), "{model}");
            assert!(last[1] == row[1] && last.len() > 5, "{model}");
        }
    }
}

#[test]
fn a_trace_follows_the_snake() {
    let sandbox = Sandbox::new();
    sandbox.write("straight.dna", [0; 1091]);
    let printed =
        sandbox.ok("eval straight.dna --set rules.nibbles=0 --episode 0 --trace ticks.csv");
    let trace = sandbox.table("ticks.csv");
    assert_eq!(trace[0], ["tick", "result", "x", "y", "heading", "health", "length"]);
    assert!(
        printed
            .stdout
            .contains(&format!("0 nibbles in {} ticks, and then it hit a wall", trace.len() - 1))
    );
    let [first, second] = [1, 2]
        .map(|row| Vec::from_iter(trace[row].iter().map(|cell| cell.parse::<f64>().unwrap())));
    let (sin, cos) = first[4].to_radians().sin_cos();
    assert!((second[2] - first[2] - 5.0 * cos).hypot(second[3] - first[3] - 5.0 * sin) < 0.02);
    assert_eq!([first[5], second[5]], [14.98, 14.96]);
}

#[test]
fn a_picture_is_of_the_chosen_episode_or_else_of_a_typical_one() {
    if !has_adapter() {
        return;
    }
    let (sandbox, model) = (Sandbox::new(), "champion-dqn --seed 2");
    for (chosen, drawn) in
        [("--episode worst", "--episode worst"), ("--episode median --episodes 15", "")]
    {
        let one = sandbox.ok(&format!("eval {model} {chosen} --json")).json();
        let caption =
            sandbox.ok(&format!("render {model} {drawn} --tick 99999 --size 64 -o end.png")).stdout;
        assert!(
            caption.contains(&format!(
                "episode {}, {} apples by tick {}",
                one["episode"], one["result"], one["ticks"]
            )),
            "{caption}"
        );
    }
}

#[test]
fn a_bad_choice_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.refuses("eval champion --episode nicest", &["best, median or worst"]);
    sandbox.refuses("eval champion --episode best --episodes 0", &["episodes", "1 to"]);
    sandbox.refuses("eval champion champion-large --episode 1", &["one model"]);
    sandbox.refuses("eval champion --episode 1 --per-episode all.csv", &["cannot be used with"]);
    sandbox.refuses("eval champion --per-episode tiny.toml", &[".csv"]);
    sandbox.ok("train --config tiny.toml --population 4 --steps 1 --out run");
    sandbox.refuses("eval run --trace run/metrics.csv", &["--force"]);
}
