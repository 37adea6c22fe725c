//! Settings as TOML tables, with dotted paths into them.

use toml::{Table, Value};

use crate::error::{Error, Result};

/// The key that says which of several operators a table is.
const KIND: &str = "kind";

/// What becomes of an operator when a table with a `kind` is laid over it.
#[derive(Clone, Copy, PartialEq)]
pub enum Operators {
    Replace,
    /// It is replaced only by another kind.
    Amend,
}

/// Lays some settings over others. A table changes only the keys that it has.
pub fn merge(base: &mut Table, over: Table, operators: Operators) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new))
                if new.get(KIND).is_none_or(|kind| {
                    operators == Operators::Amend && old.get(KIND) == Some(kind)
                }) =>
            {
                merge(old, new, operators);
            }
            (_, value) => _ = base.insert(key, value),
        }
    }
}

/// Adds `KEY=VALUE` to a table. The value is TOML, and a bare word is a string.
pub fn assign(table: &mut Table, assignment: &str) -> Result<()> {
    let refuse =
        || Error::Invalid(format!("expected KEY=VALUE, such as ga.elites=4, found `{assignment}`"));
    let (path, value) = assignment.split_once('=').ok_or_else(refuse)?;
    let (keys, value) = (Vec::from_iter(path.split('.').map(str::trim)), value.trim());
    let (last, outer) =
        keys.split_last().filter(|_| keys.len() <= 8 && !keys.contains(&"")).ok_or_else(refuse)?;
    let value = match value.parse() {
        Err(cause) if value.starts_with(['{', '[', '"', '\'']) => {
            return Err(Error::foreign(format_args!("`{path}`: {cause}")));
        }
        parsed => parsed.unwrap_or_else(|_| Value::from(value)),
    };
    let mut table = table;
    for &key in outer {
        let entry = table.entry(key).or_insert_with(|| Table::new().into());
        table = entry
            .as_table_mut()
            .ok_or_else(|| Error::Invalid(format!("`{key}` is set both whole and in part")))?;
    }
    table.insert((*last).into(), value);
    Ok(())
}

/// A copy of the table under a key, or an empty one.
pub fn subtable(table: &Table, key: &str) -> Table {
    table.get(key).and_then(Value::as_table).cloned().unwrap_or_default()
}

pub fn remove(table: &mut Table, path: &str) -> Option<Value> {
    match path.split_once('.') {
        Some((outer, key)) => table.get_mut(outer)?.as_table_mut()?.remove(key),
        None => table.remove(path),
    }
}

/// The first key, at or under `path`, whose value is not the usual one. It takes that path out of both.
pub fn first_difference(path: &str, ours: &mut Table, usual: &mut Table) -> Option<String> {
    match (remove(ours, path)?, remove(usual, path)) {
        (Value::Table(ours), Some(Value::Table(usual))) => {
            let (key, _) = ours.iter().find(|&(key, value)| usual.get(key) != Some(value))?;
            Some(format!("{path}.{key}"))
        }
        // A bonus has no default of its own, and none is zero.
        (ours, usual) => (ours != usual.unwrap_or(Value::Float(0.0))).then(|| path.into()),
    }
}
