// How a workgroup senses and thinks for LANES snakes, with 16 invocations, or units, for each.
// Needs `shared.wgsl`, `sense.wgsl` and `think.wgsl`.
//
// A snake's units first share out its objects, then take one sector each, and then one neuron of
// each tile of each hidden layer. They pass results through workgroup memory, a word from each unit.

// A unit's neurons, which stay in its registers.
struct Neurons {
    first: array<InputNeuron, TILES[0]>,
    later: array<array<Neuron, MOST_TILES>, max(DEPTH - 1u, 1u)>,
}

// Zero between ticks.
var<workgroup> sightings: array<array<atomic<i32>, SECTORS>, LANES>;
var<workgroup> inputs: array<array<u32, SECTORS>, LANES>;
// Less 128. Whoever calls `forward` fills them in.
var<workgroup> own_inputs: array<OwnWords, LANES>;
// Each activation is shifted to its place in a packed word, so that an OR of four packs them. Layers
// take the two halves in turn.
var<workgroup> activations: array<array<array<array<u32, TILE>, MOST_TILES>, LANES>, 2>;
var<workgroup> output_neurons: array<array<Neuron, OUTPUTS>, LANES>;

// Loads a unit's share of the network in a slot, and clears its sector. A barrier must follow.
fn load_network(lane: u32, unit: u32, slot: u32) -> Neurons {
    atomicStore(&sightings[lane][unit], 0);
    if unit < OUTPUTS {
        output_neurons[lane][unit] = load_output(slot, unit);
    }
    var neurons = Neurons();
    for (var tile = 0u; tile < TILES[0]; tile++) {
        neurons.first[tile] = load_first(slot, tile, unit);
    }
    for (var layer = 1u; layer < DEPTH; layer++) {
        for (var tile = 0u; tile < TILES[layer]; tile++) {
            neurons.later[layer - 1u][tile] = load_later(slot, layer, tile, unit);
        }
    }
    return neurons;
}

fn in_fours(words: array<u32, SECTORS>) -> array<vec4u, 4> {
    return array(
        vec4(words[0], words[1], words[2], words[3]),
        vec4(words[4], words[5], words[6], words[7]),
        vec4(words[8], words[9], words[10], words[11]),
        vec4(words[12], words[13], words[14], words[15]),
    );
}

fn pack_four(bytes: vec4u) -> u32 {
    return bytes.x | bytes.y | bytes.z | bytes.w;
}

fn pack_layer(lane: u32, layer: u32) -> Layer {
    var packed = Layer();
    for (var tile = 0u; tile < TILES[layer]; tile++) {
        let fours = in_fours(activations[layer % 2u][lane][tile]);
        packed[tile] = vec4(pack_four(fours[0]), pack_four(fours[1]), pack_four(fours[2]), pack_four(fours[3]));
    }
    return packed;
}

// Shows a snake one of its objects. The nibbles are the first rows, and then the body from the neck.
fn observe(lane: u32, row: u32, offset: vec2i, facing: vec2i) {
    let seen = see_object(offset, facing, select(BODY, NIBBLE, row < NIBBLES));
    if seen.sighting != 0 {
        atomicMax(&sightings[lane][seen.sector], seen.sighting);
    }
}

// Adds the walls to what was observed, and runs the hidden layers. Every invocation must call it.
fn forward(lane: u32, unit: u32, neurons: Neurons, head: vec2i, direction: u32) {
    let wall = see_walls(head, direction, unit);
    let place = unit % 4u * 8u;
    workgroupBarrier();
    let sighting = max(wall, atomicExchange(&sightings[lane][unit], 0));
    inputs[lane][unit] = sector_inputs(kind_of(sighting), level_of(sighting));
    workgroupBarrier();
    let vision = in_fours(inputs[lane]);
    for (var tile = 0u; tile < TILES[0]; tile++) {
        activations[0][lane][tile][unit] = activate(input_sum(neurons.first[tile], vision, own_inputs[lane])) << place;
    }
    workgroupBarrier();
    for (var layer = 1u; layer < DEPTH; layer++) {
        let below = pack_layer(lane, layer - 1u);
        for (var tile = 0u; tile < TILES[layer]; tile++) {
            let sum = sum_over(neurons.later[layer - 1u][tile], below, TILES[layer - 1u]);
            activations[layer % 2u][lane][tile][unit] = activate(sum) << place;
        }
        workgroupBarrier();
    }
}

// A word of a lane's next memory, less 128, after `forward`.
fn remembered(lane: u32, word: u32) -> u32 {
    let tile = &activations[(DEPTH - 1u) % 2u][lane][word / TILE_WORDS];
    let first = word % TILE_WORDS * 4u;
    return pack_four(vec4(tile[first], tile[first + 1u], tile[first + 2u], tile[first + 3u]));
}

// The turn that a lane's snake takes, after `forward`. Any one invocation can work it out.
fn decided_turn(lane: u32) -> i32 {
    return turn_of(output_neurons[lane], pack_layer(lane, DEPTH - 1u));
}
