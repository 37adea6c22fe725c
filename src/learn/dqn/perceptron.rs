//! The Q-network as it learns: 14 inputs, one hidden layer of rectifiers, and 3 outputs.

use ndarray::{Array2, ArrayView2, Axis, s};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::agent::QNetwork;
use crate::agent::onnx::Builder;
use crate::grid::Glance;
use crate::learn::streams::Rng;

pub type Values = [f32; QNetwork::OUTPUTS];

/// Glances that one thread takes at a time. Shares are summed in order, so threads change nothing.
const SHARE: usize = 64;
/// A constant 1 follows the inputs, and its weights are the biases.
const INPUTS: usize = Glance::LEN + 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Perceptron {
    hidden: usize,
    /// The hidden layer's matrix, the outputs' matrix and the outputs' biases.
    pub parameters: Vec<f32>,
}

impl Perceptron {
    /// Each weight is uniform within one over the root of its neuron's inputs.
    pub fn new(rng: &mut Rng, hidden: usize) -> Self {
        let layers = [(INPUTS * hidden, Glance::LEN), ((hidden + 1) * QNetwork::OUTPUTS, hidden)];
        let bounds = layers
            .into_iter()
            .flat_map(|(count, inputs)| std::iter::repeat_n((inputs as f32).sqrt().recip(), count));
        Self { hidden, parameters: bounds.map(|bound| rng.random_range(-bound..bound)).collect() }
    }

    /// Whether a saved one is whole, with this many hidden neurons.
    pub fn is_sound(&self, hidden: usize) -> bool {
        (self.hidden, self.parameters.len())
            == (hidden, INPUTS * hidden + (hidden + 1) * QNetwork::OUTPUTS)
    }

    pub fn values(&self, glances: &[Glance]) -> Vec<Values> {
        let values = |share| {
            self.forward(&inputs(share))
                .1
                .outer_iter()
                .map(|row| [row[0], row[1], row[2]])
                .collect::<Vec<_>>()
        };
        glances.par_chunks(SHARE).flat_map_iter(values).collect()
    }

    /// The gradient of Σ pull · value. `pull` is given a glance's index and its values.
    pub fn gradient(
        &self,
        glances: &[Glance],
        pull: impl Fn(usize, Values) -> Values + Sync,
    ) -> Vec<f32> {
        let of_share = |(share, glances)| -> Vec<f32> {
            let inputs = inputs(glances);
            let (hidden, mut pulls) = self.forward(&inputs);
            for (mut row, index) in pulls.outer_iter_mut().zip(share * SHARE..) {
                let pull = pull(index, [row[0], row[1], row[2]]);
                row.assign(&ndarray::aview1(&pull));
            }
            let mut on_hidden = pulls.dot(&self.layers()[1].t());
            on_hidden.zip_mut_with(&hidden, |pull, &level| {
                *pull = if level > 0.0 { *pull } else { 0.0 }
            });
            let parts = [
                inputs.t().dot(&on_hidden),
                hidden.t().dot(&pulls),
                pulls.sum_axis(Axis(0)).insert_axis(Axis(0)),
            ];
            parts.iter().flatten().copied().collect()
        };
        let shares: Vec<_> = glances.par_chunks(SHARE).enumerate().map(of_share).collect();
        let mut total = vec![0.0; self.parameters.len()];
        shares.iter().for_each(|share| {
            total.iter_mut().zip(share).for_each(|(total, slope)| *total += slope)
        });
        total
    }

    /// Moves a share of the way to another.
    pub fn approach(&mut self, other: &Self, share: f32) {
        self.parameters
            .iter_mut()
            .zip(&other.parameters)
            .for_each(|(ours, theirs)| *ours += share * (theirs - *ours));
    }

    pub fn to_onnx(&self) -> Vec<u8> {
        let ([first, second, biases], mut model) = (self.layers(), Builder::new(Glance::LEN));
        let sums =
            model.dense(Builder::INPUT, first.slice(s![..Glance::LEN, ..]), first.row(Glance::LEN));
        let hidden = model.apply("Relu", &[&sums]);
        model.dense(&hidden, second, biases.row(0));
        model.finish(QNetwork::OUTPUTS)
    }

    /// The hidden neurons and the outputs, with a row for each row of inputs.
    fn forward(&self, inputs: &Array2<f32>) -> (Array2<f32>, Array2<f32>) {
        let [first, second, biases] = self.layers();
        let hidden = inputs.dot(&first).mapv_into(|sum| sum.max(0.0));
        let outputs = hidden.dot(&second) + biases;
        (hidden, outputs)
    }

    fn layers(&self) -> [ArrayView2<'_, f32>; 3] {
        let mut rest = &self.parameters[..];
        [(INPUTS, self.hidden), (self.hidden, QNetwork::OUTPUTS), (1, QNetwork::OUTPUTS)].map(
            |shape| {
                rest.split_off(..shape.0 * shape.1)
                    .and_then(|layer| ArrayView2::from_shape(shape, layer).ok())
                    .expect("a parameter for each weight")
            },
        )
    }
}

fn inputs(glances: &[Glance]) -> Array2<f32> {
    let mut rows = Array2::ones((glances.len(), INPUTS));
    for (mut row, glance) in rows.outer_iter_mut().zip(glances) {
        row.iter_mut().zip(glance.inputs()).for_each(|(input, level)| *input = level);
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::streams::breeder;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let mut network = Perceptron::new(&mut breeder(&[1]), 6);
        let glances: Vec<_> = Glance::all().step_by(163).collect();
        let pull = |index: usize| [0.1, -0.2, index as f32 / 500.0];
        for (parameter, slope) in
            network.gradient(&glances, |index, _| pull(index)).into_iter().enumerate()
        {
            let [above, below, _] = [0.001, -0.002, 0.001].map(|nudge| {
                network.parameters[parameter] += nudge;
                let values = network.values(&glances).into_iter().enumerate();
                values
                    .flat_map(|(index, values)| {
                        (0..3).map(move |way| f64::from(values[way] * pull(index)[way]))
                    })
                    .sum::<f64>()
            });
            assert!(
                (f64::from(slope) - (above - below) / 0.002).abs() < 0.05,
                "{parameter}: {slope}"
            );
        }
    }

    #[test]
    fn its_onnx_file_gives_its_values() {
        let (network, glances) =
            (Perceptron::new(&mut breeder(&[2]), 40), Glance::all().collect::<Vec<_>>());
        let loaded = QNetwork::from_onnx(network.to_onnx()).unwrap();
        for (values, glance) in network.values(&glances).into_iter().zip(glances) {
            assert!(
                values
                    .iter()
                    .zip(loaded.values(glance))
                    .all(|(ours, theirs)| (ours - theirs).abs() < 1e-5)
            );
        }
    }
}
