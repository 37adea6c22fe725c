//! One game, tick by tick.

use glam::DVec2;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::breeding::{self, Genome, POPULATION, Trait, Traits};
use super::discs::{self, are_touching};
use super::field::{self, ALL_CELLS, CELLS, Cells, DEFENDER_RADIUS, LEVELS, MARROWS, VIRUS_RADIUS};
use super::steering::Search;
use crate::genetics::Rng;

pub const TICKS_PER_SECOND: u32 = 50;
pub const MAX_DEFENDERS: u32 = 100;
const _: () = assert!(MAX_DEFENDERS as usize + CELLS.len() < discs::MAX_DISCS);
pub const MAX_TICKS: u32 = 15_000;
pub const CELLS_PER_LEVEL: usize = CELLS.len() / LEVELS;
pub const INFECTION_TICKS: u32 = 50;
pub const DISGUISE_TICKS: u32 = 100;
/// A defender searches for a new waypoint this often.
pub const STEERING_TICKS: u32 = 50;
/// The defenders are born evenly over this long, however many they are.
const SPAWNING_TICKS: u32 = 750;
/// The share of the gap that a virus covers in a tick: to its goal, and to the cell that it infects.
const TRAVEL: f64 = 0.04;
const LATCHING: f64 = 0.026;
/// A goal that is this near has been reached.
const ARRIVED: f64 = 0.01;
/// A defender that engulfs grows by this much, up to nine times.
const GROWTH: f64 = 1.3;
const MAX_MEALS: u8 = 9;

