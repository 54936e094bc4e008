//! Lays a preset, a file and flags over each other, and traces each mistake to its line or flag.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use sphyl_physics::read_text_file;
use toml::de::{DeTable, DeValue, ValueDeserializer};
use toml::{Table, Value};

use super::{Config, FORMAT_VERSION, PRESETS, founders};
use crate::run::version::other_format;
use crate::{Error, GenomeSettings, OpenCreature, Task};

const MAX_FILE_SIZE: u64 = 1 << 20;
/// Below this, a whole number that is written with a point has lost no digit.
const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;
/// This setting decides which others its table has.
const ENCODING: &str = "genome.encoding";

/// A number written plainly (`0.005`) or as a fraction (`1/240`).
pub fn parse_number(text: &str) -> Option<f64> {
    let (over, under) = text.split_once('/').unwrap_or((text, "1"));
    Some(over.trim().parse::<f64>().ok()? / under.trim().parse::<f64>().ok()?)
}

/// A value as it is typed in a shell, which eats quotes: TOML, or else a padded number such as
/// `007`, a list such as `[twist,rigid]`, or a word.
fn typed_value(text: &str) -> Value {
    let text = text.trim();
    let parsed = ValueDeserializer::parse(text).and_then(Value::deserialize).ok();
    let padded = || text.parse().ok().map(Value::Integer);
    let list = || {
        let items = text.strip_prefix('[')?.strip_suffix(']').filter(|all| !all.contains('['))?;
        Some(Value::Array(items.split(',').map(typed_value).collect()))
    };
    parsed.or_else(padded).or_else(list).unwrap_or_else(|| text.into())
}

/// Changes a value, or each item of a list.
fn each_item(value: &Value, change: fn(&Value) -> Value) -> Value {
    match value {
        Value::Array(items) => Value::Array(items.iter().map(change).collect()),
        single => change(single),
    }
}

/// Whether letter case counts in the value of a setting, or of a creature file's key, of this name:
/// in names, paths, and the notations of Framsticks and of a program's own encodings.
pub(crate) fn keeps_case(name: &str) -> bool {
    let names = ["name", founders::KEY, "framsticks", "modifiers", "neuron_classes", "custom"];
    names.iter().any(|known| name.eq_ignore_ascii_case(known))
}

fn lower_case(value: &Value) -> Value {
    value.as_str().map_or_else(|| value.clone(), |word| Value::String(word.to_lowercase()))
}

/// A number or a truth value without its quotes, and `10` for `10.0`, which suits settings for
/// whole and for real numbers alike.
fn plain_value(value: &Value) -> Value {
    let unquoted = value.as_str().and_then(|text| match typed_value(text) {
        exact @ (Value::Integer(_) | Value::Boolean(_)) => Some(exact),
        _ => parse_number(text).map(Value::Float),
    });
    match unquoted.unwrap_or_else(|| value.clone()) {
        Value::Float(number) if number.fract() == 0.0 && number.abs() < LARGEST_EXACT => {
            Value::Integer(number as i64)
        }
        other => other,
    }
}

/// A value for one setting, and where it came from.
#[derive(Clone, Debug)]
pub struct Override {
    place: String,
    key: String,
    value: Value,
}

impl Override {
    /// `value` is TOML, in which a word needs no quotes. Messages will speak of `place`.
    pub fn new(place: impl Into<String>, key: &str, value: &str) -> Self {
        Self::of(place.into(), key.trim().into(), typed_value(value))
    }

    fn of(place: String, key: String, value: Value) -> Self {
        let name = key.rsplit('.').next().unwrap_or_default();
        let value = if keeps_case(name) { value } else { each_item(&value, lower_case) };
        Self { place, key, value }
    }

    /// Reads the `KEY=VALUE` that follows `flag` on a command line.
    pub fn parse(flag: &str, assignment: &str) -> Result<Self, Error> {
        let place = format!("{flag} {assignment}");
        match assignment.split_once('=') {
            Some((key, value)) => Ok(Self::new(place, key, value)),
            None => Err(Error::at(place, "expected KEY=VALUE, such as trial.duration=20")),
        }
    }

    /// Creature files, run folders or names, as the setting `founders`.
    pub fn founders(place: impl Into<String>, names: &[String]) -> Self {
        Self { place: place.into(), key: founders::KEY.into(), value: names.to_vec().into() }
    }

