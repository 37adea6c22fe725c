//! One game, from its first move to its last.

use std::collections::VecDeque;

use fearless_simd::Level;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::board::{Board, Cell, Direction};
use super::cells::{Cells, Search};

use crate::worlds::snake::Death;

/// One of the grid's two games. Each has its own inputs, actions, start and hunger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Variant {
    /// 64 inputs, and a move for each direction. Three cells heading right, which starve after
    /// `200 + 2 · result` steps without food.
    Floats,
    /// 14 inputs, and a move straight, right or left. Four cells heading up, which starve after `15 · length`.
    Bits,
}

impl Variant {
    /// The board that it is played on by default.
    pub fn board(self) -> Board {
        match self {
            Self::Floats => Board::of(20, 15),
            Self::Bits => Board::of(8, 8),
        }
    }
}

/// A snake and its food. It is a pure function of a seed and the moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Game {
    board: Board,
    variant: Variant,
    /// Head first.
    body: VecDeque<Cell>,
    /// All but the body.
    #[serde(skip)]
    pub(super) free: Cells,
    heading: Direction,
    /// On a full board, it stays where it was eaten.
    food: Cell,
    eaten: u32,
    steps: u32,
    #[serde(default)]
    turns: u32,
    hunger: u32,
    /// How many steps in a row the head has gone where the tail just was.
    chasing: usize,
    is_looping: bool,
    death: Option<Death>,
    rng: Xoshiro256PlusPlus,
}

impl Serialize for Game {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

/// The free cells follow from the body.
impl<'de> Deserialize<'de> for Game {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut game = Self::deserialize(deserializer)?;
        let board = Board::new(game.board.width() as u32, game.board.height() as u32);
        game.free = Cells::all(board.map_err(D::Error::custom)?);
        for &cell in &game.body {
            if !game.free.contains(cell) {
                return Err(D::Error::custom("a snake's cells do not fit together on its board"));
            }
            game.free.remove(cell);
        }
        Ok(game)
    }
}

impl Game {
    /// The seed decides where food appears.
    pub fn new(board: Board, variant: Variant, seed: u64) -> Self {
        let (width, height) = (board.width(), board.height());
        let (head, heading, length) = match variant {
            Variant::Floats => (Cell { x: width / 2, y: height / 2 }, Direction::Right, 3),
            Variant::Bits => {
                (Cell { x: (width - 1) / 2, y: (height / 2).min(height - 4) }, Direction::Up, 4)
            }
        };
        let behind = |cell: &Cell| Some(cell.toward(heading.turned(2)));
        let body: VecDeque<_> = std::iter::successors(Some(head), behind).take(length).collect();
        let mut free = Cells::all(board);
        body.iter().for_each(|&cell| free.remove(cell));
        let rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut game = Self {
            board,
            variant,
            body,
            free,
            heading,
            food: head,
            eaten: 0,
            steps: 0,
            turns: 0,
            hunger: 0,
            chasing: 0,
            is_looping: false,
            death: None,
            rng,
        };
        game.place_food();
        game
    }

    /// Moves once, unless the game is over. Asking to reverse means going straight on.
    pub fn step(&mut self, direction: Direction) {
        if self.is_over() {
            return;
        }
        if direction != self.heading.turned(2) {
            self.turns = self.turns.wrapping_add(u32::from(direction != self.heading));
            self.heading = direction;
        }
        self.steps += 1;
        let (next, tail) = (self.head().toward(self.heading), self.tail());
        if self.is_deadly(next) {
            self.death = Some(if self.board.contains(next) { Death::Itself } else { Death::Wall });
            return;
        }
        if next != self.food {
            self.body.pop_back();
            self.free.insert(tail);
        }
        self.body.push_front(next);
        self.free.remove(next);
        if next == self.food {
            (self.eaten, self.hunger, self.chasing, self.is_looping) =
                (self.eaten + 1, 0, 0, false);
            return self.place_food();
        }
        self.hunger += 1;
        self.chasing = if next == tail { self.chasing + 1 } else { 0 };
        // A body lies as it did `length` steps ago just when it has chased its tail for all of them.
        self.is_looping |=
            self.hunger as usize >= 2 * self.body.len() && self.chasing >= self.body.len();
        if self.hunger >= self.hunger_limit() {
            self.death = Some(Death::Starved);
        }
    }

