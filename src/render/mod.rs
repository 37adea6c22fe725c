//! Drawing, into a window or a texture. It knows no world, and needs no display.
//!
//! A [`Scene`] lists shapes in a world's own pixels, a [`Camera`] says which part of it fills the
//! picture, and a [`Canvas`] or the viewer draws them all with one instanced call.

mod camera;
mod canvas;
mod compositor;
pub mod network;
pub mod palette;
mod renderer;
mod scene;
pub(crate) mod theme;
mod values;
pub(crate) mod wiring;

pub use camera::Camera;
pub use canvas::{Canvas, Picture};
#[cfg(feature = "viewer")]
pub(crate) use compositor::Compositor;
pub(crate) use compositor::{Frame, Overlay};
pub use scene::Scene;
