//! Picking one of the episodes that an evaluation plays.

use std::str::FromStr;

use crate::env::Outcome;
use crate::error::{Error, Result};

/// An episode by its number, from 0, or by its rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is its name")]
pub enum EpisodeChoice {
    Number(usize),
    Best,
    Median,
    Worst,
}

impl EpisodeChoice {
    /// Its number. Only for a rank does it `play` the episodes, which go by result and then by fitness.
    pub fn number<E>(self, play: impl FnOnce() -> Result<Vec<Outcome>, E>) -> Result<usize, E> {
        let rank: fn(usize) -> usize = match self {
            Self::Number(number) => return Ok(number),
            Self::Best => |count| count.saturating_sub(1),
            Self::Median => |count| count / 2,
            Self::Worst => |_| 0,
        };
        let mut ranked = Vec::from_iter(play()?.into_iter().enumerate());
        ranked.sort_by(|(_, a), (_, b)| {
            a.result.total_cmp(&b.result).then(a.fitness.total_cmp(&b.fitness))
        });
        Ok(ranked.get(rank(ranked.len())).map_or(0, |&(number, _)| number))
    }
}

impl FromStr for EpisodeChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "best" => Ok(Self::Best),
            "median" => Ok(Self::Median),
            "worst" => Ok(Self::Worst),
            _ => text.parse::<u32>().map(|number| Self::Number(number as usize)).map_err(|_| {
                Error::Invalid(format!(
                    "expected an episode's number, or best, median or worst, but found `{text}`"
                ))
            }),
        }
    }
}
