//! Other tools read what snakepit writes.

use std::collections::BTreeMap;
use std::io::{Read, Seek};
use std::process::Command;
use std::sync::Arc;

use rand::RngExt;
use serde::de::DeserializeOwned;
use serde_json::json;
use snakepit::arena::{Arena, PackedNetwork, Physics, Rules, Stepper};
use snakepit::env::{ExtraInputs, Topology};
use snakepit::grid::{FloatObserver, Game, Player, Variant};
use snakepit::gym::ModelActor;
use snakepit::policy::{Actor, ByteNetwork, NeatNetwork, Policy, Shape};
use snakepit::run::{Model, SavedRun};
use snakepit::worlds;

use crate::plain;
use crate::support::{
    Printed, Sandbox, available, in_repository, original_genome, random_genome, random_neat,
    random_network, rng,
};

const EVENTS: &str = "events.out.tfevents.snakepit";

fn python() -> Command {
    Command::new(if cfg!(windows) { "python" } else { "python3" })
}

fn has_module(name: &str) -> bool {
    let output = python().args(["-c", &format!("import {name}")]).output();
    available(&format!("Python's {name}"), output.is_ok_and(|output| output.status.success()))
}

fn ask<T: DeserializeOwned>(sandbox: &Sandbox, script: &str, arguments: &[&str]) -> T {
    let mut command = sandbox.prepare(python());
    command.arg(in_repository("tests/peers").join(script)).args(arguments);
    let printed = Printed::from(command.output().unwrap());
    assert_eq!(printed.code, Some(0), "{}", printed.stderr);
    serde_json::from_str(&printed.stdout).unwrap()
}

/// What onnxruntime makes of a policy's export, which must have these widths.
fn run_export(policy: &Policy, inputs: &[Vec<f64>], [from, to]: [usize; 2]) -> Vec<Vec<f64>> {
    let (sandbox, world) = (Sandbox::new(), worlds::fitting(policy, &worlds::all()).unwrap());
    sandbox.write(
        "snake.safetensors",
        Model::new(policy.clone(), world).unwrap().to_safetensors().unwrap(),
    );
    sandbox.write("inputs.json", json!(inputs).to_string());
    sandbox.ok("export snake.safetensors -o snake.onnx");
    let mut answer: serde_json::Value =
        ask(&sandbox, "run_onnx.py", &["snake.onnx", "inputs.json"]);
    assert_eq!(answer["shapes"], json!([["batch", from], ["batch", to]]));
    assert_eq!(answer["outputs"].as_array().unwrap().len(), inputs.len());
    serde_json::from_value(answer["outputs"].take()).unwrap()
}

#[test]
fn an_exported_arena_snake_turns_as_it_does_here() {
    if !has_module("onnxruntime") {
        return;
    }
    let mut stepper = Stepper::new(Physics::new(&Rules::default()).unwrap());
    let genomes = ["champion.dna", "expert.dna"].map(original_genome);
    for genome in genomes.into_iter().chain([random_genome(&mut rng(1), 127)]) {
        let (network, mut inputs, mut turns) =
            (Arc::new(PackedNetwork::new(genome)), Vec::new(), Vec::new());
        let mut arena = Arena::new(stepper.physics(), 0, [network.clone()]);
        while turns.len() < 3000 {
            let visions = stepper.sense(&arena).unwrap();
            inputs.push(visions[0].inputs().map(|level| f64::from(level) / 255.0).to_vec());
            turns.push(stepper.think(&arena, &visions).unwrap()[0].turn.share());
            (0..5).for_each(|_| stepper.tick(&mut arena, None).unwrap());
            if !arena.is_alive() {
                arena.replace(stepper.physics(), 0, network.clone());
            }
        }
        let exported = run_export(&network.policy(), &inputs, [48, 1]).concat();
        for (inputs, exported) in inputs.into_iter().zip(&exported) {
            let exact = plain::think(network.source().genome(), &inputs.try_into().unwrap());
            assert!((exported - exact).abs() < 1e-3, "{exported} for {exact}");
        }
        let errors = || turns.iter().zip(&exported).map(|(ours, theirs)| (ours - theirs).abs());
        let (mean, worst) = (errors().sum::<f64>() / 3000.0, errors().fold(0.0, f64::max));
        println!("{network:?}: the turn is off by {mean:.4} on average, and {worst:.3} at worst");
        assert!(mean <= 0.015 && worst <= 0.3);
    }
}

