//! The frame, driven through egui_kittest, over views that are ticked by hand.

use std::cmp::Ordering;
use std::path::Path;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Ui, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use parking_lot::Mutex;

use super::app::App;
use super::pace::Speed;
use super::shared::Shared;
use super::status::{Status, Training};
use super::views::Views;
use crate::arena::Genome;
use crate::backend::{Backend, BackendOptions};
use crate::learn::Census;
use crate::policy::Policy;
use crate::render::{Frame, theme};
use crate::run::{Metrics, Model, episode_seed, play};
use crate::world::Mode;

struct Viewer<'a> {
    harness: Harness<'a, (App<'a>, Option<Frame>)>,
    views: &'a Mutex<Views>,
    shared: &'a Shared,
    folder: &'a Path,
}

impl Viewer<'_> {
    fn press(&mut self, key: Key) {
        self.harness.key_press(key);
        self.harness.run_steps(3);
    }

    fn choose(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.harness.run_steps(3);
    }

    fn click(&mut self, pos: Pos2) {
        for pressed in [true, false] {
            self.harness.event(Event::PointerMoved(pos));
            let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
            self.harness.event(Event::PointerButton { pos, button, pressed, modifiers });
        }
        self.harness.run_steps(3);
    }

    fn shows(&self, label: &str) -> bool {
        self.harness.query_all_by_label(label).next().is_some()
    }

    fn frame(&self) -> &Frame {
        self.harness.state().1.as_ref().unwrap()
    }

    fn selected(&self) -> Option<Policy> {
        self.views.lock().view().selected()
    }

    fn tick(&self, ticks: u32) {
        (0..ticks).for_each(|_| _ = self.views.lock().tick().unwrap());
    }

    fn episodes_ended(&self) -> u64 {
        self.views.lock().episodes.total().summary().episodes
    }
}

fn genome(byte: u8) -> Policy {
    Genome([byte; Genome::LEN]).into()
}

/// A viewer whose champion is a built-in model. In the arena, the population's genomes are all 0s, all 1s and so on.
fn with_viewer(mode: Mode, name: &str, test: impl FnOnce(&mut Viewer)) {
    let (model, folder, shared) =
        (Model::built_in(name).unwrap(), tempfile::tempdir().unwrap(), Shared::new(|| ()));
    let species = if name == "champion-neat" { 7 } else { 0 };
    let round = |generation| Metrics {
        generation,
        lives: 9,
        best: 31.0,
        mean: 12.5,
        wins: 0.25,
        mutation_rate: 0.75,
        species,
        ..Metrics::default()
    };
    let mut training = Training::of_history(&[round(41), round(42)], "abacus".into());
    let census = Census {
        range: [0.0, 31.0],
        histogram: vec![8, 1],
        species: (1..=species as u32).map(|number| (number, 3)).collect(),
    };
    training.censuses = vec![(41, census.clone()), (42, census)];
    shared.post(Status {
        samples: (0..24)
            .map(|byte| if name == "champion" { genome(byte) } else { model.agent() })
            .collect(),
        species: (0..24).map(|sample| (species > 0).then_some(1 + sample % 2)).collect(),
        champion: Some(model.agent()),
        training: (mode == Mode::Population).then_some(training),
    });
    let views = Mutex::new(Views::new(model.world(), mode, &shared).unwrap());
    let app = App::new("test".into(), folder.path().into(), &views, &shared);
    let show = |ui: &mut Ui, (app, frame): &mut (App, _)| *frame = Some(app.show(ui));
    let builder =
        Harness::builder().with_size(vec2(1280.0, 720.0)).with_context_setup(theme::install);
    let harness = builder.build_ui_state(show, (app, None));
    test(&mut Viewer { harness, views: &views, shared: &shared, folder: folder.path() });
}

#[test]
fn the_toolbar_sets_the_pace() {
    with_viewer(Mode::Population, "champion", |viewer| {
        for (button, paused, speed) in [
            ("Pause", true, 1.0),
            ("0.25×", true, 0.25),
            ("Resume", false, 0.25),
            ("Flat out", false, f64::INFINITY),
            ("Step", true, f64::INFINITY),
        ] {
            viewer.choose(button);
            let controls = viewer.shared.controls();
            assert_eq!((controls.paused, controls.speed), (paused, Speed(speed)), "{button}");
        }
        assert_eq!(viewer.shared.controls().single_steps, 1);
    });
}

#[test]
fn the_statistics_show_the_run_and_give_their_room_back() {
    with_viewer(Mode::Population, "champion", |viewer| {
        let with_statistics = viewer.frame().viewport;
        for figure in ["42", "0.75", "31", "abacus"] {
            assert!(
                !with_statistics.intersects(viewer.harness.get_by_label(figure).rect()),
                "{figure} covers the world"
            );
        }
        viewer.press(Key::D);
        assert!(
            !viewer.shows("Generation")
                && viewer.frame().viewport.height() > with_statistics.height()
        );
        viewer.press(Key::C);
        assert_eq!(viewer.frame().viewport, with_statistics);
        for is_shown in [false, true] {
            viewer.press(Key::T);
            assert_eq!(viewer.shows("Generation"), is_shown);
        }
    });
}

