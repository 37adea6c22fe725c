//! A world under one set of rules.

use pyo3::prelude::*;
use snakepit::env::{Ending, NetworkSettings};
use snakepit::policy::Shape;
use snakepit::run::ConfigFile;
use snakepit::world::{AnyWorld, WorldKind};
use toml::Table;

use crate::error::Result;

#[pyclass(frozen, eq, module = "_snakepit.native")]
#[derive(PartialEq)]
pub struct World(pub AnyWorld);

/// Settings that change some of a world's rules, among which may be a `network` table.
pub fn with_rules(kind: WorldKind, rules: &str) -> Result<ConfigFile> {
    let (mut settings, mut rules) = (ConfigFile::default(), serde_json::from_str::<Table>(rules)?);
    let mut keys = Table::from_iter(rules.remove_entry(NetworkSettings::TABLE));
    keys.insert(kind.table.into(), rules.into());
    settings.set_table(keys)?;
    Ok(settings)
}

/// An ending's index in [`World::endings`].
pub fn code(ending: Ending) -> u8 {
    ending.into()
}

#[pymethods]
impl World {
    #[new]
    fn new(name: &str, rules: &str) -> Result<Self> {
        let kind = snakepit::worlds::named(name)?;
        Ok(Self(with_rules(kind, rules)?.set_rules(kind)?))
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.kind().name
    }

    #[getter]
    fn rules(&self) -> Result<String> {
        Ok(serde_json::to_string(&self.0.settings())?)
    }

    /// Whether results in both can be compared.
    fn is_game_of(&self, other: &Self) -> bool {
        (self.name(), self.0.common_rules()) == (other.name(), other.0.common_rules())
    }

    #[getter]
    fn inputs(&self) -> usize {
        self.0.spec().observations.len
    }

    #[getter]
    fn bounds(&self) -> [f32; 2] {
        self.0.spec().bounds
    }

    #[getter]
    fn endings(&self) -> Vec<&str> {
        ["win"].into_iter().chain(self.0.spec().endings.iter().map(|ending| ending.name)).collect()
    }

    #[getter]
    fn steps_per_second(&self) -> f64 {
        let spec = self.0.spec();
        f64::from(spec.ticks_per_second) / f64::from(spec.ticks_per_step)
    }

    #[getter]
    fn genome_size(&self) -> usize {
        Shape::of(&self.0.spec()).genome_len()
    }
}
