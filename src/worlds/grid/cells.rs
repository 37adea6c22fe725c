//! Sets of cells as bitboards, and the search that spreads through them a whole wave at a time.

use fearless_simd::{Level, dispatch, prelude::*, u32x8};

use serde::{Deserialize, Serialize};

use super::board::{Board, Cell};

const ROWS: usize = Board::MAX_SIDE as usize;
/// Rows in a vector.
const BAND: usize = 8;

/// One word for each row, with bit x for column x.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cells([u32; ROWS]);

impl Cells {
    pub fn all(board: Board) -> Self {
        let row = u32::MAX >> (Board::MAX_SIDE - board.width() as u32);
        Self(std::array::from_fn(|y| if (y as i32) < board.height() { row } else { 0 }))
    }

    /// These cells, which are all on a board.
    #[inline]
    pub fn of(cells: impl IntoIterator<Item = Cell>) -> Self {
        let mut set = Self::default();
        cells.into_iter().for_each(|cell| set.insert(cell));
        set
    }

    /// Any cell may be asked after.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.row(cell.y).checked_shr(cell.x as u32).is_some_and(|row| row & 1 == 1)
    }

    /// A row that is off the board is empty.
    #[inline]
    pub fn row(&self, y: i32) -> u32 {
        self.0.get(y as usize).copied().unwrap_or(0)
    }

    #[inline]
    pub fn insert(&mut self, cell: Cell) {
        self.0[cell.y as usize] |= 1 << cell.x;
    }

    #[inline]
    pub fn remove(&mut self, cell: Cell) {
        self.0[cell.y as usize] &= !(1 << cell.x);
    }

    #[inline(always)]
    pub fn count(&self) -> u32 {
        let pairs: [u64; ROWS / 2] = bytemuck::cast(self.0);
        pairs.iter().map(|pair| pair.count_ones()).sum()
    }

    /// The cell with this many before it, in reading order.
    pub fn nth(&self, mut before: u32) -> Option<Cell> {
        for (&row, y) in self.0.iter().zip(0..) {
            if before < row.count_ones() {
                let rest = (0..before).fold(row, |rest, _| rest & (rest - 1));
                return Some(Cell { x: rest.trailing_zeros() as i32, y });
            }
            before -= row.count_ones();
        }
        None
    }
}

/// Searches the `open` cells of a board.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub simd: Level,
    pub board: Board,
    pub open: &'a Cells,
}

impl Search<'_> {
    /// Grows `reached` by one step at a time until it holds a goal, and returns the steps. With none
    /// in reach, it returns `None` and `reached` holds all that is.
    pub fn spread(self, reached: &mut Cells, goals: &Cells) -> Option<u32> {
        dispatch!(self.simd, simd => match (self.board.height() as usize).div_ceil(BAND) {
            1 => spread::<_, 1>(simd, reached, self.open, goals),
            2 => spread::<_, 2>(simd, reached, self.open, goals),
            _ => spread::<_, 4>(simd, reached, self.open, goals),
        })
    }
}

/// The whole board stays in `BANDS` vector registers.
#[inline(always)]
fn spread<S: Simd, const BANDS: usize>(
    simd: S,
    cells: &mut Cells,
    open: &Cells,
    goals: &Cells,
) -> Option<u32> {
    let nothing = u32x8::splat(simd, 0);
    let [mut reached, open, goals] =
        [load::<S, BANDS>(simd, cells), load(simd, open), load(simd, goals)];
    let mut steps = 0;
    let found = loop {
        let (mut met, mut gained, before) = (nothing, nothing, reached);
        for band in 0..BANDS {
            let rows = before[band];
            let above =
                if band == 0 { nothing } else { before[band - 1] }.slide::<{ BAND - 1 }>(rows);
            let below = rows.slide::<1>(if band + 1 == BANDS { nothing } else { before[band + 1] });
            reached[band] = rows | (rows << 1 | rows >> 1 | above | below) & open[band];
            met |= rows & goals[band];
            gained |= reached[band] ^ rows;
        }
        if met.simd_eq(0).any_false() {
            reached = before;
            break Some(steps);
        }
        if gained.simd_eq(0).all_true() {
            break None;
        }
        steps += 1;
    };
    for (rows, band) in cells.0.as_chunks_mut::<BAND>().0.iter_mut().zip(reached) {
        *rows = band.to_array();
    }
    found
}

#[inline(always)]
fn load<S: Simd, const BANDS: usize>(simd: S, cells: &Cells) -> [u32x8<S>; BANDS] {
    let mut bands = [u32x8::splat(simd, 0); BANDS];
    for (band, rows) in bands.iter_mut().zip(cells.0.as_chunks().0) {
        *band = u32x8::load_array(simd, *rows);
    }
    bands
}
