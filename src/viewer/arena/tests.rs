//! The panels, driven through egui_kittest, over a stage that is stepped by hand.

use std::sync::Arc;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::super::bulletin::{Bulletin, Training};
use super::super::pace::Speed;
use super::super::stage::Stage;
use super::*;
use crate::arena::{Brain, Genome, Physics, Rules};
use crate::run::Metrics;

type Bench<'a> = Harness<'a, (ArenaApp<'a>, Option<View>)>;

fn brain(byte: u8) -> Arc<Brain> {
    Arc::new(Brain::new(Genome([byte; Genome::LEN])))
}

/// A viewer of eight snakes, whose genomes are all 0s, all 1s and so on, and whose champion's is all 99s.
fn with_viewer(mode: Mode, test: impl FnOnce(&mut Bench, &mut Stage, &Link)) {
    let folder = tempfile::tempdir().unwrap();
    let physics = Physics::new(&Rules::default()).unwrap();
    let (setting, link) = (
        Setting { mode, name: "test".into(), rules: physics, folder: folder.path().into() },
        Link::new(|| ()),
    );
    let round = |generation| Metrics {
        generation,
        lives: 9,
        best: 31,
        mutation_rate: 0.25,
        wall: 1.0,
        ..Metrics::default()
    };
    let training = Training::of_history(&[round(41), round(42)], "abacus".into());
    link.post(Bulletin {
        specimens: (0..8).map(brain).map(Agent::Arena).collect(),
        champion: Some(Agent::Arena(brain(99))),
        training: Some(training),
    });
    let mut stage = Stage::new(&setting, &link, None);
    let show = |ui: &mut Ui, (app, world): &mut (ArenaApp, _)| *world = app.show(ui);
    let builder =
        Harness::builder().with_size(vec2(1280.0, 720.0)).with_context_setup(theme::install);
    test(
        &mut builder.build_ui_state(show, (ArenaApp::new(&setting, &link), None)),
        &mut stage,
        &link,
    );
}

fn press(bench: &mut Bench, key: Key) {
    bench.key_press(key);
    bench.run_steps(3);
}

fn click(bench: &mut Bench, pos: Pos2) {
    for pressed in [true, false] {
        bench.event(Event::PointerMoved(pos));
        bench.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
    }
    bench.run_steps(3);
}

fn world<'a>(bench: &'a Bench) -> &'a View {
    bench.state().1.as_ref().unwrap()
}

#[test]
fn the_toolbar_sets_the_pace() {
    with_viewer(Mode::Population, |bench, _, link| {
        for (button, paused, speed) in [
            ("Pause", true, 1.0),
            ("0.25×", true, 0.25),
            ("Resume", false, 0.25),
            ("Flat out", false, f64::INFINITY),
            ("Step", true, f64::INFINITY),
        ] {
            bench.get_by_label(button).click();
            bench.run_steps(3);
            assert_eq!(
                (link.controls().paused, link.controls().speed),
                (paused, Speed(speed)),
                "{button}"
            );
        }
        assert_eq!(link.controls().single_steps, 1);
    });
}

#[test]
fn the_statistics_show_the_run_and_give_their_room_back() {
    with_viewer(Mode::Population, |bench, _, _| {
        let with_statistics = world(bench).viewport;
        for figure in ["42", "0.25", "31", "abacus"] {
            assert!(
                !with_statistics.intersects(bench.get_by_label(figure).rect()),
                "{figure} covers the arena"
            );
        }
        press(bench, Key::D);
        assert!(bench.query_by_label("Generation").is_none());
        assert!(world(bench).viewport.height() > with_statistics.height());
        press(bench, Key::C);
        assert_eq!(world(bench).viewport, with_statistics);
    });
}

#[test]
fn a_clicked_snake_is_followed_and_can_be_saved() {
    with_viewer(Mode::Population, |bench, _, link| {
        let to_screen = world(bench).camera.transform(world(bench).viewport);
        click(
            bench,
            to_screen * Scene::place(link.snapshot().unwrap().arena.snakes[5].segments[0]),
        );
        bench.get_by_label("Snake 6");
        bench.get_by_label("Save this snake").click();
        bench.run_steps(3);
        bench.get_by_label_contains("Saved");
        let saved =
            std::fs::read_dir(&bench.state().0.setting.folder).unwrap().next().unwrap().unwrap();
        assert_eq!(std::fs::read(saved.path()).unwrap(), [5; Genome::LEN]);
    });
}

#[test]
fn space_shows_the_champion_alone_and_then_goes_back() {
    with_viewer(Mode::Population, |bench, stage, link| {
        let crowd = link.snapshot().unwrap().arena.clone();
        let mut toggle = || {
            press(bench, Key::Space);
            stage.cast(&link.controls());
            stage.publish();
            link.snapshot().unwrap().arena.clone()
        };
        assert_eq!(
            toggle().snakes.into_iter().map(|snake| snake.brain).collect::<Vec<_>>(),
            [brain(99)]
        );
        assert_eq!(toggle(), crowd);
    });
}

#[test]
fn a_new_champion_replaces_the_one_on_show() {
    with_viewer(Mode::Champion, |_, stage, link| {
        link.post(Bulletin { champion: Some(Agent::Arena(brain(7))), ..Bulletin::default() });
        stage.cast(&link.controls());
        stage.publish();
        assert_eq!(link.snapshot().unwrap().arena.snakes[0].brain, brain(7));
    });
}

#[test]
fn the_arrows_start_the_game_and_steer_only_the_player() {
    with_viewer(Mode::Play, |bench, stage, link| {
        assert!(link.controls().paused);
        for (key, sign) in [(Key::ArrowLeft, -1.0), (Key::ArrowRight, 1.0)] {
            bench.key_down(key);
            bench.run_steps(2);
            assert!(!link.controls().paused);
            let before = link.snapshot().unwrap();
            stage.play(1, &link.controls()).unwrap();
            stage.publish();
            let after = link.snapshot().unwrap();
            let turned = |slot: usize| {
                (after.arena.snakes[slot].heading.radians()
                    - before.arena.snakes[slot].heading.radians())
                .sin()
            };
            assert!(sign * turned(0) > 0.09 && turned(1) == 0.0);
            bench.key_up(key);
        }
    });
}

#[test]
fn the_help_lists_every_key_and_escape_closes_it() {
    with_viewer(Mode::Population, |bench, _, _| {
        press(bench, Key::H);
        keys::ARENA.iter().for_each(|(.., line)| _ = bench.get_by_label(line));
        press(bench, Key::Escape);
        assert!(bench.query_by_label("Faster").is_none());
    });
}

#[test]
fn a_small_window_drops_its_panels_for_the_arena() {
    with_viewer(Mode::Population, |bench, _, _| {
        for size in [vec2(0.0, 0.0), vec2(1.0, 1.0), vec2(640.0, 400.0)] {
            bench.set_size(size).run_steps(3);
        }
        assert!(
            bench.query_by_label("Generation").is_none()
                && bench.query_by_label("Health").is_none()
        );
        assert!(world(bench).viewport.area() > 0.6 * 640.0 * 400.0);
    });
}
