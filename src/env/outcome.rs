//! How an episode went.

use serde::{Deserialize, Serialize};

/// No run counts this many steps, ticks or episodes, and counting on from it cannot overflow.
pub(crate) const MAX_COUNT: u64 = 1 << 60;

/// How an episode ended: in a win, or in one of the other [endings](super::Spec::endings) that its world names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct Ending(u8);

impl Ending {
    /// The most that a world can name.
    pub const MAX_NAMED: usize = 7;
    /// A win.
    pub const WIN: Self = Self(0);

    /// The one at this index in its world's list.
    ///
    /// # Panics
    /// Unless the index is below [`Self::MAX_NAMED`].
    pub const fn named(index: usize) -> Self {
        assert!(index < Self::MAX_NAMED, "a world has too many endings");
        Self(index as u8 + 1)
    }

    /// Its index in its world's list, unless it is a win.
    pub fn index(self) -> Option<usize> {
        usize::from(self.0).checked_sub(1)
    }
}

impl TryFrom<u8> for Ending {
    type Error = &'static str;

    fn try_from(code: u8) -> Result<Self, Self::Error> {
        (usize::from(code) <= Self::MAX_NAMED).then_some(Self(code)).ok_or("no such ending")
    }
}

impl From<Ending> for u8 {
    fn from(ending: Ending) -> Self {
        ending.0
    }
}

/// One way for an episode to end, other than a win.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EndingSpec {
    /// Its column in `metrics.csv`, and its key in JSON.
    pub name: &'static str,
    /// What happened, to follow "it".
    pub phrase: &'static str,
    /// Whether a time limit cut the episode short, through no fault of the player's.
    pub is_truncation: bool,
    /// If not, it has its column and its key, and is shown nowhere else.
    pub can_happen: bool,
}

impl EndingSpec {
    /// An ending that is the player's own doing.
    pub const fn terminal(name: &'static str, phrase: &'static str) -> Self {
        Self { name, phrase, is_truncation: false, can_happen: true }
    }

    /// A time limit.
    pub const fn truncation(name: &'static str, phrase: &'static str) -> Self {
        Self { is_truncation: true, ..Self::terminal(name, phrase) }
    }
}

/// How an episode went.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The sum of its rewards, in the world's [unit](super::Spec::unit). Champions are chosen by it.
    pub result: f64,
    /// The steps that it lasted.
    pub ticks: u32,
    /// How much it turned, where a world [counts](super::Spec::counts_turning) that. A tick's hardest turn is 1.
    #[serde(default)]
    pub turning: f32,
    /// How it ended.
    pub ending: Ending,
    /// What evolution ranks it by. A world may give credit here that the result does not show.
    pub fitness: f64,
}

impl Outcome {
    /// One whose fitness is its result.
    pub fn new(result: f64, ticks: u32, ending: Ending) -> Self {
        Self { result, ticks, turning: 0.0, ending, fitness: result }
    }

    /// Whether its figures are small enough to be summed and squared.
    pub(crate) fn is_valid(&self) -> bool {
        [self.result, self.fitness, self.turning.into()]
            .iter()
            .all(|figure| figure.abs() < MAX_COUNT as f64)
    }
}