#[test]
fn a_followed_snake_is_saved_and_a_click_on_nothing_lets_it_go() {
    with_viewer(Mode::Population, "champion", |viewer| {
        (0..5).for_each(|_| viewer.press(Key::F));
        assert!(viewer.shows("Snake 6"));
        viewer.choose("Save this policy");
        viewer.harness.get_by_label_contains("Saved");
        let saved = viewer.folder.read_dir().unwrap().next().unwrap().unwrap();
        assert_eq!(std::fs::read(saved.path()).unwrap(), [5; Genome::LEN]);

        // Eight newborns are near some of these places, and cannot be near all.
        let area = viewer.frame().viewport;
        let places =
            (1..16).flat_map(|x| (1..9).map(move |y| vec2(x as f32 / 16.0, y as f32 / 9.0)));
        let picks = places.map(|place| {
            viewer.click(area.lerp_inside(place));
            viewer.selected().is_some()
        });
        let picks: Vec<_> = picks.collect();
        assert!(picks.contains(&true) && picks.contains(&false));
    });
}

#[test]
fn space_shows_the_champion_alone_and_then_goes_back() {
    with_viewer(Mode::Population, "champion", |viewer| {
        viewer.press(Key::Space);
        assert_eq!(viewer.selected(), viewer.shared.status().champion);
        viewer.press(Key::Space);
        assert_eq!(viewer.selected(), Some(genome(0)));
    });
}

#[test]
fn a_new_champion_replaces_the_one_on_show() {
    with_viewer(Mode::Champion, "champion", |viewer| {
        viewer.shared.post(Status { champion: Some(genome(7)), ..Status::default() });
        viewer.views.lock().update(viewer.shared.status()).unwrap();
        assert_eq!(viewer.selected(), Some(genome(7)));
    });
}

#[test]
fn the_help_lists_the_keys_of_the_mode_and_escape_closes_it() {
    let training = [
        "Pause or resume, and the training too",
        "Show the champion alone",
        "Save the run and quit",
    ];
    for (mode, first) in
        [(Mode::Population, "P"), (Mode::Champion, "P"), (Mode::Play, "Left, Right")]
    {
        with_viewer(mode, "champion", |viewer| {
            viewer.press(Key::H);
            assert!(training.iter().all(|line| viewer.shows(line) == (mode == Mode::Population)));
            assert_eq!(viewer.shows("Steer"), mode == Mode::Play);
            let top = |label| viewer.harness.get_by_label(label).rect().top();
            assert!(top(first) - top("CONTROLS") < 30.0 && top(first) < top("T"));
            viewer.press(Key::Escape);
            assert!(!viewer.shows("Slower, faster") && !viewer.shared.controls().closing);
        });
    }
}

#[test]
fn in_every_play_space_starts_p_pauses_and_escape_leaves() {
    for model in ["champion", "champion-neat", "champion-tank", "champion-virus"] {
        with_viewer(Mode::Play, model, |viewer| {
            for (key, is_paused) in
                [(Key::Space, false), (Key::P, true), (Key::P, false), (Key::Space, true)]
            {
                viewer.press(key);
                viewer.tick(1);
                assert_eq!(
                    (viewer.shared.controls().paused, viewer.views.lock().is_solo()),
                    (is_paused, false),
                    "{model}"
                );
            }
            viewer.press(Key::Escape);
            assert!(viewer.shared.controls().closing);
        });
    }
}

#[test]
fn a_game_against_a_champion_shows_both_scores_and_who_won() {
    for model in ["champion", "champion-neat"] {
        with_viewer(Mode::Play, model, |viewer| {
            while viewer.episodes_ended() == 0 {
                viewer.tick(1);
            }
            viewer.harness.run_steps(3);
            let mut views = viewer.views.lock();
            let (scores, prompt) =
                (views.view().scores().unwrap(), views.view().prompt(true).unwrap());
            let winner = match scores.ours.total_cmp(&scores.theirs) {
                Ordering::Less => "The model wins",
                Ordering::Equal => "It is a tie",
                Ordering::Greater => "You win",
            };
            assert!(
                prompt.contains(winner) && scores.ours == views.episodes.total().summary().mean,
                "{prompt}"
            );
            viewer.harness.get_by_label_contains(&format!(
                "The model: {}",
                views.world().spec().amount(scores.theirs)
            ));
        });
    }
}

