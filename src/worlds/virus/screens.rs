//! What a person who plays sees around the tray: the guide, the skills' buttons, and the first and last cards.

use egui::{Align2, Color32, Pos2, Rect, Vec2, pos2, vec2};

use super::breeding::{Trait, Traits};
use super::field::{CELLS, DEFENDER_RADIUS};
use super::game::{End, Game, Skill, TICKS_PER_SECOND};
use super::rules::Difficulty;
use super::scene::{self, VirusLook};
use crate::render::{Scene, palette, theme};

/// The width beside the tray, on each side.
const COLUMN: f32 = 250.0;
const GAP: f32 = 20.0;
pub const SIZE: Vec2 = vec2(scene::SIZE.x + 2.0 * COLUMN, scene::SIZE.y + 4.0);
/// Where the game's own scene starts.
pub const ORIGIN: Vec2 = vec2(COLUMN, 0.0);
const CARD: Rect =
    Rect::from_min_max(pos2(COLUMN + 8.0, 120.0), pos2(SIZE.x - COLUMN - 8.0, 440.0));
/// Where each column's rows start, and how far apart they are.
const FIRST_ROW: f32 = 168.0;
const ROW: f32 = 50.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Button {
    Use(Skill),
    Start(Difficulty),
}

impl Button {
    pub const ALL: [Self; 4] = [
        Self::Use(Skill::Mutate),
        Self::Use(Skill::Disguise),
        Self::Start(Difficulty::Original),
        Self::Start(Difficulty::Hard),
    ];

    pub fn area(self) -> Rect {
        let skill = |left| Rect::from_min_size(pos2(left, SIZE.y - 76.0), vec2(COLUMN - GAP, 74.0));
        let start = |up| {
            Rect::from_center_size(
                CARD.center_bottom() - vec2(0.0, up),
                vec2(CARD.width() - 24.0, 56.0),
            )
        };
        match self {
            Self::Use(Skill::Mutate) => skill(0.0),
            Self::Use(Skill::Disguise) => skill(SIZE.x - COLUMN + GAP),
            Self::Start(Difficulty::Original) => start(104.0),
            Self::Start(Difficulty::Hard) => start(40.0),
        }
    }
}

/// A picture's place in a column, and its name and meaning beside it.
fn row(
    scene: &mut Scene,
    left: f32,
    index: usize,
    [name, meaning]: [&str; 2],
    colour: Color32,
) -> Pos2 {
    let at = pos2(left + 22.0, FIRST_ROW + ROW * index as f32);
    scene.label(at + vec2(30.0, 0.0), Align2::LEFT_BOTTOM, 14.0, name, colour);
    scene.label(at + vec2(30.0, 1.0), Align2::LEFT_TOP, 12.5, meaning, theme::MUTED);
    at
}

/// What everything in the tray is, under a `hint` at what to do now.
pub fn guide(scene: &mut Scene, hint: &str, do_marks_alert: bool) {
    let right = SIZE.x - COLUMN + GAP;
    for (left, heading, text, colour) in [
        (0.0, "Infect all 20 cells", hint, scene::SELECTED),
        (
            right,
            "Avoid the defenders",
            "They evolve after every five cells.\nPoint at one to see its genes,\nand how it finds you.",
            theme::MUTED,
        ),
    ] {
        scene.label(pos2(left, 44.0), Align2::LEFT_TOP, 19.0, heading, theme::TEXT);
        scene.label(pos2(left, 74.0), Align2::LEFT_TOP, 14.0, text, colour);
    }
    let plain = VirusLook::default();
    let marked = match do_marks_alert {
        true => "It makes all defenders faster",
        false => "More defenders can kill it",
    };
    let viruses = [
        (["Your virus", "Click it to select it"], plain),
        (["Selected", "Click a cell to send it there"], VirusLook { is_selected: true, ..plain }),
        (["Infecting", "A full ring gives a new virus"], plain),
        (["Marked", marked], VirusLook { is_marked: true, ..plain }),
        (["Disguised", "Nothing can harm it"], VirusLook { is_disguised: true, ..plain }),
    ];
    for (index, (words, look)) in viruses.into_iter().enumerate() {
        let at = row(scene, 0.0, index, words, theme::TEXT);
        if words[0] == "Infecting" {
            scene::cell(scene, at);
            scene::progress(scene, at, 0.6);
        }
        scene::virus(scene, at, look);
    }
    let effects = [
        "Marks a virus that it touches",
        "Kills a marked virus",
        "Recruits a marked virus",
        "Kills any virus, and grows",
    ];
    for (index, (one, effect)) in Trait::ALL.into_iter().zip(effects).enumerate() {
        let at = row(scene, right, index, [&one.to_string(), effect], scene::colour(one));
        scene::defender(scene, at, scene::scaled(DEFENDER_RADIUS), Traits::only(one), false);
    }
}

