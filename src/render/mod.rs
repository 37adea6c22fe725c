//! Draws either world, into a window or a texture. It needs no display.
//!
//! A [`Scene`] lists shapes in the world's pixels, a [`Camera`] says which part of the world fills
//! the picture, and a [`Canvas`] or the viewer draws them all with one instanced call.

mod board;
mod camera;
mod canvas;
mod compositor;
pub(crate) mod network;
pub mod palette;
mod renderer;
mod scene;
pub(crate) mod theme;
pub(crate) mod vitals;

pub use board::Look;
pub use camera::Camera;
pub use canvas::{Canvas, Picture};
#[cfg(feature = "viewer")]
pub(crate) use compositor::Compositor;
pub(crate) use compositor::{Overlay, View};
pub use scene::Scene;
