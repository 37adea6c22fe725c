//! Measuring how good policies are, in solo episodes that no run trains or picks its champion on.

use serde::Serialize;

use crate::backend::{Backend, Episodes};
use crate::env::{Outcome, Spec, Summary, Tally, mean_and_variance};
use crate::error::{Error, Result, check_range};
use crate::learn::streams::{self, Purpose};
use crate::policy::Policy;

/// The most episodes in one call, of all policies together.
pub(super) const MAX_EPISODES: usize = 1 << 24;
/// With fewer episodes, a mean is too far from normal for its error to be judged.
const FEWEST_TO_JUDGE: usize = 30;
/// The chance of calling any gap real, if the policies are all equally good.
const FALSE_ALARMS: f64 = 0.05;

/// Plays a policy under the backend's rules. `progress` is told, now and then, how many episodes have ended.
pub fn evaluate(
    backend: &mut Backend,
    policy: &Policy,
    episodes: usize,
    seed: u64,
    progress: impl FnMut(usize),
) -> Result<Summary> {
    Ok(compare(backend, std::slice::from_ref(policy), episodes, seed, progress)?[0].summary)
}

/// The seed of the environment that [`evaluate`] plays as one of its episodes. They meet a world's opponents in turn,
/// from one that follows the `seed`.
pub fn episode_seed(spec: &Spec, seed: u64, episode: usize) -> u64 {
    let turn = seed % spec.opponents as u64 + episode as u64;
    spec.seed_in_turn(streams::seed(Purpose::Evaluation, &[seed, episode as u64]), turn)
}

/// How a policy did against each of a world's opponents, from its outcomes in the order of [`play`].
pub fn by_opponent(spec: &Spec, seed: u64, outcomes: &[Outcome]) -> Vec<Summary> {
    let mut tallies = vec![Tally::default(); spec.opponents];
    for (episode, &outcome) in outcomes.iter().enumerate() {
        tallies[spec.opponent_of(episode_seed(spec, seed, episode))].add(outcome);
    }
    tallies.iter().map(Tally::summary).collect()
}

/// How one of several policies did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    /// What [`evaluate`] gives for it.
    pub summary: Summary,
    /// How far it is behind the leader, which is the first with the highest mean and has `None`.
    pub behind: Option<Gap>,
}

/// The leader's result less another policy's, episode by episode.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Gap {
    /// The mean difference.
    pub mean: f64,
    /// The standard error of that mean.
    pub sem: f64,
    /// Whether it is beyond sampling error, at 95% over all the pairs. `None` below 30 episodes.
    pub significant: Option<bool>,
}

/// Like [`evaluate`], for several policies on the same episodes. `progress` counts those of all.
pub fn compare(
    backend: &mut Backend,
    policies: &[Policy],
    episodes: usize,
    seed: u64,
    progress: impl FnMut(usize),
) -> Result<Vec<Standing>> {
    let outcomes = play(backend, policies, episodes, seed, progress)?;
    Ok(standings(&outcomes.chunks(episodes).collect::<Vec<_>>()))
}

/// Plays each of some policies on the same episodes, which are those of [`evaluate`], and returns each
/// one's outcomes in turn. A whole population can go in one call, and a backend serves any number of calls.
pub fn play(
    backend: &mut Backend,
    policies: &[Policy],
    episodes: usize,
    seed: u64,
    mut progress: impl FnMut(usize),
) -> Result<Vec<Outcome>> {
    try_play(backend, policies, episodes, seed, |ended| {
        progress(ended);
        Ok(())
    })
}

/// The same, but it stops as soon as `progress` fails.
pub fn try_play<E: From<Error>>(
    backend: &mut Backend,
    policies: &[Policy],
    episodes: usize,
    seed: u64,
    mut progress: impl FnMut(usize) -> Result<(), E>,
) -> Result<Vec<Outcome>, E> {
    check_range("episodes", episodes, 1..=MAX_EPISODES / policies.len().max(1))?;
    policies.iter().try_for_each(|policy| policy.check(backend.spec()))?;
    let are_alike =
        |a: &Policy, b: &Policy| (a.kind(), backend.is_fused(a)) == (b.kind(), backend.is_fused(b));
    let (spec, mut outcomes) = (*backend.spec(), Vec::with_capacity(policies.len() * episodes));
    for alike in policies.chunk_by(are_alike).collect::<Vec<_>>() {
        let mut played = Episodes::new(alike.len() * episodes);
        while !played.is_done() {
            played.advance(backend, |index| {
                (alike[index / episodes].clone(), episode_seed(&spec, seed, index % episodes))
            })?;
            progress(outcomes.len() + played.finished())?;
        }
        outcomes.extend(played.outcomes());
    }
    Ok(outcomes)
}

/// How some policies did, from each one's outcomes in the same episodes.
pub fn standings(lives: &[&[Outcome]]) -> Vec<Standing> {
    let summaries: Vec<_> =
        lives.iter().map(|lives| lives.iter().copied().collect::<Tally>().summary()).collect();
    let leader =
        (0..lives.len()).rev().max_by(|&a, &b| summaries[a].mean.total_cmp(&summaries[b].mean));
    // Any policy might have led, so Bonferroni's correction counts every pair.
    let pairs = lives.len() * lives.len().saturating_sub(1) / 2;
    let standing = |(index, summary)| Standing {
        summary,
        behind: leader
            .filter(|&leader| leader != index)
            .map(|leader| gap(lives[leader], lives[index], pairs)),
    };
    summaries.into_iter().enumerate().map(standing).collect()
}

fn gap(leader: &[Outcome], other: &[Outcome], pairs: usize) -> Gap {
    let differences: Vec<_> = leader.iter().zip(other).map(|(a, b)| a.result - b.result).collect();
    let (mean, variance) = mean_and_variance(&differences);
    let sem = variance.sqrt();
    let is_beyond_chance = mean > 0.0
        && libm::erfc(mean / sem / std::f64::consts::SQRT_2) < FALSE_ALARMS / pairs as f64;
    Gap { mean, sem, significant: (leader.len() >= FEWEST_TO_JUDGE).then_some(is_beyond_chance) }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::env::Ending;

    /// The share of trials in which a gap is called real. All policies share most of each episode's luck.
    fn alarms(skills: &[u32], episodes: usize) -> f64 {
        let rng = &mut streams::breeder(&[1]);
        let mut trial = || {
            let luck: Vec<u32> = (0..episodes).map(|_| rng.random_range(0..1000)).collect();
            let mut life =
                |sure: u32| Outcome::new((sure + rng.random_range(0..20)).into(), 1, Ending::WIN);
            let lives: Vec<Vec<_>> = skills
                .iter()
                .map(|skill| luck.iter().map(|luck| life(skill + luck)).collect())
                .collect();
            let standings = standings(&lives.iter().map(Vec::as_slice).collect::<Vec<_>>());
            standings
                .iter()
                .any(|standing| standing.behind.is_some_and(|gap| gap.significant == Some(true)))
        };
        (0..2000).filter(|_| trial()).count() as f64 / 2000.0
    }

    #[test]
    fn equal_snakes_are_told_apart_once_in_twenty_however_many_there_are() {
        for policies in [2, 6] {
            let share = alarms(&vec![0; policies], 200);
            assert!((0.025..0.065).contains(&share), "{share} with {policies}");
        }
    }

    #[test]
    fn pairing_finds_a_small_gap_under_much_shared_luck_but_not_in_few_episodes() {
        assert_eq!(alarms(&[0, 4], 200), 1.0);
        assert_eq!(alarms(&[0, 400], 29), 0.0);
    }
}
