//! Putting the models that a user names as opponents into the rules themselves.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::files::MAX_CONFIG_BYTES;
use super::model::Model;
use crate::error::{Error, Result};
use crate::policy::Network;
use crate::world::{AnyWorld, EmbeddedModel, WorldKind};
use crate::worlds;

/// A run's config holds them, and must still be read.
const MAX_BYTES: usize = MAX_CONFIG_BYTES as usize / 8 * 7;

/// Replaces each model's name among some settings' opponents. `locate` gives the path that a name stands for.
pub fn embed(settings: &mut Table, locate: impl Fn(&Path) -> PathBuf) -> Result<()> {
    for kind in worlds::all() {
        let rules = settings.get_mut(kind.table);
        let Some((key, rule)) =
            kind.opponent_rule.and_then(|key| Some((key, rules?.get_mut(key)?)))
        else {
            continue;
        };
        let refuse = |problem| Error::Invalid(format!("`{}.{key}` {problem}", kind.table));
        let (entries, mut bytes) = match rule {
            Value::Array(list) => (&mut list[..], 0),
            one => (std::slice::from_mut(one), 0),
        };
        for entry in entries {
            let Some(name) = entry.as_str().filter(|name| !kind.scripts().contains(name)) else {
                continue;
            };
            let path = locate(name.as_ref());
            let (model, _) = Model::load_with_source(&path, Some(kind)).map_err(|problem| {
                refuse(format!(
                    "has `{name}`, which is not one of {}, and no model: {problem}",
                    kind.scripts().join(", ")
                ))
            })?;
            *entry = as_rule(kind, &model, &path)?;
            bytes += entry.to_string().len();
            if bytes > MAX_BYTES {
                return Err(refuse(format!(
                    "has models of more than {MAX_BYTES} bytes in all, as text"
                )));
            }
        }
    }
    Ok(())
}

/// Its name is no more than the end of its path, since rules are shared.
fn as_rule(kind: WorldKind, model: &Model, path: &Path) -> Result<Value> {
    model.check_world(kind, path)?;
    let policy = model.agent();
    if let Network::Script(name) = policy.network() {
        return Ok(name.as_str().into());
    }
    let end: PathBuf = path.iter().skip(path.iter().count().saturating_sub(2)).collect();
    Value::try_from(EmbeddedModel::new(end.to_string_lossy(), &policy)?).map_err(Error::foreign)
}

impl Model {
    /// Its world, with itself as the opponent, which is called after its path. A world that has no
    /// opponents is left as it is.
    pub fn as_opponent(&self, path: &Path) -> Result<AnyWorld> {
        let (world, kind) = (self.world(), self.world().kind());
        let Some(key) = kind.opponent_rule else { return Ok(world) };
        world.with_rules(Table::from_iter([(key.into(), as_rule(kind, self, path)?)]))
    }
}
