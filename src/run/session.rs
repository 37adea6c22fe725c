//! A run that is open for training.

use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::time::{Duration, Instant};

use super::budget::Steps;
use super::champion::Champion;
use super::config::{Config, Overrides};
use super::folder::Folder;
use super::layout::{CHAMPION, FORK, model_name};
use super::metrics::Metrics;
use super::settings::Settings;
use super::target::TargetCheck;
use super::trainer::{Progress, Trainer};
use super::{checkpoint, fork, ranks};
use crate::backend::{Backend, Cluster};
use crate::env::counted;
use crate::error::{Error, Result};
use crate::learn::{Census, Live};
use crate::memory;
use crate::policy::Policy;
use crate::world::AnyWorld;

/// A run is saved this often, unless that would take more than one part in [`SAVE_RATIO`] of its time.
const SAVE_INTERVAL: Duration = Duration::from_secs(2);
const SAVE_RATIO: u32 = 30;

/// Why [`Run::train`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The budget of steps is spent.
    Finished,
    /// The time limit passed.
    OutOfTime,
    /// The champion has reached the target.
    ReachedTarget,
    /// The caller asked to stop.
    Interrupted,
}

/// A training run, with its folder locked and its backend open.
///
/// However it is stopped, and on whatever hardware it is resumed, it breeds the same policies.
pub struct Run {
    settings: Settings,
    trainer: Trainer,
    backend: Backend,
    /// Only rank 0 has one.
    folder: Option<Folder>,
    /// When the time limit began.
    started_at: Instant,
    next_save: Instant,
    /// A failed call leaves the trainer part-way, and it must then never be saved.
    broken: bool,
    /// Whether nothing has been played since the last save.
    is_saved: bool,
    /// Whether it was reopened with a budget that the run had already passed.
    is_spent: bool,
    target_check: TargetCheck,
    notes: Vec<String>,
}

impl Run {
    /// Starts a run in `folder`, which is made if need be. Nothing there is ever overwritten.
    pub fn create(folder: &Path, config: Config) -> Result<Self> {
        Self::start(config, |settings| Folder::create(folder, settings))
    }

    /// Starts a run in the first of `parent/1`, `parent/2` and so on that does not exist.
    pub fn create_numbered(parent: &Path, config: Config) -> Result<Self> {
        Self::start(config, |_| Folder::create_numbered(parent))
    }

    /// Reopens a run, to go on to its budget of steps.
    ///
    /// Its old time limit holds only if it has no such budget. A new time limit lifts a budget that
    /// is already spent. A budget that the run has passed trains nothing, and leaves its own as it was.
    /// A new budget of either kind lifts a target that the champion's rating has reached.
    ///
    /// Edits to the budget and the hardware in its `config.toml` hold, unless they are overridden.
    pub fn resume(folder: &Path, overrides: &Overrides) -> Result<Self> {
        let (folder, mut settings, trainer, shown) = Folder::open(folder)?;
        let config = &mut settings.config;
        let (mut overrides, settled) = (overrides.clone(), trainer.settled_steps());
        if let Some(Config {
            steps, time, target, backend, threads, adapter, simd, resident, ..
        }) = shown
        {
            // Unless it was edited, the file says how far the run had come at some save.
            let is_progress =
                |steps: Steps| trainer.history.iter().any(|round| round.steps == steps.0);
            let steps = steps.filter(|&steps| !is_progress(steps) && Some(steps) != config.steps);
            overrides.steps = overrides.steps.or(steps);
            overrides.time = overrides.time.or(time.filter(|&time| Some(time) != config.time));
            overrides.target =
                overrides.target.or(target.filter(|&target| Some(target) != config.target));
            *config =
                Config { target, backend, threads, adapter, simd, resident, ..config.clone() };
        }
        let passed = overrides.steps.take_if(|budget| budget.0 <= settled);
        if passed.is_some() {
            overrides.time = None;
        } else if overrides.time.is_some() {
            config.steps.take_if(|budget| budget.0 <= settled);
        }
        if overrides.steps.is_some() || overrides.time.is_some() {
            let rating = trainer.champions.last().map(|champion| champion.score().mean);
            config.target.take_if(|target| rating >= Some(*target));
        }
        if overrides.steps.or(config.steps).is_some() {
            config.time = None;
        }
        config.apply(&overrides);
        config.validate()?;
        let backend = settings.open_backend(Cluster::default())?;
        let mut run = Self::saved(settings, trainer, backend, Some(folder))?;
        if let Some(passed) = passed {
            let settled = Steps(settled);
            run.notes.push(format!(
                "the run is already past {}, at {settled}; its own budget is kept",
                counted(passed, "steps")
            ));
            run.is_spent = true;
        }
        Ok(run)
    }

