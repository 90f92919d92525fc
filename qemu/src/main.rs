//! The `sb16` program.

fn main() {}
