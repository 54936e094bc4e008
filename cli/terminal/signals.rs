//! Ctrl-C and other signals.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use sphyl_evolve::Execution;

/// Makes Ctrl-C and SIGTERM stop the work cleanly. A second Ctrl-C ends the process at once,
/// which a run folder also survives.
pub(crate) fn stop_on_signals(execution: Execution) -> anyhow::Result<Execution> {
    flag::register_conditional_default(SIGINT, execution.stop.clone())?;
    flag::register(SIGINT, execution.stop.clone())?;
    flag::register(SIGTERM, execution.stop.clone())?;
    Ok(execution)
}

/// Makes a write beyond `ulimit -f` fail as one to a full disk does, instead of ending the process.
pub(crate) fn ignore_file_size_signal() -> anyhow::Result<()> {
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default())?;
    Ok(())
}
