//! Networks of other shapes than the default.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use snakepit::arena::{Physics, Rules, Stepper};
use snakepit::backend::{Backend, BackendKind, BackendOptions, Episodes};
use snakepit::env::{ExtraInput, ExtraInputs, Outcome, Topology};
use snakepit::policy::ByteNetwork;
use snakepit::run::Model;

use crate::support::{
    Sandbox, any_topology, has_adapter, original_genome, random_arena, random_network, rng, tiny,
};

const LARGE: &str = "--set network.hidden=[20,33,7] --set network.extra_inputs=['length','health']";

fn physics(topology: Topology) -> Physics {
    let rules = Rules { max_ticks: 1500, ..Rules::default() };
    Physics::new(&rules).unwrap().with_topology(topology).unwrap()
}

fn lives(network: &ByteNetwork) -> Vec<Outcome> {
    let world = physics(network.shape().topology().unwrap()).world().unwrap();
    let options = BackendOptions::of(BackendKind::Cpu);
    let mut backend = Backend::for_world(&world, &options, Default::default()).unwrap();
    Episodes::play_all(&mut backend, 6, |index| (network.clone().into(), index as u64)).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn each_neuron_is_the_logistic_of_its_weighted_inputs(topology in any_topology(), seed: u64) {
        let mut stepper = Stepper::new(physics(topology));
        let mut arena = random_arena(stepper.physics(), seed, 1);
        (0..3).for_each(|_| stepper.tick(&mut arena, None).unwrap());
        let ((vision, activity), snake) = (stepper.inspect(&arena, 0).unwrap(), &arena.snakes[0]);
        let extras = topology.extra_inputs().iter().map(|input| match input {
            ExtraInput::Health => (255.0 * snake.health.points() / 30.0).round() as u8,
            ExtraInput::Length => (255.0 * snake.segments.len() as f64 / 128.0).round() as u8,
        });
        let mut below = Vec::from_iter(vision.inputs().into_iter().chain(extras).chain(snake.memory.clone()));
        let mut genes = snake.network.source().genome().iter().map(|&gene| f64::from(gene as i8));
        let mut next_neuron = |below: &[u8]| {
            let sum: f64 = below.iter().chain(&[255]).zip(&mut genes).map(|(&level, weight)| f64::from(level) * weight).sum();
            255.0 / (1.0 + (-sum / 255.0 / 20.0).exp())
        };
        for (layer, &width) in activity.hidden.iter().zip(topology.hidden()) {
            prop_assert_eq!(layer.len(), width);
            for &level in layer {
                prop_assert!((f64::from(level) - next_neuron(&below)).abs() < 1.0);
            }
            below.clone_from(layer);
        }
        for output in activity.outputs {
            prop_assert!((255.0 * output - next_neuron(&below)).abs() < 1.0);
        }
        prop_assert_eq!(genes.count(), 1, "only the hue is left");
    }

    #[test]
    fn a_grown_network_plays_exactly_as_it_did(small in any_topology(), more in 0..30usize, seed: u64) {
        let hidden = Vec::from_iter(small.hidden().iter().map(|width| (width + more).min(64)));
        let memory = (small.memory() + more % 4).min(hidden[hidden.len() - 1]);
        let large = physics(Topology::new(&hidden, ExtraInputs::ALL, memory).unwrap());
        let network = random_network(&mut rng(seed), physics(small).shape(), 10);
        prop_assert_eq!(lives(&network.grown(large.shape(), seed).unwrap()), lives(&network));
    }
}

