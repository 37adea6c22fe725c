//! Kingma and Ba's optimiser, which turns noisy gradients into steps of about unit size.

use serde::{Deserialize, Serialize};

/// How much of the second moment survives a step.
const BETA_2: f32 = 0.999;
const EPSILON: f32 = 1e-6;

#[derive(Serialize, Deserialize)]
pub struct Adam {
    /// How much of the first moment survives a step.
    beta_1: f32,
    /// Running means of each gradient, and of its square.
    moments: Vec<[f32; 2]>,
    /// 1 − βᵗ, for each moment, which undoes its start from zero.
    bias_corrections: [f32; 2],
}

impl Adam {
    pub fn new(parameters: usize, beta_1: f32) -> Self {
        Self { beta_1, moments: vec![[0.0; 2]; parameters], bias_corrections: [0.0; 2] }
    }

    pub fn parameters(&self) -> usize {
        self.moments.len()
    }

    /// Takes in a gradient, and yields each parameter's step up it.
    pub fn steps(&mut self, gradient: &[f32]) -> impl Iterator<Item = f32> {
        let beta_1 = self.beta_1;
        let update = move |[moment_1, moment_2]: [f32; 2], value: f32| {
            [
                value + beta_1 * (moment_1 - value),
                value * value + BETA_2 * (moment_2 - value * value),
            ]
        };
        self.bias_corrections = update(self.bias_corrections, 1.0);
        let corrections = self.bias_corrections;
        self.moments.iter_mut().zip(gradient).map(move |(moments, &value)| {
            *moments = update(*moments, value);
            moments[0] / corrections[0] / ((moments[1] / corrections[1]).sqrt() + EPSILON)
        })
    }

    /// Moves some parameters up a gradient.
    pub fn climb(&mut self, parameters: &mut [f32], gradient: &[f32], rate: f32) {
        parameters
            .iter_mut()
            .zip(self.steps(gradient))
            .for_each(|(parameter, step)| *parameter += rate * step);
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
