//! The rules that users can set.

use serde::{Deserialize, Serialize};

use super::field::LEVELS;
use super::game::{Balance, MAX_DEFENDERS};
use crate::error::{Error, Result, check_range};

const MAX_GENERATIONS: u32 = 1000;

/// A balance of the defenders' count, speed and generations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Difficulty {
    /// Slow defenders, nearly all of which kill at a touch from the second level on.
    Original,
    /// Fewer and faster ones, with fewer traits, which a mark alerts.
    Hard,
}

/// The settable rules of the virus game. What is `None` follows the difficulty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VirusRules {
    /// The defaults of the next four.
    pub difficulty: Difficulty,
    /// How many defenders the marrows make.
    pub defenders: Option<u32>,
    /// The share of the gap to its waypoint that a defender covers in a tick.
    pub speed: Option<f64>,
    /// What that is multiplied by while any virus is marked.
    pub alert: Option<f64>,
    /// The generations that the defenders' traits have been bred for, in each level.
    pub generations: Option<[u32; LEVELS]>,
    /// Whether the player may mutate.
    pub mutate: bool,
    /// Whether the player may use the disguise.
    pub disguise: bool,
}

impl Default for VirusRules {
    fn default() -> Self {
        Self::of(Difficulty::Hard)
    }
}

impl VirusRules {
    /// A difficulty, with nothing changed.
    pub fn of(difficulty: Difficulty) -> Self {
        Self {
            difficulty,
            defenders: None,
            speed: None,
            alert: None,
            generations: None,
            mutate: true,
            disguise: true,
        }
    }

    pub(super) fn balance(&self) -> Result<Balance> {
        let (defenders, speed, alert, generations) = match self.difficulty {
            Difficulty::Original => (15, 0.002, 1.0, [1, 10, 25, 50]),
            Difficulty::Hard => (8, 0.005, 4.0, [0, 1, 2, 4]),
        };
        let balance = Balance {
            defenders: self.defenders.unwrap_or(defenders),
            speed: self.speed.unwrap_or(speed),
            alert: self.alert.unwrap_or(alert),
            generations: self.generations.unwrap_or(generations),
            skills: [self.mutate, self.disguise],
        };
        check_range("virus.defenders", balance.defenders, 0..=MAX_DEFENDERS)?;
        check_range("virus.speed", balance.speed, 0.0..=0.1)?;
        check_range("virus.alert", balance.alert, 1.0..=10.0)?;
        if !balance.generations.is_sorted() {
            return Err(Error::Invalid(
                "`virus.generations` are totals, so none can be below the one before".into(),
            ));
        }
        check_range("virus.generations", balance.generations[LEVELS - 1], 0..=MAX_GENERATIONS)?;
        Ok(balance)
    }
}
