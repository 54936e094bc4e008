//! Framsticks' `.gen` files: records of `key:value` lines, each headed by `org:`.

/// A record ends after this many; Framsticks writes about 30.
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
        self.fields.push(Field { key: key.to_ascii_lowercase(), value: value.into() });
    }
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

fn opens_record(line: &str) -> bool {
    line.trim().eq_ignore_ascii_case("org:")
}

/// A line's key and value.
fn split(line: &str) -> Option<(&str, &str)> {
    let is_key = |key: &str| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let (key, value) = line.split_once(':')?;
    Some((key.trim(), value.trim())).filter(|(key, _)| !key.is_empty() && is_key(key))
}

/// The records of a file. Text with no `org:` line and no `genotype:` line is one bare genotype.
pub fn read(text: &str) -> impl Iterator<Item = Record> {
    let lines: Vec<&str> =
        if text.contains('\n') { text.lines().collect() } else { text.split('\r').collect() };
    let has_records = lines.iter().any(|line| opens_record(line));
    let names_genotype = |line: &&str| split(line).is_some_and(|(key, _)| key == "genotype");
    let mut reader = Reader { next: 0, lines };
    let mut only = None;
    if !has_records {
        let lines = &reader.lines;
        let start = lines.iter().position(|line| !line.trim().is_empty() && !is_comment(line));
        only = match start {
            Some(start) if !lines.iter().any(names_genotype) => {
                let genotype = lines[start..].join("\n");
                Some(Record { line: start + 1, ..Record::new([("genotype", &*genotype)]) })
            }
            _ => start.map(|start| reader.record(start + 1)),
        };
    }
    only.into_iter().chain(std::iter::from_fn(move || reader.next_record()))
}

struct Reader<'a> {
    lines: Vec<&'a str>,
    next: usize,
}

impl Reader<'_> {
    fn next_record(&mut self) -> Option<Record> {
        self.next += self.lines[self.next..].iter().position(|line| opens_record(line))? + 1;
        Some(self.record(self.next))
    }

    /// Reads up to the next `org:`, keeping the fields that come before an object of another class.
    fn record(&mut self, line: usize) -> Record {
        let mut record = Record { line, ..Record::default() };
        let (mut after_blank, mut after_genotype, mut ended) = (false, false, false);
        while let Some(&text) = self.lines.get(self.next).filter(|text| !opens_record(text)) {
            self.next += 1;
            let (number, field) = (self.next, split(text));
            // A blank line ends a record, unless someone has only spaced out its name and genotype.
            ended = ended
                || record.fields.len() == MAX_FIELDS
                || after_blank && !text.trim().is_empty() && record.get("genotype").is_some();
            match field {
                Some((key, value)) => {
                    let block = (value == "~").then(|| self.block());
                    let unmarked = value.strip_prefix('~').and_then(|rest| rest.strip_suffix('~'));
                    match block {
                        _ if ended => {}
                        None => record.push(key, unmarked.unwrap_or(value)),
                        Some(Some(value)) => record.push(key, &value),
                        Some(None) if key == "genotype" => {
                            record.damage =
                                Some(format!("the `~` on line {number} is never closed"));
                        }
                        Some(None) => {}
                    }
                }
                None if after_genotype && !text.trim().is_empty() && !is_comment(text) => {
                    let damage = format!("its genotype runs on to line {number} without `~` marks");
                    record.damage = Some(damage);
                }
                None => {}
            }
            after_blank = text.trim().is_empty();
            after_genotype = field.is_some_and(|(key, value)| key == "genotype" && value != "~");
        }
        record
    }

    /// The value that runs up to the next `~`. It is `None` if there is none, or if that `~` opens
    /// a value of its own; nothing is then consumed, so that later records are still found.
    fn block(&mut self) -> Option<String> {
        let mut value = String::new();
        for (index, line) in self.lines.iter().enumerate().skip(self.next) {
            let mut letters = line.chars().peekable();
            while let Some(letter) = letters.next() {
                match letter {
                    '\\' => {
                        value.push(letters.next_if(|&c| c == '~' || c == '\\').unwrap_or(letter))
                    }
                    '~' if opens_value(line) => return None,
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