    /// The items of a list of words, or the one word.
    fn words(&self) -> Option<Vec<String>> {
        let word = |value: &Value| value.as_str().map(String::from);
        match &self.value {
            Value::Array(items) => items.iter().map(word).collect(),
            value => Some(vec![word(value)?]),
        }
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at(&self.place, cause)
    }

    /// Puts the value in place of the one that `table` has for its key.
    fn write_into(&self, table: &mut Table) -> Result<(), Error> {
        let Some(slot) = find(table, &self.key) else {
            return Err(self.error(unknown_key(&self.key, table)));
        };
        if let Some(first) = slot.as_table().and_then(|section| section.keys().next()) {
            let key = &self.key;
            return Err(
                self.error(format!("`{key}` is a section, of settings like `{key}.{first}`"))
            );
        }
        let is_text = slot.is_str() || self.key == founders::KEY;
        *slot = if is_text { self.value.clone() } else { each_item(&self.value, plain_value) };
        Ok(())
    }

    /// Rewords serde's complaint about the value.
    fn explain(&self, complaint: &str) -> Error {
        let Self { key, value, .. } = self;
        let expected = complaint.rsplit_once("expected ").map_or(complaint, |(_, end)| end);
        if let Some(rest) = complaint.strip_prefix("unknown variant `") {
            let word = rest.rsplit_once("`, expected").map_or(rest, |(word, _)| word);
            let choices: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
            return self.error(format!("`{key}` {}", unknown_choice(word, &choices)));
        }
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
        let wanted = match expected {
            "u8" | "u16" | "u32" | "u64" | "usize" => match plain_value(value) {
                Value::Integer(1..) => "a far smaller number",
                _ if value.as_str().is_some_and(is_digits) => "less than 2^63",
                _ => "a whole number, 0 or more",
            },
            "an array of length 2" | "fewer elements in array" | "2 elements in sequence" => {
                "a range, [least, greatest]"
            }
            "an array of length 3" | "3 elements in sequence" => "a direction, [x, y, z]",
            "f32" | "f64" => "a number",
            "a boolean" => "true or false",
            "a sequence" => "a list in square brackets",
            "a string" => "a name",
            _ if expected.starts_with("string") || expected.starts_with("table") => "a name",
            other => other,
        };
        self.error(format!("`{key}` must be {wanted}, not {value}"))
    }
}

/// Where a run's settings come from. Each overrules those before it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConfigSources {
    /// One of [`PRESETS`]. Without it, the file's `preset` key decides.
    pub preset: Option<String>,
    /// A TOML file with any of the settings.
    pub file: Option<PathBuf>,
    /// Single settings, in order.
    pub overrides: Vec<Override>,
    /// Opens a founder that is not a run. Without it, each must be a creature file.
    #[doc(hidden)]
    pub open_creature: Option<OpenCreature>,
}

impl ConfigSources {
    /// The checked settings, with their founders read.
    pub fn resolve(&self) -> Result<Config, Error> {
        let overrides = self.gather()?;
        let founders = overrides.iter().rfind(|change| change.key == founders::KEY);
        self.resolve_with_founders(
            &overrides,
            &founders.and_then(Override::words).unwrap_or_default(),
        )
    }

    /// The checked settings as a config file, which names the founders where they are now.
    pub fn to_toml(&self) -> Result<String, Error> {
        let mut config = self.resolve()?;
        let founders = self.gather()?.into_iter().rfind(|change| change.key == founders::KEY);
        let whole = |name: String| match Path::new(&name).canonicalize() {
            Ok(path) => path.to_string_lossy().into(),
            Err(_) => name,
        };
        let names = founders.and_then(|change| change.words()).unwrap_or_default();
        config.founders.names = names.into_iter().map(whole).collect();
        Ok(config.to_toml())
    }

