//! The checkpoint file: a [`Header`], and then [`sections`] with named fields.

mod sections;
mod v3;

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;

use bytemuck::{Pod, Zeroable};

use super::config::Config;
use super::files;
use super::settings::Settings;
use super::trainer::Trainer;
use crate::error::{Error, Result};
use crate::memory;
pub use sections::{decode, encode};

const MAGIC: [u8; 8] = *b"SNAKEPIT";
const VERSION: u32 = 5;
/// The config comes first, and ends within this many bytes.
const CONFIG_BYTES: u64 = 1 << 20;

/// Numbers are little-endian. Its checksum tells one save from another.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    magic: [u8; 8],
    version: [u8; 4],
    payload_crc32: [u8; 4],
    payload_bytes: [u8; 8],
}

pub fn save(path: &Path, settings: &Settings, trainer: &Trainer) -> Result<Header> {
    files::replace_with(path, |file| {
        file.write_all(bytemuck::bytes_of(&Header::zeroed()))?;
        let mut payload = Checksummed { file, crc32: crc32fast::Hasher::new(), bytes: 0 };
        let mut buffered = BufWriter::with_capacity(1 << 16, &mut payload);
        encode(settings, trainer, &mut buffered)?;
        buffered.into_inner()?;
        let header = Header {
            magic: MAGIC,
            version: VERSION.to_le_bytes(),
            payload_crc32: payload.crc32.finalize().to_le_bytes(),
            payload_bytes: payload.bytes.to_le_bytes(),
        };
        file.rewind()?;
        file.write_all(bytemuck::bytes_of(&header))?;
        Ok(header)
    })
}

pub fn load(path: &Path) -> Result<(Header, Settings, Trainer)> {
    let (header, mut file) = open(path)?;
    // The bytes, and what they unpack to.
    let bytes = u64::from_le_bytes(header.payload_bytes);
    memory::require(format!("resuming {}", path.display()), 4 * bytes)?;
    let mut payload = Vec::new();
    file.read_to_end(&mut payload).map_err(Error::io("read", path))?;
    let (expected, found) = (u32::from_le_bytes(header.payload_crc32), crc32fast::hash(&payload));
    if found != expected {
        let problem =
            format!("expected the checksum {expected:08x}, found {found:08x}; it is damaged");
        return Err(Error::content(path, problem));
    }
    let refuse = |problem| Error::content(path, problem);
    if header.version() == v3::VERSION {
        payload = v3::migrate(payload).map_err(refuse)?;
    }
    let (settings, trainer) = decode(&payload).map_err(refuse)?;
    Ok((header, settings, trainer))
}

/// Reads no more than the config, so the checksum is not checked.
pub fn load_config(path: &Path) -> Result<Config> {
    let (header, file) = open(path)?;
    let mut start = Vec::new();
    file.take(CONFIG_BYTES).read_to_end(&mut start).map_err(Error::io("read", path))?;
    let text = match header.version() {
        v3::VERSION => v3::config_text(&start),
        _ => sections::config_text(&start),
    };
    text.and_then(Config::from_checkpoint).map_err(|problem| Error::content(path, problem))
}

/// `None` if there is no such file, or if it is too short to be a checkpoint.
pub fn load_header(path: &Path) -> Result<Option<Header>> {
    use io::ErrorKind::{NotADirectory, NotFound, UnexpectedEof};
    match File::open(path).and_then(|mut file| Header::read(&mut file)) {
        Err(cause) if matches!(cause.kind(), NotFound | NotADirectory | UnexpectedEof) => Ok(None),
        read => read.map(Some).map_err(Error::io("read", path)),
    }
}

impl Header {
    fn read(file: &mut File) -> io::Result<Self> {
        let mut header = Self::zeroed();
        file.read_exact(bytemuck::bytes_of_mut(&mut header)).map(|()| header)
    }

    fn version(self) -> u32 {
        u32::from_le_bytes(self.version)
    }
}

/// Checks the header, and leaves the file at the payload.
fn open(path: &Path) -> Result<(Header, File)> {
    let refuse = |problem: String| Err(Error::content(path, problem));
    let mut file = File::open(path).map_err(Error::io("read", path))?;
    let size = file.metadata().map_err(Error::io("read", path))?.len();
    let Some(found_bytes) = size.checked_sub(size_of::<Header>() as u64) else {
        return refuse(format!("expected a snakepit checkpoint, found only {size} bytes"));
    };
    let header = Header::read(&mut file).map_err(Error::io("read", path))?;
    if header.magic != MAGIC {
        let start = header.magic.escape_ascii();
        return refuse(format!(
            "expected a snakepit checkpoint, found a file that starts with \"{start}\""
        ));
    }
    if ![v3::VERSION, VERSION].contains(&header.version()) {
        return refuse(format!(
            "expected checkpoint version {} or {VERSION}, found {}; resume it with the snakepit that wrote it",
            v3::VERSION,
            header.version()
        ));
    }
    let expected_bytes = u64::from_le_bytes(header.payload_bytes);
    if found_bytes != expected_bytes {
        return refuse(format!(
            "expected {expected_bytes} bytes after the header, found {found_bytes}; it is cut short or damaged"
        ));
    }
    Ok((header, file))
}

/// Passes bytes on to a file, and keeps their checksum and their number.
struct Checksummed<'a> {
    file: &'a mut File,
    crc32: crc32fast::Hasher,
    bytes: u64,
}

impl Write for Checksummed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.crc32.update(&bytes[..written]);
        self.bytes += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

#[cfg(test)]
pub use v3::migrate as migrate_v3;
