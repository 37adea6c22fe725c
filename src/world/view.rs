//! What a window shows of a world. The viewer has the clock, the run and the panels around it.

use std::any::Any;
use std::cmp::Ordering;
use std::hash::{BuildHasher, RandomState};

use egui::{Event, InputState, Key, Response, Ui};

use crate::env::{Outcome, Spec};
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::render::{Camera, Scene};

/// Who is on show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Members of a run's population.
    Population,
    /// One policy, again and again.
    Champion,
    /// A person, and any policy as a rival or a stand-in.
    Play,
}

/// How a person stands against a rival.
#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    /// The person's result so far.
    pub ours: f64,
    /// What to call the rival.
    pub rival: String,
    /// Its result so far.
    pub theirs: f64,
}

impl Scores {
    /// What a model is called when it is the rival.
    pub(crate) const MODEL: &str = "The model";
}

/// How a person's episode went, in a sentence or two. Against a rival that was no opponent in it, the higher result wins.
pub(crate) fn verdict(spec: &Spec, outcome: Outcome, race: Option<&Scores>) -> String {
    let phrase = spec.phrase(outcome.ending).replace("itself", "yourself");
    let Some(Scores { ours, rival, theirs }) = race else {
        return format!("You {phrase}, with {}.", spec.amount(outcome.result.round()));
    };
    match ours.total_cmp(theirs) {
        Ordering::Greater => {
            format!("You {phrase}. You win, by {} to {theirs}.", spec.amount(*ours))
        }
        Ordering::Equal => format!("You {phrase}. It is a tie, at {}.", spec.amount(*ours)),
        Ordering::Less => {
            format!("You {phrase}. {rival} wins, by {} to {ours}.", spec.amount(*theirs))
        }
    }
}

/// How an episode that is replayed ended.
pub(crate) fn ending_of_replay(spec: &Spec, outcome: Outcome) -> String {
    format!("It {}, with {}", spec.phrase(outcome.ending), spec.amount(outcome.result.round()))
}

/// How long the end of a win or of a replay stays on show, in seconds.
pub(crate) const LINGER_SECONDS: f32 = 4.0;

/// Episodes at play, and their controls. One thread ticks it and another draws it, in turns.
pub trait View: Send {
    /// Says who plays from now on. Members of a population take over as episodes end, and a champion at once.
    fn set_policies(&mut self, policies: &[Policy]) -> Result<()>;

    /// Says the species of each of the policies that are [set](Self::set_policies) next.
    fn set_species(&mut self, _species: &[Option<u32>]) {}

    /// Makes a champion play the episode of one seed, again and again.
    fn replay(&mut self, _seed: u64) -> Result<()> {
        Err(Error::Invalid("this world's view cannot replay an episode".into()))
    }

    /// Plays one tick, and adds the episodes that ended. Returns whether to pause until a person is ready.
    fn tick(&mut self, ended: &mut Vec<Outcome>) -> Result<bool>;

    /// Shows an environment that a learner is playing in, in place of its own. Returns the ticks since the last call.
    fn mirror(&mut self, _state: &dyn Any, _ended: &mut Vec<Outcome>) -> u32 {
        0
    }

    /// Says that this much real time has passed, unpaused.
    fn pass_time(&mut self, _seconds: f32) -> Result<()> {
        Ok(())
    }

    /// The multiple of real time to start at.
    fn first_speed(&self) -> f64;

    /// Takes its own keys out of a frame's input.
    fn input(&mut self, input: &mut InputState, is_paused: &mut bool);

    /// Those keys and what the mouse does, for the help.
    fn controls(&self) -> Vec<(&'static str, &'static str)>;

    /// Whether it needs the letters, so that the viewer keeps few keys of its own.
    fn takes_keyboard(&self) -> bool {
        false
    }

    /// The policy that the side panel is about.
    fn selected(&self) -> Option<Policy>;

    /// The result so far of each episode on show, for the log.
    fn results(&self) -> Vec<f64> {
        Vec::new()
    }

    /// How a person stands, if they have a rival that the scene does not keep the score of.
    fn scores(&self) -> Option<Scores> {
        None
    }

    /// Fills the side panel, and says whether it had anything to show.
    fn panel(&mut self, ui: &mut Ui) -> bool;

    /// Starts the line under the world.
    fn legend(&self, ui: &mut Ui);

    /// What is on show, for the end of that line.
    fn status(&self) -> &'static str;

    /// What to say across the world.
    fn prompt(&self, is_paused: bool) -> Option<String>;

    /// Deals with the mouse over its part of the window, and returns what to draw there.
    fn draw(&mut self, ui: &Ui, area: &Response) -> (Camera, Scene);

    /// A view of one episode that the user has just picked out of it.
    fn take_picked(&mut self) -> Option<Box<dyn View>> {
        None
    }
}

/// Takes out of the input each fresh press of a key that `meaning` knows, in order.
pub fn take_presses<T>(input: &mut InputState, meaning: impl Fn(Key) -> Option<T>) -> Vec<T> {
    let mut pressed = Vec::new();
    input.events.retain(|event| {
        let Event::Key { key, pressed: true, repeat, modifiers, .. } = event else { return true };
        let Some(found) = meaning(*key).filter(|_| !(modifiers.command || modifiers.alt)) else {
            return true;
        };
        if !repeat {
            pressed.push(found);
        }
        false
    });
    pressed
}

/// A seed for an episode on show. Each showing is another.
pub fn random_seed() -> u64 {
    RandomState::new().hash_one(0)
}
