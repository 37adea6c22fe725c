//! The Q-network that `dqn` learns: 14 inputs, one hidden layer of rectifiers, and 3 outputs.
//!
//! Every sum has a fixed order and nothing is fused, so each CPU gives the same bits.

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView2, aview1};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::QNetwork;
use super::onnx::{self, Builder};
use crate::grid::Glance;

const OUTPUTS: usize = QNetwork::OUTPUTS;
pub type Values = [f32; OUTPUTS];

#[derive(Clone, Serialize, Deserialize)]
pub struct Perceptron {
    pub hidden: usize,
    /// The hidden layer's weights, a row for each input; its biases; the outputs' weights, a row for
    /// each hidden neuron; and their biases.
    pub parameters: Vec<f32>,
}

impl Perceptron {
    /// Glances that one thread takes at a time.
    pub const SHARE: usize = 64;
    /// The hidden layer's rows of parameters. The last is its biases.
    pub const ROWS: usize = Glance::LEN + 1;

    /// Whether a saved one is whole, with this many hidden neurons.
    pub fn is_sound(&self, hidden: usize) -> bool {
        (self.hidden, self.parameters.len())
            == (hidden, Self::ROWS * hidden + (hidden + 1) * OUTPUTS)
    }

    pub fn values(&self, glances: &[Glance]) -> Vec<Values> {
        let layers = self.layers();
        glances.par_chunks(Self::SHARE).flat_map_iter(|share| layers.values(share)).collect()
    }

    pub fn layers(&self) -> Layers<'_> {
        let (first, rest) = self.parameters.split_at(Self::ROWS * self.hidden);
        let (second, biases) = rest.split_at(self.hidden * OUTPUTS);
        let of_output = |output| second.iter().skip(output).step_by(OUTPUTS).copied().collect();
        Layers { first, second: std::array::from_fn(of_output), biases }
    }

    pub fn to_onnx(&self) -> Vec<u8> {
        let (mut model, mut rest) = (Builder::new(Glance::LEN), &self.parameters[..]);
        let mut dense = |model: &mut Builder, input: &str, inputs: usize, neurons: usize| {
            let [weights, biases] = [inputs * neurons, neurons]
                .map(|count| rest.split_off(..count).expect("a parameter for each weight"));
            let weights = ArrayView2::from_shape((inputs, neurons), weights).expect("whole rows");
            model.dense(input, weights, aview1(biases))
        };
        let sums = dense(&mut model, Builder::INPUT, Glance::LEN, self.hidden);
        let hidden = model.apply("Relu", &[&sums]);
        dense(&mut model, &hidden, self.hidden, OUTPUTS);
        model.finish(OUTPUTS)
    }

    /// `None` unless [`Self::to_onnx`] wrote the file.
    pub fn from_onnx(file: &[u8]) -> Option<Self> {
        let constants = onnx::constants(file)?;
        let network = Self { hidden: constants.get(1)?.len(), parameters: constants.concat() };
        (network.is_sound(network.hidden.max(1)) && network.to_onnx() == file).then_some(network)
    }
}

/// A network's parameters, laid out so that every loop runs along the hidden layer.
pub struct Layers<'a> {
    first: &'a [f32],
    pub second: [Vec<f32>; OUTPUTS],
    biases: &'a [f32],
}

impl Layers<'_> {
    pub fn values(&self, glances: &[Glance]) -> Vec<Values> {
        let (mut hidden, mut values) = (vec![0.0; self.second[0].len()], Vec::new());
        dispatch!(Level::new(), _simd => for &glance in glances {
            values.push(self.forward(glance, &mut hidden));
        });
        values
    }

    /// Fills in the hidden layer, and returns the outputs.
    #[inline(always)]
    pub fn forward(&self, glance: Glance, hidden: &mut [f32]) -> Values {
        hidden.fill(0.0);
        for row in active_rows(glance) {
            add_scaled(hidden, 1.0, &self.first[row * hidden.len()..]);
        }
        hidden.iter_mut().for_each(|sum| *sum = if *sum > 0.0 { *sum } else { 0.0 });
        let mut values = Values::default();
        for ((value, weights), bias) in values.iter_mut().zip(&self.second).zip(self.biases) {
            *value = dot(hidden, weights) + bias;
        }
        values
    }
}

/// The inputs are bits, so the hidden layer sums the rows of those that are set, and its biases.
#[inline(always)]
pub fn active_rows(glance: Glance) -> impl Iterator<Item = usize> {
    (0..Perceptron::ROWS).filter(move |&row| row == Glance::LEN || glance.index() >> row & 1 == 1)
}

#[inline(always)]
pub fn add_scaled(totals: &mut [f32], scale: f32, values: &[f32]) {
    totals.iter_mut().zip(values).for_each(|(total, value)| *total += scale * value);
}

/// Running sums let it vectorise.
#[inline(always)]
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        (0..16).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}
