//! Turns the payload of checkpoint version 3 into the first version of each section.
//!
//! Version 3 is postcard, which knows fields only by their order. So these types are frozen copies of
//! what it held, and use nothing from the rest of snakepit. Each is read by position, and written by
//! name. A field that is `skip_serializing` was a cache, or a copy of the config.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};
use serde_bytes::ByteBuf;

use super::{garbled, sections};
use crate::error::Result;

pub const VERSION: u32 = 3;

/// Needs only the start of a payload.
pub fn config_text(payload: &[u8]) -> Result<&str> {
    postcard::from_bytes(payload).map_err(garbled)
}

pub fn migrate(payload: Vec<u8>) -> Result<Vec<u8>> {
    let (config, trainer): (String, Trainer) = postcard::from_bytes(&payload).map_err(garbled)?;
    drop(payload);
    let Trainer {
        seed,
        began,
        steps,
        time,
        history,
        champion,
        founder,
        learner,
        tested_at,
        contest,
    } = trainer;
    let champions = Vec::from_iter(champion.map(|Champion { agent, generation, record }| {
        let won = history.iter().find(|round| round.generation >= generation);
        DatedChampion { agent, generation, steps: won.map_or(steps, |round| round.steps), record }
    }));
    let contest = contest.map(|(report, contest)| (report, contest.restarted()));
    let mut csv = csv::Writer::from_writer(Vec::new());
    history.iter().try_for_each(|round| csv.serialize(round)).map_err(garbled)?;
    let history = ByteBuf::from(csv.into_inner().map_err(garbled)?);

    let mut out = Vec::new();
    let mut write = || {
        sections::write(&mut out, ("config", 1), &config)?;
        sections::write(
            &mut out,
            ("progress", 1),
            &Progress { seed, began, steps, time, tested_at },
        )?;
        sections::write(&mut out, ("history", 1), &history)?;
        sections::write(&mut out, ("founder", 1), &founder)?;
        sections::write(&mut out, ("champions", 1), &champions)?;
        sections::write(&mut out, ("contest", 1), &contest)?;
        sections::write(&mut out, ("learner", 1), &learner)
    };
    write().map_err(garbled)?;
    Ok(out)
}

