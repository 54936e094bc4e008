//! Reads a run's settings from a preset, a file, flags, and the founders that those name.

use std::path::{Path, PathBuf};

use super::config::read_overrides;
use super::founders::{FoundersFile, OpenCreature};
use crate::error::Error;
use crate::experiment::{Override, resolve_over};
use crate::settings::{Config, Founders};

const KEY: &str = Founders::KEY;

/// Where a run's settings come from. Each overrules those before it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConfigSources {
    /// One of [`PRESETS`](crate::PRESETS). Without it, the file's `preset` key decides.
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
        let founders = overrides.iter().rfind(|change| change.key == KEY);
        self.resolve_with_founders(
            &overrides,
            &founders.and_then(Override::words).unwrap_or_default(),
        )
    }

    /// The checked settings as a config file, which names the founders where they are now.
    pub fn to_toml(&self) -> Result<String, Error> {
        let mut config = self.resolve()?;
        let founders = self.gather()?.into_iter().rfind(|change| change.key == KEY);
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
            Some(path) => read_overrides(path)?,
            None => Vec::new(),
        };
        let in_file = overrides.len();
        overrides.extend(self.preset.iter().map(|name| Override::new("--preset", "preset", name)));
        overrides.extend(self.overrides.iter().cloned());
        for (index, change) in overrides.iter_mut().enumerate() {
            let Some(mut names) = change.words().filter(|_| change.key == KEY) else {
                continue;
            };
            if let Some(file) = self.file.as_ref().filter(|_| index < in_file) {
                let beside = |name: &String| path_from(file, name).to_string_lossy().into();
                names = names.iter().map(beside).collect();
            }
            change.value = names.into();
        }
        Ok(overrides)
    }

    /// Each of `names` must come to the same settings, once the overrides are laid over its own.
    fn resolve_with_founders(
        &self,
        overrides: &[Override],
        names: &[String],
    ) -> Result<Config, Error> {
        let mut files = Vec::new();
        let mut agreed: Option<Config> = None;
        for name in names {
            let file = FoundersFile::open(Path::new(name), self.open_creature)?;
            let unfit = |cause| Error::at(KEY, format!("{name}: {cause}"));
            let own = Config::preset_for(file.settings.clone());
            own.check().map_err(|error| unfit(error.to_string()))?;
            let own = resolve_over(overrides, Some(own.genome))?;
            let config = agreed.get_or_insert_with(|| own.clone());
            file.check(config).map_err(unfit)?;
            let pairs = own.entries().into_iter().zip(config.entries());
            // Any other clash follows from one of the genome's.
            let clashes = pairs.filter(|(own, other)| own != other);
            let clash = clashes.min_by_key(|((key, _), _)| !key.starts_with("genome."));
            if let Some(((key, value), (_, other))) = clash {
                let clash = format!("has `{key}` = {value}, but {} has {other}", names[0]);
                return Err(unfit(format!(
                    "{clash}; choose with --set {key}=VALUE, or name a --preset"
                )));
            }
            files.push(file);
        }
        let mut config = agreed.map_or_else(|| resolve_over(overrides, None), Ok)?;
        if names.len() > config.population as usize {
            let counts = format!("{} are named, for {} places", names.len(), config.population);
            return Err(Error::at(KEY, format!("{counts}; raise `population`")));
        }
        if !files.is_empty() {
            config.founders = Founders::merge(&files, &config.genome);
        }
        Ok(config)
    }
}

/// In a config file, a path starts from the file's folder. A bare word that is no file there is
/// left as it is, as it may be a creature's name.
fn path_from(file: &Path, word: &str) -> PathBuf {
    let beside = file.parent().unwrap_or(Path::new("")).join(word);
    let is_bare = !word.contains(|letter| letter == '.' || std::path::is_separator(letter));
    if is_bare && !beside.exists() { word.into() } else { beside }
}
