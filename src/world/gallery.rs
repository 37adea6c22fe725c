//! The view that any world has: a wall of episodes, or one alone, which a person may steer.

use egui::{Align2, FontId, InputState, Key, Pos2, Rect, Response, Ui, Vec2, vec2};

use super::any::AnyWorld;
use super::definition::{Episode, Look};
use super::view::{
    LINGER_SECONDS, Mode, Scores, View, ending_of_replay, random_seed, take_presses, verdict,
};
use crate::env::{Ending, Outcome, Spec, counted};
use crate::error::Result;
use crate::policy::Policy;
use crate::render::{Camera, Scene, palette, theme};

const COLUMNS: usize = 6;
const ROWS: usize = 4;
/// How long a lost episode stays on show, in seconds.
const LOSS_SECONDS: f32 = 0.6;

/// One episode on show.
struct Tile {
    policy: Policy,
    seed: u64,
    episode: Box<dyn Episode>,
    species: Option<u32>,
    /// The same episode as the policy plays it, tick for tick, if a person plays this one and has no opponent in it.
    rival: Option<Box<dyn Episode>>,
    since_end: f32,
    /// Whether a person has asked for the next.
    is_dismissed: bool,
}

impl Tile {
    fn new(world: &AnyWorld, policy: &Policy, seed: u64) -> Result<Self> {
        let episode = world.episode(policy, seed)?;
        Ok(Self {
            policy: policy.clone(),
            seed,
            episode,
            species: None,
            rival: None,
            since_end: 0.0,
            is_dismissed: false,
        })
    }

    fn is_won(&self) -> bool {
        self.episode.outcome().is_some_and(|outcome| outcome.ending == Ending::WIN)
    }
}

/// Episodes side by side. Each starts again a moment after it ends.
pub struct Gallery {
    world: AnyWorld,
    mode: Mode,
    /// Who plays the next episode in each tile.
    policies: Vec<Policy>,
    species: Vec<Option<u32>>,
    /// That of every episode, if one is replayed.
    seed: Option<u64>,
    tiles: Vec<Tile>,
    /// Whether a person has the controls.
    is_manual: bool,
    picked: Option<usize>,
}

impl Gallery {
    /// A view of a world: its own, or else one of these.
    pub fn or_own_view(world: &AnyWorld, mode: Mode) -> Box<dyn View> {
        world.view(mode).unwrap_or_else(|| Box::new(Self::new(world, mode)))
    }

    fn new(world: &AnyWorld, mode: Mode) -> Self {
        let (policies, species, seed, tiles, picked) = Default::default();
        Self {
            world: world.clone(),
            mode,
            policies,
            species,
            seed,
            tiles,
            is_manual: mode == Mode::Play,
            picked,
        }
    }

    /// Fills any tile that is empty, or whose episode ended a while ago. A person's waits for a key.
    fn refill(&mut self) -> Result<()> {
        for (index, policy) in self.policies.iter().enumerate() {
            let is_stale = |tile: &Tile| match self.mode {
                Mode::Play => tile.is_dismissed,
                _ if tile.is_won() || self.seed.is_some() => tile.since_end > LINGER_SECONDS,
                _ => tile.since_end > LOSS_SECONDS,
            };
            if self.tiles.get(index).is_none_or(is_stale) {
                let mut tile =
                    Tile::new(&self.world, policy, self.seed.unwrap_or_else(random_seed))?;
                let races = self.mode == Mode::Play && self.world.opponents().is_empty();
                tile.rival = races.then(|| self.world.episode(policy, tile.seed)).transpose()?;
                tile.species = self.species.get(index).copied().flatten();
                tile.episode.set_manual(self.is_manual);
                match self.tiles.get_mut(index) {
                    Some(stale) => *stale = tile,
                    None => self.tiles.push(tile),
                }
            }
        }
        Ok(())
    }

    /// On a wall, the first of those with the best result.
    fn leader(&self) -> Option<usize> {
        let result = |index: usize| self.tiles[index].episode.result();
        let best = (0..self.tiles.len()).rev().max_by(|&a, &b| result(a).total_cmp(&result(b)));
        best.filter(|_| self.mode == Mode::Population)
    }

