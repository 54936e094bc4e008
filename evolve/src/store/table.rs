//! CSV tables: written plainly, and read as a spreadsheet may have saved them.

use csv::{ReaderBuilder, StringRecord, Trim, WriterBuilder};

/// Rows above the header, such as a title, may be this many.
const MOST_TITLE_ROWS: usize = 20;

/// The text of these rows.
pub(crate) fn write<Row: IntoIterator<Item: AsRef<[u8]>>>(
    rows: impl IntoIterator<Item = Row>,
) -> String {
    // A cell with the mark of a comment is quoted. Some spreadsheets would split it at a `;`.
    let mut table = WriterBuilder::new().comment(Some(b';')).from_writer(Vec::new());
    rows.into_iter().for_each(|row| table.write_record(row).expect("the rows are equally long"));
    String::from_utf8(table.into_inner().expect("memory takes any write")).expect("cells are text")
}

/// A table that is being read.
pub(super) struct Table<'a> {
    /// In lower case.
    pub(super) columns: Vec<String>,
    separator: u8,
    rows: csv::StringRecordsIntoIter<&'a [u8]>,
}

/// One of its rows.
pub(super) struct Row {
    pub(super) line: u64,
    pub(super) cells: StringRecord,
    has_decimal_commas: bool,
}

impl<'a> Table<'a> {
    /// The table whose header names all the `required` columns, whatever separates them.
    pub(super) fn find(text: &'a str, required: &[&str]) -> Result<Self, String> {
        let under = |separator: u8| {
            let mut reader = ReaderBuilder::new();
            reader.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
            let mut rows = reader.from_reader(text.as_bytes()).into_records();
            let names = |row: StringRecord| row.iter().map(str::to_lowercase).collect();
            let is_header =
                |row: &Vec<String>| required.iter().all(|it| row.iter().any(|name| name == it));
            let mut columns =
                rows.by_ref().take(MOST_TITLE_ROWS).flatten().map(names).find(is_header)?;
            while columns.pop_if(|name| name.is_empty()).is_some() {}
            Some(Self { columns, separator, rows })
        };
        let table = b",;\t".iter().copied().find_map(under);
        table.ok_or_else(|| format!("line 1: expected the columns `{},...`", required.join(",")))
    }

    pub(super) fn place_of(&self, column: &str) -> Option<usize> {
        self.columns.iter().position(|name| name == column)
    }

    /// Those under the header that are not empty.
    pub(super) fn rows(&mut self) -> impl Iterator<Item = Row> {
        let has_decimal_commas = self.separator != b',';
        let filled = self.rows.by_ref().flatten().filter(|cells| !cells.as_slice().is_empty());
        filled.map(move |cells| {
            let line = cells.position().map_or(0, csv::Position::line);
            Row { line, cells, has_decimal_commas }
        })
    }
}

impl Row {
    /// The finite number at `place`, which is in `column`.
    pub(super) fn number(&self, place: usize, column: &str) -> Result<f64, String> {
        let cell = self.cells.get(place).unwrap_or_default();
        let number =
            if self.has_decimal_commas { cell.replace(',', ".").parse() } else { cell.parse() };
        number.ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| {
            format!("line {}: expected a number under `{column:.40}`, not `{cell:.40}`", self.line)
        })
    }
}
