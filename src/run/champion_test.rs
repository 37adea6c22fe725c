//! A test for the championship.
//!
//! A policy's one episode in training says little about it. So candidates play *heats*, and the best play a
//! *final* against the holder. A new holder is then *rated* on yet more episodes, so that the luck that
//! won it the title is no part of its score. Nothing else uses any of these episodes.

use serde::{Deserialize, Serialize};

use super::champion::Champion;
use super::judge::{Judge, Verdict};
use super::settings::Settings;
use crate::backend::{Backend, Episodes};
use crate::env::{MAX_COUNT, Outcome, Tally};
use crate::error::Result;
use crate::learn::streams::{self, Purpose};
use crate::policy::Policy;

/// Fewer than this tell nothing apart.
const MIN_HEAT_EPISODES: usize = 3;
/// A final that is too close to call goes on, to at most this many times its first episodes.
const MAX_EXTENSION: usize = 8;

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Stage {
    /// Finds how long the candidates live, and so how many episodes the test can afford.
    Probe,
    Heats,
    Final,
    Rating,
}

/// A test that is under way.
#[derive(Serialize, Deserialize)]
pub(super) struct ChampionTest {
    seed: u64,
    /// The episodes for a finalist, and for a rating.
    size: usize,
    /// The steps that the test aims to take, if `size` is only a guess at how many episodes that is.
    allowance: Option<f64>,
    /// Those that are still in it. The first needs to win no heats.
    candidates: Vec<Policy>,
    /// `None` before the first call.
    playing: Option<Playing>,
    /// How far the challenger was ahead of the holder in each episode of the final so far.
    #[serde(default)]
    leads: Vec<f64>,
    /// The steps that its finished stages took.
    pub steps: u64,
}

/// A stage, in which all play the same episodes.
#[derive(Serialize, Deserialize)]
struct Playing {
    stage: Stage,
    players: Vec<Policy>,
    episodes: Episodes,
}

/// How a test ended: with some more lives of the holder, or with the rating of a new one.
pub struct Rating {
    pub new_holder: Option<Policy>,
    pub record: Tally,
}

/// What follows a stage.
enum Next {
    /// A stage, its players, and the episodes for each.
    Play(Stage, Vec<Policy>, usize),
    End(Rating),
}

impl ChampionTest {
    /// There must be a candidate.
    pub fn new(seed: u64, size: usize, allowance: Option<f64>, candidates: Vec<Policy>) -> Self {
        Self { seed, size, allowance, candidates, playing: None, leads: Vec::new(), steps: 0 }
    }

    /// Whether a saved one can go on.
    pub fn is_valid(&self, settings: &Settings) -> bool {
        let can_play = |Playing { stage, players, episodes }: &Playing| {
            let is_short = matches!(stage, Stage::Final) && players.len() < 2;
            (1..=episodes.count()).contains(&players.len())
                && !is_short
                && players.iter().all(|policy| settings.can_have_made(policy))
                && settings.setup.world.can_resume_all(episodes, episodes.count())
        };
        (1..=settings.judge.most_episodes).contains(&self.size)
            && self.steps < MAX_COUNT
            && !self.candidates.is_empty()
            && self.candidates.iter().all(|policy| settings.can_have_made(policy))
            && self.playing.iter().all(can_play)
    }

    /// Whether the backend has the episodes of its present stage.
    pub fn is_under_way(&self) -> bool {
        self.playing.as_ref().is_some_and(|playing| playing.episodes.is_under_way())
    }

    /// Plays for a fraction of a second. Returns the steps taken, and the rating once the test is over.
    pub fn advance(
        &mut self,
        backend: &mut Backend,
        judge: &Judge,
        champions: &[Champion],
    ) -> Result<(u64, Option<Rating>)> {
        let holder = champions.last();
        let (steps, next) = match &mut self.playing {
            None if self.allowance.is_some() => {
                (0, Next::Play(Stage::Probe, self.candidates.clone(), judge.fewest_episodes))
            }
            None => (0, self.heats_or_final(holder)),
            Some(Playing { stage, players, episodes }) => {
                let (count, played) = (players.len(), self.leads.len());
                let spec = *backend.spec();
                let steps = episodes.advance(backend, |index| {
                    let episode = (played + index / count) as u64;
                    let seed =
                        streams::seed(Purpose::Championship, &[self.seed, *stage as u64, episode]);
                    // A test too small to meet every opponent must not always miss the same.
                    (
                        players[index % count].clone(),
                        spec.seed_in_turn(seed, self.seed.wrapping_add(episode)),
                    )
                })?;
                let Some(ended) = self.playing.take_if(|playing| playing.episodes.is_done()) else {
                    return Ok((steps, None));
                };
                (steps, self.after(ended, judge, champions))
            }
        };
        match next {
            Next::Play(stage, players, each) => {
                let episodes = Episodes::new(players.len() * each);
                self.playing = Some(Playing { stage, players, episodes });
                Ok((steps, None))
            }
            Next::End(rating) => Ok((steps, Some(rating))),
        }
    }

