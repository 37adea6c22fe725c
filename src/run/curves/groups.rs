//! Sorting runs into those that differ only by seed, and naming each group by what sets it apart.

use std::collections::BTreeMap;
use std::fs;

use toml::{Table, Value};

use crate::env::{NetworkSettings, counted};
use crate::error::Result;
use crate::run::config::Config;
use crate::run::layout::{FOUNDER, plain_name};
use crate::run::saved::SavedRun;

/// The most characters of one value in a label.
const MAX_VALUE: usize = 40;
/// A run has no keys under these unless it was given some.
const OPTIONAL: [&str; 4] = ["from", "fork", NetworkSettings::TABLE, "fitness"];

/// Values, by their dotted keys.
type Settings = BTreeMap<String, String>;

pub struct Group {
    pub label: String,
    /// Places in the list of runs.
    pub members: Vec<usize>,
}

pub fn of(runs: &[SavedRun]) -> Result<Vec<Group>> {
    let mut groups: Vec<(Settings, Vec<usize>)> = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let settings = settings_of(run)?;
        match groups.iter_mut().find(|(theirs, _)| *theirs == settings) {
            Some((_, members)) => members.push(index),
            None => groups.push((settings, vec![index])),
        }
    }
    let all = Vec::from_iter(groups.iter().map(|(settings, _)| settings));
    let named = |(settings, members): &(Settings, Vec<usize>)| {
        let count = match members[..] {
            [only] => runs[only].folder().display().to_string(),
            _ => counted(members.len(), "runs"),
        };
        Group { label: format!("{} ({count})", label(settings, &all)), members: members.clone() }
    };
    Ok(groups.iter().map(named).collect())
}

/// All that decides a run but its seed. A founder goes by its checksum.
fn settings_of(run: &SavedRun) -> Result<Settings> {
    let (config, mut settings) = (run.config(), Settings::new());
    flatten(
        "",
        Config { seed: None, ..config.essentials() }.without_paths()?.applicable()?,
        &mut settings,
    );
    let founder =
        run.folder().join(plain_name(FOUNDER, config.algorithm.kind(), &run.world().spec()));
    if let (Some(from), Ok(bytes)) = (settings.get_mut("from"), fs::read(founder)) {
        *from = format!("founder {:08x}", crc32fast::hash(&bytes));
    }
    settings.entry("fork".into()).and_modify(|fork| *fork = "yes".into());
    Ok(settings)
}

fn flatten(prefix: &str, table: Table, into: &mut Settings) {
    for (key, value) in table {
        let text = match value {
            Value::Table(inner) => {
                flatten(&format!("{prefix}{key}."), inner, into);
                continue;
            }
            Value::String(text) => text,
            Value::Float(number) => number.to_string(),
            other => other.to_string(),
        };
        into.insert(format!("{prefix}{key}"), text);
    }
}

/// Its algorithm, and each setting in which it differs from another. Those that follow from a
/// different algorithm or world are left unsaid.
fn label(ours: &Settings, all: &[&Settings]) -> String {
    let mut differences = BTreeMap::new();
    for theirs in all {
        let is_alike = ["algorithm", "world"].iter().all(|&key| ours.get(key) == theirs.get(key));
        for key in ours.keys().chain(theirs.keys()).filter(|&key| ours.get(key) != theirs.get(key))
        {
            let table = key.split('.').next().unwrap_or_default();
            let is_shared = ours.contains_key(key) && theirs.contains_key(key);
            let follows = table == "algorithm"
                || !is_alike && ["population", "champion", "resident"].contains(&table);
            if is_shared && !follows || OPTIONAL.contains(&table) {
                differences.insert(key, ours.get(key));
            }
        }
    }
    let parts = differences
        .into_iter()
        .filter_map(|(key, value)| Some(format!("{key} = {}", shortened(value?))));
    let algorithm = ours.get("algorithm").cloned().unwrap_or_default();
    Vec::from_iter([algorithm].into_iter().chain(parts)).join(", ")
}

fn shortened(value: &str) -> String {
    match value.char_indices().nth(MAX_VALUE) {
        Some((end, _)) => format!("{}…", &value[..end]),
        None => value.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(configs: &[&str]) -> Vec<String> {
        let settings = |text: &&str| {
            let (config, mut settings) =
                (Config::from_toml(text).unwrap().completed().unwrap(), Settings::new());
            flatten(
                "",
                Config { seed: None, ..config.essentials() }.applicable().unwrap(),
                &mut settings,
            );
            settings
        };
        let all = Vec::from_iter(configs.iter().map(settings));
        all.iter().map(|ours| label(ours, &Vec::from_iter(&all))).collect()
    }

    #[test]
    fn a_label_names_what_differs_and_nothing_that_follows_from_the_algorithm() {
        assert_eq!(labels(&["steps = 5", "algorithm = 'es'"]), ["ga", "es"]);
        assert_eq!(
            labels(&[
                "ga.mutation.sigma = 2",
                "fitness.wall = -1",
                "algorithm = 'es'\nrules.nibbles = 8"
            ]),
            [
                "ga, ga.mutation.sigma = 2, rules.nibbles = 4",
                "ga, fitness.wall = -1, ga.mutation.sigma = 5, rules.nibbles = 4",
                "es, rules.nibbles = 8"
            ]
        );
    }
}