/// Declares types that are read from version 3, written to a section, or both.
macro_rules! data {
    ($($item:item)*) => { $(#[derive(Serialize, Deserialize)] $item)* };
}

/// 1,091 bytes.
type Genome = ByteBuf;
/// A learner's settings, as TOML.
type Settings = String;
/// What a snake ate, and its genome.
type Nominee = (u32, Genome);

// The run.
data! {
    struct Trainer {
        seed: u64, began: f64, steps: u64, time: Duration, history: Vec<Metrics>,
        champion: Option<Champion>, founder: Option<Agent>, learner: Learner, tested_at: u64,
        contest: Option<(Report, Contest)>,
    }
    struct Progress { seed: u64, began: f64, steps: u64, time: Duration, tested_at: u64 }
    struct Metrics {
        generation: u64, steps: u64, seconds: f64, lives: u64, best: u32, mean: f64, mean_ticks: f64,
        wall: f64, #[serde(rename = "self")] itself: f64, starved: f64, timeout: f64, wins: f64,
        mutation_rate: f64, species: u64, champion: f64, champion_sem: f64,
    }
    struct Report { generation: u64, steps: u64, lives: Tally, mutation_rate: f64, species: u64 }
    struct Champion { agent: Agent, generation: u64, record: Tally }
    struct DatedChampion { agent: Agent, generation: u64, steps: u64, record: Tally }
    struct Contest {
        seed: u64, generation: u64, size: u64, win_bonus: f64, favourite: Agent, stage: Stage,
        contestants: Vec<Agent>, episodes: Episodes<Outcome>, steps: u64,
    }
    enum Stage { Heats, Final, Rating }
    struct NewContest { seed: u64, generation: u64, size: u64, nominees: Vec<Agent>, steps: u64 }
    enum Agent { Arena(Genome), Grid(Pilot) }
    enum Pilot { Neat(NeatGenome), Dqn(ByteBuf) }
}

impl Contest {
    /// The holder had no part in it, so it starts again with the nominees that are still in it.
    fn restarted(self) -> NewContest {
        let Self { seed, generation, size, favourite, stage, contestants, steps, .. } = self;
        let favourite = matches!(stage, Stage::Heats).then_some(favourite);
        let nominees = favourite.into_iter().chain(contestants).collect();
        NewContest { seed, generation, size, nominees, steps }
    }
}

// Lives.
data! {
    struct Tally {
        lives: u64, eaten: u64, eaten_squared: u128, most_eaten: u32, ticks: u64, deaths: [u64; 4],
    }
    struct Outcome { eaten: u32, ticks: u32, death: Option<Death> }
    #[derive(Clone, Copy)]
    enum Death { Wall, Itself, Starved, Timeout }
    struct Episodes<T> {
        outcomes: Vec<Option<T>>, #[serde(skip_serializing)] _finished: u64, live: Vec<LiveEpisode>,
    }
    struct LiveEpisode { index: u64, arena: Arena }
}

// The worlds.
data! {
    struct Arena {
        snakes: Vec<Snake>, nibbles: Vec<Nibble>, tick: u64, dice: Dice, replaced: Vec<(u64, Snake)>,
    }
    struct Snake {
        brain: Genome, segments: Vec<Point>, velocities: Vec<Point>, heading: i32, health: i32,
        eaten: u32, age: u32, death: Option<Death>,
    }
    struct Nibble { position: Point, velocity: Point }
    struct Point { x: i32, y: i32 }
    struct Dice { key: [u32; 2], rolls: u32 }
    struct Game {
        board: Board, variant: Variant, body: Vec<Point>, #[serde(skip_serializing)] _free: [u32; 32],
        heading: Direction, food: Point, eaten: u32, steps: u32, hunger: u32, chasing: u64,
        is_looping: bool, death: Option<Death>, rng: Xoshiro,
    }
    struct Board { width: u8, height: u8 }
    enum Variant { Neat, Dqn }
    enum Direction { Up, Right, Down, Left }
    struct Xoshiro { s: [u64; 4] }
}

// The learners.
data! {
    #[serde(rename_all = "lowercase")]
    enum Learner { Ga(Ga), Es(Es), Ppo(Ppo), Classic(Classic), Neat(Neat), Dqn(Dqn) }
    struct Blueprint { genes: Vec<f32>, hue: u8 }
    struct Adam { momentum: f32, means: Vec<[f32; 2]>, weights: [f32; 2] }

    struct Ga { brood: Brood, episodes: Episodes<Outcome>, race: Option<Race> }
    struct Brood {
        #[serde(skip_serializing)] _settings: Settings, seed: u64, population: u64, generation: u64,
        parents: Vec<Genome>, totals: Vec<f64>,
    }
    struct Race { runners: Vec<(u64, u64)>, lives: u64, steps: u64, heat: Episodes<Outcome> }

    struct Es { cloud: Cloud, optimiser: Adam, average: Blueprint, episodes: Episodes<Outcome> }
    struct Cloud {
        #[serde(skip_serializing)] _settings: Settings, seed: u64, pairs: u64, generation: u64,
        centre: Blueprint,
    }

    struct Ppo {
        #[serde(skip_serializing)] _settings: Settings, seed: u64, round: u64, phase: Phase,
        coach: Coach, average: Blueprint, arenas: Vec<Arena>, births: u64, experience: Experience,
        lives: Tally, steps: u64,
    }
    enum Phase { Deciding, Playing { ticks_left: u32 }, Learning { lesson: u64 } }
    struct Coach { actor: Blueprint, critic: Vec<f32>, optimisers: [Adam; 2] }
    struct Experience {
        #[serde(serialize_with = "decision_records")] decisions: Vec<Decision>,
        #[serde(serialize_with = "observation_records")] observations: Vec<f32>,
    }
    struct Decision { nudge: i8, meals: u32, death: Option<Death>, figures: [f32; 3] }

    struct Classic {
        #[serde(skip_serializing)] _settings: Settings, colonies: Vec<Colony>, nominees: Vec<Nominee>,
    }
    struct Colony {
        arena: Arena, seed: u64, births: u64, record: f64, lives: Tally, finest: Option<Nominee>,
    }

    struct Neat {
        #[serde(skip_serializing)] _settings: Settings, board: Board, seed: u64, generation: u64,
        population: Vec<NeatGenome>, species: Vec<Species>, innovations: Innovations,
        games: Episodes<(Outcome, f64)>, nominees: Vec<NeatGenome>,
    }
    struct NeatGenome { fitness: f64, nodes: Vec<Node>, links: Vec<Link> }
    struct Node { id: u32, bias: f32 }
    struct Link { from: u32, to: u32, weight: f32, enabled: bool, innovation: u32 }
    struct Species {
        representative: NeatGenome, record: f64, stale: u32,
        #[serde(skip_serializing)] _members: Vec<u64>,
    }
    struct Innovations {
        links: BTreeMap<(u32, u32), u32>, splits: BTreeMap<u32, u32>, hidden_nodes: u32,
    }

    struct Dqn {
        #[serde(skip_serializing)] _settings: Settings, seed: u64, cycle: u64,
        likeness: Option<Perceptron>, network: Perceptron, target: Perceptron, optimiser: Adam,
        explorers: Vec<Explorer>, replay: Replay, nominees: Vec<Perceptron>,
    }
    struct Perceptron { hidden: u64, parameters: Vec<f32> }
    struct Explorer { game: Game, rng: Xoshiro, lives: Tally }
    struct Replay {
        #[serde(serialize_with = "transition_records")] moves: Vec<Transition>,
        #[serde(skip_deserializing)] oldest: u64,
        glances: Vec<u16>, #[serde(skip_serializing)] _places: Vec<Option<u16>>,
    }
    struct Transition { glance: u16, choice: u8, reward: f32, next: u16, discount: f32 }
}

fn decision_records<S: Serializer>(all: &[Decision], out: S) -> Result<S::Ok, S::Error> {
    let mut bytes = Vec::new();
    for Decision { nudge, meals, death, figures } in all {
        bytes.extend(i16::from(*nudge).to_le_bytes());
        bytes.extend(death.map_or(0, |death| death as u16 + 1).to_le_bytes());
        bytes.extend(meals.to_le_bytes());
        bytes.extend(figures.iter().flat_map(|figure| figure.to_le_bytes()));
    }
    out.serialize_bytes(&bytes)
}

/// Of each 80 features, the first 48 were bytes over 255.
fn observation_records<S: Serializer>(features: &[f32], out: S) -> Result<S::Ok, S::Error> {
    let mut bytes = Vec::new();
    for features in features.chunks(80) {
        bytes.extend(features.iter().take(48).map(|feature| (feature * 255.0).round() as u8));
        bytes.extend(features.iter().skip(48).flat_map(|feature| feature.to_le_bytes()));
    }
    out.serialize_bytes(&bytes)
}

fn transition_records<S: Serializer>(all: &[Transition], out: S) -> Result<S::Ok, S::Error> {
    let mut bytes = Vec::new();
    for &Transition { glance, choice, reward, next, discount } in all {
        bytes.extend([glance, next].map(u16::to_le_bytes).as_flattened());
        bytes.extend(u32::from(choice).to_le_bytes());
        bytes.extend([reward, discount].map(f32::to_le_bytes).as_flattened());
    }
    out.serialize_bytes(&bytes)
}
