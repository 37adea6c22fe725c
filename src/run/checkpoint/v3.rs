//! Turns the payload of checkpoint version 3 into the first version of each section.
//!
//! Version 3 is postcard, which knows fields only by their order. So these types are frozen copies of
//! what it held, and use nothing from the rest of snakepit. Each is read by position, and written by
//! name. A field that is `skip_serializing` was a cache, or a copy of the config.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};
use serde_bytes::ByteBuf;

use super::sections::{self, garbled};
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
        _seed,
        began,
        steps,
        time,
        history,
        champion,
        founder,
        mut learner,
        tested_at,
        test,
    } = trainer;
    let champions = Vec::from_iter(champion.map(|Champion { policy, generation, record }| {
        let won = history.iter().find(|round| round.generation >= generation);
        DatedChampion { policy, generation, steps: won.map_or(steps, |round| round.steps), record }
    }));
    if let Learner::Dqn(Dqn { optimiser, network, .. }) = &mut learner {
        optimiser.moments = by_neuron(network.hidden, &optimiser.moments);
    }
    let test = test.map(|(report, test)| (report, test.restarted()));
    let mut csv = csv::Writer::from_writer(Vec::new());
    history.iter().try_for_each(|round| csv.serialize(round)).map_err(garbled)?;
    let history = ByteBuf::from(csv.into_inner().map_err(garbled)?);

    let mut out = Vec::new();
    let mut write = || {
        sections::write(&mut out, ("config", 1), &config)?;
        sections::write(&mut out, ("progress", 1), &Progress { began, steps, time, tested_at })?;
        sections::write(&mut out, ("history", 1), &history)?;
        sections::write(&mut out, ("founder", 1), &founder)?;
        sections::write(&mut out, ("champions", 1), &champions)?;
        sections::write(&mut out, ("test", 1), &test)?;
        sections::write(&mut out, ("learner", 1), &learner)
    };
    write().map_err(garbled)?;
    Ok(out)
}

