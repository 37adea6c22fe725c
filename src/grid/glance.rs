//! The 14 inputs of a DQN network.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;
use serde::{Deserialize, Serialize};

use super::board::{Cell, Direction};
use super::cells::{Cells, Search};
use super::game::Game;

/// What a snake knows before a move. Input i is bit i.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Pod, Zeroable)]
#[repr(transparent)]
pub struct Glance(u16);

impl Glance {
    /// The number of inputs.
    pub const LEN: usize = 14;
    /// How many patterns they have.
    pub const COUNT: usize = 1 << Self::LEN;
    /// The inputs of each kind.
    pub(crate) const GROUPS: [(&str, Range<usize>); 4] =
        [("danger", 0..3), ("heading", 3..7), ("food", 7..11), ("hint", 11..14)];

    /// The inputs.
    pub fn of(game: &Game) -> Self {
        Self::with(Level::new(), game)
    }

    pub(crate) fn with(simd: Level, game: &Game) -> Self {
        let (head, food, heading) = (game.head(), game.food(), game.heading());
        let candidates = heading.choices().map(|direction| head.toward(direction));
        let groups: [&[bool]; 4] = [
            &candidates.map(|cell| game.is_deadly(cell)),
            &[Direction::Left, Direction::Right, Direction::Up, Direction::Down]
                .map(|way| way == heading),
            &[food.x < head.x, food.x > head.x, food.y < head.y, food.y > head.y],
            &if needs_hint(game, candidates) { hint(simd, game, candidates) } else { [false; 3] },
        ];
        Self(groups.into_iter().flatten().rev().fold(0, |bits, &bit| bits << 1 | u16::from(bit)))
    }

    /// Every pattern, in the order of [`Self::index`].
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u16).map(Self)
    }

    /// Its place among the patterns.
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The same, with one input changed.
    pub(crate) fn flipped(self, input: usize) -> Self {
        Self(self.0 ^ 1 << (input % Self::LEN))
    }

    /// As a network takes it.
    pub fn inputs(self) -> [f32; Self::LEN] {
        std::array::from_fn(|input| f32::from(self.0 >> input & 1))
    }
}

/// Whether the tail is at hand, the way ahead is shut, or the body is about to come alongside.
fn needs_hint(game: &Game, [ahead, sides @ ..]: [Cell; 3]) -> bool {
    let is_body = |cell| game.board().contains(cell) && !game.free.contains(cell);
    game.head().distance(game.tail()) == 1
        || game.is_deadly(ahead)
        || sides
            .into_iter()
            .any(|side| !game.is_deadly(side) && is_body(side.toward(game.heading())))
}

/// Marks the longest way to the tail. Of several, it prefers those nearest to the food.
fn hint(simd: Level, game: &Game, candidates: [Cell; 3]) -> [bool; 3] {
    let search = Search { simd, board: game.board(), open: &game.free };
    let to_food = std::cell::LazyCell::new(|| distances(search, game.food(), candidates));
    // `None`, for no way there, is the least.
    let farthest = |target| {
        let found = distances(search, target, candidates);
        let found: [_; 3] =
            std::array::from_fn(|way| if candidates[way] == target { Some(1) } else { found[way] });
        let most = found.into_iter().max().flatten();
        (most, found.map(|distance| distance.is_some() && distance == most))
    };
    let first = |marks: [bool; 3]| marks.iter().position(|&mark| mark);
    // Aiming at the segment before the tail, with the tail in the way, can break a loop.
    let out_of_loop = game.is_looping().then(|| farthest(game.body()[game.body().len() - 2]));
    let stands = |&(most, marks): &_| {
        most == Some(1) && first(marks).is_some_and(|way| to_food[way].is_none())
    };
    let (_, marks) = out_of_loop.filter(stands).unwrap_or_else(|| farthest(game.tail()));

    let is_tie = marks.iter().filter(|&&mark| mark).count() > 1;
    match is_tie.then(|| to_food.into_iter().flatten().min()).flatten() {
        Some(least) => std::array::from_fn(|way| marks[way] && to_food[way] == Some(least)),
        None => std::array::from_fn(|way| first(marks) == Some(way)),
    }
}

/// Each free candidate's steps to a target, and at least 1.
fn distances(search: Search, target: Cell, candidates: [Cell; 3]) -> [Option<u32>; 3] {
    let mut waiting = candidates.map(|cell| search.open.contains(cell).then_some(cell));
    let (mut reached, mut total, mut found) = (Cells::of([target]), 0, [None; 3]);
    while waiting != [None; 3]
        && let Some(steps) = search.spread(&mut reached, &Cells::of(waiting.into_iter().flatten()))
    {
        total += steps;
        for (waiting, found) in waiting.iter_mut().zip(&mut found) {
            if waiting.take_if(|cell| reached.contains(*cell)).is_some() {
                *found = Some(total.max(1));
            }
        }
    }
    found
}
