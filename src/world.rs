//! The worlds, each with its rules.

use std::fmt;

use crate::arena::Rules;
use crate::grid::Board;

/// Where snakes play.
#[derive(Clone, Debug, PartialEq)]
pub enum World {
    /// The continuous [arena](crate::arena).
    Arena(Rules),
    /// The classic [grid](crate::grid).
    Grid(Board),
}

impl World {
    /// What a result counts.
    pub fn food(&self) -> &'static str {
        match self {
            Self::Arena(_) => "nibbles",
            Self::Grid(_) => "apples",
        }
    }
}

/// Its rules: those that differ from the defaults, or its board.
impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rules = match self {
            Self::Arena(rules) if *rules == Rules::default() => return write!(f, "the defaults"),
            Self::Arena(rules) => rules,
            Self::Grid(board) => return write!(f, "a board of {board}"),
        };
        let [ours, usual] =
            [rules, &Rules::default()].map(|rules| toml::to_string(rules).unwrap_or_default());
        let changed = ours.lines().zip(usual.lines()).filter(|(ours, usual)| ours != usual);
        write!(f, "{}", changed.map(|(ours, _)| ours).collect::<Vec<_>>().join(", "))
    }
}
