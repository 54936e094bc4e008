//! Framsticks' `.gen` files: records of `key:value` lines, each headed by `org:`.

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

/// The records of a file. No genotype is passed over, even if its `org:` line is missing. Text with
/// no `org:` line and no `genotype:` line is one bare genotype.
pub fn read(text: &str) -> impl Iterator<Item = Record> {
    let mut lines: Vec<&str> =
        if text.contains('\n') { text.lines().collect() } else { text.split('\r').collect() };
    let is_pool = lines.iter().any(|line| opens_record(line) || has_key(line, "genotype"));
    let only = if is_pool { None } else { bare(&std::mem::take(&mut lines)) };
    let mut reader = Reader { lines, next: 0 };
    only.into_iter().chain(std::iter::from_fn(move || reader.next_record()))
}

/// The record of a genotype that stands alone, perhaps among comments.
fn bare(lines: &[&str]) -> Option<Record> {
    let start = lines.iter().position(|line| has_content(line))?;
    let genes: Vec<&str> =
        lines[start..].iter().map(|&line| if has_content(line) { line } else { "" }).collect();
    let is_whole =
        |line: &&&str| line.contains('X') && line.matches('(').count() == line.matches(')').count();
    let count = genes.iter().filter(|line| !line.is_empty()).count();
    let warning = (count > 1 && genes.iter().filter(is_whole).count() == count).then(|| {
        format!(
            "its {count} lines are read as one genotype; start each with `genotype:` to part them"
        )
    });
    let genotype = genes.join("\n");
    Some(Record { line: start + 1, warning, ..Record::new([("genotype", genotype.as_str())]) })
}

struct Reader<'a> {
    lines: Vec<&'a str>,
    next: usize,
}

impl Reader<'_> {
    fn next_record(&mut self) -> Option<Record> {
        loop {
            self.next += self.lines[self.next..].iter().position(|line| has_content(line))?;
            let (line, is_headed) = (self.next + 1, opens_record(self.lines[self.next]));
            self.next += usize::from(is_headed);
            let record = self.object(line, is_headed);
            if is_headed || record.damage.is_some() || record.get("genotype").is_some() {
                return Some(record);
            }
        }
    }

    /// Reads the fields of one object, of any class.
    fn object(&mut self, line: usize, is_headed: bool) -> Record {
        let mut record = Record { line, ..Record::default() };
        let (mut has_genotype, mut after_genotype) = (false, false);
        while let Some(&text) = self.lines.get(self.next).filter(|text| !opens_record(text)) {
            let is_genotype = has_key(text, "genotype");
            // A blank line ends a record, unless someone has only spaced out its name and genotype.
            let is_end = tidy(text).is_empty() && (has_genotype || !is_headed);
            let is_second_name = has_key(text, "name") && record.get("name").is_some();
            if is_end || has_genotype && (is_genotype || is_second_name) {
                break;
            }
            self.next += 1;
            let (number, field) = (self.next, split(text));
            match field {
                Some((key, "~")) => match self.block() {
                    Some(value) => record.push(key, &value),
                    None if is_genotype => {
                        record.damage = Some(format!("the `~` on line {number} is never closed"));
                    }
                    None => {}
                },
                Some((key, value)) => {
                    let unmarked = value.strip_prefix('~').and_then(|rest| rest.strip_suffix('~'));
                    record.push(key, unmarked.unwrap_or(value));
                }
                None if after_genotype && has_content(text) => {
                    let damage = format!("its genotype runs on to line {number} without `~` marks");
                    record.damage = Some(damage);
                }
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
        for (index, line) in self.lines.iter().enumerate().skip(self.next) {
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
                        self.next = index + 1;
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
