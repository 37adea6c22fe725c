//! The state of a run, and the step that moves it on. It knows no file.

use std::time::{Duration, Instant, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::champion::Champion;
use super::config::Config;
use super::contest::{Contest, Rating};
use super::history::History;
use super::judge::Judge;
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
#[cfg_attr(test, derive(Serialize, Deserialize))]
pub struct Trainer {
    pub progress: Progress,
    pub history: History,
    /// The snake that the run started from.
    pub founder: Option<Agent>,
    /// All that have held the title, in order.
    pub champions: Vec<Champion>,
    /// A round that has been played, and the champion test that must end before it counts.
    pub(super) contest: Option<(Report, Contest)>,
    pub learner: Learner,
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub seed: u64,
    /// When the run was made, in seconds since 1970.
    pub began: f64,
    pub steps: u64,
    pub time: Duration,
    /// The steps at the end of the last champion test.
    tested_at: u64,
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
                let founder = founder.as_ref().and_then(Agent::q_network);
                let board = config.grid.board(Variant::Dqn.board())?;
                Learner::Dqn(Dqn::new(&config.dqn, board, Origin { seed, population, founder }))
            }
        };
        let began = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let progress = Progress { seed, began, steps: 0, time: Duration::ZERO, tested_at: 0 };
        let (history, champions, contest) = Default::default();
        Ok(Self { progress, history, founder, champions, contest, learner })
    }

    /// Gives a saved learner its settings, which only the config holds.
    pub fn restore(&mut self, config: &Config) {
        match &mut self.learner {
            Learner::Ga(ga) => ga.restore(&config.ga),
            Learner::Es(es) => es.restore(&config.es),
            Learner::Ppo(ppo) => ppo.restore(&config.ppo),
            Learner::Classic(classic) => classic.restore(&config.classic),
            Learner::Neat(neat) => neat.restore(&config.neat),
            Learner::Dqn(dqn) => {
                dqn.restore(&config.dqn, self.founder.as_ref().and_then(Agent::q_network))
            }
        }
    }

    /// Whether a saved one can go on under this config. A checksum cannot say that: it does not catch
    /// a file that was edited, and all that follows trusts its lengths and indices.
    pub fn is_sound(&self, config: &Config) -> Result<bool> {
        let (physics, population) = (&Physics::new(&config.rules)?, config.population());
        let (format, world) = (config.algorithm.format(), config.world()?);
        let learns = match (config.algorithm, &self.learner, &world) {
            (Algorithm::Ga, Learner::Ga(ga), _) => ga.is_sound(population, physics),
            (Algorithm::Es, Learner::Es(es), _) => es.is_sound(population, physics),
            (Algorithm::Ppo, Learner::Ppo(ppo), _) => ppo.is_sound(population, physics),
            (Algorithm::Classic, Learner::Classic(classic), _) => {
                classic.is_sound(population, physics)
            }
            (Algorithm::Neat, Learner::Neat(neat), &World::Grid(board)) => {
                neat.is_sound(population, board)
            }
            (Algorithm::Dqn, Learner::Dqn(dqn), &World::Grid(board)) => {
                dqn.is_sound(population, board)
            }
            _ => false,
        };
        let physics = matches!(world, World::Arena(_)).then_some(physics);
        let tests = |(report, contest): &(Report, Contest)| {
            report.steps < MAX_COUNT
                && report.lives.is_sound()
                && contest.is_sound(&self.judge(config), format, physics)
        };
        Ok(learns
            && [self.progress.tested_at, self.settled_steps(), self.progress.steps, MAX_COUNT]
                .is_sorted()
            && self.progress.time.as_secs() < MAX_COUNT
            && self.founder.iter().all(|founder| founder.format() == format)
            && self.champions.iter().all(|champion| champion.is_sound(format))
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
        self.progress.time += started.elapsed();
        if let Some(report) = finished {
            let settled = self.settled_steps() + report.steps;
            self.progress.steps = self.progress.steps.max(settled);
            if was_testing {
                self.progress.tested_at = settled;
            }
            let seconds = self.progress.time.as_secs_f64();
            self.history.push(Metrics::new(&report, settled, seconds, self.champions.last()));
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
        self.progress.steps += steps;
        let Some(report) = report else { return Ok(None) };
        // Not every snake in mid-life is saved, so after a resume some steps are played twice.
        self.progress.steps = self.settled_steps() + report.steps;
        self.hold_for_contest(config, report)
    }

    /// Plays a stint of the champion test. Returns its round's report once it is over.
    ///
    /// The next round does not depend on the test, so it is begun meanwhile, and fills the slots
    /// that the test leaves empty.
    fn play_contest(&mut self, config: &Config, backend: &mut Backend) -> Result<Option<Report>> {
        let (settled, judge) = (self.settled_steps(), self.judge(config));
        let Some((report, contest)) = &mut self.contest else { return Ok(None) };
        let (steps, rating) = contest.play_stint(backend, &judge, self.champions.last())?;
        self.progress.steps += steps;
        let round_steps = report.steps + contest.steps;
        if let Some(Rating { new_holder, record }) = rating {
            let (generation, steps) = (contest.generation(), settled + round_steps);
            match (new_holder, self.champions.last_mut()) {
                (Some(agent), _) => {
                    self.champions.push(Champion { agent, generation, steps, record })
                }
                (None, Some(holder)) => holder.record.merge(&record),
                (None, None) => {}
            }
            return Ok(self
                .contest
                .take()
                .map(|(report, _)| Report { steps: round_steps, ..report }));
        }
        let is_last = config.steps.is_some_and(|budget| settled + round_steps >= budget.0);
        if contest.is_under_way() && !is_last {
            self.progress.steps += self.learner.play_ahead(backend)?;
        }
        Ok(None)
    }

    /// Starts a champion test if one is due, or else hands the report back.
    fn hold_for_contest(&mut self, config: &Config, report: Report) -> Result<Option<Report>> {
        let since = self.settled_steps() + report.steps - self.progress.tested_at;
        let held = self.champions.last().map_or(0.0, |champion| champion.score().mean_ticks);
        let (life, judge) = (report.lives.summary().mean_ticks.max(held), self.judge(config));
        let Some(allowance) = judge.allowance(self.progress.tested_at, since, life) else {
            return Ok(Some(report));
        };
        // The founder holds the title first, and the run must beat it. Until it has been rated, nothing
        // says how long it lives.
        let unrated = self.founder.as_ref().filter(|_| self.champions.is_empty());
        let size = unrated.map_or(judge.episodes_for(allowance, life), |_| judge.fewest_episodes);
        // `dqn` trains with random moves, so its nominees may live a thousand times as long.
        let is_guess = config.algorithm == Algorithm::Dqn && size > judge.fewest_episodes;
        let place = [self.progress.seed, self.history.len() as u64];
        let seed = streams::seed(Purpose::Championship, &place);
        let nominees = match unrated {
            Some(founder) => vec![founder.clone()],
            None => self.learner.nominate(config.champion.candidates)?,
        };
        let contest =
            Contest::new(seed, report.generation, size, is_guess.then_some(allowance), nominees);
        self.contest = Some((report, contest));
        Ok(None)
    }

    fn judge(&self, config: &Config) -> Judge {
        Judge::new(config, self.founder.as_ref(), &self.champions)
    }
}
