//! One setting's value, as a flag or a line of a file gives it.

use serde::Deserialize;
use serde_value::DeserializerError;
use toml::de::ValueDeserializer;
use toml::{Table, Value};

use super::table::{find, unknown_key};
use crate::error::Error;
use crate::settings::{Founders, parse_number};
use crate::suggest::unknown_choice;

/// Below this, a whole number that is written with a point has lost no digit.
const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;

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
fn each_item(value: &Value, change: impl Fn(&Value) -> Value) -> Value {
    match value {
        Value::Array(items) => Value::Array(items.iter().map(change).collect()),
        single => change(single),
    }
}

/// Whether letter case counts in the value of a setting, or of a creature file's key, of this name:
/// in names, paths, and the notations of Framsticks and of a program's own encodings.
pub(crate) fn keeps_case(name: &str) -> bool {
    let names = [
        "name",
        Founders::KEY,
        "framsticks",
        "modifiers",
        "neuron_classes",
        "custom",
        "body",
        "looks",
    ];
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
    pub(super) place: String,
    pub(crate) key: String,
    pub(crate) value: Value,
}

impl Override {
    /// `value` is TOML, in which a word needs no quotes. Messages will speak of `place`.
    pub fn new(place: impl Into<String>, key: &str, value: &str) -> Self {
        Self::of(place.into(), key.trim().into(), typed_value(value))
    }

    pub(crate) fn of(place: String, key: String, value: Value) -> Self {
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
        Self { place: place.into(), key: Founders::KEY.into(), value: names.to_vec().into() }
    }

    /// The items of a list of words, or the one word.
    pub(crate) fn words(&self) -> Option<Vec<String>> {
        let word = |value: &Value| value.as_str().map(String::from);
        match &self.value {
            Value::Array(items) => items.iter().map(word).collect(),
            value => Some(vec![word(value)?]),
        }
    }

    pub(crate) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at(&self.place, cause)
    }

    /// Puts the value in place of the one that `table` has for its key, and returns that one.
    pub(super) fn write_into(&self, table: &mut Table) -> Result<Value, Error> {
        let Some(slot) = find(table, &self.key) else {
            return Err(self.error(unknown_key(&self.key, table)));
        };
        if let Some(first) = slot.as_table().and_then(|section| section.keys().next()) {
            let key = &self.key;
            return Err(
                self.error(format!("`{key}` is a section, of settings like `{key}.{first}`"))
            );
        }
        let is_text = slot.is_str() || self.key == Founders::KEY;
        let value = if is_text { self.value.clone() } else { each_item(&self.value, plain_value) };
        Ok(std::mem::replace(slot, value))
    }

    /// This change with `instead` for each number above `most`, and one of those numbers as it was
    /// written.
    pub(super) fn capped(&self, most: i64, instead: i64) -> Option<(Self, String)> {
        let is_above = |item: &&Value| match plain_value(item) {
            Value::Integer(number) => number > most,
            Value::Float(number) => number >= most as f64,
            _ => false,
        };
        let items = self.value.as_array().map_or(std::slice::from_ref(&self.value), Vec::as_slice);
        let given = items.iter().find(is_above)?.to_string().replace('"', "");
        let value =
            each_item(&self.value, |it| if is_above(&it) { instead.into() } else { it.clone() });
        Some((Self { value, ..self.clone() }, given))
    }

    /// Says why the value does not suit its setting, whose value was `old`.
    pub(super) fn explain(&self, error: DeserializerError, old: &Value) -> Error {
        let Self { key, value, .. } = self;
        let wanted = match &error {
            DeserializerError::UnknownVariant(word, choices) => {
                return self.error(format!("`{key}` {}", unknown_choice(word, choices)));
            }
            // Only the settings that take several types say what they want.
            DeserializerError::Custom(wanted) => wanted.trim_start_matches("expected "),
            _ => kind_of(old),
        };
        self.error(format!("`{key}` must be {wanted}, not {value}"))
    }
}

/// What a setting takes, going by its `old` value.
fn kind_of(old: &Value) -> &'static str {
    match old {
        Value::Integer(_) => "a whole number, 0 or more",
        Value::Float(_) => "a number",
        Value::Boolean(_) => "true or false",
        Value::Array(items) => match items.as_slice() {
            [Value::Integer(_), _] => "a range, [least, greatest], of whole numbers",
            [Value::Float(_), _] => "a range, [least, greatest]",
            [Value::Float(_), _, _] => "a direction, [x, y, z]",
            _ => "a list of names in square brackets",
        },
        _ => "a name",
    }
}
