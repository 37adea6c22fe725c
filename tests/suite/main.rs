//! The integration tests, in one binary so that they link once.

mod bad_input;
mod command_line;
mod faithful;
mod learning;
mod parity;
#[path = "../plain/mod.rs"]
mod plain;
mod resume;
mod rules;
mod support;