    /// A view of one tile, at the tick that it has reached.
    fn alone(&self, index: usize) -> Result<Self> {
        let Tile { policy, seed, episode, .. } = &self.tiles[index];
        let mut tile = Tile::new(&self.world, policy, *seed)?;
        (0..episode.ticks()).try_for_each(|_| tile.episode.step())?;
        Ok(Self {
            policies: vec![policy.clone()],
            tiles: vec![tile],
            ..Self::new(&self.world, Mode::Champion)
        })
    }
}

impl View for Gallery {
    fn set_policies(&mut self, policies: &[Policy]) -> Result<()> {
        let most = if self.mode == Mode::Population { COLUMNS * ROWS } else { 1 };
        let policies = &policies[..policies.len().min(most)];
        if self.mode != Mode::Population && self.policies != policies {
            self.tiles.clear();
        }
        self.policies = policies.into();
        self.refill()
    }

    fn set_species(&mut self, species: &[Option<u32>]) {
        self.species = species.into();
    }

    fn replay(&mut self, seed: u64) -> Result<()> {
        (self.seed, self.tiles) = (Some(seed), Vec::new());
        self.refill()
    }

    fn tick(&mut self, ended: &mut Vec<Outcome>) -> Result<bool> {
        for Tile { episode, rival, .. } in &mut self.tiles {
            if episode.outcome().is_none() {
                if let Some(rival) = rival.as_mut().filter(|rival| rival.outcome().is_none()) {
                    rival.step()?;
                }
                episode.step()?;
                ended.extend(episode.outcome());
            }
        }
        Ok(false)
    }

    fn pass_time(&mut self, seconds: f32) -> Result<()> {
        for tile in self.tiles.iter_mut().filter(|tile| tile.episode.outcome().is_some()) {
            tile.since_end += seconds;
        }
        self.refill()
    }

    fn first_speed(&self) -> f64 {
        match self.mode {
            Mode::Population => 16.0,
            Mode::Champion => 4.0,
            Mode::Play => 1.0,
        }
    }

    fn input(&mut self, input: &mut InputState, is_paused: &mut bool) {
        let (Mode::Play, [Tile { episode, is_dismissed, .. }]) = (self.mode, &mut self.tiles[..])
        else {
            return;
        };
        episode.steer(input);
        for key in take_presses(input, |key| matches!(key, Key::Space | Key::M).then_some(key)) {
            match key {
                Key::M => self.is_manual ^= true,
                _ if episode.outcome().is_some() => (*is_dismissed, *is_paused) = (true, false),
                _ => *is_paused ^= true,
            }
            episode.set_manual(self.is_manual);
        }
    }

    fn controls(&self) -> Vec<(&'static str, &'static str)> {
        match (self.mode, self.tiles.first()) {
            (Mode::Play, Some(tile)) => {
                let own = [
                    ("Space", "Start, pause, or play again"),
                    ("M", "Hand over to the model, or take back the controls"),
                ];
                [tile.episode.controls(), &own].concat()
            }
            (Mode::Population, _) => vec![("Click", "Watch one game of the wall")],
            _ => Vec::new(),
        }
    }

    fn takes_keyboard(&self) -> bool {
        self.mode == Mode::Play
    }

    fn selected(&self) -> Option<Policy> {
        self.tiles.first().filter(|_| self.mode != Mode::Population).map(|tile| tile.policy.clone())
    }

    fn results(&self) -> Vec<f64> {
        self.tiles.iter().map(|tile| tile.episode.result()).collect()
    }

    fn scores(&self) -> Option<Scores> {
        let Tile { episode, rival, .. } = self.tiles.first()?;
        Some(Scores {
            ours: episode.result(),
            theirs: rival.as_ref()?.result(),
            rival: Scores::MODEL.into(),
        })
    }

    fn panel(&mut self, ui: &mut Ui) -> bool {
        let tile = self.tiles.first_mut().filter(|_| self.mode != Mode::Population);
        tile.map(|tile| tile.episode.panel(ui)).is_some()
    }

    fn legend(&self, ui: &mut Ui) {
        let has_species = self.tiles.iter().any(|tile| tile.species.is_some());
        let frames = if has_species { "; a frame's colour is its species" } else { "" };
        theme::caption(ui, &(self.world.describe().unwrap_or_default() + frames));
    }

