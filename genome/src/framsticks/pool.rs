//! Framsticks' `.gen` files: records of `key:value` lines, each headed by `org:`.

use super::warnings::{Warnings, quoted};

/// A record keeps no more than this many; Framsticks writes about 30.
const MAX_FIELDS: usize = 256;

/// The text that follows a key, without the marks around a value of several lines.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Field {
    key: String,
    value: String,
}

/// One creature of a gene pool.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    line: usize,
    fields: Vec<Field>,
    damage: Option<String>,
    warning: Option<String>,
}

impl Record {
    /// A record with these keys and values.
    pub fn new<'a>(fields: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut record = Self { line: 1, ..Self::default() };
        fields.into_iter().for_each(|(key, value)| record.push(key, value));
        record
    }

    /// The line of the file on which it starts, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The last value of a key.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.fields.iter().rfind(|field| field.key == key).map(|field| field.value.as_str())
    }

    /// The keys that have a value.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(|field| !field.value.is_empty()).map(|field| field.key.as_str())
    }

    /// Its genotype's text, or why that cannot be trusted.
    pub fn genotype(&self) -> Result<&str, &str> {
        match &self.damage {
            Some(damage) => Err(damage),
            None => self.get("genotype").ok_or("has no `genotype:` line"),
        }
    }

    /// Why it may not be what its writer meant.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    /// Its text in a file.
    pub fn to_text(&self) -> String {
        let field = |Field { key, value }: &Field| {
            if !value.contains(['\n', '\r', '~']) {
                return format!("{key}:{value}\n");
            }
            format!("{key}:~\n{}~\n", value.replace('\\', "\\\\").replace('~', "\\~"))
        };
        format!("org:\n{}\n", self.fields.iter().map(field).collect::<String>())
    }

    fn push(&mut self, key: &str, value: &str) {
        if self.fields.len() < MAX_FIELDS {
            self.fields.push(Field { key: key.to_ascii_lowercase(), value: value.into() });
        }
    }
}

/// Files that were joined may have a byte-order mark, or DOS's end mark, on any line.
fn tidy(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{1A}'))
}

/// Neither blank nor a comment.
fn has_content(line: &str) -> bool {
    tidy(line).chars().next().is_some_and(|first| first != '#')
}

fn opens_record(line: &str) -> bool {
    tidy(line).eq_ignore_ascii_case("org:")
}

/// A line's key and value.
fn split(line: &str) -> Option<(&str, &str)> {
    let is_key = |key: &str| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let (key, value) = line.split_once(':')?;
    Some((tidy(key), tidy(value))).filter(|(key, _)| !key.is_empty() && is_key(key))
}

fn has_key(line: &str, wanted: &str) -> bool {
    split(line).is_some_and(|(key, _)| key.eq_ignore_ascii_case(wanted))
}

/// A place in a text. It yields each line with its number, from 1.
#[derive(Clone, Default)]
struct Lines<'a> {
    rest: &'a str,
    passed: usize,
    /// The byte that ends a line.
    end: u8,
}

impl<'a> Iterator for Lines<'a> {
    type Item = (usize, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        let length = self.rest.bytes().position(|byte| byte == self.end);
        let (line, rest) = self.rest.split_at(length.map_or(self.rest.len(), |length| length + 1));
        let text = &line[..length.unwrap_or(line.len())];
        (self.rest, self.passed) = (rest, self.passed + 1);
        (!line.is_empty()).then(|| (self.passed, text.strip_suffix('\r').unwrap_or(text)))
    }
}

impl<'a> Lines<'a> {
    /// Passes a whole run of empty lines at once.
    fn skip_empty(&mut self) {
        let count = self.rest.bytes().take_while(|&byte| byte == self.end).count();
        (self.rest, self.passed) = (&self.rest[count..], self.passed + count);
    }

    /// The next line that is neither blank nor a comment. It stays the next.
    fn seek_content(&mut self) -> Option<(usize, &'a str)> {
        loop {
            self.skip_empty();
            let mut after = self.clone();
            match after.next()? {
                line if has_content(line.1) => return Some(line),
                _ => *self = after,
            }
        }
    }

    fn contents(mut self) -> impl Iterator<Item = (usize, &'a str)> {
        std::iter::from_fn(move || self.seek_content().and_then(|_| self.next()))
    }
}

/// The records of a file. No genotype is passed over, even if its `org:` line is missing. Text with
/// no `org:` line and no `genotype:` line is one bare genotype.
pub fn read(text: &str) -> Reader<'_> {
    let end = if text.contains('\n') { b'\n' } else { b'\r' };
    let (mut lines, mut only) = (Lines { rest: text, passed: 0, end }, None);
    lines.seek_content();
    if !lines.clone().contents().any(|(_, line)| opens_record(line) || has_key(line, "genotype")) {
        only = bare(std::mem::take(&mut lines));
    }
    Reader { lines, only, warnings: Warnings::default() }
}

