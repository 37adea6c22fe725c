//! Whom the player fights.

use serde::{Deserialize, Serialize};
use strum::VariantNames;

use super::duel::Player;
use super::interface::Controls;
use super::robots::Robot;
use crate::error::{Error, Result, check_range};
use crate::policy::{Actor, Network, Policy};
use crate::world::EmbeddedModel;

const MAX_OPPONENTS: usize = 64;

/// One opponent, as the rules hold it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Opponent {
    /// A sample robot's name, in lower case.
    Robot(String),
    /// A trained tank.
    Model(EmbeddedModel),
}

/// One opponent, or some that are played in turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a robot's name, a model, or a list of those")]
#[expect(missing_docs, reason = "their names say it")]
pub enum Opponents {
    List(Vec<Opponent>),
    One(Opponent),
}

/// An opponent that is ready to fight.
pub struct Rival {
    pub name: String,
    pub player: Player,
}

impl Opponents {
    pub(super) fn every_robot() -> Self {
        Self::List(Robot::VARIANTS.iter().map(|&name| Opponent::Robot(name.into())).collect())
    }

    pub(super) fn rivals(&self) -> Result<Vec<Rival>> {
        let all = match self {
            Self::List(all) => all,
            Self::One(one) => std::slice::from_ref(one),
        };
        check_range("tank.opponent's length", all.len(), 1..=MAX_OPPONENTS)?;
        all.iter().map(Opponent::rival).collect()
    }
}

impl Opponent {
    fn rival(&self) -> Result<Rival> {
        let (name, player) = match self {
            Self::Robot(name) => (name, robot(name).map(Player::Robot)),
            Self::Model(model) => {
                (&model.name, model.policy().and_then(|policy| of_model(&policy)))
            }
        };
        let explain = |problem| Error::Invalid(format!("`tank.opponent` has `{name}`: {problem}"));
        Ok(Rival { name: name.clone(), player: player.map_err(explain)? })
    }
}

pub fn robot(name: &str) -> Result<Robot> {
    name.parse().map_err(|_| {
        Error::Invalid(format!("expected a model, or one of {}", Robot::VARIANTS.join(", ")))
    })
}

/// It has whichever controls it fits.
fn of_model(policy: &Policy) -> Result<Player> {
    if let Network::Onnx(_) = policy.network() {
        let problem = "a model from elsewhere may round otherwise on another CPU, so it can play, but not be played against";
        return Err(Error::Invalid(problem.into()));
    }
    let fitted = Controls::ALL.into_iter().find_map(|controls| {
        Some(Player::Policy(controls, Some(Actor::new(policy, &controls.spec()).ok()?)))
    });
    fitted.ok_or_else(|| Error::Invalid("expected a model of a tank".into()))
}
