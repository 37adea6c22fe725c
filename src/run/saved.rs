//! Reading a run's folder from outside, while another process may be training it.

use std::path::{Path, PathBuf};

use super::config::Config;
use super::files::read_agent;
use super::folder::{CHAMPION, CHECKPOINT, CONFIG, METRICS, model_name};
use super::metrics::Metrics;
use crate::agent::Agent;
use crate::error::{Error, Result};

/// A run folder, open for reading. It takes no lock, since a run replaces its files whole.
pub struct SavedRun {
    folder: PathBuf,
    config: Config,
}

impl SavedRun {
    /// Reads the run's settings.
    pub fn open(folder: &Path) -> Result<Self> {
        if !folder.join(CONFIG).exists() {
            return Err(Error::content(
                folder,
                format!("expected a run folder with a {CONFIG} and a champion, found no {CONFIG}"),
            ));
        }
        Ok(Self { folder: folder.into(), config: Config::load(&folder.join(CONFIG))? })
    }

    /// The run that a path names: a folder, or the champion file inside one. `None` for other files.
    pub(crate) fn named_by(path: &Path) -> Result<Option<Self>> {
        let is_its_champion = path.file_stem().is_some_and(|stem| stem == CHAMPION)
            && path.with_file_name(CHECKPOINT).exists();
        let folder = if is_its_champion { path.parent() } else { path.is_dir().then_some(path) };
        let run = folder.map(Self::open).transpose()?;
        Ok(run.filter(|run| !is_its_champion || path.ends_with(model_name(CHAMPION, &run.config))))
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Its settings.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Its champion as last saved, if it has one yet.
    pub fn champion(&self) -> Result<Option<Agent>> {
        let path = self.folder.join(model_name(CHAMPION, &self.config));
        path.exists().then(|| read_agent(&path)).transpose()
    }

    /// Its metrics as last saved.
    pub fn history(&self) -> Result<Vec<Metrics>> {
        let path = self.folder.join(METRICS);
        csv::Reader::from_path(&path)
            .and_then(|reader| reader.into_deserialize().collect())
            .map_err(|problem| Error::content(&path, problem))
    }
}
