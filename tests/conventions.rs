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

#[test]
fn a_model_given_for_a_creature_and_the_reverse_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("robot.xml", "<mujoco/>");
    sandbox.run("eval robot.xml").refuses(&["robot.xml", "an MJCF model", "`sim`"]);
    sandbox.run("sim eel").refuses(&["eel", "not an MJCF model", "`eval`"]);
}
