//! The `sphyl` binary.

fn main() -> std::process::ExitCode {
    sphyl::main(std::env::args_os(), None).into()
}
