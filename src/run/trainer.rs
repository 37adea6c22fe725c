//! The state of a run, and the step that moves it on. It knows no file.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::champion::{Champion, Contest};
use super::config::Config;
use super::metrics::Metrics;
use crate::backend::Backend;
use crate::error::Result;
use crate::learn::streams::{self, Purpose};
use crate::learn::{Algorithm, Classic, Ga, Learner, Report};

/// All that a checkpoint holds but the config, down to the snakes that are in mid-life.
#[derive(Serialize, Deserialize)]
pub struct Trainer {
    pub seed: u64,
    pub steps: u64,
    pub time: Duration,
    pub history: Vec<Metrics>,
    pub champion: Option<Champion>,
    pub learner: Learner,
    /// A round that has been played, and the champion test that must end before it counts.
    contest: Option<(Report, Contest)>,
}

impl Trainer {
    pub fn new(config: &Config, backend: &Backend) -> Self {
        let (seed, population) = (config.seed.unwrap_or_default(), config.population());
        let learner = match config.algorithm {
            Algorithm::Ga => Learner::Ga(Ga::new(&config.ga, seed, population)),
            Algorithm::Classic => {
                Learner::Classic(Classic::new(&config.classic, seed, population, backend))
            }
        };
        Self {
            seed,
            steps: 0,
            time: Duration::ZERO,
            history: Vec::new(),
            champion: None,
            learner,
            contest: None,
        }
    }

    /// The steps that the finished rounds took.
    pub fn settled_steps(&self) -> u64 {
        self.history.last().map_or(0, |round| round.steps)
    }

    /// Trains for a fraction of a second.
    pub fn play_stint(
        &mut self,
        config: &Config,
        backend: &mut Backend,
        max_ticks: u32,
    ) -> Result<()> {
        let started = Instant::now();
        let finished = match &mut self.contest {
            Some((_, contest)) => {
                let (steps, decided) =
                    contest.play_stint(backend, &config.champion, &mut self.champion)?;
                self.steps += steps;
                self.contest.take_if(|_| decided).map(|(report, contest)| Report {
                    steps: report.steps + contest.steps,
                    ..report
                })
            }
            None => {
                let (steps, report) = self.learner.play_stint(backend, max_ticks)?;
                self.steps += steps;
                report.and_then(|report| self.hold_for_contest(config, report))
            }
        };
        self.time += started.elapsed();
        if let Some(report) = finished {
            // Other ranks' snakes in mid-life are not saved, so after a resume some steps are played twice.
            self.steps = self.settled_steps() + report.steps;
            self.history.push(Metrics::new(
                &report,
                self.steps,
                self.time.as_secs_f64(),
                self.champion.as_ref(),
            ));
        }
        Ok(())
    }

    /// Starts a champion test if one is due, or else hands the report back.
    fn hold_for_contest(&mut self, config: &Config, report: Report) -> Option<Report> {
        let rounds = self.history.len() + 1;
        if !config.champion.is_due(rounds) {
            return Some(report);
        }
        let seed = streams::seed(Purpose::Championship, &[self.seed, rounds as u64]);
        let nominees = self.learner.nominate(config.champion.candidates);
        let contest = Contest::new(&config.champion, seed, report.generation, nominees);
        self.contest = Some((report, contest));
        None
    }
}
