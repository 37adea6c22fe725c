//! The 64 inputs, which are floats.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::board::{Cell, Direction};
use super::cells::{Cells, Search};
use super::game::Game;

const RAYS: usize = 0;
const HEADING: usize = 16;
const ROOM: usize = 20;
const HUNGER: usize = 24;
const TO_FOOD: usize = 25;
const FOOD_OFFSET: usize = 29;
const TO_TAIL: usize = 31;
const TAIL_IN_REACH: usize = 35;
const WINDOW: usize = 39;
/// Cells along a side of the window around the head.
const SIDE: usize = 5;

/// What a snake knows before a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloatObservation(pub [f32; Self::LEN]);

impl FloatObservation {
    /// The number of inputs.
    pub const LEN: usize = WINDOW + SIDE * SIDE;
    /// The steps of the eight rays, clockwise from up.
    pub(crate) const RAYS: [[i32; 2]; 8] =
        [[0, -1], [1, -1], [1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1]];
    /// The inputs of each kind.
    pub(crate) const GROUPS: [(&str, Range<usize>); 9] = [
        ("rays", RAYS..HEADING),
        ("heading", HEADING..ROOM),
        ("room", ROOM..HUNGER),
        ("hunger", HUNGER..TO_FOOD),
        ("to food", TO_FOOD..FOOD_OFFSET),
        ("food at", FOOD_OFFSET..TO_TAIL),
        ("to tail", TO_TAIL..TAIL_IN_REACH),
        ("safe", TAIL_IN_REACH..WINDOW),
        ("around", WINDOW..Self::LEN),
    ];

    /// Along one of [`Self::RAYS`]: the steps that leave the board, and whether the food lies there.
    #[inline(always)]
    pub(crate) fn ray(game: &Game, [x, y]: [i32; 2]) -> (i32, bool) {
        let (head, food, board) = (game.head(), game.food(), game.board());
        let exit = |step, at, side| match step {
            0 => i32::MAX,
            1 => side - at,
            _ => at + 1,
        };
        let (across, down) = (food.x - head.x, food.y - head.y);
        let away = across.abs().max(down.abs());
        (
            exit(x, head.x, board.width()).min(exit(y, head.y, board.height())),
            (across == x * away) & (down == y * away),
        )
    }

    /// The input that plays this one's part when the board is given a quarter turn clockwise, and whether it is negated.
    pub(crate) fn turned(input: usize) -> (usize, bool) {
        let next = |first: usize, each: usize| first + (input - first + each) % (4 * each);
        match input {
            RAYS..HEADING => (next(RAYS, 4), false),
            HEADING..ROOM => (next(HEADING, 1), false),
            ROOM..HUNGER => (next(ROOM, 1), false),
            HUNGER => (HUNGER, false),
            TO_FOOD..FOOD_OFFSET => (next(TO_FOOD, 1), false),
            FOOD_OFFSET => (FOOD_OFFSET + 1, false),
            TO_TAIL..TAIL_IN_REACH => (next(TO_TAIL, 1), false),
            TAIL_IN_REACH..WINDOW => (next(TAIL_IN_REACH, 1), false),
            WINDOW.. => (
                WINDOW + (input - WINDOW) % SIDE * SIDE + SIDE - 1 - (input - WINDOW) / SIDE,
                false,
            ),
            _ => (FOOD_OFFSET, true),
        }
    }
}

/// Observes one game, move after move.
///
/// Most moves cut no region of free cells in two. So it remembers the regions beside the head, and
/// then has only to add what the tail has freed. Skipping moves is allowed, and only slower.
pub struct FloatObserver {
    pub(super) simd: Level,
    /// The first `count` were beside the head after `steps` moves.
    regions: [Cells; 4],
    count: usize,
    steps: u32,
}

impl FloatObserver {
    /// Each game needs its own.
    pub fn new() -> Self {
        Self::with(Level::new())
    }

    pub(crate) fn with(simd: Level) -> Self {
        Self { simd, regions: Default::default(), count: 0, steps: 0 }
    }

    /// The inputs.
    pub fn observe(&mut self, game: &Game) -> FloatObservation {
        let mut observation = FloatObservation([0.0; FloatObservation::LEN]);
        dispatch!(self.simd, _simd => {
            let window = look(game, &mut observation.0);
            self.search(game, window, &mut observation.0);
        });
        observation
    }

