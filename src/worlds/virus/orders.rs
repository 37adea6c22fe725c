//! The game as a policy meets it: every half second it is shown four orders that it might give, and
//! picks one of those, a skill, or nothing.

use std::ops::Range;

use glam::DVec2;

use super::field::{self, CELLS, Cells, MARROWS, SIZE, VIRUS_RADIUS};
use super::game::{DISGUISE_TICKS, Game, INFECTION_TICKS, Skill, TICKS_PER_SECOND, Task, Virus};
use crate::error::Result;
use crate::policy::Actor;

pub const TICKS_PER_ORDER: u32 = TICKS_PER_SECOND / 2;
pub const ACTIONS: [&str; 7] = ["nearest", "safest", "outer", "flee", "mutate", "disguise", "wait"];
const TRIPS: usize = 4;
pub const INPUTS: usize = 20;
pub const GROUPS: [(&str, Range<usize>); 7] = [
    ("game", 0..3),
    ("viruses", 3..7),
    ("skills", 7..10),
    ("nearest", 10..12),
    ("safest", 12..14),
    ("outer", 14..17),
    ("flee", 17..INPUTS),
];

/// With this much room, or more, a place is wholly safe.
const SAFE: f64 = 1.0;
/// A virus with less room than this is in danger.
const DANGER: f64 = 0.4;
/// What a unit of travel costs, in room, when the safest trip is chosen.
const TRAVEL_COST: f64 = 0.15;
/// Room on the way counts for this many times room at the goal, where a virus stays far longer.
const PASSING: f64 = 3.0;

/// A virus, and where it might go.
#[derive(Clone, Copy)]
struct Trip {
    id: usize,
    from: DVec2,
    to: DVec2,
    is_marked: bool,
}

impl Trip {
    fn new(virus: &Virus, to: DVec2) -> Self {
        Self { id: virus.id, from: virus.at, to, is_marked: virus.is_marked }
    }

    fn length(&self) -> f64 {
        self.from.distance(self.to)
    }

    /// The least gap to any defender that would be its end.
    fn room(&self, game: &Game) -> f64 {
        let way = self.to - self.from;
        let per_length = way.length_squared().max(1e-9).recip();
        let deadly =
            game.defenders.iter().filter(|defender| defender.traits.are_deadly(self.is_marked));
        deadly.fold(SAFE, |least, defender| {
            let along = ((defender.at - self.from).dot(way) * per_length).clamp(0.0, 1.0);
            let gap = |at: DVec2| at.distance(defender.at) - defender.radius - VIRUS_RADIUS;
            least.min(gap(self.to)).min(PASSING * gap(self.from + along * way))
        })
    }
}

/// The first with the highest figure.
fn best<T>(all: impl Iterator<Item = T>, figure: impl Fn(&T) -> f64) -> Option<T> {
    let rated = all.map(|one| (figure(&one), one));
    rated.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, one)| one)
}

/// The cells that no virus is infecting, or heading for.
fn free_cells(game: &Game) -> Cells {
    let claim = |virus: &Virus| match virus.task {
        Task::Resting => 0,
        Task::Going(goal) => field::cells_under(goal, game.cells),
        Task::Infecting { cell, .. } => 1 << cell,
    };
    game.viruses.iter().fold(game.cells, |free, virus| free & !claim(virus))
}

/// Whether a virus is neither infecting a cell, nor heading for one.
fn is_idle(virus: &Virus, game: &Game) -> bool {
    match virus.task {
        Task::Resting => true,
        Task::Going(goal) => field::cells_under(goal, game.cells) == 0,
        Task::Infecting { .. } => false,
    }
}

/// Each idle virus, with each free cell.
fn errands(game: &Game) -> impl Iterator<Item = Trip> {
    let (idle, free) = (game.viruses.iter().filter(|virus| is_idle(virus, game)), free_cells(game));
    idle.flat_map(move |virus| field::each_cell(free).map(|cell| Trip::new(virus, CELLS[cell])))
}

fn nearest(game: &Game) -> Option<Trip> {
    best(errands(game), |trip| -trip.from.distance_squared(trip.to))
}

