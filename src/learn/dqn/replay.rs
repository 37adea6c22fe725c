//! The moves that are remembered.
//!
//! In a world of few states, real play meets only about a thousand. So however large a batch is, it is
//! summed by state first, and the network sees each of those once.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::q_network::Rows;
use crate::env::{Observations, Spec, state_of};
use crate::learn::streams::Rng;

/// How a move is recorded, in floats: the observation before it, the one after, the action, the reward,
/// and the discount on what follows. In a world of few states, an observation is its state.
pub struct Layout {
    observations: Observations,
    /// The inputs' places, if there are few states.
    places: Option<Vec<u32>>,
}

impl Layout {
    pub fn of(spec: &Spec) -> Self {
        let observations = spec.observations;
        Self { observations, places: observations.states().map(|_| observations.places()) }
    }

    fn has_states(&self) -> bool {
        self.places.is_some()
    }

    /// The floats that an observation takes.
    pub fn width(&self) -> usize {
        if self.has_states() { 1 } else { self.observations.len }
    }

    /// The floats in a record.
    pub fn len(&self) -> usize {
        2 * self.width() + 3
    }

    /// Writes an observation as a record holds it.
    #[inline]
    pub fn encode(&self, observation: &[f32], place: &mut [f32]) {
        match &self.places {
            Some(places) => place[0] = state_of(places, observation) as f32,
            None => place[..observation.len()].copy_from_slice(observation),
        }
    }
}

/// A move that was drawn. Its observations are rows of a [`Batch`].
pub struct Move {
    pub row: usize,
    pub next_row: usize,
    pub action: usize,
    pub reward: f32,
    pub discount: f32,
}

pub struct Batch {
    pub inputs: Rows,
    /// The observations after the moves, unless they are among those before.
    pub next: Option<Rows>,
    pub moves: Vec<Move>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Replay {
    /// A ring, once it is full.
    #[serde(with = "crate::pod_bytes")]
    records: Vec<f32>,
    oldest: usize,
    /// Every state met so far.
    states: Vec<u16>,
    /// Each state's place in that list.
    #[serde(skip)]
    rows: Vec<Option<u16>>,
}

impl Replay {
    /// Works out what a new or a saved one leaves out.
    pub fn prepare(&mut self, spec: &Spec) {
        if let Some(states) = spec.observations.states().filter(|_| self.rows.is_empty()) {
            self.rows = vec![None; states];
            for (row, &state) in self.states.iter().enumerate() {
                self.rows[usize::from(state)] = Some(row as u16);
            }
        }
    }

    /// Whether a saved one's lists agree.
    pub fn is_valid(&self, spec: &Spec) -> bool {
        let (layout, mut is_known) =
            (Layout::of(spec), vec![false; spec.observations.states().unwrap_or(0)]);
        let is_new = |&state: &u16| {
            is_known
                .get_mut(usize::from(state))
                .is_some_and(|known| !std::mem::replace(known, true))
        };
        let are_distinct = self.states.iter().all(is_new);
        let is_valid = |record: &[f32]| {
            let are_known =
                record[..2].iter().all(|&state| is_known.get(state as usize) == Some(&true));
            (are_known || !layout.has_states())
                && (record[2 * layout.width()] as usize) < spec.widths()[1]
        };
        are_distinct
            && self.records.len().is_multiple_of(layout.len())
            && self.oldest < (self.records.len() / layout.len()).max(1)
            && self.records.chunks(layout.len()).all(is_valid)
    }

    /// An observation's row in every batch, if it is a state that has been met.
    #[inline]
    pub fn row_of(&self, layout: &Layout, encoded: &[f32]) -> Option<usize> {
        self.rows
            .get(usize::from(encoded[0] as u16))
            .filter(|_| layout.has_states())?
            .map(usize::from)
    }

    /// Forgets the oldest, past `capacity`.
    #[inline]
    pub fn remember(&mut self, layout: &Layout, record: &[f32], capacity: usize) {
        for &state in record[..2].iter().filter(|_| layout.has_states()) {
            self.rows[usize::from(state as u16)].get_or_insert_with(|| {
                self.states.push(state as u16);
                (self.states.len() - 1) as u16
            });
        }
        if self.records.len() < capacity * record.len() {
            return self.records.extend_from_slice(record);
        }
        self.records[self.oldest * record.len()..][..record.len()].copy_from_slice(record);
        self.oldest += 1;
        if self.oldest * record.len() == self.records.len() {
            self.oldest = 0;
        }
    }

    /// Draws some moves, unless there are none yet.
    pub fn sample(&self, layout: &Layout, rng: &mut Rng, count: usize) -> Batch {
        let (width, stored) = (layout.width(), self.records.len() / layout.len());
        let mut draw = |_| {
            let index = self.oldest + rng.random_range(0..stored);
            &self.records[index.checked_sub(stored).unwrap_or(index) * layout.len()..]
                [..layout.len()]
        };
        let drawn: Vec<_> = (0..if stored == 0 { 0 } else { count }).map(&mut draw).collect();
        let decode = |(index, record): (usize, &&[f32])| {
            let row = |start| self.row_of(layout, &record[start..]).unwrap_or(index);
            let rest = &record[2 * width..];
            Move {
                row: row(0),
                next_row: row(width),
                action: (rest[0] as u8).into(),
                reward: rest[1],
                discount: rest[2],
            }
        };
        let moves = drawn.iter().enumerate().map(decode).collect();
        if layout.has_states() {
            let write = |row: usize, inputs: &mut [f32]| {
                layout.observations.write_state(self.states[row].into(), inputs)
            };
            return Batch {
                inputs: Rows::new(self.states.len(), layout.observations.len, write),
                next: None,
                moves,
            };
        }
        let [inputs, next] = [0, width].map(|start| {
            Rows::new(drawn.len(), width, |row, inputs| {
                inputs.copy_from_slice(&drawn[row][start..][..width])
            })
        });
        Batch { inputs, next: Some(next), moves }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Variant;
    use crate::learn::streams::breeder;

    #[test]
    fn a_batch_is_drawn_evenly_from_the_latest_moves() {
        for spec in [Variant::Bits, Variant::Floats].map(Variant::spec) {
            let (layout, mut replay) = (Layout::of(&spec), Replay::default());
            replay.prepare(&spec);
            for action in [0.0, 1.0, 2.0] {
                let record = [
                    vec![7.0; layout.width()],
                    vec![3.0; layout.width()],
                    vec![action, -action, 0.5],
                ];
                replay.remember(&layout, &record.concat(), 2);
            }
            let Batch { moves, next, .. } = replay.sample(&layout, &mut breeder(&[1]), 4096);
            let share =
                |action| moves.iter().filter(|made| made.action == action).count() as f64 / 4096.0;
            assert!(share(0) == 0.0 && (share(1) - 0.5).abs() < 0.03 && replay.is_valid(&spec));
            assert!(moves.iter().all(|made| made.reward == -(made.action as f32)));
            assert_eq!(
                (moves[9].row, moves[9].next_row),
                if next.is_some() { (9, 9) } else { (0, 1) }
            );
        }
    }
}
