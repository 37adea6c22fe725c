//! A policy as a `.safetensors` file, whose metadata says what it is and where it plays.

use std::collections::HashMap;
use std::fmt::Display;

use bytemuck::Pod;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use super::byte_network::{ByteNetwork, Shape};
use super::mlp::{MAX_LAYERS, MAX_WIDTH, Mlp, layers};
use super::neat::{Link, NeatGenome, NeatNetwork, Node};
use super::network::{Network, Policy};
use super::onnx::OnnxModel;
use super::table;
use crate::env::ExtraInputs;
use crate::error::{Error, Result};

pub const EXTENSION: &str = "safetensors";
const FORMAT: &str = "snakepit";
const VERSION: &str = "1";

/// What a file holds.
pub struct Contents {
    pub policy: Policy,
    /// The name of its world.
    pub world: String,
    /// That world's rules, as TOML.
    pub rules: String,
}

/// The `policy` of the metadata, which is JSON.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Description {
    Bytes {
        widths: Vec<usize>,
        paired: bool,
        #[serde(default)]
        extra_inputs: ExtraInputs,
        #[serde(default)]
        memory: usize,
    },
    Mlp {
        widths: Vec<usize>,
    },
    Neat {
        inputs: u32,
        outputs: u32,
        fitness: f64,
    },
    Onnx,
    Table {
        states: usize,
        actions: usize,
        temperature: f32,
    },
    Script {
        name: String,
    },
}

/// A type that a tensor can hold.
trait Element: Pod {
    const DTYPE: Dtype;
}

macro_rules! elements {
    ($($rust:ty: $dtype:ident),+) => { $(impl Element for $rust { const DTYPE: Dtype = Dtype::$dtype; })+ };
}
elements!(i8: I8, u8: U8, u32: U32, f32: F32);

#[derive(Default)]
struct Writer(Vec<(String, Dtype, Vec<usize>, Vec<u8>)>);

impl Writer {
    fn tensor<T: Element>(&mut self, name: impl Display, shape: Vec<usize>, values: &[T]) {
        self.0.push((name.to_string(), T::DTYPE, shape, bytemuck::cast_slice(values).into()));
    }

    fn list<T: Element>(&mut self, name: impl Display, values: impl Iterator<Item = T>) {
        let values: Vec<_> = values.collect();
        self.tensor(name, vec![values.len()], &values);
    }

    /// As PyTorch names and lays out a list of linear layers.
    fn layers<T: Element>(&mut self, widths: &[usize], parameters: &[T]) {
        for (index, (layer, inputs)) in layers(widths).enumerate() {
            let neurons = parameters[layer].chunks(inputs + 1);
            let weights: Vec<_> = neurons.clone().flat_map(|row| &row[..inputs]).copied().collect();
            self.tensor(
                format_args!("layers.{index}.weight"),
                vec![neurons.len(), inputs],
                &weights,
            );
            self.list(format_args!("layers.{index}.bias"), neurons.map(|row| row[inputs]));
        }
    }

    fn network(&mut self, network: &Network) -> Description {
        match network {
            Network::Bytes(network) => {
                let (Shape { widths, is_paired, extra_inputs, memory }, genome) =
                    (network.shape().clone(), network.genome());
                self.layers::<i8>(&widths, bytemuck::cast_slice(genome));
                self.tensor("hue", vec![1], &genome[genome.len() - 1..]);
                Description::Bytes { widths, paired: is_paired, extra_inputs, memory }
            }
            Network::Mlp(mlp) => {
                self.layers(&mlp.architecture().widths, mlp.parameters());
                Description::Mlp { widths: mlp.architecture().widths.clone() }
            }
            Network::Neat(network) => {
                let &NeatGenome { inputs, outputs, fitness, ref nodes, ref links } =
                    network.genome();
                self.list("nodes.id", nodes.iter().map(|node| node.id));
                self.list("nodes.bias", nodes.iter().map(|node| node.bias));
                self.list("links.from", links.iter().map(|link| link.from));
                self.list("links.to", links.iter().map(|link| link.to));
                self.list("links.weight", links.iter().map(|link| link.weight));
                self.list("links.enabled", links.iter().map(|link| u8::from(link.enabled)));
                self.list("links.innovation", links.iter().map(|link| link.innovation));
                Description::Neat { inputs, outputs, fitness }
            }
            Network::Onnx(model) => {
                self.list("onnx", model.bytes().iter().copied());
                Description::Onnx
            }
            Network::Table(table) => {
                let (states, [_, actions]) = (table.states(), table.widths());
                self.list("places", table.places().iter().copied());
                self.tensor("values", vec![states, actions], table.values());
                Description::Table { states, actions, temperature: table.temperature() }
            }
            Network::Script(name) => Description::Script { name: name.clone() },
        }
    }
}

struct Reader<'a>(SafeTensors<'a>);

