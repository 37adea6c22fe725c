//! Starting a [`Perceptron`], and the gradients that it learns from.

use fearless_simd::{Level, dispatch};
use rand::RngExt;
use rayon::prelude::*;

use crate::agent::QNetwork;
use crate::agent::perceptron::{Perceptron, Values, active_rows, add_scaled};
use crate::grid::Glance;
use crate::learn::streams::Rng;

const OUTPUTS: usize = QNetwork::OUTPUTS;

impl Perceptron {
    /// Each weight is uniform within one over the root of its neuron's inputs.
    pub fn new(rng: &mut Rng, hidden: usize) -> Self {
        let layers = [(Self::ROWS * hidden, Glance::LEN), ((hidden + 1) * OUTPUTS, hidden)];
        let bounds = layers
            .into_iter()
            .flat_map(|(count, inputs)| std::iter::repeat_n((inputs as f32).sqrt().recip(), count));
        Self { hidden, parameters: bounds.map(|bound| rng.random_range(-bound..bound)).collect() }
    }

    /// The gradient of Σ weight · value. `weigh` is given a glance's index and its values.
    pub fn gradient(
        &self,
        glances: &[Glance],
        weigh: impl Fn(usize, Values) -> Values + Sync,
    ) -> Vec<f32> {
        let (layers, width) = (self.layers(), self.hidden);
        let of_share = |(share, glances): (usize, &[Glance])| -> Vec<f32> {
            let [mut hidden, mut on_hidden] = [(); 2].map(|()| vec![0.0; width]);
            let mut first = vec![0.0; Self::ROWS * width];
            let (mut second, mut biases) =
                ([(); OUTPUTS].map(|()| vec![0.0; width]), Values::default());
            dispatch!(Level::new(), _simd => for (&glance, index) in glances.iter().zip(share * Self::SHARE..) {
                let weights = weigh(index, layers.forward(glance, &mut hidden));
                on_hidden.fill(0.0);
                for (output, weight) in weights.into_iter().enumerate() {
                    add_scaled(&mut on_hidden, weight, &layers.second[output]);
                    add_scaled(&mut second[output], weight, &hidden);
                    biases[output] += weight;
                }
                for (slope, &activation) in on_hidden.iter_mut().zip(&hidden) {
                    *slope = if activation > 0.0 { *slope } else { 0.0 };
                }
                for row in active_rows(glance) {
                    add_scaled(&mut first[row * width..], 1.0, &on_hidden);
                }
            });
            first.extend((0..width).flat_map(|neuron| second.each_ref().map(|row| row[neuron])));
            first.extend(biases);
            first
        };
        // Shares are summed in order, so threads change nothing.
        let shares: Vec<_> = glances.par_chunks(Self::SHARE).enumerate().map(of_share).collect();
        let mut total = vec![0.0; self.parameters.len()];
        shares.iter().for_each(|share| add_scaled(&mut total, 1.0, share));
        total
    }

    /// Moves a share of the way to another.
    pub fn approach(&mut self, other: &Self, share: f32) {
        self.parameters
            .iter_mut()
            .zip(&other.parameters)
            .for_each(|(ours, theirs)| *ours += share * (theirs - *ours));
    }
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
        let (file, values) = (network.to_onnx(), network.values(&glances));
        let by_runtime = crate::agent::q_network::tabulate(&file).unwrap();
        let mut pairs = values.as_flattened().iter().zip(by_runtime.as_flattened());
        assert!(pairs.all(|(ours, theirs)| (ours - theirs).abs() < 1e-5));
        let loaded = QNetwork::from_onnx(file).unwrap();
        assert!(glances.into_iter().map(|glance| loaded.values(glance)).eq(values));
    }
}
