//! A run's folder, which one process at a time may write.
//!
//! The checkpoint is the truth. The other files are made from it and written after it, so a kill
//! can leave them one save behind, and never ahead.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::budget::Steps;
use super::config::Config;
use super::trainer::Trainer;
use super::{checkpoint, curves, files, metrics, tensorboard};
use crate::error::{Error, Result};

pub const CHECKPOINT: &str = "checkpoint.bin";
pub const CONFIG: &str = "config.toml";
pub const METRICS: &str = "metrics.csv";
const CURVE: &str = "curve.svg";
/// TensorBoard finds a run by the middle of this name.
const EVENTS: &str = "events.out.tfevents.snakepit";
const LOCK: &str = ".lock";

/// These take the extension of the run's models.
pub const CHAMPION: &str = "champion";
const FOUNDER: &str = "start";

const CONFIG_PREAMBLE: &str = "\
# `snakepit train --config` with this file repeats the run as far as it has come, which is what
# `steps` says. To change a setting, edit a copy: the run rewrites this file.

";

pub struct Folder {
    pub path: PathBuf,
    /// The operating system lets go of it however the process ends.
    _lock: File,
}

impl Folder {
    /// Claims a folder for a new run, unless that would overwrite something.
    pub fn create(path: &Path, config: &Config) -> Result<Self> {
        refuse_if_taken(path, config)?;
        fs::create_dir_all(path).map_err(Error::io("create", path))?;
        let folder = Self::lock(path)?;
        // Another process may have come and gone since the first look.
        refuse_if_taken(path, config)?;
        Ok(folder)
    }

    /// Claims the folder in `parent` with the lowest number that is free.
    pub fn create_numbered(parent: &Path) -> Result<Self> {
        fs::create_dir_all(parent).map_err(Error::io("create", parent))?;
        let mut number = 1u64;
        loop {
            let path = parent.join(number.to_string());
            match fs::create_dir(&path) {
                Ok(()) => return Self::lock(&path),
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => number += 1,
                Err(cause) => return Err(Error::io("create", &path)(cause)),
            }
        }
    }

    /// Claims a folder that holds a run, and loads it.
    pub fn open(path: &Path) -> Result<(Self, Config, Trainer)> {
        let saved = path.join(CHECKPOINT);
        if !saved.try_exists().unwrap_or(path.is_dir()) {
            let found = if path.exists() { "none" } else { "no such folder" };
            return Err(Error::content(
                path,
                format!("expected a run folder with a {CHECKPOINT}, found {found}"),
            ));
        }
        let folder = Self::lock(path)?;
        let (config, trainer) = checkpoint::load(&saved)?;
        let shown = path.join(CONFIG);
        if shown.exists() && !Config::load(&shown)?.breeds_as(&config) {
            let problem = "its settings were changed, but a run keeps those that it began with; \
                           move the file away to resume, and pass it to `train --config` for a new run";
            return Err(Error::content(&shown, problem));
        }
        Ok((folder, config, trainer))
    }

    pub fn save(&self, config: &Config, trainer: &Trainer) -> Result<()> {
        checkpoint::save(&self.path.join(CHECKPOINT), config, trainer)?;
        let write = |name: &str, bytes: &[u8]| files::replace(&self.path.join(name), bytes);
        let mut repeat = config.clone();
        if let steps @ 1.. = trainer.settled_steps() {
            (repeat.steps, repeat.time) = (Some(Steps(steps)), None);
        }
        if let Some(founder) = &trainer.founder {
            write(&model_name(FOUNDER, config), &founder.to_bytes())?;
            repeat.from = Some(model_name(FOUNDER, config).into());
        }
        write(CONFIG, [CONFIG_PREAMBLE, &repeat.to_toml()?].concat().as_bytes())?;
        let history = &trainer.history;
        if let Some(champion) = &trainer.champion {
            write(&model_name(CHAMPION, config), &champion.agent().to_bytes())?;
            write(CURVE, curves::of_one_run(config, history)?.as_bytes())?;
        }
        let csv = metrics::to_csv(history).map_err(Error::io("write", &self.path.join(METRICS)))?;
        write(METRICS, &csv)?;
        let events = tensorboard::to_events(history, &config.world()?, trainer.began);
        files::extend(&self.path.join(EVENTS), &events)
    }

    fn lock(path: &Path) -> Result<Self> {
        // Windows locks no file that is open only to append.
        let lock = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path.join(LOCK))
            .map_err(Error::io("write in", path))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.into(), _lock: lock }),
            Err(TryLockError::WouldBlock) => {
                Err(Error::content(path, "another process is writing this run"))
            }
            Err(TryLockError::Error(cause)) => Err(Error::io("lock", path)(cause)),
        }
    }
}

/// The name of one of a run's model files.
pub fn model_name(stem: &str, config: &Config) -> String {
    format!("{stem}.{}", config.algorithm.format().extension())
}

fn refuse_if_taken(path: &Path, config: &Config) -> Result<()> {
    let [champion, founder] = [CHAMPION, FOUNDER].map(|stem| model_name(stem, config));
    match [CHECKPOINT, CONFIG, &champion, METRICS, &founder, CURVE, EVENTS]
        .into_iter()
        .find(|name| path.join(name).exists())
    {
        None => Ok(()),
        Some(CHECKPOINT) => Err(Error::content(
            path,
            "it already holds a run; resume that, or choose another folder",
        )),
        Some(name) => Err(Error::content(
            path,
            format!("a run would overwrite its {name}; choose another folder"),
        )),
    }
}
