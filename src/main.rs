//! The `selfstab` command, with the protocols that come with it.

fn main() -> std::process::ExitCode {
    selfstab::cli::main(&selfstab::protocols::registry())
}
