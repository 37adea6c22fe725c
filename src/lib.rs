pub mod arena;
mod error;
pub use error::{Error, Result};
pub mod backend;
