//! Results go to stdout and notes to stderr. Neither panics when its reader has gone.

use std::fmt::Display;
use std::fs::{self, File};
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

pub fn file(path: &Path, contents: impl AsRef<[u8]>) -> anyhow::Result<()> {
    fs::write(path, contents).with_context(|| cannot_write(path))
}

/// Long work should not be the way to find that its result cannot be written.
pub fn require_writable(path: &Path) -> anyhow::Result<()> {
    let is_new = !path.exists();
    let opened = File::options().append(true).create(true).open(path).map(drop);
    opened
        .and_then(|()| if is_new { fs::remove_file(path) } else { Ok(()) })
        .with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Which of these an output file's name ends in. Any other may be one of the user's, and is refused.
pub fn require_extension<'a>(path: &Path, extensions: &[&'a str]) -> anyhow::Result<&'a str> {
    let found = path.extension().unwrap_or_default();
    extensions.iter().copied().find(|known| found.eq_ignore_ascii_case(known)).with_context(|| {
        format!("{}: expected a name that ends in .{}", path.display(), extensions.join(" or ."))
    })
}

/// A path as it must be typed into a shell.
pub fn quoted(path: &Path) -> String {
    let path = path.to_string_lossy();
    if cfg!(windows) {
        // A backslash escapes nothing there, and no name has a quote in it.
        let is_plain = path.chars().all(|c| c.is_alphanumeric() || r"\/.:_-".contains(c));
        return if is_plain { path.into() } else { format!("\"{path}\"") };
    }
    shlex::try_quote(&path).unwrap_or_default().into_owned()
}
