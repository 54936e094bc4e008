//! A creature file, such as a run's best.json.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use sphyl_genome::Encoding;
use sphyl_physics::{PHYSICS_VERSION, read_text_file};

use super::RunFolder;
use super::version::{other_format, other_physics};
use crate::encoding::{AnyEncoding, Genome};
use crate::error::Error;
use crate::experiment::keeps_case;
use crate::population::{Creature, Thresholds};
use crate::settings::Config;

const MAX_FILE_SIZE: u64 = 64 << 20;

impl Creature {
    /// Reads a creature file, or a run folder's champion. Unlike [`Creature::from_json`], which
    /// must take any mutant, it refuses a genome that is too large to grow under any settings.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if path.is_dir() {
            return RunFolder::open(path)?.champion();
        }
        let creature = Self::from_json(&read_text_file(path, MAX_FILE_SIZE)?, path)?;
        let size = AnyEncoding::new(&creature.settings)?.check_size(&creature.genome);
        size.map(|()| creature).map_err(|error| Error::in_file(path, format!("genome: {error}")))
    }

    /// Reads and checks a creature file's text. Messages will speak of `path`.
    pub fn from_json(text: &str, path: &Path) -> Result<Self, Error> {
        let as_written = serde_json::from_str(text).ok().filter(Self::is_of_this_format);
        let creature = as_written.map_or_else(|| parse_any_spelling(text), Ok);
        let checked = creature.and_then(|creature| creature.check().map(|()| creature));
        checked.map_err(|cause| Error::in_file(path, cause))
    }

    /// The rest of a sentence that warns of it, if another version of the physics scored it.
    pub fn physics_warning(&self) -> Option<String> {
        other_physics(self.physics_version).map(|cause| format!("{cause}; its score may differ"))
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a creature has a JSON form") + "\n"
    }
}

/// Reads it as a person or another language's JSON library spells it, or says what is wrong.
fn parse_any_spelling(text: &str) -> Result<Creature, String> {
    let parsed =
        serde_json::from_str(text).or_else(|_| serde_json::from_str(&lower_literals(text)));
    let written: Value = parsed.map_err(|error| {
        let hint = if error.is_eof() { "; is it cut short?" } else { "" };
        format!("is not a creature file: {error}{hint}")
    })?;
    let mut tree = respelt(written.clone())?;
    if tree.get("genome").is_some() && tree.get("physics_version").is_none() {
        complete(&mut tree);
    }
    if tree["format"] != Creature::FORMAT {
        let format = Creature::FORMAT;
        return Err(format!("is not a creature file: it lacks \"format\": \"{format}\""));
    }
    if let Some(version) =
        tree["version"].as_i64().filter(|&it| it != i64::from(Creature::FORMAT_VERSION))
    {
        return Err(other_format(version, Creature::FORMAT_VERSION));
    }
    // Only the text knows its lines, and the keys that it has twice.
    let in_text = &mut serde_json::Deserializer::from_str(text);
    match (
        serde_path_to_error::deserialize(tree),
        serde_path_to_error::deserialize::<_, Creature>(in_text),
    ) {
        (Err(error), Err(located))
            if located.path().to_string().starts_with(&error.path().to_string()) =>
        {
            Err(located.to_string())
        }
        (Ok(_), Err(twice))
            if twice.inner().is_data() && serde_json::from_value::<Creature>(written).is_ok() =>
        {
            Err(twice.to_string())
        }
        (creature, _) => creature.map_err(|error| error.to_string()),
    }
}

/// A file that no physics has scored was written by hand, and needs only its genome. The rest is
/// that of a new creature, with settings under which the genome grows as it is written.
fn complete(tree: &mut Value) {
    fn fill(value: &mut Value, defaults: Value) {
        if let (Value::Object(fields), Value::Object(defaults)) = (value, defaults) {
            for (key, default) in defaults {
                match fields.get_mut(&key) {
                    Some(field) => fill(field, default),
                    None => drop(fields.insert(key, default)),
                }
            }
        }
    }
    // A mistake in the genome is reported when the whole file is read.
    let settings = Genome::deserialize(&tree["genome"]).map(|genome| Config::suiting(&genome));
    let defaults = json!({
        "format": Creature::FORMAT,
        "version": Creature::FORMAT_VERSION,
        "physics_version": PHYSICS_VERSION,
        "fitness": 0,
        "generation": 0,
        "bars": Thresholds::default(),
        "settings": settings.unwrap_or_default(),
    });
    fill(tree, defaults);
}

/// `true` for `True` or `TRUE`, and likewise `false` and `null`. Strings stay as they are.
fn lower_literals(text: &str) -> String {
    let mut is_string = false;
    let lower = |piece: &str| {
        let lowered = if is_string { piece.into() } else { piece.to_ascii_lowercase() };
        let escapes = piece.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count();
        is_string ^= escapes % 2 == 0;
        lowered
    };
    text.split_inclusive('"').map(lower).collect()
}

/// With its keys and keywords in lower case, and `10` for `10.0`, which suits whole and real
/// numbers alike.
fn respelt(value: Value) -> Result<Value, String> {
    Ok(match value {
        Value::String(word) => word.to_ascii_lowercase().into(),
        Value::Array(items) => items.into_iter().map(respelt).collect::<Result<_, _>>()?,
        Value::Object(fields) => {
            let mut lowered = serde_json::Map::new();
            for (key, value) in fields {
                let value = if keeps_case(&key) { value } else { respelt(value)? };
                if lowered.insert(key.to_ascii_lowercase(), value).is_some() {
                    return Err(format!("duplicate field `{key}`"));
                }
            }
            lowered.into()
        }
        // −0 must keep its sign.
        Value::Number(number) => match number.as_f64().filter(|_| number.is_f64()) {
            Some(real) if (real as i64 as f64).to_bits() == real.to_bits() => (real as i64).into(),
            _ => number.into(),
        },
        other => other,
    })
}
