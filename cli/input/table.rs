//! A table of numbers, as Sphyl, a spreadsheet or a script saves it.

/// The headings are in one of this many first lines.
const MAX_TITLE_LINES: usize = 100;
const MAX_CELLS: usize = 64 << 20;
const SEPARATORS: [u8; 4] = *b",;\t|";

pub(super) struct Table {
    pub headings: Vec<String>,
    /// For each heading, the first cell under it that is no number, as a message.
    pub faults: Vec<Option<String>>,
    /// Each with its line, from 1. Such cells are NaN.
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
        let columns: Vec<_> = (0..headings.len()).filter(|&it| !headings[it].is_empty()).collect();
        let (mut rows, mut faults) = (Vec::new(), vec![None; columns.len()]);
        let mut marks = DecimalMarks::default();
        for (line, cells) in records {
            // A spreadsheet's `#N/A` is no comment.
            let is_comment = cells[0] == "#" || cells[0].starts_with("# ");
            if is_comment || cells.iter().all(String::is_empty) {
                continue;
            } else if cells.iter().skip(headings.len()).any(|cell| !cell.is_empty()) {
                let (found, expected) = (cells.len(), headings.len());
                return Err(format!(
                    "line {line}: it has {found} cells, under {expected} headings"
                ));
            } else if (rows.len() + 1) * columns.len() > MAX_CELLS {
                return Err(format!("it has over {MAX_CELLS} cells"));
            }
            let number = |(&column, fault): (&usize, &mut Option<String>)| {
                let (cell, name) = (cells.get(column).map_or("", |it| it), &headings[column]);
                marks.number(cell, line).unwrap_or_else(|| {
                    fault.get_or_insert_with(|| match cell {
                        "" => format!("line {line}: it has no value for {name:?}"),
                        _ => format!("line {line}: {name:?} is {cell:.40}, which is not a number"),
                    });
                    f64::NAN
                })
            };
            rows.push((line, columns.iter().zip(&mut faults).map(number).collect()));
        }
        marks.check()?;
        headings.retain(|heading| !heading.is_empty());
        Ok(Self { headings, faults, rows })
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

/// Tells a decimal mark from one between thousands, by all of a table's numbers. Each pair is for
/// the point, then the comma.
#[derive(Default)]
struct DecimalMarks {
    /// Whether it stands somewhere that no mark between thousands could.
    is_decimal: [bool; 2],
    /// The line and the text of the first number in which it could be either.
    doubts: [Option<(usize, String)>; 2],
}

impl DecimalMarks {
    fn number(&mut self, cell: &str, line: usize) -> Option<f64> {
        let number: f64 = cell.replace(',', ".").replace('−', "-").parse().ok()?;
        if let Some((_, fraction)) = cell.split_once(['.', ',']) {
            let mark = usize::from(cell.contains(','));
            let has_three_digits = fraction.len() == 3 && fraction.parse::<u16>().is_ok();
            if has_three_digits && (1.0..1000.0).contains(&number.abs()) {
                self.doubts[mark].get_or_insert_with(|| (line, cell.into()));
            } else {
                self.is_decimal[mark] = true;
            }
        }
        number.is_finite().then_some(number)
    }

    fn check(self) -> Result<(), String> {
        let ([in_point, in_comma], [point, comma]) = (self.doubts, self.is_decimal);
        match in_point.filter(|_| comma).or(in_comma.filter(|_| point || !comma)) {
            Some((line, cell)) => Err(format!(
                "line {line}: the mark in {cell:.40} could be for decimals or thousands; write \
                 every number with a decimal point and no commas"
            )),
            None => Ok(()),
        }
    }
}
