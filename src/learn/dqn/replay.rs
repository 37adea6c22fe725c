//! The moves that are remembered.
//!
//! Real play meets only about a thousand distinct glances. So however large a batch is, it is summed
//! by glance first, and the network sees each of those once.

use bytemuck::{Pod, Zeroable};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::agent::QNetwork;
use crate::agent::perceptron::Values;
use crate::grid::Glance;
use crate::learn::streams::Rng;

/// A move, and what followed it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Transition {
    pub glance: Glance,
    pub next: Glance,
    /// Straight, right or left.
    pub choice: u32,
    pub reward: f32,
    /// The discount on the next glance's value, which is 0 if the game was over.
    pub discount: f32,
}

/// What a batch holds for one glance. Each choice has its share of the batch, and that times its mean target.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    pub shares: Values,
    pub targets: Values,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Replay {
    /// A ring, once it is full.
    #[serde(with = "crate::pod_bytes")]
    moves: Vec<Transition>,
    oldest: usize,
    /// Every glance met so far.
    pub glances: Vec<Glance>,
    /// Each pattern's place in that list.
    #[serde(skip)]
    places: Vec<Option<u16>>,
}

impl Replay {
    pub fn new() -> Self {
        Self { places: vec![None; Glance::COUNT], ..Self::default() }
    }

    /// Works out what a saved one leaves out.
    pub fn restore(&mut self) {
        self.places = vec![None; Glance::COUNT];
        for (place, glance) in self.glances.iter().enumerate() {
            if let Some(known) = self.places.get_mut(glance.index()) {
                *known = Some(place as u16);
            }
        }
    }

    /// Whether a saved one's lists agree.
    pub fn is_sound(&self) -> bool {
        let is_known = |made: &Transition| {
            (made.choice as usize) < QNetwork::OUTPUTS
                && made.glance.index().max(made.next.index()) < Glance::COUNT
        };
        self.places.iter().flatten().count() == self.glances.len()
            && self.oldest < self.moves.len().max(1)
            && self.moves.iter().all(is_known)
    }

    pub fn place(&self, glance: Glance) -> Option<usize> {
        self.places[glance.index()].map(usize::from)
    }

    /// Forgets the oldest, past `capacity`.
    pub fn remember(&mut self, transition: Transition, capacity: usize) {
        for glance in [transition.glance, transition.next] {
            self.places[glance.index()].get_or_insert_with(|| {
                self.glances.push(glance);
                self.glances.len() as u16 - 1
            });
        }
        if self.moves.len() < capacity {
            return self.moves.push(transition);
        }
        self.moves[self.oldest] = transition;
        self.oldest = self.index_of(1);
    }

    /// Where a move is, by how many are older.
    fn index_of(&self, older: usize) -> usize {
        let index = self.oldest + older;
        index.checked_sub(self.moves.len()).unwrap_or(index)
    }

    /// Draws a batch. `worth` is the target network's best value for each of [`Self::glances`].
    pub fn sample(&self, rng: &mut Rng, batch: usize, worth: &[f32]) -> Vec<Evidence> {
        let (mut evidence, share) =
            (vec![Evidence::default(); self.glances.len()], (batch as f32).recip());
        for _ in 0..if self.moves.is_empty() { 0 } else { batch } {
            let Transition { glance, choice, reward, next, discount } =
                self.moves[self.index_of(rng.random_range(0..self.moves.len()))];
            if let (Some(place), Some(next)) = (self.place(glance), self.place(next)) {
                evidence[place].shares[choice as usize] += share;
                evidence[place].targets[choice as usize] +=
                    share * (reward + discount * worth[next]);
            }
        }
        evidence
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::streams::breeder;

    #[test]
    fn a_batch_is_drawn_evenly_from_the_latest_moves() {
        let [here, there] = [7, 3].map(|index| Glance::all().nth(index).unwrap());
        let mut replay = Replay::new();
        for (choice, reward, discount) in [(0, 9.0, 0.0), (1, 2.0, 0.5), (2, -10.0, 0.0)] {
            replay.remember(Transition { glance: here, choice, reward, next: there, discount }, 2);
        }
        let Evidence { shares, targets } =
            replay.sample(&mut breeder(&[1]), 4096, &[100.0, 8.0])[0];
        assert!(shares[0] == 0.0 && (shares[1] - 0.5).abs() < 0.03);
        assert_eq!([1, 2].map(|choice| targets[choice] / shares[choice]), [6.0, -10.0]);
    }
}
