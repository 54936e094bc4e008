//! Reads and mutates f0, which lists parts, sticks, neurons and connections, one to a line.

use std::collections::BTreeSet;

use glam::DVec3;
use sphyl_physics::Pose;

use super::classes::{Kind, parameters};
use super::model::{FRICTION, Model, Neuro, Part, Stick, fault, number, placed, quoted, rotation};
use super::mutate::rounded;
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

/// Names and values, of which the last of a name counts.
struct Fields<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Fields<'a> {
    /// A value with no name is for the property after the last one. Quotes protect commas.
    fn new(text: &'a str, names: &[&'a str]) -> Result<Self, String> {
        let (mut in_quotes, mut escaped) = (false, false);
        let ends_field = |letter| {
            in_quotes ^= letter == '"' && !escaped;
            escaped = letter == '\\' && !escaped;
            letter == ',' && !in_quotes
        };
        let (mut fields, mut next) = (Vec::new(), 0);
        for field in text.split(ends_field).map(str::trim) {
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
            fields.extend(name.filter(|_| !value.is_empty()).map(|name| (name, value)));
        }
        if in_quotes { Err("a quotation mark is never closed".into()) } else { Ok(Self(fields)) }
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

fn fault_in(index: usize, problem: String) -> GenomeError {
    GenomeError::new(format!("genotype line {}", index + 1), problem)
}

fn lines(genes: &str) -> Result<Vec<Line<'_>>, GenomeError> {
    // Checkpoints are the earlier stages of its growth.
    let all = genes.lines().map(str::trim).take_while(|&line| line != "checkpoint:").enumerate();
    let line = |(index, text)| {
        let (class, rest) = str::split_once(text, ':').unwrap_or_default();
        let class = class.trim();
        let unknown_class = || format!("{} does not start with p:, j:, n:, c: or m:", quoted(text));
        let fields = properties(class)
            .ok_or_else(unknown_class)
            .and_then(|names| Fields::new(rest, &names.split(' ').collect::<Vec<_>>()));
        Ok(Line { index, class, fields: fields.map_err(|why| fault_in(index, why))? })
    };
    all.filter(|(_, text)| !text.is_empty() && !text.starts_with('#')).map(line).collect()
}

#[derive(Default)]
struct Reader {
    model: Model,
    /// The parts that have placed another, or been placed.
    fixed: BTreeSet<usize>,
    joined: BTreeSet<[usize; 2]>,
}

type Step = fn(&mut Reader, &Fields<'_>) -> Result<(), String>;

pub(super) fn read(genes: &str) -> Result<Model, GenomeError> {
    let (lines, mut reader) = (lines(genes)?, Reader::default());
    let steps: [(&str, Step); 5] = [
        ("p", Reader::add_part),
        ("j", Reader::add_stick),
        ("j", Reader::measure_stick),
        ("n", Reader::add_neuro),
        ("c", Reader::connect),
    ];
    for (class, step) in steps {
        for line in lines.iter().filter(|line| line.class == class) {
            step(&mut reader, &line.fields).map_err(|why| fault_in(line.index, why))?;
        }
    }
    if reader.model.parts.is_empty() {
        return Err(fault("is empty: it has no parts"));
    }
    Ok(reader.model)
}

impl Reader {
    fn add_part(&mut self, fields: &Fields<'_>) -> Result<(), String> {
        if fields.number("sh")?.is_some_and(|shape| shape != 0.0) {
            return Err("the part is a solid, and only bodies of sticks can be read".into());
        }
        let pose = Pose::new(fields.vector(POSITION)?, rotation(fields.vector(ANGLES)?));
        let friction = fields.number("fr")?.unwrap_or(FRICTION).clamp(0.0, 4.0);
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
                self.model.warn(format!("sticks are rigid here, so `{name}` is ignored"));
            }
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
            let values = Fields::new(values, &names)?;
            for name in names {
                values.number(name)?.into_iter().for_each(|value| kind.set(name, value));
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
    let lines = lines(genes).ok()?;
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
