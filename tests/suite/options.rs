//! The settings that change how a run breeds, and what it starts from.

use std::sync::Arc;

use rand::RngExt;
use snakepit::arena::{
    Arena, Genome, Kind, PackedNetwork, Physics, Rules, SECTORS, Stepper, Vision,
};
use snakepit::learn::ClassicSettings;
use snakepit::run::Config;

use crate::support::{
    Sandbox, TINY_RUN, in_repository, original, original_genome, random_genome, rng,
};

fn symmetrised(mut genome: Genome) -> Genome {
    genome.symmetrise();
    genome
}

#[test]
fn every_operator_changes_what_either_genetic_algorithm_breeds() {
    let choices = [
        "",
        "selection = { kind = 'tournament', size = 3 }",
        "selection = { kind = 'truncation', share = 0.4 }",
        "crossover = { kind = 'bitwise' }",
        "crossover = { kind = 'noisy', rate = 0.02 }",
        "crossover = { kind = 'one-point' }",
        "crossover_chance = 0.3",
        "mutation = { kind = 'bit-flip', rate = 0.01 }",
        "mutation = { kind = 'gaussian', rate = { over_best = 5 }, sigma = 20 }",
        "elites = 1",
        "symmetric = true",
    ];
    for (algorithm, population) in [("ga", 40), ("classic", 8)] {
        let (sandbox, mut seen) = (Sandbox::new(), Vec::new());
        for (index, choice) in choices.iter().enumerate() {
            sandbox.write("choice.toml", format!("{TINY_RUN}[{algorithm}]\n{choice}"));
            sandbox.ok(&format!("train --config choice.toml --algorithm {algorithm} --population {population} --steps 40k --out {index}"));
            sandbox.ok(&format!("train --resume {index} --steps 80k"));
            let (champion, metrics) = sandbox.fingerprint(&index.to_string());
            let mut mirrored = Genome::from_bytes(&champion).unwrap();
            mirrored.symmetrise();
            assert_eq!(mirrored.0[..] == champion, choice.starts_with("symmetric"));
            assert!(!seen.contains(&metrics), "`{choice}` changes nothing in {algorithm}");
            seen.push(metrics);
        }
    }
}

#[test]
fn a_symmetric_snake_answers_a_mirrored_scene_with_the_opposite_turn() {
    let (rng, mut turns) = (&mut rng(1), 0);
    let mut stepper = Stepper::new(Physics::new(&Rules::default()).unwrap());
    for _ in 0..200 {
        let network = Arc::new(PackedNetwork::new(symmetrised(random_genome(rng, 30))));
        let arena = Arena::new(stepper.physics(), 0, [network.clone(), network]);
        let mut visions = [Vision::default(); 2];
        for sector in 0..SECTORS {
            let (kind, level) = (Kind::ALL[rng.random_range(0..3)], rng.random());
            visions[0].set_sector(sector, kind, level);
            visions[1].set_sector(SECTORS - 1 - sector, kind, level);
        }
        let activities = stepper.think(&arena, &visions).unwrap();
        assert_eq!(activities[0].turn.share(), -activities[1].turn.share());
        turns += usize::from(activities[0].turn.share() != 0.0);
    }
    assert!(turns > 150);
}

#[test]
fn the_example_configs_train() {
    let folder = in_repository("examples/configs");
    assert_eq!(
        Config::load(&folder.join("original.toml")).unwrap().classic,
        ClassicSettings::default()
    );
    for entry in std::fs::read_dir(folder).unwrap() {
        let sandbox = Sandbox::new();
        std::fs::copy(entry.unwrap().path(), sandbox.path("example.toml")).unwrap();
        sandbox.ok("train --config example.toml --population 16 --steps 1");
        sandbox.ok("eval runs/1 --episodes 2");
    }
}

#[test]
fn every_algorithm_starts_from_a_model_and_keeps_it_for_a_repeat() {
    for algorithm in ["ga", "es", "ppo", "classic"] {
        let sandbox = Sandbox::new();
        std::fs::copy(original("steady.dna"), sandbox.path("steady.dna")).unwrap();
        sandbox.write("short.toml", "seed = 1\npopulation = 16\n[rules]\nmax_ticks = 2000");
        let start = format!("train --config short.toml --algorithm {algorithm} --steps 1");
        sandbox.ok(&format!("{start} --out blank"));
        sandbox.ok(&format!("{start} --out first --from steady.dna"));
        let best = |run| sandbox.fingerprint(run).1[1][3].parse::<f64>().unwrap();
        assert!(best("first") > best("blank") + 1.0, "{algorithm}");
        assert_eq!(sandbox.fingerprint("first").0, original_genome("steady.dna").0);

        std::fs::remove_file(sandbox.path("steady.dna")).unwrap();
        sandbox.ok(&format!("{start} --out second --from first"));
        assert_eq!(sandbox.fingerprint("second"), sandbox.fingerprint("first"));
        sandbox.ok("train --resume first --steps 200k");
        sandbox.ok("train --config first/config.toml --out repeat");
        assert_eq!(sandbox.fingerprint("repeat"), sandbox.fingerprint("first"));
    }
}

#[test]
fn a_bad_founder_is_refused_before_a_run_is_made() {
    let sandbox = Sandbox::new();
    sandbox.write("short.dna", [1; 10]);
    sandbox.refuses("train --from short.dna", &["short.dna", "1091 bytes"]);
    sandbox.write("mirror.toml", "from = 'champion'\n[ga]\nsymmetric = true");
    sandbox.refuses("train --config mirror.toml", &["not symmetric", "ga.symmetric"]);
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn the_built_in_champion_needs_no_file_and_gives_way_to_one() {
    let sandbox = Sandbox::new();
    let mean =
        || sandbox.ok("eval champion --episodes 200 --json").json()["mean"].as_f64().unwrap();
    assert!(mean() > 80.0);
    sandbox.write("champion", Genome::ZERO.0);
    assert!(mean() < 1.0);
}
