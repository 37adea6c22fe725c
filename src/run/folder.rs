//! A run's folder, which one process at a time may write.
//!
//! The checkpoint is the truth. The [other files](super::outputs) are made from it and written after
//! it, so a kill can leave them one save behind, and never ahead.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::checkpoint::{self, Header};
use super::config::Config;
use super::config_file::ConfigFile;
use super::layout::{self, CHECKPOINT, CONFIG};
use super::outputs::Outputs;
use super::settings::Settings;
use super::trainer::Trainer;
use crate::error::{Error, Result};

const LOCK: &str = ".lock";

pub struct Folder {
    pub path: PathBuf,
    /// The checkpoint as this process last read or wrote it. A folder that holds any other is not this
    /// run's any more: it has been moved, and another may have taken its name.
    saved: Option<Header>,
    /// Whether this process made it.
    is_new: bool,
    outputs: Outputs,
    /// The operating system lets go of it however the process ends.
    lock: Option<File>,
}

impl Folder {
    /// Claims a folder for a new run, unless that would overwrite something.
    pub fn create(path: &Path, settings: &Settings) -> Result<Self> {
        refuse_if_taken(path, settings)?;
        let is_new = !path.exists();
        fs::create_dir_all(path).map_err(Error::io("create", path))?;
        let folder = Self::lock(path, is_new)?;
        // Another process may have come and gone since the first look.
        refuse_if_taken(path, settings)?;
        Ok(folder)
    }

    /// Claims the folder in `parent` with the lowest number that is free.
    pub fn create_numbered(parent: &Path) -> Result<Self> {
        fs::create_dir_all(parent).map_err(Error::io("create", parent))?;
        let mut number = 1u64;
        loop {
            let path = parent.join(number.to_string());
            match fs::create_dir(&path) {
                Ok(()) => return Self::lock(&path, true),
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => number += 1,
                Err(cause) => return Err(Error::io("create", &path)(cause)),
            }
        }
    }

    /// Claims a folder that holds a run, and loads it, with any edits to its config that a run allows.
    pub fn open(path: &Path) -> Result<(Self, Settings, Trainer, Option<Config>)> {
        let saved = path.join(CHECKPOINT);
        if !saved.try_exists().unwrap_or(path.is_dir()) {
            let found = if path.exists() { "none" } else { "no such folder" };
            return Err(Error::content(
                path,
                format!("expected a run folder with a {CHECKPOINT}, found {found}"),
            ));
        }
        let mut folder = Self::lock(path, false)?;
        let (header, settings, trainer) = checkpoint::load(&saved)?;
        (folder.saved, folder.outputs) = (Some(header), Outputs::found_in(path));
        let shown = path.join(CONFIG);
        let edited = shown
            .exists()
            .then(|| ConfigFile::read_runs(&shown)?.config()?.with_whole_world())
            .transpose()?;
        if edited.as_ref().is_some_and(|edited| !edited.breeds_as(&settings.config)) {
            let problem = "its settings were changed, but a run keeps those that it began with; \
                           move the file away to resume, and use `train --fork` to go on with other settings";
            return Err(Error::content(&shown, problem));
        }
        Ok((folder, settings, trainer, edited))
    }

    /// Saves the run. Only the checkpoint can fail it: trouble with any other file is returned as a
    /// note, and that file is tried again at the next save.
    pub fn save(&mut self, settings: &Settings, trainer: &Trainer) -> Result<Vec<String>> {
        let path = self.path.join(CHECKPOINT);
        self.check_is_ours()?;
        let saved = checkpoint::save(&path, settings, trainer);
        self.saved = Some(saved.or_else(|error| self.check_is_ours().and(Err(error)))?);
        let is_ours = || checkpoint::load_header(&path).is_ok_and(|found| found == self.saved);
        Ok(self.outputs.update(&self.path, settings, trainer, is_ours))
    }

    fn check_is_ours(&self) -> Result<()> {
        match checkpoint::load_header(&self.path.join(CHECKPOINT))? == self.saved {
            true => Ok(()),
            false => Err(Error::Displaced(self.path.clone())),
        }
    }

    fn lock(path: &Path, is_new: bool) -> Result<Self> {
        let outputs = Outputs::default();
        let mut folder = Self { path: path.into(), saved: None, is_new, outputs, lock: None };
        // Windows locks no file that is open only to append.
        let lock = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path.join(LOCK))
            .map_err(Error::io("write in", path))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                folder.is_new = false;
                return Err(Error::content(path, "another process is writing this run"));
            }
            // A second writer is then found at a save, when the checkpoint is not as it was left.
            Err(TryLockError::Error(cause)) if has_no_locks(&cause) => {}
            Err(TryLockError::Error(cause)) => return Err(Error::io("lock", path)(cause)),
        }
        folder.lock = Some(lock);
        Ok(folder)
    }
}

/// A start that fails leaves no empty folder behind.
impl Drop for Folder {
    fn drop(&mut self) {
        if self.is_new && self.saved.is_none() && !self.path.join(CHECKPOINT).exists() {
            self.lock = None;
            _ = fs::remove_file(self.path.join(LOCK));
            _ = fs::remove_dir(&self.path);
        }
    }
}

/// Lustre without its `flock` option has none, and nor has NFS without its lock daemon.
fn has_no_locks(cause: &io::Error) -> bool {
    #[cfg(unix)]
    if matches!(cause.raw_os_error(), Some(libc::ENOLCK | libc::EOPNOTSUPP)) {
        return true;
    }
    cause.kind() == ErrorKind::Unsupported
}

fn refuse_if_taken(path: &Path, settings: &Settings) -> Result<()> {
    if path.join(CHECKPOINT).exists() {
        let problem = "it already holds a run; resume that, or choose another folder";
        return Err(Error::content(path, problem));
    }
    match layout::outputs(settings.config.algorithm.kind(), &settings.setup.spec)
        .into_iter()
        .find(|name| path.join(name).exists())
    {
        None => Ok(()),
        Some(name) => Err(Error::content(
            path,
            format!("a run would overwrite its {name}; choose another folder"),
        )),
    }
}
