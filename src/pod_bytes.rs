//! Saves a long list of plain records as their bytes, which is far faster than a field at a time.
//! Their layout is then part of the checkpoint's format.

use bytemuck::Pod;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

const _: () = assert!(cfg!(target_endian = "little"), "saved records are little-endian");

pub fn serialize<T: Pod, S: Serializer>(records: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(records))
}

pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let bytes = <&[u8]>::deserialize(deserializer)?;
    match bytes.len().is_multiple_of(size_of::<T>()) {
        true => Ok(bytemuck::pod_collect_to_vec(bytes)),
        false => Err(D::Error::invalid_length(bytes.len(), &"whole records")),
    }
}
