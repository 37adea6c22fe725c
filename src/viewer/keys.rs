//! What the user can ask for, and the keys that ask for it.

use egui::Key;

use super::pace::Speed;
use crate::world::Mode;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Pause,
    Resume,
    TogglePause,
    SingleStep,
    Slower,
    Faster,
    SetSpeed(Speed),
    ShowStatistics(bool),
    ToggleStatistics,
    ToggleSolo,
    Save,
    ToggleHelp,
    Quit,
}

/// Some keys, their action and its line in the help. With no line, they share that of the binding before.
pub type Binding = (&'static [Key], Action, &'static str);

/// What is on show, as far as that decides the keys.
#[derive(Clone, Copy)]
pub struct Situation {
    pub mode: Mode,
    /// Whether one policy is shown in place of the rest.
    pub is_solo: bool,
    /// Whether the view [needs the letters](crate::world::View::takes_keyboard).
    pub takes_keyboard: bool,
}

/// The viewer's own keys: the main ones, and then the rest. A to D and Space are the original program's.
pub fn bindings(Situation { mode, is_solo, takes_keyboard }: Situation) -> [Vec<Binding>; 2] {
    let (plays, trains, has_letters) =
        (mode == Mode::Play, mode == Mode::Population, !takes_keyboard);
    let pause = if trains { "Pause or resume, and the training too" } else { "Pause or resume" };
    let solo = if is_solo { "Go back" } else { "Show the champion alone" };
    let save = if trains {
        "Save the policy on show, or else the champion"
    } else {
        "Save the policy on show"
    };
    let main: [(bool, Binding); _] = [
        (true, (&[Key::P], Action::TogglePause, pause)),
        (trains || is_solo && !plays, (&[Key::Space], Action::ToggleSolo, solo)),
        (true, (&[Key::Minus], Action::Slower, "Slower, faster")),
        (true, (&[Key::Plus, Key::Equals], Action::Faster, "")),
        (plays, (&[Key::Escape, Key::Q], Action::Quit, "Leave")),
        (!plays, (&[Key::Q], Action::Quit, if trains { "Save the run and quit" } else { "Quit" })),
    ];
    let others: [(bool, Binding); _] = [
        (true, (&[Key::T], Action::ToggleStatistics, "Show or hide the statistics")),
        (has_letters, (&[Key::N, Key::Period], Action::SingleStep, "Play one tick")),
        (has_letters, (&[Key::S], Action::Save, save)),
        (has_letters, (&[Key::A], Action::Pause, "Pause, resume")),
        (has_letters, (&[Key::B], Action::Resume, "")),
        (has_letters, (&[Key::C], Action::ShowStatistics(true), "Show, hide the statistics")),
        (has_letters, (&[Key::D], Action::ShowStatistics(false), "")),
        (true, (&[Key::H, Key::F1], Action::ToggleHelp, "Show or hide this help")),
    ];
    [&main[..], &others].map(|all| {
        all.iter().filter(|(applies, _)| *applies).map(|&(_, binding)| binding).collect()
    })
}

/// A held key must not flicker these.
fn is_toggle(action: Action) -> bool {
    matches!(
        action,
        Action::TogglePause | Action::ToggleStatistics | Action::ToggleSolo | Action::ToggleHelp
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
