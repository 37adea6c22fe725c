//! What the user can ask for, and the keys that ask for it.

use egui::Key;

use super::pace::Speed;
use crate::grid::Direction;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Pause,
    Resume,
    TogglePause,
    Steer(Direction),
    HandOver,
    SingleStep,
    Slower,
    Faster,
    SetSpeed(Speed),
    ShowStatistics(bool),
    ToggleSolo,
    FollowNext,
    Fit,
    SaveSnake,
    ToggleHelp,
    Quit,
}

/// Some keys, their action and its line in the help.
pub type Binding = (&'static [Key], Action, &'static str);

const SLOWER: Binding = (&[Key::Minus], Action::Slower, "Slower");
const FASTER: Binding = (&[Key::Plus, Key::Equals], Action::Faster, "Faster");
const HELP: Binding = (&[Key::H, Key::F1], Action::ToggleHelp, "Show or hide this help");

/// A to D and Space are the original program's.
pub const ARENA: &[Binding] = &[
    (&[Key::A], Action::Pause, "Pause the snakes and the training"),
    (&[Key::B], Action::Resume, "Resume"),
    (&[Key::N, Key::Period], Action::SingleStep, "Play one tick"),
    SLOWER,
    FASTER,
    (&[Key::C], Action::ShowStatistics(true), "Show the statistics"),
    (&[Key::D], Action::ShowStatistics(false), "Hide the statistics"),
    (&[Key::Space], Action::ToggleSolo, "Show the best snake alone, or go back"),
    (&[Key::S], Action::SaveSnake, "Save the snake"),
    HELP,
    (&[Key::Q], Action::Quit, "Save the run and quit"),
    (&[Key::F], Action::FollowNext, "Follow the next snake"),
    (&[Key::Num0], Action::Fit, "Show the whole arena"),
];

/// The arena's, less the last two, which move its camera.
pub const GRID: &[Binding] = ARENA.split_at(ARENA.len() - 2).0;

pub const GRID_PLAY: &[Binding] = &[
    (&[Key::ArrowUp, Key::W], Action::Steer(Direction::Up), "Go up"),
    (&[Key::ArrowLeft, Key::A], Action::Steer(Direction::Left), "Go left"),
    (&[Key::ArrowDown, Key::S], Action::Steer(Direction::Down), "Go down"),
    (&[Key::ArrowRight, Key::D], Action::Steer(Direction::Right), "Go right"),
    (&[Key::Space], Action::TogglePause, "Start or pause"),
    (&[Key::M], Action::HandOver, "Hand the snake to the model, or take it back"),
    SLOWER,
    FASTER,
    HELP,
    (&[Key::Escape, Key::Q], Action::Quit, "Leave"),
];

/// A held key must not flicker these.
fn is_toggle(action: Action) -> bool {
    matches!(
        action,
        Action::ToggleSolo | Action::ToggleHelp | Action::TogglePause | Action::HandOver
    )
}

/// Takes this frame's key presses out of the input, so that no focused button acts on them too.
/// While the help is open, Escape is left for it.
pub fn take_actions(
    input: &mut egui::InputState,
    bindings: &[Binding],
    has_help: bool,
) -> Vec<Action> {
    let mut actions = Vec::new();
    input.events.retain(|event| {
        let egui::Event::Key { key, pressed: true, repeat, modifiers, .. } = event else {
            return true;
        };
        let is_ours = !(modifiers.command || modifiers.alt || has_help && *key == Key::Escape);
        let bound = bindings.iter().find(|(keys, ..)| is_ours && keys.contains(key));
        actions.extend(
            bound.map(|&(_, action, _)| action).filter(|&action| !(*repeat && is_toggle(action))),
        );
        bound.is_none()
    });
    actions
}
