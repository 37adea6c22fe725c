//! Reading files of bounded size, and replacing files whole.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::arena::Genome;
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

pub fn read_genome(path: &Path) -> Result<Genome> {
    let bytes = read_small(path, "a genome", Genome::LEN as u64)?;
    Genome::from_bytes(&bytes).map_err(|problem| Error::content(path, problem))
}

/// Saves a genome in a folder, and returns its path. The name comes from the bytes, so saving one
/// snake twice makes one file.
pub fn save_genome(folder: &Path, genome: &Genome) -> Result<PathBuf> {
    let path = folder.join(format!("snake-{:08x}.dna", crc32fast::hash(&genome.0)));
    replace(&path, &genome.0)?;
    Ok(path)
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
