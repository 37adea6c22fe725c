//! The checkpoint file: a [`Header`], and then the config as TOML and the trainer, in postcard.
//!
//! Postcard does not name its fields. Any change to a type that the trainer holds needs a new
//! [`VERSION`], and a migration from each released one.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use bytemuck::{Pod, Zeroable};

use super::config::Config;
use super::files;
use super::trainer::Trainer;
use crate::error::{Error, Result};
use crate::memory;

const MAGIC: [u8; 8] = *b"SNAKEPIT";
const VERSION: u32 = 3;

/// Numbers are little-endian.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: [u8; 4],
    payload_crc32: [u8; 4],
    payload_bytes: [u8; 8],
}

const HEADER_BYTES: usize = size_of::<Header>();

pub fn save(path: &Path, config: &Config, trainer: &Trainer) -> Result<()> {
    let mut bytes = encode(config, trainer, vec![0; HEADER_BYTES])?;
    let (header, payload) = bytes.split_at_mut(HEADER_BYTES);
    *bytemuck::from_bytes_mut(header) = Header {
        magic: MAGIC,
        version: VERSION.to_le_bytes(),
        payload_crc32: crc32fast::hash(payload).to_le_bytes(),
        payload_bytes: (payload.len() as u64).to_le_bytes(),
    };
    files::replace(path, &bytes)
}

pub fn load(path: &Path) -> Result<(Config, Trainer)> {
    decode(&read_payload(path)?).map_err(|problem| Error::content(path, problem))
}

/// Appends the payload. Snakes that are on a GPU are read back for it, which is how it can fail.
pub fn encode(config: &Config, trainer: &Trainer, bytes: Vec<u8>) -> Result<Vec<u8>> {
    postcard::to_extend(&(config.to_toml()?, trainer), bytes)
        .map_err(|_| Error::Gpu("the GPU failed while its snakes were read back".into()))
}

pub fn decode(payload: &[u8]) -> Result<(Config, Trainer)> {
    let (config, trainer): (&str, Trainer) = postcard::from_bytes(payload).map_err(|cause| {
        Error::Invalid(format!("expected a saved run, found other data ({cause})"))
    })?;
    let config = Config::from_toml(config)?;
    if !trainer.is_sound(&config)? {
        let problem =
            "expected a saved run, found one whose parts do not fit together; it is damaged";
        return Err(Error::Invalid(problem.into()));
    }
    Ok((config, trainer))
}

fn read_payload(path: &Path) -> Result<Vec<u8>> {
    let refuse = |problem: String| Err(Error::content(path, problem));
    let mut file = File::open(path).map_err(Error::io("read", path))?;
    let size = file.metadata().map_err(Error::io("read", path))?.len();
    let Some(found_bytes) = size.checked_sub(HEADER_BYTES as u64) else {
        return refuse(format!("expected a snakepit checkpoint, found only {size} bytes"));
    };
    let mut header = Header::zeroed();
    file.read_exact(bytemuck::bytes_of_mut(&mut header)).map_err(Error::io("read", path))?;
    if header.magic != MAGIC {
        let start = header.magic.escape_ascii();
        return refuse(format!(
            "expected a snakepit checkpoint, found a file that starts with \"{start}\""
        ));
    }
    let version = u32::from_le_bytes(header.version);
    if version != VERSION {
        return refuse(format!(
            "expected checkpoint version {VERSION}, found {version}; resume it with the snakepit that wrote it"
        ));
    }
    let expected_bytes = u64::from_le_bytes(header.payload_bytes);
    if found_bytes != expected_bytes {
        return refuse(format!(
            "expected {expected_bytes} bytes after the header, found {found_bytes}; it is cut short or damaged"
        ));
    }
    // The bytes, and the snakes that they unpack to.
    memory::require(format!("resuming {}", path.display()), 4 * size)?;
    let mut payload = Vec::new();
    file.read_to_end(&mut payload).map_err(Error::io("read", path))?;
    let (expected, found) = (u32::from_le_bytes(header.payload_crc32), crc32fast::hash(&payload));
    if found != expected {
        return refuse(format!(
            "expected the checksum {expected:08x}, found {found:08x}; it is damaged"
        ));
    }
    Ok(payload)
}
