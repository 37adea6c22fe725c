//! The moves that are remembered.
//!
//! Real play meets only about a thousand distinct glances. So however large a batch is, it is summed
//! by glance first, and the network sees each of those once.

use std::collections::VecDeque;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::perceptron::Values;
use crate::agent::QNetwork;
use crate::grid::Glance;
use crate::learn::streams::Rng;

/// A move, and what followed it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Transition {
    pub glance: Glance,
    /// Straight, right or left.
    pub choice: u8,
    pub reward: f32,
    /// The next glance, and the discount on its value, which is 0 if the game was over.
    pub next: Glance,
    pub discount: f32,
}

/// What a batch holds for one glance. Each choice has its share of the batch, and that times its mean target.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    pub shares: Values,
    pub targets: Values,
}

#[derive(Serialize, Deserialize)]
pub struct Replay {
    moves: VecDeque<Transition>,
    /// Every glance met so far, and each pattern's place in that list.
    pub glances: Vec<Glance>,
    places: Vec<Option<u16>>,
}

impl Replay {
    pub fn new() -> Self {
        Self { moves: VecDeque::new(), glances: Vec::new(), places: vec![None; Glance::COUNT] }
    }

    /// Whether a saved one's lists agree.
    pub fn is_sound(&self) -> bool {
        let is_placed = |(place, glance): (usize, &Glance)| {
            self.places.get(glance.index()) == Some(&Some(place as u16))
        };
        let is_known = |made: &Transition| {
            usize::from(made.choice) < QNetwork::OUTPUTS
                && made.glance.index().max(made.next.index()) < Glance::COUNT
        };
        (self.places.len(), self.places.iter().flatten().count())
            == (Glance::COUNT, self.glances.len())
            && self.glances.iter().enumerate().all(is_placed)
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
        if self.moves.len() == capacity {
            self.moves.pop_front();
        }
        self.moves.push_back(transition);
    }

    /// Draws a batch. `worth` is the target network's best value for each of [`Self::glances`].
    pub fn sample(&self, rng: &mut Rng, batch: usize, worth: &[f32]) -> Vec<Evidence> {
        let (mut evidence, share) =
            (vec![Evidence::default(); self.glances.len()], (batch as f32).recip());
        for _ in 0..if self.moves.is_empty() { 0 } else { batch } {
            let Transition { glance, choice, reward, next, discount } =
                self.moves[rng.random_range(0..self.moves.len())];
            if let (Some(place), Some(next)) = (self.place(glance), self.place(next)) {
                evidence[place].shares[usize::from(choice)] += share;
                evidence[place].targets[usize::from(choice)] +=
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
