//! The real window, driven with keys and the mouse.

use std::time::Duration;

use crate::desktop::Desktop;
use crate::support::{Printed, Sandbox, original, wait_until};

/// Parts of the window at its first size.
const ARENA: [u16; 4] = [20, 44, 940, 466];
const SIDE_PANEL: [u16; 4] = [990, 50, 280, 480];
const STATISTICS: [u16; 4] = [10, 560, 960, 150];

fn with_expert() -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::copy(original("expert.dna"), sandbox.path("expert.dna")).unwrap();
    sandbox
}

fn rounds(sandbox: &Sandbox, run: &str) -> usize {
    sandbox.read(&format!("{run}/metrics.csv")).iter().filter(|&&byte| byte == b'\n').count() - 1
}

#[test]
fn the_keys_and_the_mouse_work() {
    let (Some(desktop), sandbox) = (Desktop::start(), with_expert()) else { return };
    let window = desktop.open(&sandbox, "view expert.dna");
    window.input("key a");
    window.wait_for_title("paused");
    window.assert_changes(ARENA, "key n");
    window.assert_changes(STATISTICS, "key d");
    window.assert_changes(STATISTICS, "key c");

    // A click beside the arena lets go of the snake, and one on its eye picks it again.
    let followed = window.settled(SIDE_PANEL);
    window.assert_changes(SIDE_PANEL, "mousemove 5 280 click 1");
    let eye = window
        .settled(ARENA)
        .iter()
        .position(|pixel| pixel.iter().all(|&channel| channel > 215))
        .unwrap() as u32;
    let [left, top, width, _] = ARENA.map(u32::from);
    window.input(&format!("mousemove {} {} click 1", left + eye % width, top + eye / width));
    wait_until("the snake is followed again", || window.pixels(SIDE_PANEL) == followed);

    let whole = window.settled(ARENA);
    window.assert_changes(ARENA, "click --repeat 5 4");
    window.assert_changes(ARENA, "mousemove 500 280 mousedown 1 mousemove 480 270 sleep 0.3 mousemove 400 200 sleep 0.3 mouseup 1");
    window.input("key 0");
    wait_until("the whole arena is back", || window.pixels(ARENA) == whole);

    // The help comes last: on a slow machine it may still be fading when the picture seems to stand still.
    window.assert_changes(ARENA, "key h");
    window.assert_changes(ARENA, "key Escape");

    window.input("key s");
    let expert = sandbox.read("expert.dna");
    let saved = format!("snake-{:08x}.dna", crc32fast::hash(&expert));
    wait_until("the snake is saved", || sandbox.path(&saved).exists());
    assert_eq!(sandbox.read(&saved), expert);

    window.assert_changes(ARENA, "key b minus");
    window.wait_for_title("0.5");
    window.close();
}

#[test]
fn a_paused_viewer_sleeps() {
    let (Some(desktop), sandbox) = (Desktop::start(), Sandbox::new()) else { return };
    let window = desktop.open(&sandbox, "view --config tiny.toml --steps 1T");
    window.input("key a");
    window.wait_for_title("paused");
    // Each thread's state, and how often it has been scheduled.
    let activity = || {
        let threads = std::fs::read_dir(format!("/proc/{}/task", window.process.id())).unwrap();
        let statuses = threads
            .map(|thread| std::fs::read_to_string(thread.unwrap().path().join("status")).unwrap());
        statuses
            .map(|status| {
                status
                    .lines()
                    .filter(|line| line.contains("ctxt_switches") || line.starts_with("State"))
                    .collect::<String>()
            })
            .collect::<Vec<_>>()
    };
    wait_until("no thread wakes for a second", || {
        let before = activity();
        std::thread::sleep(Duration::from_secs(1));
        before == activity() && !before.concat().contains("running")
    });
    window.close();
}

#[test]
fn a_watched_run_survives_any_window_and_has_the_bytes_of_an_unwatched_one() {
    let Some(desktop) = Desktop::start() else { return };
    for algorithm in ["ga --population 100", "classic --population 16", "neat --population 40"] {
        let sandbox = Sandbox::new();
        let window = desktop.open(
            &sandbox,
            &format!(
                "view {} --steps 1T --out watched --json",
                crate::support::tiny(&format!("--algorithm {algorithm}"))
            ),
        );
        window.input("key space");
        window.wait_for_title("champion alone");
        window.input("key space a n n b plus plus plus plus");
        window.wait_for_title("Flat out)");
        for [width, height] in [[1, 1], [40, 30], [20_000, 50], [1000, 600]] {
            window.resize(width, height);
            std::thread::sleep(Duration::from_millis(150));
        }
        window.send("windowunmap --sync");
        let when_hidden = rounds(&sandbox, "watched");
        wait_until("training goes on while the window is hidden", || {
            rounds(&sandbox, "watched") > when_hidden
        });
        window.send("windowmap --sync");

        let generations = window.close().json()["generations"].to_string();
        assert_eq!(
            sandbox.fingerprint("watched").1.last().unwrap()[0],
            generations,
            "closing saves the run"
        );
        sandbox.ok("train --config watched/config.toml --out unwatched");
        assert_eq!(sandbox.fingerprint("watched"), sandbox.fingerprint("unwatched"));
    }
}

