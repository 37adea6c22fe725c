//! Playing a model's episodes, and the flags that pick one of them.

use super::progress;
use crate::backend::{Backend, BackendOptions, Cluster, Demand};
use crate::env::Outcome;
use crate::policy::PolicyKind;
use crate::run::{self, EpisodeChoice, Model, parse_count};

/// The episodes of an evaluation, by default.
pub const EPISODES: usize = 1000;
/// A typical episode is the median of this many, which play in a moment.
const TYPICAL_OF: usize = 15;

#[derive(clap::Args)]
pub struct EpisodeArgs {
    /// One of the episodes that `eval` plays with --seed: its number from 0, or best, median or worst
    #[arg(long, value_name = "N|best|median|worst")]
    pub episode: Option<EpisodeChoice>,
    /// How many episodes to play, or to pick from, such as 10k [default: 1000]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    pub episodes: Option<usize>,
}

impl EpisodeArgs {
    /// The number of the episode that was asked for, or of a typical one.
    pub fn choose(
        &self,
        model: &Model,
        seed: u64,
        options: &BackendOptions,
        cluster: Cluster,
    ) -> crate::Result<usize> {
        let count =
            self.episodes.unwrap_or(if self.episode.is_some() { EPISODES } else { TYPICAL_OF });
        let choice = self.episode.unwrap_or(EpisodeChoice::Median);
        choice.number(|| {
            play(
                &mut open(std::slice::from_ref(model), count, options, cluster)?,
                std::slice::from_ref(model),
                count,
                seed,
            )
        })
    }
}

/// A backend for so many episodes of each of some models of one world.
pub fn open(
    models: &[Model],
    episodes: usize,
    options: &BackendOptions,
    cluster: Cluster,
) -> crate::Result<Backend> {
    let (world, total) = (models[0].world(), episodes.saturating_mul(models.len()));
    let has_bytes = models.iter().any(|model| model.agent().kind() == PolicyKind::Bytes);
    let options = match world.uses_gpus() && !has_bytes {
        true => &options.on_cpu(models[0].agent().kind())?,
        false => options,
    };
    let mut backend =
        Backend::for_world(&world, options, Demand::Episodes(total.div_ceil(cluster.ranks())))?;
    backend.join(cluster);
    Ok(backend)
}

/// Plays them, with a progress bar.
pub fn play(
    backend: &mut Backend,
    models: &[Model],
    episodes: usize,
    seed: u64,
) -> crate::Result<Vec<Outcome>> {
    let total = episodes.saturating_mul(models.len()) as u64;
    let bar = (backend.cluster().rank() == 0)
        .then(|| progress::bar(total, "{pos}/{len} episodes, {eta} left"));
    let show = |ended| bar.iter().for_each(|bar| bar.set_position(ended as u64));
    run::play(backend, &Vec::from_iter(models.iter().map(Model::agent)), episodes, seed, show)
}
