//! The grid's frames, driven through egui_kittest.

use egui::{Event, Key, Modifiers, PointerButton, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::super::bulletin::Training;
use super::*;
use crate::grid::{Cell, Direction};
use crate::render::Scene;
use crate::run::Metrics;

type Bench<'a> = Harness<'a, (GridApp<'a>, Option<View>)>;

fn with_viewer(mode: Mode, name: &str, test: impl FnOnce(&mut Bench, &Link)) {
    let Some(Model::Grid(pilot, board)) = Model::built_in(name) else { panic!("{name}") };
    let (folder, agent) = (tempfile::tempdir().unwrap(), Agent::Grid(pilot));
    let (setting, link) = (
        Setting { mode, name: "test".into(), rules: board, folder: folder.path().into() },
        Link::new(|| ()),
    );
    let round = |generation| Metrics {
        generation,
        lives: 9,
        best: 31,
        mean: 12.5,
        wins: 0.25,
        species: 7,
        ..Metrics::default()
    };
    let training = (mode == Mode::Population)
        .then(|| Training::of_history(&[round(41), round(42)], "cpu".into()));
    link.post(Bulletin {
        specimens: training.iter().flat_map(|_| vec![agent.clone(); 24]).collect(),
        champion: Some(agent),
        training,
    });
    let show = |ui: &mut Ui, (app, view): &mut (GridApp, _)| *view = app.show(ui);
    // At 1×, each frame is one move.
    let builder = Harness::builder()
        .with_size(vec2(1280.0, 720.0))
        .with_step_dt(0.1001)
        .with_context_setup(theme::install);
    test(&mut builder.build_ui_state(show, (GridApp::new(&setting, &link), None)), &link);
}

fn press(bench: &mut Bench, key: Key) {
    bench.key_press(key);
    bench.step();
}

fn alone<'a>(bench: &'a Bench) -> &'a Table {
    bench.state().0.alone.as_ref().unwrap()
}

#[test]
fn a_reversal_is_ignored_and_two_quick_turns_are_both_taken() {
    with_viewer(Mode::Play, "champion-neat", |bench, _| {
        [Key::ArrowLeft, Key::ArrowRight, Key::W, Key::ArrowLeft]
            .into_iter()
            .for_each(|key| press(bench, key));
        assert_eq!(alone(bench).game.steps(), 0, "it waits for Space");
        press(bench, Key::Space);
        while alone(bench).game.steps() < 3 {
            bench.step();
        }
        assert_eq!(
            (alone(bench).game.head(), alone(bench).game.heading()),
            (Cell { x: 8, y: 6 }, Direction::Left)
        );
    });
}

#[test]
fn the_model_takes_the_snake_and_gives_it_back_and_space_plays_again() {
    with_viewer(Mode::Play, "champion-neat", |bench, link| {
        [Key::M, Key::Space].into_iter().for_each(|key| press(bench, key));
        bench.run_steps(60);
        assert!(!alone(bench).game.is_over());
        press(bench, Key::M);
        bench.run_steps(60);
        assert!(alone(bench).game.is_over(), "nobody steered, and the game waits");
        press(bench, Key::Space);
        bench.step();
        assert!(alone(bench).game.steps() < 4 && !link.controls().paused);
        [Key::H, Key::Escape].into_iter().for_each(|key| press(bench, key));
        assert!(!link.controls().closing, "that only closed the help");
        press(bench, Key::Escape);
        assert!(link.controls().closing);
    });
}

#[test]
fn a_full_board_stays_on_show_and_then_the_game_starts_again() {
    with_viewer(Mode::Champion, "champion-dqn", |bench, link| {
        link.obey(Action::SetSpeed(Speed::FLAT_OUT));
        assert!((0..500).any(|_| {
            bench.step();
            alone(bench).game.is_won()
        }));
        link.obey(Action::SetSpeed(Speed(1.0)));
        bench.run_steps(30);
        assert!(bench.state().0.prompt().unwrap().starts_with("A full board"));
        bench.run_steps(15);
        assert!(alone(bench).game.steps() < 20);
    });
}

#[test]
fn the_wall_has_its_figures_and_a_log_to_which_a_pause_adds() {
    with_viewer(Mode::Population, "champion-neat", |bench, _| {
        ["42", "31", "12.5", "25%", "species"]
            .into_iter()
            .for_each(|label| _ = bench.get_by_label(label));
        assert_eq!(bench.state().0.tables().len(), 24);
        bench.run_steps(2);
        press(bench, Key::A);
        bench.get_by_label("Copy").click();
        bench.step();
        let commands = &bench.output().platform_output.commands;
        let [egui::OutputCommand::CopyText(text)] = &commands[..] else { panic!("{commands:?}") };
        assert!(
            text.starts_with("gen 41  best 31")
                && text.contains("paused at gen 42")
                && text.contains("7 species"),
            "{text}"
        );
    });
}

#[test]
fn a_clicked_game_is_shown_alone_and_its_snake_is_saved_and_loaded() {
    with_viewer(Mode::Population, "champion-neat", |bench, link| {
        press(bench, Key::A);
        let view = bench.state().1.as_ref().unwrap();
        let pos = view.camera.transform(view.viewport)
            * (Scene::extent(bench.state().0.setting.rules) / 2.0).to_pos2();
        bench.event(Event::PointerMoved(pos));
        for pressed in [true, false] {
            bench.event(Event::PointerButton {
                pos,
                button: PointerButton::Primary,
                pressed,
                modifiers: Modifiers::NONE,
            });
        }
        bench.run_steps(2);
        assert_eq!(alone(bench).game, bench.state().0.wall[0].game);

        press(bench, Key::S);
        let saved =
            bench.state().0.setting.folder.read_dir().unwrap().next().unwrap().unwrap().file_name();
        for (name, is_ours) in [("champion-dqn", false), (saved.to_str().unwrap(), true)] {
            for label in ["Load a model", name] {
                bench.get_by_label(label).click();
                bench.run_steps(3);
            }
            assert_eq!(
                Some(Agent::Grid(alone(bench).driver.pilot().clone())) == link.bulletin().champion,
                is_ours
            );
        }
    });
}
