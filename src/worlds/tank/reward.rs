//! What a turn is worth to a learner that steps.

use serde::{Deserialize, Serialize};

use super::battle::Battle;
use super::bullet::refund;
use super::event::Event;
use super::physics::wall_damage;

const RAM_PENALTY: f64 = 6.0;

/// What a step's reward counts. The result is Robocode's score in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reward {
    /// What it adds to the score.
    Score,
    /// The article's, for hits, rams and walls. That reads the speed after a crash, so a wall earns 1.
    Article,
    /// The same, but a wall costs what it does in energy.
    ArticleMended,
    /// The same, and 1 more for each touch. A gentle one costs no energy, and would serve as a brake.
    ArticleStrict,
}

impl Reward {
    /// The function from a battle, one turn after this one, to side 0's reward.
    pub(super) fn measure(self, before: &Battle) -> impl Fn(&Battle) -> f64 + use<> {
        let (score, speed) = (before.scores[0].total(), before.tanks[0].speed);
        let of_event = move |event: &Event| match *event {
            Event::Hit { power, .. } => refund(power),
            Event::Shot { power, .. } => -(4.0 * power + 2.0 * (power - 1.0)),
            Event::Ram { .. } => -RAM_PENALTY,
            Event::Wall { .. } if self == Self::Article => 1.0,
            Event::Wall { .. } => -wall_damage(speed) - f64::from(self == Self::ArticleStrict),
            _ => 0.0,
        };
        move |after| match self {
            Self::Score => after.scores[0].total() - score,

            _ => after.tanks[0].events.iter().map(of_event).sum(),
        }
    }
}
