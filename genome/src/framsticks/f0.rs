//! Reads and mutates f0, which lists parts, sticks, neurons and connections, one to a line.

use std::collections::BTreeSet;

use glam::DVec3;
use sphyl_physics::Pose;

use super::classes::{Kind, parameters};
use super::model::{FRICTION, Model, Neuro, Part, Stick, fault, number, placed, rotation};
use super::mutate::rounded;
use super::warnings::{Notes, Warnings, is_split_number, quoted, quoted_list};
use crate::random::Draw;
use crate::{GenomeError, Rng, normal};

/// Framsticks' 2, with room for the rounding of its files.
const LONGEST_STICK: f64 = 2.001;
const POSITION: [&str; 3] = ["x", "y", "z"];
const ANGLES: [&str; 3] = ["rx", "ry", "rz"];
const OFFSET: [&str; 3] = ["dx", "dy", "dz"];

/// The properties of a class of line, in order.
fn properties(class: &str) -> Option<&'static str> {
    Some(match class {
        "p" => "x y z sh s sx sy sz h dn fr ing as rx ry rz i vs vr vg vb",
        "j" => "p1 p2 rx ry rz dx dy dz sh stif rotstif stam i vr vg vb",
        "n" => "p j d i",
        "c" => "n1 n2 w i",
        "m" => "se",
        _ => return None,
    })
}

/// The properties that have no effect here, such as density, energy, colour and remarks.
const IDLE: &str = "s sx sy sz h dn ing as stam i vs vr vg vb se";

/// Names and values, of which the last of a name counts.
struct Fields<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Fields<'a> {
    /// A value with no name is for the property after the last one. Quotes protect commas.
    fn new(text: &'a str, names: &[&'a str], notes: &mut Notes) -> Result<Self, String> {
        let (mut in_quotes, mut escaped) = (false, false);
        let ends_field = |letter| {
            in_quotes ^= letter == '"' && !escaped;
            escaped = letter == '\\' && !escaped;
            letter == ',' && !in_quotes
        };
        let (mut fields, mut next, mut last) = (Self(Vec::new()), 0, "");
        for untrimmed in text.split(ends_field) {
            let (field, previous) =
                (untrimmed.trim(), std::mem::replace(&mut last, untrimmed.trim()));
            let named = field.split_once('=').filter(|(name, _)| !name.contains(['"', ':']));
            let (name, value) = match named {
                Some((name, value)) => {
                    let name = name.trim();
                    next = names.iter().position(|&known| known == name).unwrap_or(names.len());
                    (Some(name), value.trim())
                }
                None => (names.get(next).copied(), field),
            };
            next += 1;
            if value.is_empty() {
                continue;
            }
            let known = name.filter(|name| names.contains(name));
            let old = known.and_then(|name| fields.text(name)).filter(|&old| old != value);
            match (known, old) {
                (None | Some("i"), _) if is_split_number(previous, untrimmed) => {
                    notes.decimal_comma(previous, field);
                }
                (None, _) => notes
                    .dropped
                    .push(format!("{} is no property here, and is dropped", quoted(field))),
                (Some(name), Some(old)) => {
                    notes
                        .dropped
                        .push(format!("`{name}` is given again, so {} is dropped", quoted(old)));
                }
                // f0 allows it, and means it in `vr=1,0,0` and `p1=0,1`.
                (Some("vg" | "p2" | "j" | "n2" | "w"), None) => {}
                (Some(name), None)
                    if previous.contains('=') && is_split_number(previous, untrimmed) =>
                {
                    let both = quoted(&format!("{previous},{field}"));
                    notes
                        .dropped
                        .push(format!("{both} also sets `{name}`; a decimal needs a point"));
                }
                _ => {}
            }
            fields.0.extend(name.map(|name| (name, value)));
        }
        if in_quotes { Err("a quotation mark is never closed".into()) } else { Ok(fields) }
    }

    fn text(&self, name: &str) -> Option<&'a str> {
        self.0.iter().rfind(|field| field.0 == name).map(|field| field.1.trim_matches('"').trim())
    }

    fn number(&self, name: &str) -> Result<Option<f64>, String> {
        self.text(name).map(number).transpose().map_err(|why| format!("{name}: {why}"))
    }

    fn vector(&self, names: [&str; 3]) -> Result<DVec3, String> {
        let [x, y, z] = names.map(|name| self.number(name).map(Option::unwrap_or_default));
        Ok(DVec3::new(x?, y?, z?))
    }

    /// One of `count` things. Framsticks writes −1 for none.
    fn index(&self, name: &str, thing: &str, count: usize) -> Result<Option<usize>, String> {
        match self.number(name)? {
            None | Some(-1.0) => Ok(None),
            Some(index) if index.fract() == 0.0 && (0.0..count as f64).contains(&index) => {
                Ok(Some(index as usize))
            }
            Some(index) => Err(format!("there is no {thing} {index}")),
        }
    }

    fn pair(&self, names: [&str; 2], thing: &str, count: usize) -> Result<[usize; 2], String> {
        let [a, b] =
            names.map(|name| self.index(name, thing, count)?.ok_or(format!("lacks {name}")));
        Ok([a?, b?])
    }

    /// Whether a stick's line says where its second part goes.
    fn places_part(&self) -> bool {
        OFFSET.iter().any(|name| self.text(name).is_some())
    }
}

