//! The `.genome` format.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use super::genome::{Link, NeatGenome, Node};
use crate::error::{Error, Result};

const HEADER: &str = "NEAT_GENOME v1";

/// A file's code for the kind of node that has an id.
fn kind_of(id: u32, outputs: &Range<u32>) -> u8 {
    u8::from(id >= outputs.start) + u8::from(id >= outputs.end)
}

impl fmt::Display for NeatGenome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{HEADER}\nfitness {}\nnodes {}",
            self.fitness,
            self.inputs as usize + self.nodes.len()
        )?;
        for Node { id, bias } in
            (0..self.inputs).map(|id| Node { id, bias: 0.0 }).chain(self.nodes.iter().copied())
        {
            writeln!(f, "N {id} {} {bias}", kind_of(id, &self.output_ids()))?;
        }
        writeln!(f, "connections {}", self.links.len())?;
        for &Link { from, to, weight, enabled, innovation } in &self.links {
            writeln!(f, "C {from} {to} {weight} {} {innovation}", u8::from(enabled))?;
        }
        Ok(())
    }
}

impl NeatGenome {
    /// Reads a `.genome` file. [`NeatNetwork::new`](super::NeatNetwork::new) checks its structure.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let text = str::from_utf8(bytes).map_err(|cause| {
            Error::Invalid(format!(
                "expected a NEAT genome, saved as UTF-8 text, but found {cause}"
            ))
        })?;
        let mut reader = Reader(
            (1..)
                .zip(text.trim_start_matches('\u{feff}').lines())
                .filter(|(_, line)| !line.trim().is_empty()),
        );
        reader.line(HEADER, |[]| Some(()))?;
        let fitness = reader.line("fitness <number>", |[fitness]| {
            fitness.parse().ok().filter(|fitness: &f64| fitness.is_finite())
        })?;
        let mut genome = Self { fitness, ..Self::empty(Self::FILE_WIDTHS) };
        let outputs = genome.output_ids();
        for _ in 0..reader.line("nodes <count>", |[count]| u32::from_str(count).ok())? {
            let node = reader.line(
                "N <id> <type: 0 for ids 0-63, 1 for 64-67, else 2> <bias>",
                |[id, kind, bias]| {
                    Some(Node {
                        id: id
                            .parse()
                            .ok()
                            .filter(|&id| kind.parse() == Ok(kind_of(id, &outputs)))?,
                        bias: finite(bias)?,
                    })
                },
            )?;
            if node.id >= genome.inputs {
                genome.nodes.push(node);
            }
        }
        genome.nodes.sort_by_key(|node| node.id);
        for _ in 0..reader.line("connections <count>", |[count]| u32::from_str(count).ok())? {
            genome.links.push(reader.line(
                "C <from> <to> <weight> <enabled: 0 or 1> <innovation>",
                |[from, to, weight, enabled, innovation]| {
                    let enabled = ["0", "1"].iter().position(|&digit| digit == enabled)? == 1;
                    Some(Link {
                        from: from.parse().ok()?,
                        to: to.parse().ok()?,
                        weight: finite(weight)?,
                        enabled,
                        innovation: innovation.parse().ok()?,
                    })
                },
            )?);
        }
        reader
            .0
            .next()
            .map_or(Ok(genome), |extra| Err(mismatch("the end of the file", Some(extra))))
    }
}

fn finite(word: &str) -> Option<f32> {
    word.parse().ok().filter(|number: &f32| number.is_finite())
}

/// The lines that are not blank, with their numbers.
struct Reader<Lines>(Lines);

impl<'a, Lines: Iterator<Item = (usize, &'a str)>> Reader<Lines> {
    /// Reads a line that has the words of `pattern`, and then its `<fields>`.
    fn line<T, const FIELDS: usize>(
        &mut self,
        pattern: &str,
        parse: impl FnOnce([&str; FIELDS]) -> Option<T>,
    ) -> Result<T> {
        let line = self.0.next();
        let parsed = line.and_then(|(_, line)| {
            let mut words = line.split_whitespace();
            let mut fixed = pattern.split(' ').take_while(|word| !word.starts_with('<'));
            fixed.all(|word| words.next() == Some(word)).then_some(())?;
            parse(words.take(FIELDS + 1).collect::<Vec<_>>().try_into().ok()?)
        });
        parsed.ok_or_else(|| mismatch(&format!("`{pattern}`"), line))
    }
}

fn mismatch(expected: &str, found: Option<(usize, &str)>) -> Error {
    Error::Invalid(match found {
        Some((number, line)) => format!(
            "line {number}: expected {expected}, found {:?}",
            format!("{:.60}", line.trim())
        ),
        None => format!("expected {expected}, found the end of the file"),
    })
}
