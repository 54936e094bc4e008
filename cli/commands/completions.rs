//! `sphyl completions`: a shell's script for completing the commands and their flags.

use clap_complete::Shell;

use crate::terminal::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell to print it for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(crate) fn run(args: Args, mut command_line: clap::Command) -> anyhow::Result<()> {
    // The generator panics if a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command_line, "sphyl", &mut script);
    output::line(String::from_utf8_lossy(&script).trim_end())
}
