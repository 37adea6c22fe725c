//! Running a policy.

use std::sync::atomic::{AtomicU8, Ordering};

use fearless_simd::Level;
use rand::SeedableRng;
use rand_xoshiro::SplitMix64;

use super::byte_network::pair_to_action;
use super::mlp::PackedMlp;
use super::network::{Network, Policy, PolicyKind};
use super::table::{boltzmann, first_maximum};
use crate::env::{Actions, Observations, Spec};
use crate::error::{Error, Result};

/// A policy at play in one world, with the scratch space that it needs.
///
/// A network of bytes is run in floats, as its ONNX export is. A world with kernels of its own may round otherwise.
#[derive(Clone)]
pub struct Actor {
    policy: Policy,
    simd: Level,
    observations: Observations,
    actions: Actions,
    activations: [Vec<f32>; 2],
    outputs: Vec<f32>,
    /// The observation of a state.
    state: Vec<f32>,
    rng: SplitMix64,
}

impl Actor {
    /// Fails unless the policy fits the world's spaces.
    pub fn new(policy: &Policy, spec: &Spec) -> Result<Self> {
        Self::with_simd(policy, spec, Level::new())
    }

    pub(crate) fn with_simd(policy: &Policy, spec: &Spec, simd: Level) -> Result<Self> {
        policy.check(spec)?;
        let (Spec { observations, actions, .. }, rng) = (*spec, SplitMix64::seed_from_u64(0));
        let (activations, outputs, state) = Default::default();
        Ok(Self {
            policy: policy.clone(),
            simd,
            observations,
            actions,
            activations,
            outputs,
            state,
            rng,
        })
    }

    /// Whose it is.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Restarts the chance of a [random](Policy::is_random) policy. An evaluation gives it each episode's seed.
    #[inline]
    pub fn reseed(&mut self, seed: u64) {
        // A world may start the same generator from the seed itself.
        self.rng = SplitMix64::seed_from_u64(!seed);
    }

    /// Writes an action for each of some observations.
    pub fn act(&mut self, observations: &[f32], actions: &mut [f32]) -> Result<()> {
        self.outputs(observations)?;
        let Self { policy, actions: kind, outputs, activations: [totals, _], rng, .. } = self;
        let temperature = policy.as_table().map_or(0.0, |table| table.temperature());
        if actions.len() * kind.names().len() != outputs.len() * kind.width() {
            return Err(Error::Invalid("expected room for one action for each observation".into()));
        }
        match kind {
            Actions::Discrete(names) => {
                for (action, scores) in actions.iter_mut().zip(outputs.chunks_exact(names.len())) {
                    *action = boltzmann(scores, temperature, rng, totals) as f32;
                }
            }
            Actions::Continuous(_) => {
                for (action, &output) in actions.iter_mut().zip(&*outputs) {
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
        let Some(table) = self.policy.as_table() else {
            return self.outputs(observation).map(first_maximum);
        };
        let values = table.row(table.state_of(observation));
        Ok(boltzmann(values, table.temperature(), &mut self.rng, &mut self.outputs))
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
        let mut observation = std::mem::take(&mut self.state);
        observation.resize(self.observations.len, 0.0);
        self.observations.write_state(state, &mut observation);
        let choice = self.choose(&observation)?;
        self.state = observation;
        if self.policy.kind() == PolicyKind::Floats {
            let unknown =
                || (0..self.observations.states().unwrap_or(0)).map(|_| AtomicU8::new(0)).collect();
            if let Some(known) = self.policy.0.choices.get_or_init(unknown).get(state as usize) {
                known.store(choice as u8 + 1, Ordering::Relaxed);
            }
        }
        Ok(choice)
    }

    /// The network's outputs for each of some observations: a score for each discrete action, or each continuous one.
    #[inline]
    pub fn outputs(&mut self, observations: &[f32]) -> Result<&[f32]> {
        let Self {
            policy,
            simd,
            activations,
            outputs,
            observations: Observations { len: inputs, .. },
            ..
        } = self;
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
            Network::Bytes(network) if network.shape().memory > 0 => {
                return Err(Error::Invalid(
                    "a network with memory plays only in a world of its own topology".into(),
                ));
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
            Network::Table(table) => {
                rows.for_each(|row| outputs.extend(table.row(table.state_of(row))))
            }
            Network::Script(name) => {
                return Err(Error::Invalid(format!(
                    "`{name}` is a scripted player, which reads its world, and not observations"
                )));
            }
            Network::Onnx(model) => model.run(observations, widths, outputs).map_err(|found| {
                Error::Invalid(format!("expected a model that runs, found {found}"))
            })?,
        }
        Ok(outputs)
    }
}
