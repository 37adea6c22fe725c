//! When a champion test is due, how large it is, and what it takes to win the title.

use super::champion::{Champion, ChampionSettings, unseen_crash_variance};
use crate::env::{Ending, Fitness, Outcome, mean_and_variance};
use crate::learn::Candidates;

/// A founder may be far better than its first descendants, so a few lucky lives must not unseat it.
const MIN_EPISODES_WITH_FOUNDER: usize = 64;
/// Heats, a final and a rating come to about this many times a finalist's episodes.
const TEST_COST: f64 = 4.0;
/// A challenger that is ahead must also be shown, by this many standard errors, to be no worse than
/// the holder less this share of its score: a larger share, or a smaller where that guards a founder's.
const CONFIDENCE: f64 = 3.0;
const TOLERANCE: f64 = 0.1;
const FOUNDER_TOLERANCE: f64 = 0.01;
/// In standard errors.
const CLEAR_LEAD: f64 = 2.0;

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Holder,
    Challenger,
    TooClose,
}

/// The rules of one run's champion tests.
pub struct Judge {
    pub fewest_episodes: usize,
    pub most_episodes: usize,
    /// The most policies in a test.
    pub candidates: usize,
    growth: f64,
    share: f64,
    win_bonus: f64,
    fitness: Option<Fitness>,
    has_founder: bool,
    kind: Candidates,
}

impl Judge {
    pub fn new(settings: &ChampionSettings, kind: Candidates, has_founder: bool) -> Self {
        let (fewest, most) = (settings.min_episodes(), settings.max_episodes);
        Self {
            fewest_episodes: if has_founder {
                MIN_EPISODES_WITH_FOUNDER.clamp(fewest, most)
            } else {
                fewest
            },
            most_episodes: most,
            candidates: settings.candidates,
            growth: settings.growth,
            share: settings.share(),
            win_bonus: settings.win_bonus.unwrap_or(0.0),
            fitness: None,
            has_founder,
            kind,
        }
    }

    /// The same, judging by a fitness of the user's own if there is one.
    pub fn following(self, fitness: Option<Fitness>) -> Self {
        Self { fitness, ..self }
    }

    /// Whether a test of this size must first find how long its candidates live, since training does not tell.
    pub fn needs_probe(&self, episodes: usize) -> bool {
        self.kind == Candidates::Snapshots && episodes > self.fewest_episodes
    }

    /// If a test is due, the steps that it should aim to take. The last one ended at `tested` steps,
    /// `since` have been played since, and a life takes about `life`.
    pub fn allowance(&self, tested: u64, since: u64, life: f64) -> Option<f64> {
        let (since, cost) = (since as f64, TEST_COST * life.max(1.0));
        let allowance = self.share * since;
        // Even the smallest test is dear early on. It waits until it is half paid for, or the steps have
        // doubled, and with a founder until as many steps have gone into training.
        let least = cost * self.fewest_episodes as f64;
        let is_too_dear = match self.has_founder {
            true => tested > 0 && since < least,
            false => 2.0 * allowance < least && since < tested as f64,
        };
        let has_grown = since >= self.growth * tested as f64;
        (!is_too_dear && (has_grown || allowance >= cost * self.most_episodes as f64))
            .then_some(allowance)
    }

    /// The episodes for each finalist, in a test of about `allowance` steps.
    pub fn episodes_for(&self, allowance: f64, life: f64) -> usize {
        let affordable = (allowance / TEST_COST / life.max(1.0)) as usize;
        affordable.clamp(self.fewest_episodes, self.most_episodes)
    }

    /// What a life is worth: by default its result, with a bonus for a win.
    fn merit(&self, life: Outcome) -> f64 {
        match self.fitness {
            Some(fitness) => fitness.of(life),
            None => life.result + if life.ending == Ending::WIN { self.win_bonus } else { 0.0 },
        }
    }

    /// The mean that tolerances are shares of.
    fn level(&self, champion: &Champion) -> f64 {
        let score = champion.score();
        self.fitness.map_or(score.mean, |fitness| fitness.mean(&score))
    }

    /// Which of some players did best in the same episodes. The first wins a tie.
    pub fn best(&self, lives: &[Vec<Outcome>]) -> usize {
        let total = |player: usize| lives[player].iter().map(|&life| self.merit(life)).sum::<f64>();
        (0..lives.len()).rev().max_by(|&a, &b| total(a).total_cmp(&total(b))).unwrap_or(0)
    }

    /// Which of a final's challengers faces the holder. An average is likelier to be the better policy
    /// than one of its parents, so it gives way only to a clear lead.
    pub fn challenger(&self, lives: &[Vec<Outcome>]) -> usize {
        match lives {
            [average, parent]
                if self.kind == Candidates::AverageAndParents && !self.has_founder =>
            {
                let (lead, variance) = mean_and_variance(&self.leads(parent, average));
                usize::from(lead > CLEAR_LEAD * variance.sqrt())
            }
            _ => self.best(lives),
        }
    }

    /// How far one player was ahead of another in each of the same episodes.
    pub fn leads(&self, ours: &[Outcome], theirs: &[Outcome]) -> Vec<f64> {
        ours.iter()
            .zip(theirs)
            .map(|(&ours, &theirs)| self.merit(ours) - self.merit(theirs))
            .collect()
    }

