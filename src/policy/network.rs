//! A network of any kind, shared among the episodes that it plays.

use std::any::Any;
use std::fmt;
use std::path::Path;
use std::sync::atomic::AtomicU8;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::byte_network::{ByteNetwork, Shape};
use super::mlp::{Mlp, PackedMlp};
use super::neat::{NeatGenome, NeatNetwork};
use super::onnx::{OnnxModel, export};
use super::safetensors::{self, Contents};
use super::table::QTable;
use crate::env::Spec;
use crate::error::{Error, Result};

/// What a learner makes, and can start from. A network has a plain file format, which says nothing of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum PolicyKind {
    /// A [`ByteNetwork`], in a `.dna` file.
    #[strum(to_string = "a network of bytes (.dna)")]
    Bytes,
    /// A [`NeatNetwork`], in a `.genome` file.
    #[strum(to_string = "a NEAT network (.genome)")]
    Neat,
    /// An [`Mlp`] or any [`OnnxModel`], in an `.onnx` file.
    #[strum(to_string = "a network of floats (.onnx)")]
    Floats,
    /// A [`QTable`].
    #[strum(to_string = "a table")]
    Table,
    /// One of a world's [scripted players](Spec::scripts).
    #[strum(to_string = "a scripted player")]
    Script,
}

impl PolicyKind {
    /// How the name of its plain file ends, without the dot, or else that of a whole model.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Bytes => "dna",
            Self::Neat => "genome",
            Self::Floats => "onnx",
            Self::Table | Self::Script => safetensors::EXTENSION,
        }
    }

    /// The kind whose plain files have names like this.
    pub fn of_file(path: &Path) -> Option<Self> {
        let found = path.extension()?;
        let all = [Self::Bytes, Self::Neat, Self::Floats];
        all.into_iter().find(|kind| found.eq_ignore_ascii_case(kind.extension()))
    }

    /// Whether its plain file can hold a policy for a world. Two of them have only one shape.
    pub fn has_file_for(self, spec: &Spec) -> bool {
        match self {
            Self::Bytes => Shape::of(spec) == Shape::dna(),
            Self::Neat => spec.widths() == NeatGenome::FILE_WIDTHS,
            Self::Floats => true,
            Self::Table | Self::Script => false,
        }
    }
}

/// The weights of a [`Policy`].
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Network {
    /// What `ga`, `es`, `ppo` and `classic` make.
    Bytes(ByteNetwork),
    /// What `neat` makes.
    Neat(NeatNetwork),
    /// What `dqn` makes.
    Mlp(Mlp),
    /// One from elsewhere.
    Onnx(OnnxModel),
    /// What `q-learning` makes.
    Table(QTable),
    /// The name of one of a world's [scripted players](Spec::scripts).
    Script(String),
}

/// A function from observations to actions. It is cheap to clone, and plays through an [`Actor`](super::Actor).
#[derive(Clone)]
pub struct Policy(pub(super) Arc<Shared>);

/// A network, and what has been worked out from it so far.
pub(super) struct Shared {
    network: Network,
    pub packed: OnceLock<PackedMlp>,
    /// For each state of a world that has few, one more than the action that it picks, or zero.
    pub choices: OnceLock<Box<[AtomicU8]>>,
    prepared: OnceLock<Arc<dyn Any + Send + Sync>>,
}

impl Policy {
    /// Reads the contents of a plain file.
    pub fn from_bytes(kind: PolicyKind, bytes: &[u8]) -> Result<Self> {
        Ok(Self::from(match kind {
            PolicyKind::Bytes => Network::Bytes(ByteNetwork::new(Shape::dna(), bytes.into())?),
            PolicyKind::Neat => Network::Neat(NeatNetwork::new(NeatGenome::from_bytes(bytes)?)?),
            // A runtime's sums follow the CPU's kernels, which must not decide how a run goes.
            PolicyKind::Floats => match export::own_mlp(bytes) {
                Some(mlp) => Network::Mlp(mlp),
                None => Network::Onnx(OnnxModel::new(bytes.into())?),
            },
            PolicyKind::Table | PolicyKind::Script => return Self::from_safetensors(bytes),
        }))
    }

    /// Reads the contents of a `.safetensors` file, and leaves its rules aside.
    pub fn from_safetensors(bytes: &[u8]) -> Result<Self> {
        Contents::from_bytes(bytes).map(|contents| contents.policy)
    }

