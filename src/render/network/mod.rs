//! A snake's network, live. Each diagram takes the rest of a panel.

mod arena;
mod grid;
mod wiring;

pub use arena::in_arena;
pub use grid::on_grid;
