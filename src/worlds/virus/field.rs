//! The tray, and what is fixed in it. Its origin is its centre, and y runs up.

use glam::{DVec2, dvec2};

use super::discs::are_touching;

pub const SIZE: DVec2 = dvec2(2.75, 4.68);
pub const VIRUS_RADIUS: f64 = 0.123;
pub const CELL_RADIUS: f64 = 0.133;
pub const MARROW_RADIUS: f64 = 0.25;
pub const DEFENDER_RADIUS: f64 = 0.125;

pub const START: DVec2 = dvec2(0.0, 0.04);
/// Where defenders are born.
pub const MARROWS: [DVec2; 2] = [dvec2(-1.0, 1.92), dvec2(0.99, -1.99)];
#[rustfmt::skip]
pub const CELLS: [DVec2; 20] = [
    dvec2(0.19, 1.96), dvec2(0.87, 1.86), dvec2(-0.44, 1.62), dvec2(0.28, 1.28), dvec2(-0.98, 1.15),
    dvec2(0.95, 1.14), dvec2(-0.10, 0.89), dvec2(-0.65, 0.69), dvec2(0.65, 0.62), dvec2(-1.07, 0.11),
    dvec2(1.06, 0.03), dvec2(-0.44, -0.24), dvec2(0.26, -0.42), dvec2(0.81, -0.66), dvec2(-0.96, -0.83),
    dvec2(-0.03, -1.26), dvec2(0.73, -1.30), dvec2(-0.91, -1.60), dvec2(0.22, -1.86), dvec2(-0.42, -1.99),
];

/// Each takes an equal share of the cells.
pub const LEVELS: usize = 4;

/// A set of cells, with a bit for each.
pub type Cells = u32;
pub const ALL_CELLS: Cells = (1 << CELLS.len()) - 1;

pub fn each_cell(cells: Cells) -> impl Iterator<Item = usize> + Clone {
    let rests = std::iter::successors(Some(cells), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

/// Those of some cells that a virus would overlap at a place.
pub fn cells_under(at: DVec2, cells: Cells) -> Cells {
    let is_under = |cell: usize| are_touching(at, CELLS[cell], VIRUS_RADIUS + CELL_RADIUS);
    each_cell(cells).fold(0, |under, cell| under | Cells::from(is_under(cell)) << cell)
}

/// The nearest place where a disc is inside the walls. One that is too wide for that is centred.
pub fn inside(at: DVec2, radius: f64) -> DVec2 {
    let room = (SIZE / 2.0 - radius).max(DVec2::ZERO);
    at.max(-room).min(room)
}
