//! The renderer, pixel by pixel.

use std::sync::Arc;

use egui::{Pos2, Rect, Vec2, pos2, vec2};
use snakepit::arena::{
    self, Arena, Genome, Heading, PackedNetwork, Physics, Point, Rules, Stepper,
};
use snakepit::gpu::adapters;
use snakepit::render::{Camera, Canvas, Picture, palette};

use crate::support::{Sandbox, has_adapter, original};

/// A blue snake that faces +x from (200, 150), and a nibble ahead of it and to its right.
fn still_life() -> (Stepper, Arena) {
    let rules = Rules { width: 400, height: 300, nibbles: 1, sight: 160.0, ..Rules::default() };
    let stepper = Stepper::new(Physics::new(&rules).unwrap());
    let mut genome = Genome::ZERO;
    genome.set_hue(171);
    let mut arena = Arena::new(stepper.physics(), 0, [Arc::new(PackedNetwork::new(genome))]);
    arena.snakes[0].heading = Heading::default();
    arena.snakes[0].segments =
        [200.0, 160.0, 120.0, 80.0].map(|x| Point::from_pixels([x, 150.0])).into();
    arena.nibbles[0].position = Point::from_pixels([311.0, 196.0]);
    (stepper, arena)
}

struct Painting {
    picture: Picture,
    camera: Camera,
}

impl Painting {
    fn new(
        stepper: &mut Stepper,
        arena: &Arena,
        with_vision: bool,
        [width, height]: [u32; 2],
    ) -> Self {
        let vision = stepper.sense(arena).unwrap()[0];
        let rules = stepper.physics().rules();
        let (camera, scene) = (
            Camera::new(rules.size()),
            arena::scene(rules, arena, with_vision.then_some((0, &vision))),
        );
        Self {
            picture: Canvas::new(&adapters()[0], width, height)
                .unwrap()
                .paint(camera, scene)
                .unwrap(),
            camera,
        }
    }

    /// The colour at a place in the world.
    fn at(&self, x: f32, y: f32) -> [u8; 4] {
        let Picture { width, height, pixels } = &self.picture;
        let pixel = self
            .camera
            .transform(Rect::from_min_size(Pos2::ZERO, vec2(*width as f32, *height as f32)))
            * pos2(x, y);
        pixels[pixel.y as usize * *width as usize + pixel.x as usize]
    }
}

#[test]
fn a_snake_has_its_hue_a_paler_tail_and_eyes_and_a_nibble_is_red() {
    if !has_adapter() {
        return;
    }
    let (mut stepper, arena) = still_life();
    let painting = Painting::new(&mut stepper, &arena, false, [800, 600]);
    let body = [190.0, 160.0, 120.0, 80.0].map(|x| painting.at(x, 150.0));
    assert!(
        body.iter()
            .all(|&[red, green, blue, _]| blue > 220 && red < 200 && red.abs_diff(green) < 8),
        "{body:?}"
    );
    assert!(body.is_sorted_by(|nearer, further| nearer[0] + 20 < further[0]), "{body:?}");
    for y in [140.8, 159.2] {
        assert_eq!(
            (painting.at(203.0, y), painting.at(210.0, y)),
            ([255; 4], palette::BACKDROP.to_array())
        );
    }
    assert_eq!(painting.at(315.0, 200.0), palette::RED.to_array());
    assert_eq!(painting.at(300.0, 60.0), palette::FLOOR.to_array());
}

#[test]
fn circles_are_round_and_smooth_whatever_the_pictures_shape() {
    if !has_adapter() {
        return;
    }
    let (mut stepper, arena) = still_life();
    for size in [[801, 300], [333, 900]] {
        let painting = Painting::new(&mut stepper, &arena, false, size);
        let (tail, floor) = (painting.at(80.0, 150.0), palette::FLOOR.to_array());
        let ring = |radius: f32| {
            (90..270)
                .map(|degrees| {
                    pos2(80.0, 150.0) + radius * Vec2::angled((degrees as f32).to_radians())
                })
                .map(|at| painting.at(at.x, at.y))
                .collect::<Vec<_>>()
        };
        assert!(
            ring(18.0).iter().all(|&colour| colour == tail)
                && ring(22.0).iter().all(|&colour| colour == floor)
        );
        assert!(
            ring(20.0).iter().filter(|&&colour| colour != tail && colour != floor).count() > 120
        );
        assert_eq!(painting.picture.pixels[0], palette::BACKDROP.to_array());
    }
}

#[test]
fn a_sector_takes_the_colour_of_what_it_sees() {
    if !has_adapter() {
        return;
    }
    let (mut stepper, arena) = still_life();
    let painting = Painting::new(&mut stepper, &arena, true, [800, 600]);
    let ([red, _, blue, _], [wall_red, _, wall_blue, _]) =
        (painting.at(255.0, 173.0), painting.at(208.0, 90.0));
    assert!(red > blue + 20 && wall_blue > wall_red + 30);
    assert_eq!(
        painting.at(140.0, 90.0),
        palette::FLOOR.to_array(),
        "a snake cannot see behind itself"
    );
}

