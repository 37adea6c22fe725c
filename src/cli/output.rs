//! Results go to stdout and notes to stderr. Neither panics when its reader has gone.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{ErrorKind, Write, stderr, stdout};
use std::path::Path;

use anyhow::Context;
use parking_lot::Mutex;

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

/// A note that is shown only the first time that it is given.
pub fn note_once(text: String) {
    static SHOWN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SHOWN.lock().insert(text.clone()) {
        note(text);
    }
}

/// A mean and its standard error, with `decimals` places or as many more as it takes to show the error.
pub fn with_error(mean: f64, sem: f64, decimals: usize) -> String {
    if sem == 0.0 {
        return format!("{mean:.decimals$}");
    }
    let decimals = decimals.max((-sem.log10()).ceil() as usize);
    format!("{mean:.decimals$} ± {sem:.decimals$}")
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
