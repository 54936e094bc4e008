//! What a sweep is asked to run, and how that joins the study that is already there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Condition, Level, Slot, Study};
use crate::error::Error;
use crate::experiment::Override;
use crate::settings::Config;
use crate::store::ConfigSources;
use crate::store::study::{MAX_RUNS, check_size, is_safe_letter};

/// The key under which named conditions are listed.
const NAMED: &str = "condition";
const MAX_KEYS: usize = 32;
const MAX_NAME_LENGTH: usize = 100;
const MAX_FOLDER_LENGTH: usize = 80;
/// pandas or R would read these as a missing value.
const MISSING: [&str; 9] = ["NA", "N/A", "n/a", "<NA>", "NaN", "nan", "None", "NULL", "null"];

/// Something that is varied.
#[derive(Clone, Debug)]
pub struct Factor {
    pub(super) key: String,
    levels: Vec<Level>,
}

/// Every combination of the factors' levels, with each seed.
#[derive(Clone, Debug, Default)]
pub struct Design {
    /// The settings that all conditions start from.
    pub base: ConfigSources,
    /// With none, there is one condition.
    pub factors: Vec<Factor>,
    /// With none, those that the study already has.
    pub seeds: BTreeSet<u64>,
}

/// Splits at the commas that are outside brackets and quotes.
fn split_list(text: &str) -> Result<Vec<&str>, &'static str> {
    let (mut items, mut start, mut depth, mut quote) = (Vec::new(), 0, 0_usize, None);
    let mut escaped = false;
    for (at, letter) in text.char_indices() {
        match (quote, letter) {
            _ if std::mem::take(&mut escaped) => {}
            (Some('"'), '\\') => escaped = true,
            (Some(open), _) => quote = quote.filter(|_| letter != open),
            (None, '"' | '\'') => quote = Some(letter),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => {
                depth = depth.checked_sub(1).ok_or("a bracket is closed but was never opened")?;
            }
            (None, ',') if depth == 0 => {
                items.push(text[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    items.push(text[start..].trim());
    match (depth, quote) {
        _ if items.contains(&"") => Err("a value is empty"),
        (0, None) => Ok(items),
        _ => Err("a bracket or a quote is never closed"),
    }
}

fn unquoted(value: &str) -> &str {
    let inside = |quote: char| value.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(value)
}

impl Factor {
    /// Reads the `KEY=A,B,...` of `--vary`.
    pub fn varying(text: &str) -> Result<Self, Error> {
        let fault = |cause| Error::at(format!("--vary {text}"), cause);
        let (key, values) = (text.split_once('='))
            .ok_or_else(|| fault("expected KEY=A,B, such as population=100,300"))?;
        let key = key.trim();
        if key == NAMED {
            return Err(fault("conditions are named with --condition NAME:KEY=VALUE"));
        }
        let level =
            |value| Level { label: unquoted(value).into(), sets: vec![format!("{key}={value}")] };
        let levels = split_list(values).map_err(fault)?.into_iter().map(level).collect();
        Ok(Self { key: key.into(), levels })
    }

    /// Reads each `NAME:KEY=VALUE,...` of `--condition`.
    pub fn named(conditions: &[String]) -> Result<Self, Error> {
        let mut levels: Vec<Level> = Vec::new();
        for text in conditions {
            let fault = |cause: &str| Error::at(format!("--condition {text}"), cause);
            let Some((name, sets)) = text.split_once(':') else {
                return Err(fault("expected NAME:KEY=VALUE,..., or NAME: for the base settings"));
            };
            let name = name.trim();
            if !(1..=MAX_NAME_LENGTH).contains(&name.chars().count())
                || name.contains(char::is_control)
            {
                return Err(fault(&format!(
                    "a name is 1 to {MAX_NAME_LENGTH} printing characters"
                )));
            }
            if MISSING.contains(&name) {
                return Err(fault("pandas or R would read that name as a missing value"));
            }
            if levels.iter().any(|level| level.label == name) {
                return Err(fault("another condition has that name"));
            }
            let sets = if sets.trim().is_empty() { Ok(Vec::new()) } else { split_list(sets) };
            let sets = sets.map_err(fault)?.into_iter().map(Into::into).collect();
            levels.push(Level { label: name.into(), sets });
        }
        Ok(Self { key: NAMED.into(), levels })
    }

    fn flag(&self) -> String {
        if self.key == NAMED { "--condition".into() } else { format!("--vary {}", self.key) }
    }

    fn keys_set(&self) -> BTreeSet<&str> {
        let sets = self.levels.iter().flat_map(|level| &level.sets);
        sets.filter_map(|set| Some(set.split_once('=')?.0.trim())).collect()
    }
}

/// Reads seeds such as `1..10` or `1,2,7..9`. A range includes both ends.
pub fn parse_seeds(text: &str) -> Result<BTreeSet<u64>, String> {
    let number = |word: &str| {
        let seed = word.trim().parse::<i64>().ok().and_then(|seed| u64::try_from(seed).ok());
        seed.ok_or("expected whole numbers from 0 to 2^63 - 1, such as 1..10 or 1,2,7..9")
    };
    let mut seeds = BTreeSet::new();
    for item in text.split(',') {
        let (first, last) = item.split_once("..").unwrap_or((item, item));
        let (first, last) = (number(first)?, number(last.strip_prefix('=').unwrap_or(last))?);
        if last < first {
            return Err(format!("the range {item} runs backwards"));
        }
        if last - first >= (MAX_RUNS - seeds.len()) as u64 {
            return Err(format!("a study may have {MAX_RUNS} runs"));
        }
        seeds.extend(first..=last);
    }
    Ok(seeds)
}

/// A name that any file system takes. Unless it spells the levels exactly, and would on a system
/// that ignores case, it ends in a checksum of them.
fn folder_name(keys: &[String], levels: &[Level]) -> String {
    let words = keys.iter().zip(levels).map(|(key, level)| format!("{key}={}", level.label));
    let exact = words.collect::<Vec<_>>().join("+");
    let mut name = exact.to_ascii_lowercase().replace(|letter| !is_safe_letter(letter), "_");
    name.truncate(MAX_FOLDER_LENGTH);
    match name.as_str() {
        "" => "all".into(),
        _ if name == exact && !name.ends_with('.') => name,
        _ => format!("{name}-{:08x}", crc32fast::hash(exact.as_bytes())),
    }
}

/// What each level comes to, so that `0.5`, `0.50` and `1/2` are one.
fn meanings(keys: &[String], levels: &[Level], settings: &Config) -> Vec<String> {
    let entries: BTreeMap<String, String> = settings.entries().into_iter().collect();
    let meaning =
        |(key, level): (&String, &Level)| entries.get(key).unwrap_or(&level.label).clone();
    keys.iter().zip(levels).map(meaning).collect()
}

/// The first setting in which they differ, in words.
pub(super) fn difference(was: &Config, is: &Config) -> Option<String> {
    let mut pairs = was.entries().into_iter().zip(is.entries());
    let ((key, was), (_, is)) = pairs.find(|(was, is)| was != is)?;
    Some(format!("`{key}` is {is}, but the study was made with {was}"))
}

fn refuse_a_change(folder: &Path, was: &Config, is: &Config) -> Result<(), Error> {
    let remedy = "Give the same settings to extend it, or choose another folder";
    // Founders are named by the checksum of their file, which a new gene changes.
    let mut founders = was.founders.clone();
    let mut is = is.clone();
    if founders.names != is.founders.names
        && founders.load(folder).is_ok()
        && founders.genomes() == is.founders.genomes()
    {
        is.founders = founders;
    }
    // Equal settings are the rule, and far quicker to compare than to list.
    match (*was != is).then(|| difference(was, &is)).flatten() {
        Some(change) => Err(Error::in_file(folder, format!("{change}. {remedy}"))),
        None => Ok(()),
    }
}

impl Design {
    /// Whether it names no setting and no condition. Added to a study, it stands for all of that.
    fn is_bare(&self) -> bool {
        let ConfigSources { preset, file, overrides, .. } = &self.base;
        preset.is_none() && file.is_none() && overrides.is_empty() && self.factors.is_empty()
    }

    fn resolve(&self, keys: &[String], levels: &[Level]) -> Result<Config, Error> {
        let mut sources = self.base.clone();
        for (key, level) in keys.iter().zip(levels) {
            let flag = if key == NAMED {
                format!("--condition {}:", level.label)
            } else {
                "--vary".into()
            };
            for set in &level.sets {
                sources.overrides.push(Override::parse(&flag, set)?);
            }
        }
        Ok(Config { seed: 0, ..sources.resolve()? })
    }

    /// The factors, in the order of the study's keys.
    fn factors_of(&self, study: &Study) -> Result<Vec<&Factor>, Error> {
        if self.factors.len() > MAX_KEYS {
            return Err(Error::at("--vary", format!("a study may vary {MAX_KEYS} keys")));
        }
        let mut taken = BTreeSet::new();
        for factor in &self.factors {
            for key in factor.keys_set() {
                if key == "seed" {
                    return Err(Error::at(factor.flag(), "seeds are given with --seeds"));
                }
                if !taken.insert(key) {
                    return Err(Error::at(factor.flag(), format!("`{key}` is varied twice")));
                }
            }
        }
        let find = |key: &String| self.factors.iter().find(|factor| factor.key == *key);
        let factors: Option<Vec<&Factor>> = study.keys().iter().map(find).collect();
        factors.filter(|factors| factors.len() == self.factors.len()).ok_or_else(|| {
            let keys = study.keys().join(", ");
            let keys = if keys.is_empty() { "nothing" } else { &keys };
            let cause = format!("varies {keys}; a sweep that extends it must vary the same");
            Error::in_file(study.folder(), cause)
        })
    }

    /// Every combination of levels. The last factor changes fastest.
    fn combinations(factors: &[&Factor]) -> Vec<Vec<Level>> {
        factors.iter().fold(vec![Vec::new()], |partial, factor| {
            let grow = |levels: &Vec<Level>, level| [levels, std::slice::from_ref(level)].concat();
            let grown = partial.iter().map(|some| factor.levels.iter().map(|one| grow(some, one)));
            grown.flatten().collect()
        })
    }

    fn add_seeds_to(&self, study: &mut Study) -> Result<Vec<Slot>, Error> {
        let conditions = &mut study.manifest.conditions;
        check_size(conditions.len(), conditions.len() * self.seeds.len())
            .map_err(|cause| Error::at("--seeds", cause))?;
        conditions.iter_mut().for_each(|condition| condition.seeds.extend(&self.seeds));
        let mut slots = study.slots();
        slots.retain(|slot| self.seeds.is_empty() || self.seeds.contains(&slot.seed));
        slots.sort();
        Ok(slots)
    }

    /// Adds its conditions and seeds to the study, and gives its runs.
    pub(super) fn add_to(&self, study: &mut Study) -> Result<Vec<Slot>, Error> {
        if self.is_bare() && !study.conditions().is_empty() {
            return self.add_seeds_to(study);
        }
        let factors = self.factors_of(study)?;
        let mut seeds = self.seeds.clone();
        if seeds.is_empty() {
            seeds.extend(study.conditions().iter().flat_map(|condition| &condition.seeds));
        }
        if seeds.is_empty() {
            return Err(Error::at("--seeds", "a new study needs them, such as --seeds 1..10"));
        }
        let count = factors.iter().map(|factor| factor.levels.len()).fold(1, usize::saturating_mul);
        check_size(count, count.saturating_mul(seeds.len()))
            .map_err(|cause| Error::at("--vary and --seeds", cause))?;

        let (folder, keys) = (study.folder.clone(), study.keys().to_vec());
        let conditions = &mut study.manifest.conditions;
        let (mut places, mut spellings) = (BTreeMap::new(), BTreeMap::new());
        for (place, old) in conditions.iter().enumerate() {
            refuse_a_change(&folder, &old.settings, &self.resolve(&keys, &old.levels)?)?;
            let meanings = meanings(&keys, &old.levels, &old.settings);
            spellings.extend(meanings.iter().cloned().enumerate().zip(old.levels.iter().cloned()));
            places.insert(meanings, place);
        }

        let mut slots = BTreeSet::new();
        let mut chosen = BTreeSet::new();
        for typed in Self::combinations(&factors) {
            let settings = self.resolve(&keys, &typed)?;
            let meanings = meanings(&keys, &typed, &settings);
            // A level keeps the spelling, and a name the settings, that the study first knew it by.
            let spell = |(meaning, level)| spellings.entry(meaning).or_insert(level).clone();
            let levels: Vec<Level> = meanings
                .iter()
                .cloned()
                .enumerate()
                .zip(typed.iter().cloned())
                .map(spell)
                .collect();
            if levels != typed {
                refuse_a_change(&folder, &self.resolve(&keys, &levels)?, &settings)?;
            }
            let condition = *places.entry(meanings).or_insert(conditions.len());
            if !chosen.insert(condition) {
                let twin = (0..keys.len()).rfind(|&at| levels[at] != typed[at]);
                let place = twin.map_or("--vary".into(), |at| factors[at].flag());
                return Err(Error::at(place, "a value is given twice"));
            }
            if condition == conditions.len() {
                let folder = folder_name(&keys, &levels);
                conditions.push(Condition { levels, folder, seeds: BTreeSet::new(), settings });
            }
            conditions[condition].seeds.extend(&seeds);
            slots.extend(seeds.iter().map(|&seed| Slot { seed, condition }));
        }
        Ok(slots.into_iter().collect())
    }
}
