//! The `sphyl` command.

fn main() {}
