//! `--threads`: how many workers there are.

use anyhow::Context;

use crate::terminal::failure::bad_input;
use crate::terminal::output;

const MAX_THREADS: usize = 4096;
/// Idle workers search each other's queues, so thousands of them take minutes to do nothing.
const THREADS_PER_CORE: usize = 16;

/// A number of worker threads.
pub(crate) fn parse(text: &str) -> Result<usize, String> {
    let count = text.trim().parse().ok().filter(|count| (1..=MAX_THREADS).contains(count));
    count.ok_or_else(|| format!("must be a whole number from 1 to {MAX_THREADS}"))
}

/// Starts the workers of the whole process.
pub(crate) fn start(flag: Option<usize>) -> anyhow::Result<()> {
    let threads = count(flag)?;
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().with_context(|| {
        format!("cannot start {threads} threads; give a lower --threads, or raise `ulimit -u`")
    })
}

/// As many as the flag asks for, or else as Slurm gave this job cores, or else one for each core.
/// No result depends on them, so too many are cut to the limit with a warning.
pub fn count(flag: Option<usize>) -> anyhow::Result<usize> {
    let asked = match (flag, std::env::var("SLURM_CPUS_PER_TASK")) {
        (None, Ok(text)) if !text.is_empty() => {
            let refuse = |cause| bad_input(format!("SLURM_CPUS_PER_TASK={text}: {cause}"));
            Some(parse(&text).map_err(refuse)?)
        }
        _ => flag,
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let (most, limit) = match (fitting_address_space(), THREADS_PER_CORE * cores) {
        (Some(most), other) if most < other => (most, "`ulimit -v` leaves room for".into()),
        (_, most) => (most, format!("are of any use on {}", output::count(cores, "core"))),
    };
    if let Some(asked) = asked.filter(|&asked| asked > most) {
        output::warn(format!("{asked} threads are cut to {most}, the most that {limit}"));
    }
    Ok(asked.unwrap_or(cores).min(most))
}

/// Each thread gets twice the 64 MiB that glibc reserves for its heap, so half is left for work.
#[cfg(target_os = "linux")]
fn fitting_address_space() -> Option<usize> {
    let bytes = rlimit::Resource::AS.get_soft().ok()?;
    usize::try_from((bytes / (128 << 20)).max(1)).ok()
}

#[cfg(not(target_os = "linux"))]
fn fitting_address_space() -> Option<usize> {
    None
}
