//! The 14 inputs, which are bits.

use std::ops::Range;

use fearless_simd::Level;

use super::board::Cell;
use super::board::Direction::{Down, Left, Right, Up};
use super::cells::{Cells, Search};
use super::game::Game;
use crate::env::{Encoding, Observations};

/// What a snake knows before a move. Input i is bit i.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitObservation(u16);

impl BitObservation {
    pub(super) const KIND: Observations =
        Observations { len: Self::LEN, groups: &Self::GROUPS, encoding: Encoding::Bits };

    /// The number of inputs.
    pub const LEN: usize = 14;

    /// The inputs of each kind.
    pub(super) const GROUPS: [(&str, Range<usize>); 4] =
        [("danger", 0..3), ("heading", 3..7), ("food", 7..11), ("hint", 11..14)];

    /// The inputs.
    pub fn of(game: &Game) -> Self {
        Self::with(Level::new(), game)
    }

    pub(crate) fn with(simd: Level, game: &Game) -> Self {
        let (head, food, heading) = (game.head(), game.food(), game.heading());
        // Spelt out, since an array's `map` is not always inlined.
        let [straight, right, left] = heading.choices();
        let candidates @ [straight, right, left] =
            [head.toward(straight), head.toward(right), head.toward(left)];
        let groups: [&[bool]; 4] = [
            &[game.is_deadly(straight), game.is_deadly(right), game.is_deadly(left)],
            &[heading == Left, heading == Right, heading == Up, heading == Down],
            &[food.x < head.x, food.x > head.x, food.y < head.y, food.y > head.y],
            &if needs_hint(game, candidates) { hint(simd, game, candidates) } else { [false; 3] },
        ];
        Self(groups.into_iter().flatten().rev().fold(0, |bits, &bit| bits << 1 | u16::from(bit)))
    }

    /// All the bits.
    pub fn state(self) -> u32 {
        self.0.into()
    }

    /// As a network takes it.
    pub fn inputs(self) -> [f32; Self::LEN] {
        let mut inputs = [0.0; Self::LEN];
        Self::KIND.write_state(self.state(), &mut inputs);
        inputs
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
