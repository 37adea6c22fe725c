//! The library, for Python. It converts arguments and releases the GIL, and `native.pyi` gives its types.
//!
//! Settings cross as JSON text.

mod envs;
mod error;
mod evaluate;
mod model;
mod train;
mod world;

#[pyo3::pymodule]
mod native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{envs::Envs, evaluate::Backend, model::Model, train::train, world::World};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn worlds() -> Vec<&'static str> {
        snakepit::worlds::all().iter().map(|kind| kind.name).collect()
    }

    #[pyfunction]
    fn quiet_variable() -> Option<(&'static str, &'static str)> {
        snakepit::gpu::quiet_variable()
    }

    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| snakepit::cli::main(arguments))
    }
}
