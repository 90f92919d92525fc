//! The C library on the host: its header, its calls from Rust, and C programs that link it.

mod header;
