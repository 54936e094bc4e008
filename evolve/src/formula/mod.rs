//! A user's formula over the measures: read once, and worked out for each trial.

mod syntax;
mod vocabulary;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use arithmetic_parser::{BinaryOp, Expr, UnaryOp};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::syntax::{Mistake, Tree};
use self::vocabulary::{FUNCTION, FUNCTIONS, Function, SCORE, TRAVEL, VARIANTS};
use crate::error::Error;
use crate::suggest::{nearest, with_choices};
use crate::trial::Measures;

/// Arithmetic over a trial's [`Measures`] and the task's own `score`.
///
/// ```
/// use sphyl_evolve::{Formula, Measures};
///
/// let formula: Formula = "distance / sqrt(mass)".parse()?;
/// let mut measures = Measures::default();
/// (measures.distance, measures.mass) = (6.0, 9.0);
/// assert_eq!(formula.value(0.0, &measures), 2.0);
/// # Ok::<(), sphyl_evolve::Error>(())
/// ```
#[derive(Clone)]
pub struct Formula {
    text: Arc<str>,
    /// A mistake is kept for [`Config::check`](crate::Config::check), which knows its file and line.
    term: Result<Arc<Term>, String>,
}

enum Term {
    Number(f64),
    Score,
    CallersFunction,
    /// Its place in [`Measures::NAMES`].
    Measure(usize),
    Call(Function, Vec<Term>),
}

impl Formula {
    /// Results are held to this, so that sums and squares of fitness stay finite.
    pub(crate) const MAX_VALUE: f64 = 1e100;

    /// One with a mistake keeps it, and has no value.
    pub(crate) fn new(text: &str) -> Self {
        let term = Term::read(text).map(Arc::new).map_err(|mistake| mistake.mark(text));
        Self { text: text.into(), term }
    }

    /// Its value for a trial whose task gave it `score`. It may be negative, infinite or NaN.
    pub fn value(&self, score: f64, measures: &Measures) -> f64 {
        let scores = [score, measures.function.unwrap_or(score)];
        let value = |term: &Arc<Term>| term.value(scores, &measures.values());
        let value = self.term.as_ref().map_or(f64::NAN, value);
        if value.is_finite() { value.min(Self::MAX_VALUE) } else { value }
    }

    /// What is wrong with it, with the place marked.
    pub(crate) fn mistake(&self) -> Option<&str> {
        self.term.as_ref().err().map(String::as_str)
    }

    /// Its numbers and names.
    fn leaves(&self) -> Vec<&Term> {
        let mut leaves = Vec::new();
        let mut unread: Vec<&Term> = self.term.iter().map(Arc::as_ref).collect();
        while let Some(term) = unread.pop() {
            match term {
                Term::Call(_, arguments) => unread.extend(arguments),
                leaf => leaves.push(leaf),
            }
        }
        leaves
    }

    /// The names of the measures that it reads.
    pub(crate) fn measures(&self) -> Vec<&'static str> {
        let names = |leaf: &Term| match *leaf {
            Term::Measure(index) => &Measures::NAMES[index..=index],
            Term::CallersFunction => Measures::NAMES,
            _ => &[],
        };
        self.leaves().into_iter().flat_map(names).copied().collect()
    }

    /// Whether it reads `function`, which only a caller in Python can give.
    #[doc(hidden)]
    pub fn needs_function(&self) -> bool {
        self.leaves().into_iter().any(|leaf| matches!(leaf, Term::CallersFunction))
    }

    /// Whether it is just the task's own score.
    pub(crate) fn is_score(&self) -> bool {
        matches!(self.term.as_deref(), Ok(Term::Score))
    }

    /// Whether it is just one of the names for how far a creature went.
    pub(crate) fn is_travel(&self) -> bool {
        let name = self.text.trim();
        TRAVEL.contains(&name) || VARIANTS.iter().any(|variant| variant.0 == name)
    }
}

impl Term {
    fn read(text: &str) -> Result<Self, Mistake> {
        Self::of(&syntax::parse(text)?)
    }

    fn of(tree: &Tree<'_>) -> Result<Self, Mistake> {
        let call = |function, trees: &[&Tree<'_>]| {
            let mut arguments = Vec::new();
            for tree in trees {
                arguments.push(Self::of(tree)?);
            }
            Ok(Self::Call(function, arguments))
        };
        let unknown = || mistake(tree, "this has no meaning in a formula");
        match &tree.extra {
            Expr::Literal(number) if number.is_finite() => Ok(Self::Number(*number)),
            Expr::Literal(_) => Err(mistake(tree, "this is not a finite number")),
            Expr::Variable => Self::named(tree),
            Expr::Unary { op, inner } if op.extra == UnaryOp::Neg => {
                call(Function::One(|value| -value), &[inner])
            }
            Expr::Unary { inner, .. } => call(Function::One(vocabulary::not), &[inner]),
            Expr::Binary { lhs, op, .. } if op.extra == BinaryOp::Power && is_loose_base(lhs) => {
                Err(mistake(tree, "this power can be read in two ways; add brackets"))
            }
            Expr::Binary { lhs, op, rhs } => {
                call(vocabulary::operator(op.extra).ok_or_else(unknown)?, &[lhs, rhs])
            }
            Expr::Function { name, args } => {
                call(function(name, args.len())?, &args.iter().collect::<Vec<_>>())
            }
            _ => Err(unknown()),
        }
    }

