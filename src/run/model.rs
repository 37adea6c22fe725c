//! A trained snake, from a file, a run or the binary itself.

use std::path::{Path, PathBuf};

use super::files::read_genome;
use super::saved::SavedRun;
use crate::arena::{Genome, Rules};
use crate::error::{Error, Result};

/// A genome, and the rules that it is meant for.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The snake.
    pub genome: Genome,
    /// Its run's rules, or the defaults for a `.dna` file that stands alone.
    pub rules: Rules,
}

impl Model {
    /// The name of the [built-in snake](Self::champion).
    pub const CHAMPION: &str = "champion";

    /// The best snake that snakepit has bred. `examples/configs/champion.toml` makes it again.
    pub fn champion() -> Self {
        Self {
            genome: Genome(*include_bytes!("../../genomes/champion.dna")),
            rules: Rules::default(),
        }
    }

    /// What a config file means by a model's name: a path from its own folder, or the built-in snake.
    pub(super) fn locate(name: &Path, config: &Path) -> PathBuf {
        let beside = config.with_file_name("").join(name);
        if name == Self::CHAMPION && !beside.exists() { name.into() } else { beside }
    }

    /// Loads a `.dna` file, or the champion of a run folder. [`Self::CHAMPION`] names the built-in
    /// snake, unless there is a file or a folder of that name.
    pub fn load(path: &Path) -> Result<Self> {
        if path == Self::CHAMPION && !path.exists() {
            return Ok(Self::champion());
        }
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
