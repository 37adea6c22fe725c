//! Which of a config's settings can take effect, given its algorithm and its founder.

use clap::ValueEnum;
use toml::{Table, Value};

use super::config::Config;
use crate::error::{Error, Result};
use crate::learn::Algorithm;

/// A table or a key that cannot take effect.
struct Unusable {
    /// Dotted, if it is a key in a table.
    path: String,
    reason: String,
    /// Whether it is another algorithm's table.
    is_foreign: bool,
}

/// A setting that cannot take effect, and that differs from its default.
pub struct Ignored {
    /// Names it, and says why.
    pub message: String,
    pub is_foreign: bool,
}

impl Config {
    /// The settings that apply, as a table.
    pub(super) fn applicable(&self) -> Result<Table> {
        let mut table = self.to_table()?;
        self.unusable().iter().for_each(|unusable| _ = remove(&mut table, &unusable.path));
        Ok(table)
    }

    /// The same config, with whatever does not apply at its default.
    pub(super) fn pruned(&self) -> Result<Self> {
        let pruned = Self { from: self.from.as_ref().map(|_| Default::default()), ..self.clone() };
        let pruned: Self = pruned.applicable()?.try_into().map_err(cannot_convert)?;
        Ok(Self { from: self.from.clone(), steps: self.steps, ..pruned })
    }

    /// What it sets in vain.
    pub(super) fn ignored(&self) -> Result<Vec<Ignored>> {
        let (mut ours, mut usual) = (self.without_paths().to_table()?, Self::default().to_table()?);
        let mut ignored = Vec::new();
        for Unusable { path, reason, is_foreign } in self.unusable() {
            let [ours, usual] = [&mut ours, &mut usual].map(|table| remove(table, &path));
            if let Some(key) = first_difference(&path, ours, usual) {
                let message = format!("`{key}` has no effect, since {reason}");
                ignored.push(Ignored { message, is_foreign });
            }
        }
        Ok(ignored)
    }

    fn unusable(&self) -> Vec<Unusable> {
        let (algorithm, mut all) = (self.algorithm, Vec::new());
        let mut add = |path: &str, reason: &str| {
            let is_foreign = Algorithm::from_str(path, false).is_ok();
            all.push(Unusable {
                path: path.into(),
                reason: format!("`{algorithm}` {reason}"),
                is_foreign,
            });
        };
        for other in Algorithm::value_variants().iter().filter(|&&other| other != algorithm) {
            add(&other.to_string(), "is the algorithm");
        }
        if algorithm.variant().is_some() {
            ["rules", "resident"].into_iter().for_each(|path| add(path, "plays on the grid"));
        } else {
            ["grid", "champion.win_bonus"]
                .into_iter()
                .for_each(|path| add(path, "plays in the arena"));
        }
        if algorithm == Algorithm::Classic {
            add("resident", "cannot run on `gpu-resident`");
        }
        if !algorithm.nominates_several() {
            add("champion.candidates", "has only one nominee");
        }
        if self.from.is_some() && matches!(algorithm, Algorithm::Ga | Algorithm::Es) {
            add(&format!("{algorithm}.initial_sigma"), "starts from a founder here");
        }
        all
    }

    pub(super) fn to_table(&self) -> Result<Table> {
        Table::try_from(self).map_err(cannot_convert)
    }
}

fn remove(table: &mut Table, path: &str) -> Option<Value> {
    match path.split_once('.') {
        Some((outer, key)) => table.get_mut(outer)?.as_table_mut()?.remove(key),
        None => table.remove(path),
    }
}

/// The first key, at or under `path`, whose value is not the usual one.
pub fn first_difference(path: &str, ours: Option<Value>, usual: Option<Value>) -> Option<String> {
    match (ours?, usual) {
        (Value::Table(ours), Some(Value::Table(usual))) => {
            let (key, _) = ours.iter().find(|&(key, value)| usual.get(key) != Some(value))?;
            Some(format!("{path}.{key}"))
        }
        // A bonus has no default of its own, and none is zero.
        (ours, usual) => (ours != usual.unwrap_or(Value::Float(0.0))).then(|| path.into()),
    }
}

fn cannot_convert(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("cannot write the config: {cause}"))
}