    /// All that they say, in order.
    fn gather(&self) -> Result<Vec<Override>, Error> {
        let mut overrides = match &self.file {
            Some(path) => overrides_in(&read_text_file(path, MAX_FILE_SIZE)?, path)?,
            None => Vec::new(),
        };
        let in_file = overrides.len();
        overrides.extend(self.preset.iter().map(|name| Override::new("--preset", "preset", name)));
        overrides.extend(self.overrides.iter().cloned());
        for (index, change) in overrides.iter_mut().enumerate() {
            let Some(mut names) = change.words().filter(|_| change.key == founders::KEY) else {
                continue;
            };
            if let Some(file) = self.file.as_ref().filter(|_| index < in_file) {
                let beside =
                    |name: &String| founders::path_from(file, name).to_string_lossy().into();
                names = names.iter().map(beside).collect();
            }
            change.value = names.into();
        }
        Ok(overrides)
    }
}

impl Config {
    /// Reads a config file's text, but not the founders that it names. Messages will speak of `path`.
    pub fn from_toml(text: &str, path: &Path) -> Result<Self, Error> {
        resolve_over(&overrides_in(text, path)?, None)
    }

    /// As [`Config::from_toml`], from the file itself.
    pub(crate) fn from_file(path: &Path) -> Result<Self, Error> {
        Self::from_toml(&read_text_file(path, MAX_FILE_SIZE)?, path)
    }

    /// These settings with a config file's laid over them.
    pub(crate) fn with_file(&self, path: &Path) -> Result<Self, Error> {
        self.with(&overrides_in(&read_text_file(path, MAX_FILE_SIZE)?, path)?)
    }

    /// These settings with some changed, checked.
    pub fn with(&self, overrides: &[Override]) -> Result<Self, Error> {
        self.check()?;
        let mut table = to_table(self);
        let mut config = self.clone();
        let read = |table: &Table, change: &Override| {
            Self::deserialize(table.clone()).map_err(|error| change.explain(error.message()))
        };
        if let Some(change) = overrides.iter().rfind(|change| change.key == ENCODING)
            && change.value.as_str() != Some(self.genome.encoding())
        {
            table["genome"] = Table::from_iter([("encoding".into(), change.value.clone())]).into();
            config = read(&table, change)?;
            table = to_table(&config);
        }
        for change in overrides.iter().filter(|change| change.key != ENCODING) {
            change.write_into(&mut table)?;
            config = read(&table, change)?;
        }
        if config.founders.names == self.founders.names {
            config.founders = self.founders.clone();
        }
        if let Err(fault) = config.find_fault() {
            // A value that was left alone can only have been made wrong by another in its section.
            let section = |key: &str| key.split('.').next().map(str::to_owned);
            let is_near = |change: &&Override| section(&change.key) == section(&fault.keys[0]);
            let culprit = overrides.iter().rfind(|change| fault.keys.contains(&change.key));
            let culprit = culprit.or_else(|| overrides.iter().rfind(is_near));
            return Err(Error::at(culprit.map_or("settings", |change| &change.place), fault.cause));
        }
        Ok(config)
    }
}

/// `inherited` is the `[genome]` table to start from, with its preset, unless a preset is named.
pub(super) fn resolve_over(
    overrides: &[Override],
    inherited: Option<GenomeSettings>,
) -> Result<Config, Error> {
    let (presets, changes): (Vec<_>, Vec<_>) =
        overrides.iter().cloned().partition(|change| change.key == "preset");
    let mut base = inherited.map_or_else(Config::default, founders::preset_for);
    for choice in presets {
        let name = choice.value.as_str().map_or_else(|| choice.value.to_string(), Into::into);
        let Some((_, preset)) = PRESETS.iter().find(|preset| preset.0 == name) else {
            let names: Vec<&str> = PRESETS.iter().map(|preset| preset.0).collect();
            return Err(choice.error(format!("`preset` {}", unknown_choice(&name, &names))));
        };
        base = preset();
    }
    // A mistake in the task's name is reported with the others, in their order.
    let task = changes.iter().rfind(|change| change.key == "task");
    let task = task.and_then(|change| Task::deserialize(change.value.clone()).ok());
    task.unwrap_or(base.task).rules().set_defaults(&mut base);
    base.with(&changes)
}

