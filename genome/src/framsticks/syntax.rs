//! Reads and writes the text of f1.

use super::classes::{Kind, is_known, is_muscle};
use super::model::{fault, number};
use super::warnings::{Notes, Warnings, is_split_number, quoted, quoted_list};
use crate::GenomeError;

pub(super) const MODIFIERS: &str = "LlRrCcQqFfMmWwAaSsIiEeDdGgBbHh";
/// Weight, energy, colour and thickness.
const IDLE_MODIFIERS: &str = "WwEeDdGgBbHh";
const MAX_NESTING: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Modifier(char),
    Stick,
    Open,
    Comma,
    Close,
    Neuron(Bracket),
}

/// What stands between `[` and `]`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Bracket {
    /// What inputs know it by, wherever it moves. As read, its place among the brackets.
    pub(super) id: usize,
    pub(super) kind: Kind,
    pub(super) inputs: Vec<(Origin, f64)>,
    /// The classes and weights of the effectors that it alone drives, as in `[|1:2]`.
    pub(super) outputs: Vec<(String, f64)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Origin {
    /// By its id.
    Bracket(usize),
    /// A sensor of this class, as in `[G:1]`.
    Private(String),
}

impl Token {
    pub(super) fn bracket(&self) -> Option<&Bracket> {
        if let Self::Neuron(bracket) = self { Some(bracket) } else { None }
    }

    pub(super) fn bracket_mut(&mut self) -> Option<&mut Bracket> {
        if let Self::Neuron(bracket) = self { Some(bracket) } else { None }
    }
}

fn place(text: &str, offset: usize) -> String {
    let lines = text[..offset].split('\n');
    let column = 1 + lines.clone().next_back().unwrap_or_default().chars().count();
    match lines.count() {
        1 => format!("genotype column {column}"),
        line => format!("genotype line {line}, column {column}"),
    }
}

/// The tokens of `text[start..]` that grow, and any warnings. Parentheses come out balanced, and
/// nothing but a comma or `)` follows a `)`.
pub(super) fn read(text: &str, start: usize) -> Result<(Vec<Token>, Warnings), GenomeError> {
    let fault_at = |offset, problem: String| GenomeError::new(place(text, offset), problem);
    let (mut tokens, mut warnings, mut opened) = (Vec::new(), Warnings::default(), Vec::new());
    // A `)` ends its run, and what follows is dead until that run's own slot ends.
    let (mut dead_at_depth, mut has_warned) = (None, false);
    // Where each bracket that grows starts, and its notes.
    let mut noted = Vec::new();
    let (mut has_stick, mut next) = (false, start);
    while let Some(letter) = text[next..].chars().next() {
        let (offset, depth) = (next, opened.len());
        next += letter.len_utf8();
        let mut notes = Notes::default();
        let token = match letter {
            'X' => Token::Stick,
            '(' if depth == MAX_NESTING => {
                return Err(fault_at(offset, format!("branches nest over {MAX_NESTING} deep")));
            }
            '(' => Token::Open,
            ',' => Token::Comma,
            ')' => Token::Close,
            '[' => {
                let inside = text[next..].split(['[', ']', '(', ')']).next().unwrap_or_default();
                next += inside.len() + 1;
                if text.as_bytes().get(next - 1) != Some(&b']') {
                    return Err(fault_at(offset, "`[` is never closed".into()));
                } else if !has_stick {
                    return Err(fault_at(offset, "a neuron comes before any stick".into()));
                }
                let bracket = bracket(inside, noted.len(), &mut notes);
                Token::Neuron(bracket.map_err(|why| fault_at(offset, why))?)
            }
            _ if MODIFIERS.contains(letter) => Token::Modifier(letter),
            _ if letter.is_whitespace() => continue,
            _ => {
                let letter = quoted(&letter.to_string());
                return Err(fault_at(offset, format!("{letter} means nothing in f1")));
            }
        };

        let ends_slot = matches!(token, Token::Comma | Token::Close);
        if ends_slot && depth == 0 {
            dead_at_depth = Some(0);
        } else if ends_slot && dead_at_depth == Some(depth) {
            dead_at_depth = None;
        }
        match token {
            Token::Open => opened.push(offset),
            Token::Close => drop(opened.pop()),
            _ => {}
        }
        if dead_at_depth.is_none() {
            dead_at_depth = (token == Token::Close).then_some(opened.len());
            has_stick |= token == Token::Stick;
            noted.extend(token.bracket().map(|_| (offset, notes)));
            has_warned = false;
            tokens.push(token);
        } else if !has_warned && !matches!(token, Token::Modifier(_)) {
            has_warned = true;
            let problem = "what follows the end of a branch is never grown";
            warnings.add(|| format!("{}: {problem}", place(text, offset)));
        }
    }
    if let Some(offset) = opened.pop() {
        return Err(fault_at(offset, "`(` is never closed".into()));
    } else if !has_stick {
        return Err(fault(if tokens.is_empty() { "is empty" } else { "has no stick (`X`)" }));
    }
    let brackets = noted.len();
    for (bracket, (offset, mut notes)) in
        tokens.iter_mut().filter_map(Token::bracket_mut).zip(noted)
    {
        bracket.inputs.retain(|input| match input.0 {
            Origin::Bracket(id) if id >= brackets => {
                notes.dropped.push(no_source(&(id - bracket.id).to_string()));
                false
            }
            _ => true,
        });
        warnings.add_notes(notes, || place(text, offset));
    }
    let is_idle =
        |token: &Token| matches!(*token, Token::Modifier(it) if IDLE_MODIFIERS.contains(it));
    if tokens.iter().any(is_idle) {
        let used = IDLE_MODIFIERS.chars().filter(|&it| tokens.contains(&Token::Modifier(it)));
        warnings.add(|| format!("these modifiers have no effect here: {}", quoted_list(used)));
    }
    Ok((tokens, warnings))
}

