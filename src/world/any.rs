//! A world whose type is known only at run time.

use std::any::Any;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use toml::{Table, Value};

use super::definition::World;
use crate::backend::{Backend, BackendOptions, Cpu, Demand, Episodes};
use crate::env::{NetworkSettings, Spec, Topology};
use crate::error::{Error, Result};
use crate::policy::{Network, Policy};

type Load = fn() -> Result<Policy>;
type Built = (Table, Box<dyn World>);

/// A world's entry in [the list](crate::worlds::all).
#[derive(Clone, Copy)]
pub struct WorldKind {
    /// What `--world` calls it.
    pub name: &'static str,
    /// The name of its table in the config.
    pub table: &'static str,
    /// The algorithms that play in it unless they are told otherwise.
    pub default_for: &'static [&'static str],
    /// For each pair of spaces that it can have, the rules that choose them, as TOML.
    pub variants: &'static [&'static str],
    /// The rules that change only what a player is told and how it acts, and not the game. Models that
    /// differ only in these can be ranked.
    pub interface: &'static [&'static str],
    /// Any rule that names opponents: its scripted players, or models, which are then [embedded](super::EmbeddedModel).
    pub opponent_rule: Option<&'static str>,
    /// How the files of its [source code](World::source_code) end, if it writes any.
    pub source_extension: Option<&'static str>,
    /// Its built-in models, by name. The first that fits stands in for a person who plays.
    pub models: &'static [(&'static str, Load)],
    /// Whether a person can play with no model at all.
    pub plays_without_model: bool,
    build: fn(Table, &str) -> Result<Built>,
    defaults: fn() -> Result<Table>,
}

impl WorldKind {
    /// The entry of a world with one pair of spaces, no built-in model, and a table of its own name.
    pub const fn of<W: World>(name: &'static str) -> Self {
        fn build<W: World>(rules: Table, algorithm: &str) -> Result<Built> {
            let mut rules: W::Rules = rules.try_into().map_err(Error::foreign)?;
            W::complete(&mut rules, algorithm);
            Ok((Table::try_from(&rules).map_err(Error::foreign)?, Box::new(W::new(&rules)?)))
        }
        Self {
            name,
            table: name,
            default_for: &[],
            variants: &[""],
            interface: &[],
            opponent_rule: None,
            source_extension: None,
            models: &[],
            plays_without_model: false,
            build: build::<W>,
            defaults: || Table::try_from(W::Rules::default()).map_err(Error::foreign),
        }
    }

    /// The world under some rules. Those that are left out get their defaults, which may follow the algorithm.
    /// Among them may be a [`network`](NetworkSettings) table.
    pub fn world(self, mut rules: Table, algorithm: &str) -> Result<AnyWorld> {
        let network = rules.remove(NetworkSettings::TABLE).map(Value::try_into);
        let network = network.transpose().map_err(Error::foreign)?.unwrap_or_default();
        let (rules, mut world) = (self.build)(rules, algorithm)?;
        world.spec().validate()?;
        let usual = world.spec().topology;
        let topology = Some(usual.with(&network)?).filter(|&topology| topology != usual);
        topology.map(|topology| world.set_topology(topology)).transpose()?;
        Ok(AnyWorld { kind: self, rules: rules.into(), topology, world: world.into() })
    }

    /// The names of its scripted players.
    pub fn scripts(self) -> &'static [&'static str] {
        self.each_variant().flatten().next().map_or(&[], |world| world.spec().scripts)
    }

    /// The names of its built-in models, and then of its scripted players, as in `tank:walls`.
    pub fn model_names(self) -> impl Iterator<Item = String> {
        let scripts = self.scripts().iter().map(move |script| format!("{}:{script}", self.name));
        self.models.iter().map(|&(name, _)| name.into()).chain(scripts)
    }

    /// The policy of one of those names.
    pub fn model(self, name: &str) -> Option<Policy> {
        if let Some((_, load)) = self.models.iter().find(|(known, _)| *known == name) {
            return load().ok();
        }
        let script = name.strip_prefix(self.name)?.strip_prefix(':')?;
        self.scripts().contains(&script).then(|| Network::Script(script.into()).into())
    }

    /// The rules whose defaults follow nothing else.
    pub fn fixed_defaults(self) -> Result<Table> {
        (self.defaults)()
    }

    /// The world under the default rules of each of its [variants](Self::variants).
    pub fn each_variant(self) -> impl Iterator<Item = Result<AnyWorld>> {
        self.variants
            .iter()
            .map(move |rules| self.world(rules.parse().map_err(Error::foreign)?, ""))
    }
}

/// Any [`World`], with its rules. It is cheap to clone.
#[derive(Clone)]
pub struct AnyWorld {
    kind: WorldKind,
    rules: Arc<Table>,
    /// Unless it is the default.
    topology: Option<Topology>,
    world: Arc<dyn World>,
}