    fn named(tree: &Tree<'_>) -> Result<Self, Mistake> {
        let name = bare(tree);
        if let Some(index) = Measures::NAMES.iter().position(|&measure| measure == name) {
            return Ok(Self::Measure(index));
        }
        match (name, VARIANTS.iter().find(|variant| variant.0 == name)) {
            (_, Some((_, text))) => Self::read(text),
            (SCORE, _) => Ok(Self::Score),
            (FUNCTION, _) => Ok(Self::CallersFunction),
            ("pi", _) => Ok(Self::Number(std::f64::consts::PI)),
            _ if FUNCTIONS.iter().any(|function| function.0 == name) => {
                Err(mistake(tree, format!("`{name}` is a function; write `{name}(...)`")))
            }
            _ => {
                let variants = VARIANTS.iter().map(|variant| variant.0);
                let known: Vec<&str> =
                    variants.chain(Measures::NAMES.iter().copied()).chain([SCORE]).collect();
                let cause = format!("there is no measure `{name:.40}`");
                Err(mistake(
                    tree,
                    match nearest(name, &known) {
                        Some(meant) => format!("{cause}; did you mean `{meant}`?"),
                        None => with_choices(&cause, name, "measures", &known),
                    },
                ))
            }
        }
    }

    /// `scores` are the task's, and the caller's function's.
    fn value(&self, scores: [f64; 2], measures: &[f64]) -> f64 {
        let of = |term: &Self| term.value(scores, measures);
        match self {
            Self::Number(number) => *number,
            Self::Score => scores[0],
            Self::CallersFunction => scores[1],
            Self::Measure(index) => measures[*index],
            Self::Call(Function::One(apply), terms) => apply(of(&terms[0])),
            Self::Call(Function::Fold(apply), terms) => {
                terms[1..].iter().map(of).fold(of(&terms[0]), apply)
            }
            Self::Call(Function::Three(apply), terms) => {
                apply(of(&terms[0]), of(&terms[1]), of(&terms[2]))
            }
        }
    }
}

fn mistake(tree: &Tree<'_>, cause: impl Into<String>) -> Mistake {
    let start = tree.location_offset();
    Mistake { place: start..start + tree.fragment().len(), cause: cause.into() }
}

/// A name's text takes in any brackets around it.
fn bare<'a>(tree: &Tree<'a>) -> &'a str {
    tree.fragment().trim_matches(|c: char| c == '(' || c == ')' || c.is_ascii_whitespace())
}

/// The parser takes `-a^b` for `(-a)^b` and `a^b^c` for `(a^b)^c`, which is not what maths does.
fn is_loose_base(base: &Tree<'_>) -> bool {
    match &base.extra {
        Expr::Binary { lhs, .. } => lhs.location_offset() == base.location_offset(),
        _ => base.fragment().starts_with(['-', '!']),
    }
}

fn function(name: &Tree<'_>, arguments: usize) -> Result<Function, Mistake> {
    let word = bare(name);
    let Some(&(_, function)) = FUNCTIONS.iter().find(|function| function.0 == word) else {
        if !matches!(name.extra, Expr::Variable) || Term::named(name).is_ok() {
            return Err(mistake(name, "this needs an operator, such as `*`, after it"));
        }
        let known: Vec<&str> = FUNCTIONS.iter().map(|function| function.0).collect();
        let cause = format!("there is no function `{word:.40}`");
        return Err(mistake(name, with_choices(&cause, word, "functions", &known)));
    };
    let wanted = match function {
        Function::One(_) if arguments != 1 => "1 argument",
        Function::Fold(_) if arguments < 2 => "2 or more arguments",
        Function::Three(_) if arguments != 3 => "3 arguments",
        _ => return Ok(function),
    };
    Err(mistake(name, format!("`{word}` takes {wanted}, not {arguments}")))
}

impl Default for Formula {
    fn default() -> Self {
        Self { text: SCORE.into(), term: Ok(Arc::new(Term::Score)) }
    }
}

impl FromStr for Formula {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let formula = Self::new(text);
        match formula.mistake() {
            Some(mistake) => Err(Error::at("formula", mistake)),
            None => Ok(formula),
        }
    }
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.text, f)
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Serialize for Formula {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

impl<'de> Deserialize<'de> for Formula {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a formula in quotes")]
        enum Written {
            Text(String),
            Constant(f64),
        }
        Ok(match Written::deserialize(deserializer)? {
            Written::Text(text) => Self::new(&text),
            Written::Constant(number) => Self::new(&number.to_string()),
        })
    }
}
