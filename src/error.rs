//! The library's one error type.

use std::fmt::Display;
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something was refused or failed. Each message names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A rule, setting or argument is not allowed.
    #[error("{0}")]
    Invalid(String),
    /// The operating system refused to read or write a path.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// What was tried, as a verb.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// What the operating system said.
        cause: io::Error,
    },
    /// A file or folder does not hold what it should.
    #[error("{}: {problem}", path.display())]
    Content {
        /// The file or folder.
        path: PathBuf,
        /// What was expected, and what was found.
        problem: String,
    },
    /// A run's folder no longer holds that run, so nothing was written there.
    #[error(
        "{} no longer holds this run: it has been moved, deleted or written by another process. \
         If it was moved, `train --resume` in its new place goes on from its last save",
        .0.display()
    )]
    Displaced(PathBuf),
    /// No window could be opened.
    #[error("{0}")]
    Display(String),
    /// No usable GPU was found, or the one in use failed.
    #[error("{0}")]
    Gpu(String),
}

impl Error {
    /// For `map_err` on a file operation.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.into(), cause }
    }

    /// For `map_err` on a parser's error, which may end in a line break.
    pub(crate) fn foreign(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string().trim_end().replace("\nin `", " in `"))
    }

    pub(crate) fn content(path: &Path, problem: impl Display) -> Self {
        Self::Content { path: path.into(), problem: problem.to_string() }
    }
}

/// Refuses a setting outside its range, naming both.
pub(crate) fn check_range<T: PartialOrd + Display>(
    key: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let (low, high) = range.into_inner();
    Err(Error::Invalid(format!("`{key}` is {value}, but must be from {low} to {high}")))
}