    fn status(&self) -> &'static str {
        match self.mode {
            Mode::Population => "Players from the training. Click one to watch it",
            Mode::Champion if self.seed.is_some() => "One game, again and again",
            Mode::Champion => "One game after another",
            Mode::Play if self.is_manual => {
                "Space pauses, M hands over, H lists the keys, Esc leaves"
            }
            Mode::Play => "The model steers; M takes back the controls",
        }
    }

    fn prompt(&self, is_paused: bool) -> Option<String> {
        let (tile, spec) =
            (self.tiles.first().filter(|_| self.mode != Mode::Population)?, self.world.spec());
        match (self.mode, tile.episode.outcome()) {
            (Mode::Play, Some(outcome)) => Some(format!(
                "{} Press Space to play again",
                verdict(&spec, outcome, self.scores().as_ref())
            )),
            (Mode::Play, None) => is_paused.then(|| "Press Space to go".into()),
            (_, Some(won)) if tile.is_won() => {
                Some(format!("Won, in {}!", counted(won.ticks, "steps")))
            }
            (_, outcome) => outcome
                .filter(|_| self.seed.is_some())
                .map(|outcome| ending_of_replay(&spec, outcome)),
        }
    }

    fn draw(&mut self, ui: &Ui, area: &Response) -> (Camera, Scene) {
        let (count, leader, is_wall) =
            (self.tiles.len(), self.leader(), self.mode == Mode::Population);
        let size = self.tiles.first().map_or(Vec2::splat(1.0), |tile| tile.episode.size());
        // A place on the wall has room for a caption.
        let place =
            size + size.max_elem() * if is_wall { vec2(0.08, 0.22) } else { vec2(0.02, 0.02) };
        let camera = Camera::new(
            place * vec2(count.clamp(1, COLUMNS) as f32, count.div_ceil(COLUMNS).max(1) as f32),
        );
        let click = area.interact_pointer_pos().filter(|_| area.clicked());
        let mut scene = Scene::default();
        for (index, tile) in self.tiles.iter_mut().enumerate() {
            let corner = place * vec2((index % COLUMNS) as f32, (index / COLUMNS) as f32);
            let origin = Pos2::ZERO + corner + Vec2::splat((place.x - size.x) / 2.0);
            if let Some(at) = area.hover_pos().filter(|_| !is_wall) {
                tile.episode
                    .point(camera.transform(area.rect).inverse() * at - origin.to_vec2(), area);
            }
            let is_marked = leader == Some(index);
            let look =
                Look { vision: !is_wall && !self.is_manual, is_marked, since_end: tile.since_end };
            if let Some(species) = tile.species {
                let width = 0.03 * size.max_elem();
                scene.rectangle(
                    Rect::from_min_size(origin, size).expand(width),
                    width,
                    palette::species(species),
                );
            }
            scene.append(tile.episode.scene(look), origin);
            if is_wall {
                let on_screen = camera.transform(area.rect) * Rect::from_min_size(origin, size);
                caption(&ui.painter_at(area.rect), on_screen, &self.world.spec(), tile, is_marked);
                if click.is_some_and(|click| on_screen.contains(click)) {
                    self.picked = Some(index);
                }
            }
        }
        (camera, scene)
    }

    fn take_picked(&mut self) -> Option<Box<dyn View>> {
        let index = self.picked.take()?;
        Some(Box::new(self.alone(index).ok()?))
    }
}

/// Writes a result under its tile.
fn caption(painter: &egui::Painter, on_screen: Rect, spec: &Spec, tile: &Tile, is_leader: bool) {
    let (note, colour) = match (tile.is_won(), is_leader) {
        (true, _) => ("  won", palette::GOLD),
        (_, true) => ("  best", palette::GOLD),
        _ => ("", theme::MUTED),
    };
    let (at, text) = (
        on_screen.center_bottom() + vec2(0.0, 6.0),
        format!("{}{note}", spec.amount(tile.episode.result().round())),
    );
    painter.text(at, Align2::CENTER_TOP, text, FontId::proportional(12.0), colour);
}