/// How strong the defenders are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Balance {
    /// How many are born of the marrows.
    pub defenders: u32,
    /// The share of the gap to its waypoint that one covers in a tick.
    pub speed: f64,
    /// What that is multiplied by while any virus is marked.
    pub alert: f64,
    /// The generations that their traits have been bred for, in each level.
    pub generations: [u32; LEVELS],
    /// Whether the player may use each [`Skill`].
    pub skills: [bool; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Skill {
    /// Clears every mark.
    Mutate,
    /// Hides every virus for a while.
    Disguise,
}

impl Skill {
    pub const ALL: [Self; 2] = [Self::Mutate, Self::Disguise];
    /// From one use until the next, for either.
    pub const COOLDOWN: u32 = 250;

    pub fn first_level(self) -> usize {
        self as usize + 2
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    Resting,
    Going(DVec2),
    Infecting { cell: usize, ticks: u32 },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Virus {
    /// The infections before its birth, which no other shares.
    pub id: usize,
    pub at: DVec2,
    pub task: Task,
    pub is_marked: bool,
    /// Those that it overlapped a tick ago.
    pub touching: Cells,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Defender {
    pub at: DVec2,
    pub radius: f64,
    meals: u8,
    pub genome: Genome,
    pub traits: Traits,
    /// Its place in the breeding population. A convert has none.
    place: Option<usize>,
    /// Its last search, and the waypoint that that found.
    pub chase: Option<(Search, DVec2)>,
    /// The tick of its next.
    pub searches_at: u32,
}

impl Defender {
    pub fn new(at: DVec2, genome: Genome, place: Option<usize>, searches_at: u32) -> Self {
        let (radius, traits) = (DEFENDER_RADIUS, genome.traits());
        Self { at, radius, meals: 0, genome, traits, place, chase: None, searches_at }
    }
}

/// The end of a virus.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Loss {
    pub tick: u32,
    pub at: DVec2,
    pub cause: Trait,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Won,
    WipedOut,
    OutOfTime,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Game {
    pub balance: Balance,
    /// The ticks so far.
    pub tick: u32,
    /// Those that are still whole.
    pub cells: Cells,
    pub viruses: Vec<Virus>,
    pub defenders: Vec<Defender>,
    pub losses: Vec<Loss>,
    /// The seed of the defenders' [generations](breeding::generations).
    pub lineage: u64,
    /// The present one of those.
    genomes: [Genome; POPULATION],
    born: u32,
    /// The tick at which each skill is next ready.
    ready_at: [u32; 2],
    disguised_until: u32,
    rng: Rng,
}

impl Game {
    pub fn new(balance: Balance, seed: u64) -> Self {
        let mut rng = Rng::seed_from_u64(seed);
        let first =
            Virus { id: 0, at: field::START, task: Task::Resting, is_marked: false, touching: 0 };
        let mut game = Self {
            balance,
            tick: 0,
            cells: ALL_CELLS,
            viruses: vec![first],
            defenders: Vec::new(),
            losses: Vec::new(),
            lineage: rng.random(),
            genomes: Default::default(),
            born: 0,
            ready_at: [0; 2],
            disguised_until: 0,
            rng,
        };
        game.breed();
        game
    }

    pub fn infections(&self) -> usize {
        CELLS.len() - self.cells.count_ones() as usize
    }

    /// From 1.
    pub fn level(&self) -> usize {
        (1 + self.infections() / CELLS_PER_LEVEL).min(LEVELS)
    }

    pub fn generation(&self) -> u32 {
        self.balance.generations[self.level() - 1]
    }

    pub fn end(&self) -> Option<End> {
        match self {
            Self { cells: 0, .. } => Some(End::Won),
            Self { viruses, .. } if viruses.is_empty() => Some(End::WipedOut),
            Self { tick, .. } => (*tick >= MAX_TICKS).then_some(End::OutOfTime),
        }
    }

    /// The ticks until a skill is ready, unless it is locked.
    pub fn cooldown(&self, skill: Skill) -> Option<u32> {
        let is_open = self.balance.skills[skill as usize] && self.level() >= skill.first_level();
        is_open.then(|| self.ready_at[skill as usize].saturating_sub(self.tick))
    }

    /// Whether a mark has made the defenders faster.
    pub fn is_alert(&self) -> bool {
        self.balance.alert > 1.0 && self.viruses.iter().any(|virus| virus.is_marked)
    }

    /// The ticks of disguise that are left.
    pub fn disguise(&self) -> u32 {
        self.disguised_until.saturating_sub(self.tick)
    }

    /// Does nothing unless it is ready.
    pub fn use_skill(&mut self, skill: Skill) {
        if self.cooldown(skill) != Some(0) {
            return;
        }
        self.ready_at[skill as usize] = self.tick + Skill::COOLDOWN;
        match skill {
            Skill::Mutate => self.viruses.iter_mut().for_each(|virus| virus.is_marked = false),
            Skill::Disguise => {
                self.disguised_until = self.tick + DISGUISE_TICKS;
                self.defenders.iter_mut().for_each(|defender| defender.chase = None);
            }
        }
    }

    /// Sends a virus toward a place, which ends any infection that it has begun.
    pub fn send(&mut self, id: usize, goal: DVec2) {
        if let Some(virus) = self.viruses.iter_mut().find(|virus| virus.id == id) {
            virus.task = Task::Going(field::inside(goal, VIRUS_RADIUS));
        }
    }

    pub fn step(&mut self) {
        let level = self.level();
        self.spawn();
        self.steer();
        self.advance();
        let (mut overlaps, viruses) = (self.overlaps(), self.viruses.len());
        if self.disguise() == 0 && overlaps.iter().any(|&[a, b]| a < viruses && b >= viruses) {
            self.attack();
            overlaps = self.overlaps();
        }
        self.separate(&overlaps);
        self.infect();
        if self.level() > level {
            self.breed();
        }
        self.tick += 1;
    }

    fn breed(&mut self) {
        self.genomes =
            breeding::generations(self.lineage).nth(self.generation() as usize).unwrap_or_default();
        for defender in &mut self.defenders {
            defender.genome = defender.place.map_or(defender.genome, |place| self.genomes[place]);
            defender.traits = defender.genome.traits();
        }
    }

    fn spawn(&mut self) {
        let count = self.balance.defenders;
        if self.born < count && self.tick * count >= self.born * SPAWNING_TICKS {
            let (at, place) =
                (MARROWS[self.rng.random_range(0..MARROWS.len())], self.born as usize % POPULATION);
            self.defenders.push(Defender::new(at, self.genomes[place], Some(place), self.tick));
            self.born += 1;
        }
    }

    fn steer(&mut self) {
        let (level, visible) =
            (self.level() as u8, if self.disguise() > 0 { &[] } else { &self.viruses[..] });
        for defender in
            self.defenders.iter_mut().filter(|defender| defender.searches_at <= self.tick)
        {
            let distance = |at: &DVec2| at.distance_squared(defender.at);
            let nearest = visible
                .iter()
                .map(|virus| virus.at)
                .min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let search = nearest.map(|target| Search { seed: self.rng.random(), target, level });
            defender.chase = search.map(|search| (search, search.waypoint()));
            defender.searches_at = self.tick + STEERING_TICKS;
        }
    }

    fn advance(&mut self) {
        for virus in &mut self.viruses {
            match virus.task {
                Task::Resting => {}
                Task::Infecting { cell, .. } => virus.at += LATCHING * (CELLS[cell] - virus.at),
                Task::Going(goal) => {
                    virus.at += TRAVEL * (goal - virus.at);
                    if are_touching(virus.at, goal, ARRIVED) {
                        virus.task = Task::Resting;
                    }
                }
            }
        }
        let speed = self.balance.speed * if self.is_alert() { self.balance.alert } else { 1.0 };
        for defender in &mut self.defenders {
            if let Some((_, waypoint)) = defender.chase {
                defender.at += speed * (waypoint - defender.at);
            }
        }
    }

    fn attack(&mut self) {
        let Self { tick, viruses, defenders, losses, .. } = self;
        let mut converts = Vec::new();
        for defender in defenders.iter_mut() {
            viruses.retain_mut(|virus| {
                if !are_touching(defender.at, virus.at, defender.radius + VIRUS_RADIUS) {
                    return true;
                }
                virus.is_marked |= defender.traits.has(Trait::Mark);
                let applies = |&it: &Trait| {
                    defender.traits.has(it) && (virus.is_marked || it == Trait::Engulf)
                };
                let Some(cause) =
                    [Trait::Convert, Trait::Destroy, Trait::Engulf].into_iter().find(applies)
                else {
                    return true;
                };
                if cause == Trait::Convert {
                    converts.push(Defender::new(virus.at, defender.genome, None, *tick));
                }
                if defender.traits.has(Trait::Engulf) && defender.meals < MAX_MEALS {
                    (defender.meals, defender.radius) =
                        (defender.meals + 1, GROWTH * defender.radius);
                }
                losses.push(Loss { tick: *tick, at: virus.at, cause });
                false
            });
        }
        defenders.append(&mut converts);
    }

    /// The bodies that overlap. The viruses are numbered first, and then the defenders.
    fn overlaps(&self) -> Vec<[usize; 2]> {
        let viruses = self.viruses.iter().map(|virus| (virus.at, VIRUS_RADIUS));
        discs::near_pairs(viruses.chain(self.defenders.iter().map(|it| (it.at, it.radius))))
    }

    /// Two of a kind each give way by half, and a virus wholly to a defender.
    fn separate(&mut self, overlaps: &[[usize; 2]]) {
        let Self { viruses, defenders, .. } = self;
        for &[a, b] in overlaps {
            match [a.checked_sub(viruses.len()), b.checked_sub(viruses.len())] {
                [Some(a), Some(b)] => {
                    let radii = defenders[a].radius + defenders[b].radius;
                    let half = discs::push(defenders[a].at, defenders[b].at, radii) / 2.0;
                    defenders[a].at += half;
                    defenders[b].at -= half;
                }
                [None, Some(b)] => {
                    let (at, Defender { at: other, radius, .. }) =
                        (&mut viruses[a].at, &defenders[b]);
                    *at += discs::push(*at, *other, VIRUS_RADIUS + radius);
                }
                [_, None] => {
                    let half = discs::push(viruses[a].at, viruses[b].at, 2.0 * VIRUS_RADIUS) / 2.0;
                    viruses[a].at += half;
                    viruses[b].at -= half;
                }
            }
        }
        viruses.iter_mut().for_each(|virus| virus.at = field::inside(virus.at, VIRUS_RADIUS));
        defenders.iter_mut().for_each(|it| it.at = field::inside(it.at, it.radius));
    }

    fn infect(&mut self) {
        for index in 0..self.viruses.len() {
            let (infections, virus) = (self.infections(), &mut self.viruses[index]);
            let under = field::cells_under(virus.at, self.cells);
            let fresh = under & !std::mem::replace(&mut virus.touching, under);
            let latch = |cells| {
                field::each_cell(cells).next().map(|cell| Task::Infecting { cell, ticks: 0 })
            };
            virus.task = match virus.task {
                Task::Infecting { cell, .. } if under >> cell & 1 == 0 => Task::Resting,
                Task::Infecting { cell, ticks } if ticks + 1 < INFECTION_TICKS => {
                    Task::Infecting { cell, ticks: ticks + 1 }
                }
                Task::Infecting { cell, .. } => {
                    (self.cells, virus.task) = (self.cells & !(1 << cell), Task::Resting);
                    let child = Virus { id: infections + 1, ..virus.clone() };
                    self.viruses.push(child);
                    continue;
                }
                task if under == 0 => task,
                Task::Resting => latch(under).unwrap_or(Task::Resting),
                going => latch(fresh).unwrap_or(going),
            };
        }
    }

    /// Whether a saved one can be played on.
    pub fn is_valid(&self, balance: Balance) -> bool {
        let is_near = |at: DVec2| at.abs().cmple(field::SIZE).all();
        let is_whole = |virus: &Virus| {
            is_near(virus.at)
                && match virus.task {
                    Task::Resting => true,
                    Task::Going(goal) => is_near(goal),
                    Task::Infecting { cell, ticks } => {
                        cell < CELLS.len() && ticks < INFECTION_TICKS
                    }
                }
        };
        let is_intact = |defender: &Defender| {
            is_near(defender.at)
                && (0.0..2.0).contains(&defender.radius)
                && defender.place.is_none_or(|place| place < POPULATION)
                && defender.chase.is_none_or(|(_, waypoint)| is_near(waypoint))
        };
        self.balance == balance
            && self.viruses.len() + self.defenders.len() <= discs::MAX_DISCS
            && self.cells <= ALL_CELLS
            && self.born <= balance.defenders
            && self
                .ready_at
                .iter()
                .chain([&self.disguised_until])
                .all(|&tick| tick <= self.tick.saturating_add(Skill::COOLDOWN))
            && self.viruses.iter().all(is_whole)
            && self.defenders.iter().all(is_intact)
    }
}
