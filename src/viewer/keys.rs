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
    Save,
    ToggleHelp,
    Quit,
}

/// Some keys, their action and its line in the help.
pub type Binding = (&'static [Key], Action, &'static str);

const SLOWER: Binding = (&[Key::Minus], Action::Slower, "Slower");
const FASTER: Binding = (&[Key::Plus, Key::Equals], Action::Faster, "Faster");
const HELP: Binding = (&[Key::H, Key::F1], Action::ToggleHelp, "Show or hide this help");

/// A to D and Space are the original program's.
pub const ALL: &[Binding] = &[
    (&[Key::A], Action::Pause, "Pause the play and the training"),
    (&[Key::B], Action::Resume, "Resume"),
    (&[Key::N, Key::Period], Action::SingleStep, "Play one tick"),
    SLOWER,
    FASTER,
    (&[Key::C], Action::ShowStatistics(true), "Show the statistics"),
    (&[Key::D], Action::ShowStatistics(false), "Hide the statistics"),
    (&[Key::Space], Action::ToggleSolo, "Show the champion alone, or go back"),
    (&[Key::S], Action::Save, "Save the policy on show, or else the champion"),
    HELP,
    (&[Key::Q], Action::Quit, "Save the run and quit"),
];

/// Those that are left beside a view that takes the keyboard.
pub const FEW: &[Binding] =
    &[SLOWER, FASTER, HELP, (&[Key::Escape, Key::Q], Action::Quit, "Leave")];

/// A held key must not flicker these.
fn is_toggle(action: Action) -> bool {
    matches!(action, Action::ToggleSolo | Action::ToggleHelp)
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