#[test]
fn an_export_takes_its_extra_inputs_and_its_memory_and_gives_the_next_memory() {
    if !has_module("onnxruntime") {
        return;
    }
    let topology = Topology::new(&[9, 40, 20], ExtraInputs::ALL, 6).unwrap();
    let physics = Physics::new(&Rules::default()).unwrap().with_topology(topology).unwrap();
    let policy = Policy::from(random_network(&mut rng(1), physics.shape(), 12));
    let model = Model::new(policy.clone(), physics.world().unwrap()).unwrap();
    let (mut actor, mut memory) = (ModelActor::new(&model).unwrap(), [0; 6]);
    let (mut inputs, mut expected) = (Vec::new(), Vec::new());
    let share = |level: u8| f64::from(level) / 255.0;
    for step in 0..100 {
        let (mut observation, mut turn) = ([0.0; 50], [0.0]);
        (observation[step % 48], observation[48], observation[49]) =
            (1.0, step as f32 / 255.0, 0.2);
        inputs
            .push(Vec::from_iter(observation.map(f64::from).into_iter().chain(memory.map(share))));
        actor.act_remembering(&observation, &mut memory, &mut turn).unwrap();
        expected.extend([f64::from(turn[0])].into_iter().chain(memory.map(share)));
    }
    let exported = run_export(&policy, &inputs, [56, 7]).concat();
    for (index, (ours, theirs)) in expected.iter().zip(exported).enumerate() {
        assert!((ours - theirs).abs() < if index % 7 == 0 { 0.05 } else { 0.006 }, "{index}");
    }
}

/// What the NEAT champion sees in one game.
fn observations_of_a_game() -> Vec<[f32; 64]> {
    let mut player =
        Player::new(&Model::built_in("champion-neat").unwrap().agent(), Variant::Floats).unwrap();
    let (mut game, mut observer) =
        (Game::new(Variant::Floats.board(), Variant::Floats, 0), FloatObserver::new());
    let mut observations = Vec::new();
    while !game.is_over() {
        observations.push(observer.observe(&game).0);
        game.step(player.choose(&game).unwrap());
    }
    observations
}

/// A grid policy's outputs for each of some observations: here, and from its export.
fn ours_and_exported(policy: &Policy, observations: &[[f32; 64]]) -> [Vec<f32>; 2] {
    let inputs: Vec<_> = observations.iter().map(|inputs| inputs.map(f64::from).to_vec()).collect();
    let exported =
        run_export(policy, &inputs, [64, 4]).concat().into_iter().map(|output| output as f32);
    let mut actor = Actor::new(policy, &Variant::Floats.spec()).unwrap();
    [actor.outputs(observations.as_flattened()).unwrap().into(), exported.collect()]
}

#[test]
fn an_exported_neat_snake_has_its_outputs_and_makes_its_moves() {
    if !has_module("onnxruntime") {
        return;
    }
    let (observations, champion) =
        (observations_of_a_game(), Model::built_in("champion-neat").unwrap().agent());
    let others = [(0, 0), (3, 40), (12, 400)].map(|(hidden, links)| {
        Policy::from(NeatNetwork::new(random_neat(&mut rng(2), hidden, links)).unwrap())
    });
    for policy in others.into_iter().chain([champion.clone()]) {
        let [ours, exported] = ours_and_exported(&policy, &observations);
        assert!(ours.iter().zip(&exported).all(|(ours, theirs)| (ours - theirs).abs() < 1e-4));
        let choice =
            |outputs: &[f32]| (0..4).rev().max_by(|&a, &b| outputs[a].total_cmp(&outputs[b]));
        assert!(
            policy != champion || ours.chunks(4).map(choice).eq(exported.chunks(4).map(choice))
        );
    }
}

