//! Running a policy.

use std::sync::atomic::{AtomicU8, Ordering};

use fearless_simd::Level;

use super::byte_network::pair_to_action;
use super::mlp::PackedMlp;
use super::network::{Network, Policy, PolicyKind};
use crate::env::{Actions, Observations, Spec};
use crate::error::{Error, Result};

/// A policy at play in one world, with the scratch space that it needs.
///
/// A network of bytes is run in floats, as its ONNX export is. A world with kernels of its own may round otherwise.
pub struct Actor {
    policy: Policy,
    simd: Level,
    inputs: usize,
    actions: Actions,
    activations: [Vec<f32>; 2],
    outputs: Vec<f32>,
}

impl Actor {
    /// Fails unless the policy fits the world's spaces.
    pub fn new(policy: &Policy, spec: &Spec) -> Result<Self> {
        Self::with_simd(policy, spec, Level::new())
    }

    pub(crate) fn with_simd(policy: &Policy, spec: &Spec, simd: Level) -> Result<Self> {
        policy.check(spec)?;
        let (inputs, actions) = (spec.observations.len, spec.actions);
        let (activations, outputs) = Default::default();
        Ok(Self { policy: policy.clone(), simd, inputs, actions, activations, outputs })
    }

    /// Whose it is.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Writes an action for each of some observations.
    pub fn act(&mut self, observations: &[f32], actions: &mut [f32]) -> Result<()> {
        let kind = self.actions;
        let outputs = self.outputs(observations)?;
        if actions.len() * kind.names().len() != outputs.len() * kind.width() {
            return Err(Error::Invalid("expected room for one action for each observation".into()));
        }
        match kind {
            Actions::Discrete(names) => {
                for (action, scores) in actions.iter_mut().zip(outputs.chunks_exact(names.len())) {
                    *action = first_maximum(scores) as f32;
                }
            }
            Actions::Continuous(_) => {
                for (action, &output) in actions.iter_mut().zip(outputs) {
                    // Weights that are huge, but finite, can sum to no number.
                    *action = if output.is_nan() { 0.0 } else { output.clamp(-1.0, 1.0) };
                }
            }
        }
        Ok(())
    }

    /// The discrete action that it picks for one observation.
    #[inline]
    pub fn choose(&mut self, observation: &[f32]) -> Result<usize> {
        self.outputs(observation).map(first_maximum)
    }

    /// The same for one of a world's few [states](Observations::states). A costly network is asked
    /// about each only once.
    #[inline]
    pub fn choose_in(&mut self, state: u32) -> Result<usize> {
        let known = self.policy.0.choices.get().and_then(|choices| choices.get(state as usize));
        match known.map_or(0, |choice| choice.load(Ordering::Relaxed)) {
            0 => self.work_out(state),
            choice => Ok(usize::from(choice - 1)),
        }
    }

    fn work_out(&mut self, state: u32) -> Result<usize> {
        let mut observation = [0.0; u32::BITS as usize];
        let observation = &mut observation[..self.inputs];
        Observations::write_state(state, observation);
        let choice = self.choose(observation)?;
        if self.policy.kind() == PolicyKind::Floats {
            let unknown = || (0..1 << self.inputs).map(|_| AtomicU8::new(0)).collect();
            if let Some(known) = self.policy.0.choices.get_or_init(unknown).get(state as usize) {
                known.store(choice as u8 + 1, Ordering::Relaxed);
            }
        }
        Ok(choice)
    }

    /// The network's outputs for each of some observations: a score for each discrete action, or each continuous one.
    #[inline]
    pub fn outputs(&mut self, observations: &[f32]) -> Result<&[f32]> {
        let Self { policy, simd, inputs, activations, outputs, .. } = self;
        let (rows, widths) =
            (observations.chunks_exact(*inputs), [*inputs, self.actions.names().len()]);
        if !rows.remainder().is_empty() {
            return Err(Error::Invalid(format!("expected observations of {inputs} floats each")));
        }
        outputs.clear();
        match policy.network() {
            Network::Neat(network) => {
                rows.for_each(|row| network.forward(*simd, row, &mut activations[0], outputs));
            }
            Network::Mlp(mlp) => {
                let packed = policy.0.packed.get_or_init(|| PackedMlp::new(mlp));
                rows.for_each(|row| outputs.extend(packed.forward(*simd, row, activations)));
            }
            Network::Bytes(network) => {
                let packed = policy.0.packed.get_or_init(|| PackedMlp::new(&network.to_mlp()));
                for row in rows {
                    let sums = packed.forward(*simd, row, activations);
                    match network.shape().is_paired {
                        true => {
                            outputs.extend(sums.as_chunks().0.iter().copied().map(pair_to_action))
                        }
                        false => outputs.extend(sums),
                    }
                }
            }
            Network::Onnx(model) => model.run(observations, widths, outputs).map_err(|found| {
                Error::Invalid(format!("expected a model that runs, found {found}"))
            })?,
        }
        Ok(outputs)
    }
}

/// The index of the output that wins.
#[inline]
pub(crate) fn first_maximum(outputs: &[f32]) -> usize {
    let ranked = outputs.iter().copied().enumerate();
    ranked.reduce(|best, next| if next.1 > best.1 { next } else { best }).map_or(0, |best| best.0)
}
