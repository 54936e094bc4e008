//! What the benchmarks of the real binary share: running it, and keeping the docs up to date.

use std::fs;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

const PAGE: &str = "docs/benchmarks.md";

/// What follows `cargo bench --bench NAME --`.
pub(crate) struct Options {
    /// `--write`: put the results in the docs.
    pub write: bool,
    /// `--quick`: a small sample.
    pub quick: bool,
    /// The sections to run; all of them if empty.
    sections: Vec<String>,
}

impl Options {
    /// `None` under `cargo test`, which runs benchmarks too.
    pub(crate) fn parse() -> Option<Self> {
        let (flags, sections): (Vec<_>, Vec<_>) =
            std::env::args().skip(1).partition(|word| word.starts_with('-'));
        let has = |name: &str| flags.iter().any(|flag| flag == name);
        has("--bench").then(|| Self { write: has("--write"), quick: has("--quick"), sections })
    }

    /// Prints a section if it was asked for. With `--write`, it also replaces what stands between
    /// `<!-- NAME -->` and `<!-- /NAME -->` in the docs.
    pub(crate) fn section(
        &self,
        name: &str,
        measure: impl FnOnce() -> anyhow::Result<String>,
    ) -> anyhow::Result<()> {
        if !self.sections.is_empty() && !self.sections.iter().any(|section| section == name) {
            return Ok(());
        }
        let sample = if self.quick { " A small sample (`--quick`)." } else { "" };
        let busy = if is_busy() { " The machine was busy, so the times mean little." } else { "" };
        let build = if cfg!(debug_assertions) { " Not a release build." } else { "" };
        let text = format!(
            "{}\n\nMeasured on {}.{sample}{build}{busy}\n",
            measure()?.trim_end(),
            machine()
        );
        println!("{text}");
        if self.write {
            let page = fs::read_to_string(PAGE).context(PAGE)?;
            let (open, close) = (format!("<!-- {name} -->\n"), format!("<!-- /{name} -->"));
            let unmarked = || format!("{PAGE} has no section {name}");
            let (before, rest) = page.split_once(&open).with_context(unmarked)?;
            let (_, after) = rest.split_once(&close).with_context(unmarked)?;
            fs::write(PAGE, format!("{before}{open}{text}{close}{after}")).context(PAGE)?;
        }
        Ok(())
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Whether more has been running than an earlier section can account for.
fn is_busy() -> bool {
    let loads = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    let last_minute = loads.split(' ').next().and_then(|load| load.parse::<f64>().ok());
    last_minute.is_some_and(|load| load > 2.0 * cores() as f64)
}

fn machine() -> String {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let cores = cores();
    let lanes = sphyl_physics::Batch::new(sphyl_physics::Backend::Widest).lanes();
    format!("{}, {cores} cores, {lanes} lanes", name.map_or(std::env::consts::ARCH, |name| name.1))
}

/// `sphyl` with these words as its arguments. Cargo starts benchmarks in the repository's root.
pub(crate) fn sphyl(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sphyl"));
    command.args(words.split_whitespace());
    command
}

/// Its standard output, if it succeeds. Its progress and errors are shown.
pub(crate) fn output(command: &mut Command) -> anyhow::Result<String> {
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "{command:?} ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