impl AnyWorld {
    /// Its entry in the list.
    pub fn kind(&self) -> WorldKind {
        self.kind
    }

    /// All of its rules.
    pub fn rules(&self) -> &Table {
        &self.rules
    }

    /// Those, with a `network` table unless that is the default: all that [`WorldKind::world`] needs to make it again.
    pub fn settings(&self) -> Table {
        let network = self.topology.into_iter().flat_map(network_table);
        self.rules().clone().into_iter().chain(network).collect()
    }

    /// Its spaces, and how its episodes end.
    pub fn spec(&self) -> Spec {
        let spec = self.world.spec();
        Spec { topology: self.topology.unwrap_or(spec.topology), ..spec }
    }

    /// The world itself, if it is of this type.
    pub fn downcast<W: World>(&self) -> Option<&W> {
        (&*self.world as &dyn Any).downcast_ref()
    }

    /// The same world, with some rules changed.
    pub fn with_rules(&self, changes: Table) -> Result<Self> {
        self.kind.world(self.settings().into_iter().chain(changes).collect(), "")
    }

    /// The same world, for other networks of bytes.
    pub fn with_topology(&self, topology: Topology) -> Result<Self> {
        match topology == self.spec().topology {
            true => Ok(self.clone()),
            false => self.with_rules(network_table(topology)),
        }
    }

    /// The same world with a policy's own topology, if it has one that the world can have.
    pub fn suited_to(&self, policy: &Policy) -> Self {
        let own = policy.as_bytes().and_then(|network| network.shape().topology());
        own.and_then(|own| self.with_topology(own).ok()).unwrap_or_else(|| self.clone())
    }

    /// The rules of its game, which are all but those of its [interface](WorldKind::interface).
    pub fn game_rules(&self) -> Table {
        self.rules()
            .clone()
            .into_iter()
            .filter(|(key, _)| !self.kind.interface.contains(&&**key))
            .collect()
    }

    /// Those, but for any that choose its spaces.
    pub fn common_rules(&self) -> Table {
        let variants = self.kind.variants.iter().filter_map(|rules| rules.parse::<Table>().ok());
        let chosen: Table = variants.flatten().collect();
        self.game_rules().into_iter().filter(|(key, _)| !chosen.contains_key(key)).collect()
    }

    /// Whether it has the default rules for its spaces.
    pub fn has_default_rules(&self) -> bool {
        self.kind.each_variant().flatten().any(|usual| usual.rules == self.rules)
    }

    /// Whether a policy fits its spaces.
    pub fn fits(&self, policy: &Policy) -> bool {
        policy.misfit(&self.spec()).is_none()
    }

    /// Whether saved episodes number `count`, and can be played on.
    pub(crate) fn can_resume_all(&self, episodes: &Episodes, count: usize) -> bool {
        episodes.is_valid(count, |state| self.can_resume(state))
    }
}

fn network_table(topology: Topology) -> Table {
    let settings = Value::try_from(NetworkSettings::from(topology)).expect("TOML holds its keys");
    Table::from_iter([(NetworkSettings::TABLE.into(), settings)])
}

impl Deref for AnyWorld {
    type Target = dyn World;

    fn deref(&self) -> &Self::Target {
        &*self.world
    }
}

impl PartialEq for AnyWorld {
    fn eq(&self, other: &Self) -> bool {
        (self.kind.name, &self.rules, self.topology)
            == (other.kind.name, &other.rules, other.topology)
    }
}

/// Its rules, in a few words.
impl fmt::Display for AnyWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(description) = self.describe() {
            return f.write_str(&description);
        }
        let usual = self.kind.fixed_defaults().unwrap_or_default();
        let changed = self.rules.iter().filter(|&(key, value)| usual.get(key) != Some(value));
        let changed: Vec<_> = changed.map(|(key, value)| format!("{key} = {value}")).collect();
        if changed.is_empty() {
            f.write_str("the defaults")
        } else {
            f.write_str(&changed.join(", "))
        }
    }
}

impl fmt::Debug for AnyWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self}", self.kind.name)
    }
}

impl Backend {
    /// Opens the backend that the options ask for. A world with no shaders refuses a GPU.
    pub fn for_world(world: &AnyWorld, options: &BackendOptions, demand: Demand) -> Result<Self> {
        let options = match world.uses_gpus() {
            true => options,
            false => &options.on_cpu(format_args!("the {} world", world.kind.name))?,
        };
        let cpu = Cpu::new(options)?;
        let evaluator = world.evaluator(&cpu, options, demand)?;
        let (spec, bytes) = (world.spec(), world.bytes_per_env());
        let (world, simd) = (world.clone(), cpu.simd());
        Ok(Self::new(spec, cpu, bytes, move |count| world.envs(count, simd), evaluator))
    }
}
