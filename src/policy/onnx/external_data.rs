//! Moving an ONNX model's weights into it, from the files beside it that PyTorch puts them in.
//!
//! The model is edited a field at a time, since decoding it whole would drop what is not declared.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Component, Path};

use prost::Message;
use prost::encoding::{DecodeContext, WireType, bytes, decode_key, decode_varint, skip_field};

use crate::error::{Error, Result};

/// Field numbers in `onnx.proto`: of a model, of a graph, and of a tensor.
const GRAPH: u32 = 7;
const INITIALIZER: u32 = 5;
const RAW_DATA: u32 = 9;
const EXTERNAL_DATA: u32 = 13;
const DATA_LOCATION: u32 = 14;

#[derive(Message)]
struct Entry {
    #[prost(string, tag = 1)]
    key: String,
    #[prost(string, tag = 2)]
    value: String,
}

/// The model at `path` with its weights inside it, if that comes to no more than `limit` bytes.
pub fn inline(model: &[u8], path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut room = limit.saturating_sub(model.len() as u64);
    let mut inline_tensor = |tensor: &[u8]| {
        let all = fields(tensor).unwrap_or_default();
        let external = all.iter().filter(|field| field.number == EXTERNAL_DATA);
        let entries: Vec<_> =
            external.filter_map(|field| Entry::decode(field.value).ok()).collect();
        if entries.is_empty() {
            return Ok(tensor.into());
        }
        let data = read_external(&entries, path, room)?;
        room = room.checked_sub(data.len() as u64).ok_or_else(|| {
            Error::content(
                path,
                format!("expected at most {limit} bytes with its weights, found more"),
            )
        })?;
        let kept =
            all.iter().filter(|field| ![EXTERNAL_DATA, DATA_LOCATION].contains(&field.number));
        let mut tensor = kept.flat_map(|field| field.whole).copied().collect();
        bytes::encode(RAW_DATA, &data, &mut tensor);
        Ok(tensor)
    };
    edit(model, GRAPH, &mut |graph| edit(graph, INITIALIZER, &mut inline_tensor))
}

/// A tensor's bytes, or one more than `most` of them.
fn read_external(entries: &[Entry], model: &Path, most: u64) -> Result<Vec<u8>> {
    let entry = |key: &str| entries.iter().find(|entry| entry.key == key).map(|entry| &entry.value);
    let number = |key| entry(key).and_then(|value| value.parse::<u64>().ok());
    let location = Path::new(entry("location").map_or("", String::as_str));
    if !location.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        let problem = format!("expected weights in its own folder, found {}", location.display());
        return Err(Error::content(model, problem));
    }
    let (path, mut data) = (model.with_file_name(location), Vec::new());
    let mut read = || {
        let mut file = File::open(&path)?;
        file.seek(SeekFrom::Start(number("offset").unwrap_or(0)))?;
        file.take(number("length").unwrap_or(u64::MAX).min(most + 1)).read_to_end(&mut data)
    };
    read().map_err(Error::io("read the model's weights from", &path))?;
    Ok(data)
}

struct Field<'a> {
    number: u32,
    whole: &'a [u8],
    /// Its contents if it has a length, as a message does, and otherwise nothing.
    value: &'a [u8],
}

/// `None` unless it is a protobuf message.
fn fields(mut message: &[u8]) -> Option<Vec<Field<'_>>> {
    let mut fields = Vec::new();
    while !message.is_empty() {
        let start = message;
        let (number, wire_type) = decode_key(&mut message).ok()?;
        let length = match wire_type {
            WireType::LengthDelimited => decode_varint(&mut &*message).ok()? as usize,
            _ => 0,
        };
        skip_field(wire_type, number, &mut message, DecodeContext::default()).ok()?;
        let whole = &start[..start.len() - message.len()];
        fields.push(Field { number, whole, value: &whole[whole.len() - length..] });
    }
    Some(fields)
}

/// Replaces each field of some number. What is no message is left for the model's loader to refuse.
fn edit(
    message: &[u8],
    number: u32,
    change: &mut dyn FnMut(&[u8]) -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    let Some(fields) = fields(message) else { return Ok(message.into()) };
    let mut edited = Vec::new();
    for field in fields {
        match field.number == number {
            true => bytes::encode(number, &change(field.value)?, &mut edited),
            false => edited.extend(field.whole),
        }
    }
    Ok(edited)
}
