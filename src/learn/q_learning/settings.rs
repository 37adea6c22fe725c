//! What users can set about Q-learning.

use serde::{Deserialize, Serialize};

use crate::error::{Result, check_range};

/// The settings of [`Algorithm::QLearning`](crate::learn::Algorithm::QLearning).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct QLearningSettings {
    /// α: the share of the way that a value moves to its target.
    pub learning_rate: f64,
    /// γ: what a reward is worth one move sooner.
    pub discount: f64,
    /// λ: how far a target trusts the rewards that really followed, and not the table. Zero is one-step Q-learning.
    pub lambda: f64,
    /// An action's chance goes as `exp(value / temperature)`.
    pub temperature: f64,
    /// The reward lost by a loss, or by a move that dooms the episode.
    pub death_penalty: f64,
    /// Whether it learns from the move that ends an episode.
    pub last_move: bool,
}

impl Default for QLearningSettings {
    fn default() -> Self {
        Self {
            learning_rate: 0.01,

            discount: 0.99,
            lambda: 0.99,
            temperature: 0.2,
            death_penalty: 0.0,
            last_move: true,
        }
    }
}

impl QLearningSettings {
    pub(crate) fn validate(&self) -> Result<()> {
        check_range("q-learning.learning_rate", self.learning_rate, 0.0..=1.0)?;

        check_range("q-learning.discount", self.discount, 0.0..=1.0)?;
        check_range("q-learning.lambda", self.lambda, 0.0..=1.0)?;
        check_range("q-learning.temperature", self.temperature, 0.0..=1e6)?;
        check_range("q-learning.death_penalty", self.death_penalty, 0.0..=10_000.0)
    }
}
