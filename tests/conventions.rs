//! What holds for every command.

use crate::sandbox::Sandbox;

#[test]
fn the_version_is_the_packages() {
    let printed = Sandbox::new().run("--version").succeeds().stdout;
    assert_eq!(printed.trim(), concat!("sphyl ", env!("CARGO_PKG_VERSION")));
}

#[test]
fn absurd_thread_counts_are_refused() {
    Sandbox::new().run("--threads 0").refuses(&["--threads", "from 1 to"]);
}
