//! Networks as ONNX graphs, in float32.
//!
//! Symmetric networks often have scores that are equal but for rounding. So where evolution has bred
//! scores, every sum is taken in snakepit's order, by operators that leave a runtime no choice of its own.

use ndarray::{Array2, ArrayView2, Axis, arr0, aview1, s};

use super::builder::{self, Builder};
use crate::policy::byte_network::{ACTION_GAIN, ByteNetwork, WEIGHT_UNIT};
use crate::policy::mlp::Mlp;
use crate::policy::neat::{LANES, NeatNetwork};
use crate::policy::table::QTable;

/// Each layer of a network, with a column for each neuron. The last row is the biases.
fn matrices(mlp: &Mlp) -> impl Iterator<Item = ArrayView2<'_, f32>> {
    mlp.architecture().layers().map(|(layer, inputs)| {
        let shape = (layer.len() / (inputs + 1), inputs + 1);
        let rows = ArrayView2::from_shape(shape, &mlp.parameters()[layer]).expect("whole neurons");
        rows.reversed_axes()
    })
}

fn dense(model: &mut Builder, input: &str, matrix: ArrayView2<f32>) -> String {
    model.dense(input, matrix.slice(s![..-1, ..]), matrix.row(matrix.nrows() - 1))
}

pub fn mlp(mlp: &Mlp) -> Vec<u8> {
    let [inputs, outputs] = mlp.architecture().ends();
    let (mut model, mut value) = (Builder::new(inputs), Builder::INPUT.to_owned());
    for (index, matrix) in matrices(mlp).enumerate() {
        if index > 0 {
            value = model.apply("Relu", &[&value]);
        }
        value = dense(&mut model, &value, matrix);
    }
    model.finish(outputs)
}

/// `None` unless [`mlp`] wrote the file.
pub fn own_mlp(file: &[u8]) -> Option<Mlp> {
    let constants = builder::constants(file)?;
    let inputs = constants.first()?.len().checked_div(constants.get(1)?.len())?;
    let neurons = constants.iter().skip(1).step_by(2).map(Vec::len);
    let by_input =
        Mlp::new(std::iter::once(inputs).chain(neurons).collect(), constants.concat()).ok()?;
    let architecture = by_input.architecture();
    let network = Mlp::of(architecture.clone(), architecture.transposed(by_input.parameters()));
    (mlp(&network) == file).then_some(network)
}

/// Any memory is the last of its inputs, and the last of its outputs.
pub fn bytes(network: &ByteNetwork) -> Vec<u8> {
    let (mlp, [inputs, outputs]) = (network.to_mlp(), network.shape().ends());
    let memory = network.shape().memory;
    let (mut model, mut value) = (Builder::new(inputs + memory), Builder::INPUT.to_owned());
    let mut hidden = String::new();
    for (index, matrix) in matrices(&mlp).enumerate() {
        if index > 0 {
            value = model.apply("Sigmoid", &[&value]);
            hidden.clone_from(&value);
        }
        value = match network.shape().is_paired {
            true => dense(&mut model, &value, (&matrix / WEIGHT_UNIT as f32).view()),
            false => ordered_dense(&mut model, &value, matrix, mlp.architecture().gain),
        };
    }
    if network.shape().is_paired {
        let gains = Array2::from_shape_fn((2 * outputs + 1, outputs), |(neuron, action)| {
            if neuron / 2 == action { [ACTION_GAIN, -ACTION_GAIN][neuron % 2] as f32 } else { 0.0 }
        });
        let pairs = model.apply("Sigmoid", &[&value]);
        let actions = dense(&mut model, &pairs, gains.view());
        let [least, most] = [-1.0, 1.0].map(|limit| model.constant(arr0(limit).view().into_dyn()));
        value = model.apply("Clip", &[&actions, &least, &most]);
    }
    if memory > 0 {
        let remembered = model.columns(&hidden, 0..memory);
        model.join(&[&value, &remembered]);
    }
    model.finish(outputs + memory)
}

/// Adds one input's products at a time, and then the biases.
fn ordered_dense(model: &mut Builder, input: &str, matrix: ArrayView2<f32>, gain: f32) -> String {
    let mut sum = None::<String>;
    for (index, row) in matrix.axis_iter(Axis(0)).enumerate() {
        let mut term = model.constant(row.into_dyn());
        if index + 1 < matrix.nrows() {
            let column = model.columns(input, index..index + 1);
            term = model.apply("Mul", &[&column, &term]);
        }
        sum = Some(sum.map_or(term.clone(), |sum| model.apply("Add", &[&sum, &term])));
    }
    apply_with(model, "Mul", &sum.unwrap_or_default(), &[gain])
}

pub fn table(table: &QTable) -> Vec<u8> {
    let [inputs, outputs] = table.widths();
    let (mut model, places) =
        (Builder::new(inputs), table.places().iter().map(|&place| place as f32));
    let places = model.constant(aview1(&Vec::from_iter(places)).into_dyn());
    let state = model.apply("MatMul", &[Builder::INPUT, &places]);
    let values =
        ArrayView2::from_shape((table.states(), outputs), table.values()).expect("whole rows");
    model.rows(values, &state);
    model.finish(outputs)
}

pub fn neat(network: &NeatNetwork) -> Vec<u8> {
    let [inputs, outputs] = network.genome().widths();
    let mut model = Builder::new(inputs);
    let mut activations: Vec<_> =
        (0..inputs).map(|input| model.columns(Builder::INPUT, input..input + 1)).collect();
    activations.resize(inputs + network.genome().nodes.len(), String::new());
    let mut sums = activations.clone();
    for neuron in network.neurons() {
        let dense = match &neuron.dense {
            Some(weights) => dot_with_inputs(&mut model, weights.as_flattened()),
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
    model.join(&Vec::from_iter(sums[inputs..][..outputs].iter().map(String::as_str)));
    model.finish(outputs)
}

/// The products fall into eight running sums, those into four, and those into one.
fn dot_with_inputs(model: &mut Builder, weights: &[f32]) -> String {
    let mut sums = apply_with(model, "Mul", Builder::INPUT, weights);
    for (from, to) in [(weights.len(), LANES), (LANES, LANES / 2), (LANES / 2, 1)] {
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