    /// On rank 0, before any training: hands the run to the other ranks, which [follow](Self::follow).
    pub fn lead(mut self, cluster: Cluster) -> Result<Self> {
        ranks::send(cluster, &self.settings, &self.trainer)?;
        self.backend.join(cluster);
        Ok(self)
    }

    /// On any other rank: joins the run that rank 0 [leads](Self::lead), on this rank's hardware.
    /// Every rank then calls [`Self::train`], and all stop when any does.
    pub fn follow(cluster: Cluster, overrides: &Overrides) -> Result<Self> {
        let (mut settings, trainer) = ranks::receive(cluster)?;
        // The budget decides what is played together, so it must be the same on every rank.
        settings.config.apply(&Overrides { steps: None, target: None, ..overrides.clone() });
        let mut backend = settings.open_backend(cluster)?;
        require_memory(&settings, &backend)?;
        backend.join(cluster);
        Self::saved(settings, trainer, backend, None)
    }

    fn start(config: Config, claim: impl FnOnce(&Settings) -> Result<Folder>) -> Result<Self> {
        let settings = Settings::of_new_run(config)?;
        let mut backend = settings.open_backend(Cluster::default())?;
        require_memory(&settings, &backend)?;
        let trainer = match &settings.config.fork {
            Some(parent) => fork::trainer(parent, &settings, &mut backend)?,
            None => Trainer::new(&settings, &mut backend)?,
        };
        let folder = claim(&settings)?;
        let run = Self::saved(settings, trainer, backend, Some(folder))?;
        if run.config().fork.is_some() {
            checkpoint::save(&run.folder().join(FORK), &run.settings, &run.trainer)?;
        }
        Ok(run)
    }

    fn saved(
        settings: Settings,
        trainer: Trainer,
        backend: Backend,
        folder: Option<Folder>,
    ) -> Result<Self> {
        let mut run = Self {
            settings,
            trainer,
            backend,
            folder,
            started_at: Instant::now(),
            next_save: Instant::now(),
            broken: false,
            is_saved: false,
            is_spent: false,
            target_check: TargetCheck::default(),
            notes: Vec::new(),
        };
        run.save()?;
        Ok(run)
    }

    /// Trains until the steps or the time are spent, the target is reached, or `watch` breaks, and saves.
    ///
    /// `watch` is called several times a second or more. After an error, the folder holds the last
    /// save, whole.
    pub fn train(&mut self, mut watch: impl FnMut(&Self) -> ControlFlow<()>) -> Result<Ending> {
        self.started_at = Instant::now();
        let ending = loop {
            let ours =
                self.ending().or_else(|| watch(self).break_value().map(|()| Ending::Interrupted));
            if let Some(ending) =
                self.backend.cluster().exchange(ours)?.into_iter().flatten().next()
            {
                break ending;
            }
            self.advance(u32::MAX)?;
        };
        if !self.is_saved {
            self.save()?;
        }
        Ok(ending)
    }

