//! What stands between a policy and its tank. It knows only what a robot in Robocode is told.

use std::f64::consts::TAU;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::article::{self, Article};
use super::event::Event;
use super::full::{self, Full};
use super::physics::{Field, Freedoms, Tank};
use super::track::Track;

/// What a policy sees and does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Controls {
    /// 1,280 states and six moves. The gun aims and fires by itself.
    Article,
    /// 16 figures, and 30 choices of a course, an aim and a power.
    Full,
}

impl Controls {
    pub(super) const ALL: [Self; 2] = [Self::Article, Self::Full];
    pub(super) const MOST_INPUTS: usize = article::INPUTS;
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum State {
    Article(Article),
    Full(Full),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Interface {
    state: State,
    pub track: Track,
    /// A round opens with a full sweep of the radar, during which nothing is decided.
    pub is_ready: bool,
}

impl Interface {
    pub fn new(controls: Controls, field: &Field) -> Self {
        let (state, track) = match controls {
            Controls::Article => {
                (State::Article(Article::default()), Track::assume(DVec2::ZERO, article::UNSEEN))
            }
            Controls::Full => (State::Full(Full::default()), Track::assume(field.size / 2.0, 0.0)),
        };
        Self { state, track, is_ready: false }
    }

    pub fn controls(&self) -> Controls {
        match self.state {
            State::Article(_) => Controls::Article,
            State::Full(_) => Controls::Full,
        }
    }

    /// Takes a turn's events, and works the radar.
    pub fn watch(&mut self, tank: &mut Tank, turn: u32) {
        if turn == 0 {
            tank.freedoms = Freedoms { gun_of_body: true, radar_of_body: true, radar_of_gun: true };
            tank.remainders.radar = TAU;
        }
        for event in &tank.events {
            match &mut self.state {
                State::Article(article) => article.notice(event),
                State::Full(full) => full.notice(event, &self.track, turn),
            }
            if let &Event::Scan(scan) = event {
                self.track.update(scan, turn);
            }
        }
        self.is_ready |= tank.remainders.radar == 0.0;
        if self.is_ready {
            self.track.lock_radar(tank, turn);
        }
    }

    /// Writes what the policy sees at the start of some room, and returns that part.
    pub fn observe<'a>(
        &self,
        tank: &Tank,
        field: &Field,
        turn: u32,
        room: &'a mut [f32],
    ) -> &'a [f32] {
        match self.state {
            State::Article(article) => {
                article.observe(tank, &self.track, room);
                &room[..article::INPUTS]
            }
            State::Full(full) => {
                full.observe(tank, &self.track, field, turn, &mut room[..full::INPUTS]);
                &room[..full::INPUTS]
            }
        }
    }

    /// Gives the orders for the next turn.
    pub fn act(&mut self, action: usize, tank: &mut Tank, field: &Field, turn: u32) {
        match &mut self.state {
            State::Article(article) => article.act(action, tank, &self.track, turn),
            State::Full(full) => full.act(action, tank, &self.track, field, turn),
        }
    }
}
