//! A checkpoint's payload: MessagePack values, three for each section. They are its name, its
//! version, and its contents, in which structs name their fields.
//!
//! A new field with a default needs no new version. Any other change to a section's types does, with
//! a migration from each version that was released.

use std::io::{self, Write};

use rmp_serde::decode::ReadRefReader;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::run::config::Config;
use crate::run::history::History;
use crate::run::settings::Settings;
use crate::run::trainer::Trainer;

/// A name and a version.
pub type Section = (&'static str, u32);

/// As TOML.
const CONFIG: Section = ("config", 1);
const PROGRESS: Section = ("progress", 1);
/// As CSV.
const HISTORY: Section = ("history", 1);
const FOUNDER: Section = ("founder", 1);
const CHAMPIONS: Section = ("champions", 1);
const TEST: Section = ("test", 1);
const LEARNER: Section = ("learner", 1);

/// No section nests this deeply.
const MAX_DEPTH: usize = 32;

/// Episodes that are on a GPU are read back for it, so that can make it fail too.
pub fn encode(settings: &Settings, trainer: &Trainer, out: &mut impl Write) -> io::Result<()> {
    let Trainer { progress, history, champions, test, learner } = trainer;
    write(
        out,
        CONFIG,
        &settings
            .config
            .without_paths()
            .and_then(|config| config.to_toml())
            .map_err(io::Error::other)?,
    )?;
    write(out, PROGRESS, progress)?;
    write(out, HISTORY, &serde_bytes::Bytes::new(history.csv()))?;
    write(out, FOUNDER, &settings.setup.founder)?;
    write(out, CHAMPIONS, champions)?;
    write(out, TEST, test)?;
    write(out, LEARNER, learner)
}

pub fn decode(payload: &[u8]) -> Result<(Settings, Trainer)> {
    let mut reader = Reader::new(payload);
    let config = Config::from_checkpoint(reader.read(CONFIG)?)?;
    let (progress, csv) = (reader.read(PROGRESS)?, reader.read(HISTORY)?);
    let settings = Settings::new(config, reader.read(FOUNDER)?)?;
    let trainer = Trainer {
        progress,
        history: History::from_csv(csv, &settings.setup.spec, settings.config.algorithm.kind())
            .map_err(garbled)?,
        champions: reader.read(CHAMPIONS)?,
        test: reader.read(TEST)?,
        learner: reader.read(LEARNER)?,
    };

    if !trainer.is_valid(&settings) {
        let problem =
            "expected a saved run, found one whose parts do not fit together; it is damaged";
        return Err(Error::Invalid(problem.into()));
    }
    Ok((settings, trainer))
}

/// Needs only the start of a payload.
pub fn config_text(payload: &[u8]) -> Result<&str> {
    Reader::new(payload).read(CONFIG)
}

pub fn write(out: &mut impl Write, section: Section, contents: &impl Serialize) -> io::Result<()> {
    let mut serializer = rmp_serde::Serializer::new(out).with_struct_map();
    let written = (section.0.serialize(&mut serializer))
        .and_then(|()| section.1.serialize(&mut serializer))
        .and_then(|()| contents.serialize(&mut serializer));
    written.map_err(|error| match error {
        rmp_serde::encode::Error::InvalidValueWrite(cause) => cause.into(),
        other => io::Error::other(other),
    })
}

/// The error for a payload that cannot be read at all.
pub fn garbled(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("expected a saved run, found other data ({cause})"))
}

struct Reader<'a>(rmp_serde::Deserializer<ReadRefReader<'a, [u8]>>);

impl<'a> Reader<'a> {
    fn new(payload: &'a [u8]) -> Self {
        let mut deserializer = rmp_serde::Deserializer::from_read_ref(payload);
        deserializer.set_max_depth(MAX_DEPTH);
        Self(deserializer)
    }

    fn read<T: Deserialize<'a>>(&mut self, (name, version): Section) -> Result<T> {
        let found: (&str, u32) = (self.value()?, self.value()?);
        if found != (name, version) {
            return Err(Error::Invalid(format!(
                "expected version {version} of the section `{name}`, found version {} of `{}`; \
                 resume it with the snakepit that wrote it",
                found.1,
                found.0.escape_debug()
            )));
        }
        self.value()
    }

    fn value<T: Deserialize<'a>>(&mut self) -> Result<T> {
        T::deserialize(&mut self.0).map_err(garbled)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_of_another_version_is_named() {
        let mut payload = Vec::new();
        write(&mut payload, CONFIG, &"").unwrap();
        write(&mut payload, (PROGRESS.0, 9), &()).unwrap();
        let error = decode(&payload).err().unwrap().to_string();
        assert!(error.contains("version 1 of the section `progress`, found version 9"), "{error}");
    }

    #[test]
    fn a_failure_to_serialise_keeps_its_cause() {
        let before_1970 = std::time::UNIX_EPOCH - std::time::Duration::from_secs(1);
        let error = write(&mut Vec::new(), PROGRESS, &before_1970).unwrap_err().to_string();
        assert!(error.contains("UNIX_EPOCH") && !error.contains("GPU"), "{error}");
    }
}
