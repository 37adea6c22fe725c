//! Reading and writing one model's file.

use std::path::Path;

use super::files::{read_small, replace};
use crate::error::{Error, Result};
use crate::policy::onnx::external_data;
use crate::policy::safetensors::{self, Contents};
use crate::policy::{Policy, PolicyKind, Shape};
use crate::world::AnyWorld;
use crate::worlds;

/// The most bytes in a `.genome` file, or in an `.onnx` file with its weights. A `.safetensors` file may hold either.
const MAX_PLAIN_BYTES: u64 = 16 << 20;
const MAX_SAFETENSORS_BYTES: u64 = 2 * MAX_PLAIN_BYTES;

pub fn is_safetensors(path: &Path) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(safetensors::EXTENSION))
}

/// Whether a path ends as the name of a model does.
pub fn is_model_name(path: &Path) -> bool {
    is_safetensors(path) || PolicyKind::of_file(path).is_some()
}

/// A policy, and its world if the file names one. A name that no model has is taken for a `.dna` file's.
pub fn read(path: &Path) -> Result<(Policy, Option<AnyWorld>)> {
    if is_safetensors(path) {
        let bytes = read_small(path, "a .safetensors file", MAX_SAFETENSORS_BYTES)?;
        let (policy, world) = decode(&bytes).map_err(|problem| Error::content(path, problem))?;
        return Ok((policy, Some(world)));
    }
    let kind = PolicyKind::of_file(path).unwrap_or(PolicyKind::Bytes);
    let limit =
        if kind == PolicyKind::Bytes { Shape::dna().genome_len() as u64 } else { MAX_PLAIN_BYTES };
    let mut bytes = read_small(path, &format!("a .{} file", kind.extension()), limit)?;
    if kind == PolicyKind::Floats {
        // A link's weights are beside what it leads to, if they are not beside the link.
        let inline = |path: &Path| external_data::inline(&bytes, path, limit);
        bytes = inline(path).or_else(|error| {
            path.canonicalize().ok().and_then(|real| inline(&real).ok()).ok_or(error)
        })?;
    }
    Ok((Policy::from_bytes(kind, &bytes).map_err(|problem| Error::content(path, problem))?, None))
}

/// Reads the contents of a `.safetensors` file.
pub fn decode(bytes: &[u8]) -> Result<(Policy, AnyWorld)> {
    let Contents { policy, world, rules } = Contents::from_bytes(bytes)?;
    let world = worlds::named(&world)?.world(rules.parse().map_err(Error::foreign)?, "")?;
    let world = world.suited_to(&policy);
    policy.check(&world.spec()).map(|()| (policy, world))
}

/// The reverse of [`decode`].
pub fn encode(policy: &Policy, world: &AnyWorld) -> Result<Vec<u8>> {
    let rules = toml::to_string(&world.settings()).map_err(Error::foreign)?;
    Contents { policy: policy.clone(), world: world.kind().name.into(), rules }.to_bytes()
}

/// Writes a `.safetensors` file, or else the policy's plain file.
pub fn write(path: &Path, policy: &Policy, world: &AnyWorld) -> Result<()> {
    replace(path, &if is_safetensors(path) { encode(policy, world)? } else { policy.to_bytes() })
}
