//! Results in aligned columns.

use crate::terminal::output::{line, printable};

/// Results for a person to read. Columns of numbers are aligned to the right.
pub(crate) struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    pub(crate) fn new(headings: &[&str]) -> Self {
        Self { rows: vec![headings.iter().map(|&heading| heading.into()).collect()] }
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().map(|cell| printable(&cell)).collect());
    }

    /// Prints nothing if there are no rows.
    pub(crate) fn print(&self) -> anyhow::Result<()> {
        self.lines().iter().try_for_each(line)
    }

    /// There are none if there are no rows.
    pub(crate) fn lines(&self) -> Vec<String> {
        if self.rows.len() == 1 {
            return Vec::new();
        }
        let mut lines = vec![String::new(); self.rows.len()];
        for column in 0..self.rows[0].len() {
            let cells: Vec<&str> =
                self.rows.iter().map(|row| row.get(column).map_or("", String::as_str)).collect();
            let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
            let numeric =
                cells[1..].iter().any(|cell| cell.trim_start_matches('>').parse::<f64>().is_ok());
            for (text, cell) in lines.iter_mut().zip(cells) {
                *text +=
                    &if numeric { format!("{cell:>width$}  ") } else { format!("{cell:width$}  ") };
            }
        }
        lines.iter().map(|text| text.trim_end().into()).collect()
    }
}
