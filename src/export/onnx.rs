//! Networks as ONNX graphs, in float32.

use ndarray::{Array1, Array2, ArrayView2, arr0, aview1};

use crate::agent::onnx::Builder;
use crate::agent::{Agent, NeatNetwork, Pilot};
use crate::arena::tables::WEIGHT_UNIT;
use crate::arena::think::TURN_PER_OUTPUT;
use crate::arena::{Genome, INPUTS, Layer};
use crate::grid::{Direction, Survey};

/// The bytes of an `.onnx` file with one `input` and one `output`.
///
/// | Agent | Input | Output |
/// |---|---|---|
/// | Arena | `[batch, 48]`, in 0..1 | `[batch, 1]`: the turn, in −1..1 |
/// | NEAT | `[batch, 64]` | `[batch, 4]`: each direction's logistic |
/// | DQN | As in its own file, which this is | |
pub fn to_onnx(agent: &Agent) -> Vec<u8> {
    match agent {
        Agent::Arena(brain) => arena(brain.genome()),
        Agent::Grid(Pilot::Neat(network)) => neat(network),
        Agent::Grid(Pilot::Dqn(network)) => network.onnx().into(),
    }
}

fn arena(genome: &Genome) -> Vec<u8> {
    let mut model = Builder::new(INPUTS);
    let real = |gene: i8| f32::from(gene) / WEIGHT_UNIT as f32;
    let mut levels = Builder::INPUT.to_owned();
    for layer in Layer::ALL {
        let neurons: Vec<_> = genome.neurons(layer).collect();
        let weights = Array2::from_shape_fn((layer.inputs(), neurons.len()), |(input, neuron)| {
            real(neurons[neuron].0[input])
        });
        let biases: Array1<_> = neurons.iter().map(|&(_, bias)| real(bias)).collect();
        let sums = model.dense(&levels, weights.view(), biases.view());
        levels = model.apply("Sigmoid", &[&sums]);
    }
    let pulls = [1.0, -1.0].map(|sign| sign * TURN_PER_OUTPUT as f32);
    let turn = model.dense(&levels, column(&pulls), aview1(&[0.0]));
    let [least, most] = [-1.0, 1.0].map(|limit| model.constant(arr0(limit).view().into_dyn()));
    model.apply("Clip", &[&turn, &least, &most]);
    model.finish(1)
}

/// Each neuron is a layer of its own, so the file grows no faster than the genome.
fn neat(network: &NeatNetwork) -> Vec<u8> {
    let mut model = Builder::new(Survey::LEN);
    let mut levels = vec![String::new(); network.genome().nodes.len()];
    for (node, bias, connections) in network.neurons() {
        let (mut sources, mut weights) = (vec![Builder::INPUT], vec![0.0; Survey::LEN]);
        for (slot, weight) in connections {
            match slot.checked_sub(Survey::LEN) {
                None => weights[slot] += weight,
                Some(source) => {
                    sources.push(&levels[source]);
                    weights.push(weight);
                }
            }
        }
        let sources = model.join(&sources);
        let sum = model.dense(&sources, column(&weights), aview1(&[bias]));
        levels[node] = model.apply("Sigmoid", &[&sum]);
    }
    model.join(&Direction::ALL.map(|direction| &*levels[direction as usize]));
    model.finish(Direction::ALL.len())
}

fn column(weights: &[f32]) -> ArrayView2<'_, f32> {
    aview1(weights).insert_axis(ndarray::Axis(1))
}
