//! A round as shapes. The field's y runs up, and a scene's runs down.

use egui::{Align2, Color32, Pos2, Rect, Vec2, pos2, vec2};
use glam::DVec2;

use super::battle::Battle;
use super::event::Event;
use super::geometry::{along, relative};
use super::physics::{FULL_ENERGY, Field, Tank};
use crate::render::{Scene, palette, theme};
use crate::world::Look;

/// Each side's.
pub const COLOURS: [Color32; 2] = [theme::ACCENT, Color32::from_rgb(0xf5, 0x8a, 0x4b)];
/// The share of the field's longer side that the scoreboard above it takes.
const BOARD: f32 = 0.06;
/// The spacing of the lines on the floor.
const TILE: usize = 100;
/// How long a hit shows.
const FLASH_TURNS: u32 = 10;
/// How far a radar's sweep is drawn.
const SWEEP_REACH: f32 = 110.0;

/// What lingers on screen from the last turns.
pub struct Traces {
    /// Each radar's heading a turn ago.
    radars: [f64; 2],
    /// The turn, the place and the radius of each recent hit.
    flashes: Vec<(u32, DVec2, f32)>,
}

impl Traces {
    pub fn new(battle: &Battle) -> Self {
        Self { radars: battle.tanks.each_ref().map(|tank| tank.radar), flashes: Vec::new() }
    }

    pub fn before_turn(&mut self, battle: &Battle) {
        self.radars = Self::new(battle).radars;
    }

    pub fn after_turn(&mut self, battle: &Battle) {
        self.flashes.retain(|&(turn, ..)| turn + FLASH_TURNS > battle.turn);
        for tank in &battle.tanks {
            for event in &tank.events {
                let (heading, radius) = match *event {
                    Event::Shot { heading, power } => (-along(heading), 12.0 + 6.0 * power as f32),
                    Event::Ram { bearing, .. } | Event::Wall { bearing } => {
                        (along(tank.body + bearing), 8.0)
                    }
                    _ => continue,
                };
                self.flashes.push((battle.turn, tank.at + 17.0 * heading, radius));
            }
        }
    }
}

fn board_height(field: &Field) -> f32 {
    BOARD * field.size.max_element() as f32
}

pub fn size(field: &Field) -> Vec2 {
    vec2(field.size.x as f32, field.size.y as f32 + board_height(field))
}

fn in_scene(field: &Field, at: DVec2) -> Pos2 {
    pos2(at.x as f32, size(field).y - at.y as f32)
}

pub fn in_field(field: &Field, at: Pos2) -> DVec2 {
    DVec2::new(at.x.into(), (size(field).y - at.y).into())
}

fn axis(heading: f64) -> Vec2 {
    let unit = along(heading);
    vec2(unit.x as f32, -unit.y as f32)
}

pub fn draw(battle: &Battle, traces: &Traces, names: [&str; 2], look: Look) -> Scene {
    let (field, mut all) = (&battle.field, Scene::default());
    let (scene, floor) =
        (&mut all, Rect::from_min_max(pos2(0.0, board_height(field)), size(field).to_pos2()));
    scene.floor(floor, look.is_marked);
    for x in (0..floor.width() as usize).step_by(TILE).skip(1).map(|x| x as f32) {
        scene.stroke([pos2(x, floor.top()), pos2(x, floor.bottom())], 0.75, palette::GRID, 1.0);
    }
    for y in (0..floor.height() as usize).step_by(TILE).skip(1).map(|y| floor.bottom() - y as f32) {
        scene.stroke([pos2(0.0, y), pos2(floor.right(), y)], 0.75, palette::GRID, 1.0);
    }
    for side in (0..2).filter(|_| !battle.is_over()) {
        let tank = &battle.tanks[side];
        let (at, swept) = (in_scene(field, tank.at), relative(tank.radar - traces.radars[side]));
        let room = |share: f64| field.room(tank.at, along(tank.radar - share * swept), 0.0) as f32;
        let reach = [0.0, 0.5, 1.0].map(room).into_iter().fold(SWEEP_REACH, f32::min);
        if let (0, true, Some(Event::Scan(scan))) = (side, look.vision, tank.events.last()) {
            scene.stroke([at, in_scene(field, scan.at)], 0.75, COLOURS[side], 0.35);
        }
        let half_size = vec2(reach / 2.0, reach * (swept.abs() as f32 / 2.0).sin().max(0.01));
        scene.wedge(at, axis(tank.radar - swept / 2.0), half_size, COLOURS[side], 0.13);
    }
    for (tank, colour) in battle.tanks.iter().zip(COLOURS) {
        draw_tank(scene, in_scene(field, tank.at), tank, colour, floor);
    }
    for bullet in &battle.bullets {
        let (at, radius) = (in_scene(field, bullet.at), 2.0 + bullet.power as f32);
        scene.stroke([in_scene(field, bullet.from), at], 0.6 * radius, COLOURS[bullet.owner], 0.45);
        scene.disc(at, radius, COLOURS[bullet.owner].lerp_to_gamma(Color32::WHITE, 0.6), 1.0);
    }
    let since_end = if battle.is_over() { look.since_end } else { 0.0 };
    for &(turn, at, radius) in &traces.flashes {
        let age = (battle.turn - turn) as f32 / FLASH_TURNS as f32 + 3.0 * since_end;
        flash(scene, in_scene(field, at), radius, age);
    }
    for tank in battle.tanks.iter().filter(|tank| !tank.is_alive) {
        flash(scene, in_scene(field, tank.at), 60.0, since_end);
    }
    scoreboard(scene, battle, names);
    all
}

