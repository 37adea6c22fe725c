//! Reading files of bounded size, and writing files that others may be reading.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use crate::error::{Error, Result};

pub const MAX_CONFIG_BYTES: u64 = 1 << 20;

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
    replace_with(path, |file| file.write_all(bytes))
}

/// Like [`replace`], for contents that `fill` writes.
pub fn replace_with<T>(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T> {
    let draft = path.with_added_extension("tmp");
    let write = || {
        let mut file = File::create(&draft)?;
        let result = fill(&mut file)?;
        file.sync_all()?;
        fs::rename(&draft, path).map(|()| result)
    };
    write().inspect_err(|_| _ = fs::remove_file(&draft)).map_err(Error::io("write", path))
}

/// Makes a file end with these records from `offset`, and returns its length. It writes only from the
/// first that differs, so a program that follows the file as it grows reads each one once.
pub fn extend(path: &Path, offset: u64, records: impl Iterator<Item = Vec<u8>>) -> Result<u64> {
    let write = || -> io::Result<u64> {
        let mut file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.seek(SeekFrom::Start(offset))?;
        let (mut records, mut old, mut same) = (records.peekable(), BufReader::new(&file), offset);
        let mut is_there = |record: &Vec<u8>| {
            let mut found = vec![0; record.len()];
            old.read_exact(&mut found).is_ok() && found == *record
        };
        while let Some(record) = records.next_if(&mut is_there) {
            same += record.len() as u64;
        }
        file.set_len(same)?;
        file.seek(SeekFrom::End(0))?;
        let mut new = BufWriter::new(file);
        records.try_for_each(|record| new.write_all(&record))?;
        new.stream_position()
    };
    write().map_err(Error::io("write", path))
}
