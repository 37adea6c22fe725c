//! The rules that users can set, and the spaces that follow from them.

use serde::{Deserialize, Serialize};

use super::bits::BitObservation;
use super::board::Board;
use super::floats::FloatObservation;
use super::game::Variant;
use crate::env::{Actions, Encoding, EndingSpec, Observations, Spec, Symmetry, Topology};
use crate::error::{Error, Result};
use crate::worlds::snake::Death;

/// There is no tick limit, since every game starves or wins.
const ENDINGS: [EndingSpec; 4] = {
    let [wall, itself, starved, timeout] = Death::ENDINGS;
    [wall, itself, starved, EndingSpec { can_happen: false, ..timeout }]
};

/// The settable rules of the grid. What is `None` follows the algorithm, or the model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GridRules {
    /// 64 or 14, which picks the [`Variant`].
    pub inputs: Option<usize>,
    /// Columns.
    pub width: Option<u32>,
    /// Rows.
    pub height: Option<u32>,
}

impl GridRules {
    pub(super) fn variant(self) -> Result<Variant> {
        match self.inputs {
            None | Some(FloatObservation::LEN) => Ok(Variant::Floats),
            Some(BitObservation::LEN) => Ok(Variant::Bits),
            Some(other) => {
                Err(Error::Invalid(format!("`grid.inputs` is {other}, but must be 64 or 14")))
            }
        }
    }

    pub(super) fn board(self) -> Result<Board> {
        let usual = self.variant()?.board();
        Board::new(
            self.width.unwrap_or(usual.width() as u32),
            self.height.unwrap_or(usual.height() as u32),
        )
    }
}

impl Variant {
    /// Its spaces.
    pub fn spec(self) -> Spec {
        let floats = Observations {
            len: FloatObservation::LEN,
            groups: &FloatObservation::GROUPS,
            encoding: Encoding::Floats,
        };
        let (observations, actions): (_, &[_]) = match self {
            Self::Floats => (floats, &["up", "right", "down", "left"]),
            Self::Bits => (BitObservation::KIND, &["straight", "right", "left"]),
        };
        let quarter_turn = Symmetry { order: 4, input: FloatObservation::turned };
        Spec {
            observations,
            bounds: [if self == Self::Floats { -1.0 } else { 0.0 }, 1.0],
            unit: "apples",
            can_win: true,
            ticks_per_second: 10,
            counts_turning: true,
            topology: Topology::of(if self == Self::Floats { &[] } else { &[16] }),
            symmetry: (self == Self::Floats).then_some(quarter_turn),
            ..Spec::new(observations.len, Actions::Discrete(actions), &ENDINGS)
        }
    }
}
