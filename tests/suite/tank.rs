//! The tank duel: its learners, its opponents and its exports.

use std::collections::HashMap;

use snakepit::backend::{Backend, BackendOptions};
use snakepit::env::Buffers;
use snakepit::policy::Actor;
use snakepit::run::{Metrics, Model, SavedRun, episode_seed, play};

use crate::support::{Sandbox, in_repository};

fn wins(score: &serde_json::Value) -> f64 {
    score["wins"].as_f64().unwrap()
}

fn with_article_config() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("article.toml", include_str!("../../examples/configs/tank-article.toml"));
    sandbox
}

/// The mean of a figure over about the duels from `first` to `last`, counted from 1.
fn mean_over(history: &[Metrics], [first, last]: [u64; 2], figure: fn(&Metrics) -> f64) -> f64 {
    let (mut played, mut sum, mut count) = (0, 0.0, 0.0);
    for round in history {
        if (first..=last).contains(&(played + round.lives.div_ceil(2))) {
            (sum, count) = (sum + figure(round) * round.lives as f64, count + round.lives as f64);
        }
        played += round.lives;
    }
    assert!(played >= last);
    sum / count
}

#[test]
fn the_articles_learner_does_as_it_does_in_robocode_with_learning_on_and_off() {
    let (sandbox, mut checked) = (with_article_config(), 0);
    let mut recorded =
        csv::Reader::from_path(in_repository("tests/data/robocode/learner.csv")).unwrap();
    for row in recorded.deserialize::<HashMap<String, String>>().map(Result::unwrap) {
        let reward = match &*row["variant"] {
            "spec" => "article",
            "wall_penalty" => "article-mended",
            _ => continue,
        };
        let (opponent, seed) = (row["opponent"].to_lowercase(), &row["run"]);
        let rate = if row["learning"] == "on" { 0.1 } else { 0.0 };
        let run = format!("{opponent}-{reward}-{rate}-{seed}");
        if !sandbox.path(&run).exists() {
            sandbox.ok(&format!(
                "train --config article.toml --seed {seed} --steps 1.2M --out {run} --set tank.opponent={opponent} \
                 --set tank.reward={reward} --set q-learning.learning_rate={rate} --set champion.growth=100"
            ));
        }
        let history = SavedRun::open(&sandbox.path(&run)).unwrap().history().unwrap();
        let rounds = ["first_round", "last_round"].map(|key| row[key].parse().unwrap());
        let mut check = |name: &str, figure| {
            let [theirs, error] =
                [name, &format!("{name}_se")].map(|key| row[key].parse::<f64>().unwrap());
            // Both have as many rounds, and so about the same error.
            let (ours, tolerance) =
                (mean_over(&history, rounds, figure), 4.0 * 2f64.sqrt() * error);
            assert!(
                (ours - theirs).abs() <= tolerance.max(0.03),
                "{run} {rounds:?}: {name} {ours} for {theirs}"
            );
            checked += 1;
        };
        check("win_rate_a", |round| round.wins);
        check("turns", |round| round.mean_ticks);
        check("score_a", |round| round.mean);
    }
    assert!(checked > 120, "{checked}");
}

/// Steps a model through the episodes of an evaluation, which it must match. Under the article's controls,
/// it returns the walls that it hits in a round.
fn step_through(model: &Model, episodes: usize) -> f64 {
    let world = model.world().with_rules("reward = 'score'".parse().unwrap()).unwrap();
    let mut backend =
        Backend::for_world(&world, &BackendOptions::default(), Default::default()).unwrap();
    let (spec, mut crashes) = (world.spec(), 0.0);
    let evaluated = play(&mut backend, &[model.agent()], episodes, 5, |_| ()).unwrap();
    let (mut envs, mut buffers) = (backend.envs(1).unwrap(), Buffers::new(&spec, 1));
    let mut actor = Actor::new(&model.agent(), &spec).unwrap();
    for (episode, expected) in evaluated.into_iter().enumerate() {
        let (seed, mut rewards) = (episode_seed(&spec, 5, episode), 0.0);
        envs.reset(&[seed], None, &mut buffers.observations).unwrap();
        actor.reseed(seed);
        while envs.outcome(0).is_none() {
            envs.step(&[actor.choose(&buffers.observations).unwrap() as f32], buffers.step())
                .unwrap();
            rewards += f64::from(buffers.rewards[0]);
            crashes += buffers.observations.get(29).unwrap_or(&0.0);
        }
        assert_eq!(envs.outcome(0), Some(expected));
        assert!((rewards - expected.result).abs() < 1e-3);
    }
    f64::from(crashes) / episodes as f64
}

