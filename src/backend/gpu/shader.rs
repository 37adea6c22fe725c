//! The WGSL source, headed by the constants that it shares with Rust.

use super::frame::DIRECTION_BITS;
use crate::arena::lanes::LANES;
use crate::arena::{HIDDEN, INPUTS, Kind, OUTPUTS, Physics, SECTORS, Turn, sense, tables, think};

const STAGES: [&str; 4] = [
    include_str!("../../../shaders/shared.wgsl"),
    include_str!("../../../shaders/sense.wgsl"),
    include_str!("../../../shaders/think.wgsl"),
    include_str!("../../../shaders/decide.wgsl"),
];

/// The rules are constants too, so that the driver can fold them.
pub fn source(physics: &Physics) -> String {
    let optics = &physics.optics;
    let counts = [
        ("LANES", LANES),
        ("SECTORS", SECTORS),
        ("INPUTS", INPUTS),
        ("HIDDEN", HIDDEN),
        ("OUTPUTS", OUTPUTS),
        ("WEDGES", tables::WEDGES),
        ("PHASES", tables::PHASES),
        ("DIRECTIONS", tables::DIRECTIONS),
        ("SECANT_ROW", tables::SECANT_ROW),
        ("PIECES", tables::PIECES),
        ("NIBBLES", physics.rules().nibbles as usize),
    ];
    let shifts = [
        ("DIRECTION_BITS", DIRECTION_BITS),
        ("SECANT_BITS", tables::SECANT_BITS),
        ("PIECE_SHIFT", tables::PIECE_SHIFT),
        ("LOGISTIC_BITS", tables::LOGISTIC_BITS),
        ("RISE_BITS", tables::RISE_BITS),
        ("KIND_BITS", sense::KIND_BITS),
        ("DISTANCE_SHIFT", sense::DISTANCE_SHIFT),
        ("FRAME_SHIFT", sense::FRAME_SHIFT),
        ("TANGENT_BITS", sense::TANGENT_BITS),
        ("WALL_BITS", sense::WALL_BITS),
        ("LEVEL_BITS", sense::LEVEL_BITS),
        ("GAIN_BITS", think::GAIN_BITS),
        ("OFFSET_SHIFT", optics.offset_shift),
    ];
    let values = [
        ("BODY", Kind::Body as i32),
        ("NIBBLE", Kind::Nibble as i32),
        ("ZERO_OFFSET", sense::ZERO_OFFSET),
        ("TAN_15", sense::TAN_15),
        ("TAN_30", sense::TAN_30),
        ("MAX_SUM", think::MAX_SUM),
        ("TURN_GAIN", think::TURN_GAIN),
        ("FULL_TURN", Turn::FULL),
        ("WIDTH", physics.size.x),
        ("HEIGHT", physics.size.y),
        ("SIGHT", optics.sight),
        ("WALL_INSET", optics.wall_inset),
        ("LEVEL_SCALE", optics.level_scale),
    ];
    [declare("u32", &counts), declare("u32", &shifts), declare("i32", &values), STAGES.concat()]
        .concat()
}

fn declare(wgsl_type: &str, constants: &[(&str, impl std::fmt::Display)]) -> String {
    constants
        .iter()
        .map(|(name, value)| format!("const {name}: {wgsl_type} = {value};\n"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::super::frame::Header;
    use super::*;
    use crate::arena::Rules;
    use crate::arena::brain::Weights;
    use crate::arena::tables::Tables;
    use crate::gpu::testing::{assert_layout, validated};

    #[test]
    fn the_shader_is_valid_and_its_structs_are_laid_out_as_in_rust() {
        let module = validated(&source(&Physics::new(&Rules::default()).unwrap()));
        assert_layout!(module, Tables: facing, secants, piece_start, piece_rise);
        assert_layout!(module, Weights: first, second, first_bias, second_bias, output, output_bias, padding);
        assert_layout!(module, Header: first_row, rows, receipt, x, y, seat_and_direction);
    }
}