impl Reader<'_> {
    /// With no shape given, it must be a list.
    fn tensor<T: Element>(&self, name: &str, shape: Option<&[usize]>) -> Result<Vec<T>> {
        let tensor =
            self.0.tensor(name).map_err(|_| invalid(format_args!("no tensor `{name}`")))?;
        let (dtype, found) = (tensor.dtype(), tensor.shape());
        if dtype != T::DTYPE || !shape.map_or(found.len() == 1, |shape| shape == found) {
            return Err(invalid(format_args!(
                "a tensor `{name}` of {dtype} {found:?}, which does not fit"
            )));
        }
        Ok(bytemuck::pod_collect_to_vec(tensor.data()))
    }

    fn layers<T: Element>(&self, widths: &[usize]) -> Result<Vec<T>> {
        if widths.len() > MAX_LAYERS + 1
            || !widths.iter().all(|width| (1..=MAX_WIDTH).contains(width))
        {
            return Err(invalid("layers that are too many, too wide or empty"));
        }
        let mut parameters = Vec::new();
        for (index, pair) in widths.windows(2).enumerate() {
            let weights =
                self.tensor::<T>(&format!("layers.{index}.weight"), Some(&[pair[1], pair[0]]))?;
            let biases = self.tensor::<T>(&format!("layers.{index}.bias"), Some(&[pair[1]]))?;
            for (row, bias) in weights.chunks(pair[0]).zip(biases) {
                parameters.extend(row.iter().copied().chain([bias]));
            }
        }
        Ok(parameters)
    }

    fn network(&self, description: Description) -> Result<Network> {
        Ok(match description {
            Description::Bytes { widths, paired, extra_inputs, memory } => {
                let mut genome: Vec<u8> = bytemuck::cast_vec(self.layers::<i8>(&widths)?);
                genome.extend(self.tensor::<u8>("hue", Some(&[1]))?);
                let shape = Shape { widths, is_paired: paired, extra_inputs, memory };
                Network::Bytes(ByteNetwork::new(shape, genome)?)
            }
            Description::Mlp { widths } => {
                let parameters = self.layers(&widths)?;
                Network::Mlp(Mlp::new(widths, parameters)?)
            }
            Description::Neat { inputs, outputs, fitness } => {
                let (nodes, links) = (self.nodes()?, self.links()?);
                let biases = nodes.iter().map(|node| node.bias);
                if !biases.chain(links.iter().map(|link| link.weight)).all(f32::is_finite) {
                    return Err(invalid("weights that are not finite"));
                }
                Network::Neat(NeatNetwork::new(NeatGenome {
                    inputs,
                    outputs,
                    fitness,
                    nodes,
                    links,
                })?)
            }
            Description::Onnx => Network::Onnx(OnnxModel::new(self.tensor("onnx", None)?)?),
            Description::Table { states, actions, temperature } => {
                let (places, values) = (
                    self.tensor("places", None)?,
                    self.tensor("values", Some(&[states, actions]))?,
                );
                Network::Table(
                    table::Unchecked { places, actions, values, temperature }.try_into()?,
                )
            }
            Description::Script { name } => Network::Script(name),
        })
    }

    fn nodes(&self) -> Result<Vec<Node>> {
        let ids = self.tensor("nodes.id", None)?;
        let biases = self.tensor("nodes.bias", Some(&[ids.len()]))?;
        Ok(ids.into_iter().zip(biases).map(|(id, bias)| Node { id, bias }).collect())
    }

    fn links(&self) -> Result<Vec<Link>> {
        let from = self.tensor("links.from", None)?;
        let count = Some(&[from.len()][..]);
        let (to, weight) = (self.tensor("links.to", count)?, self.tensor("links.weight", count)?);
        let enabled = self.tensor::<u8>("links.enabled", count)?;
        let innovation = self.tensor("links.innovation", count)?;
        let link = |index: usize| Link {
            from: from[index],
            to: to[index],
            weight: weight[index],
            enabled: enabled[index] != 0,
            innovation: innovation[index],
        };
        Ok((0..from.len()).map(link).collect())
    }
}

impl Contents {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.write().map_err(|cause| Error::Invalid(format!("cannot encode the model: {cause}")))
    }

    fn write(&self) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        let mut writer = Writer::default();
        let policy = serde_json::to_string(&writer.network(self.policy.network()))?;
        let metadata = [
            ("format", FORMAT),
            ("version", VERSION),
            ("world", &self.world),
            ("rules", &self.rules),
            ("policy", &policy),
        ];
        let mut tensors = Vec::new();
        for (name, dtype, shape, data) in &writer.0 {
            tensors.push((name, TensorView::new(*dtype, shape.clone(), data)?));
        }
        let metadata = HashMap::from(metadata.map(|(key, value)| (key.into(), value.into())));
        let mut file = safetensors::serialize(tensors, Some(metadata))?;
        // The header comes in a hash map's order. Sorted, one policy always makes the same file.
        let (length, _) = SafeTensors::read_metadata(&file)?;
        let header = &mut file[size_of::<u64>()..][..length];
        let mut sorted: serde_json::Value = serde_json::from_slice(header)?;
        sorted.sort_all_objects();
        serde_json::to_writer(header, &sorted)?;
        Ok(file)
    }

    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        let damaged = |cause| {
            invalid(format_args!("a file that is no safetensors, or is cut short ({cause})"))
        };
        let (_, header) = SafeTensors::read_metadata(file).map_err(damaged)?;
        let entry = |key: &str| {
            let found = header.metadata().as_ref().and_then(|metadata| metadata.get(key));
            found
                .ok_or_else(|| invalid(format_args!("safetensors with no `{key}` in its metadata")))
        };
        let (format, world) = (entry("format")?, entry("world")?.clone());
        if (&**format, &**entry("version")?) != (FORMAT, VERSION) {
            let version = entry("version")?;
            return Err(invalid(format_args!(
                "version {version:?} of {format:?}, and not version {VERSION}"
            )));
        }
        let description = serde_json::from_str(entry("policy")?)
            .map_err(|cause| invalid(format_args!("a `policy` that cannot be read ({cause})")))?;
        let reader = Reader(SafeTensors::deserialize(file).map_err(damaged)?);
        Ok(Self {
            policy: reader.network(description)?.into(),
            world,
            rules: entry("rules")?.clone(),
        })
    }
}

fn invalid(found: impl Display) -> Error {
    Error::Invalid(format!("expected a snakepit model, found {found}"))
}