#[test]
fn the_defaults_beat_fire_and_do_not_learn_to_hit_walls_as_the_article_does() {
    let sandbox = with_article_config();
    sandbox.ok("train --algorithm q-learning --seed 1 --steps 10M --out default");
    sandbox.ok("train --config article.toml --seed 1 --out article");
    let both = sandbox
        .ok("eval default tank:random --set tank.opponent=fire --episodes 500 --json")
        .json();
    let [ours, control] = [0, 1].map(|model| &both["models"][model]);
    assert!(wins(ours) > 0.95 && (0.7..0.85).contains(&wins(control)), "{both}");
    assert_eq!(control["behind"]["significant"], true);

    let run = |name| Model::load(&sandbox.path(name)).unwrap();
    let random =
        Model::new(Model::built_in("tank:random").unwrap().agent(), run("default").world())
            .unwrap();
    let [default, random, article] =
        [run("default"), random, run("article")].map(|model| step_through(&model, 50));
    assert!(2.0 * default < random && random < article, "{default} {random} {article}");
}

#[test]
fn the_champion_beats_each_robot_in_turn() {
    let sandbox = Sandbox::new();
    let score = sandbox.ok("eval champion-tank --episodes 1800 --json").json();
    let opponents = score["opponents"].as_array().unwrap();
    assert_eq!((opponents.len(), &opponents[8]["opponent"]), (9, &"walls".into()));
    assert!(
        opponents.iter().all(|against| against["episodes"] == 200 && wins(against) >= 0.98),
        "{score}"
    );
    step_through(&Model::built_in("champion-tank").unwrap(), 18);

    let listed = sandbox
        .ok("eval tank:fire --set tank.opponent=['sittingduck','tracker'] --episodes 41")
        .stdout;
    let row = |name| listed.lines().find(|line| line.starts_with(name)).unwrap().split_whitespace();
    assert!(row("sittingduck").eq(["sittingduck", "21", "180.00", "100.0%"]), "{listed}");
    assert_eq!(row("tracker").last(), Some("0.0%"));
}

#[test]
fn q_learning_gives_the_same_bytes_on_any_threads_and_shows_its_change() {
    let sandbox = Sandbox::new();
    // The grid's has more shards than copies of the table.
    for (world, population) in [("tank", 40), ("grid", 1030)] {
        for threads in [1, 3] {
            sandbox.ok(&format!(
                "train --algorithm q-learning --world {world} --seed 1 --population {population} --steps 1M \
                 --threads {threads} --out {world}{threads}"
            ));
        }
        assert_eq!(
            sandbox.fingerprint(&format!("{world}1")),
            sandbox.fingerprint(&format!("{world}3"))
        );
    }
    assert_eq!(crc32fast::hash(&sandbox.fingerprint("tank1").0), 3_983_787_616);
    assert!(sandbox.ok("eval grid1 --episodes 100 --json").json()["mean"].as_f64() > Some(30.0));

    // After one round from nothing, the change is the table itself.
    sandbox.ok("train --algorithm q-learning --population 4 --steps 1 --out once");
    sandbox.ok("export once -o table.csv");
    let mut table = csv::Reader::from_path(sandbox.path("table.csv")).unwrap();
    assert!(
        table
            .headers()
            .unwrap()
            .iter()
            .take(8)
            .eq("state heading distance bearing wall shot ahead back".split(' '))
    );
    let rows: Vec<Vec<f64>> = table.deserialize().map(Result::unwrap).collect();
    assert_eq!((rows.len(), &rows[453][..6]), (1280, &[453.0, 1.0, 8.0, 1.0, 0.0, 1.0][..]));
    let squares: f64 = rows.iter().flat_map(|row| &row[6..]).map(|value| value * value).sum();
    let change = SavedRun::open(&sandbox.path("once")).unwrap().history().unwrap()[0].table_change;
    assert!(
        squares > 1.0 && (change.unwrap() / squares - 1.0).abs() < 1e-4,
        "{change:?} for {squares}"
    );
}