struct Line<'a> {
    /// From 0.
    index: usize,
    class: &'a str,
    fields: Fields<'a>,
}

fn place(index: usize) -> String {
    format!("genotype line {}", index + 1)
}

fn lines<'a>(genes: &'a str, warnings: &mut Warnings) -> Result<Vec<Line<'a>>, GenomeError> {
    // Checkpoints are the earlier stages of its growth.
    let all = genes.lines().map(str::trim).take_while(|&line| line != "checkpoint:").enumerate();
    if let Some(index) = genes.lines().position(|line| line.trim() == "checkpoint:") {
        warnings.add(|| format!("{}: checkpoints are dropped", place(index)));
    }
    let line = |(index, text)| {
        let mut notes = Notes::default();
        let (class, rest) = str::split_once(text, ':').unwrap_or_default();
        let class = class.trim();
        let unknown_class = || format!("{} does not start with p:, j:, n:, c: or m:", quoted(text));
        let fields = properties(class)
            .ok_or_else(unknown_class)
            .and_then(|names| Fields::new(rest, &names.split(' ').collect::<Vec<_>>(), &mut notes));
        warnings.add_notes(notes, || place(index));
        Ok(Line {
            index,
            class,
            fields: fields.map_err(|why| GenomeError::new(place(index), why))?,
        })
    };
    all.filter(|(_, text)| !text.is_empty() && !text.starts_with('#')).map(line).collect()
}

#[derive(Default)]
struct Reader {
    model: Model,
    /// On the line that is being read.
    notes: Notes,
    /// The parts that have placed another, or been placed.
    fixed: BTreeSet<usize>,
    joined: BTreeSet<[usize; 2]>,
}