fn to_marrow(at: DVec2) -> f64 {
    at.distance(MARROWS[0]).min(at.distance(MARROWS[1]))
}

/// Who gives the orders.
pub enum Player {
    /// It sends an idle virus to the nearest free cell.
    Greedy,
    Model(Box<Actor>),
}

impl Player {
    pub fn order(&mut self, game: &mut Game) -> Result<()> {
        if let Self::Model(actor) = self {
            let offer = Offer::new(game);
            offer.take(actor.choose(&offer.observation)?, game);
        } else if let Some(trip) = nearest(game) {
            game.send(trip.id, trip.to);
        }
        Ok(())
    }
}

/// The orders that are on offer, in the order of their [`ACTIONS`], and the observation.
#[derive(Clone, Copy, Default)]
pub struct Offer {
    trips: [Option<Trip>; TRIPS],
    pub observation: [f32; INPUTS],
}

impl Offer {
    pub fn new(game: &Game) -> Self {
        let worth = |trip: &Trip| trip.room(game) - TRAVEL_COST * trip.length();
        let room_of = |virus: &Virus| Trip::new(virus, virus.at).room(game);
        let hunted = best(game.viruses.iter(), |virus| -room_of(virus));
        let corners = [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]]
            .map(|way| 0.4 * SIZE * DVec2::from(way));
        let refuges = field::each_cell(free_cells(game)).map(|cell| CELLS[cell]).chain(corners);
        let trips = [
            nearest(game),
            best(errands(game), worth),
            best(errands(game), |trip| -to_marrow(trip.to) - TRAVEL_COST * trip.length()),
            hunted.and_then(|virus| best(refuges.map(|to| Trip::new(virus, to)), worth)),
        ];

        let count = |is_so: &dyn Fn(&Virus) -> bool| {
            game.viruses.iter().filter(|virus| is_so(virus)).count() as f64
        };
        let all = game.viruses.len().max(1) as f64;
        let is_ready = |skill| f64::from(game.cooldown(skill) == Some(0));
        let room = |trip: Option<Trip>| trip.map_or(-1.0, |trip| trip.room(game).max(-0.5) / SAFE);
        let length = |trip: Option<Trip>| trip.map_or(0.0, |trip| trip.length() / SIZE.x);
        let observation: [f64; INPUTS] = [
            game.infections() as f64 / CELLS.len() as f64,
            (f64::from(game.tick) / 1000.0).min(1.5),
            f64::from(trips[0].is_some()),
            all / 8.0,
            count(&|virus| is_idle(virus, game)) / all,
            count(&|virus| virus.is_marked) / all,
            count(&|virus| room_of(virus) < DANGER) / all,
            is_ready(Skill::Mutate),
            is_ready(Skill::Disguise),
            f64::from(game.disguise()) / f64::from(DISGUISE_TICKS),
            room(trips[0]),
            length(trips[0]),
            room(trips[1]),
            length(trips[1]),
            room(trips[2]),
            length(trips[2]),
            trips[2].map_or(0.0, |trip| 1.0 - to_marrow(trip.to) / 2.0),
            room(trips[3]),
            hunted.map_or(0.0, |virus| 1.0 - room_of(virus) / SAFE),
            match hunted.map(|virus| virus.task) {
                Some(Task::Infecting { ticks, .. }) => {
                    f64::from(ticks + 1) / f64::from(INFECTION_TICKS)
                }
                Some(Task::Going(_)) => -1.0,
                _ => 0.0,
            },
        ];
        Self { trips, observation: observation.map(|input| input as f32) }
    }

    /// An order that cannot be given is a wait.
    pub fn take(&self, action: usize, game: &mut Game) {
        if let Some(Some(trip)) = self.trips.get(action) {
            game.send(trip.id, trip.to);
        } else if let Some(&skill) =
            action.checked_sub(TRIPS).and_then(|skill| Skill::ALL.get(skill))
        {
            game.use_skill(skill);
        }
    }
}

/// Plays on to the next order, or to the end.
pub fn wait(game: &mut Game) {
    for _ in 0..TICKS_PER_ORDER {
        if game.end().is_none() {
            game.step();
        }
    }
}