#[test]
fn each_learner_breeds_any_shape_alike_on_every_backend_and_across_a_resume() {
    let sandbox = Sandbox::new();
    for (algorithm, memory, gpu) in [
        ("ga", 5, "gpu-resident"),
        ("es", 7, "gpu"),
        ("ppo", 0, "gpu-resident"),
        ("classic", 2, "gpu"),
    ] {
        let flags = format!(
            "--algorithm {algorithm} --population 16 {LARGE} --set network.memory={memory}"
        );
        let (whole, resumed) = (algorithm, format!("{algorithm}-resumed"));
        sandbox.ok(&format!("train {} --steps 60k --backend cpu --out {whole}", tiny(&flags)));
        sandbox.ok(&format!("train --config {whole}/config.toml --time 5ms --out {resumed}"));
        let backend = if has_adapter() { gpu } else { "cpu" };
        sandbox.ok(&format!("train --resume {resumed} --steps 60k --backend {backend} --time 2s"));
        sandbox.ok(&format!("train --resume {resumed} --steps 60k --backend cpu"));
        assert_eq!(sandbox.fingerprint(&resumed), sandbox.fingerprint(whole), "{algorithm}");

        let model = Model::load(&sandbox.path(&format!("{whole}/champion.safetensors"))).unwrap();
        assert_eq!(model.agent().as_bytes().unwrap().shape().widths(), [50 + memory, 20, 33, 7, 2]);
        assert!(!sandbox.path(&format!("{whole}/champion.dna")).exists());
    }
    assert!(sandbox.ok("export ga -o ga.onnx").stdout.contains("5 wider for its memory"));
    sandbox.ok("export ppo -o ppo.onnx");
    let compared = sandbox.ok("eval ga champion ppo.onnx --config tiny.toml --episodes 4 --json");
    assert_eq!(compared.json()["models"].as_array().unwrap().len(), 3);
    if has_adapter() {
        sandbox.ok("render ga -o ga.png --network");
    }
}

#[test]
fn the_large_champion_eats_more_than_the_default_one() {
    let compared = Sandbox::new().ok("eval champion-large champion --episodes 100 --json").json();
    let [large, usual] = [0, 1].map(|row| compared["models"][row]["mean"].as_f64().unwrap());
    assert!(large > usual + 1.0, "{large} and {usual}");
}

#[test]
fn a_founder_grows_and_otherwise_keeps_its_shape() {
    let sandbox = Sandbox::new();
    sandbox.write("steady.dna", original_genome("steady.dna").0);
    let train = format!("train {}", tiny("--population 4 --steps 1"));
    let wider = "--set network.hidden=[24,17] --set network.extra_inputs=['health']";
    sandbox.ok(&format!("{train} --from steady.dna {wider} --out wider"));
    sandbox
        .ok(&format!("{train} --from wider/start.safetensors --set network.memory=3 --out next"));
    let shape = |path| {
        Model::load(&sandbox.path(path)).unwrap().agent().as_bytes().unwrap().shape().to_string()
    };
    assert_eq!(shape("next"), "52-24-17-2 with health and a memory of 3");
    let played = ["steady.dna", "wider/start.safetensors", "next/start.safetensors"].map(|model| {
        sandbox.ok(&format!("eval {model} --config tiny.toml --episodes 30 --json")).json()
    });
    assert!(played[0]["mean"].as_f64() > Some(1.0) && played.iter().all(|one| *one == played[0]));
    sandbox.refuses(
        &format!("{train} --from wider --set network.hidden=[16,16]"),
        &["49-24-17-2", "cannot grow"],
    );
    sandbox.refuses(
        &format!("{train} --from steady.dna --set network.hidden=[16,16,16]"),
        &["as many layers"],
    );
}

#[test]
fn other_worlds_take_hidden_layers_and_bench_takes_any_shape() {
    let sandbox = Sandbox::new();
    sandbox.ok("train --world grid --algorithm es --steps 1 --set network.hidden=[6,5] --out grid");
    let model = Model::load(&sandbox.path("grid")).unwrap();
    assert_eq!(model.agent().as_bytes().unwrap().shape().widths(), [64, 6, 5, 4]);
    let report = sandbox.ok(&format!("bench --quick --cpu-only --population 16 --json {LARGE}"));
    assert_eq!(report.json()["network"], "50-20-33-7-2 with health and length");
}

#[test]
fn a_network_that_cannot_be_is_refused() {
    let sandbox = Sandbox::new();
    for (flags, cause) in [
        ("--set network.hidden=[]", "needs a layer"),
        ("--set network.hidden=[8,8,8,8]", "at most 3 layers"),
        ("--set network.hidden=[65]", "network.hidden"),
        ("--set network.hidden=[32,4] --set network.memory=5", "network.memory"),
        ("--set network.extra_inputs=['speed']", "`health` or `length`"),
        ("--set network.memory=1 --algorithm ppo", "network.memory"),
        ("--set network.memory=1 --set ga.symmetric=true", "cannot be symmetric"),
        ("--set network.hidden=[8] --algorithm neat", "makes no networks of bytes"),
        ("--set network.extra_inputs=['health'] --world tank", "no `network.extra_inputs`"),
    ] {
        sandbox.refuses(&format!("train --steps 1 {flags}"), &[cause]);
    }
}
