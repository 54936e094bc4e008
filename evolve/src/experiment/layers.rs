//! Lays overrides over a preset, in order.

use serde::Deserialize;
use serde_value::DeserializerError;
use toml::{Table, Value};

use super::{Override, find, to_table};
use crate::encoding::GenomeSettings;
use crate::error::Error;
use crate::settings::{Config, PRESETS, Task};
use crate::suggest::unknown_choice;

/// This setting decides which others its table has.
const ENCODING: &str = "genome.encoding";

/// The settings in `table`, where `change` has just replaced the value `old`.
fn read(table: &Table, change: &Override, old: &Value) -> Result<Config, Error> {
    // Unlike toml's, this deserializer's errors can be told apart.
    let tree = serde_value::to_value(table).expect("a table is a tree of values");
    let config: Config = tree.deserialize_into().map_err(|error| change.explain(error, old))?;
    // It passes over the items that an array of fixed length has no room for.
    if let Some(given) = change.value.as_array()
        && let Some(Value::Array(kept)) = find(&mut to_table(&config), &change.key)
        && kept.len() != given.len()
    {
        let error = DeserializerError::InvalidLength(given.len(), kept.len().to_string());
        return Err(change.explain(error, old));
    }
    Ok(config)
}

/// The error for a number that its setting's type cannot hold. It names the setting's own limit,
/// which the checks give when they see the type's largest number instead.
fn too_large(table: &mut Table, change: &Override, old: &Value) -> Option<Error> {
    [u8::MAX.into(), u16::MAX.into(), u32::MAX.into(), i64::MAX].into_iter().find_map(|most| {
        let mut read_with = |number: i64| {
            let (capped, given) = change.capped(most, number)?;
            capped.write_into(table).ok()?;
            Some((read(table, &capped, old).ok()?, given))
        };
        if most.checked_add(1).and_then(&mut read_with).is_some() {
            return None;
        }
        let (config, given) = read_with(most)?;
        let fault = config.find_fault().err().filter(|fault| fault.keys.contains(&change.key));
        Some(change.error(match fault {
            Some(fault) => fault.cause.replace(&format!("not {most}"), &format!("not {given}")),
            None => format!("`{}` must be at most {most}, not {given}", change.key),
        }))
    })
}

impl Config {
    /// These settings with some changed, checked.
    pub fn with(&self, overrides: &[Override]) -> Result<Self, Error> {
        self.check()?;
        let mut table = to_table(self);
        let mut config = self.clone();
        if let Some(change) = overrides.iter().rfind(|change| change.key == ENCODING)
            && change.value.as_str() != Some(self.genome.encoding())
        {
            table["genome"] = Table::from_iter([("encoding".into(), change.value.clone())]).into();
            config = read(&table, change, &self.genome.encoding().into())?;
            table = to_table(&config);
        }
        for change in overrides.iter().filter(|change| change.key != ENCODING) {
            let old = change.write_into(&mut table)?;
            config = read(&table, change, &old)
                .map_err(|error| too_large(&mut table, change, &old).unwrap_or(error))?;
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
pub(crate) fn resolve_over(
    overrides: &[Override],
    inherited: Option<GenomeSettings>,
) -> Result<Config, Error> {
    let (presets, changes): (Vec<_>, Vec<_>) =
        overrides.iter().cloned().partition(|change| change.key == "preset");
    let is_open = presets.is_empty() && inherited.is_none();
    let mut base = inherited.map_or_else(Config::default, Config::preset_for);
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
    let task = task.unwrap_or(base.task);
    // The default bodies hardly ever have legs to stand on.
    if is_open && task == Task::WalkUpright {
        base = Config::legged();
    } else if is_open && task == Task::Pond {
        base = Config::pond();
    }
    task.definition().set_defaults(&mut base);
    base.with(&changes)
}