    fn heats_or_final(&self, holder: Option<&Champion>) -> Next {
        if let [_, others @ ..] = &self.candidates[..]
            && others.len() > 1
        {
            let each = (self.size / others.len()).max(MIN_HEAT_EPISODES);
            return Next::Play(Stage::Heats, others.into(), each);
        }
        // The holder plays last.
        let held = holder.map(Champion::policy);
        let challengers = self.candidates.iter().filter(|&candidate| Some(candidate) != held);
        let mut players: Vec<_> = challengers.chain(held).cloned().collect();
        players.dedup();
        match players.len() {
            1 => self.rate(players.remove(0), holder),
            _ => Next::Play(Stage::Final, players, self.size),
        }
    }

    fn after(&mut self, ended: Playing, judge: &Judge, champions: &[Champion]) -> Next {
        let holder = champions.last();
        let Playing { stage, mut players, episodes } = ended;
        self.steps += episodes.steps();
        let lives: Vec<Vec<Outcome>> = (0..players.len())
            .map(|player| episodes.outcomes().skip(player).step_by(players.len()).collect())
            .collect();
        let tally = |lives: &[Outcome]| lives.iter().copied().collect::<Tally>();
        match (stage, holder) {
            (Stage::Probe, _) => {
                let lengths = lives.iter().map(|lives| tally(lives).summary().mean_ticks);
                let longest = lengths.fold(0.0, f64::max);
                self.size =
                    self.size.min(judge.episodes_for(self.allowance.unwrap_or(0.0), longest));
                self.heats_or_final(holder)
            }
            (Stage::Heats, _) => {
                self.candidates.truncate(1);
                self.candidates.push(players.swap_remove(judge.best(&lives)));
                self.heats_or_final(holder)
            }
            (Stage::Final, None) => self.rate(players.swap_remove(judge.best(&lives)), None),
            (Stage::Final, Some(holder)) => {
                let (challengers, held) = lives.split_at(lives.len() - 1);
                let best = judge.challenger(challengers);
                self.leads.extend(judge.leads(&challengers[best], &held[0]));
                let (challenger, played) = (players.swap_remove(best), self.leads.len());
                let room =
                    judge.most_episodes.min(MAX_EXTENSION * self.size).saturating_sub(played);
                match judge.verdict(&self.leads, &champions[0], holder) {
                    Verdict::Challenger => self.rate(challenger, Some(holder)),
                    Verdict::TooClose if room > 0 => {
                        let players = vec![challenger, holder.policy().clone()];
                        Next::Play(Stage::Final, players, played.min(room))
                    }
                    _ => self.rate(holder.policy().clone(), Some(holder)),
                }
            }
            (Stage::Rating, _) => {
                let is_new = |winner: &Policy| Some(winner) != holder.map(Champion::policy);
                Next::End(Rating {
                    new_holder: players.pop().filter(is_new),
                    record: tally(&lives[0]),
                })
            }
        }
    }

    /// A holder that keeps the title is rated again only if its record is short for this test.
    fn rate(&self, winner: Policy, holder: Option<&Champion>) -> Next {
        match holder {
            Some(holder)
                if *holder.policy() == winner && holder.score().episodes >= self.size as u64 =>
            {
                Next::End(Rating { new_holder: None, record: Tally::default() })
            }
            _ => Next::Play(Stage::Rating, vec![winner], self.size),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::{Genome, Rules};
    use crate::backend::{BackendKind, BackendOptions};
    use crate::env::Ending;
    use crate::learn::Candidates;

    const NOVICE: Genome = Genome(*include_bytes!("../../genomes/novice.dna"));
    const STEADY: Genome = Genome(*include_bytes!("../../genomes/steady.dna"));

    fn hold(
        size: usize,
        holder: Option<&Champion>,
        candidates: &[Genome],
    ) -> (Option<Policy>, u64) {
        let (world, options) =
            (Rules::default().world().unwrap(), BackendOptions::of(BackendKind::Cpu));
        let mut backend = Backend::for_world(&world, &options, Default::default()).unwrap();
        let candidates = candidates.iter().map(|genome| genome.clone().into()).collect();
        let mut test = ChampionTest::new(1, size, None, candidates);
        let judge = Judge::new(&Default::default(), Candidates::AverageAndParents, false);
        let champions = Vec::from_iter(holder.cloned());
        loop {
            if let (_, Some(rating)) = test.advance(&mut backend, &judge, &champions).unwrap() {
                return (rating.new_holder, rating.record.summary().episodes);
            }
        }
    }

    /// A holder with a record of 64 lives that each ate this much.
    fn holder(genome: Genome, eaten: u32) -> Champion {
        let record = [Outcome::new(eaten.into(), 1, Ending::WIN); 64].into_iter().collect();
        Champion { policy: genome.into(), generation: 1, steps: 1, record }
    }

    #[test]
    fn the_title_goes_by_the_same_episodes_and_not_by_the_holders_record() {
        assert_eq!(
            hold(64, None, &[Genome::ZERO, Genome::ZERO, NOVICE]),
            (Some(NOVICE.into()), 64)
        );
        let (lucky, unlucky) = (holder(NOVICE, 1000), holder(STEADY, 0));
        assert_eq!(
            hold(64, Some(&lucky), &[Genome::ZERO, Genome::ZERO, STEADY]),
            (Some(STEADY.into()), 64)
        );
        assert_eq!(hold(64, Some(&unlucky), &[NOVICE]), (None, 0));
        assert_eq!(hold(65, Some(&unlucky), &[STEADY]), (None, 65));
    }
}
