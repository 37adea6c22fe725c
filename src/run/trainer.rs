//! The state of a run, and the step that moves it on. It knows no file.

use std::time::{Duration, Instant, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::champion::Champion;
use super::config::Config;
use super::contest::Contest;
use super::metrics::Metrics;
use crate::agent::{Agent, Pilot};
use crate::arena::Physics;
use crate::backend::Backend;
use crate::error::Result;
use crate::grid::Variant;
use crate::learn::streams::{self, Purpose};
use crate::learn::{Algorithm, Classic, Dqn, Es, Ga, Learner, Neat, Origin, Ppo, Report};
use crate::life::MAX_COUNT;
use crate::world::World;

/// All that a checkpoint holds but the config, down to the snakes that are in mid-life.
#[derive(Serialize, Deserialize)]
pub struct Trainer {
    pub seed: u64,
    /// When the run was made, in seconds since 1970.
    pub began: f64,
    pub steps: u64,
    pub time: Duration,
    pub history: Vec<Metrics>,
    pub champion: Option<Champion>,
    /// The snake that the run started from.
    pub founder: Option<Agent>,
    pub learner: Learner,
    /// The steps at the end of the last champion test.
    tested_at: u64,
    /// A round that has been played, and the champion test that must end before it counts.
    contest: Option<(Report, Contest)>,
}

impl Trainer {
    /// A founder must be in the algorithm's format.
    pub fn new(config: &Config, founder: Option<Agent>, backend: &Backend) -> Result<Self> {
        let (seed, population) = (config.seed.unwrap_or_default(), config.population());
        let pilot = founder.as_ref().and_then(Agent::pilot);
        let origin = Origin {
            seed,
            population,
            founder: founder.as_ref().and_then(Agent::brain).map(|brain| brain.genome()),
        };
        let learner = match config.algorithm {
            Algorithm::Ga => Learner::Ga(Ga::new(&config.ga, origin)),
            Algorithm::Es => Learner::Es(Es::new(&config.es, origin)),
            Algorithm::Ppo => Learner::Ppo(Ppo::new(&config.ppo, origin, backend.physics())),
            Algorithm::Classic => Learner::Classic(Classic::new(&config.classic, origin, backend)),
            Algorithm::Neat => {
                let founder = if let Some(Pilot::Neat(network)) = pilot {
                    Some(network.genome())
                } else {
                    None
                };
                let board = config.grid.board(Variant::Neat.board())?;
                Learner::Neat(Neat::new(
                    &config.neat,
                    board,
                    Origin { seed, population, founder },
                    backend,
                )?)
            }
            Algorithm::Dqn => {
                let founder =
                    if let Some(Pilot::Dqn(network)) = pilot { Some(&**network) } else { None };
                let board = config.grid.board(Variant::Dqn.board())?;
                Learner::Dqn(Dqn::new(
                    &config.dqn,
                    board,
                    Origin { seed, population, founder },
                    backend,
                ))
            }
        };
        Ok(Self {
            seed,
            began: UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64(),
            steps: 0,
            time: Duration::ZERO,
            history: Vec::new(),
            champion: None,
            founder,
            learner,
            tested_at: 0,
            contest: None,
        })
    }

    /// Whether a saved one can go on under this config. A checksum cannot say that: it does not catch
    /// a file that was edited, and all that follows trusts its lengths and indices.
    pub fn is_sound(&self, config: &Config) -> Result<bool> {
        let (physics, population) = (&Physics::new(&config.rules)?, config.population());
        let (format, world) = (config.algorithm.format(), config.world()?);
        let learns = match (config.algorithm, &self.learner, &world) {
            (Algorithm::Ga, Learner::Ga(ga), _) => ga.is_sound(&config.ga, population, physics),
            (Algorithm::Es, Learner::Es(es), _) => es.is_sound(&config.es, population, physics),
            (Algorithm::Ppo, Learner::Ppo(ppo), _) => {
                ppo.is_sound(&config.ppo, population, physics)
            }
            (Algorithm::Classic, Learner::Classic(classic), _) => {
                classic.is_sound(&config.classic, population, physics)
            }
            (Algorithm::Neat, Learner::Neat(neat), &World::Grid(board)) => {
                neat.is_sound(&config.neat, population, board)
            }
            (Algorithm::Dqn, Learner::Dqn(dqn), &World::Grid(board)) => {
                dqn.is_sound(&config.dqn, population, board)
            }
            _ => false,
        };
        let physics = matches!(world, World::Arena(_)).then_some(physics);
        let tests = |(report, contest): &(Report, Contest)| {
            report.steps < MAX_COUNT
                && report.lives.is_sound()
                && contest.is_sound(&config.champion, format, physics)
        };
        Ok(learns
            && [self.tested_at, self.settled_steps(), self.steps, MAX_COUNT].is_sorted()
            && self.time.as_secs() < MAX_COUNT
            && self.founder.iter().all(|founder| founder.format() == format)
            && self.champion.iter().all(|champion| champion.is_sound(format))
            && self.contest.iter().all(tests))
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
        let was_testing = self.contest.is_some();
        let finished = match was_testing {
            true => self.play_contest(config, backend)?,
            false => self.play_round(config, backend, max_ticks)?,
        };
        self.time += started.elapsed();
        if let Some(report) = finished {
            let settled = self.settled_steps() + report.steps;
            self.steps = self.steps.max(settled);
            if was_testing {
                self.tested_at = settled;
            }
            let seconds = self.time.as_secs_f64();
            self.history.push(Metrics::new(&report, settled, seconds, self.champion.as_ref()));
        }
        Ok(())
    }

    /// Plays a stint of the learner. Returns its report if a round has ended and needs no test.
    fn play_round(
        &mut self,
        config: &Config,
        backend: &mut Backend,
        max_ticks: u32,
    ) -> Result<Option<Report>> {
        let (steps, report) = self.learner.play_stint(backend, max_ticks)?;
        self.steps += steps;
        let Some(report) = report else { return Ok(None) };
        // Not every snake in mid-life is saved, so after a resume some steps are played twice.
        self.steps = self.settled_steps() + report.steps;
        self.hold_for_contest(config, report)
    }

    /// Plays a stint of the champion test. Returns its round's report once it is over.
    ///
    /// The next round does not depend on the test, so it is begun meanwhile, and fills the slots
    /// that the test leaves empty.
    fn play_contest(&mut self, config: &Config, backend: &mut Backend) -> Result<Option<Report>> {
        let settled = self.settled_steps();
        let Some((report, contest)) = &mut self.contest else { return Ok(None) };
        let (steps, is_over) = contest.play_stint(backend, &mut self.champion)?;
        self.steps += steps;
        let round_steps = report.steps + contest.steps;
        if is_over {
            return Ok(self
                .contest
                .take()
                .map(|(report, _)| Report { steps: round_steps, ..report }));
        }
        let is_last = config.steps.is_some_and(|budget| settled + round_steps >= budget.0);
        if contest.is_under_way() && !is_last {
            self.steps += self.learner.play_ahead(backend)?;
        }
        Ok(None)
    }

    /// Starts a champion test if one is due, or else hands the report back.
    fn hold_for_contest(&mut self, config: &Config, report: Report) -> Result<Option<Report>> {
        let since = self.settled_steps() + report.steps - self.tested_at;
        let held = self.champion.as_ref().map_or(0.0, |champion| champion.score().mean_ticks);
        let life = report.lives.summary().mean_ticks.max(held);
        let Some(size) =
            config.champion.episodes_due(self.tested_at, since, life, self.founder.is_some())
        else {
            return Ok(Some(report));
        };
        let seed = streams::seed(Purpose::Championship, &[self.seed, self.history.len() as u64]);
        let nominees = match (&self.champion, &self.founder) {
            // The founder holds the title first, and the run must beat it.
            (None, Some(founder)) => vec![founder.clone()],
            _ => self.learner.nominate(config.champion.candidates)?,
        };
        let contest = Contest::new(
            seed,
            report.generation,
            size,
            config.champion.win_bonus.unwrap_or(0.0),
            nominees,
        );
        self.contest = Some((report, contest));
        Ok(None)
    }
}