    /// Trains for a fraction of a second, and saves if it is time to. Meanwhile the
    /// [live environment](Self::live) plays no more than `max_ticks`.
    ///
    /// It is for callers that set the pace, and that watch [`Self::ending`] and [save](Self::save)
    /// at the end themselves. The pace changes nothing that is bred.
    pub fn advance(&mut self, max_ticks: u32) -> Result<()> {
        self.check_unbroken()?;
        self.is_saved = false;
        self.backend.expect(self.time_left());
        let advanced = match (self.has_reached_target(), self.trainer.champions.last()) {
            (None, Some(champion)) => self.target_check.advance(champion, &mut self.backend),
            _ => self.trainer.advance(&self.settings, &mut self.backend, max_ticks),
        };
        advanced.inspect_err(|_| self.broken = true)?;
        if Instant::now() >= self.next_save { self.save() } else { Ok(()) }
    }

    /// Writes its folder now.
    pub fn save(&mut self) -> Result<()> {
        self.check_unbroken()?;
        debug_assert!(self.trainer.is_valid(&self.settings), "a resume would refuse it");
        let started = Instant::now();
        if let Some(folder) = &mut self.folder {
            for note in folder.save(&self.settings, &self.trainer)? {
                if !self.notes.contains(&note) {
                    self.notes.push(note);
                }
            }
        }
        self.is_saved = true;
        self.next_save = Instant::now() + SAVE_INTERVAL.max(started.elapsed() * SAVE_RATIO);
        Ok(())
    }

    /// A guess at how long it has to go, from its pace so far.
    fn time_left(&self) -> Duration {
        let Progress { steps, time, .. } = self.trainer.progress;
        let by_time = self
            .settings
            .config
            .time
            .map(|limit| limit.0.saturating_sub(self.started_at.elapsed()));
        let by_steps = self.settings.config.steps.map(|Steps(budget)| {
            let left =
                time.as_secs_f64() * budget.saturating_sub(steps) as f64 / steps.max(1) as f64;
            Duration::try_from_secs_f64(left).unwrap_or(Duration::MAX)
        });
        by_time.into_iter().chain(by_steps).min().unwrap_or(Duration::MAX)
    }

    fn check_unbroken(&self) -> Result<()> {
        match self.broken {
            true => Err(Error::content(
                self.folder(),
                "the run has failed; resume it from its last save",
            )),
            false => Ok(()),
        }
    }

    /// `None` while that is being checked.
    fn has_reached_target(&self) -> Option<bool> {
        let aim = self.champion().zip(self.config().target);
        aim.map_or(Some(false), |(champion, target)| self.target_check.verdict(champion, target))
    }

    /// The limit that it has reached, if any.
    pub fn ending(&self) -> Option<Ending> {
        let is_reached = |budget: Steps| self.trainer.settled_steps() >= budget.0;
        match self.has_reached_target() {
            Some(true) => return Some(Ending::ReachedTarget),
            Some(false) if self.is_spent || self.settings.config.steps.is_some_and(is_reached) => {
                return Some(Ending::Finished);
            }
            _ => {}
        }
        self.settings
            .config
            .time
            .is_some_and(|limit| self.started_at.elapsed() >= limit.0)
            .then_some(Ending::OutOfTime)
    }

    /// Members of the current population, to look at. Any indices will do.
    pub fn samples(&self, indices: Range<usize>) -> Vec<Policy> {
        self.trainer.learner.samples(&self.settings.setup, &self.settings.tables, indices)
    }

    /// The species of one of those, if its learner has any.
    pub fn species_of(&self, index: usize) -> Option<u32> {
        self.trainer.learner.species_of(index)
    }

    /// The censuses of a few hundred evenly spaced generations since it was opened, with their numbers. The last is the latest.
    pub fn censuses(&self) -> &[(u64, Census)] {
        &self.trainer.history.censuses.kept
    }

