//! Creatures on standard input, one to a line, taken in batches.
//!
//! A batch is all that has arrived. So a file or a fast writer fills the SIMD lanes, and a caller
//! who sends one creature and waits for its score gets it.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use serde_json::json;
use sphyl_evolve::Creature;

use crate::terminal::failure::{Failures, bad_input};
use crate::terminal::output;

const MAX_LINE: u64 = 16 << 20;
/// Input is read this far ahead, so that a caller may write a whole population before it reads.
const READ_AHEAD: usize = 128 << 20;
const LINES_PER_THREAD: usize = 512;
/// A batch waits this long for a next line.
const LINE_TIMEOUT: Duration = Duration::from_millis(2);

/// Whether a command's CREATURE arguments ask for standard input.
pub(crate) fn is_asked_for(arguments: &[impl AsRef<Path>]) -> anyhow::Result<bool> {
    match arguments.iter().any(|argument| argument.as_ref() == Path::new("-")) {
        true if arguments.len() > 1 => Err(bad_input("`-` must be the only creature")),
        is_asked => Ok(is_asked),
    }
}

/// A line that is not blank.
pub(crate) struct Line {
    /// From 1.
    pub(crate) number: u64,
    text: Result<String, String>,
}

impl Line {
    /// What messages and results call it.
    pub(crate) fn place(&self) -> String {
        format!("line {}", self.number)
    }

    pub(crate) fn text(&self) -> anyhow::Result<&str> {
        self.text.as_deref().map_err(|cause| bad_input(format!("{}: {cause}", self.place())))
    }

    pub(crate) fn creature(&self) -> anyhow::Result<Creature> {
        static WARNED: Once = Once::new();
        let creature = Creature::from_json(self.text()?, Path::new(&self.place()))?;
        if let Some(warning) = creature.physics_warning() {
            WARNED.call_once(|| output::warn(format!("standard input: a creature {warning}")));
        }
        Ok(creature)
    }

    /// Answers it with an error, `times` over, so that the replies keep in step with the input.
    pub(crate) fn refuse(
        &self,
        error: anyhow::Error,
        times: u64,
        failures: &mut Failures,
    ) -> anyhow::Result<()> {
        // Every line of an indented file would be refused in turn.
        if self.number == 1 && self.text.as_ref().is_ok_and(|text| text.trim() == "{") {
            let advice = "name an indented creature file as an argument instead";
            return Err(bad_input(format!("line 1: each creature must be on one line; {advice}")));
        }
        let reply = json!({"file": self.place(), "status": "error", "error": error.to_string()});
        failures.keep::<()>(Err(error));
        (0..times).try_for_each(|_| output::json_line(&reply))
    }

    fn size(&self) -> usize {
        size_of::<Self>() + self.text.as_ref().map_or_else(String::len, String::len)
    }
}

#[derive(Default)]
struct Queue {
    lines: VecDeque<Line>,
    bytes: usize,
    has_ended: bool,
}

/// Standard input, read by a thread of its own.
#[derive(Clone, Default)]
pub(crate) struct Batches(Arc<(Mutex<Queue>, Condvar)>);

/// `None` at the end of the input. The inner error spoils one line only.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<Result<String, String>>> {
    let mut bytes = Vec::new();
    let length = input.take(MAX_LINE + 1).read_until(b'\n', &mut bytes)?;
    if length as u64 > MAX_LINE && !bytes.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        return Ok(Some(Err(format!("is longer than {} MiB", MAX_LINE >> 20))));
    }
    let trimmed = |text: String| text.trim_start_matches('\u{FEFF}').trim().to_owned();
    let text = String::from_utf8(bytes).map(trimmed).map_err(|_| "is not UTF-8 text".into());
    Ok((length > 0).then_some(text))
}

impl Batches {
    pub(crate) fn of_standard_input() -> Self {
        let batches = Self::default();
        let filler = batches.clone();
        std::thread::spawn(move || filler.fill(&mut io::stdin().lock()));
        batches
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_while(&self, condition: impl FnMut(&mut Queue) -> bool) -> MutexGuard<'_, Queue> {
        self.0.1.wait_while(self.queue(), condition).unwrap_or_else(PoisonError::into_inner)
    }

    fn fill(&self, input: &mut impl BufRead) {
        for number in 1.. {
            let (text, is_last) = match read_line(input) {
                Ok(None) => break,
                Ok(Some(Ok(text))) if text.is_empty() => continue,
                Ok(Some(text)) => (text, false),
                Err(error) => (Err(format!("cannot be read: {error}")), true),
            };
            let line = Line { number, text };
            let mut queue = self.wait_while(|queue| queue.bytes > READ_AHEAD);
            queue.bytes += line.size();
            queue.lines.push_back(line);
            self.0.1.notify_all();
            if is_last {
                break;
            }
        }
        self.queue().has_ended = true;
        self.0.1.notify_all();
    }
}

impl Iterator for Batches {
    type Item = Vec<Line>;

    fn next(&mut self) -> Option<Vec<Line>> {
        let most = LINES_PER_THREAD * rayon::current_num_threads();
        let mut queue = self.wait_while(|queue| queue.lines.is_empty() && !queue.has_ended);
        let mut seen = 0;
        while (seen + 1..most).contains(&queue.lines.len()) && !queue.has_ended {
            seen = queue.lines.len();
            let waited = self.0.1.wait_timeout(queue, LINE_TIMEOUT);
            queue = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        let count = queue.lines.len().min(most);
        let batch: Vec<Line> = queue.lines.drain(..count).collect();
        queue.bytes -= batch.iter().map(Line::size).sum::<usize>();
        self.0.1.notify_all();
        (count > 0).then_some(batch)
    }
}
