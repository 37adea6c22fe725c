//! A policy with its world, from a file, a run or the binary itself.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::evaluation::episode_seed;
use super::layout::{SAVED_MODEL, plain_name};
use super::model_file;
use super::saved::SavedRun;
use crate::error::{Error, Result};
use crate::policy::{Policy, PolicyKind};
use crate::world::{AnyWorld, Episode, WorldKind};
use crate::worlds;

/// A policy, and the rules that it is meant for. It fits their spaces.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    policy: Policy,
    world: AnyWorld,
}

impl Model {
    /// Fails unless the policy fits the world's spaces. A network of bytes brings its own topology.
    pub fn new(policy: Policy, world: AnyWorld) -> Result<Self> {
        let world = world.suited_to(&policy);
        policy.check(&world.spec()).map(|()| Self { policy, world })
    }

    /// Loads a model file, or the champion of a run folder. `RUN@16M` is the champion that a run had after so many steps.
    ///
    /// A `.safetensors` file holds its rules. A plain one has its run's while it is in that run's folder,
    /// and otherwise the defaults of the first world that it fits. The names of the
    /// [built-in](Self::built_in) models stand for those, unless there is a file or a folder of that name.
    pub fn load(path: &Path) -> Result<Self> {
        Self::load_with_source(path, None).map(|(model, _)| model)
    }

    /// The same, with the file that its rules came from, unless they are the defaults for want of one.
    /// A model that names no world is tried only in `wanted`, if that is given.
    pub fn load_with_source(
        path: &Path,
        wanted: Option<WorldKind>,
    ) -> Result<(Self, Option<PathBuf>)> {
        if !path.exists()
            && let Some(model) = path.to_str().and_then(Self::built_in)
        {
            return Ok((model, None));
        }
        let prefix = path.to_str().and_then(|name| worlds::named(name.split_once(':')?.0).ok());
        if let Some(kind) = prefix.filter(|_| !path.exists()) {
            let known = Vec::from_iter(kind.model_names()).join(", ");
            return Err(Error::content(path, format!("expected a file, or one of {known}")));
        }
        if let Some((folder, steps)) = path.to_str().and_then(|name| name.rsplit_once('@'))
            && !path.exists()
            && SavedRun::exists(folder.as_ref())
        {
            let run = SavedRun::open(folder.as_ref())?;
            let model = Self::new(run.champion_at(steps.parse()?)?, run.world().clone())?;
            return Ok((model, Some(run.source().into())));
        }
        let in_file = |problem| Error::content(path, problem);
        let is_runs_to_find = path.is_dir() || !path.exists();
        let (policy, run) =
            match is_runs_to_find.then(|| SavedRun::named_by(path)).transpose()?.flatten() {
                Some(run) => {
                    let none_yet = || {
                        Error::content(
                            path,
                            "this run has no champion, since its first generation has not ended",
                        )
                    };
                    (run.champion()?.ok_or_else(none_yet)?, Some(run))
                }
                None => match model_file::read(path)? {
                    (policy, Some(world)) => {
                        return Ok((Self { policy, world }, Some(path.into())));
                    }
                    (policy, None) => (policy, SavedRun::home_of(path)?),
                },
            };
        let world = match &run {
            Some(run) => run.world().clone(),
            None => worlds::fitting(&policy, &wanted.map_or_else(worlds::all, |kind| vec![kind]))
                .map_err(in_file)?,
        };
        Ok((Self::new(policy, world).map_err(in_file)?, run.map(|run| run.source().into())))
    }

    /// One of the best that snakepit has bred, such as `champion`. The config of each name in
    /// `examples/configs` makes it again. Or a scripted player, such as `tank:walls`.
    pub fn built_in(name: &str) -> Option<Self> {
        worlds::all().into_iter().find_map(|kind| {
            let policy = kind.model(name)?;
            Some(Self { world: worlds::fitting(&policy, &[kind]).ok()?, policy })
        })
    }

    /// Fails, naming the path that it came from, unless it plays in a world.
    pub(crate) fn check_world(&self, kind: WorldKind, path: &Path) -> Result<()> {
        match (self.world.kind().name, kind.name) {
            (own, wanted) if own == wanted => Ok(()),
            (own, wanted) => Err(Error::content(
                path,
                format!("it plays in the {own} world, and not in the {wanted}"),
            )),
        }
    }

    /// One of its episodes, as an evaluation with this seed plays it.
    pub fn episode(&self, seed: u64, number: usize) -> Result<Box<dyn Episode>> {
        self.world.episode(&self.policy, episode_seed(&self.world.spec(), seed, number))
    }

    /// Its policy.
    pub fn agent(&self) -> Policy {
        self.policy.clone()
    }

    /// Its rules.
    pub fn world(&self) -> AnyWorld {
        self.world.clone()
    }

    /// The contents of a `.safetensors` file, which plays under these rules wherever it is copied.
    pub fn to_safetensors(&self) -> Result<Vec<u8>> {
        model_file::encode(&self.policy, &self.world)
    }

    /// The reverse of that.
    pub fn from_safetensors(bytes: &[u8]) -> Result<Self> {
        model_file::decode(bytes).map(|(policy, world)| Self { policy, world })
    }

    /// Writes that file, whole or not at all. It refuses any other ending, and one of a run's own files.
    pub fn save(&self, path: &Path) -> Result<()> {
        if !model_file::is_safetensors(path) {
            return Err(Error::content(path, "expected a name that ends in .safetensors"));
        }
        if SavedRun::owns(path) {
            return Err(Error::content(path, "it is one of a run's files"));
        }
        model_file::write(path, &self.policy, &self.world)
    }

    /// Saves it in a folder, in a plain file if one can hold it, and returns its path.
    ///
    /// The name of a network of bytes comes from those, so saving it twice makes one file. Any other's
    /// has the time, in UTC.
    pub fn save_in(&self, folder: &Path) -> Result<PathBuf> {
        let mark = match self.policy.kind() {
            PolicyKind::Bytes => format!("{:08x}", crc32fast::hash(&self.policy.to_bytes())),
            // Windows allows no colon in a name.
            _ => humantime::format_rfc3339_millis(SystemTime::now()).to_string().replace(':', "-"),
        };
        let path = folder.join(plain_name(
            format_args!("{SAVED_MODEL}{mark}"),
            self.policy.kind(),
            &self.world.spec(),
        ));
        model_file::write(&path, &self.policy, &self.world).map(|()| path)
    }
}
