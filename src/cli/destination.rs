//! The file that a command writes: whole or not at all, and never over what cannot be made again.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::NamedTempFile;

use crate::run::{SavedRun, is_model_name};

/// Operating systems give up on a chain of links at about this length.
const MAX_LINKS: usize = 40;

#[derive(clap::Args)]
pub struct Force {
    /// Replace the output even if it is a model, or one of a run's files
    #[arg(long)]
    force: bool,
}

pub struct Destination<'a> {
    path: &'a Path,
    /// Where any links lead. That file is replaced, and they are kept.
    target: PathBuf,
    /// Which of the allowed extensions it has.
    pub extension: &'static str,
    is_forced: bool,
}

impl<'a> Destination<'a> {
    /// Checks all that it can before long work. A name with another extension may be one of the
    /// user's files, and is refused.
    pub fn new(path: &'a Path, extensions: &[&'static str], force: &Force) -> anyhow::Result<Self> {
        let found = path.extension().unwrap_or_default();
        let extension = extensions.iter().find(|known| found.eq_ignore_ascii_case(known));
        let extension = extension.with_context(|| {
            format!(
                "{}: expected a name that ends in .{}",
                path.display(),
                extensions.join(" or .")
            )
        })?;
        let follow = |link: &PathBuf| Some(link.with_file_name("").join(fs::read_link(link).ok()?));
        let target = std::iter::successors(Some(path.into()), follow).take(MAX_LINKS).last();
        let target = target.unwrap_or_default();
        let destination = Self { path, target, extension, is_forced: force.force };
        if !destination.is_forced && SavedRun::owns(&destination.target) {
            anyhow::bail!("{} is one of a run's files; `--force` replaces it", path.display());
        }
        if !destination.is_a_stream() {
            destination.draft().with_context(|| destination.cannot_write())?;
        }
        Ok(destination)
    }

    /// Writes a model, and replaces no other.
    pub fn write_model(&self, contents: &[u8]) -> anyhow::Result<()> {
        let differs =
            || self.target.is_file() && fs::read(&self.target).ok().as_deref() != Some(contents);
        if !self.is_forced && differs() {
            anyhow::bail!("{} holds another model; `--force` replaces it", self.path.display());
        }
        self.replace(contents)
    }

    /// Writes a picture. A link may lead from its name to a model.
    pub fn write(&self, contents: &[u8]) -> anyhow::Result<()> {
        if is_model_name(&self.target) {
            self.write_model(contents)
        } else {
            self.replace(contents)
        }
    }

    /// Writes a table, as `fill` makes it.
    pub fn write_with(
        &self,
        fill: impl FnOnce(&mut File) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let leads_to_model = is_model_name(&self.target) && self.target.exists();
        anyhow::ensure!(
            self.is_forced || !leads_to_model,
            "{} leads to a model; `--force` replaces it",
            self.path.display()
        );
        self.replace_with(fill)
    }

    fn replace(&self, contents: &[u8]) -> anyhow::Result<()> {
        self.replace_with(|file| Ok(file.write_all(contents)?))
    }

    fn replace_with(
        &self,
        fill: impl FnOnce(&mut File) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let replace = || {
            if self.is_a_stream() {
                return fill(&mut File::create(self.path)?);
            }
            let mut draft = self.draft()?;
            fill(draft.as_file_mut())?;
            draft.as_file().sync_all()?;
            Ok(draft.persist(&self.target).map(drop)?)
        };
        replace().with_context(|| self.cannot_write())
    }

    /// Whether it is a pipe or a device, which must not be replaced by a file.
    fn is_a_stream(&self) -> bool {
        fs::metadata(self.path).is_ok_and(|found| !found.is_file() && !found.is_dir())
    }

    /// An empty file beside the target, with the permissions that the target has or would get.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self.target.parent().unwrap_or(Path::new(""));
        let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if self.target.exists() {
            let old = File::options().append(true).open(&self.target)?;
            draft.as_file().set_permissions(old.metadata()?.permissions())?;
        }
        Ok(draft)
    }

    fn cannot_write(&self) -> String {
        format!("cannot write {}", self.path.display())
    }
}