    /// Fills in the inputs that need paths.
    #[inline(always)]
    fn search(&mut self, game: &Game, window: u32, inputs: &mut [f32; FloatObservation::LEN]) {
        let search = Search { simd: self.simd, board: game.board(), open: &game.free };
        let (head, tail) = (game.head(), game.tail());
        let remembered = self.regions[..self.count].iter().position(|region| region.contains(head));
        let mut seed = remembered
            .filter(|_| game.steps() == self.steps + 1 && !may_cut(window))
            .map(|index| self.regions[index]);
        (self.count, self.steps) = (0, game.steps());

        // These hold a bit for each direction.
        let neighbours = Direction::ALL.map(|direction| head.toward(direction));
        let among = |cells: &Cells| {
            (0..4).fold(0u32, |ways, way| ways | u32::from(cells.contains(neighbours[way])) << way)
        };
        let onto_tail =
            (0..4).fold(0, |ways, way| ways | u32::from(neighbours[way] == tail) << way);
        let (mut unexplored, mut to_food, mut to_tail) = (among(&game.free), 0, onto_tail);
        let free = (game.board().area() - game.body().len()) as f32;
        while unexplored != 0 {
            let region = &mut self.regions[self.count];
            self.count += 1;
            *region = seed.take().unwrap_or_default();
            region.remove(head);
            region.insert(neighbours[unexplored.trailing_zeros() as usize]);
            search.spread(region, &Cells::default());
            let (ways, room) = (among(region), region.count() as f32 / free);
            (0..4).filter(|way| ways >> way & 1 == 1).for_each(|way| inputs[ROOM + way] = room);
            unexplored &= !ways;
            to_food |= if region.contains(game.food()) { ways } else { 0 };
            to_tail |= if Direction::ALL.iter().any(|&side| region.contains(tail.toward(side))) {
                ways
            } else {
                0
            };
        }
        (0..4).for_each(|way| inputs[TAIL_IN_REACH + way] = (to_tail >> way & 1) as f32);

        for (first, target, mut ways) in [
            (TO_FOOD, game.food(), to_food),
            (TO_TAIL, tail, if onto_tail == 0 { to_tail } else { onto_tail }),
        ] {
            // With only one way there, it is the shortest.
            if ways.count_ones() > 1 {
                let goals =
                    Cells::of((0..4).filter(|way| ways >> way & 1 == 1).map(|way| neighbours[way]));
                let mut reached = Cells::of([target]);
                search.spread(&mut reached, &goals);
                ways &= among(&reached);
            }
            if ways != 0 {
                inputs[first + ways.trailing_zeros() as usize] = 1.0;
            }
        }
    }
}

impl Default for FloatObserver {
    fn default() -> Self {
        Self::new()
    }
}

/// Fills in the inputs that need no paths. Returns the window's free cells, as bits in reading order.
#[inline(always)]
fn look(game: &Game, inputs: &mut [f32; FloatObservation::LEN]) -> u32 {
    let (Cell { x, y }, food, board) = (game.head(), game.food(), game.board());
    for (index, ray) in FloatObservation::RAYS.into_iter().enumerate() {
        let (steps, has_food) = FloatObservation::ray(game, ray);
        inputs[RAYS + 2 * index] = 1.0 / steps as f32;
        inputs[RAYS + 2 * index + 1] = f32::from(has_food);
    }
    inputs[HEADING + game.heading() as usize] = 1.0;
    inputs[HUNGER] = game.hunger() as f32 / game.hunger_limit() as f32;
    inputs[FOOD_OFFSET] = (food.x - x) as f32 / board.width() as f32;
    inputs[FOOD_OFFSET + 1] = (food.y - y) as f32 / board.height() as f32;

    let row =
        |row: usize| (u64::from(game.free.row(y + row as i32 - 2)) << 2 >> x) as u32 % (1 << SIDE);
    let window = (0..SIDE).fold(0, |window, index| window | row(index) << (SIDE * index));
    for (cell, input) in inputs[WINDOW..].iter_mut().enumerate() {
        *input = (!window >> cell & 1) as f32;
    }
    window
}

/// Whether the head may have parted the free cells beside it: they do not all meet around it.
#[inline(always)]
fn may_cut(window: u32) -> bool {
    let is_free = |ray: usize| {
        let [x, y] = FloatObservation::RAYS[ray % 8];
        window >> ((y + 2) * SIDE as i32 + x + 2) & 1
    };
    // A free side ends a stretch unless the corner and the side after it are free too.
    (0..4)
        .map(|side| is_free(2 * side) & !(is_free(2 * side + 1) & is_free(2 * side + 2)))
        .sum::<u32>()
        > 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quarter_turn_keeps_each_inputs_meaning_and_four_bring_it_back() {
        // The ray to the north, the way up to the food, the cell above the head, and the food's y.
        assert_eq!(
            [0, 25, 46, 30].map(FloatObservation::turned),
            [(4, false), (26, false), (52, false), (29, true)]
        );
        for input in 0..FloatObservation::LEN {
            let turn = |(input, sign), _| {
                (FloatObservation::turned(input).0, sign ^ FloatObservation::turned(input).1)
            };
            assert_eq!((0..4).fold((input, false), turn), (input, false));
        }
    }
}
