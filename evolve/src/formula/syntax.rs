//! From a formula's text to its syntax tree, and the marking of a place in that text.

use std::ops::Range;

use arithmetic_parser::grammars::{F64Grammar, Features, Parse, Untyped};
use arithmetic_parser::{ErrorKind, SpannedExpr};

/// In characters.
const MAX_LENGTH: usize = 2000;
const MAX_NESTING: usize = 32;
/// How many characters are shown on each side of the start of a mistake.
const CONTEXT: usize = 50;

pub(super) type Tree<'a> = SpannedExpr<'a, Untyped<F64Grammar>>;

/// Arithmetic, comparisons and calls: none of the parser's tuples, blocks or closures.
struct Arithmetic;

impl Parse for Arithmetic {
    type Base = Untyped<F64Grammar>;
    const FEATURES: Features = Features::BOOLEAN_OPS;
}

/// What is wrong, and at which bytes of the text.
#[derive(Debug)]
pub(super) struct Mistake {
    pub(super) place: Range<usize>,
    pub(super) cause: String,
}

impl Mistake {
    fn at(offset: usize, cause: impl Into<String>) -> Self {
        Self { place: offset..offset + 1, cause: cause.into() }
    }

    /// The cause, then the text around the place, with carets under it.
    pub(super) fn mark(&self, text: &str) -> String {
        // All that comes before a mistake is ASCII, so bytes count as columns.
        let start = self.place.start.min(text.len());
        let line_start = text[..start].rfind('\n').map_or(0, |end| end + 1);
        let from = line_start.max(start.saturating_sub(CONTEXT));
        let mut line = text[from..].lines().next().unwrap_or_default().chars();
        let shown = line.by_ref().take(start - from + CONTEXT);
        let shown: String = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
        let before = if from > line_start { "..." } else { "" };
        let after = if line.next().is_some() { "..." } else { "" };
        let indent = before.len() + start - from;
        let carets =
            "^".repeat(self.place.len().min(shown.len().saturating_sub(start - from)).max(1));
        format!("{}\n    {before}{shown}{after}\n    {:indent$}{carets}", self.cause, "")
    }
}

pub(super) fn parse(text: &str) -> Result<Tree<'_>, Mistake> {
    screen(text)?;
    let block = Arithmetic::parse_statements(text).map_err(|error| {
        let rest = text.get(error.location().location_offset()..).unwrap_or_default().trim_start();
        let offset = text.len() - rest.len();
        match (error.kind(), rest.chars().next()) {
            (ErrorKind::ChainedComparison, _) => {
                Mistake::at(offset, "comparisons cannot be chained; join them with `&&`")
            }
            (ErrorKind::LiteralName, _) => Mistake::at(offset, "this number needs a `*` after it"),
            (ErrorKind::UnexpectedTerm { .. }, Some('(')) => {
                Mistake::at(offset, "these brackets must hold one value")
            }
            (_, None) => Mistake::at(text.trim_end().len(), "a value is missing at the end"),
            (_, Some(c)) if c.is_ascii_alphanumeric() => {
                Mistake::at(offset, "an operator, such as `*`, is missing here")
            }
            (_, Some(c)) => Mistake::at(offset, format!("`{c}` is out of place")),
        }
    })?;
    block.return_value.map(|tree| *tree).ok_or_else(|| Mistake::at(0, "it is empty"))
}

/// Keeps from the parser what it would recurse too deeply on, or read as a comment or a statement.
fn screen(text: &str) -> Result<(), Mistake> {
    // Each open bracket, with the depth outside it. A sign nests what follows it, too.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let (mut depth, mut signs) = (0, 0);
    for (offset, c) in text.char_indices() {
        let (rest, fail) = (&text[offset..], |cause: &str| Err(Mistake::at(offset, cause)));
        match c {
            _ if offset >= MAX_LENGTH => {
                return fail(&format!("it is longer than {MAX_LENGTH} characters"));
            }
            _ if rest.starts_with("**") => return fail("a power is written with `^`"),
            _ if rest.starts_with("//") || rest.starts_with("/*") => {
                return fail("a value is missing after this `/`");
            }
            '=' if !rest.starts_with("==") && !text[..offset].ends_with(['=', '<', '>', '!']) => {
                return fail("a formula assigns nothing; to compare, write `==`");
            }
            '(' => {
                open.push((offset, depth));
                depth += 1 + std::mem::take(&mut signs);
            }
            ')' => match open.pop() {
                Some((_, outside)) => depth = outside,
                None => return fail("this bracket was never opened"),
            },
            '-' | '!' => signs += 1,
            _ if c.is_ascii_whitespace() => {}
            _ if c.is_ascii_alphanumeric() || "_.,+*/^<>=&|".contains(c) => signs = 0,
            _ => return fail(&format!("`{}` has no meaning in a formula", c.escape_debug())),
        }
        if depth + signs > MAX_NESTING {
            return fail(&format!("it is nested more than {MAX_NESTING} deep"));
        }
    }
    open.pop()
        .map_or(Ok(()), |(offset, _)| Err(Mistake::at(offset, "this bracket is never closed")))
}
