//! The map that MAP-Elites keeps, as a run's archive.csv has it.

use serde::Serialize;

/// The columns that come before those of the two measures.
const FIRST_COLUMNS: &str = "creature,fitness,confirmed,generation,";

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

    fn parse(line: &str) -> Option<Self> {
        let (file, numbers) = line.split_once(',')?;
        let number = |cell: &str| cell.parse::<f64>().ok().filter(|value| value.is_finite());
        let numbers: Vec<f64> = numbers.split(',').map(number).collect::<Option<_>>()?;
        let [fitness, confirmed, generation, x, x_from, x_to, y, y_from, y_to] = numbers[..] else {
            return None;
        };
        Some(Self {
            id: Self::id_in(file)?,
            fitness,
            confirmed: confirmed != 0.0,
            generation: generation as u32,
            place: [x, y],
            cell: [[x_from, x_to], [y_from, y_to]],
        })
    }
}

impl Archive {
    pub(crate) fn to_csv(&self) -> String {
        let columns = self.measures.each_ref().map(|name| format!("{name},{name}_from,{name}_to"));
        let row = |elite: &Elite| {
            let Elite { fitness, generation, place: [x, y], .. } = elite;
            let [[x_from, x_to], [y_from, y_to]] = elite.cell;
            let (file, confirmed) = (elite.file(), u8::from(elite.confirmed));
            let place = format!("{x},{x_from},{x_to},{y},{y_from},{y_to}");
            format!("{file},{fitness},{confirmed},{generation},{place}\n")
        };
        let rows: String = self.elites.iter().map(row).collect();
        format!("{FIRST_COLUMNS}{}\n{rows}", columns.join(","))
    }

    /// The error names the line.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let mut lines = text.lines();
        let columns = lines.next().and_then(|header| header.strip_prefix(FIRST_COLUMNS));
        let columns: Vec<&str> = columns.unwrap_or_default().split(',').collect();
        let [x, _, _, y, _, _] = columns[..] else {
            return Err(format!("line 1: expected the columns `{FIRST_COLUMNS}` and six more"));
        };
        let elite = |(line, number): (&str, usize)| {
            Elite::parse(line)
                .ok_or_else(|| format!("line {number}: expected a creature and nine numbers"))
        };
        let elites = lines.zip(2..).map(elite).collect::<Result<_, _>>()?;
        Ok(Self { measures: [x.into(), y.into()], elites })
    }
}
