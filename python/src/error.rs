//! The library's errors as exceptions.

use std::io;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pub type Result<T> = std::result::Result<T, Error>;

/// An exception, which `?` also makes of the library's errors.
pub struct Error(PyErr);

impl From<snakepit::Error> for Error {
    fn from(error: snakepit::Error) -> Self {
        use snakepit::Error::{Content, Invalid, Io};
        let message = error.to_string();
        Self(match error {
            Invalid(_) | Content { .. } => PyValueError::new_err(message),
            Io { cause, .. } => io::Error::new(cause.kind(), message).into(),
            _ => PyRuntimeError::new_err(message),
        })
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self(PyValueError::new_err(error.to_string()))
    }
}

impl From<numpy::AsSliceError> for Error {
    fn from(error: numpy::AsSliceError) -> Self {
        Self(error.into())
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Error> for PyErr {
    fn from(Error(error): Error) -> Self {
        error
    }
}