#[test]
fn an_exported_network_with_no_hidden_node_has_the_very_same_sums_however_large() {
    if !has_module("onnxruntime") {
        return;
    }
    let rng = &mut rng(3);
    let mut genome = random_neat(rng, 0, 200);
    genome.links.retain(|link| link.from < 64);
    genome.nodes.iter_mut().for_each(|node| node.bias += 40.0);
    let shape = Shape::of(&Variant::Floats.spec());
    let bytes = (0..shape.genome_len()).map(|_| rng.random()).collect();
    let observations = [(); 200].map(|()| std::array::from_fn(|_| rng.random()));
    for policy in
        [NeatNetwork::new(genome).unwrap().into(), ByteNetwork::new(shape, bytes).unwrap().into()]
    {
        let [ours, exported] = ours_and_exported(&policy, &observations);
        assert_eq!(ours, exported);
    }
}

#[test]
fn python_reads_a_champions_metadata_and_weights() {
    if !has_module("safetensors") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.ok("train --config tiny.toml --population 4 --steps 1 --out run");
    let read: serde_json::Value =
        ask(&sandbox, "read_safetensors.py", &["run/champion.safetensors"]);
    let (metadata, genome) = (&read["metadata"], sandbox.read("run/champion.dna"));
    assert_eq!((&metadata["version"], &metadata["world"]), (&json!("1"), &json!("arena")));
    assert!(metadata["rules"].as_str().unwrap().contains("width = 500"));
    assert!(metadata["policy"].as_str().unwrap().contains("[48,16,16,2]"));
    let second_neuron: Vec<_> = genome[49..98].iter().map(|&gene| gene as i8).collect();
    assert_eq!(read["tensors"]["layers.0.weight"][1], json!(second_neuron[..48]));
    assert_eq!(read["tensors"]["layers.0.bias"][1], second_neuron[48]);
    for name in ["champion-neat", "champion-dqn"] {
        sandbox.ok(&format!("export {name} -o {name}.safetensors"));
        let read: serde_json::Value =
            ask(&sandbox, "read_safetensors.py", &[&format!("{name}.safetensors")]);
        assert_eq!(read["metadata"]["world"], "grid");
    }
}

#[test]
fn tensorboard_reads_each_round_once_after_any_resume() {
    let sandbox = Sandbox::new();
    sandbox.ok("train --config tiny.toml --population 20 --steps 20k --out logs/arena");
    sandbox.ok("train --config tiny-grid.toml --algorithm neat --steps 100k --out logs/grid");
    let (events, older) =
        (format!("logs/arena/{EVENTS}"), sandbox.read("logs/arena/checkpoint.bin"));
    sandbox.ok("train --resume logs/arena --steps 90k");
    // An older checkpoint takes rounds back, and a kill can leave half a record.
    sandbox.write("logs/arena/checkpoint.bin", older);
    sandbox.ok("train --resume logs/arena --steps 40k");
    sandbox.write(&events, sandbox.read(&events).split_last_chunk::<9>().unwrap().0);

    // A TensorBoard that is running keeps the file open.
    let mut follower = std::fs::File::open(sandbox.path(&events)).unwrap();
    let (mut followed, read) = (sandbox.read(&events), follower.seek(std::io::SeekFrom::End(0)));
    sandbox.ok("train --resume logs/arena --steps 60k");
    follower.read_to_end(&mut followed).unwrap();
    assert!(followed.len() as u64 > read.unwrap() && followed == sandbox.read(&events));

    if has_module("tensorboard") {
        let runs: BTreeMap<String, BTreeMap<String, Vec<(u64, f64)>>> =
            ask(&sandbox, "read_events.py", &["logs"]);
        assert!(runs.keys().eq(["arena", "grid"]) && runs["grid"].contains_key("training/species"));
        for (name, tags) in runs {
            let history =
                SavedRun::open(&sandbox.path("logs").join(name)).unwrap().history().unwrap();
            let means = history.iter().map(|round| (round.steps, f64::from(round.mean as f32)));
            assert!(history.len() > 2 && tags.values().all(|points| points.len() == history.len()));
            let is_same = |(read, (step, mean)): (&(u64, f64), (u64, f64))| {
                read.0 == step && (read.1 - mean).abs() < 1e-9
            };
            assert!(tags["result/mean"].iter().zip(means).all(is_same));
        }
    }
}
