//! The renderer, pixel by pixel.

use std::sync::Arc;

use emath::{Pos2, Rect, pos2, vec2};
use snakepit::arena::{Arena, Brain, Genome, Heading, Physics, Point, Rules, Stepper};
use snakepit::gpu::adapters;
use snakepit::render::{Camera, Canvas, Picture, Scene, palette};

use crate::support::{Sandbox, has_adapter, original};

/// A blue snake that faces +x from (200, 150), and a nibble ahead of it and to its right.
fn still_life() -> (Stepper, Arena) {
    let rules = Rules { width: 400, height: 300, nibbles: 1, sight: 160.0, ..Rules::default() };
    let stepper = Stepper::new(Physics::new(&rules).unwrap());
    let mut genome = Genome::ZERO;
    genome.set_hue(171);
    let mut arena = Arena::new(stepper.physics(), 0, [Arc::new(Brain::new(genome))]);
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
        let (camera, scene) =
            (Camera::new(rules), Scene::new(rules, arena, with_vision.then_some((0, &vision))));
        Self {
            picture: Canvas::new(&adapters()[0], width, height)
                .unwrap()
                .paint(&camera, &scene)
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
    assert_eq!(painting.at(315.0, 200.0), palette::NIBBLE.to_array());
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
                    pos2(80.0, 150.0) + radius * emath::Vec2::angled((degrees as f32).to_radians())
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
    arena.replace(stepper.physics(), 0, Arc::new(Brain::new(Genome::ZERO)));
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
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(sandbox.read("snake.png"))).read_info().unwrap();
        let mut pixels = vec![0; 320 * 180 * 4];
        assert_eq!(
            reader.next_frame(&mut pixels).map(|frame| (frame.width, frame.height)).unwrap(),
            (320, 180)
        );
        assert!(pixels.as_chunks().0.contains(&palette::NIBBLE.to_array()));
    }
}
