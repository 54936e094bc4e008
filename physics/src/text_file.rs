//! Reads the text files that users hand us, however their editor saved them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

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
    /// It is not Unicode text.
    #[error("line {line}: is not UTF-8 or UTF-16 text; save it as UTF-8")]
    NotText {
        /// Where the first bad byte is, counted from 1.
        line: usize,
    },
}

/// Reads at most `limit` bytes of UTF-8 or UTF-16, with or without a byte-order mark.
/// Lines of the result end in `\n` alone.
pub fn read_text_file(path: &Path, limit: u64) -> Result<String, TextFileError> {
    read_with(path, limit, decode)
}

/// As [`read_text_file`], for a format older than UTF-8: a byte that is not UTF-8 is Latin-1.
pub fn read_legacy_text_file(path: &Path, limit: u64) -> Result<String, TextFileError> {
    read_with(path, limit, |bytes| {
        decode(bytes).or_else(|problem| {
            if bytes.contains(&0) {
                return Err(problem);
            }
            let mut text = String::with_capacity(bytes.len());
            for chunk in bytes.utf8_chunks() {
                text.push_str(chunk.valid());
                text.extend(chunk.invalid().iter().copied().map(char::from));
            }
            decode(text.as_bytes())
        })
    })
}

fn read_with(
    path: &Path,
    limit: u64,
    decode: fn(&[u8]) -> Result<String, TextProblem>,
) -> Result<String, TextFileError> {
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
    // Without a mark, UTF-16 shows by the zero half of a first character that is ASCII.
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        [1..0x80, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0, 1..0x80, ..] => utf16(bytes, u16::from_be_bytes)?,
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => match std::str::from_utf8(rest) {
            Ok(text) => text.to_owned(),
            Err(error) => return Err(not_text_after(&rest[..error.valid_up_to()])),
        },
    };
    Ok(match (text.contains('\r'), text.contains('\n')) {
        (false, _) => text,
        (true, true) => text.replace("\r\n", "\n"),
        (true, false) => text.replace('\r', "\n"),
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, TextProblem> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| not_text_after(text.as_bytes()))?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(not_text_after(text.as_bytes())) }
}

fn not_text_after(good: &[u8]) -> TextProblem {
    TextProblem::NotText { line: good.split(|&byte| byte == b'\n').count() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        for text in ["a = \"é🐟\"\rb\r", "a = \"é🐟\"\r\nb\n", "\u{FEFF}a = \"é🐟\"\r\nb\n"]
        {
            let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [text.as_bytes(), &little, &big] {
                assert_eq!(decode(bytes).unwrap(), "a = \"é🐟\"\nb\n");
            }
        }
    }

    #[test]
    fn bad_bytes_are_located() {
        assert!(matches!(decode(b"a\nb\n\xC3("), Err(TextProblem::NotText { line: 3 })));
        assert!(matches!(decode(b"\xFF\xFE\n\0a"), Err(TextProblem::NotText { line: 2 })));
    }

    #[test]
    fn a_file_past_the_limit_is_refused() {
        let path = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"));
        assert!(matches!(read_text_file(path, 8).unwrap_err().problem, TextProblem::TooLarge(8)));
        assert!(read_text_file(path, 1 << 20).unwrap().contains("sphyl-physics"));
    }
}
