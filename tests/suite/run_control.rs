//! Stopping at a result, going back to a past champion, and going on with other settings.

use snakepit::run::{Config, Model, Run, SavedRun, Steps};

use crate::support::{Sandbox, tiny};

#[test]
fn a_run_stops_at_its_target_as_a_prefix_of_one_that_has_none() {
    let (sandbox, train) = (
        Sandbox::new(),
        "train --world grid --algorithm es --population 32 --seed 1 --set grid.width=8 --set grid.height=8",
    );
    let stopped = sandbox.ok(&format!("{train} --target 10 --out stopped --json")).json();
    assert_eq!(stopped["ending"], "reached_target");
    assert!(sandbox.ok("eval stopped --json").json()["mean"].as_f64().unwrap() > 9.0);
    sandbox.ok(&format!("{train} --steps {} --out plain", stopped["steps"]));
    assert_eq!(sandbox.fingerprint("stopped"), sandbox.fingerprint("plain"));

    let resume = |flags: &str| sandbox.ok(&format!("train --resume stopped --json {flags}")).json();
    assert_eq!(resume("")["steps"], stopped["steps"]);
    assert!(resume("--target 25")["champion"]["mean"].as_f64().unwrap() >= 25.0);
    let steps = 2 * resume("")["steps"].as_u64().unwrap();
    assert_eq!(resume(&format!("--steps {steps}"))["ending"], "finished");
    let missed = sandbox.ok(&format!("{train} --target 1000 --steps 1"));
    assert!(
        missed.stdout.contains("not reached the target of 1000 apples")
            && missed.stderr.contains("to 1 step ")
    );
    sandbox.refuses("train --target nan", &["target"]);
}

#[test]
fn a_past_champion_is_the_one_that_a_shorter_run_ends_with() {
    let (sandbox, train) =
        (Sandbox::new(), "train --config tiny.toml --algorithm es --population 16");
    sandbox.ok(&format!("{train} --steps 400k --out long"));
    let steps =
        sandbox.ok(&format!("{train} --steps 50k --out short --json")).json()["steps"].clone();
    let load = |name: &str| Model::load(&sandbox.path(name)).unwrap();
    assert!(
        load(&format!("long@{steps}")) == load("short")
            && load("long@1G") == load("long")
            && load("short") != load("long")
    );
    sandbox.ok("eval long@100k long --episodes 5");
    sandbox.refuses("eval long@1", &["no champion at step 1", "its first at"]);
    sandbox.refuses("eval long@soon", &["steps", "soon"]);
}

#[test]
fn every_learner_forks_under_other_rules_and_sizes_and_its_config_repeats_that() {
    for algorithm in ["ga", "es", "ppo", "classic", "neat", "dqn", "q-learning"] {
        let sandbox = Sandbox::new();
        let (flags, rule) = match algorithm {
            "neat" | "dqn" => (tiny(&format!("--algorithm {algorithm}")), "grid.width=7"),
            "q-learning" => (
                "--algorithm q-learning --set champion.max_episodes=8".into(),
                "tank.opponent=walls",
            ),
            _ => (tiny(&format!("--algorithm {algorithm}")), "rules.nibbles=9"),
        };
        sandbox.ok(&format!("train {flags} --population 16 --steps 30k --out parent"));
        sandbox.ok("train --resume parent --steps 1G --time 10ms");
        let before = sandbox.files("parent");
        for (fork, population) in [("small", 8), ("large", 40)] {
            sandbox.ok(&format!("train --fork parent --set {rule} --population {population} --steps 30k --out {fork}"));
        }
        assert_eq!(sandbox.files("parent"), before);
        let [parent, fork] =
            ["parent", "large"].map(|name| SavedRun::open(&sandbox.path(name)).unwrap());
        assert!(
            fork.history().unwrap()[0].generation
                > parent.history().unwrap().last().unwrap().generation,
            "{algorithm}"
        );
        assert!(
            fork.world() != parent.world() && fork.config().champion == parent.config().champion
        );

        std::fs::remove_dir_all(sandbox.path("parent")).unwrap();
        for fork in ["small", "large"] {
            sandbox.ok(&format!("train --config {fork}/config.toml --out {fork}-again"));
            assert_eq!(
                sandbox.fingerprint(fork),
                sandbox.fingerprint(&format!("{fork}-again")),
                "{algorithm}"
            );
        }
        sandbox.ok("train --resume large --steps 60k");
    }
}

#[test]
fn a_fork_with_nothing_changed_breeds_what_its_parent_goes_on_to() {
    for algorithm in ["ga", "es", "ppo", "neat"] {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!(
            "train {} --population 16 --steps 30k --out parent",
            tiny(&format!("--algorithm {algorithm}"))
        ));
        let parent = SavedRun::open(&sandbox.path("parent")).unwrap();
        let config = Config {
            fork: Some(sandbox.path("parent")),
            steps: Some(Steps(1)),
            ..parent.config().clone()
        };
        let mut runs = [
            Run::create(&sandbox.path("fork"), config).unwrap(),
            crate::support::resume(parent.folder(), &Default::default()),
        ];
        let last = runs[1].generations() + 2;
        for run in &mut runs {
            while run.generations() < last {
                run.advance(u32::MAX).unwrap();
            }
        }
        assert_eq!(runs[0].samples(0..16), runs[1].samples(0..16), "{algorithm}");
    }
}

#[test]
fn a_fork_keeps_its_algorithm_its_world_and_its_network() {
    let sandbox = Sandbox::new();
    sandbox.ok("train --config tiny.toml --population 8 --steps 1 --out ga");
    sandbox.ok("train --config tiny-grid.toml --algorithm dqn --population 4 --steps 1 --out dqn");
    sandbox.ok("train --population 1M --time 1ms --out early");
    for (flags, mention) in [
        ("ga --algorithm es", "`es`"),
        ("ga --set network.hidden=[32]", "48-32-2"),
        ("ga --from champion", "not both"),
        ("dqn --set dqn.hidden=5", "size of its parent's network"),
        ("dqn --set grid.inputs=64", "64"),
        ("early", "first generation has not ended"),
        ("nowhere", "nowhere"),
        ("tiny.toml", "expected a snakepit checkpoint"),
    ] {
        sandbox.refuses(&format!("train --out fork --fork {flags}"), &[mention]);
        assert!(!sandbox.path("fork").exists());
    }
    sandbox.refuses("train --resume ga --set ga.elites=1", &["--fork"]);
}

#[test]
fn a_founders_other_rules_get_a_note_unless_the_user_has_chosen_some() {
    let sandbox = Sandbox::new();
    sandbox.ok("train --config tiny.toml --population 8 --steps 1 --out first");
    let is_advised = |flags: &str| {
        sandbox
            .ok(&format!("train --from first --population 8 --time 1ms {flags}"))
            .stderr
            .contains("other rules")
    };
    assert_eq!(["", "--set rules.nibbles=9"].map(is_advised), [true, false]);
}
