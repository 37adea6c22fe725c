//! A value for each action in each of a world's few states.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::mlp::MAX_WIDTH;
use crate::env::{Actions, Encoding, Observations, Spec, state_of};
use crate::error::{Error, Result};

/// Q-values, and how it chooses among them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct QTable {
    places: Vec<u32>,
    actions: usize,
    #[serde(with = "crate::pod_bytes")]
    values: Vec<f32>,
    temperature: f32,
}

#[derive(Deserialize)]
pub(super) struct Unchecked {
    pub places: Vec<u32>,
    pub actions: usize,
    #[serde(with = "crate::pod_bytes")]
    pub values: Vec<f32>,
    pub temperature: f32,
}

impl TryFrom<Unchecked> for QTable {
    type Error = Error;

    fn try_from(Unchecked { places, actions, values, temperature }: Unchecked) -> Result<Self> {
        let is_whole = [places.len(), actions].iter().all(|width| (1..=MAX_WIDTH).contains(width))
            && !values.is_empty()
            && values.len().is_multiple_of(actions)
            && values.iter().chain([&temperature]).all(|value| value.is_finite());
        match is_whole && temperature >= 0.0 {
            true => Ok(Self { places, actions, values, temperature }),
            false => Err(Error::Invalid(
                "expected a table's values, found some that are missing or not finite".into(),
            )),
        }
    }
}

impl QTable {
    /// The values go state by state. It fails unless the world has few states and discrete actions.
    pub fn new(spec: &Spec, values: Vec<f32>, temperature: f32) -> Result<Self> {
        if Self::size(spec) != Some(values.len()) {
            return Err(Error::Invalid("expected a value for each action in each state".into()));
        }
        let (places, actions) = (spec.observations.places(), spec.widths()[1]);
        Unchecked { places, actions, values, temperature }.try_into()
    }

    /// One that knows nothing. With any temperature, it acts at random.
    pub fn blank(spec: &Spec, temperature: f32) -> Result<Self> {
        Self::new(spec, vec![0.0; Self::size(spec).unwrap_or(0)], temperature)
    }

    /// How many values a world's table has, if it can have one.
    pub fn size(spec: &Spec) -> Option<usize> {
        let Actions::Discrete(actions) = spec.actions else { return None };
        Some(spec.observations.states()? * actions.len())
    }

    /// As [`Self::new`] takes them.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// An action's chance goes as `exp(value / temperature)`. At zero, the first of the best is chosen.
    pub fn temperature(&self) -> f32 {
        self.temperature
    }

    /// What each input adds to the state when it is 1.
    pub fn places(&self) -> &[u32] {
        &self.places
    }

    /// Its inputs and its outputs.
    pub fn widths(&self) -> [usize; 2] {
        [self.places.len(), self.actions]
    }

    /// Its rows.
    pub fn states(&self) -> usize {
        self.values.len() / self.actions
    }

    pub(super) fn fits(&self, spec: &Spec) -> bool {
        Self::size(spec) == Some(self.values.len()) && self.places == spec.observations.places()
    }

    /// An observation that its world could not make gets some state all the same.
    #[inline]
    pub(crate) fn state_of(&self, observation: &[f32]) -> usize {
        Some(state_of(&self.places, observation))
            .filter(|state| state * self.actions < self.values.len())
            .unwrap_or(0)
    }

    #[inline]
    pub(crate) fn row(&self, state: usize) -> &[f32] {
        &self.values[state * self.actions..][..self.actions]
    }

    pub(crate) fn chances(&self, state: usize) -> Vec<f32> {
        let (row, temperature) = (self.row(state), self.temperature);
        let best = first_maximum(row);
        let weights =
            Vec::from_iter(row.iter().enumerate().map(|(action, &value)| match temperature {
                0.0 => f32::from(action == best),
                _ => weight(value, row[best], temperature),
            }));
        weights.iter().map(|weight| weight / weights.iter().sum::<f32>()).collect()
    }

    /// A row for each state: its number, its parts, and each action's value.
    pub fn to_csv(&self, spec: &Spec) -> Result<Vec<u8>> {
        let (kind, mut csv) = (&spec.observations, csv::Writer::from_writer(Vec::new()));
        let mut observation = vec![0.0; kind.len];
        let names = Vec::from_iter(state_parts(kind, &observation).map(|(name, _)| name));
        csv.serialize(("state", names, spec.actions.names())).map_err(Error::foreign)?;
        for state in 0..self.states() {
            kind.write_state(state as u32, &mut observation);
            let parts = Vec::from_iter(state_parts(kind, &observation).map(|(_, part)| part));
            csv.serialize((state, parts, self.row(state))).map_err(Error::foreign)?;
        }
        csv.into_inner().map_err(Error::foreign)
    }
}

/// Each group's name and number: the place of its 1, or else its bits, the first lowest.
pub fn state_parts(
    kind: &Observations,
    observation: &[f32],
) -> impl Iterator<Item = (&'static str, usize)> {
    kind.groups.iter().map(|(name, inputs)| {
        let lit = observation[inputs.clone()].iter().enumerate().filter(|(_, on)| **on > 0.0);
        let worth = |(place, _): (usize, _)| {
            if kind.encoding == Encoding::OneHot { place } else { 1usize << place }
        };
        (*name, lit.map(worth).sum())
    })
}

#[inline]
fn weight(value: f32, best: f32, temperature: f32) -> f32 {
    libm::expf((value - best) / temperature)
}

/// Boltzmann's choice among some values. `totals` is scratch space.
#[inline]
pub fn boltzmann(
    values: &[f32],
    temperature: f32,
    rng: &mut impl Rng,
    totals: &mut Vec<f32>,
) -> usize {
    if temperature == 0.0 {
        return first_maximum(values);
    }
    let (best, mut total) = (maximum(values), 0.0);
    totals.clear();
    totals.extend(values.iter().map(|&value| {
        total += weight(value, best, temperature);
        total
    }));
    let mark = rng.random::<f32>() * total;
    totals[..values.len() - 1].iter().map(|&total| usize::from(total <= mark)).sum()
}

#[inline]
pub fn maximum(values: &[f32]) -> f32 {
    values.iter().fold(f32::MIN, |best, &value| if value > best { value } else { best })
}

/// The index of the output that wins.
#[inline]
pub(crate) fn first_maximum(outputs: &[f32]) -> usize {
    let ranked = outputs.iter().copied().enumerate();
    ranked.reduce(|best, next| if next.1 > best.1 { next } else { best }).map_or(0, |best| best.0)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn actions_are_chosen_at_the_chances_that_are_shown() {
        let rng = &mut rand_xoshiro::SplitMix64::seed_from_u64(1);
        let values = vec![900.0, 900.0 + 2.0 * 3f32.ln(), -1e30, 900.0];
        for (temperature, expected) in [(2.0, [0.2, 0.6, 0.0, 0.2]), (0.0, [0.0, 1.0, 0.0, 0.0])] {
            let table = QTable { places: vec![0], actions: 4, values: values.clone(), temperature };
            let mut shares = [0.0; 4];
            (0..10_000).for_each(|_| {
                shares[boltzmann(&values, temperature, rng, &mut Vec::new())] += 1e-4
            });
            for ((share, shown), expected) in shares.into_iter().zip(table.chances(0)).zip(expected)
            {
                assert!(
                    (share - shown).abs() < 0.015 && (shown - expected).abs() < 1e-4,
                    "{shares:?}"
                );
            }
        }
    }
}
