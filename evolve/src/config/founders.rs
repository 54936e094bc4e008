//! Reads the founders that the settings name, and takes the preset and `[genome]` table from them.

use std::path::{Path, PathBuf};

use super::PRESETS;
use super::sources::{ConfigSources, Override, resolve_over};
use crate::founders::Stock;
use crate::{Config, Error, Founders, GenomeSettings};

pub(super) const KEY: &str = "founders";

/// In a config file, a path starts from the file's folder. A bare word that is no file there is
/// left as it is, as it may be a creature's name.
pub(super) fn path_from(file: &Path, word: &str) -> PathBuf {
    let beside = file.parent().unwrap_or(Path::new("")).join(word);
    let is_bare = !word.contains(|letter| letter == '.' || std::path::is_separator(letter));
    if is_bare && !beside.exists() { word.into() } else { beside }
}

/// The first preset of this encoding, around these settings: a swarm or a truss fits no other.
pub(super) fn preset_for(genome: GenomeSettings) -> Config {
    let mut presets = PRESETS.iter().map(|(_, preset)| preset());
    let preset = presets.find(|preset| preset.genome.encoding() == genome.encoding());
    Config { genome, ..preset.unwrap_or_default() }
}

impl ConfigSources {
    /// Each of `names` must come to the same settings, once the overrides are laid over its own.
    pub(super) fn resolve_with_founders(
        &self,
        overrides: &[Override],
        names: &[String],
    ) -> Result<Config, Error> {
        let mut stocks = Vec::new();
        let mut agreed: Option<Config> = None;
        for name in names {
            let stock = Stock::open(Path::new(name), self.open_creature)?;
            let unfit = |cause| Error::at(KEY, format!("{name}: {cause}"));
            let own = preset_for(stock.settings.clone());
            own.check().map_err(|error| unfit(error.to_string()))?;
            let own = resolve_over(overrides, Some(own.genome))?;
            let config = agreed.get_or_insert_with(|| own.clone());
            stock.check(config).map_err(unfit)?;
            let mut pairs = own.entries().into_iter().zip(config.entries());
            if let Some(((key, value), (_, other))) = pairs.find(|(own, other)| own != other) {
                let clash = format!("has `{key}` = {value}, but {} has {other}", names[0]);
                return Err(unfit(format!("{clash}; choose with --set {key}=VALUE")));
            }
            stocks.push(stock);
        }
        let mut config = agreed.map_or_else(|| resolve_over(overrides, None), Ok)?;
        if names.len() > config.population as usize {
            let counts = format!("{} are named, for {} places", names.len(), config.population);
            return Err(Error::at(KEY, format!("{counts}; raise `population`")));
        }
        if !stocks.is_empty() {
            config.founders = Founders::merge(&stocks, &config.genome);
        }
        Ok(config)
    }
}