    /// The moves in which it changed direction.
    pub fn turns(&self) -> u32 {
        self.turns
    }

    /// What killed the snake, if anything has.
    pub fn death(&self) -> Option<Death> {
        self.death
    }

    /// Whether the snake has died, or filled the board.
    pub fn is_over(&self) -> bool {
        self.death.is_some() || self.is_won()
    }

    /// Whether the snake has filled the board.
    pub fn is_won(&self) -> bool {
        self.body.len() == self.board.area()
    }

    /// Which game it is.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// Where an action leads.
    pub(super) fn direction_of(&self, action: usize) -> Direction {
        match self.variant {
            Variant::Floats => Direction::ALL[action],
            Variant::Bits => self.heading.choices()[action],
        }
    }

    /// What it is played on.
    pub fn board(&self) -> Board {
        self.board
    }

    /// The snake's cells, head first.
    pub fn body(&self) -> &VecDeque<Cell> {
        &self.body
    }

    /// The snake's first cell.
    pub fn head(&self) -> Cell {
        self.body[0]
    }

    /// Its last.
    pub fn tail(&self) -> Cell {
        self.body[self.body.len() - 1]
    }

    /// The way that it last moved, or died trying to.
    pub fn heading(&self) -> Direction {
        self.heading
    }

    /// Where the food is. On a full board, that is where it was eaten.
    pub fn food(&self) -> Cell {
        self.food
    }

    /// The food eaten: the result.
    pub fn eaten(&self) -> u32 {
        self.eaten
    }

    /// The steps taken.
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// The steps since it last ate.
    pub fn hunger(&self) -> u32 {
        self.hunger
    }

    /// The hunger at which it starves.
    pub fn hunger_limit(&self) -> u32 {
        match self.variant {
            Variant::Floats => 200 + 2 * self.eaten,
            Variant::Bits => 15 * self.body.len() as u32,
        }
    }

    /// Whether a saved game is one of this kind that can be played on.
    pub(crate) fn is_valid(&self, board: Board, variant: Variant) -> bool {
        (self.board, self.variant) == (board, variant)
            && self.body.len() >= 3
            && self.free.contains(self.food)
            && self.death.is_none()
            && (self.eaten as usize) < self.body.len()
            && self.hunger < self.hunger_limit()
            && self.chasing <= self.hunger as usize
            && self.steps <= (self.eaten + 1) * self.hunger_limit()
    }

    /// Whether moving there would kill. The tail makes way.
    #[inline]
    pub(super) fn is_deadly(&self, cell: Cell) -> bool {
        !self.free.contains(cell) && cell != self.tail()
    }

    /// Whether no way over the free cells leads from its head to its tail.
    pub(crate) fn is_cut_off(&self, simd: Level) -> bool {
        let beside = Direction::ALL.iter().map(|&direction| self.head().toward(direction));
        let goals = Cells::of(beside.filter(|&cell| !self.is_deadly(cell)));
        Search { simd, board: self.board, open: &self.free }
            .spread(&mut Cells::of([self.tail()]), &goals)
            .is_none()
    }

    /// Whether it has gone round and round since it last ate.
    pub(super) fn is_looping(&self) -> bool {
        self.is_looping
    }

    fn place_food(&mut self) {
        if let free @ 1.. = (self.board.area() - self.body.len()) as u32 {
            self.food = self.free.nth(self.rng.random_range(0..free)).unwrap_or(self.food);
        }
    }
}
