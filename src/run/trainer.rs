//! The state of a run, and the step that moves it on. It knows no file.

use std::time::{Duration, Instant, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::champion::Champion;
use super::champion_test::{ChampionTest, Rating};
use super::history::History;
use super::metrics::Metrics;
use super::settings::Settings;
use crate::backend::Backend;
use crate::env::MAX_COUNT;
use crate::error::Result;
use crate::learn::streams::{self, Purpose};
use crate::learn::{AnyLearner, Report};

/// All that a checkpoint holds but the settings, down to the episodes that are in mid-play.
#[cfg_attr(test, derive(Serialize, Deserialize))]
pub struct Trainer {
    pub progress: Progress,
    #[cfg_attr(test, serde(skip))]
    pub history: History,
    /// All that have held the title, in order.
    pub champions: Vec<Champion>,
    /// A round that has been played, and the champion test that must end before it counts.
    pub(super) test: Option<(Report, ChampionTest)>,
    pub learner: AnyLearner,
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    /// When the run was made, in seconds since 1970.
    pub began: f64,
    pub steps: u64,
    pub time: Duration,
    /// The steps at the end of the last champion test.
    tested_at: u64,
}

impl Trainer {
    pub fn new(settings: &Settings, backend: &mut Backend) -> Result<Self> {
        let Settings { config, setup, tables, .. } = settings;
        Ok(Self::of(settings, config.algorithm.start(setup, tables, backend)?))
    }

    /// One that has taken no step.
    pub(super) fn of(Settings { config, setup, .. }: &Settings, learner: AnyLearner) -> Self {
        let began = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        Self {
            progress: Progress { began, steps: 0, time: Duration::ZERO, tested_at: 0 },
            history: History::new(&setup.spec, config.algorithm.kind()),
            champions: Vec::new(),
            test: None,
            learner,
        }
    }

    /// Whether a saved one can go on under these settings. A checksum cannot say that: it does not catch
    /// a file that was edited, and all that follows trusts its lengths and indices.
    pub fn is_valid(&self, settings: &Settings) -> bool {
        let can_test = |(report, test): &(Report, ChampionTest)| {
            report.steps < MAX_COUNT && report.lives.is_valid() && test.is_valid(settings)
        };
        let is_whole = |champion: &Champion| {
            settings.can_have_made(champion.policy()) && champion.record.is_valid()
        };
        self.learner.algorithm() == settings.config.algorithm
            && self.learner.is_valid(&settings.setup, &settings.tables)
            && [self.progress.tested_at, self.settled_steps(), self.progress.steps, MAX_COUNT]
                .is_sorted()
            && self.progress.time.as_secs() < MAX_COUNT
            && self.champions.iter().all(is_whole)
            && self.test.iter().all(can_test)
    }

    /// The steps that the finished rounds took.
    pub fn settled_steps(&self) -> u64 {
        self.history.last().map_or(0, |round| round.steps)
    }

    /// Trains for a fraction of a second.
    pub fn advance(
        &mut self,
        settings: &Settings,
        backend: &mut Backend,
        max_ticks: u32,
    ) -> Result<()> {
        let started = Instant::now();
        let was_testing = self.test.is_some();
        let finished = match was_testing {
            true => self.play_test(settings, backend)?,
            false => self.play_round(settings, backend, max_ticks)?,
        };
        self.progress.time += started.elapsed();
        if let Some(report) = finished {
            let settled = self.settled_steps() + report.steps;
            self.progress.steps = self.progress.steps.max(settled);
            if was_testing {
                self.progress.tested_at = settled;
            }
            let seconds = self.progress.time.as_secs_f64();
            self.history.push(
                Metrics::new(&report, settled, seconds, self.champions.last()),
                &settings.setup.spec,
            );
            self.history.censuses.push(report.generation, report.census);
        }
        Ok(())
    }

    /// Plays some of the learner. Returns its report if a round has ended and needs no test.
    fn play_round(
        &mut self,
        settings: &Settings,
        backend: &mut Backend,
        max_ticks: u32,
    ) -> Result<Option<Report>> {
        let (steps, report) =
            self.learner.advance(&settings.setup, &settings.tables, backend, max_ticks)?;
        self.progress.steps += steps;
        let Some(report) = report else { return Ok(None) };
        // Not every snake in mid-life is saved, so after a resume some steps are played twice.
        self.progress.steps = self.settled_steps() + report.steps;
        self.hold_for_test(settings, report)
    }

    /// Plays some of the champion test. Returns its round's report once it is over.
    ///
    /// The next round does not depend on the test, so it is begun meanwhile, and fills the slots
    /// that the test leaves empty.
    fn play_test(&mut self, settings: &Settings, backend: &mut Backend) -> Result<Option<Report>> {
        let settled = self.settled_steps();
        let Some((report, test)) = &mut self.test else { return Ok(None) };
        let (steps, rating) = test.advance(backend, &settings.judge, &self.champions)?;
        self.progress.steps += steps;
        let round_steps = report.steps + test.steps;
        if let Some(Rating { new_holder, record }) = rating {
            let (generation, steps) = (report.generation, settled + round_steps);
            match (new_holder, self.champions.last_mut()) {
                (Some(policy), _) => {
                    self.champions.push(Champion { policy, generation, steps, record })
                }
                (None, Some(holder)) => holder.record.merge(&record),
                (None, None) => {}
            }
            return Ok(self.test.take().map(|(report, _)| Report { steps: round_steps, ..report }));
        }
        let is_last = settings.config.steps.is_some_and(|budget| settled + round_steps >= budget.0);
        if test.is_under_way() && !is_last {
            self.progress.steps +=
                self.learner.play_ahead(&settings.setup, &settings.tables, backend)?;
        }
        Ok(None)
    }

    /// Starts a champion test if one is due, or else hands the report back.
    fn hold_for_test(&mut self, settings: &Settings, report: Report) -> Result<Option<Report>> {
        let since = self.settled_steps() + report.steps - self.progress.tested_at;
        let held = self.champions.last().map_or(0.0, |champion| champion.score().mean_ticks);
        let (life, judge) = (report.lives.summary().mean_ticks.max(held), &settings.judge);
        let Some(allowance) = judge.allowance(self.progress.tested_at, since, life) else {
            return Ok(Some(report));
        };
        // The founder holds the title first, and the run must beat it. Until it has been rated, nothing
        // says how long it lives.
        let unrated = settings.setup.founder.as_ref().filter(|_| self.champions.is_empty());
        let size = unrated.map_or(judge.episodes_for(allowance, life), |_| judge.fewest_episodes);

        let place = [settings.setup.seed, self.history.len() as u64];
        let seed = streams::seed(Purpose::Championship, &place);
        let candidates = match unrated {
            Some(founder) => vec![founder.clone()],
            None => self.learner.candidates(&settings.setup, &settings.tables, judge.candidates)?,
        };
        let test =
            ChampionTest::new(seed, size, judge.needs_probe(size).then_some(allowance), candidates);
        self.test = Some((report, test));
        Ok(None)
    }
}
