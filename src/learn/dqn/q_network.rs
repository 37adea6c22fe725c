//! The network that values each action, on any number of observations.

use fearless_simd::Level;
use rand::RngExt;
use rayon::prelude::*;

use super::settings::DqnSettings;
use crate::error::Result;
use crate::learn::backprop;
use crate::learn::learner::Setup;
use crate::learn::streams::Rng;
use crate::policy::mlp::{Architecture, Column, SAMPLES};
use crate::policy::{Mlp, Network, Policy};

/// Rows of values, in blocks of [`SAMPLES`] with a column for each value. The last is padded with zeros.
pub struct Rows(Vec<Vec<Column>>);

impl Rows {
    /// `write` fills in the row of some index.
    pub fn new(count: usize, width: usize, write: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let block = |first: usize| {
            let (mut columns, mut row) = (vec![[0.0; SAMPLES]; width], vec![0.0; width]);
            for sample in 0..SAMPLES.min(count - first) {
                write(first + sample, &mut row);
                columns.iter_mut().zip(&row).for_each(|(column, &value)| column[sample] = value);
            }
            columns
        };
        Self((0..count).into_par_iter().step_by(SAMPLES).map(block).collect())
    }
}

/// What each action should be worth in each of some rows: its share of the batch, and that times its mean target.
pub struct Targets(Vec<Vec<[Column; 2]>>);

impl Targets {
    pub fn new(network: &QNetwork, inputs: &Rows) -> Self {
        Self(vec![vec![[[0.0; SAMPLES]; 2]; network.0.ends()[1]]; inputs.0.len()])
    }

    pub fn add(&mut self, row: usize, action: usize, share: f32, target: f32) {
        let [shares, targets] = &mut self.0[row / SAMPLES][action];
        shares[row % SAMPLES] += share;
        targets[row % SAMPLES] += share * target;
    }
}

/// One hidden layer of rectifiers.
pub struct QNetwork(pub Architecture);

impl QNetwork {
    pub fn new(setup: &Setup, settings: &DqnSettings) -> Self {
        let [inputs, outputs] = setup.spec.widths();
        Self(Architecture::of_rectifiers(vec![inputs, settings.hidden, outputs]))
    }

    /// Each parameter is uniform within one over the root of its neuron's inputs.
    pub fn random(&self, rng: &mut Rng) -> Vec<f32> {
        let bounds = (self.0.layers()).flat_map(|(layer, inputs)| {
            std::iter::repeat_n((inputs as f32).sqrt().recip(), layer.len())
        });
        self.0.transposed(&Vec::from_iter(bounds.map(|bound| rng.random_range(-bound..bound))))
    }

    /// It fails if learning has diverged.
    pub fn policy(&self, parameters: &[f32]) -> Result<Policy> {
        Ok(Network::Mlp(Mlp::new(self.0.widths.clone(), parameters.into())?).into())
    }

    /// For each row, the first of its best actions, and that one's value.
    pub fn best(&self, simd: Level, parameters: &[f32], inputs: &Rows) -> Vec<(usize, f32)> {
        let block = |inputs: &Vec<Column>| {
            let values = self.0.forward(simd, parameters, inputs).pop().unwrap_or_default();
            let mut best = values[0].map(|value| (0, value));
            for (action, values) in values.iter().enumerate().skip(1) {
                for (best, &value) in best.iter_mut().zip(values) {
                    *best = if value > best.1 { (action, value) } else { *best };
                }
            }
            best
        };
        inputs.0.par_iter().map(block).collect::<Vec<_>>().into_flattened()
    }

    /// The way to move the parameters so that the squared error falls.
    pub fn gradient(
        &self,
        simd: Level,
        parameters: &[f32],
        inputs: &Rows,
        targets: &Targets,
    ) -> Vec<f32> {
        let block = |(inputs, targets): (&Vec<Column>, &Vec<[Column; 2]>)| {
            let activations = self.0.forward(simd, parameters, inputs);
            let errors = activations[activations.len() - 1].iter().zip(targets).map(
                |(values, [shares, targets])| {
                    std::array::from_fn(|sample| targets[sample] - shares[sample] * values[sample])
                },
            );
            backprop::gradient(&self.0, simd, parameters, (inputs, &activations), errors.collect())
        };
        // A huge batch is summed a few blocks at a time, so that its gradients are never all in memory.
        let group =
            |(inputs, targets): (&[_], &[_])| backprop::sum(inputs.iter().zip(targets).map(block));
        let size = inputs.0.len().div_ceil(64).max(1);
        let groups: Vec<_> =
            inputs.0.par_chunks(size).zip(targets.0.par_chunks(size)).map(group).collect();
        if groups.is_empty() { vec![0.0; parameters.len()] } else { backprop::sum(groups) }
    }
}
