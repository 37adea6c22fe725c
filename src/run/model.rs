//! A trained snake: loading it, and measuring how good it is.

use std::path::Path;
use std::sync::Arc;

use super::files::read_genome;
use super::saved::SavedRun;
use crate::arena::{Brain, Genome, Rules};
use crate::backend::{Backend, Entrant, Episodes, Summary, Tally};
use crate::error::{Error, Result, check_range};
use crate::learn::streams::{self, Purpose};

const MAX_EPISODES: usize = 1 << 24;

/// A genome, and the rules that it is meant for.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The snake.
    pub genome: Genome,
    /// Its run's rules, or the defaults for a `.dna` file that stands alone.
    pub rules: Rules,
}

impl Model {
    /// Loads a `.dna` file, or the champion of a run folder.
    pub fn load(path: &Path) -> Result<Self> {
        let Some(run) = SavedRun::named_by(path)? else {
            return Ok(Self { genome: read_genome(path)?, rules: Rules::default() });
        };
        let none_yet = || {
            Error::content(
                path,
                "this run has no champion, since its first generation has not ended",
            )
        };
        Ok(Self {
            genome: run.champion()?.ok_or_else(none_yet)?,
            rules: run.config().rules.clone(),
        })
    }
}

/// Plays a genome in solo episodes that no run trains or picks its champion on, under the
/// backend's rules. `progress` is told, now and then, how many have ended.
pub fn evaluate(
    backend: &mut Backend,
    genome: &Genome,
    episodes: usize,
    seed: u64,
    mut progress: impl FnMut(usize),
) -> Result<Summary> {
    check_range("episodes", episodes, 1..=MAX_EPISODES)?;
    let brain = Arc::new(Brain::new(genome.clone()));
    let entrant = |episode| Entrant {
        brain: Arc::clone(&brain),
        seed: streams::seed(Purpose::Evaluation, &[seed, episode as u64]),
    };
    let mut episodes = Episodes::new(episodes);
    while !episodes.is_done() {
        episodes.play_stint(backend, entrant)?;
        progress(episodes.finished());
    }
    Ok(episodes.outcomes().collect::<Tally>().summary())
}
