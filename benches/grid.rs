//! Steps a second on one core, over whole games of the built-in champions: the bitboards against the
//! plain breadth-first baseline.

#[path = "../tests/plain/grid.rs"]
mod plain;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use snakepit::grid::{Direction, Game, GridWorld, Player, Variant};
use snakepit::policy::Actor;
use snakepit::run::Model;

const GAMES: u64 = 4;

fn steps(criterion: &mut Criterion) {
    for name in ["champion-neat", "champion-dqn"] {
        let model = Model::built_in(name).unwrap();
        let (policy, GridWorld { board, variant }) =
            (model.agent(), *model.world().downcast().unwrap());
        let play = |seed, choose: &mut dyn FnMut(&Game) -> Direction| {
            let mut game = Game::new(board, variant, seed);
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
            let mut player = Player::new(&policy, variant).unwrap();
            play(seed, &mut |game| player.choose(game).unwrap())
        });
        // It thinks with the same compiled network, so the ratio is of the searches.
        if variant == Variant::Floats {
            bench("baseline", &|seed| {
                let mut actor = Actor::new(&policy, &variant.spec()).unwrap();
                play(seed, &mut |game| {
                    Direction::ALL[actor.choose(&plain::float_inputs(game)).unwrap()]
                })
            });
        }
    }
}

criterion_group!(benches, steps);
criterion_main!(benches);