/// The record of a genotype that stands alone, perhaps among comments.
fn bare(mut lines: Lines<'_>) -> Option<Record> {
    let (start, _) = lines.seek_content()?;
    let (mut genotype, mut last, mut count, mut are_whole) = (String::new(), start, 0, true);
    for (number, line) in lines.contents() {
        genotype.extend(std::iter::repeat_n('\n', number - last));
        genotype += line;
        are_whole = are_whole
            && line.contains('X')
            && line.matches('(').count() == line.matches(')').count();
        (last, count) = (number, count + 1);
    }
    let warning = (count > 1 && are_whole).then(|| {
        format!(
            "its {count} lines are read as one genotype; start each with `genotype:` to part them"
        )
    });
    Some(Record { line: start, warning, ..Record::new([("genotype", genotype.as_str())]) })
}

/// Yields the records of a file.
pub struct Reader<'a> {
    lines: Lines<'a>,
    /// A bare genotype's.
    only: Option<Record>,
    warnings: Warnings,
}

impl Iterator for Reader<'_> {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        while let Some((line, text)) = self.lines.seek_content() {
            let is_headed = opens_record(text);
            if is_headed {
                self.lines.next();
            }
            let record = self.object(line, is_headed);
            if is_headed || record.damage.is_some() || record.get("genotype").is_some() {
                return Some(record);
            } else if split(text).is_some() {
                let problem = "starts a record that is no creature's, and is dropped";
                self.warnings.add(|| format!("line {line}: {} {problem}", quoted(tidy(text))));
            }
        }
        self.only.take()
    }
}

impl Reader<'_> {
    /// Names the text so far that was in no record.
    pub fn warnings(self) -> Vec<String> {
        self.warnings.into_list()
    }

    /// Reads the fields of one object, of any class.
    fn object(&mut self, line: usize, is_headed: bool) -> Record {
        let mut record = Record { line, ..Record::default() };
        let (mut has_genotype, mut after_genotype) = (false, false);
        loop {
            if is_headed && !has_genotype {
                self.lines.seek_content();
            }
            let mut after = self.lines.clone();
            let Some((number, text)) = after.next().filter(|line| !opens_record(line.1)) else {
                break;
            };
            let is_genotype = has_key(text, "genotype");
            // A blank line ends a record, unless someone has only spaced out its name and genotype.
            let is_end = tidy(text).is_empty() && (has_genotype || !is_headed);
            let is_second_name = has_key(text, "name") && record.get("name").is_some();
            if is_end || has_genotype && (is_genotype || is_second_name) {
                break;
            }
            self.lines = after;
            let field = split(text);
            match field {
                Some((key, "~")) => match self.block() {
                    Some(value) => record.push(key, &value),
                    None if is_genotype => {
                        record.damage = Some(format!("the `~` on line {number} is never closed"));
                    }
                    None => self.warnings.add(|| format!("line {number}: `~` is never closed")),
                },
                Some((key, value)) => {
                    let unmarked = value.strip_prefix('~').and_then(|rest| rest.strip_suffix('~'));
                    record.push(key, unmarked.unwrap_or(value));
                }
                None if after_genotype && has_content(text) => {
                    let damage = format!("its genotype runs on to line {number} without `~` marks");
                    record.damage = Some(damage);
                }
                None if has_content(text) => self.warnings.add(|| {
                    format!(
                        "line {number}: {} is not `key:value`, and is dropped",
                        quoted(tidy(text))
                    )
                }),
                None => {}
            }
            has_genotype |= is_genotype;
            after_genotype = is_genotype && field.is_some_and(|(_, value)| value != "~");
        }
        record
    }

    /// The value that runs up to the next `~`. It is `None` if there is none, or if that `~` belongs
    /// to a later value; nothing is then consumed, so that later records are still found.
    fn block(&mut self) -> Option<String> {
        let (mut value, mut has_passed_record) = (String::new(), false);
        let mut lines = self.lines.clone();
        while let Some((_, line)) = lines.next() {
            has_passed_record |= opens_record(line);
            let mut letters = line.chars().peekable();
            while let Some(letter) = letters.next() {
                match letter {
                    '\\' => {
                        value.push(letters.next_if(|&c| c == '~' || c == '\\').unwrap_or(letter))
                    }
                    '~' if opens_value(line) => return None,
                    '~' if has_passed_record && !tidy(line).ends_with('~') => return None,
                    '~' => {
                        self.lines = lines;
                        return Some(value);
                    }
                    _ => value.push(letter),
                }
            }
            value.push('\n');
        }
        None
    }
}

/// The last line of an f0 genotype may be `p:~` or `n:~`, so a key of one letter opens nothing.
fn opens_value(line: &str) -> bool {
    split(line).is_some_and(|(key, value)| value == "~" && key.len() > 1)
}
