//! A game on show.

use egui::{Pos2, Response, Ui, Vec2};

use super::game::{Balance, Game, STEERING_TICKS, Skill};
use super::orders::{Offer, Player, TICKS_PER_ORDER};
use super::{breeding, env, field, panel, scene};
use crate::env::Outcome;
use crate::error::Result;
use crate::render::{Scene, network};
use crate::world::{Episode, Look};

/// How far outside a body the mouse still picks it.
const PICK_MARGIN: f64 = 0.06;
/// The seconds in which a search is shown, again and again, to someone who points at its defender.
const REPLAY_SECONDS: f64 = 1.5;

pub struct VirusEpisode {
    pub game: Game,
    pub player: Player,
    /// Whether a person gives the orders in its place.
    pub is_manual: bool,
    /// The id of the virus that they have clicked.
    selected: Option<usize>,
    /// What the player last chose from.
    offer: Offer,
    /// Each trait's share, in each generation of the game.
    shares: Vec<[f64; 4]>,
    /// The defender that was last pointed at.
    examined: usize,
    /// In a frame in which it still is, how far its search has been replayed.
    replay: Option<f64>,
}

impl VirusEpisode {
    pub fn new(balance: Balance, player: Player, seed: u64) -> Self {
        let game = Game::new(balance, seed);
        let last = balance.generations.into_iter().fold(0, u32::max) as usize;
        let shares =
            breeding::generations(game.lineage).take(last + 1).map(|all| breeding::shares(&all));
        let (offer, shares) = (Offer::new(&game), shares.collect());
        Self {
            game,
            player,
            is_manual: false,
            selected: None,
            offer,
            shares,
            examined: 0,
            replay: None,
        }
    }

    /// The selected virus, if it still lives.
    pub fn selected(&self) -> Option<usize> {
        self.selected.filter(|&id| self.game.viruses.iter().any(|virus| virus.id == id))
    }

    /// Selects the virus at a place in the scene, or else sends the selected one there.
    pub fn click(&mut self, at: Pos2) {
        let (at, selected) = (scene::in_field(at), self.selected());
        if !self.is_manual || at.abs().cmpgt(field::SIZE / 2.0).any() {
            return;
        }
        // A margin would hide the cells beside other viruses from one that is selected.
        let reach = field::VIRUS_RADIUS + if selected.is_some() { 0.0 } else { PICK_MARGIN };
        let gaps = self.game.viruses.iter().map(|virus| (virus.id, virus.at.distance(at) - reach));
        self.selected = match (nearest_within(gaps), selected) {
            (None, Some(id)) => {
                self.game.send(id, at);
                None
            }
            (clicked, _) => clicked.filter(|_| clicked != selected),
        };
    }

    pub fn use_skill(&mut self, skill: Skill) {
        if self.is_manual {
            self.game.use_skill(skill);
        }
    }
}

/// The one with the least gap, if that is below zero.
fn nearest_within(gaps: impl Iterator<Item = (usize, f64)>) -> Option<usize> {
    gaps.filter(|&(_, gap)| gap < 0.0).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(one, _)| one)
}

impl Episode for VirusEpisode {
    fn step(&mut self) -> Result<()> {
        if !self.is_manual && self.game.tick.is_multiple_of(TICKS_PER_ORDER) {
            (self.offer, self.selected) = (Offer::new(&self.game), None);
            self.player.order(&mut self.game)?;
        }
        self.game.step();
        Ok(())
    }

    fn ticks(&self) -> u32 {
        self.game.tick
    }

    fn result(&self) -> f64 {
        self.game.infections() as f64
    }

    fn outcome(&self) -> Option<Outcome> {
        env::outcome(&self.game)
    }

    fn state(&self) -> Vec<(&'static str, f64)> {
        let Game { viruses, defenders, .. } = &self.game;
        vec![
            ("viruses", viruses.len() as f64),
            ("marked", viruses.iter().filter(|virus| virus.is_marked).count() as f64),
            ("defenders", defenders.len() as f64),
            ("generation", self.game.generation().into()),
        ]
    }

    fn size(&self) -> Vec2 {
        scene::SIZE
    }

    fn scene(&mut self, look: Look) -> Scene {
        let (game, replay) = (&self.game, self.replay.take());
        let mut all = scene::draw(game, self.selected(), look);
        if let Some(defender) = game.defenders.get(self.examined).filter(|_| game.end().is_none()) {
            let waited = 1.0
                - f64::from(defender.searches_at.saturating_sub(game.tick))
                    / f64::from(STEERING_TICKS);
            if let Some(progress) = replay.or(look.vision.then_some(waited)) {
                scene::search(&mut all, defender, progress);
            }
        }
        all
    }

    fn panel(&mut self, ui: &mut Ui) {
        panel::evolution(ui, &self.shares, self.game.generation() as usize);
        panel::genome(ui, self.game.defenders.get(self.examined));
        if let (Player::Model(actor), false) = (&mut self.player, self.is_manual) {
            network::diagram(ui, &env::spec(), actor, &self.offer.observation);
        }
    }

    fn point(&mut self, at: Pos2, area: &Response) {
        let (at, defenders) = (scene::in_field(at), self.game.defenders.iter());
        let gaps =
            defenders.map(|defender| defender.at.distance(at) - defender.radius - PICK_MARGIN);
        if let Some(pointed) = nearest_within(gaps.enumerate()) {
            let seconds = area.ctx.input(|input| input.time);
            (self.examined, self.replay) = (pointed, Some((seconds / REPLAY_SECONDS).fract()));
            area.ctx.request_repaint();
        }
    }

    fn controls(&self) -> &'static [(&'static str, &'static str)] {
        &[("Point at a defender", "Show its genome, and its search for a waypoint")]
    }
}
