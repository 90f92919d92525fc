//! The C library on the host: its header, its calls from Rust, and C programs that link it.

#![allow(unsafe_code)]

mod header;
mod opening;
mod programs;
mod random;
mod refusals;
mod streams;
mod support;
mod twins;
