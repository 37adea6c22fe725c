//! The files of a run folder that are made from its checkpoint, for people and other tools to read.

use std::fs;
use std::path::Path;

use serde::Serialize;

use super::budget::Steps;
use super::champion::Champion;
use super::layout::{
    CHAMPION, CHAMPION_LIST, CHAMPIONS, CONFIG, CONFIG_MARK, CURVE, EVENTS, FOUNDER, METRICS,
    model_name, plain_name,
};
use super::settings::Settings;
use super::trainer::Trainer;
use super::{curves, files, model_file, tensorboard};
use crate::error::{Error, Result};

const CONFIG_PREAMBLE: &str = " as far as it has come, which is what
# `steps` says. `--resume` takes edits to the budget and the hardware. For any other, use `--fork`.

";

/// What this process has written, so that a save writes only what is new.
#[derive(Default)]
pub struct Outputs {
    /// The config as it was found or last written.
    config: Option<Vec<u8>>,
    /// The rounds when all the files were last brought up to date.
    rounds: Option<usize>,
    /// The rounds in the event file, and its length.
    events: Option<(usize, u64)>,
    champions: usize,
}

impl Outputs {
    pub fn found_in(folder: &Path) -> Self {
        Self { config: fs::read(folder.join(CONFIG)).ok(), ..Self::default() }
    }

    /// Brings each file up to date while the folder `is_ours`, and returns a note on each that it could not.
    pub fn update(
        &mut self,
        folder: &Path,
        settings: &Settings,
        trainer: &Trainer,
        is_ours: impl Fn() -> bool,
    ) -> Vec<String> {
        if self.rounds == Some(trainer.history.len()) {
            return Vec::new();
        }
        let steps = [
            Self::write_models,
            Self::write_config,
            Self::write_metrics,
            Self::write_curve,
            Self::write_events,
        ];
        let results = steps
            .into_iter()
            .take_while(|_| is_ours())
            .map(|step| step(self, folder, settings, trainer));
        let notes: Vec<_> = results
            .filter_map(Result::err)
            .map(|error| format!("{error}; the run goes on, and its checkpoint is whole"))
            .collect();
        self.rounds = notes.is_empty().then_some(trainer.history.len());
        notes
    }

    fn write_config(
        &mut self,
        folder: &Path,
        settings: &Settings,
        trainer: &Trainer,
    ) -> Result<()> {
        let path = folder.join(CONFIG);
        if fs::read(&path).is_ok_and(|found| Some(found) != self.config) {
            let problem =
                "it has been edited, so it is left as it is, for the next `--resume` to read";
            return Err(Error::content(&path, problem));
        }
        let mut repeat = settings.config.without_paths()?;
        if let steps @ 1.. = trainer.settled_steps() {
            (repeat.steps, repeat.time) = (Some(Steps(steps)), None);
        }
        let text = [CONFIG_MARK, CONFIG_PREAMBLE, &repeat.to_toml()?].concat().into_bytes();
        files::replace(&path, &text)?;
        self.config = Some(text);
        Ok(())
    }

    fn write_models(
        &mut self,
        folder: &Path,
        settings: &Settings,
        trainer: &Trainer,
    ) -> Result<()> {
        let (setup, kind) = (&settings.setup, settings.config.algorithm.kind());
        let write = |name: String, policy, is_new: bool| match folder.join(name) {
            path if is_new || !path.exists() => model_file::write(&path, policy, &setup.world),
            _ => Ok(()),
        };
        if let Some(founder) = &setup.founder {
            write(plain_name(FOUNDER, kind, &setup.spec), founder, self.champions == 0)?;
        }
        let Some(holder) = trainer.champions.last() else { return Ok(()) };
        let is_new = self.champions < trainer.champions.len();
        write(model_name(CHAMPION), holder.policy(), is_new)?;
        write(
            plain_name(CHAMPION, kind, &setup.spec),
            holder.policy(),
            is_new && kind.has_file_for(&setup.spec),
        )?;
        let name = |champion: &Champion| format!("{CHAMPIONS}/{}", model_name(champion.steps()));
        let past = folder.join(CHAMPIONS);
        fs::create_dir_all(&past).map_err(Error::io("create", &past))?;
        for champion in &trainer.champions[self.champions..] {
            write(name(champion), champion.policy(), true)?;
            self.champions += 1;
        }
        files::replace_with(&folder.join(CHAMPION_LIST), |file| {
            let mut list = csv::Writer::from_writer(file);
            for champion in &trainer.champions {
                list.serialize(ChampionRow::new(champion, name(champion)))?;
            }
            list.flush()
        })
    }

    fn write_metrics(&mut self, folder: &Path, _: &Settings, trainer: &Trainer) -> Result<()> {
        files::replace(&folder.join(METRICS), trainer.history.csv())
    }

    fn write_curve(&mut self, folder: &Path, settings: &Settings, trainer: &Trainer) -> Result<()> {
        if trainer.history.is_empty() {
            return Ok(());
        }
        files::replace(
            &folder.join(CURVE),
            curves::of_one_run(&settings.config, &trainer.history)?.as_bytes(),
        )
    }

    fn write_events(
        &mut self,
        folder: &Path,
        settings: &Settings,
        trainer: &Trainer,
    ) -> Result<()> {
        let (path, history) = (folder.join(EVENTS), &trainer.history);
        let is_untouched =
            |&(_, bytes): &(usize, u64)| fs::metadata(&path).is_ok_and(|file| file.len() == bytes);
        let (rounds, bytes) = self.events.take().filter(is_untouched).unwrap_or_default();
        let (spec, began) = (&settings.setup.spec, trainer.progress.began);
        let header = (bytes == 0).then(|| tensorboard::header(began));
        let events = history[rounds..].iter().map(|round| tensorboard::event(round, spec, began));
        let bytes = files::extend(&path, bytes, header.into_iter().chain(events))?;
        self.events = Some((history.len(), bytes));
        Ok(())
    }
}

#[derive(Serialize)]
struct ChampionRow {
    file: String,
    generation: u64,
    steps: u64,
    episodes: u64,
    mean: f64,
    sem: f64,
}

impl ChampionRow {
    fn new(champion: &Champion, file: String) -> Self {
        let (score, generation, steps) =
            (champion.score(), champion.generation(), champion.steps());
        let [mean, sem] = [score.mean, score.sem].map(super::metrics::rounded);
        Self { file, generation, steps, episodes: score.episodes, mean, sem }
    }
}
