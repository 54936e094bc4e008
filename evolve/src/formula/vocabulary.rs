//! The names and operators that a formula may use. All give the same bits on every processor.

use arithmetic_parser::BinaryOp;

/// The task's own score of the trial.
pub(super) const SCORE: &str = "score";
/// What a caller's own function makes of the trial. With no such function it is the score.
pub(super) const FUNCTION: &str = "function";

/// Formulas with names: the variants that Taylor & Massey discuss, other than single measures. Each
/// is the distance covered, for a creature that keeps one speed along the heading.
pub(super) const VARIANTS: &[(&str, &str)] = &[
    ("final_phase", "(distance + 5 * slice_5) / 2"),
    ("farthest_and_final", "(max_distance + 5 * slice_5) / 2"),
    ("weighted_slices", "(slice_1 + 2 * slice_2 + 3 * slice_3 + 4 * slice_4 + 5 * slice_5) / 3"),
    (
        "weighted_heading_slices",
        "(heading_slice_1 + 2 * heading_slice_2 + 3 * heading_slice_3 + 4 * heading_slice_4 \
         + 5 * heading_slice_5) / 3",
    ),
];

/// The measures that are small for any creature that has hardly travelled. So are the variants.
pub(super) const TRAVEL: &[&str] = &[
    "distance",
    "speed",
    "sustained_speed",
    "max_distance",
    "least_part_distance",
    "heading_distance",
];

/// What is done to a function's arguments.
#[derive(Clone, Copy, Debug)]
pub(super) enum Function {
    One(fn(f64) -> f64),
    /// Of two or more, from the left.
    Fold(fn(f64, f64) -> f64),
    Three(fn(f64, f64, f64) -> f64),
}

pub(super) const FUNCTIONS: &[(&str, Function)] = &[
    ("abs", Function::One(f64::abs)),
    ("sqrt", Function::One(f64::sqrt)),
    ("exp", Function::One(libm::exp)),
    ("ln", Function::One(libm::log)),
    ("log10", Function::One(libm::log10)),
    ("sin", Function::One(libm::sin)),
    ("cos", Function::One(libm::cos)),
    ("tanh", Function::One(libm::tanh)),
    ("min", Function::Fold(min)),
    ("max", Function::Fold(max)),
    ("clamp", Function::Three(|value, low, high| min(max(value, low), high))),
    ("if", Function::Three(|test, yes, no| defined(test, 0.0, if test != 0.0 { yes } else { no }))),
];

/// `result`, unless an operand is not a number: that must not be lost on the way.
fn defined(a: f64, b: f64, result: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { result }
}

fn min(a: f64, b: f64) -> f64 {
    defined(a, b, if b < a { b } else { a })
}

fn max(a: f64, b: f64) -> f64 {
    defined(a, b, if b > a { b } else { a })
}

pub(super) fn not(value: f64) -> f64 {
    defined(value, 0.0, f64::from(value == 0.0))
}

/// True is 1 and false is 0.
pub(super) fn operator(operator: BinaryOp) -> Option<Function> {
    Some(Function::Fold(match operator {
        BinaryOp::Add => |a, b| a + b,
        BinaryOp::Sub => |a, b| a - b,
        BinaryOp::Mul => |a, b| a * b,
        BinaryOp::Div => |a, b| a / b,
        BinaryOp::Power => |a, b| defined(a, b, libm::pow(a, b)),
        BinaryOp::Eq => |a, b| defined(a, b, f64::from(a == b)),
        BinaryOp::NotEq => |a, b| defined(a, b, f64::from(a != b)),
        BinaryOp::Lt => |a, b| defined(a, b, f64::from(a < b)),
        BinaryOp::Le => |a, b| defined(a, b, f64::from(a <= b)),
        BinaryOp::Gt => |a, b| defined(a, b, f64::from(a > b)),
        BinaryOp::Ge => |a, b| defined(a, b, f64::from(a >= b)),
        BinaryOp::And => |a, b| defined(a, b, f64::from(a != 0.0 && b != 0.0)),
        BinaryOp::Or => |a, b| defined(a, b, f64::from(a != 0.0 || b != 0.0)),
        _ => return None,
    }))
}
