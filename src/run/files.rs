//! Reading files of bounded size, and replacing files whole.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// Reads a file that should hold `what`, and refuses one past `limit` without reading the rest.
pub fn read_small(path: &Path, what: &str, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(Error::io("read", path))?;
    if bytes.len() as u64 > limit {
        let size = fs::metadata(path).map_or(0, |file| file.len()).max(limit + 1);
        return Err(Error::content(
            path,
            format!("expected {what} of at most {limit} bytes, found {size}"),
        ));
    }
    Ok(bytes)
}

/// Leaves either the old file or the whole of the new one, whenever the process or the power dies.
///
/// The draft has a fixed name, so that kills leave no pile of them. One writer at a time may call.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let draft = path.with_added_extension("tmp");
    let write = || -> io::Result<()> {
        let mut file = File::create(&draft)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    write().inspect_err(|_| _ = fs::remove_file(&draft)).map_err(Error::io("write", path))
}
