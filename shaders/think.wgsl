// A network of any shape, one neuron a call. The twin of `src/worlds/arena/think.rs`.
// Needs `shared.wgsl`.
//
// Weights and activations are bytes, four to a word. The dot product instruction takes both as
// signed, so an activation is kept less 128, and `load_*` adds that share to the bias. Every loop here
// has constant bounds, so that a driver unrolls it and keeps the arrays in registers.

const TILE_WORDS = TILE / 4u;
// What a snake knows of itself: its extra inputs, and then its memory.
const OWN_WORDS = EXTRA_WORDS + MEMORY_WORDS;
const LAST_TILES = TILES[DEPTH - 1u];
const MINUS_128 = 0x80808080u;

// By slot, in the rows of `Layout` in `network.rs`. A snake's weights stay here for its whole life.
@group(0) @binding(1) var<storage> networks: array<array<array<u32, TILE>, ROWS>>;

// An array cannot be empty.
alias OwnWords = array<u32, OWN_WORDS | 1u>;
// A hidden layer's activations, or the weights on them.
alias Layer = array<vec4u, MOST_TILES>;

// A neuron of the first layer. Its weights on the vision, like those inputs, are a word for each
// sector, with a byte for each kind.
struct InputNeuron {
    weights: array<vec4u, 4>,
    own: OwnWords,
    bias: i32,
}

// A neuron that reads a hidden layer.
struct Neuron {
    weights: Layer,
    bias: i32,
}

// Only this may call the builtin. For Metal, naga declares a variable for each argument of each
// call, and would declare it twice if two calls in a block shared one.
fn dot4(a: u32, b: u32) -> i32 {
    return dot4I8Packed(a, b);
}

fn dot16(a: vec4u, b: vec4u) -> i32 {
    return dot4(a.x, b.x) + dot4(a.y, b.y) + dot4(a.z, b.z) + dot4(a.w, b.w);
}

fn dot64(a: array<vec4u, 4>, b: array<vec4u, 4>) -> i32 {
    return dot16(a[0], b[0]) + dot16(a[1], b[1]) + dot16(a[2], b[2]) + dot16(a[3], b[3]);
}

fn dot_own(a: OwnWords, b: OwnWords) -> i32 {
    var sum = 0;
    for (var word = 0u; word < OWN_WORDS; word++) {
        sum += dot4(a[word], b[word]);
    }
    return sum;
}

fn input_sum(neuron: InputNeuron, vision: array<vec4u, 4>, own: OwnWords) -> i32 {
    return neuron.bias + dot64(neuron.weights, vision) + dot_own(neuron.own, own);
}

fn sum_over(neuron: Neuron, below: Layer, tiles: u32) -> i32 {
    var sum = neuron.bias;
    for (var tile = 0u; tile < tiles; tile++) {
        sum += dot16(neuron.weights[tile], below[tile]);
    }
    return sum;
}

// A first-layer neuron's weights for four sectors, whose walls' are in `row`.
fn load_sectors(slot: u32, row: u32, unit: u32) -> vec4u {
    var words = vec4(0u);
    for (var kind = 0u; kind < INPUTS / SECTORS; kind++) {
        words |= unpack4xU8(networks[slot][row + kind * (SECTORS / 4u)][unit]) << vec4(8u * kind);
    }
    return words;
}

fn load_first(slot: u32, tile: u32, unit: u32) -> InputNeuron {
    let row = tile * TILE_ROWS[0];
    var neuron = InputNeuron();
    neuron.bias = i32(networks[slot][row + TILE_ROWS[0] - 1u][unit]);
    for (var four = 0u; four < SECTORS / 4u; four++) {
        neuron.weights[four] = load_sectors(slot, row + four, unit);
        neuron.bias -= dot16(neuron.weights[four], vec4(MINUS_128));
    }
    for (var word = 0u; word < OWN_WORDS; word++) {
        neuron.own[word] = networks[slot][row + VISION_WORDS + word][unit];
        neuron.bias -= dot4(neuron.own[word], MINUS_128);
    }
    return neuron;
}

fn load_later(slot: u32, layer: u32, tile: u32, unit: u32) -> Neuron {
    let rows = &networks[slot];
    let first = FIRST_ROWS[layer] + tile * TILE_ROWS[layer];
    var neuron = Neuron(Layer(), i32(rows[first + TILE_ROWS[layer] - 1u][unit]));
    for (var below = 0u; below < TILES[layer - 1u]; below++) {
        let row = first + below * TILE_WORDS;
        neuron.weights[below] = vec4(rows[row][unit], rows[row + 1u][unit], rows[row + 2u][unit], rows[row + 3u][unit]);
        neuron.bias -= dot16(neuron.weights[below], vec4(MINUS_128));
    }
    return neuron;
}

fn load_output(slot: u32, output: u32) -> Neuron {
    var neuron = Neuron(Layer(), i32(networks[slot][OUTPUT_ROW][OUTPUT_BIASES + output]));
    for (var below = 0u; below < LAST_TILES; below++) {
        let row = &networks[slot][OUTPUT_ROW + below];
        let word = output * TILE_WORDS;
        neuron.weights[below] = vec4(row[word], row[word + 1u], row[word + 2u], row[word + 3u]);
        neuron.bias -= dot16(neuron.weights[below], vec4(MINUS_128));
    }
    return neuron;
}

// A sector's word of the inputs. It sees one kind at most.
fn sector_inputs(kind: u32, level: u32) -> u32 {
    return (level << (8u * kind)) ^ MINUS_128;
}

// How far the logistic is from one half, in fractions of a level.
fn off_centre(sum: i32) -> i32 {
    let size = min(abs(sum), MAX_SUM);
    let piece = size >> PIECE_SHIFT;
    let place = (size >> (PIECE_SHIFT - LOGISTIC_BITS)) & ((1i << LOGISTIC_BITS) - 1);
    return tables.piece_start[piece] + ((tables.piece_rise[piece] * place) >> RISE_BITS);
}

// A hidden neuron's activation less 128, as a byte.
fn activate(sum: i32) -> u32 {
    return u32((off_centre(sum) >> LOGISTIC_BITS) ^ (sum >> 31u)) & 0xffu;
}

// An output less one half. It keeps its fraction, since the turn magnifies it.
fn output(neuron: Neuron, hidden: Layer) -> i32 {
    let sum = sum_over(neuron, hidden, LAST_TILES);
    return select(1, -1, sum < 0) * off_centre(sum);
}

// The turn, from the last hidden layer's activations.
fn turn_of(outputs: array<Neuron, OUTPUTS>, hidden: Layer) -> i32 {
    let difference = output(outputs[0], hidden) - output(outputs[1], hidden);
    return clamp(round_shift(difference * TURN_GAIN, GAIN_BITS), -FULL_TURN, FULL_TURN);
}
