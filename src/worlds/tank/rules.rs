//! The rules that users can set, and the spaces that follow from them.

use glam::DVec2;
use serde::{Deserialize, Serialize};
use strum::VariantNames;

use super::duel::ENDINGS;
use super::interface::Controls;
use super::opponent::Opponents;
use super::physics::Field;
use super::reward::Reward;
use super::robots::Robot;
use super::{article, full};
use crate::env::{Actions, Encoding, Observations, Spec};
use crate::error::{Result, check_range};

/// The settable rules of a duel. What is `None` follows the algorithm, or the model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TankRules {
    /// The field's width, in pixels.
    pub width: u32,
    /// Its height.
    pub height: u32,
    /// The heat that a gun loses in a turn.
    pub cooling: f64,
    /// Whom the player fights.
    pub opponent: Option<Opponents>,
    /// What a policy sees and does.
    pub controls: Option<Controls>,
    /// What a step's reward counts.
    pub reward: Option<Reward>,
}

impl Default for TankRules {
    fn default() -> Self {
        Self { width: 800, height: 600, cooling: 0.1, opponent: None, controls: None, reward: None }
    }
}

impl TankRules {
    /// The ranges are Robocode's.
    pub(super) fn field(&self) -> Result<Field> {
        check_range("tank.width", self.width, 400..=5000)?;
        check_range("tank.height", self.height, 400..=5000)?;
        check_range("tank.cooling", self.cooling, 0.1..=0.7)?;
        Ok(Field { size: DVec2::new(self.width.into(), self.height.into()), cooling: self.cooling })
    }
}

impl Controls {
    /// Its spaces.
    pub fn spec(self) -> Spec {
        let (len, groups, encoding, actions): (_, &[_], _, &[_]) = match self {
            Self::Article => {
                (article::INPUTS, &article::GROUPS, Encoding::OneHot, &article::ACTIONS)
            }
            Self::Full => (full::INPUTS, &full::GROUPS, Encoding::Floats, &full::ACTIONS),
        };
        Spec {
            observations: Observations { len, groups, encoding },
            bounds: if self == Self::Full { full::BOUNDS } else { [0.0, 1.0] },
            can_win: true,
            win_bonus: 100.0,
            scripts: Robot::VARIANTS,
            ..Spec::new(len, Actions::Discrete(actions), &ENDINGS)
        }
    }
}