    /// The contents of its plain file, which can be read back if [its kind has one](PolicyKind::has_file_for) for its world.
    pub fn to_bytes(&self) -> Vec<u8> {
        match self.network() {
            Network::Bytes(network) => network.genome().into(),
            Network::Neat(network) => network.genome().to_string().into(),
            Network::Mlp(mlp) => export::mlp(mlp),
            Network::Onnx(model) => model.bytes().into(),
            Network::Table(table) => bytemuck::cast_slice(table.values()).into(),
            Network::Script(name) => name.as_bytes().into(),
        }
    }

    /// Its weights.
    pub fn network(&self) -> &Network {
        &self.0.network
    }

    /// Its kind.
    pub fn kind(&self) -> PolicyKind {
        match self.network() {
            Network::Bytes(_) => PolicyKind::Bytes,
            Network::Neat(_) => PolicyKind::Neat,
            Network::Mlp(_) | Network::Onnx(_) => PolicyKind::Floats,
            Network::Table(_) => PolicyKind::Table,
            Network::Script(_) => PolicyKind::Script,
        }
    }

    /// `None` unless it is a network of bytes.
    pub fn as_bytes(&self) -> Option<&ByteNetwork> {
        if let Network::Bytes(network) = self.network() { Some(network) } else { None }
    }

    /// `None` unless it is a NEAT network.
    pub fn as_neat(&self) -> Option<&NeatNetwork> {
        if let Network::Neat(network) = self.network() { Some(network) } else { None }
    }

    /// `None` unless it is a table.
    pub fn as_table(&self) -> Option<&QTable> {
        if let Network::Table(table) = self.network() { Some(table) } else { None }
    }

    /// Whether it chooses by chance, and so follows its actor's [seed](super::Actor::reseed).
    pub fn is_random(&self) -> bool {
        self.as_table().is_some_and(|table| table.temperature() > 0.0)
    }

    /// What it is, if that does not fit a world's spaces.
    pub(crate) fn misfit(&self, spec: &Spec) -> Option<String> {
        let [inputs, outputs] = match self.network() {
            Network::Bytes(network)
                if network.shape().extra_inputs != spec.topology.extra_inputs() =>
            {
                return Some(format!("a network of {}", network.shape()));
            }
            Network::Bytes(network) => network.shape().ends(),
            Network::Neat(network) => network.genome().widths(),
            Network::Mlp(mlp) => mlp.architecture().ends(),
            Network::Onnx(model) => return model.misfit(spec.widths()),
            Network::Table(table) if table.widths() == spec.widths() && !table.fits(spec) => {
                return Some(format!("a table of {} other states", table.states()));
            }
            Network::Table(table) => table.widths(),
            Network::Script(name) => {
                return (!spec.scripts.contains(&&**name))
                    .then(|| format!("the scripted player `{name}`"));
            }
        };
        ([inputs, outputs] != spec.widths()).then(|| super::widths_in_words([inputs, outputs]))
    }

    /// Fails unless it fits a world's spaces.
    pub fn check(&self, spec: &Spec) -> Result<()> {
        let Some(found) = self.misfit(spec) else { return Ok(()) };
        Err(Error::Invalid(format!("expected a model from float32 {spec}, found {found}")))
    }

    /// Whether both are clones of one policy.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Its weights as some world's kernels want them, which are worked out only once.
    pub fn prepared<T: Any + Send + Sync>(&self, prepare: impl Fn() -> T) -> Arc<T> {
        let kept = self.0.prepared.get_or_init(|| Arc::new(prepare()));
        Arc::clone(kept).downcast().unwrap_or_else(|_| Arc::new(prepare()))
    }
}

impl From<Network> for Policy {
    fn from(network: Network) -> Self {
        let (packed, choices, prepared) = Default::default();
        Self(Arc::new(Shared { network, packed, choices, prepared }))
    }
}

impl From<ByteNetwork> for Policy {
    fn from(network: ByteNetwork) -> Self {
        Network::Bytes(network).into()
    }
}

impl From<QTable> for Policy {
    fn from(table: QTable) -> Self {
        Network::Table(table).into()
    }
}

impl From<NeatNetwork> for Policy {
    fn from(network: NeatNetwork) -> Self {
        Network::Neat(network).into()
    }
}

impl PartialEq for Policy {
    fn eq(&self, other: &Self) -> bool {
        self.is(other) || self.network() == other.network()
    }
}

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Policy({:?}, crc32 {:08x})", self.kind(), crc32fast::hash(&self.to_bytes()))
    }
}

impl Serialize for Policy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.network().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Policy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::from(match Network::deserialize(deserializer)? {
            Network::Onnx(model) => {
                export::own_mlp(model.bytes()).map_or(Network::Onnx(model), Network::Mlp)
            }
            network => network,
        }))
    }
}