#[test]
fn a_replay_is_the_episode_that_an_evaluation_plays_again_and_again() {
    for name in ["champion", "champion-dqn", "champion-tank"] {
        let model = Model::built_in(name).unwrap();
        let mut backend =
            Backend::for_world(&model.world(), &BackendOptions::default(), Default::default())
                .unwrap();
        let expected = play(&mut backend, &[model.agent()], 3, 7, |_| ()).unwrap()[2];
        with_viewer(Mode::Champion, name, |viewer| {
            viewer.views.lock().replay(episode_seed(&model.world().spec(), 7, 2)).unwrap();
            for _ in 0..2 {
                viewer.tick(expected.ticks + 10);
                (0..2).for_each(|_| viewer.views.lock().view().pass_time(5.0).unwrap());
            }
            let seen = viewer.views.lock().episodes.total().summary();
            assert_eq!(
                (seen.episodes, seen.mean, seen.mean_ticks),
                (2, expected.result, expected.ticks.into()),
                "{name}"
            );
        });
    }
}

#[test]
fn a_small_window_drops_its_panels_for_the_world() {
    with_viewer(Mode::Population, "champion", |viewer| {
        for size in [vec2(0.0, 0.0), vec2(1.0, 1.0), vec2(640.0, 400.0)] {
            viewer.harness.set_size(size).run_steps(3);
        }
        assert!(!viewer.shows("Generation") && !viewer.shows("Health"));
        assert!(viewer.frame().viewport.area() > 0.6 * 640.0 * 400.0);
    });
}

#[test]
fn the_model_takes_the_controls_and_gives_them_back_and_space_plays_again() {
    with_viewer(Mode::Play, "champion-neat", |viewer| {
        [Key::M, Key::Space].into_iter().for_each(|key| viewer.press(key));
        viewer.tick(60);
        assert!(viewer.episodes_ended() == 0 && !viewer.shared.controls().paused);
        viewer.press(Key::M);
        viewer.tick(60);
        let prompt = || {
            let mut views = viewer.views.lock();
            views.view().pass_time(10.0).unwrap();
            views.view().prompt(false)
        };
        assert!(
            prompt().unwrap().ends_with("Press Space to play again"),
            "nobody steered, and the game waits"
        );
        viewer.harness.key_press(Key::Space);
        viewer.harness.step();
        assert_eq!(prompt(), None);
        [Key::H, Key::Escape].into_iter().for_each(|key| viewer.press(key));
        assert!(!viewer.shared.controls().closing, "that only closed the help");
        viewer.press(Key::Escape);
        assert!(viewer.shared.controls().closing);
    });
}

#[test]
fn a_win_stays_on_show_and_then_the_game_starts_again() {
    with_viewer(Mode::Champion, "champion-dqn", |viewer| {
        let prompt_after = |seconds| {
            let mut views = viewer.views.lock();
            views.view().pass_time(seconds).unwrap();
            views.view().prompt(false)
        };
        assert!((0..50).any(|_| {
            viewer.tick(20_000);
            prompt_after(1.0).is_some_and(|prompt| prompt.starts_with("Won"))
        }));
        assert!(prompt_after(2.0).is_some() && prompt_after(2.0).is_none());
    });
}

#[test]
fn the_wall_has_its_figures_and_a_log_to_which_a_pause_adds() {
    with_viewer(Mode::Population, "champion-neat", |viewer| {
        assert!(["42", "31", "12.5", "25%", "Most apples"].iter().all(|label| viewer.shows(label)));
        assert!(
            viewer.shows("GENOMES BY GENERATION: 7 SPECIES")
                && viewer.shows("MEMBERS BY FITNESS, IN GENERATION 42")
        );
        assert!(viewer.harness.query_by_label_contains("COLOUR IS ITS SPECIES").is_some());
        assert_eq!(viewer.views.lock().view().results().len(), 24);
        viewer.press(Key::A);
        viewer.harness.get_by_label("Copy").click();
        viewer.harness.step();
        let commands = &viewer.harness.output().platform_output.commands;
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
fn a_clicked_game_is_shown_alone_and_its_policy_is_saved_and_loaded() {
    with_viewer(Mode::Population, "champion-neat", |viewer| {
        viewer.tick(300);
        let results = || viewer.views.lock().view().results();
        let (on_the_wall, Frame { camera, viewport, .. }) = (results()[0], viewer.frame());
        viewer.click(camera.transform(*viewport) * Pos2::new(400.0, 300.0));
        assert_eq!(viewer.views.lock().view().results(), [on_the_wall]);
        viewer.press(Key::S);
        let saved = viewer.folder.read_dir().unwrap().next().unwrap().unwrap().file_name();
        for (name, is_ours) in [("champion-dqn", false), (saved.to_str().unwrap(), true)] {
            ["Load a model", name].into_iter().for_each(|label| viewer.choose(label));
            assert_eq!(viewer.selected() == viewer.shared.status().champion, is_ours);
        }
    });
}
