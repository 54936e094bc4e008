//! A table of numbers, as Sphyl, a spreadsheet or a script saves it.

/// The headings are in one of this many first lines.
const MAX_TITLE_LINES: usize = 100;
const SEPARATORS: [u8; 4] = *b",;\t|";

pub(super) struct Table {
    pub headings: Vec<String>,
    /// Each with its line, from 1.
    pub rows: Vec<(usize, Vec<f64>)>,
}

impl Table {
    /// The headings are the first row with a cell that `is_key`, or else there is no table. Empty
    /// rows, comments and columns with no heading are left out.
    pub(super) fn parse(text: &str, is_key: impl Fn(&str) -> bool) -> Option<Result<Self, String>> {
        let lines = text.lines().enumerate().take(MAX_TITLE_LINES);
        let mut tries = lines.flat_map(|line| SEPARATORS.map(|separator| (line, separator)));
        tries.find_map(|((index, line), separator)| {
            // NumPy writes the headings as a comment.
            let (_, headings) = records(line.trim_start_matches(['#', ' ']), separator).next()?;
            headings.iter().any(|cell| is_key(cell)).then(|| {
                let below = text.splitn(index + 2, '\n').nth(index + 1).unwrap_or_default();
                let rows = records(below, separator).map(|(line, it)| (index + 1 + line, it));
                Self::from_records(headings, rows)
            })
        })
    }

    fn from_records(
        mut headings: Vec<String>,
        records: impl Iterator<Item = (usize, Vec<String>)>,
    ) -> Result<Self, String> {
        let (mut rows, mut marks) = (Vec::new(), DecimalMarks::default());
        for (line, cells) in records {
            if cells.iter().all(String::is_empty) || cells[0].starts_with('#') {
                continue;
            } else if cells.iter().skip(headings.len()).any(|cell| !cell.is_empty()) {
                let (found, expected) = (cells.len(), headings.len());
                return Err(format!(
                    "line {line}: it has {found} cells, under {expected} headings"
                ));
            }
            let number = |(column, heading): (usize, &String)| {
                let cell = cells.get(column).map_or("", String::as_str);
                marks.number(cell, line).ok_or_else(|| match cell {
                    "" => format!("line {line}: it has no value for {heading:?}"),
                    _ => format!("line {line}: {heading:?} is {cell:.40}, which is not a number"),
                })
            };
            let named = headings.iter().enumerate().filter(|it| !it.1.is_empty());
            rows.push((line, named.map(number).collect::<Result<_, _>>()?));
        }
        marks.check()?;
        headings.retain(|heading| !heading.is_empty());
        Ok(Self { headings, rows })
    }
}

/// Each row's line, from 1, and its cells.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (usize, Vec<String>)> {
    let mut builder = csv::ReaderBuilder::new();
    let builder = builder.has_headers(false).flexible(true).delimiter(separator);
    builder.from_reader(text.as_bytes()).into_records().flatten().map(|record| {
        // A record's position is before any empty lines above it.
        let (byte, line) = record.position().map_or((0, 1), |it| (it.byte(), it.line()));
        let empty = text.as_bytes()[byte as usize..].iter().take_while(|&&it| it == b'\n').count();
        let cells = record.iter().map(|cell| cell.trim().trim_matches('"').into());
        (line as usize + empty, cells.collect())
    })
}

/// Tells a decimal comma from one between thousands, by all of a table's numbers.
#[derive(Default)]
struct DecimalMarks {
    has_point: bool,
    /// The line and the text of the first number with a comma.
    first_comma: Option<(usize, String)>,
    /// Whether a comma stands where none between thousands could.
    is_comma_decimal: bool,
}

impl DecimalMarks {
    fn number(&mut self, cell: &str, line: usize) -> Option<f64> {
        self.has_point |= cell.contains('.');
        if let Some((whole, fraction)) = cell.split_once(',') {
            self.first_comma.get_or_insert_with(|| (line, cell.into()));
            let whole = whole.trim_start_matches(['-', '−', '+']);
            self.is_comma_decimal |= fraction.len() != 3 || whole.len() > 3 || whole == "0";
        }
        cell.replace(',', ".").replace('−', "-").parse().ok().filter(|it: &f64| it.is_finite())
    }

    fn check(self) -> Result<(), String> {
        match self.first_comma {
            Some((line, cell)) if self.has_point || !self.is_comma_decimal => Err(format!(
                "line {line}: the comma in {cell:.40} could mark decimals or thousands; write \
                 every number with a decimal point and no commas"
            )),
            _ => Ok(()),
        }
    }
}
