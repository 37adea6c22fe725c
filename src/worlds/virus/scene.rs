//! A game as shapes. The field's y runs up, and a scene's runs down.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use egui::{Align2, Color32, Pos2, Rect, Vec2, pos2, vec2};
use glam::DVec2;

use super::breeding::{Trait, Traits};
use super::field::{self, CELL_RADIUS, CELLS, MARROW_RADIUS, MARROWS, VIRUS_RADIUS};
use super::game::{CELLS_PER_LEVEL, Defender, Game, INFECTION_TICKS, TICKS_PER_SECOND, Task};
use crate::render::{Scene, palette, theme};
use crate::world::Look;

/// A unit of the field, in the scene.
const SCALE: f64 = 100.0;
/// The height of the figures above the tray.
const HEADER: f32 = 44.0;
pub const SIZE: Vec2 =
    vec2((field::SIZE.x * SCALE) as f32, (field::SIZE.y * SCALE) as f32 + HEADER);
pub const TRAY: Rect = Rect::from_min_max(pos2(0.0, HEADER), pos2(SIZE.x, SIZE.y));

pub const CELL: Color32 = Color32::from_rgb(0xf4, 0x9a, 0xc1);
pub const VIRUS: Color32 = Color32::from_rgb(0xa0, 0x6c, 0xf8);
pub const SELECTED: Color32 = Color32::from_rgb(0x3c, 0xe6, 0xf0);
const MARKED: Color32 = Color32::from_rgb(0x6a, 0x24, 0x58);
const MARROW: Color32 = Color32::from_rgb(0x3d, 0x43, 0x50);
/// The dots in the ring around an infection.
const RING_DOTS: u32 = 16;

/// A trait's colour, which also fills its quarter of a defender.
pub fn colour(of: Trait) -> Color32 {
    match of {
        Trait::Mark => palette::GOLD,
        Trait::Destroy => palette::RED,
        Trait::Convert => palette::BLUE,
        Trait::Engulf => theme::POSITIVE,
    }
}

/// What has become of a virus that a trait has ended.
pub fn fate(cause: Trait) -> &'static str {
    match cause {
        Trait::Convert => "converted",
        Trait::Engulf => "engulfed",
        Trait::Mark | Trait::Destroy => "destroyed",
    }
}

fn in_scene(at: DVec2) -> Pos2 {
    TRAY.center() + vec2(scaled(at.x), -scaled(at.y))
}

pub fn in_field(at: Pos2) -> DVec2 {
    let from_centre = at - TRAY.center();
    DVec2::new(from_centre.x.into(), (-from_centre.y).into()) / SCALE
}

pub fn scaled(length: f64) -> f32 {
    (length * SCALE) as f32
}

/// The unit vectors of some equal steps round a clock, from the top.
fn around(steps: u32) -> impl Iterator<Item = Vec2> {
    (0..steps).map(move |step| Vec2::angled(TAU * (step as f32 / steps as f32 - 0.25)))
}

pub fn draw(game: &Game, selected: Option<usize>, look: Look) -> Scene {
    let mut all = Scene::default();
    let scene = &mut all;
    scene.floor(TRAY, look.is_marked);
    for marrow in MARROWS.map(in_scene) {
        scene.disc(marrow, scaled(MARROW_RADIUS), MARROW, 0.5);
        scene.disc(marrow, 0.7 * scaled(MARROW_RADIUS), MARROW, 1.0);
    }
    field::each_cell(game.cells).for_each(|index| cell(scene, in_scene(CELLS[index])));
    for one in &game.defenders {
        defender(scene, in_scene(one.at), scaled(one.radius), one.traits, game.is_alert());
    }
    for one in &game.viruses {
        match one.task {
            Task::Resting => {}
            Task::Going(goal) => {
                scene.stroke([one.at, goal].map(in_scene), 0.6, VIRUS, 0.5);
                scene.disc(in_scene(goal), 2.5, VIRUS, 1.0);
            }
            Task::Infecting { cell, ticks } => {
                progress(scene, in_scene(CELLS[cell]), ticks as f32 / INFECTION_TICKS as f32);
            }
        }
        let looks = VirusLook {
            is_selected: selected == Some(one.id),
            is_marked: one.is_marked,
            is_disguised: game.disguise() > 0,
        };
        virus(scene, in_scene(one.at), looks);
    }
    for loss in &game.losses {
        let age = (game.tick - loss.tick) as f32 / TICKS_PER_SECOND as f32 + look.since_end;
        let (at, colour) = (in_scene(loss.at), colour(loss.cause));
        if age < 1.0 {
            scene.disc(at, 12.0 + 14.0 * age, colour, 0.6 * (1.0 - age));
        }
        if age < 1.0 && game.end().is_none() {
            let at = TRAY.shrink2(vec2(30.0, 8.0)).clamp(at - vec2(0.0, 18.0 + 8.0 * age));
            scene.label(at, Align2::CENTER_CENTER, 12.0, fate(loss.cause), colour);
        }
    }
    header(scene, game);
    all
}

