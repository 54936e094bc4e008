//! config.toml, and any other file of settings.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Deserialize;
use sphyl_physics::read_text_file;
use toml::de::{DeTable, DeValue, ValueDeserializer};
use toml::{Table, Value};

use super::version::other_format;
use crate::error::Error;
use crate::experiment::{Override, find, leaves, resolve_over, to_table};
use crate::settings::{CONFIG_VERSION, Config, parse_number};

/// A trained model is in its config, with the hulls of its meshes.
const MAX_FILE_SIZE: u64 = 20 << 20;

impl Config {
    /// Every setting, as a config file.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("every setting has a TOML form")
    }

    /// Reads a config file's text, but not the founders that it names. Messages will speak of `path`.
    pub fn from_toml(text: &str, path: &Path) -> Result<Self, Error> {
        resolve_over(&overrides_in(text, path)?, None)
    }

    /// As [`Config::from_toml`], from the file itself.
    pub(crate) fn from_file(path: &Path) -> Result<Self, Error> {
        resolve_over(&read_overrides(path)?, None)
    }

    /// These settings with a config file's laid over them.
    pub(crate) fn with_file(&self, path: &Path) -> Result<Self, Error> {
        self.with(&read_overrides(path)?)
    }
}

pub(super) fn read_overrides(path: &Path) -> Result<Vec<Override>, Error> {
    overrides_in(&read_text_file(path, MAX_FILE_SIZE)?, path)
}

/// TOML takes only `true` and `false`, where Python writes `False` and spreadsheets `FALSE`.
fn with_lower_case_booleans(text: &str) -> String {
    let mut lowered = text.to_owned();
    // A quoted string or a comment is one token, with its marks.
    for token in toml_parser::Source::new(text).lex() {
        let word = &mut lowered[token.span().start()..token.span().end()];
        if ["true", "false"].iter().any(|it| word.eq_ignore_ascii_case(it)) {
            word.make_ascii_lowercase();
        }
    }
    lowered
}

/// A file's settings, each with its line.
fn overrides_in(text: &str, path: &Path) -> Result<Vec<Override>, Error> {
    let text = &with_lower_case_booleans(text);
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
    check_file(&overrides)?;
    Ok([implied_by(&overrides, path), overrides].concat())
}

/// A file that states its version may be older than some settings. Each that it lacks has the value
/// that its absence meant, which is its `#[serde(default)]`, even if today's default is another.
fn implied_by(file: &[Override], path: &Path) -> Vec<Override> {
    let value_of = |key: &str| file.iter().find(|it| it.key == key).map(|it| &it.value);
    if value_of("version").is_none() {
        return Vec::new();
    }
    fn clear(table: &mut Table) {
        table.retain(|key, value| value.is_table() || key == "encoding");
        table.iter_mut().filter_map(|(_, value)| value.as_table_mut()).for_each(clear);
    }
    let today = to_table(&Config::default());
    let mut empty = today.clone();
    clear(&mut empty);
    let absent = to_table(&Config::deserialize(empty).expect("every setting has a default"));
    // Those of any other encoding start from their `#[serde(default)]` anyway.
    let is_default_encoding = value_of("genome.encoding") == today["genome"].get("encoding");
    let applies =
        |key: &str| value_of(key).is_none() && (is_default_encoding || !key.starts_with("genome."));
    let pairs = leaves(&absent).into_iter().zip(leaves(&today));
    let implied = pairs.filter(|(absent, today)| absent != today && applies(&absent.0));
    implied.map(|((key, value), _)| Override::of(path.display().to_string(), key, value)).collect()
}

/// Refuses another version before any of its keys is called a mistake, and keys that differ only
/// in letter case.
fn check_file(overrides: &[Override]) -> Result<(), Error> {
    let mut keys = BTreeSet::new();
    for change in overrides {
        if change.key == "version"
            && let Some(found) = change.value.as_integer()
            && found != i64::from(CONFIG_VERSION)
        {
            return Err(change.error(other_format(found, CONFIG_VERSION)));
        }
        if !keys.insert(&change.key) {
            return Err(change.error(format!("`{}` is set twice", change.key)));
        }
    }
    Ok(())
}
