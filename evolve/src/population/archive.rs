//! The map that MAP-Elites keeps.

use serde::Serialize;

/// The fittest creature of each filled cell of a grid over two measures.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Archive {
    /// The names of the measures.
    pub measures: [String; 2],
    /// Fittest first.
    pub elites: Vec<Elite>,
}

/// The holder of a cell.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Elite {
    /// Its [`Individual::id`](crate::Individual::id).
    pub id: u64,
    /// Its fitness.
    pub fitness: f64,
    /// Whether that has been through the confirming trials.
    pub confirmed: bool,
    /// The generation that it was born in.
    pub generation: u32,
    /// Its value of each measure.
    pub place: [f64; 2],
    /// Where its cell begins and ends in each measure.
    pub cell: [[f64; 2]; 2],
}

impl Elite {
    /// Its creature file, from the run's folder.
    pub fn file(&self) -> String {
        format!("archive/elite-{}.json", self.id)
    }

    /// The id in a name that [`Elite::file`] gave.
    pub(crate) fn id_in(file: &str) -> Option<u64> {
        file.strip_prefix("archive/elite-")?.strip_suffix(".json")?.parse().ok()
    }
}