/// Declares types that are read from version 3, written to a section, or both.
macro_rules! data {
    ($($item:item)*) => { $(#[derive(Clone, Serialize, Deserialize)] $item)* };
}

/// 1,091 bytes.
type Genome = ByteBuf;
/// A learner's settings, as TOML.
type Settings = String;
/// What a snake ate, and its genome.
type Candidate = (u32, SnakesGenome);

// The run.
data! {
    struct Trainer {
        _seed: u64, began: f64, steps: u64, time: Duration, history: Vec<Metrics>,
        champion: Option<Champion>, founder: Option<Policy>, learner: Learner, tested_at: u64,
        test: Option<(Report, ChampionTest)>,
    }
    struct Progress { began: f64, steps: u64, time: Duration, tested_at: u64 }
    struct Metrics {
        generation: u64, steps: u64, seconds: f64, lives: u64, best: u32, mean: f64, mean_ticks: f64,
        wall: f64, #[serde(rename = "self")] itself: f64, starved: f64, timeout: f64, wins: f64,
        mutation_rate: f64, species: u64, champion: f64, champion_sem: f64,
    }
    struct Report { generation: u64, steps: u64, lives: Tally, mutation_rate: f64, species: u64 }
    struct Champion { policy: Policy, generation: u64, record: Tally }
    struct DatedChampion { policy: Policy, generation: u64, steps: u64, record: Tally }
    struct ChampionTest {
        seed: u64, generation: u64, size: u64, win_bonus: f64, favourite: Policy, stage: Stage,
        contestants: Vec<Policy>, episodes: Episodes<Outcome>, steps: u64,
    }
    enum Stage { Heats, Final, Rating }
    struct NewTest { seed: u64, size: u64, candidates: Vec<Policy>, steps: u64 }
    #[serde(into = "Network")]
    enum Policy { Arena(Genome), Grid(Pilot) }
    enum Pilot { Neat(NeatGenome), Dqn(ByteBuf) }
}

impl ChampionTest {
    /// The holder had no part in it, so it starts again with the candidates that are still in it.
    fn restarted(self) -> NewTest {
        let Self { seed, size, favourite, stage, contestants, steps, .. } = self;
        let favourite = matches!(stage, Stage::Heats).then_some(favourite);
        let candidates = favourite.into_iter().chain(contestants).collect();
        NewTest { seed, size, candidates, steps }
    }
}

// Lives.
data! {
    #[serde(into = "NewTally")]
    struct Tally {
        lives: u64, eaten: u64, eaten_squared: u128, most_eaten: u32, ticks: u64, deaths: [u64; 4],
    }
    #[serde(into = "NewOutcome")]
    struct Outcome { eaten: u32, ticks: u32, death: Option<Death> }
    #[derive(Copy)]
    enum Death { Wall, Itself, Starved, Timeout }
    struct Episodes<T> {
        outcomes: Vec<Option<T>>, #[serde(skip_serializing)] _finished: u64, live: Vec<LiveEpisode>,
    }
    struct LiveEpisode { index: u64, #[serde(serialize_with = "as_bytes")] state: Arena }
    #[serde(into = "NewOutcome")]
    struct RatedOutcome(Outcome, f64);
}

// The worlds.
data! {
    struct Arena {
        snakes: Vec<Snake>, nibbles: Vec<Nibble>, tick: u64, rng: Rng, replaced: Vec<(u64, Snake)>,
    }
    struct Snake {
        network: SnakesGenome, segments: Vec<Point>, velocities: Vec<Point>, heading: i32, health: i32,
        eaten: u32, age: u32, death: Option<Death>,
    }
    #[serde(into = "ByteNetwork")]
    struct SnakesGenome(Genome);
    struct Nibble { position: Point, velocity: Point }
    struct Point { x: i32, y: i32 }
    struct Rng { key: [u32; 2], counter: u32 }
    struct Game {
        board: Board, variant: Variant, body: Vec<Point>, #[serde(skip_serializing)] _free: [u32; 32],
        heading: Direction, food: Point, eaten: u32, steps: u32, hunger: u32, chasing: u64,
        is_looping: bool, death: Option<Death>, rng: Xoshiro,
    }
    struct Board { width: u8, height: u8 }
    enum Variant { Floats, Bits }
    enum Direction { Up, Right, Down, Left }
    struct Xoshiro { s: [u64; 4] }
}

// The learners.
data! {
    #[serde(rename_all = "lowercase")]
    enum Learner { Ga(Ga), Es(Es), Ppo(Ppo), Classic(Classic), Neat(Neat), Dqn(Dqn) }
    struct Parameters { genes: Vec<f32>, hue: u8 }
    struct Adam { beta_1: f32, moments: Vec<[f32; 2]>, bias_corrections: [f32; 2] }

    struct Ga { current: Generation, episodes: Episodes<Outcome>, race: Option<Race> }
    struct Generation {
        #[serde(skip_serializing)] _settings: Settings, seed: u64, population: u64, generation: u64,
        parents: Vec<Genome>, totals: Vec<f64>,
    }
    struct Race { runners: Vec<(u64, u64)>, lives: u64, steps: u64, heat: Episodes<Outcome> }

    struct Es { distribution: Distribution, optimiser: Adam, average: Parameters, episodes: Episodes<Outcome> }
    struct Distribution {
        #[serde(skip_serializing)] _settings: Settings, seed: u64, pairs: u64, generation: u64,
        centre: Parameters,
    }

    struct Ppo {
        #[serde(skip_serializing)] _settings: Settings, seed: u64, round: u64, phase: Phase,
        actor_critic: ActorCritic, average: Parameters, arenas: Vec<Arena>, births: u64, experience: Experience,
        lives: Tally, steps: u64,
    }
    enum Phase { Deciding, Playing { ticks_left: u32 }, Learning { minibatch: u64 } }
    struct ActorCritic { actor: Parameters, critic: Vec<f32>, optimisers: [Adam; 2] }
    struct Experience {
        #[serde(serialize_with = "decision_records")] decisions: Vec<Decision>,
        #[serde(serialize_with = "observation_records")] observations: Vec<f32>,
    }
    struct Decision { noise: i8, meals: u32, death: Option<Death>, figures: [f32; 3] }

    struct Classic {
        #[serde(skip_serializing)] _settings: Settings, islands: Vec<Island>, candidates: Vec<Candidate>,
    }
    struct Island {
        arena: Arena, seed: u64, births: u64, record: f64, lives: Tally, finest: Option<Candidate>,
    }

    struct Neat {
        #[serde(skip_serializing)] _settings: Settings, #[serde(skip_serializing)] _board: Board,
        seed: u64, generation: u64, population: Vec<NeatPolicy>, species: Vec<Species>, innovations: Innovations,
        games: Episodes<RatedOutcome>, candidates: Vec<NeatPolicy>,
    }
    #[serde(into = "Network")]
    struct NeatPolicy(NeatGenome);
    #[serde(into = "NewGenome")]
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
        explorers: Vec<Explorer>, replay: Replay, candidates: Vec<Perceptron>,
    }
    #[serde(into = "Vec<f32>")]
    struct Perceptron { hidden: u64, parameters: Vec<f32> }
    struct Explorer { #[serde(serialize_with = "as_bytes")] state: GridEnv, rng: Xoshiro, lives: Tally }
    struct GridEnv { game: Game }
    struct Replay {
        #[serde(serialize_with = "transition_records")] records: Vec<Transition>,
        #[serde(skip_deserializing)] oldest: u64,
        states: Vec<u16>, #[serde(skip_serializing)] _places: Vec<Option<u16>>,
    }
    struct Transition { glance: u16, choice: u8, reward: f32, next: u16, discount: f32 }
}

// What the sections hold in place of those.
data! {
    #[serde(rename_all = "lowercase")]
    enum Network {
        Bytes(ByteNetwork), Neat(NeatGenome), Onnx(ByteBuf),
    }
    struct ByteNetwork { shape: Shape, genome: Genome }
    struct Shape { widths: Vec<u64>, is_paired: bool }
    struct NewGenome { inputs: u32, outputs: u32, fitness: f64, nodes: Vec<Node>, links: Vec<Link> }
    struct NewTally {
        episodes: u64, results: f64, squares: f64, best: Option<f64>, ticks: u64, endings: [u64; 7],
    }
    struct NewOutcome { result: f64, ticks: u32, ending: u8, fitness: f64 }
}

impl From<SnakesGenome> for ByteNetwork {
    fn from(SnakesGenome(genome): SnakesGenome) -> Self {
        Self { shape: Shape { widths: vec![48, 16, 16, 2], is_paired: true }, genome }
    }
}

impl From<Policy> for Network {
    fn from(policy: Policy) -> Self {
        match policy {
            Policy::Arena(genome) => Self::Bytes(SnakesGenome(genome).into()),
            Policy::Grid(Pilot::Neat(genome)) => Self::Neat(genome),
            Policy::Grid(Pilot::Dqn(file)) => Self::Onnx(file),
        }
    }
}

impl From<NeatPolicy> for Network {
    fn from(NeatPolicy(genome): NeatPolicy) -> Self {
        Self::Neat(genome)
    }
}

impl From<NeatGenome> for NewGenome {
    fn from(NeatGenome { fitness, nodes, links }: NeatGenome) -> Self {
        Self { inputs: 64, outputs: 4, fitness, nodes, links }
    }
}

impl From<Tally> for NewTally {
    fn from(Tally { lives, eaten, eaten_squared, most_eaten, ticks, deaths }: Tally) -> Self {
        let endings = std::array::from_fn(|index| deaths.get(index).copied().unwrap_or(0));
        let best = (lives > 0).then_some(most_eaten.into());
        Self {
            episodes: lives,
            results: eaten as f64,
            squares: eaten_squared as f64,
            best,
            ticks,
            endings,
        }
    }
}

/// Its fitness was worked out from it, as in the arena.
impl From<Outcome> for NewOutcome {
    fn from(outcome: Outcome) -> Self {
        let fitness = 751.0 * f64::from(outcome.eaten) + f64::from(outcome.ticks.min(750));
        RatedOutcome(outcome, fitness).into()
    }
}

impl From<RatedOutcome> for NewOutcome {
    fn from(RatedOutcome(Outcome { eaten, ticks, death }, fitness): RatedOutcome) -> Self {
        Self {
            result: eaten.into(),
            ticks,
            ending: death.map_or(0, |death| death as u8 + 1),
            fitness,
        }
    }
}

impl From<Perceptron> for Vec<f32> {
    fn from(Perceptron { hidden, parameters }: Perceptron) -> Self {
        by_neuron(hidden, &parameters)
    }
}

/// A network of 14 inputs and 3 outputs had a row for each input, and now has one for each neuron.
/// A list of the wrong length gives none, which is refused later.
fn by_neuron<T: Copy>(hidden: u64, by_input: &[T]) -> Vec<T> {
    if hidden.saturating_mul(18).saturating_add(3) != by_input.len() as u64 {
        return Vec::new();
    }
    let (hidden, mut rows) = (hidden as usize, Vec::new());
    let (first, second) = by_input.split_at(15 * hidden);
    for (layer, neurons) in [(first, hidden), (second, 3)] {
        (0..neurons).for_each(|neuron| rows.extend(layer[neuron..].iter().step_by(neurons)));
    }
    rows
}

/// An episode in mid-play is now MessagePack within MessagePack.
fn as_bytes<S: Serializer>(state: &impl Serialize, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_bytes(&rmp_serde::to_vec_named(state).map_err(serde::ser::Error::custom)?)
}

fn decision_records<S: Serializer>(all: &[Decision], out: S) -> Result<S::Ok, S::Error> {
    let mut bytes = Vec::new();
    for Decision { noise, meals, death, figures } in all {
        bytes.extend(i16::from(*noise).to_le_bytes());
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
        let record = [glance.into(), next.into(), choice.into(), reward, discount];
        bytes.extend(record.map(f32::to_le_bytes).as_flattened());
    }
    out.serialize_bytes(&bytes)
}