    /// The first environment of a learner that breeds in place, as `classic` does.
    pub fn live(&self) -> Option<Live<'_>> {
        self.trainer.learner.live(&self.settings.tables)
    }

    /// Its world, under its rules.
    pub fn world(&self) -> &AnyWorld {
        &self.settings.setup.world
    }

    /// Its settings, with the defaults filled in.
    pub fn config(&self) -> &Config {
        &self.settings.config
    }

    /// An estimate of the most memory that it will take on this host, in bytes. Each further round
    /// adds some hundreds.
    pub fn footprint(&self) -> u64 {
        self.settings.footprint(&self.backend) + self.trainer.history.footprint()
    }

    /// The seed that decides it.
    pub fn seed(&self) -> u64 {
        self.settings.setup.seed
    }

    /// What it runs on.
    pub fn backend(&self) -> &Backend {
        &self.backend
    }

    /// Closes it, and keeps that.
    pub(super) fn into_backend(self) -> Backend {
        self.backend
    }

    /// Where it is saved. It is empty on any rank but 0.
    pub fn folder(&self) -> &Path {
        self.folder.as_ref().map_or(Path::new(""), |folder| &folder.path)
    }

    /// Steps taken since it began, those of an unfinished generation included until the budget is spent.
    pub fn steps(&self) -> u64 {
        match self.ending() {
            Some(Ending::Finished | Ending::ReachedTarget) => self.trainer.settled_steps(),
            _ => self.trainer.progress.steps,
        }
    }

    /// Time spent training, in all.
    pub fn time(&self) -> Duration {
        self.trainer.progress.time
    }

    /// Generations completed.
    pub fn generations(&self) -> u64 {
        self.history().last().map_or(0, |round| round.generation)
    }

    /// A row for each finished round.
    pub fn history(&self) -> &[Metrics] {
        &self.trainer.history
    }

    /// The best policy so far. There is none until the first round ends.
    pub fn champion(&self) -> Option<&Champion> {
        self.trainer.champions.last()
    }

    /// Every policy that has been its champion, in order.
    pub fn champions(&self) -> &[Champion] {
        &self.trainer.champions
    }

    /// What the user should know of since it was opened, such as a file that it could not update.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Where the champion is saved, once there is one.
    pub fn champion_path(&self) -> std::path::PathBuf {
        self.folder().join(model_name(CHAMPION))
    }

    /// How it stands after an ending, as `train --json` prints it.
    pub fn to_json(&self, ending: Ending) -> serde_json::Value {
        let champion =
            self.champion().map(|champion| champion.score().to_json(&self.world().spec()));
        serde_json::json!({
            "run": self.folder().to_string_lossy(),
            "ending": ending,
            "algorithm": self.config().algorithm,
            "world": self.world().kind().name,
            "population": self.config().population(),
            "seed": self.seed(),
            "backend": self.backend.kind(),
            "ranks": self.backend.cluster().ranks(),
            "steps": self.steps(),
            "seconds": self.time().as_secs_f64(),
            "generations": self.generations(),
            "champion": champion,
        })
    }
}

fn require_memory(settings: &Settings, backend: &Backend) -> Result<()> {
    memory::require(
        format!("a population of {}", settings.setup.population),
        settings.footprint(backend),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::BackendKind;

    #[test]
    fn a_run_that_loses_its_device_fails_and_resumes_to_the_same_champion() {
        let Some(_) = crate::gpu::testing::adapter() else { return };
        let champion = |mut run: Run| {
            run.train(|_| ControlFlow::Continue(())).unwrap();
            run.champion().unwrap().policy().clone()
        };
        let text =
            "seed = 1\npopulation = 20\nsteps = 30000\nbackend = 'cpu'\nrules.max_ticks = 200";
        let (config, folder) = (Config::from_toml(text).unwrap(), tempfile::tempdir().unwrap());
        let expected = champion(Run::create_numbered(folder.path(), config.clone()).unwrap());
        for backend in [BackendKind::Gpu, BackendKind::GpuResident] {
            let mut run =
                Run::create_numbered(folder.path(), Config { backend, ..config.clone() }).unwrap();
            (0..2).for_each(|_| run.advance(u32::MAX).unwrap());
            run.save().unwrap();
            crate::arena::Engine::of(&mut run.backend).unwrap().lose_device();
            assert!(matches!(run.train(|_| ControlFlow::Continue(())), Err(Error::Gpu(_))));
            let path = run.folder().to_owned();
            drop(run);
            let on_cpu = Overrides { backend: Some(BackendKind::Cpu), ..Overrides::default() };
            assert_eq!(champion(Run::resume(&path, &on_cpu).unwrap()), expected);
        }
    }
}
