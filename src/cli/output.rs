//! Results go to stdout and notes to stderr. Neither panics when its reader has gone.

use std::fmt::Display;
use std::io::{ErrorKind, Write, stderr, stdout};
use std::path::Path;

use anyhow::Context;

pub fn result(text: impl Display) -> anyhow::Result<()> {
    match writeln!(stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    result(serde_json::to_string(value)?)
}

pub fn note(text: impl Display) {
    // In one write, so that the lines of several ranks do not mix.
    _ = stderr().write_all(format!("{text}\n").as_bytes());
}

/// Refuses a name for an output file that says it is another kind, and so may be one of the user's.
pub fn require_extension(path: &Path, extension: &str) -> anyhow::Result<()> {
    let matches = path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension));
    anyhow::ensure!(matches, "{}: expected a name that ends in .{extension}", path.display());
    Ok(())
}

/// A path as it must be typed into a shell.
pub fn quoted(path: &Path) -> String {
    let path = path.to_string_lossy();
    shlex::try_quote(&path).unwrap_or_default().into_owned()
}