    /// Judges a final from the challenger's lead in each of its episodes. `first` is the run's first
    /// champion, which is its founder if it has one.
    pub fn verdict(&self, leads: &[f64], first: &Champion, holder: &Champion) -> Verdict {
        let ((lead, variance), held) = (mean_and_variance(leads), self.level(holder));
        let sem = (variance + unseen_crash_variance(held, leads.len() as f64)).sqrt();
        let above_floor = if self.has_founder { held - self.level(first) } else { f64::INFINITY };
        let tolerance = above_floor.clamp(FOUNDER_TOLERANCE * held.abs(), TOLERANCE * held.abs());
        // A running average is so seldom worse than the last that any lead is enough, and a small
        // deficit earns more episodes.
        let is_trusted = !self.has_founder
            && match self.kind {
                Candidates::Average => true,
                // If the final may never be any larger, doubt would keep the holder for good.
                Candidates::AverageAndParents => leads.len() >= self.most_episodes,
                Candidates::Best | Candidates::Snapshots => false,
            };
        match (lead > 0.0, is_trusted) {
            (true, true) => Verdict::Challenger,
            (true, false) if lead - CONFIDENCE * sem > -tolerance => Verdict::Challenger,
            (true, false) => Verdict::TooClose,
            (false, true) if lead > -sem && variance > 0.0 => Verdict::TooClose,
            (false, _) => Verdict::Holder,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::Genome;
    use crate::run::Config;

    fn judge(config: &str, champions: &[Champion]) -> Judge {
        let config = Config::from_toml(config).unwrap();
        Judge::new(&config.champion, config.algorithm.traits().candidates, !champions.is_empty())
    }

    fn life(eaten: u32) -> Outcome {
        Outcome::new(eaten.into(), 1, if eaten < 60 { Ending::named(0) } else { Ending::WIN })
    }

    fn champion() -> Champion {
        let record = [life(50); 100].into_iter().collect();
        Champion { policy: Genome::ZERO.into(), generation: 1, steps: 1, record }
    }

    #[test]
    fn a_win_bonus_prefers_full_boards_to_near_misses() {
        let lives = [[59, 59], [60, 56]].map(|results| results.map(life).to_vec());
        assert_eq!(
            ["", "champion.win_bonus = 5"].map(|config| judge(config, &[]).best(&lives)),
            [0, 1]
        );
    }

    #[test]
    fn an_average_gives_way_only_to_a_clear_lead() {
        let against =
            |parent: [u32; 3]| [[50; 3], parent].map(|results| results.map(life).to_vec());
        let (ga, classic) = (judge("", &[]), judge("algorithm = 'classic'", &[]));
        let [lucky, better] = [against([45, 50, 59]), against([55, 56, 57])];
        assert_eq!(
            [ga.challenger(&lucky), ga.challenger(&better), classic.challenger(&lucky)],
            [0, 1, 1]
        );
    }

    #[test]
    fn a_small_lead_needs_more_episodes_the_more_there_is_to_lose() {
        let verdicts = |judge: Judge| {
            let leads = |mean: f64, pairs| [mean - 20.0, mean + 20.0].repeat(pairs);
            [leads(0.0, 1000), leads(1.0, 4), leads(1.0, 80), leads(1.0, 1000)]
                .map(|leads| judge.verdict(&leads, &champion(), &champion()))
        };
        use Verdict::{Challenger, Holder, TooClose};
        let es = judge("algorithm = 'es'", &[]);
        assert_eq!(verdicts(es), [TooClose, Challenger, Challenger, Challenger]);
        assert_eq!(verdicts(judge("", &[])), [Holder, TooClose, Challenger, Challenger]);
        let small = judge("champion.max_episodes = 8", &[]);
        assert_eq!(verdicts(small), [TooClose, Challenger, Challenger, Challenger]);
        assert_eq!(verdicts(judge("", &[champion()])), [Holder, TooClose, TooClose, Challenger]);
    }

    fn episodes_due(judge: &Judge, tested: u64, since: u64) -> Option<usize> {
        judge.allowance(tested, since, 1000.0).map(|steps| judge.episodes_for(steps, 1000.0))
    }

    #[test]
    fn tests_grow_with_the_run_and_then_come_at_a_steady_pace() {
        let due = |tested, since| episodes_due(&judge("", &[]), tested, since);
        assert_eq!([due(0, 100), due(100, 99), due(100, 100)], [Some(8), None, Some(8)]);
        assert_eq!([due(500_000, 159_000), due(500_000, 160_000)], [None, Some(8)]);
        assert_eq!([due(24_000_000, 2_900_000), due(24_000_000, 3_000_000)], [None, Some(75)]);
        assert_eq!([due(1 << 40, 81_000_000), due(1 << 40, 82_000_000)], [None, Some(2048)]);
    }

    #[test]
    fn tests_with_a_founder_are_larger_and_further_apart() {
        let due = |tested, since| episodes_due(&judge("", &[champion()]), tested, since);
        assert_eq!([due(0, 100), due(1, 255_000), due(1, 256_000)], [Some(64), None, Some(64)]);
    }
}
