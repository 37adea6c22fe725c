//! One copy of the table, which learns as some environments play.

use super::settings::QLearningSettings;
use crate::env::state_of;
use crate::learn::explorers::{Shard, Transition};
use crate::policy::table::{QTable, boltzmann, maximum};

/// Each environment's moves in a cycle.
pub const MOVES: usize = 256;

/// A move that has yet to be learnt from.
#[derive(Clone, Copy)]
struct Move {
    state: usize,
    action: usize,
    reward: f32,
}

/// An environment's latest moves, and the state that they led to.
#[derive(Default)]
struct Trace {
    moves: Vec<Move>,
    state: usize,
}

pub struct Worker<'a> {
    pub values: Vec<f32>,
    /// How often each of those has been updated.
    pub updates: Vec<u32>,
    places: &'a [u32],
    settings: &'a QLearningSettings,
    actions: usize,
}

impl<'a> Worker<'a> {
    pub fn new(table: &'a QTable, settings: &'a QLearningSettings) -> Self {
        let (values, places, [_, actions]) =
            (table.values().to_vec(), table.places(), table.widths());
        Self { updates: vec![0; values.len()], values, places, settings, actions }
    }

    /// Plays a cycle. With a λ of zero, it learns from each move as soon as it has chosen the next.
    pub fn play(&mut self, shard: &mut Shard) {
        let Self { places, settings, .. } = *self;
        let horizon = if settings.lambda == 0.0 { 1 } else { MOVES };
        let start = |(_, seen)| Trace { state: state_of(places, seen), ..Trace::default() };
        let mut traces: Vec<_> = shard.players().map(start).collect();
        let (mut actions, mut scratch) = (vec![0.0; traces.len()], Vec::new());
        for _ in 0..MOVES {
            for (((rng, seen), trace), action) in shard.players().zip(&mut traces).zip(&mut actions)
            {
                if trace.moves.is_empty() {
                    trace.state = state_of(places, seen);
                }
                *action = boltzmann(
                    self.row(trace.state),
                    settings.temperature as f32,
                    rng,
                    &mut scratch,
                ) as f32;
                if trace.moves.len() == horizon {
                    self.learn(trace, false);
                }
            }
            shard.step(
                &actions,
                |index, Transition { reward, is_fatal, is_terminal, is_last }, next| {
                    let trace = &mut traces[index];
                    if settings.last_move || !is_last {
                        let reward =
                            reward - if is_fatal { settings.death_penalty as f32 } else { 0.0 };
                        trace.moves.push(Move {
                            state: trace.state,
                            action: actions[index] as usize,
                            reward,
                        });
                        trace.state = state_of(places, next);
                    }
                    if is_last {
                        self.learn(trace, is_terminal && settings.last_move);
                    }
                },
            );
        }
        traces.iter_mut().for_each(|trace| self.learn(trace, false));
    }

    fn row(&self, state: usize) -> &[f32] {
        &self.values[state * self.actions..][..self.actions]
    }

    /// Moves each value toward its λ-return (Peng and Williams, 1996), from the last move back.
    fn learn(&mut self, trace: &mut Trace, is_terminal: bool) {
        let (discount, lambda) = (self.settings.discount as f32, self.settings.lambda as f32);
        let mut ahead = if is_terminal { 0.0 } else { maximum(self.row(trace.state)) };
        for Move { state, action, reward } in trace.moves.drain(..).rev() {
            let (target, place) = (reward + discount * ahead, state * self.actions + action);
            ahead = lambda * target + (1.0 - lambda) * maximum(self.row(state));
            self.values[place] +=
                self.settings.learning_rate as f32 * (target - self.values[place]);
            self.updates[place] += 1;
        }
    }
}