type Step = fn(&mut Reader, &Fields<'_>) -> Result<(), String>;

pub(super) fn read(genes: &str) -> Result<Model, GenomeError> {
    let mut reader = Reader::default();
    let lines = lines(genes, &mut reader.model.warnings)?;
    let steps: [(&str, Step); 5] = [
        ("p", Reader::add_part),
        ("j", Reader::add_stick),
        ("j", Reader::measure_stick),
        ("n", Reader::add_neuro),
        ("c", Reader::connect),
    ];
    for (class, step) in steps {
        for line in lines.iter().filter(|line| line.class == class) {
            step(&mut reader, &line.fields)
                .map_err(|why| GenomeError::new(place(line.index), why))?;
            reader
                .model
                .warnings
                .add_notes(std::mem::take(&mut reader.notes), || place(line.index));
        }
    }
    if reader.model.parts.is_empty() {
        return Err(fault("is empty: it has no parts"));
    }
    let is_used = |name: &&str| lines.iter().any(|line| line.fields.text(name).is_some());
    let idle = quoted_list(IDLE.split(' ').filter(is_used));
    if !idle.is_empty() {
        reader.model.warnings.add(|| format!("these properties have no effect here: {idle}"));
    }
    Ok(reader.model)
}

impl Reader {
    fn add_part(&mut self, fields: &Fields<'_>) -> Result<(), String> {
        if fields.number("sh")?.is_some_and(|shape| shape != 0.0) {
            return Err("the part is a solid, and only bodies of sticks can be read".into());
        }
        let pose = Pose::new(fields.vector(POSITION)?, rotation(fields.vector(ANGLES)?));
        let written = fields.number("fr")?.unwrap_or(FRICTION);
        let friction = written.clamp(0.0, 4.0);
        self.notes.clamped("fr", written, friction);
        self.model.parts.push(Part { pose, friction });
        Ok(())
    }

    fn add_stick(&mut self, fields: &Fields<'_>) -> Result<(), String> {
        let parts = &mut self.model.parts;
        let [a, b] = fields.pair(["p1", "p2"], "part", parts.len())?;
        if a == b {
            return Err(format!("the stick joins part {a} to itself"));
        } else if !self.joined.insert([a.min(b), a.max(b)]) {
            return Err(format!("another stick already joins parts {a} and {b}"));
        }
        if fields.places_part() {
            self.fixed.insert(a);
            if !self.fixed.insert(b) {
                return Err(format!("part {b} is already placed, so dx, dy and dz cannot move it"));
            }
            parts[b].pose = placed(parts[a].pose, fields.vector(ANGLES)?, fields.vector(OFFSET)?);
        }
        for name in ["stif", "rotstif"] {
            if fields.number(name)?.is_some_and(|stiffness| stiffness < 1.0) {
                self.model
                    .warnings
                    .add(|| format!("sticks are rigid here, so `{name}` is ignored"));
            }
        }
        if fields.text("sh").is_some_and(|shape| shape != "0") {
            self.model.warnings.add(|| "every joint is a stick here, so `sh` is ignored".into());
        }
        self.model.sticks.push(Stick::new([a, b]));
        Ok(())
    }

    fn measure_stick(&mut self, fields: &Fields<'_>) -> Result<(), String> {
        let parts = &self.model.parts;
        let [a, b] = fields.pair(["p1", "p2"], "part", parts.len())?;
        let length = parts[a].pose.position.distance(parts[b].pose.position);
        if length > LONGEST_STICK {
            return Err(format!("the stick is {length:.3} long, and Framsticks allows 2"));
        }
        Ok(())
    }

    fn add_neuro(&mut self, fields: &Fields<'_>) -> Result<(), String> {
        let details = fields.text("d").unwrap_or_default();
        let (class, values) = details.split_once(':').unwrap_or((details, ""));
        let mut kind = Kind::new(Some(class.trim()).filter(|name| !name.is_empty()).unwrap_or("N"));
        if let Some(known) = parameters(&kind.class) {
            let names: Vec<&str> = known.iter().map(|parameter| parameter.0).collect();
            let values = Fields::new(values, &names, &mut self.notes)?;
            for name in names {
                values
                    .number(name)?
                    .into_iter()
                    .for_each(|value| kind.read(name, value, &mut self.notes));
            }
        }
        let Model { parts, sticks, neuros, .. } = &mut self.model;
        let stick = fields.index("j", "stick", sticks.len())?;
        let part = fields.index("p", "part", parts.len())?;
        let part = part.or(stick.map(|stick| sticks[stick].parts[1]));
        neuros.push(Neuro { kind, part, stick, inputs: Vec::new() });
        Ok(())
    }

    fn connect(&mut self, fields: &Fields<'_>) -> Result<(), String> {
        let neuros = &mut self.model.neuros;
        let [reader, source] = fields.pair(["n1", "n2"], "neuron", neuros.len())?;
        neuros[reader].inputs.push((source, fields.number("w")?.unwrap_or(1.0)));
        Ok(())
    }
}

/// The same lines, with one weight, coordinate or angle changed. The result may not be valid.
pub(super) fn mutate(genes: &str, rng: &mut Rng) -> Option<String> {
    let lines = lines(genes, &mut Warnings::default()).ok()?;
    let is_relative = lines.iter().any(|line| line.class == "j" && line.fields.places_part());
    // The properties that may change, their default, and the size of a change.
    let changeable = |line: &Line<'_>| match line.class {
        "c" => Some((&["w"][..], 1.0, 0.3)),
        "p" if !is_relative => Some((&POSITION[..], 0.0, 0.1)),
        "j" if line.fields.places_part() => Some((&["dx", "rx", "rz"][..], 0.0, 0.15)),
        _ => None,
    };
    let (line, (names, default, size)) =
        rng.pick(lines.iter().filter_map(|line| Some((line, changeable(line)?))))?;
    let name = names[rng.below(names.len())];
    let value = rounded(line.fields.number(name).ok()?.unwrap_or(default) + size * normal(rng));
    let others = line.fields.0.iter().filter(|field| field.0 != name);
    let others: String = others.map(|(name, value)| format!("{name}={value}, ")).collect();
    let changed = format!("{}:{others}{name}={value}", line.class);
    let mut all: Vec<&str> = genes.lines().collect();
    all[line.index] = &changed;
    Some(all.join("\n"))
}
