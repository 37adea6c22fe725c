//! What users can set about DQN.

use serde::{Deserialize, Serialize};

use crate::error::{Result, check_range};

/// The settings of [`Algorithm::Dqn`](crate::learn::Algorithm::Dqn).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DqnSettings {
    /// Neurons in the hidden layer.
    pub hidden: usize,
    /// Adam's rate.
    pub learning_rate: f64,
    /// The rounds in an attempt, after which the network and ε start afresh.
    pub attempt_rounds: u64,
    /// γ: what a reward is worth one move sooner.
    pub discount: f64,
    /// The reward lost by a loss, or by a move that dooms the episode. A point of the result is worth 10.
    pub death_penalty: f64,
    /// The moves that are remembered, and at least a cycle's.
    pub replay: usize,
    /// How many of them are drawn for each step.
    pub batch: usize,
    /// The share of the way that the target network moves after each step.
    pub target_rate: f64,
    /// ε, the chance of a random move, halves in each round until it reaches this.
    pub min_epsilon: f64,
}

impl Default for DqnSettings {
    fn default() -> Self {
        Self {
            hidden: 512,
            learning_rate: 0.003,
            attempt_rounds: 14,
            discount: 0.9,
            death_penalty: 100.0,
            replay: 100_000,
            batch: 8192,
            target_rate: 0.1,
            min_epsilon: 0.001,
        }
    }
}

impl DqnSettings {
    pub(crate) fn validate(&self) -> Result<()> {
        check_range("dqn.hidden", self.hidden, 1..=4096)?;
        check_range("dqn.learning_rate", self.learning_rate, 0.0..=1.0)?;
        check_range("dqn.attempt_rounds", self.attempt_rounds, 1..=1_000_000_000)?;
        check_range("dqn.discount", self.discount, 0.0..=1.0)?;
        check_range("dqn.death_penalty", self.death_penalty, 0.0..=10_000.0)?;
        check_range("dqn.replay", self.replay, 1..=100_000_000)?;
        check_range("dqn.batch", self.batch, 1..=1 << 20)?;
        check_range("dqn.target_rate", self.target_rate, 0.0..=1.0)?;
        check_range("dqn.min_epsilon", self.min_epsilon, 0.0..=1.0)
    }
}