#[test]
fn a_replaced_snake_fades_away() {
    if !has_adapter() {
        return;
    }
    let (mut stepper, mut arena) = still_life();
    arena.replace(stepper.physics(), 0, Arc::new(PackedNetwork::new(Genome::ZERO)));
    arena.snakes[0].segments = vec![Point::from_pixels([40.0, 40.0])];
    let blues = [0, 150, 300].map(|tick| {
        arena.tick = tick;
        Painting::new(&mut stepper, &arena, false, [400, 300]).at(160.0, 150.0)[2]
    });
    assert!(
        blues[0] < 200
            && blues[0] > blues[1]
            && blues[1] > blues[2]
            && blues[2] == palette::FLOOR.b(),
        "{blues:?}"
    );
}

#[test]
fn render_writes_a_png_of_the_arenas_shape() {
    let sandbox = Sandbox::new();
    std::fs::copy(original("expert.dna"), sandbox.path("expert.dna")).unwrap();
    sandbox.refuses("render expert.dna -o expert.dna", &[".png"]);
    if has_adapter() {
        sandbox.ok("render expert.dna -o snake.png --size 320 --vision");
        let pixels = pixels_of_png(sandbox.read("snake.png"));
        assert!(pixels.len() == 320 * 180 && pixels.contains(&palette::RED.to_array()));
    }
}

/// A GIF's frames as they are shown, and its length in seconds.
fn watch(bytes: &[u8]) -> (Vec<Vec<[u8; 4]>>, f64) {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(bytes).unwrap();
    let (mut frames, mut hundredths) = (Vec::<Vec<_>>::new(), 0);
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let mut pixels: Vec<[u8; 4]> = frame.buffer.as_chunks().0.into();
        for (pixel, &under) in pixels.iter_mut().zip(frames.last().into_iter().flatten()) {
            *pixel = if pixel[3] == 0 { under } else { *pixel };
        }
        hundredths += frame.delay;
        frames.push(pixels);
    }
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    (frames, f64::from(hundredths) / 100.0)
}

fn pixels_of_png(bytes: Vec<u8>) -> Vec<[u8; 4]> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    pixels.as_chunks().0.into()
}

#[test]
fn a_gif_loops_in_real_time_and_its_last_frame_is_that_ticks_picture() {
    if !has_adapter() {
        return;
    }
    let sandbox = Sandbox::new();
    for (model, last_tick) in [("champion", 345), ("champion-neat", 119), ("champion-dqn", 119)] {
        let render = format!("render {model} --size 300 --vision --network");
        let printed = sandbox.ok(&format!("{render} -o film.gif --tick 100 --seconds 2"));
        assert!(printed.stdout.contains(&format!("tick {last_tick}")), "{}", printed.stdout);
        sandbox.ok(&format!("{render} -o last.png --tick {last_tick}"));
        let (frames, seconds) = watch(&sandbox.read("film.gif"));
        let exact = pixels_of_png(sandbox.read("last.png"));
        let wrong = |frame: &[[u8; 4]]| {
            let is_wrong = |(a, b): &(&[u8; 4], &[u8; 4])| (0..4).any(|c| a[c].abs_diff(b[c]) > 40);
            frame.iter().zip(&exact).filter(is_wrong).count() as f64 / exact.len() as f64
        };
        let (first, last) = (&frames[0], &frames[frames.len() - 1]);
        assert_eq!((seconds, last.len()), (2.0, exact.len()));
        assert!(
            wrong(last) < 0.005 && wrong(first) > 0.005,
            "{} and {}",
            wrong(last),
            wrong(first)
        );
        assert!(last.contains(&palette::FLOOR.to_array()));
    }
}

#[test]
fn a_life_shorter_than_the_film_is_shown_whole() {
    if has_adapter() {
        let sandbox = Sandbox::new();
        sandbox.write("straight.dna", Genome::ZERO.0);
        let printed = sandbox.ok("render straight.dna -o film.gif --size 64");
        assert!(printed.stdout.contains("in which it hit a wall"));
        assert!((1.5..6.0).contains(&watch(&sandbox.read("film.gif")).1));
    }
}

#[test]
fn a_picture_past_the_limits_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.refuses("render champion -o a.png --size 9000", &["size", "16 to 8192"]);
    sandbox.refuses("render champion -o a.gif --size 4000", &["size", "16 to 2048"]);
    sandbox.refuses("render champion -o a.gif --seconds 600", &["seconds", "0.1 to 60"]);
    sandbox.refuses("render champion -o a.gif --speed nan", &["speed", "0.1 to 100"]);
    sandbox.refuses("render champion -o a.png --seconds 3", &["--seconds", ".gif"]);
    sandbox.refuses("render champion -o nowhere/a.gif", &["cannot write", "a.gif"]);
    sandbox.refuses("export champion -o tiny.toml", &[".onnx"]);
    sandbox.refuses("export champion -o nowhere/a.onnx", &["cannot write", "a.onnx"]);
}
