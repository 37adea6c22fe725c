//! A window that shows any world live.
//!
//! Three threads share the state of one window:
//!
//! | Thread | Job |
//! |---|---|
//! | The window | Lays out each frame around the world's [`View`](crate::world::View), and sets the controls |
//! | The clock | Ticks that view in real time, whatever the window is doing |
//! | The training | Trains, or reads another process's run, and posts its status |

mod app;
mod clock;
mod keys;
mod layout;
mod notice;
mod open;
mod pace;
mod panels;
mod screen;
mod series;
mod shared;
mod status;
#[cfg(test)]
mod tests;
mod training;
mod views;
mod window;

pub use open::{ViewMode, Viewer};