fn seconds(ticks: u32) -> f32 {
    ticks as f32 / TICKS_PER_SECOND as f32
}

/// A skill's button, which fills up as the skill gets ready.
pub fn skill(scene: &mut Scene, skill: Skill, game: &Game) {
    let (area, cooldown) = (Button::Use(skill).area(), game.cooldown(skill));
    let (name, effect) = match skill {
        Skill::Mutate => ("Mutate (M)", "Clears every mark"),
        Skill::Disguise => ("Disguise (N)", "Hides all viruses for 2 seconds"),
    };
    let state = match cooldown {
        None if !game.balance.skills[skill as usize] => "Turned off".into(),
        None => format!("From level {}", skill.first_level()),
        Some(0) => "Ready".into(),
        Some(_) if skill == Skill::Disguise && game.disguise() > 0 => {
            format!("On for {:.1} s", seconds(game.disguise()))
        }
        Some(ticks) => format!("In {:.1} s", seconds(ticks)),
    };
    scene.rectangle(area, 8.0, palette::FLOOR);
    let full = cooldown.map_or(0.0, |ticks| 1.0 - ticks as f32 / Skill::COOLDOWN as f32);
    let (fill, text) = match cooldown {
        Some(0) => (scene::VIRUS.lerp_to_gamma(palette::FLOOR, 0.45), theme::TEXT),
        _ => (theme::LINE, theme::MUTED),
    };
    if cooldown.is_some() {
        scene.rectangle(area.with_max_x(area.left() + (full * area.width()).max(16.0)), 8.0, fill);
    }
    let inner = area.shrink(14.0);
    scene.label(inner.left_top(), Align2::LEFT_TOP, 17.0, name, text);
    scene.label(inner.right_top() + vec2(0.0, 3.0), Align2::RIGHT_TOP, 13.0, state, text);
    scene.label(inner.left_bottom(), Align2::LEFT_BOTTOM, 13.0, effect, text);
}

/// The card that offers a game: the title, or else how the `last` one ended.
pub fn card(scene: &mut Scene, last: Option<&Game>, usual: Difficulty) {
    let (heading, colour, cause) = match last
        .and_then(|game| Some((game.end()?, game.losses.last())))
    {
        None => {
            ("V1RUS", scene::VIRUS, "Your viruses, against an\nimmune system that evolves".into())
        }
        Some((End::Won, _)) => ("You won", theme::ACCENT, "Every cell is infected".into()),
        Some((End::WipedOut, Some(loss))) => {
            ("You lost", palette::RED, format!("Your last virus was {}", scene::fate(loss.cause)))
        }
        Some(_) => ("You lost", palette::RED, "Time ran out".to_string()),
    };
    scene.rectangle(CARD.expand(2.0), 12.0, colour);
    scene.rectangle(CARD, 10.0, theme::PANEL);
    let mut write = |down, size, text: String, colour| {
        for (line, text) in text.lines().enumerate() {
            let at = CARD.center_top() + vec2(0.0, down + 1.3 * size * line as f32);
            scene.label(at, Align2::CENTER_CENTER, size, text, colour);
        }
    };
    write(42.0, 34.0, heading.into(), colour);
    write(84.0, 15.0, cause, theme::TEXT);
    if let Some(game) = last {
        let (level, cells, time) = (game.level(), game.infections(), seconds(game.tick));
        write(
            110.0,
            13.0,
            format!("Level {level}, {cells} of {} cells, {time:.0} seconds", CELLS.len()),
            theme::MUTED,
        );
    }
    write(
        164.0,
        13.0,
        if last.is_some() { "Play again" } else { "Click one to play" }.into(),
        theme::MUTED,
    );
    for (difficulty, name, meaning) in [
        (Difficulty::Original, "Original", "Slow defenders, soon deadly to touch"),
        (Difficulty::Hard, "Hard", "Fast defenders, faster after a mark"),
    ] {
        let (area, key) =
            (Button::Start(difficulty).area(), if difficulty == usual { " (Space)" } else { "" });
        scene.rectangle(area, 8.0, palette::WALL);
        scene.label(
            area.center(),
            Align2::CENTER_BOTTOM,
            17.0,
            format!("{name}{key}"),
            theme::TEXT,
        );
        scene.label(area.center() + vec2(0.0, 3.0), Align2::CENTER_TOP, 12.5, meaning, theme::TEXT);
    }
}