/// The level and the counts, over a bar with a part for each cell.
fn header(scene: &mut Scene, game: &Game) {
    let counts = format!("Viruses {}   Defenders {}", game.viruses.len(), game.defenders.len());
    scene.label(
        pos2(0.0, 12.0),
        Align2::LEFT_CENTER,
        17.0,
        format!("Level {}", game.level()),
        theme::TEXT,
    );
    scene.label(pos2(SIZE.x, 13.0), Align2::RIGHT_CENTER, 13.0, counts, theme::MUTED);
    let (part, gap) = (13.1, 5.0);
    for index in 0..CELLS.len() {
        let left = part * index as f32 + gap * (index / CELLS_PER_LEVEL) as f32;
        let colour = if index < game.infections() { VIRUS } else { theme::LINE };
        scene.rectangle(Rect::from_min_size(pos2(left, 27.0), vec2(part - 2.0, 7.0)), 2.0, colour);
    }
}

pub fn cell(scene: &mut Scene, at: Pos2) {
    scene.disc(at, scaled(CELL_RADIUS), CELL, 1.0);
    scene.disc(at + vec2(2.0, 1.5), 4.5, CELL.lerp_to_gamma(MARKED, 0.4), 1.0);
}

/// A ring of dots round a cell, of which a share is lit.
pub fn progress(scene: &mut Scene, at: Pos2, share: f32) {
    for (dot, way) in around(RING_DOTS).enumerate() {
        let opacity = if (dot as f32) < share * RING_DOTS as f32 { 1.0 } else { 0.2 };
        scene.disc(at + 20.0 * way, 2.0, theme::TEXT, opacity);
    }
}

#[derive(Clone, Copy, Default)]
pub struct VirusLook {
    pub is_selected: bool,
    pub is_marked: bool,
    pub is_disguised: bool,
}

pub fn virus(scene: &mut Scene, at: Pos2, look: VirusLook) {
    let (radius, opacity) = (scaled(VIRUS_RADIUS), if look.is_disguised { 0.35 } else { 1.0 });
    let body = match look {
        VirusLook { is_selected: true, .. } => SELECTED,
        VirusLook { is_marked: true, .. } => MARKED,
        _ => VIRUS,
    };
    let spikes = if look.is_marked { colour(Trait::Mark) } else { body };
    for way in around(8) {
        scene.stroke([0.8, 1.0].map(|out| at + out * radius * way), 1.7, spikes, opacity);
    }
    scene.disc(at, 0.78 * radius, body, opacity);
}

/// A white disc, with a coloured quarter for each of its traits.
pub fn defender(scene: &mut Scene, at: Pos2, radius: f32, traits: Traits, is_alert: bool) {
    let (glow, opacity) =
        if is_alert { (colour(Trait::Mark), 0.35) } else { (Color32::WHITE, 0.1) };
    scene.disc(at, radius + 3.0, glow, opacity);
    scene.disc(at, radius, Color32::WHITE, 1.0);
    for (way, one) in around(4).zip(Trait::ALL).filter(|&(_, one)| traits.has(one)) {
        let reach = 0.74 * radius;
        scene.wedge(
            at + 0.1 * radius * way,
            way,
            reach * vec2(0.5, FRAC_1_SQRT_2),
            colour(one),
            1.0,
        );
    }
}

/// Rings a defender, and shows the candidates of its last search at some `progress` from 0 to 1.
pub fn search(scene: &mut Scene, defender: &Defender, progress: f64) {
    let from = in_scene(defender.at);
    around(20).for_each(|way| {
        scene.disc(from + (scaled(defender.radius) + 5.0) * way, 1.0, theme::ACCENT, 1.0)
    });
    let Some((search, _)) = defender.chase else { return };
    // Most of the change is in the first few generations, so those are given more of the time.
    let generation =
        (progress.clamp(0.0, 1.0).powi(2) * search.generations() as f64).round() as usize;
    let (candidates, best) = search.candidates(generation);
    scene.stroke([from, in_scene(best)], 0.5, theme::ACCENT, 0.6);
    let target = in_scene(search.target);
    for way in around(4) {
        scene.stroke([5.0, 11.0].map(|out| target + out * way), 0.9, theme::ACCENT, 1.0);
    }
    for at in candidates.into_iter().map(in_scene) {
        scene.disc(at, 3.0, palette::BACKDROP, 0.7);
        scene.disc(at, 2.2, theme::ACCENT, 1.0);
    }
    let text = format!("steering: generation {generation} of {}", search.generations());
    scene.label(
        TRAY.left_bottom() + vec2(6.0, -4.0),
        Align2::LEFT_BOTTOM,
        12.0,
        text,
        theme::ACCENT,
    );
}
