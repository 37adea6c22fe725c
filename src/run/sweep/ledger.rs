//! `sweep.json`: the runs that have been evaluated, so that a sweep that is resumed passes over them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::results::FILES;
use super::trial::{Entry, Trial};
use crate::error::{Error, Result};
use crate::run::files;
use crate::run::saved::SavedRun;

const NAME: &str = "sweep.json";
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 64 << 20;

#[derive(Serialize, Deserialize)]
pub struct Ledger {
    #[serde(skip)]
    path: PathBuf,
    version: u32,
    /// By the names of their folders.
    runs: BTreeMap<String, Entry>,
}

impl Ledger {
    /// Reads a folder's, or starts one if no file there would be overwritten.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(NAME);
        if path.exists() {
            let bytes = files::read_small(&path, "a sweep's record", MAX_BYTES)?;
            let advice = |problem| {
                format!(
                    "{problem}; delete it and the sweep's tables, and every run is evaluated again"
                )
            };
            let runs =
                Self::parse(&bytes).map_err(|problem| Error::content(&path, advice(problem)))?;
            return Ok(Self { path, version: VERSION, runs });
        }
        if let Some(name) = FILES.into_iter().find(|name| folder.join(name).exists()) {
            return Err(Error::content(
                folder,
                format!("a sweep would overwrite its {name}; choose another folder"),
            ));
        }
        if SavedRun::exists(folder) {
            return Err(Error::content(folder, "it holds a run; choose another folder"));
        }
        fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        let ledger = Self { path, version: VERSION, runs: BTreeMap::new() };
        ledger.save().map(|()| ledger)
    }

    fn parse(bytes: &[u8]) -> Result<BTreeMap<String, Entry>> {
        let unexpected = |found| {
            Error::Invalid(format!("expected version {VERSION} of a sweep's record, found {found}"))
        };
        match serde_json::from_slice(bytes) {
            Ok(Self { version: VERSION, runs, .. }) => Ok(runs),
            Ok(Self { version, .. }) => Err(unexpected(format!("version {version}"))),
            Err(cause) => Err(unexpected(format!("other data ({cause})"))),
        }
    }

    /// A run's entry, unless it has none or that is out of date.
    pub fn entry_for(&self, trial: &Trial, episodes: usize) -> Option<&Entry> {
        let entry = self.runs.get(&trial.name)?;
        let rounds = SavedRun::open(&trial.folder).and_then(|run| run.history()).ok()?.len();
        ((entry.budget, entry.rounds, entry.episodes) == (trial.config.steps, rounds, episodes))
            .then_some(entry)
    }

    pub fn add(&mut self, name: &str, entry: Entry) -> Result<()> {
        self.runs.insert(name.into(), entry);
        self.save()
    }

    fn save(&self) -> Result<()> {
        files::replace(&self.path, &serde_json::to_vec(self).map_err(Error::foreign)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::fuzz::fuzz_text;

    #[test]
    fn a_damaged_record_is_refused_or_survives_its_file() {
        let whole = r#"{"version":1,"runs":{"seed=1":{"budget":9,"rounds":2,"episodes":10,"unit":"nibbles",
            "mean":1.5,"sem":0.5,"wins":0.0,"mean_ticks":80.5,"steps":12,"seconds":0.25,"ending":"finished"}}}"#;
        fuzz_text("json", whole, |bytes| {
            let Ok(runs) = Ledger::parse(bytes) else { return false };
            let names = Vec::from_iter(runs.keys().cloned());
            let again =
                serde_json::to_vec(&Ledger { path: PathBuf::new(), version: VERSION, runs })
                    .unwrap();
            assert!(Ledger::parse(&again).unwrap().into_keys().eq(names));
            true
        });
    }
}
