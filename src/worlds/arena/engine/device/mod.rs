//! What the two GPU backends share: their shaders, compiled, and the way that newborns reach them.

mod kernel;
pub mod shader;

pub use kernel::{Kernel, MEMORY_BUDGET, Places};
