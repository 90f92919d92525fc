//! The `sb16` program.

fn main() -> std::process::ExitCode {
    sb16_tool::main()
}
