//! The grid's inputs and NEAT's networks as plainly as they can be written, with a queue for each search.
//! It is the tests' oracle and the benchmarks' baseline.

#![allow(dead_code, reason = "the tests and the benchmarks each use a part")]

use std::collections::VecDeque;

use snakepit::grid::{Cell, Direction, Game};
use snakepit::policy::NeatGenome;

/// A game's cells, row by row.
struct Map<'a> {
    game: &'a Game,
    is_body: Vec<bool>,
}

impl<'a> Map<'a> {
    fn new(game: &'a Game) -> Self {
        let mut map = Self { game, is_body: vec![false; game.board().area()] };
        for &cell in game.body() {
            let index = map.index(cell);
            map.is_body[index] = true;
        }
        map
    }

    fn index(&self, cell: Cell) -> usize {
        (cell.y * self.game.board().width() + cell.x) as usize
    }

    fn is_free(&self, cell: Cell) -> bool {
        self.game.board().contains(cell) && !self.is_body[self.index(cell)]
    }

    /// Searches from a free cell until it steps onto `goal`, which need not be free. Returns the steps,
    /// and how many cells it visited.
    fn search(&self, start: Cell, goal: Option<Cell>) -> (Option<u32>, usize) {
        if Some(start) == goal {
            return (Some(0), 0);
        }
        let (mut seen, mut count) = (vec![false; self.is_body.len()], 0);
        let mut queue = VecDeque::from_iter(self.is_free(start).then_some((start, 0)));
        while let Some((cell, steps)) = queue.pop_front() {
            count += 1;
            for next in Direction::ALL.map(|direction| cell.toward(direction)) {
                if Some(next) == goal {
                    return (Some(steps + 1), count);
                }
                if next != start
                    && self.is_free(next)
                    && !std::mem::replace(&mut seen[self.index(next)], true)
                {
                    queue.push_back((next, steps + 1));
                }
            }
        }
        (None, count)
    }

    fn steps(&self, start: Cell, goal: Cell) -> Option<u32> {
        self.search(start, Some(goal)).0
    }
}

/// NEAT's 64 inputs.
pub fn float_inputs(game: &Game) -> Vec<f32> {
    let (map, head, food, board) = (Map::new(game), game.head(), game.food(), game.board());
    let mut inputs = Vec::with_capacity(64);
    for (x, y) in [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)] {
        let mut ray = (1..)
            .map(|steps| Cell { x: head.x + steps * x, y: head.y + steps * y })
            .take_while(|&cell| board.contains(cell));
        inputs.extend([
            1.0 / (ray.clone().count() + 1) as f32,
            f32::from(ray.any(|cell| cell == food)),
        ]);
    }
    let neighbours = Direction::ALL.map(|direction| head.toward(direction));
    let first_step = |steps: [Option<u32>; 4]| {
        let best = (0..4).filter(|&way| steps[way].is_some()).min_by_key(|&way| steps[way]);
        [0, 1, 2, 3].map(|way| f32::from(best == Some(way)))
    };
    let to_tail = neighbours.map(|cell| map.steps(cell, game.tail()));
    inputs.extend(Direction::ALL.map(|direction| f32::from(direction == game.heading())));
    inputs.extend(
        neighbours.map(|cell| {
            map.search(cell, None).1 as f32 / (board.area() - game.body().len()) as f32
        }),
    );
    inputs.push(game.hunger() as f32 / game.hunger_limit() as f32);
    inputs.extend(first_step(neighbours.map(|cell| map.steps(cell, food))));
    inputs.extend([
        (food.x - head.x) as f32 / board.width() as f32,
        (food.y - head.y) as f32 / board.height() as f32,
    ]);
    inputs.extend(first_step(to_tail));
    inputs.extend(to_tail.map(|steps| f32::from(steps.is_some())));
    inputs.extend((0..25).map(|cell| {
        f32::from(!map.is_free(Cell { x: head.x + cell % 5 - 2, y: head.y + cell / 5 - 2 }))
    }));
    inputs
}

/// DQN's 14 inputs.
pub fn bit_inputs(game: &Game, is_looping: bool) -> Vec<f32> {
    let (map, head, food, tail, heading) =
        (Map::new(game), game.head(), game.food(), game.tail(), game.heading());
    let candidates = [0, 1, 3].map(|quarters| head.toward(heading.turned(quarters)));
    let danger = candidates.map(|cell| !map.is_free(cell) && cell != tail);
    let is_body = |cell| game.body().contains(&cell);
    let is_cornered =
        |side: Cell| is_body(side.toward(heading)) && (!is_body(side) || side == tail);

    let mut hint = [false; 3];
    if head.distance(tail) == 1
        || danger[0]
        || is_cornered(candidates[1])
        || is_cornered(candidates[2])
    {
        let steps = |cell, goal| {
            map.steps(cell, goal).filter(|_| map.is_free(cell)).map_or(0, |steps| steps.max(1))
        };
        let measure =
            |goal| candidates.map(|cell| if cell == goal { 1 } else { steps(cell, goal) });
        let first_largest = |steps: [u32; 3]| (0..3).rev().max_by_key(|&way| steps[way]).unwrap();
        let (to_food, mut to_tail) = (candidates.map(|cell| steps(cell, food)), measure(tail));
        let ahead = measure(game.body()[game.body().len() - 2]);
        if is_looping && ahead[first_largest(ahead)] == 1 && to_food[first_largest(ahead)] == 0 {
            to_tail = ahead;
        }
        let (largest, least) =
            (to_tail[first_largest(to_tail)], to_food.into_iter().filter(|&steps| steps > 0).min());
        if largest > 0
            && least.is_some()
            && to_tail.iter().filter(|&&steps| steps == largest).count() > 1
        {
            hint = [0, 1, 2].map(|way| to_tail[way] == largest && Some(to_food[way]) == least);
        } else {
            hint[first_largest(to_tail)] = largest > 0;
        }
    }
    let headings = [Direction::Left, Direction::Right, Direction::Up, Direction::Down]
        .map(|way| way == heading);
    let foods = [food.x < head.x, food.x > head.x, food.y < head.y, food.y > head.y];
    [&danger[..], &headings, &foods, &hint].concat().into_iter().map(f32::from).collect()
}

/// What an input or a node sums to.
fn sum(genome: &NeatGenome, inputs: &[f32], id: u32) -> f64 {
    let level = |id: u32| {
        inputs
            .get(id as usize)
            .map_or_else(|| logistic(sum(genome, inputs, id)), |&input| input.into())
    };
    let links = genome.links.iter().filter(|link| link.enabled && link.to == id);
    let bias = genome.nodes.iter().find(|node| node.id == id).unwrap().bias;
    f64::from(bias) + links.map(|link| f64::from(link.weight) * level(link.from)).sum::<f64>()
}

fn logistic(sum: f64) -> f64 {
    1.0 / (1.0 + (-sum).exp())
}

/// The four outputs' sums.
pub fn think(genome: &NeatGenome, inputs: &[f32]) -> [f64; 4] {
    [64, 65, 66, 67].map(|id| sum(genome, inputs, id))
}
