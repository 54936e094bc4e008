//! The settings as a table of dotted keys.

use toml::{Table, Value};

use crate::settings::Config;
use crate::suggest::nearest;

impl Config {
    /// Every setting's dotted key and value, in the order of the config file. A trained body is
    /// only summed up.
    pub fn entries(&self) -> Vec<(String, String)> {
        let shown =
            |(key, value): (String, Value)| match value.as_str().filter(|_| key == "genome.body") {
                Some(text) => (
                    key,
                    format!(
                        "{} bytes, with the checksum {:08x}",
                        text.len(),
                        crc32fast::hash(text.as_bytes())
                    ),
                ),
                None => (key, value.to_string()),
            };
        leaves(&to_table(self)).into_iter().map(shown).collect()
    }
}

pub(crate) fn to_table(config: &Config) -> Table {
    Table::try_from(config).expect("every setting has a TOML form")
}

pub(crate) fn find<'a>(table: &'a mut Table, key: &str) -> Option<&'a mut Value> {
    match key.split_once('.') {
        Some((section, rest)) => find(table.get_mut(section)?.as_table_mut()?, rest),
        None => table.get_mut(key),
    }
}

/// The values that are not tables, with their dotted keys.
pub(crate) fn leaves(table: &Table) -> Vec<(String, Value)> {
    let flatten = |(name, value): (&String, &Value)| match value {
        Value::Table(inner) => {
            leaves(inner).into_iter().map(|(key, leaf)| (format!("{name}.{key}"), leaf)).collect()
        }
        leaf => vec![(name.clone(), leaf.clone())],
    };
    table.iter().flat_map(flatten).collect()
}

pub(super) fn unknown_key(key: &str, table: &Table) -> String {
    if ["threads", "lanes", "out"].contains(&key) {
        return format!("`{key}` never changes a result, so it is not a setting; use `--{key}`");
    }
    let sections = table.iter().filter(|(_, value)| value.is_table()).map(|(name, _)| name.clone());
    let keys = leaves(table).into_iter().map(|(key, _)| key);
    let keys = keys.chain(sections).chain(["preset".into()]);
    let keys: Vec<String> = keys.filter(|known| known != key).collect();
    // The right name in the wrong section is as likely as a typing mistake.
    let last_word = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let moved = keys.iter().find(|known| last_word(known) == last_word(key));
    match moved.map(String::as_str).or_else(|| nearest(key, &keys)) {
        Some(meant) => format!("there is no setting `{key}`; did you mean `{meant}`?"),
        None => format!("there is no setting `{key}`; `sphyl evolve --print-config` lists them"),
    }
}
