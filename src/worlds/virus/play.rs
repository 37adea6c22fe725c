//! A person at play, from the title to the end and again.

use egui::{Event, InputState, Key, PointerButton, Pos2, Response, Ui};

use super::episode::VirusEpisode;
use super::game::{Skill, Task};
use super::rules::{Difficulty, VirusRules};
use super::scene;
use super::screens::{self, Button, ORIGIN};
use super::world::{self, VirusWorld};
use crate::backend::SimdLevel;
use crate::env::Outcome;
use crate::error::Result;
use crate::policy::{Network, Policy};
use crate::render::{Camera, Scene, theme};
use crate::world::{Episode, Look, View, World, random_seed, take_presses};

pub struct Play {
    world: VirusWorld,
    /// Who takes over when they are asked to.
    stand_in: Policy,
    /// There is none while the title shows.
    episode: Option<VirusEpisode>,
    /// The game that has been asked for. It starts with the next tick.
    wanted: Option<Difficulty>,
    since_end: f32,
    /// As of the last input.
    is_paused: bool,
}

impl Play {
    pub fn new(world: VirusWorld) -> Self {
        let stand_in = Network::Script("greedy".into()).into();
        Self { world, stand_in, episode: None, wanted: None, since_end: 0.0, is_paused: true }
    }

    /// The game, while it goes on.
    fn live(&mut self) -> Option<&mut VirusEpisode> {
        self.episode.as_mut().filter(|episode| episode.game.end().is_none())
    }

    fn start(&mut self, difficulty: Difficulty) -> Result<()> {
        self.world = VirusWorld::new(&VirusRules { difficulty, ..self.world.rules.clone() })?;
        let player = world::player(&self.stand_in, SimdLevel::best())?;
        let episode =
            self.episode.insert(VirusEpisode::new(self.world.balance, player, random_seed()));
        (episode.is_manual, self.since_end) = (true, 0.0);
        Ok(())
    }

    fn click(&mut self, at: Pos2) {
        let button = Button::ALL.into_iter().find(|button| button.area().contains(at));
        match (self.live(), button) {
            (Some(episode), Some(Button::Use(skill))) => episode.use_skill(skill),
            (Some(episode), _) => episode.click(at - ORIGIN),
            (None, Some(Button::Start(difficulty))) => self.wanted = Some(difficulty),
            (None, _) => {}
        }
    }

    /// What to do now.
    fn hint(&mut self) -> &'static str {
        let is_paused = self.is_paused;
        let Some(episode) = self.live() else {
            return "Click a virus, and then a pink cell.\nEach cell gives you another virus.";
        };
        let (game, is_resting) =
            (&episode.game, episode.game.viruses.iter().any(|it| it.task == Task::Resting));
        match (episode.is_manual, episode.selected()) {
            _ if is_paused => "Paused, but you can give orders.\nPress Space to go on.",
            (false, _) => "The model is playing.\nPress A to take over.",
            (_, Some(_)) => "Now click a pink cell,\nor any place to flee to.",
            _ if game.viruses.iter().any(|it| it.is_marked)
                && game.cooldown(Skill::Mutate) == Some(0) =>
            {
                "A virus is marked.\nPress M to clear it."
            }
            _ if is_resting => "Click a violet virus.",
            _ => "Every virus is busy.",
        }
    }
}

impl View for Play {
    fn set_policies(&mut self, policies: &[Policy]) -> Result<()> {
        if let Some(policy) = policies.first() {
            self.stand_in = policy.clone();
        }
        Ok(())
    }

    fn tick(&mut self, ended: &mut Vec<Outcome>) -> Result<bool> {
        if let Some(difficulty) = self.wanted.take() {
            self.start(difficulty)?;
        }
        if let Some(episode) = self.live() {
            episode.step()?;
            ended.extend(episode.outcome());
        }
        Ok(false)
    }