#[test]
fn a_trained_opponent_stays_with_the_run_and_its_champion() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("kept")).unwrap();
    sandbox.ok("export champion-tank -o kept/rival.safetensors");
    sandbox.write(
        "kept/duel.toml",
        "world = 'tank'\n[tank]\nopponent = ['walls', 'rival.safetensors']",
    );
    sandbox.ok("train --config kept/duel.toml --algorithm es --population 8 --steps 20k --out run");
    let eval = |what: &str| sandbox.ok(&format!("eval {what} --episodes 40 --json")).json();
    let before = eval("run --set tank.opponent=['tank:walls','kept/rival.safetensors']");
    std::fs::remove_dir_all(sandbox.path("kept")).unwrap();
    sandbox.write("copy.safetensors", sandbox.read("run/champion.safetensors"));
    assert_eq!([eval("run"), eval("copy.safetensors")], [before.clone(), before.clone()]);
    assert_eq!(before["opponents"][1]["opponent"], "kept/rival.safetensors");
    assert!(before["opponents"][1]["deaths"]["lost"].as_f64() > Some(0.2), "{before}");

    sandbox.ok("train --resume run --steps 60k");
    sandbox.ok("train --config run/config.toml --out again");
    assert_eq!(sandbox.fingerprint("run"), sandbox.fingerprint("again"));
    // Against itself, neither side has an edge.
    let mirror = sandbox.ok("eval champion-tank --set tank.opponent=champion-tank --json").json();
    assert!((wins(&mirror) - mirror["deaths"]["lost"].as_f64().unwrap()).abs() < 0.12, "{mirror}");
}

#[test]
fn every_round_ends_on_the_smallest_field_and_the_largest() {
    let sandbox = Sandbox::new();
    for (side, cooling) in [(400, 0.7), (5000, 0.1)] {
        let rules = format!(
            "--set tank.width={side} --set tank.height={side} --set tank.cooling={cooling}"
        );
        let all = sandbox
            .ok(&format!(
                "eval champion-tank tank:random tank:sittingduck {rules} --episodes 90 --json"
            ))
            .json();
        // On the largest, the two are seldom in range of each other.
        assert!(all["models"][0]["deaths"]["lost"].as_f64() < Some(0.2), "{all}");
        assert_eq!(all["models"][2]["opponents"][4]["mean"], 0.0);
    }
}

#[test]
fn what_a_duel_cannot_do_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.ok("export tank:random -o foreign.onnx");
    for (setting, mentions) in [
        ("width=399", &["tank.width", "400 to 5000"][..]),
        ("cooling=nan", &["tank.cooling"]),
        ("controls=all", &["article", "full"]),
        ("opponent=wals", &["wals", "walls"]),
        ("opponent=[]", &["tank.opponent", "1 to 64"]),
        ("opponent=3", &["a robot's name"]),
        ("opponent=champion", &["arena", "tank"]),
        ("opponent=foreign.onnx", &["foreign.onnx", "elsewhere"]),
        ("opponent={name='x',model='AAAA'}", &["`x`", "safetensors"]),
    ] {
        sandbox.refuses(&format!("train --world tank --set tank.{setting}"), mentions);
    }
    sandbox.refuses("eval tank:wals", &["tank:wals", "tank:walls"]);
    sandbox.refuses("eval champion-tank --set tank.controls=article", &["32", "16 inputs"]);
    sandbox.refuses("eval champion-tank --backend gpu", &["tank", "CPU"]);
    sandbox.refuses("train --world tank --from tank:walls", &["scripted"]);
    sandbox.refuses("train --algorithm q-learning --from champion-tank", &["a table"]);
    assert!(!sandbox.path("runs").exists());

    for (name, problem) in [
        ("my-bot", "identifier"),
        ("2fast", "identifier"),
        ("class", "Java keeps"),
        ("Math", "class of that name"),
    ] {
        sandbox.refuses(&format!("export champion-tank -o {name}.java"), &[name, problem]);
    }
    sandbox.refuses("export champion -o Snake.java", &["arena", ".java"]);
    sandbox.refuses("export champion-tank -o table.csv", &["only a table"]);
    sandbox.refuses("export tank:walls -o walls.onnx", &["scripted"]);
    sandbox.write("Mine.java", "// A week's work.");
    sandbox.refuses("export champion-tank -o Mine.java", &["--force"]);
    sandbox.ok("export champion-tank -o Mine.java --force");
    assert!(
        String::from_utf8(sandbox.read("Mine.java"))
            .unwrap()
            .contains("public class Mine extends AdvancedRobot")
    );
}
