//! Draws either world, into a window or a texture. It needs no display.
//!
//! A [`Scene`] lists shapes in the world's pixels, a [`Camera`] says which part of the world fills
//! the picture, and a [`Renderer`] draws them all with one instanced call.

mod board;
mod camera;
mod canvas;
pub mod palette;
mod renderer;
mod scene;

pub use board::Look;
pub use camera::Camera;
pub use canvas::{Canvas, Picture};
pub use renderer::Renderer;
pub use scene::Scene;
