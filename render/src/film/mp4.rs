//! Pipes raw frames to ffmpeg.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

use crate::image::Image;

const MISSING: &str = "an MP4 needs ffmpeg, which is not on the PATH. Install it (apt install \
ffmpeg, brew install ffmpeg, winget install ffmpeg), or ask for a .gif, which needs nothing";

/// What every player shows in the right colours: even sides, 4:2:0, and BT.709 named as such.
const ENCODING: &str = "-vf scale=ceil(iw/2)*2:ceil(ih/2)*2:out_color_matrix=bt709 \
-pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 -color_trc bt709 -crf 18 \
-movflags +faststart -f mp4 -y";

pub(super) struct Ffmpeg {
    process: Child,
    /// Read as they come, so that ffmpeg never waits on a full pipe.
    messages: JoinHandle<String>,
}

impl Ffmpeg {
    pub(super) fn start([width, height]: [usize; 2], rate: u32, out: &Path) -> io::Result<Self> {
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
                ErrorKind::NotFound => io::Error::new(ErrorKind::NotFound, MISSING),
                _ => io::Error::other(format!("cannot start ffmpeg: {error}")),
            })?;
        let pipe = process.stderr.take().expect("it was piped");
        let messages = std::thread::spawn(|| io::read_to_string(pipe).unwrap_or_default());
        Ok(Self { process, messages })
    }

    pub(super) fn add(&mut self, image: &Image) -> io::Result<()> {
        let pipe = self.process.stdin.as_mut().expect("it was piped");
        let written = pipe.write_all(image.pixels.as_flattened());
        written.map_err(|error| io::Error::other(format!("ffmpeg stopped reading frames: {error}")))
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        // Waiting closes its input first.
        let status = self.process.wait()?;
        let messages = self.messages.join().unwrap_or_default();
        if !status.success() {
            return Err(io::Error::other(format!("ffmpeg failed ({status}): {}", messages.trim())));
        }
        Ok(())
    }
}
