//! What users can set about PPO.

use serde::{Deserialize, Serialize};

use crate::error::{Result, check_range};
use crate::learn::schedule;

/// The settings of [`Algorithm::Ppo`](crate::learn::Algorithm::Ppo).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PpoSettings {
    /// The first steps' size, in units of a byte.
    pub learning_rate: f64,
    /// The learning rate is divided by √(1 + rounds ÷ this).
    pub decay_rounds: f64,
    /// The σ of the action noise, in units of a byte.
    pub sigma: f64,
    /// The ticks that the noise is held for: one decision.
    pub decision_ticks: u32,
    /// What a reward is worth one decision sooner. A nibble's is 1.
    pub discount: f64,
    /// λ: how far credit follows what really happened, and not the critic's forecast.
    pub trace: f64,
    /// The reward lost by hitting a wall or itself.
    pub crash_penalty: f64,
    /// The reward lost by starving.
    pub starving_penalty: f64,
}

impl Default for PpoSettings {
    fn default() -> Self {
        Self {
            learning_rate: 0.3,
            decay_rounds: 30.0,
            sigma: 6.0,
            decision_ticks: 48,
            discount: 0.995,
            trace: 0.8,
            crash_penalty: 10.0,
            starving_penalty: 6.0,
        }
    }
}

impl PpoSettings {
    pub(crate) fn validate(&self) -> Result<()> {
        check_range("ppo.learning_rate", self.learning_rate, 0.0..=2.0)?;
        check_range("ppo.decay_rounds", self.decay_rounds, schedule::DECAY_RANGE)?;
        check_range("ppo.sigma", self.sigma, 1.0..=32.0)?;
        check_range("ppo.decision_ticks", self.decision_ticks, 1..=1024)?;
        check_range("ppo.discount", self.discount, 0.0..=1.0)?;
        check_range("ppo.trace", self.trace, 0.0..=1.0)?;
        check_range("ppo.crash_penalty", self.crash_penalty, 0.0..=1000.0)?;
        check_range("ppo.starving_penalty", self.starving_penalty, 0.0..=1000.0)
    }
}
