//! Steps a second on one core, over whole games of the built-in champions: the bitboards against the
//! plain breadth-first baseline.

#[path = "../tests/plain/grid.rs"]
mod plain;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use snakepit::agent::Pilot;
use snakepit::grid::{Direction, Game};
use snakepit::run::Model;

const GAMES: u64 = 4;

fn steps(criterion: &mut Criterion) {
    for name in ["champion-neat", "champion-dqn"] {
        let Some(Model::Grid(pilot, board)) = Model::built_in(name) else { panic!("{name}") };
        let play = |seed, choose: &mut dyn FnMut(&Game) -> Direction| {
            let mut game = Game::new(board, pilot.variant(), seed);
            while !game.is_over() {
                game.step(choose(&game));
            }
            u64::from(game.steps())
        };
        let mut group = criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat).sample_size(10);
        let mut bench = |path: &str, game: &dyn Fn(u64) -> u64| {
            group.throughput(Throughput::Elements((0..GAMES).map(game).sum()));
            group
                .bench_function(path, |bencher| bencher.iter(|| (0..GAMES).map(game).sum::<u64>()));
        };
        bench("bitboards", &|seed| {
            let mut driver = pilot.driver();
            play(seed, &mut |game| driver.choose(game))
        });
        // It thinks with the same compiled network, so the ratio is of the searches.
        let Pilot::Neat(network) = &pilot else { continue };
        bench("baseline", &|seed| {
            let mut levels = Vec::new();
            play(seed, &mut |game| {
                let sums = network.think(
                    &snakepit::grid::Survey(plain::survey(game).try_into().unwrap()),
                    &mut levels,
                );
                Direction::ALL[(0..4).rev().max_by(|&a, &b| sums[a].total_cmp(&sums[b])).unwrap()]
            })
        });
    }
}

criterion_group!(benches, steps);
criterion_main!(benches);
