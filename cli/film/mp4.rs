//! Pipes raw frames to ffmpeg.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

use anyhow::{Context, anyhow, ensure};

use crate::picture::Image;

const MISSING: &str = "an MP4 needs ffmpeg, which is not on the PATH. Install it (apt install \
ffmpeg, brew install ffmpeg, winget install ffmpeg), or ask for a .gif, which needs nothing";

/// What every player shows in the right colours: even sides, 4:2:0, and BT.709 named as such.
const ENCODING: &str = "-vf scale=ceil(iw/2)*2:ceil(ih/2)*2:out_color_matrix=bt709 \
-pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 -color_trc bt709 -crf 18 \
-movflags +faststart -f mp4 -y";

pub(super) struct Ffmpeg {
    process: Child,
    /// Read as they come, so that ffmpeg never waits on a full pipe.
    complaints: JoinHandle<String>,
}

impl Ffmpeg {
    pub(super) fn start(
        [width, height]: [usize; 2],
        rate: u32,
        out: &Path,
    ) -> anyhow::Result<Self> {
        let input = format!(
            "-loglevel error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {rate} -i pipe:0"
        );
        let mut process = Command::new("ffmpeg")
            .args(input.split(' '))
            .args(ENCODING.split(' '))
            // A relative name could pass for an option or a URL.
            .arg(std::path::absolute(out)?)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| match error.kind() {
                ErrorKind::NotFound => anyhow!(MISSING),
                _ => anyhow!("cannot start ffmpeg: {error}"),
            })?;
        let pipe = process.stderr.take().context("ffmpeg has no standard error")?;
        let complaints = std::thread::spawn(|| io::read_to_string(pipe).unwrap_or_default());
        Ok(Self { process, complaints })
    }

    pub(super) fn add(&mut self, image: &Image) -> anyhow::Result<()> {
        let pipe = self.process.stdin.as_mut().context("ffmpeg has no standard input")?;
        pipe.write_all(image.pixels.as_flattened()).context("ffmpeg stopped reading frames")
    }

    pub(super) fn finish(mut self) -> anyhow::Result<()> {
        // Waiting closes its input first.
        let status = self.process.wait()?;
        let complaints = self.complaints.join().unwrap_or_default();
        ensure!(status.success(), "ffmpeg failed ({status}): {}", complaints.trim());
        Ok(())
    }
}
