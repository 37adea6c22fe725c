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
/// | NEAT | `[batch, 64]` | `[batch, 4]`: each direction's sum |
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

/// Symmetric networks often have outputs that are equal but for rounding. So every sum is taken in
/// the order of [`NeatNetwork::think`], by operators that leave a runtime no choice of its own.
fn neat(network: &NeatNetwork) -> Vec<u8> {
    let mut model = Builder::new(Survey::LEN);
    let mut activations: Vec<_> =
        (0..Survey::LEN).map(|input| model.columns(Builder::INPUT, input..input + 1)).collect();
    activations.resize(Survey::LEN + network.genome().nodes.len(), String::new());
    let mut sums = activations.clone();
    for neuron in network.neurons() {
        let dense = match &neuron.dense {
            Some(weights) => dot_with_inputs(&mut model, &**weights),
            None => apply_with(&mut model, "Mul", &activations[0], &[0.0]),
        };
        let mut sum = apply_with(&mut model, "Add", &dense, &[neuron.bias]);
        for &(slot, weight) in &neuron.sparse {
            let product = apply_with(&mut model, "Mul", &activations[slot], &[weight]);
            sum = model.apply("Add", &[&sum, &product]);
        }
        if neuron.is_read {
            activations[neuron.slot] = model.apply("Sigmoid", &[&sum]);
        }
        sums[neuron.slot] = sum;
    }
    model.join(&Direction::ALL.map(|direction| &*sums[Survey::LEN + direction as usize]));
    model.finish(Direction::ALL.len())
}

/// The products fall into eight running sums, those into four, and those into one.
fn dot_with_inputs(model: &mut Builder, weights: &[f32]) -> String {
    let mut sums = apply_with(model, "Mul", Builder::INPUT, weights);
    for (from, to) in [(Survey::LEN, 8), (8, 4), (4, 1)] {
        let parts = sums;
        sums = model.columns(&parts, 0..to);
        for start in (to..from).step_by(to) {
            let part = model.columns(&parts, start..start + to);
            sums = model.apply("Add", &[&sums, &part]);
        }
    }
    sums
}

fn apply_with(model: &mut Builder, operator: &str, value: &str, constant: &[f32]) -> String {
    let constant = model.constant(aview1(constant).into_dyn());
    model.apply(operator, &[value, &constant])
}

fn column(weights: &[f32]) -> ArrayView2<'_, f32> {
    aview1(weights).insert_axis(ndarray::Axis(1))
}
