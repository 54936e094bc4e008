//! A film as a result file, with its progress shown.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use sphyl_evolve::Execution;
use sphyl_render::Film;

use super::{cannot_write, draft_of};
use crate::terminal::failure::{bad_input, quiet_exit};
use crate::terminal::output;
use crate::terminal::progress::Progress;
use crate::terminal::signals::stop_on_signals;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Gif,
    /// Through ffmpeg.
    Mp4,
}

impl Format {
    /// The film that the name of a picture or film asks for: `None` for a PNG.
    pub(crate) fn of(out: &Path) -> anyhow::Result<Option<Self>> {
        match super::extension(out).as_str() {
            "png" => Ok(None),
            "gif" => Ok(Some(Self::Gif)),
            "mp4" => Ok(Some(Self::Mp4)),
            _ => Err(bad_input(format!(
                "{}: the name must end in .png, .gif or .mp4",
                out.display()
            ))),
        }
    }
}

/// After a failure or Ctrl-C, there is no new file.
pub(crate) fn write(path: &Path, film: &Film<'_>, format: Format) -> anyhow::Result<()> {
    let execution = stop_on_signals(Execution::default())?;
    let mut draft = draft_of(path)?;
    let (frames, mut is_first) = (film.frames(), true);
    let progress = Progress::new("{msg}  {eta} left ", Duration::from_secs(2));
    let show = |done: usize| {
        let text = format!("frame {done}/{frames}");
        progress.show(done as u64, frames as u64, text, std::mem::take(&mut is_first));
        if execution.stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let written = match format {
        Format::Gif => film.write_gif(draft.file(), show),
        Format::Mp4 => film.write_mp4(draft.path(), show),
    };
    drop(progress);
    if execution.stopped() {
        output::note(format!("interrupted; {} was not written", path.display()));
        return Err(quiet_exit(130));
    }
    written.and_then(|()| draft.finish()).with_context(|| cannot_write(path))
}
