//! What the user can ask for, and the keys that ask for it.

use egui::Key;

use super::pace::Speed;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Pause,
    Resume,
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

/// The keys, their action and its line in the help. A to D and Space are the original program's.
pub const BINDINGS: [(&[Key], Action, &str); 13] = [
    (&[Key::A], Action::Pause, "Pause the arena and the training"),
    (&[Key::B], Action::Resume, "Resume"),
    (&[Key::N, Key::Period], Action::SingleStep, "Play one tick"),
    (&[Key::Minus], Action::Slower, "Slower"),
    (&[Key::Plus, Key::Equals], Action::Faster, "Faster"),
    (&[Key::C], Action::ShowStatistics(true), "Show the statistics"),
    (&[Key::D], Action::ShowStatistics(false), "Hide the statistics"),
    (&[Key::Space], Action::ToggleSolo, "Show the best snake alone, or go back"),
    (&[Key::F], Action::FollowNext, "Follow the next snake"),
    (&[Key::Num0], Action::Fit, "Show the whole arena"),
    (&[Key::S], Action::SaveSnake, "Save the followed snake as a .dna file"),
    (&[Key::H, Key::F1], Action::ToggleHelp, "Show or hide this help"),
    (&[Key::Q], Action::Quit, "Save the run and quit"),
];

/// A held key must not flicker these.
fn is_toggle(action: Action) -> bool {
    matches!(action, Action::ToggleSolo | Action::ToggleHelp)
}

/// Takes this frame's key presses out of the input, so that no focused button acts on them too.
pub fn take_actions(input: &mut egui::InputState) -> Vec<Action> {
    let mut actions = Vec::new();
    input.events.retain(|event| {
        let egui::Event::Key { key, pressed: true, repeat, modifiers, .. } = event else {
            return true;
        };
        let bound = BINDINGS
            .iter()
            .find(|(keys, ..)| keys.contains(key) && !modifiers.command && !modifiers.alt);
        actions.extend(
            bound.map(|&(_, action, _)| action).filter(|&action| !(*repeat && is_toggle(action))),
        );
        bound.is_none()
    });
    actions
}
