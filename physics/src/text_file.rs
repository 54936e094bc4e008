//! Reads the text files that users hand us, however their editor saved them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// The detector skips leading ASCII, but reads only 7 MB a second after it. It is given this much.
const SAMPLE_BYTES: usize = 256 << 10;

/// Why a text file could not be read. Its message starts with the file's name.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct TextFileError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: TextProblem,
}

/// What is wrong with a text file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TextProblem {
    /// It could not be opened or read.
    #[error("cannot be read: {0}")]
    Io(io::Error),
    /// It is longer than this many bytes.
    #[error("is larger than the limit of {} MiB", *.0 as f64 / f64::from(1 << 20))]
    TooLarge(u64),
    /// Some bytes mean nothing in its encoding.
    #[error("line {line}: is not valid {encoding} text; save it as UTF-8")]
    Malformed {
        /// Where the first of them is, counted from 1.
        line: usize,
        /// Such as `UTF-16LE`.
        encoding: &'static str,
    },
}

/// Reads at most `limit` bytes of UTF-8, of UTF-16 with a byte-order mark, or of a legacy code
/// page. Lines of the result end in `\n` alone.
pub fn read_text_file(path: &Path, limit: u64) -> Result<String, TextFileError> {
    let read = || {
        let file = File::open(path).map_err(TextProblem::Io)?;
        if file.metadata().is_ok_and(|stated| stated.is_file() && stated.len() > limit) {
            return Err(TextProblem::TooLarge(limit));
        }
        // A pipe or a device states no length.
        let mut bytes = Vec::new();
        file.take(limit.saturating_add(1)).read_to_end(&mut bytes).map_err(TextProblem::Io)?;
        if bytes.len() as u64 > limit {
            return Err(TextProblem::TooLarge(limit));
        }
        decode(&bytes)
    };
    read().map_err(|problem| TextFileError { path: path.to_owned(), problem })
}

fn decode(bytes: &[u8]) -> Result<String, TextProblem> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    detector.feed(&bytes[..end], end == bytes.len());
    let (text, encoding, had_errors) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    if had_errors {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = before.split('\n').count();
        return Err(TextProblem::Malformed { line, encoding: encoding.name() });
    }
    Ok(match (text.contains('\r'), text.contains('\n')) {
        (false, _) => text.into_owned(),
        (true, true) => text.replace("\r\n", "\n"),
        (true, false) => text.replace('\r', "\n"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        for text in ["a = \"é🐟\"\rb\r", "a = \"é🐟\"\r\nb\n"] {
            let marked = format!("\u{FEFF}{text}");
            let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [text.as_bytes(), marked.as_bytes(), &little, &big] {
                assert_eq!(decode(bytes).unwrap(), "a = \"é🐟\"\nb\n");
            }
        }
        assert_eq!(decode(b"name:Caf\xE9 \x93noir\x94\n").unwrap(), "name:Café “noir”\n");
    }

    #[test]
    fn valid_utf8_stays_as_it_is() {
        for text in ["", "é", "Ã©", "−1", "日本", "Łódź", "\u{1b}$B0!\u{1b}(B", "\u{FFFD}", "a\0"]
        {
            assert_eq!(decode(text.as_bytes()).unwrap(), text);
        }
        // The detector's sample ends inside a character.
        let long = "日".repeat(SAMPLE_BYTES);
        assert!(decode(long.as_bytes()).unwrap() == long);
    }

    #[test]
    fn bad_bytes_are_located() {
        let message = |bytes| decode(bytes).unwrap_err().to_string();
        assert!(message(b"\xEF\xBB\xBFa\nb\n\xC3(").starts_with("line 3: is not valid UTF-8"));
        assert!(message(b"\xFF\xFE\n\0a").starts_with("line 2: is not valid UTF-16LE"));
    }

    #[test]
    fn a_file_past_the_limit_is_refused() {
        let path = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"));
        assert!(matches!(read_text_file(path, 8).unwrap_err().problem, TextProblem::TooLarge(8)));
        assert!(read_text_file(path, 1 << 20).unwrap().contains("sphyl-physics"));
    }
}
