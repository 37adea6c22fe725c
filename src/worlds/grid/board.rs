//! The board's geometry. x runs right and y runs down.

use serde::{Deserialize, Serialize};

use crate::error::{Result, check_range};

/// The size of a board, in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Board {
    width: u8,
    height: u8,
}

impl Board {
    /// The longest side. A row is one 32-bit word.
    pub const MAX_SIDE: u32 = u32::BITS;

    /// Fails unless each side is from 4 to [`Self::MAX_SIDE`].
    pub fn new(width: u32, height: u32) -> Result<Self> {
        check_range("grid.width", width, 4..=Self::MAX_SIDE)?;
        check_range("grid.height", height, 4..=Self::MAX_SIDE)?;
        Ok(Self::of(width as u8, height as u8))
    }

    pub(super) const fn of(width: u8, height: u8) -> Self {
        Self { width, height }
    }

    /// Its columns.
    pub fn width(self) -> i32 {
        self.width.into()
    }

    /// Its rows.
    pub fn height(self) -> i32 {
        self.height.into()
    }

    /// Its cells.
    pub fn area(self) -> usize {
        usize::from(self.width) * usize::from(self.height)
    }

    /// Whether a cell is on it.
    pub fn contains(self, cell: Cell) -> bool {
        (0..self.width()).contains(&cell.x) && (0..self.height()).contains(&cell.y)
    }
}

impl std::fmt::Display for Board {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} × {}", self.width, self.height)
    }
}

/// A place on a board, or off it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cell {
    /// From the left.
    pub x: i32,
    /// From the top.
    pub y: i32,
}

impl Cell {
    /// Its neighbour.
    pub fn toward(self, direction: Direction) -> Self {
        let [x, y] = direction.offset();
        Self { x: self.x + x, y: self.y + y }
    }

    /// The steps to another, were nothing in the way.
    pub fn distance(self, other: Self) -> u32 {
        self.x.abs_diff(other.x) + self.y.abs_diff(other.y)
    }
}

/// The ways to move, clockwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "as on a screen")]
pub enum Direction {
    Up,
    Right,
    Down,
    Left,
}

impl Direction {
    /// In the order that inputs and outputs use.
    pub const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    /// The direction that is some quarter turns clockwise of it.
    pub fn turned(self, quarters: usize) -> Self {
        Self::ALL[(self as usize + quarters) % 4]
    }

    /// Straight on, to its right and to its left.
    pub fn choices(self) -> [Self; 3] {
        [self, self.turned(1), self.turned(3)]
    }

    /// What a step adds to x and y.
    pub fn offset(self) -> [i32; 2] {
        [[0, -1], [1, 0], [0, 1], [-1, 0]][self as usize]
    }
}
