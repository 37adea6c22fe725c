//! Episodes as CSV: a row for each, or a row for each tick of one.

use std::borrow::Cow;
use std::io::Write;

use super::evaluation::episode_seed;
use crate::env::{Figure, Outcome};
use crate::error::{Error, Result};
use crate::world::{AnyWorld, Episode};

/// Writes the outcomes that some models, with their names, had in [the same episodes](super::play).
pub fn write_outcomes(
    out: impl Write,
    world: &AnyWorld,
    seed: u64,
    models: &[(&str, &[Outcome])],
) -> Result<()> {
    let (spec, opponents, are_several) = (world.spec(), world.opponents(), models.len() > 1);
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let more = [("opponent", !opponents.is_empty()), ("model", are_several)];
    let more = more.into_iter().filter_map(|(name, is_there)| is_there.then_some(name));
    table
        .write_record(["episode", "result", "ticks", "ending"].into_iter().chain(more))
        .map_err(Error::foreign)?;
    for &(name, outcomes) in models {
        for (episode, &Outcome { result, ticks, ending, .. }) in outcomes.iter().enumerate() {
            let opponent = opponents.get(spec.opponent_of(episode_seed(&spec, seed, episode)));
            let names = opponent.map(String::as_str).into_iter().chain(are_several.then_some(name));
            let row = (
                episode,
                Figure(result),
                ticks,
                spec.ending_name(ending),
                Vec::from_iter(names.map(as_text)),
            );
            table.serialize(row).map_err(Error::foreign)?;
        }
    }
    table.flush().map_err(Error::foreign)
}

/// Plays an episode to its end, and writes its [state](Episode::state) after each tick.
pub fn write_trace(out: impl Write, episode: &mut dyn Episode) -> Result<()> {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let names = episode.state().into_iter().map(|(name, _)| name);
    table.write_record(["tick", "result"].into_iter().chain(names)).map_err(Error::foreign)?;
    while episode.outcome().is_none() {
        episode.step()?;
        let state = Vec::from_iter(
            episode.state().into_iter().map(|(_, figure)| Figure(super::metrics::rounded(figure))),
        );
        table
            .serialize((episode.ticks(), Figure(episode.result()), state))
            .map_err(Error::foreign)?;
    }
    table.flush().map_err(Error::foreign)
}

/// A user's words for a cell of a table, marked as text if a spreadsheet would take them for a formula.
pub(super) fn as_text(words: &str) -> Cow<'_, str> {
    match words.starts_with(['=', '+', '-', '@', '\t', '\r']) && words.parse::<f64>().is_err() {
        true => format!("'{words}").into(),
        false => words.into(),
    }
}
