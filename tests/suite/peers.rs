//! Other tools read what snakepit writes.

use std::collections::BTreeMap;
use std::io::{Read, Seek};
use std::process::Command;
use std::sync::Arc;

use rand::RngExt;
use serde::de::DeserializeOwned;
use serde_json::json;
use snakepit::agent::{Agent, NeatNetwork, Pilot};
use snakepit::arena::{Arena, Brain, Physics, Rules, Stepper};
use snakepit::grid::{Direction, Game, Survey, Surveyor, Variant};
use snakepit::run::{Model, SavedRun};

use crate::plain;
use crate::support::{
    Printed, Sandbox, available, in_repository, original_genome, random_genome, random_neat, rng,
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

/// What onnxruntime makes of an agent's export, which must have these widths.
fn run_export(agent: &Agent, inputs: &[Vec<f64>], [from, to]: [usize; 2]) -> Vec<Vec<f64>> {
    let (sandbox, name) = (Sandbox::new(), format!("snake.{}", agent.format().extension()));
    sandbox.write(&name, agent.to_bytes());
    sandbox.write("inputs.json", json!(inputs).to_string());
    sandbox.ok(&format!("export {name} -o snake.onnx"));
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
        let (brain, mut inputs, mut turns) = (Arc::new(Brain::new(genome)), Vec::new(), Vec::new());
        let mut arena = Arena::new(stepper.physics(), 0, [brain.clone()]);
        while turns.len() < 3000 {
            let visions = stepper.sense(&arena).unwrap();
            inputs.push(visions[0].inputs().map(|level| f64::from(level) / 255.0).to_vec());
            turns.push(stepper.think(&arena, &visions).unwrap()[0].turn.share());
            (0..5).for_each(|_| stepper.tick(&mut arena, None).unwrap());
            if !arena.is_alive() {
                arena.replace(stepper.physics(), 0, brain.clone());
            }
        }
        let exported = run_export(&Agent::Arena(brain.clone()), &inputs, [48, 1]).concat();
        for (inputs, exported) in inputs.into_iter().zip(&exported) {
            let exact = plain::think(&brain.genome().0, &inputs.try_into().unwrap());
            assert!((exported - exact).abs() < 1e-3, "{exported} for {exact}");
        }
        let errors = || turns.iter().zip(&exported).map(|(ours, theirs)| (ours - theirs).abs());
        let (mean, worst) = (errors().sum::<f64>() / 3000.0, errors().fold(0.0, f64::max));
        println!("{brain:?}: the turn is off by {mean:.4} on average, and {worst:.3} at worst");
        assert!(mean <= 0.015 && worst <= 0.3);
    }
}

#[test]
fn an_exported_neat_snake_has_its_outputs_and_makes_its_moves() {
    if !has_module("onnxruntime") {
        return;
    }
    let Some(Model::Grid(Pilot::Neat(champion), board)) = Model::built_in("champion-neat") else {
        panic!("expected a NEAT champion");
    };
    let (mut game, mut surveyor) = (Game::new(board, Variant::Neat, 0), Surveyor::new());
    let (mut driver, mut surveys, mut moves) =
        (Pilot::Neat(champion.clone()).driver(), Vec::new(), Vec::new());
    while !game.is_over() {
        let direction = driver.choose(&game);
        surveys.push(surveyor.survey(&game));
        moves.push(direction);
        game.step(direction);
    }
    let inputs: Vec<_> = surveys.iter().map(|survey| survey.0.map(f64::from).to_vec()).collect();
    let others = [(0, 0), (3, 40), (12, 400)].map(|(hidden, links)| {
        Arc::new(NeatNetwork::new(random_neat(&mut rng(2), hidden, links)).unwrap())
    });
    for network in others.into_iter().chain([champion.clone()]) {
        let exported = run_export(&Agent::Grid(Pilot::Neat(network.clone())), &inputs, [64, 4]);
        for (survey, outputs) in surveys.iter().zip(&exported) {
            for (sum, output) in network.think(survey, &mut Vec::new()).into_iter().zip(outputs) {
                assert!((f64::from(sum) - output).abs() < 1e-4);
            }
        }
        if network == champion {
            let choice = |outputs: &Vec<f64>| {
                Direction::ALL
                    [(0..4).rev().max_by(|&a, &b| outputs[a].total_cmp(&outputs[b])).unwrap()]
            };
            let differ = exported.iter().map(choice).zip(&moves).filter(|(a, b)| a != *b).count();
            assert_eq!(differ, 0, "of {}", moves.len());
        }
    }
}

#[test]
fn an_exported_neat_snake_with_no_hidden_node_has_the_very_same_sums_however_large() {
    if !has_module("onnxruntime") {
        return;
    }
    let rng = &mut rng(3);
    let mut genome = random_neat(rng, 0, 200);
    genome.links.retain(|link| link.from < 64);
    genome.nodes.iter_mut().for_each(|node| node.bias += 40.0);
    let network = Arc::new(NeatNetwork::new(genome).unwrap());
    let surveys = [(); 200].map(|()| Survey(std::array::from_fn(|_| rng.random())));
    let inputs = surveys.each_ref().map(|survey| survey.0.map(f64::from).to_vec());
    let exported = run_export(&Agent::Grid(Pilot::Neat(network.clone())), &inputs, [64, 4]);
    for (survey, outputs) in surveys.iter().zip(exported) {
        let outputs: Vec<_> = outputs.into_iter().map(|output| output as f32).collect();
        assert_eq!(outputs, network.think(survey, &mut Vec::new()));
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
