//! The encodings that a program adds. A run holds their genomes as JSON text, so that it can store
//! them without knowing their type.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use crate::{Encoding, GenomeError, Inviable, Phenotype, Rng, Scope};

type Shared = Arc<dyn Encoding<Genome = Genome> + Send + Sync>;

/// The JSON form of a registered encoding's genome.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Genome(pub String);

/// Chooses a registered encoding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CustomSettings {
    /// The name that it was registered under.
    pub name: String,
}

fn registered() -> MutexGuard<'static, BTreeMap<String, Shared>> {
    static ENCODINGS: Mutex<BTreeMap<String, Shared>> = Mutex::new(BTreeMap::new());
    ENCODINGS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Adds an encoding to this process, and gives the settings that choose it. From then on, configs,
/// creatures and runs that name it open. Fails if the name is taken.
pub fn register(
    name: &str,
    encoding: impl Encoding + Send + Sync + 'static,
) -> Result<CustomSettings, GenomeError> {
    let mut encodings = registered();
    if encodings.contains_key(name) {
        return Err(GenomeError::new("name", format!("{name:?} is registered already")));
    }
    encodings.insert(name.into(), Arc::new(AsText(encoding)));
    Ok(CustomSettings { name: name.into() })
}

/// A registered encoding. It stands for the [`Encoding`] that it holds.
#[derive(Clone)]
pub struct CustomEncoding(Shared);

impl CustomEncoding {
    /// Fails unless this process has registered the name.
    pub fn new(CustomSettings { name }: CustomSettings) -> Result<Self, GenomeError> {
        let problem =
            || format!("is {name:?}, which needs the program that registers that encoding");
        let found = registered().get(&name).cloned();
        found.map(Self).ok_or_else(|| GenomeError::new("name", problem()))
    }
}

impl std::ops::Deref for CustomEncoding {
    type Target = dyn Encoding<Genome = Genome> + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl fmt::Debug for CustomEncoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("CustomEncoding")
    }
}

/// Varying text that is not one of its genomes leaves that text as it is.
struct AsText<E>(E);

impl<E: Encoding> AsText<E> {
    fn read(&self, text: &Genome) -> Result<E::Genome, GenomeError> {
        let genome = serde_json::from_str(&text.0)
            .map_err(|error| GenomeError::new("custom", error.to_string()))?;
        self.0.validate(&genome).map(|()| genome)
    }

    fn write(genome: &E::Genome) -> Genome {
        Genome(serde_json::to_string(genome).expect("a genome has a JSON form"))
    }

    fn change(&self, text: &mut Genome, change: impl FnOnce(&mut E::Genome)) {
        if let Ok(mut genome) = self.read(text) {
            change(&mut genome);
            *text = Self::write(&genome);
        }
    }

    fn mate(
        &self,
        [a, b]: [&Genome; 2],
        mate: impl FnOnce(&E::Genome, &E::Genome) -> E::Genome,
    ) -> Genome {
        match (self.read(a), self.read(b)) {
            (Ok(a), Ok(b)) => Self::write(&mate(&a, &b)),
            _ => a.clone(),
        }
    }
}

impl<E: Encoding> Encoding for AsText<E> {
    type Genome = Genome;

    fn random(&self, rng: &mut Rng) -> Genome {
        Self::write(&self.0.random(rng))
    }

    fn simplest(&self, rng: &mut Rng) -> Genome {
        Self::write(&self.0.simplest(rng))
    }

    fn mutate(&self, text: &mut Genome, count: usize, rng: &mut Rng) {
        self.change(text, |genome| self.0.mutate(genome, count, rng));
    }

    fn mutate_only(&self, scope: Scope, text: &mut Genome, count: usize, rng: &mut Rng) {
        self.change(text, |genome| self.0.mutate_only(scope, genome, count, rng));
    }

    fn crossover(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
        self.mate([a, b], |a, b| self.0.crossover(a, b, rng))
    }

    fn graft(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
        self.mate([a, b], |a, b| self.0.graft(a, b, rng))
    }

    fn validate(&self, text: &Genome) -> Result<(), GenomeError> {
        self.read(text).map(drop)
    }

    fn grow(&self, text: &Genome) -> Result<Phenotype, Inviable> {
        self.0.grow(&self.read(text).map_err(|_| Inviable::Malformed)?)
    }

    fn write_text(&self, text: &Genome) -> String {
        self.read(text).map_or_else(|_| text.0.clone(), |genome| self.0.write_text(&genome))
    }

    fn read_text(&self, text: &str) -> Result<Genome, GenomeError> {
        self.0.read_text(text).map(|genome| Self::write(&genome))
    }
}
