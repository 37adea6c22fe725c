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
    use std::mem::offset_of;

    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::super::frame::Header;
    use super::*;
    use crate::arena::Rules;
    use crate::arena::brain::Weights;
    use crate::arena::tables::Tables;

    fn module() -> naga::Module {
        let source = source(&Physics::new(&Rules::default()).unwrap());
        naga::front::wgsl::parse_str(&source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)))
    }

    #[test]
    fn the_shader_is_valid_core_wgsl() {
        Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module()).unwrap();
    }

    #[test]
    fn structs_are_laid_out_as_in_rust() {
        let module = module();
        let layout_of = |name: &str| {
            let (_, found) =
                module.types.iter().find(|(_, found)| found.name.as_deref() == Some(name)).unwrap();
            let naga::TypeInner::Struct { members, span } = &found.inner else {
                panic!("{name} is no struct")
            };
            let offsets = members
                .iter()
                .map(|member| (member.name.as_deref().unwrap(), member.offset as usize));
            (offsets.collect::<Vec<_>>(), *span as usize)
        };
        macro_rules! check {
            ($name:ident: $($field:ident),+) => {
                let in_rust = (vec![$((stringify!($field), offset_of!($name, $field))),+], size_of::<$name>());
                assert_eq!(layout_of(stringify!($name)), in_rust);
            };
        }
        check!(Tables: facing, secants, piece_start, piece_rise);
        check!(Weights: first, second, first_bias, second_bias, output, output_bias, padding);
        check!(Header: first_row, rows, receipt, x, y, seat_and_direction);
    }
}