/// A file's settings, each with its line.
fn overrides_in(text: &str, path: &Path) -> Result<Vec<Override>, Error> {
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let place = |offset: usize| {
        format!("{}: line {}", path.display(), 1 + line_ends.partition_point(|&end| end < offset))
    };
    let located = |error: toml::de::Error| {
        let span = error.span().unwrap_or_default();
        let fraction =
            text.get(span.clone()).filter(|it| it.contains('/') && parse_number(it).is_some());
        let hint = fraction.map(|it| format!("a fraction needs quotes: \"{it}\""));
        Error::at(place(span.start), hint.as_deref().unwrap_or(error.message()))
    };
    let mut known = to_table(&Config::default());
    let mut found = Vec::new();
    let mut tables = vec![(String::new(), DeTable::parse(text).map_err(located)?.into_inner())];
    while let Some((prefix, table)) = tables.pop() {
        for (name, value) in table {
            let key = format!("{prefix}{}", name.get_ref().to_lowercase());
            let offset = name.span().start;
            let is_section =
                prefix == "genome." || find(&mut known, &key).is_some_and(|value| value.is_table());
            match value.get_ref() {
                DeValue::Table(inner) if is_section => tables.push((key + ".", inner.clone())),
                _ => {
                    let value = Value::deserialize(ValueDeserializer::from(value));
                    let value = value.map_err(located)?;
                    found.push((offset, Override::of(place(offset), key, value)));
                }
            }
        }
    }
    found.sort_by_key(|&(offset, _)| offset);
    let overrides: Vec<Override> = found.into_iter().map(|(_, change)| change).collect();
    check_file(&overrides).map(|()| overrides)
}

/// Refuses another version before any of its keys is called a mistake, and keys that differ only
/// in letter case.
fn check_file(overrides: &[Override]) -> Result<(), Error> {
    let mut keys = BTreeSet::new();
    for change in overrides {
        if change.key == "version"
            && let Some(found) = change.value.as_integer()
            && found != i64::from(FORMAT_VERSION)
        {
            return Err(change.error(other_format(found, FORMAT_VERSION)));
        }
        if !keys.insert(&change.key) {
            return Err(change.error(format!("`{}` is set twice", change.key)));
        }
    }
    Ok(())
}

pub(super) fn to_table(config: &Config) -> Table {
    Table::try_from(config).expect("every setting has a TOML form")
}

fn find<'a>(table: &'a mut Table, key: &str) -> Option<&'a mut Value> {
    match key.split_once('.') {
        Some((section, rest)) => find(table.get_mut(section)?.as_table_mut()?, rest),
        None => table.get_mut(key),
    }
}

/// The values that are not tables, with their dotted keys.
pub(super) fn leaves(table: &Table) -> Vec<(String, Value)> {
    let flatten = |(name, value): (&String, &Value)| match value {
        Value::Table(inner) => {
            leaves(inner).into_iter().map(|(key, leaf)| (format!("{name}.{key}"), leaf)).collect()
        }
        leaf => vec![(name.clone(), leaf.clone())],
    };
    table.iter().flat_map(flatten).collect()
}

fn unknown_key(key: &str, table: &Table) -> String {
    if ["threads", "lanes", "out"].contains(&key) {
        return format!("`{key}` never changes a result, so it is not a setting; use `--{key}`");
    }
    let sections = table.iter().filter(|(_, value)| value.is_table()).map(|(name, _)| name.clone());
    let keys = leaves(table).into_iter().map(|(key, _)| key);
    let keys = keys.chain(sections).chain(["preset".into()]);
    let keys: Vec<String> = keys.filter(|known| known != key).collect();
    // The right name in the wrong section is as likely as a slip of the finger.
    let last_word = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let moved = keys.iter().find(|known| last_word(known) == last_word(key));
    let meant = moved.map_or_else(|| nearest(key, &keys), String::as_str);
    format!("there is no setting `{key}`; did you mean `{meant}`?")
}

/// The rest of a sentence about a setting whose value is `word`.
pub(crate) fn unknown_choice(word: &str, choices: &[&str]) -> String {
    let (meant, all) = (nearest(word, choices), choices.join(", "));
    format!("cannot be `{word}`; did you mean `{meant}`? The choices are: {all}")
}

pub(crate) fn nearest<'a>(word: &str, choices: &'a [impl AsRef<str>]) -> &'a str {
    let word: String = word.chars().take(100).flat_map(char::to_lowercase).collect();
    let likeness = |choice: &str| strsim::normalized_damerau_levenshtein(&word, choice);
    let choices = choices.iter().map(AsRef::as_ref);
    choices.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}