#[test]
fn a_run_in_another_process_is_followed() {
    let (Some(desktop), sandbox) = (Desktop::start(), Sandbox::new()) else { return };
    sandbox.ok("train --config tiny.toml --population 4000 --time 1ms --out run");
    let window = desktop.open(&sandbox, "view run");
    let mut budgets = (0..).map(|round| round * 400_000 + 1);
    for _ in 0..2 {
        let mut champions = budgets.by_ref().map(|steps| {
            sandbox.ok(&format!("train --resume run --steps {steps}"));
            format!("run/snake-{:08x}.dna", crc32fast::hash(&sandbox.read("run/champion.dna")))
        });
        let saved = champions.find(|name| !sandbox.path(name).exists()).unwrap();
        wait_until("the newest champion is on show", || {
            window.input("key s sleep 0.2");
            sandbox.path(&saved).exists()
        });
    }
    window.close();
}

#[test]
fn a_game_starts_at_an_arrow_and_stops_at_a_death() {
    let (Some(desktop), sandbox) = (Desktop::start(), with_expert()) else { return };
    let window = desktop.open(&sandbox, "play expert.dna");
    window.wait_for_title("paused");
    window.input("key Left");
    window.wait_for_title("0.5");
    window.wait_for_title("paused");
    window.input("key q");
    assert_eq!(window.process.wait().code, Some(0));
}

#[test]
fn the_grid_is_played_from_space_to_escape() {
    let (Some(desktop), sandbox) = (Desktop::start(), Sandbox::new()) else { return };
    let window = desktop.open(&sandbox, "play --world grid");
    window.wait_for_title("paused");
    window.assert_changes(ARENA, "key w space");
    window.input("key Escape");
    assert_eq!(window.process.wait().code, Some(0));
}

#[test]
fn the_virus_game_is_won_with_clicks() {
    const TRAY: [u16; 4] = [370, 88, 240, 408];
    const VIRUS: [u8; 3] = [0xa0, 0x6c, 0xf8];
    const CELL: [u8; 3] = [0xf4, 0x9a, 0xc1];
    const WINNING_CARD: [u8; 3] = [0x5e, 0xd6, 0xc0];
    /// A place in each disc of a colour.
    fn find(pixels: &[[u8; 3]], colour: [u8; 3]) -> Vec<[usize; 2]> {
        let (width, mut places) = (usize::from(TRAY[2]), Vec::<[usize; 2]>::new());
        for corner in 0..pixels.len() - 5 * width {
            let at = [corner % width + 2, corner / width + 2];
            let is_apart =
                |other: &[usize; 2]| (0..2).any(|axis| other[axis].abs_diff(at[axis]) > 19);
            if (0..5).all(|row| pixels[corner + row * width..][..5] == [colour; 5])
                && places.iter().all(is_apart)
            {
                places.push(at);
            }
        }
        places
    }

    let (Some(desktop), sandbox) = (Desktop::start(), Sandbox::new()) else { return };
    let window =
        desktop.open(&sandbox, "play --world virus --set virus.defenders=2 --set virus.speed=0");
    let click = |[x, y]: [usize; 2]| {
        window.input(&format!(
            "mousemove {} {} click 1",
            x + usize::from(TRAY[0]),
            y + usize::from(TRAY[1])
        ));
    };
    click([120, 310]);
    wait_until("the game starts", || window.pixels(TRAY).contains(&CELL));
    for _ in 0..20 {
        let pixels = window.settled(TRAY);
        if pixels.contains(&WINNING_CARD) {
            window.close();
            return;
        }
        for (virus, cell) in find(&pixels, VIRUS).into_iter().zip(find(&pixels, CELL)) {
            click(virus);
            click(cell);
        }
    }
    panic!("the game was not won");
}

#[test]
fn with_no_display_the_viewer_points_to_render() {
    let sandbox = with_expert();
    for arguments in ["view", "view expert.dna", "view champion-dqn", "play"] {
        let output =
            sandbox.command(arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output();
        Printed::from(output.unwrap()).assert_refusal(&["needs a display", "snakepit render"]);
    }
    assert!(!sandbox.path("runs").exists());
    sandbox.refuses("play expert.dna --world grid", &["(grid)", "48 inputs"]);
    sandbox.refuses("view missing.dna", &["missing.dna"]);
    sandbox.refuses("view expert.dna --steps 1M", &["--steps"]);
    sandbox.refuses("view expert.dna --backend gpu", &["--backend"]);
}
