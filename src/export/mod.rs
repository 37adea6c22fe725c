//! Models in forms that other tools read: ONNX files, pictures and films.
//!
//! ```
//! use snakepit::{export, run::Model};
//!
//! let model = Model::load("champion".as_ref())?;
//! let onnx = export::to_onnx(&model.agent());
//! assert!(onnx.len() > 4 * 1090);
//! # Ok::<(), snakepit::Error>(())
//! ```

mod animation;
mod image;
mod offscreen;

pub use image::{Film, Image, Shot};
pub(crate) use offscreen::OffscreenRenderer;

pub use crate::policy::to_onnx;
