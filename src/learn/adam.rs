//! Kingma and Ba's optimiser, which turns noisy gradients into steps of about unit size.

use serde::{Deserialize, Serialize};

/// How much of the running mean of squares survives a step.
const SQUARES_KEPT: f32 = 0.999;

#[derive(Serialize, Deserialize)]
pub struct Adam {
    momentum: f32,
    /// Running means of each gradient, and of its square.
    means: Vec<[f32; 2]>,
    /// The same means of a constant 1, which undo their start from zero.
    weights: [f32; 2],
}

impl Adam {
    pub fn new(parameters: usize, momentum: f32) -> Self {
        Self { momentum, means: vec![[0.0; 2]; parameters], weights: [0.0; 2] }
    }

    pub fn parameters(&self) -> usize {
        self.means.len()
    }

    /// Takes in a gradient, and yields each parameter's step up it.
    pub fn steps(&mut self, gradient: &[f32]) -> impl Iterator<Item = f32> {
        let momentum = self.momentum;
        let update = move |[mean, square]: [f32; 2], value: f32| {
            [
                value + momentum * (mean - value),
                value * value + SQUARES_KEPT * (square - value * value),
            ]
        };
        self.weights = update(self.weights, 1.0);
        let weights = self.weights;
        self.means.iter_mut().zip(gradient).map(move |(means, &value)| {
            *means = update(*means, value);
            means[0] / weights[0] / ((means[1] / weights[1]).sqrt() + 1e-6)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_gradient_of_any_size_gives_unit_steps_from_the_start() {
        let mut adam = Adam::new(3, 0.9);
        for _ in 0..50 {
            let steps = adam.steps(&[1000.0, -0.01, 0.0]).map(|step| (step * 100.0).round());
            assert_eq!(steps.collect::<Vec<_>>(), [100.0, -100.0, 0.0]);
        }
    }
}