fn no_source(offset: &str) -> String {
    format!("there is no neuron at {}, so that input is dropped", quoted(offset))
}

fn bracket(inside: &str, id: usize, notes: &mut Notes) -> Result<Bracket, String> {
    let inside = inside.trim();
    // In the old style a muscle's sign runs straight into the items of the neuron that drives it.
    let old_style = inside.split_at_checked(1).filter(|(sign, rest)| {
        is_muscle(sign) && !rest.is_empty() && !rest.trim_start().starts_with([',', ':'])
    });
    let items = old_style.map_or(inside, |(_, rest)| rest).split(',').map(str::trim);
    let class = items.clone().find(|item| !item.is_empty() && !item.contains(':'));
    let mut kind = Kind::new(class.filter(|_| old_style.is_none()).unwrap_or("N"));
    let mut outputs: Vec<_> = old_style.iter().map(|(sign, _)| ((*sign).into(), 1.0)).collect();
    let mut inputs = Vec::new();
    let (mut awaits_class, mut last) = (old_style.is_none(), "");
    for item in items {
        let previous = std::mem::replace(&mut last, item);
        let Some((key, value)) = item.rsplit_once(':') else {
            if previous.contains(':') && is_split_number(previous, item) {
                notes.decimal_comma(previous, item);
            } else if !item.is_empty() && !std::mem::take(&mut awaits_class) {
                let item = quoted(item);
                notes
                    .dropped
                    .push(format!("{item} is neither the class nor `name:value`, and is dropped"));
            }
            continue;
        };
        let (key, value) = (key.trim(), value.trim());
        let name = match key {
            "!" => "fo",
            "=" => "in",
            "/" => "si",
            other => other,
        };
        match key.chars().next().filter(|_| !value.is_empty()) {
            Some('0'..='9' | '-' | '+') => {
                let (offset, weight) = (number(key)?, number(value)?);
                if offset.fract() != 0.0 {
                    notes.dropped.push(format!("{} is read as {}", quoted(key), offset as isize));
                }
                match id.checked_add_signed(offset as isize) {
                    Some(source) => inputs.push((Origin::Bracket(source), weight)),
                    None => notes.dropped.push(no_source(key)),
                }
            }
            Some('A'..='Z' | '*') => inputs.push((Origin::Private(key.into()), number(value)?)),
            Some('>') => outputs.push((key[1..].trim().into(), number(value)?)),
            Some(_) if kind.parameter(name).is_some() => kind.read(name, number(value)?, notes),
            // The class itself gets a warning.
            Some(_) if !is_known(&kind.class) => {}
            Some(_) => {
                let [item, class] = [item, &kind.class].map(quoted);
                notes
                    .dropped
                    .push(format!("{item} is no input or parameter of {class}, and is dropped"));
            }
            None => notes.dropped.push(format!("{} is incomplete, and is dropped", quoted(item))),
        }
    }
    Ok(Bracket { id, kind, inputs, outputs })
}

/// Inputs from brackets that are not there are left out.
pub(super) fn write(tokens: &[Token]) -> String {
    let ids: Vec<usize> = tokens.iter().filter_map(Token::bracket).map(|one| one.id).collect();
    let (mut text, mut place) = (String::new(), 0);
    for token in tokens {
        match token {
            Token::Modifier(letter) => text.push(*letter),
            Token::Stick => text.push('X'),
            Token::Open => text.push('('),
            Token::Comma => text.push_str(", "),
            Token::Close => text.push(')'),
            Token::Neuron(bracket) => {
                text += &format!("[{}]", items(bracket, place, &ids));
                place += 1;
            }
        }
    }
    text
}

fn items(Bracket { kind, inputs, outputs, .. }: &Bracket, place: isize, ids: &[usize]) -> String {
    let input = |(origin, weight): &(Origin, f64)| match origin {
        Origin::Private(class) => Some(format!("{class}:{weight}")),
        Origin::Bracket(id) => {
            let source = ids.iter().position(|other| other == id)?;
            Some(format!("{}:{weight}", source as isize - place))
        }
    };
    let mut items: Vec<String> = inputs.iter().filter_map(input).collect();
    items.extend(kind.written.iter().map(|(name, value)| format!("{name}:{value}")));
    if let [(muscle, 1.0)] = &outputs[..]
        && is_muscle(muscle)
        && kind.class == "N"
    {
        // With no item, `[|]` would be the muscle alone.
        return muscle.clone() + &if items.is_empty() { "si:2".into() } else { items.join(",") };
    }
    items.extend(outputs.iter().map(|(class, weight)| format!(">{class}:{weight}")));
    items.insert(0, kind.class.clone());
    items.join(",")
}
