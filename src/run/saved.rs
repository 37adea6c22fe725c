//! Reading a run's folder from outside, while another process may be training it.

use std::path::{Path, PathBuf};

use super::budget::Steps;
use super::checkpoint;
use super::config::Config;
use super::config_file::ConfigFile;
use super::files::{MAX_CONFIG_BYTES, read_small};
use super::layout::{
    self, CHAMPION, CHAMPIONS, CHECKPOINT, CONFIG, CONFIG_MARK, METRICS, SAVED_MODEL,
};
use super::metrics::Metrics;
use super::model_file;
use super::trainer::Trainer;
use crate::error::{Error, Result};
use crate::policy::{Policy, PolicyKind};
use crate::world::AnyWorld;

/// A run folder, open for reading. It takes no lock, since a run replaces its files whole.
pub struct SavedRun {
    folder: PathBuf,
    config: Config,
    world: AnyWorld,
    /// The file that the config came from.
    source: PathBuf,
}

impl SavedRun {
    /// Reads the run's settings: from its checkpoint, since its `config.toml` may have been edited, or
    /// from that if there is no checkpoint to read.
    pub fn open(folder: &Path) -> Result<Self> {
        let [checkpoint, shown] = [CHECKPOINT, CONFIG].map(|name| folder.join(name));
        let (config, source) = match checkpoint::load_config(&checkpoint) {
            Ok(config) => (config, checkpoint),
            Err(_) if shown.exists() => {
                (ConfigFile::read_runs(&shown)?.config()?.with_whole_world()?, shown)
            }
            Err(error) if checkpoint.exists() => return Err(error),
            Err(_) => {
                let problem = format!(
                    "expected a run folder with a {CONFIG} and a champion, found no {CONFIG}"
                );
                return Err(Error::content(folder, problem));
            }
        };
        Ok(Self { folder: folder.into(), world: config.world()?, config, source })
    }

    /// Whether a run has been saved in a folder.
    pub fn exists(folder: &Path) -> bool {
        let is_a_runs = |config: Vec<u8>| String::from_utf8_lossy(&config).contains(CONFIG_MARK);
        folder.join(CHECKPOINT).exists()
            || folder.join(CONFIG).is_file() && folder.join(METRICS).exists()
            || read_small(&folder.join(CONFIG), "a config", MAX_CONFIG_BYTES).is_ok_and(is_a_runs)
    }

    /// Whether a path is that of a file that some run has written, or will.
    pub fn owns(file: &Path) -> bool {
        let Some((folder, name)) = split(file) else { return false };
        let is_named = |run: Self| run.outputs().iter().any(|own| *own == name);
        Self::exists(folder) && (name == CHECKPOINT || Self::open(folder).is_ok_and(is_named))
    }

    /// The run that a path names: a folder, or its champion's file, or a link to that.
    pub(crate) fn named_by(path: &Path) -> Result<Option<Self>> {
        if path.is_dir() {
            return Self::open(path).map(Some);
        }
        Self::find(path, |folder, stem| (stem == CHAMPION).then_some(folder))
    }

    /// The run in which a model was bred, if it is its champion or a past one, or was saved there by the viewer.
    pub(crate) fn home_of(model: &Path) -> Result<Option<Self>> {
        Self::find(model, |folder, stem| match folder.ends_with(CHAMPIONS) {
            true => folder.parent(),
            false => (stem == CHAMPION || stem.starts_with(SAVED_MODEL)).then_some(folder),
        })
    }

    /// `home` is given a model's folder and its stem, where it is and where any link leads.
    fn find(
        model: &Path,
        home: impl for<'a> Fn(&'a Path, &str) -> Option<&'a Path>,
    ) -> Result<Option<Self>> {
        for path in [Some(model.into()), model.canonicalize().ok()].iter().flatten() {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            if let Some(folder) = path.parent().and_then(|folder| home(folder, &stem))
                && model_file::is_model_name(path)
                && Self::exists(folder)
            {
                let run = Self::open(folder)?;
                let is_its_kind = PolicyKind::of_file(path)
                    .is_none_or(|kind| kind == run.config.algorithm.kind());
                return Ok(is_its_kind.then_some(run));
            }
        }
        Ok(None)
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Its settings.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Its world, under its rules.
    pub fn world(&self) -> &AnyWorld {
        &self.world
    }

    fn outputs(&self) -> Vec<String> {
        layout::outputs(self.config.algorithm.kind(), &self.world.spec())
    }

    /// The file that its settings were read from.
    pub fn source(&self) -> &Path {
        &self.source
    }

    /// Its champion as last saved, if it has one yet. If its file is gone, the checkpoint has it.
    pub fn champion(&self) -> Result<Option<Policy>> {
        let plain = layout::plain_name(CHAMPION, self.config.algorithm.kind(), &self.world.spec());
        let [whole, plain, checkpoint] =
            [&layout::model_name(CHAMPION), &plain, CHECKPOINT].map(|name| self.folder.join(name));
        let path = if whole.exists() || !plain.exists() { whole } else { plain };
        if !path.exists() && self.history().is_ok_and(|history| history.is_empty()) {
            return Ok(None);
        }
        if path.exists() || !checkpoint.exists() {
            let (policy, _) = model_file::read(&path)?;
            policy.check(&self.world.spec()).map_err(|problem| Error::content(&path, problem))?;
            return Ok(Some(policy));
        }
        let (.., mut trainer) = checkpoint::load(&checkpoint)?;
        Ok(trainer.champions.pop().map(|champion| champion.policy))
    }

    /// The champion that it had after so many steps.
    pub fn champion_at(&self, steps: Steps) -> Result<Policy> {
        let (.., Trainer { champions, .. }) = checkpoint::load(&self.folder.join(CHECKPOINT))?;
        let first = champions
            .first()
            .map_or("none yet".into(), |first| format!("its first at {}", first.steps));
        let held = champions.into_iter().rfind(|champion| champion.steps <= steps.0);
        let problem = || {
            Error::content(
                &self.folder,
                format!("it had no champion at step {}, and has {first}", steps.0),
            )
        };
        held.map(|champion| champion.policy).ok_or_else(problem)
    }

    /// Its metrics as last saved.
    pub fn history(&self) -> Result<Vec<Metrics>> {
        let path = self.folder.join(METRICS);
        csv::Reader::from_path(&path)
            .map_err(Error::foreign)
            .and_then(|reader| Metrics::read_all(reader, &self.world.spec()))
            .map_err(|problem| Error::content(&path, problem))
    }
}

fn split(file: &Path) -> Option<(&Path, &str)> {
    Some((file.parent()?, file.file_name()?.to_str()?))
}