/// It grows and fades until its age is 1.
fn flash(scene: &mut Scene, at: Pos2, radius: f32, age: f32) {
    let (radius, left) = (radius * (0.6 + 0.4 * age.min(1.0)), (1.0 - age).max(0.0));
    scene.disc(at, radius, palette::RED, 0.4 * left);
    scene.disc(at, 0.55 * radius, palette::GOLD, 0.85 * left);
}

fn draw_tank(scene: &mut Scene, at: Pos2, tank: &Tank, colour: Color32, floor: Rect) {
    let colour =
        if tank.is_alive { colour } else { theme::MUTED.lerp_to_gamma(palette::FLOOR, 0.4) };
    let shade = |dark: f32| colour.lerp_to_gamma(palette::BACKDROP, dark);
    let [ahead, gun, radar] = [tank.body, tank.gun, tank.radar].map(axis);
    for side in [-13.5, 13.5] {
        scene.slab(at + side * ahead.rot90(), ahead, vec2(18.0, 4.5), 3.0, shade(0.68));
    }
    scene.slab(at, ahead, vec2(15.0, 11.0), 3.0, shade(0.38));
    scene.slab(at + 13.5 * ahead, ahead, vec2(1.5, 8.0), 1.0, colour);
    scene.stroke([at, at + 26.0 * gun], 2.4, colour, 1.0);
    scene.disc(at, 8.5, colour, 1.0);
    scene.slab(at + 2.5 * radar, radar, vec2(1.4, 5.5), 1.0, shade(0.8));
    if tank.is_alive {
        let above = if at.y - 40.0 < floor.top() { 32.0 } else { -32.0 };
        let centre = pos2(at.x.clamp(24.0, floor.right() - 24.0), at.y + above);
        let bar = Rect::from_center_size(centre, vec2(44.0, 5.0));
        let share = (tank.energy / FULL_ENERGY).min(1.0) as f32;
        scene.rectangle(bar, 1.0, theme::LINE);
        scene.rectangle(bar.with_max_x(bar.left() + share * bar.width()), 1.0, colour);
    }
}

fn scoreboard(scene: &mut Scene, battle: &Battle, names: [&str; 2]) {
    let (width, height) = (battle.field.size.x as f32, board_height(&battle.field));
    let at = |gap: f32| pos2(width / 2.0 + gap * height, 0.45 * height);
    scene.label(at(0.0), Align2::CENTER_CENTER, 0.5 * height, ":", theme::MUTED);
    let [ours, theirs] = battle.scores.map(|score| score.total());
    let [us, them] = names.map(|name| name.chars().take(24).collect::<String>());
    scene.label(
        at(-0.3),
        Align2::RIGHT_CENTER,
        0.5 * height,
        format!("{us}  {ours:.0}"),
        COLOURS[0],
    );
    scene.label(
        at(0.3),
        Align2::LEFT_CENTER,
        0.5 * height,
        format!("{theirs:.0}  {them}"),
        COLOURS[1],
    );
}

/// Where a person aims.
pub fn sight(scene: &mut Scene, field: &Field, target: DVec2) {
    let at = in_scene(field, target);
    for arm in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y] {
        scene.stroke([at + 5.0 * arm, at + 12.0 * arm], 0.9, COLOURS[0], 0.9);
    }
}
