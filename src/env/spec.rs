//! What a policy or a learner needs to know of a world.

use std::fmt;

use super::observations::{Encoding, Observations};
use super::outcome::{Ending, EndingSpec};
use super::topology::Topology;
use super::words::{Figure, counted};
use crate::error::{Error, Result, check_range};

/// What a player can do in a step, by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actions {
    /// One of these, given as its index. A policy scores each, and the first maximum wins.
    Discrete(&'static [&'static str]),
    /// A value for each of these, which is clamped to −1..1.
    Continuous(&'static [&'static str]),
}

impl Actions {
    /// One for each of a policy's outputs.
    pub fn names(self) -> &'static [&'static str] {
        let (Self::Discrete(names) | Self::Continuous(names)) = self;
        names
    }

    /// The floats that make up one action.
    pub fn width(self) -> usize {
        match self {
            Self::Discrete(_) => 1,
            Self::Continuous(names) => names.len(),
        }
    }

    /// Refuses the first of some environments' actions that is not one of these.
    pub(crate) fn check(self, actions: &[f32]) -> Result<()> {
        let is_bad = |action: f32| match self {
            Self::Discrete(names) => {
                action != f32::from(action as u8) || action >= names.len() as f32
            }
            Self::Continuous(_) => action.is_nan(),
        };
        // A search that stops early would not vectorise.
        if !actions.iter().fold(false, |any, &action| any | is_bad(action)) {
            return Ok(());
        }
        let place = actions.iter().take_while(|&&action| !is_bad(action)).count();
        let expected = match self {
            Self::Discrete(names) => format!("a whole number below {}", names.len()),
            Self::Continuous(_) => "a number".into(),
        };
        let (index, found) = (place / self.width(), actions[place]);
        Err(Error::Invalid(format!(
            "expected {expected} as the action of environment {index}, found {found}"
        )))
    }
}

/// A turn or a reflection that leaves a world's rules as they are. It takes each discrete action to
/// the next, or reverses a single continuous one.
#[derive(Clone, Copy, Debug)]
pub struct Symmetry {
    /// How many times it takes to get back. It is even.
    pub order: usize,
    /// The input that takes over an input's part, and whether with the opposite sign.
    pub input: fn(usize) -> (usize, bool),
}

/// A world's spaces, and how its episodes end.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    /// What a player is told.
    pub observations: Observations,
    /// The least and the most that any input can be.
    pub bounds: [f32; 2],
    /// What it can do.
    pub actions: Actions,
    /// What a result counts, in the plural.
    pub unit: &'static str,
    /// The ways to end, but for a win.
    pub endings: &'static [EndingSpec],
    /// Whether an episode can end in [`Ending::WIN`].
    pub can_win: bool,
    /// What a win counts for in a champion test by default, on top of its result.
    pub win_bonus: f64,
    /// How many opponents it has. An episode's is its seed modulo this.
    pub opponents: usize,
    /// The names of its scripted players, which only its own evaluator can play.
    pub scripts: &'static [&'static str],
    /// In real time.
    pub ticks_per_second: u32,
    /// How many of those pass between two actions.
    pub ticks_per_step: u32,
    /// Whether its outcomes count [turning](super::Outcome::turning).
    pub counts_turning: bool,
    /// That of the networks of bytes that are bred for it. Any extra inputs are the last of its observations.
    pub topology: Topology,
    /// What symmetric breeding follows.
    pub symmetry: Option<Symmetry>,
    /// How many environments it takes to step a batch at full speed.
    pub lanes: usize,
    /// The score that a fitness stands for, where a mutation rate falls with it.
    pub score: fn(f64) -> f64,
}

impl Spec {
    /// The spec of a world with these spaces and endings. The other fields have plain defaults.
    pub fn new(inputs: usize, actions: Actions, endings: &'static [EndingSpec]) -> Self {
        Self {
            observations: Observations { len: inputs, groups: &[], encoding: Encoding::Floats },
            bounds: [f32::NEG_INFINITY, f32::INFINITY],
            actions,
            unit: "points",
            endings,
            can_win: false,
            win_bonus: 0.0,
            opponents: 1,
            scripts: &[],
            ticks_per_second: 30,
            ticks_per_step: 1,
            counts_turning: false,
            topology: Topology::of(&[16]),
            symmetry: None,
            lanes: 1,
            score: |fitness| fitness,
        }
    }

    /// A policy's inputs and outputs.
    pub fn widths(&self) -> [usize; 2] {
        [self.observations.len, self.actions.names().len()]
    }

    /// Its symmetry, if its networks of bytes can keep to that.
    pub fn byte_symmetry(&self) -> Option<Symmetry> {
        let (hidden, memory) = (self.topology.hidden(), self.topology.memory());
        self.symmetry.filter(|symmetry| {
            memory == 0 && hidden.iter().all(|width| width.is_multiple_of(symmetry.order))
        })
    }

    /// Which of its opponents an episode has.
    pub fn opponent_of(&self, seed: u64) -> usize {
        (seed % self.opponents as u64) as usize
    }

    /// A seed near this one, for the episode whose opponent is next in turn after so many.
    pub fn seed_in_turn(&self, seed: u64, turn: u64) -> u64 {
        let opponents = self.opponents as u64;
        (seed - seed % opponents).wrapping_add(turn % opponents)
    }

    /// `None` for a win.
    pub fn ending(&self, ending: Ending) -> Option<&'static EndingSpec> {
        self.endings.get(ending.index()?)
    }

    /// What happened, to follow "it".
    pub fn phrase(&self, ending: Ending) -> &'static str {
        self.ending(ending).map_or("won", |ending| ending.phrase)
    }

    /// An ending's name in files: its world's, or `win`.
    pub fn ending_name(&self, ending: Ending) -> &'static str {
        self.ending(ending).map_or("win", |ending| ending.name)
    }

    /// A result with its unit, as in `3 nibbles`.
    pub fn amount(&self, result: f64) -> String {
        counted(Figure(result), self.unit)
    }

    /// Whether an ending is a time limit.
    pub fn is_truncation(&self, ending: Ending) -> bool {
        self.ending(ending).is_some_and(|ending| ending.is_truncation)
    }

    /// Refuses a spec that no policy could be made for.
    pub(crate) fn validate(&self) -> Result<()> {
        let [inputs, outputs] = self.widths();
        check_range("observations", inputs, 1..=1 << 16)?;
        check_range("actions", outputs, 1..=u8::MAX.into())?;
        check_range("endings", self.endings.len(), 0..=Ending::MAX_NAMED)?;
        check_range("ticks_per_second", self.ticks_per_second, 1..=100_000)?;
        check_range("opponents", self.opponents, 1..=4096)?;
        if !self.observations.is_valid() {
            return Err(Error::Invalid("the groups do not fit the observations".into()));
        }
        check_range("lanes", self.lanes, 1..=4096)?;
        self.topology.with(&Default::default())?;
        let fits = |Symmetry { order, input }| {
            let turns = if let Actions::Discrete(_) = self.actions { outputs } else { 2 * outputs };
            order == turns && order % 2 == 0 && (0..inputs).all(|index| input(index).0 < inputs)
        };
        match self.symmetry.is_none_or(fits) {
            true => Ok(()),
            false => Err(Error::Invalid("the symmetry does not fit the spaces".into())),
        }
    }
}

/// The shapes that a model needs.
impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [inputs, outputs] = self.widths();
        write!(f, "[batch, {inputs}] to [batch, {outputs}]")
    }
}