    fn pass_time(&mut self, seconds: f32) -> Result<()> {
        self.since_end = if self.live().is_some() { 0.0 } else { self.since_end + seconds };
        Ok(())
    }

    fn first_speed(&self) -> f64 {
        1.0
    }

    fn input(&mut self, input: &mut InputState, is_paused: &mut bool) {
        let is_ours = |key| matches!(key, Key::Space | Key::M | Key::N | Key::A).then_some(key);
        for key in take_presses(input, is_ours) {
            match (self.live(), key) {
                (None, Key::Space) => self.wanted = Some(self.world.rules.difficulty),
                (None, _) => {}
                (Some(episode), Key::M) => episode.use_skill(Skill::Mutate),
                (Some(episode), Key::N) => episode.use_skill(Skill::Disguise),
                (Some(episode), Key::A) => episode.is_manual ^= true,
                (Some(_), _) => *is_paused ^= true,
            }
        }
        *is_paused &= self.wanted.is_none();
        self.is_paused = *is_paused;
    }

    fn controls(&self) -> Vec<(&'static str, &'static str)> {
        let own = [
            ("Click, click", "Select a virus, and send it to a cell or a place"),
            ("M", "Mutate: clear every mark"),
            ("N", "Disguise: hide every virus for two seconds"),
            ("Space", "Start, pause, or play again"),
            ("A", "Hand over to the model, or take back the controls"),
        ];
        [&own[..], self.episode.as_ref().map_or(&[][..], Episode::controls)].concat()
    }

    fn takes_keyboard(&self) -> bool {
        true
    }

    fn selected(&self) -> Option<Policy> {
        Some(self.stand_in.clone())
    }

    fn panel(&mut self, ui: &mut Ui) -> bool {
        match &mut self.episode {
            Some(episode) => episode.panel(ui),
            None => _ = ui.weak("The defenders' genes will show here, as they evolve."),
        }
        true
    }

    fn legend(&self, ui: &mut Ui) {
        theme::caption(ui, &self.world.describe().unwrap_or_default());
    }

    fn status(&self) -> &'static str {
        "Space pauses, A hands over, H lists the keys, Esc leaves"
    }

    /// It would hide the tray, so the hint says it.
    fn prompt(&self, _is_paused: bool) -> Option<String> {
        None
    }

    fn draw(&mut self, ui: &Ui, area: &Response) -> (Camera, Scene) {
        let camera = Camera::new(screens::SIZE);
        let in_scene = camera.transform(area.rect).inverse();
        // Each press counts at once, since a slow frame may hold several and a quick hand drags.
        let press = |event: &Event| match *event {
            Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, .. } => {
                Some(pos)
            }
            _ => None,
        };
        for at in ui.input(|input| Vec::from_iter(input.events.iter().filter_map(press))) {
            if area.rect.contains(at)
                && ui.ctx().layer_id_at(at).is_none_or(|layer| layer == area.layer_id)
            {
                self.click(in_scene * at);
                ui.ctx().request_repaint();
            }
        }

        let (mut all, hint) = (Scene::default(), self.hint());
        let game = if let Some(episode) = &mut self.episode {
            if let Some(at) = area.hover_pos() {
                episode.point(in_scene * at - ORIGIN, area);
            }
            all.append(
                episode.scene(Look { since_end: self.since_end, ..Look::default() }),
                ORIGIN.to_pos2(),
            );
            for skill in Skill::ALL.into_iter().filter(|_| episode.game.end().is_none()) {
                screens::skill(&mut all, skill, &episode.game);
            }
            Some(&episode.game)
        } else {
            all.floor(scene::TRAY.translate(ORIGIN), false);
            None
        };
        screens::guide(&mut all, hint, self.world.balance.alert > 1.0);
        if game.is_none_or(|game| game.end().is_some()) {
            screens::card(&mut all, game, self.world.rules.difficulty);
        }
        (camera, all)
    }
}
