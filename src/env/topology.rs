//! What can be chosen about a world's networks of bytes.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, check_range};

/// Something that a snake can be told of itself, after its world's own inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ExtraInput {
    /// Its health, over the most that it can have.
    Health,
    /// Its segments, over the most that it can have.
    Length,
}

/// A set of those. They are always in the same order, however they were listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<ExtraInput>", into = "Vec<ExtraInput>")]
pub struct ExtraInputs(u8);

impl ExtraInputs {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// Every one.
    pub const ALL: Self = Self(0b11);

    /// How many.
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether there are none.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether it has one.
    pub const fn contains(self, input: ExtraInput) -> bool {
        self.0 >> input as u8 & 1 == 1
    }

    /// In the order of the inputs.
    pub fn iter(self) -> impl Iterator<Item = ExtraInput> {
        [ExtraInput::Health, ExtraInput::Length].into_iter().filter(move |&one| self.contains(one))
    }
}

impl From<Vec<ExtraInput>> for ExtraInputs {
    fn from(inputs: Vec<ExtraInput>) -> Self {
        Self(inputs.into_iter().fold(0, |set, input| set | 1 << input as u8))
    }
}

impl From<ExtraInputs> for Vec<ExtraInput> {
    fn from(inputs: ExtraInputs) -> Self {
        inputs.iter().collect()
    }
}

/// The `[network]` table of a config. Whatever is `None` is the founder's, or else the world's default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NetworkSettings {
    /// The width of each hidden layer.
    pub hidden: Option<Vec<usize>>,
    /// What a snake is told of itself.
    pub extra_inputs: Option<ExtraInputs>,
    /// How many neurons of the last hidden layer are inputs in the next tick.
    pub memory: Option<usize>,
}

impl NetworkSettings {
    /// The name of the table.
    pub const TABLE: &str = "network";

    /// These, and others where these have none.
    pub fn or(self, other: Self) -> Self {
        Self {
            hidden: self.hidden.or(other.hidden),
            extra_inputs: self.extra_inputs.or(other.extra_inputs),
            memory: self.memory.or(other.memory),
        }
    }
}

/// Those settings, whole and checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Topology {
    widths: [usize; Self::MAX_DEPTH],
    depth: usize,
    extra_inputs: ExtraInputs,
    memory: usize,
}

impl Topology {
    /// The most hidden layers.
    pub const MAX_DEPTH: usize = 3;
    /// The most neurons in one.
    pub const MAX_WIDTH: usize = 64;

    /// Hidden layers of these widths, and nothing else.
    ///
    /// # Panics
    /// If there are too many.
    pub const fn of(hidden: &[usize]) -> Self {
        let mut widths = [0; Self::MAX_DEPTH];
        widths.split_at_mut(hidden.len()).0.copy_from_slice(hidden);
        Self { widths, depth: hidden.len(), extra_inputs: ExtraInputs::NONE, memory: 0 }
    }

    /// Fails if anything is out of range.
    pub fn new(hidden: &[usize], extra_inputs: ExtraInputs, memory: usize) -> Result<Self> {
        if hidden.len() > Self::MAX_DEPTH {
            let (most, found) = (Self::MAX_DEPTH, hidden.len());
            return Err(Error::Invalid(format!(
                "expected at most {most} layers in `network.hidden`, found {found}"
            )));
        }
        for &width in hidden {
            check_range("network.hidden", width, 1..=Self::MAX_WIDTH)?;
        }
        check_range("network.memory", memory, 0..=hidden.last().copied().unwrap_or(0))?;
        Ok(Self { extra_inputs, memory, ..Self::of(hidden) })
    }

    /// The same, with the settings that are given.
    pub fn with(self, settings: &NetworkSettings) -> Result<Self> {
        Self::new(
            settings.hidden.as_deref().unwrap_or(self.hidden()),
            settings.extra_inputs.unwrap_or(self.extra_inputs),
            settings.memory.unwrap_or(self.memory),
        )
    }

    /// See [`NetworkSettings::hidden`].
    #[inline(always)]
    pub const fn hidden(&self) -> &[usize] {
        self.widths.split_at(self.depth).0
    }

    /// See [`NetworkSettings::extra_inputs`].
    #[inline(always)]
    pub const fn extra_inputs(&self) -> ExtraInputs {
        self.extra_inputs
    }

    /// See [`NetworkSettings::memory`].
    #[inline(always)]
    pub const fn memory(&self) -> usize {
        self.memory
    }
}

impl From<Topology> for NetworkSettings {
    fn from(topology: Topology) -> Self {
        Self {
            hidden: Some(topology.hidden().into()),
            extra_inputs: Some(topology.extra_inputs),
            memory: Some(topology.memory),
        }
    }
}
