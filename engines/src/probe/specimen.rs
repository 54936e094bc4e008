//! A small body and its drive: genes from 0 to 1, and the MJCF and the controls that they stand for.
//!
//! Every range is one that a creature or a robot might really have, so that a finding is a fair one.

use std::f64::consts::TAU;
use std::fmt::Write;

use glam::DVec3;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Rng;

use super::{Fault, Probe};
use crate::engine::Engine;

pub(super) const MOST_PARTS: usize = 8;
/// Controls change this often, in Hz.
const RATE: f64 = 30.0;
const GRAVITY: f64 = 9.81;
/// The gap under it at the start, in metres.
const CLEARANCE: f64 = 0.01;

/// A part's genes. Those that take three places come last.
#[derive(Clone, Copy)]
enum Gene {
    Form,
    Length,
    Radius,
    Density,
    Joint,
    Stop,
    Damping,
    Strength,
    Stiffness,
    Lag,
    Amplitude,
    Sharpness,
    Direction,
    Axis = 15,
    Phase = 18,
    Speed = 21,
}

const GENES: usize = 24;
/// The root has no joint or drive, so these of its genes stand for the whole.
const FREQUENCY: Gene = Gene::Stiffness;
const FRICTION: Gene = Gene::Lag;
const WORLD: Gene = Gene::Joint;

/// A gene, and the value at which its feature is absent or plainest.
const PLAIN: [(Gene, f64); 6] = [
    (Gene::Strength, 0.0),
    (Gene::Joint, 0.0),
    (Gene::Stop, 0.0),
    (Gene::Damping, 0.0),
    (Gene::Form, 0.0),
    (Gene::Sharpness, 0.0),
];

#[derive(Clone, PartialEq)]
struct Part {
    /// An earlier part; the root is its own.
    parent: usize,
    genes: [f64; GENES],
}

#[derive(Clone, PartialEq)]
pub(super) struct Specimen {
    parts: Vec<Part>,
}

/// To three figures, so that a file is easy to read.
fn short(value: f64) -> f64 {
    format!("{value:.2e}").parse::<f64>().unwrap_or(value) + 0.0
}

fn listed(values: impl IntoIterator<Item = f64>) -> String {
    let rounded = |value: f64| short((value * 1e3).round() / 1e3).to_string();
    Vec::from_iter(values.into_iter().map(rounded)).join(" ")
}

impl Part {
    fn random(parent: usize, rng: &mut Rng) -> Self {
        Self { parent, genes: std::array::from_fn(|_| rng.random()) }
    }

    fn gene(&self, gene: Gene) -> f64 {
        self.genes[gene as usize]
    }

    /// From the least to the most, in equal ratios.
    fn within(&self, gene: Gene, [least, most]: [f64; 2]) -> f64 {
        least * libm::pow(most / least, self.gene(gene))
    }

    /// From −1 to 1.
    fn three(&self, gene: Gene) -> DVec3 {
        DVec3::from_slice(&self.genes[gene as usize..]) * 2.0 - 1.0
    }

    fn reach(&self) -> DVec3 {
        self.three(Gene::Direction).normalize_or(DVec3::X) * self.within(Gene::Length, [0.1, 0.6])
    }

    fn radius(&self) -> f64 {
        self.within(Gene::Radius, [0.02, 0.1])
    }

    fn mass(&self) -> f64 {
        let volume = 3.5 * self.radius() * self.radius() * self.reach().length();
        volume * self.within(Gene::Density, [300.0, 3000.0])
    }

    /// Each degree of freedom's type of joint, and its axis.
    fn dofs(&self) -> Vec<(&'static str, DVec3)> {
        let axis = self.three(Gene::Axis).normalize_or(DVec3::Y);
        let of = |kind, count| DVec3::AXES[..count].iter().map(|&axis| (kind, axis)).collect();
        match self.gene(Gene::Joint) {
            ..0.35 => vec![("hinge", axis)],
            ..0.55 => of("hinge", 2),
            ..0.7 => of("hinge", 3),
            ..0.93 => of("ball", 3),
            _ => vec![("slide", axis)],
        }
    }
}

/// A specimen as its files have it.
pub(super) struct Files {
    pub model: String,
    /// With motors: each time, and the controls then.
    pub controls: Vec<(f64, Vec<f32>)>,
    /// Whether it has nothing that could take energy away.
    pub is_lossless: bool,
}

/// The files, while they are being written.
struct Writer<'a> {
    parts: &'a [Part],
    is_driven: bool,
    is_lossless: bool,
    bodies: String,
    actuators: String,
    /// Each actuator's part, its axis there, and the most that its control can be.
    waves: Vec<(&'a Part, usize, f64)>,
    speeds: Vec<f64>,
    lowest: f64,
}

impl<'a> Writer<'a> {
    /// The mass that a part's joint moves, and how far that reaches.
    fn load(&self, index: usize) -> (f64, f64) {
        let (part, children) = (&self.parts[index], self.children(index));
        let loads = children.map(|child| self.load(child));
        let (mass, reach) = loads.fold((0.0, 0.0), |sum, it| (sum.0 + it.0, it.1.max(sum.1)));
        (mass + part.mass(), reach + part.reach().length())
    }

    fn children(&self, index: usize) -> impl Iterator<Item = usize> + use<'a> {
        let parts = self.parts;
        (index + 1..parts.len()).filter(move |&child| parts[child].parent == index)
    }

    /// What is within a part's `body`, whose origin is `height` over the root's.
    fn write_part(&mut self, index: usize, height: f64, indent: &str) -> std::fmt::Result {
        let part = &self.parts[index];
        let (radius, reach) = (short(part.radius()), part.reach());
        if index > 0 {
            self.write_joints(index, indent)?;
        }
        let (kind, size, corner) = match part.gene(Gene::Form) {
            ..0.6 => ("capsule", radius.to_string(), radius),
            _ => ("box", format!("{radius} {radius}"), 1.42 * radius),
        };
        self.lowest = self.lowest.min(height + reach.z.min(0.0) - corner);
        let (end, mass) = (listed(reach.to_array()), short(part.mass()));
        writeln!(
            self.bodies,
            r#"{indent}<geom type="{kind}" fromto="0 0 0 {end}" size="{size}" mass="{mass}"/>"#
        )?;
        for child in self.children(index) {
            writeln!(self.bodies, r#"{indent}<body name="b{child}" pos="{end}">"#)?;
            self.write_part(child, height + reach.z, &format!("{indent}  "))?;
            writeln!(self.bodies, "{indent}</body>")?;
        }
        Ok(())
    }

    fn write_joints(&mut self, index: usize, indent: &str) -> std::fmt::Result {
        // A motor is sized for the lighter of the two sides that it moves.
        let (part, (mass, reach)) = (&self.parts[index], self.load(index));
        let mass = mass.min(self.load(0).0 - mass);
        for (dof, (kind, axis)) in part.dofs().into_iter().enumerate() {
            // Radians, or tenths of a metre.
            let (unit, weight) =
                if kind == "slide" { (0.1, mass * GRAVITY) } else { (1.0, mass * GRAVITY * reach) };
            let stop = short(unit * part.within(Gene::Stop, [0.3, 1.5]));
            let has_stop = kind == "slide" || part.gene(Gene::Stop) > 0.2;
            let name = format!("j{index}{}", ["a", "b", "c"][if kind == "ball" { 0 } else { dof }]);
            let axis = listed(axis.to_array());
            if kind != "ball" || dof == 0 {
                let mut joint = format!(r#"{indent}<joint name="{name}" type="{kind}""#);
                if kind != "ball" {
                    write!(joint, r#" axis="{axis}""#)?;
                }
                if has_stop && !self.is_lossless {
                    write!(
                        joint,
                        r#" range="{} {stop}""#,
                        if kind == "ball" { 0.0 } else { -stop }
                    )?;
                }
                if part.gene(Gene::Damping) > 0.5 && !self.is_lossless {
                    let damping = weight / unit * part.within(Gene::Damping, [1e-4, 0.1]);
                    write!(joint, r#" damping="{}""#, short(damping))?;
                }
                writeln!(self.bodies, "{joint}/>")?;
            }
            self.speeds.push(3.0 * unit * part.three(Gene::Speed)[dof]);
            if self.is_driven && part.gene(Gene::Strength) > 0.1 {
                let most = short(weight * part.within(Gene::Strength, [0.2, 2.0]));
                let kp = short(most / unit * part.within(Gene::Stiffness, [1.0, 10.0]));
                let kv = short(kp * part.within(Gene::Lag, [0.01, 0.1]));
                let gear =
                    if kind == "ball" { format!(r#" gear="{axis}""#) } else { String::new() };
                let number = self.waves.len();
                writeln!(
                    self.actuators,
                    r#"    <position name="m{number}" joint="{name}"{gear} kp="{kp}" kv="{kv}" forcerange="-{most} {most}"/>"#
                )?;
                self.waves.push((part, dof, if has_stop { stop } else { 1.5 }));
            }
        }
        Ok(())
    }
}

impl Specimen {
    pub(super) fn random(rng: &mut Rng) -> Self {
        let part = |index: usize| Part::random(rng.random_range(0..index.max(1)), rng);
        let mut parts = Vec::from_iter((0..MOST_PARTS).map(part));
        parts.truncate(rng.random_range(2..=MOST_PARTS));
        Self { parts }
    }

    pub(super) fn parts(&self) -> usize {
        self.parts.len()
    }

    /// Its children go to its parent.
    fn without(&self, index: usize) -> Self {
        let mut parts = self.parts.clone();
        let gone = parts.remove(index);
        for part in &mut parts[index..] {
            part.parent = if part.parent == index { gone.parent } else { part.parent };
            part.parent -= usize::from(part.parent > index);
        }
        Self { parts }
    }

    pub(super) fn mutated(&self, rng: &mut Rng) -> Self {
        let (mut child, count) = (self.clone(), self.parts());
        match rng.random::<f64>() {
            ..0.1 if count > 1 => return self.without(rng.random_range(1..count)),
            0.1..0.2 if count < MOST_PARTS => {
                let genes = self.parts[rng.random_range(0..count)].genes;
                child.parts.push(Part { parent: rng.random_range(0..count), genes });
            }
            _ => {}
        }
        let (size, share) = (libm::pow(0.03, rng.random()), libm::pow(0.04, rng.random()));
        for gene in child.parts.iter_mut().flat_map(|part| &mut part.genes) {
            if rng.random::<f64>() < share / 2.0 {
                *gene =
                    (*gene + size * (rng.random::<f64>() - rng.random::<f64>())).clamp(0.0, 1.0);
            }
        }
        child
    }

    /// All that are one step simpler, the simplest first.
    pub(super) fn simpler(&self) -> Vec<Self> {
        let plain = PLAIN.into_iter().flat_map(|(gene, value)| {
            (1..self.parts()).map(move |index| {
                let mut plain = self.clone();
                plain.parts[index].genes[gene as usize] = value;
                plain
            })
        });
        let all = (1..self.parts()).rev().map(|index| self.without(index)).chain(plain);
        all.filter(|it| it != self).collect()
    }

    /// Parts that overlap at rest, as those on one joint do, never collide: no engine could part them.
    fn exclusions(&self) -> String {
        let mut starts = vec![DVec3::ZERO];
        for part in &self.parts[1..] {
            starts.push(starts[part.parent] + self.parts[part.parent].reach());
        }
        let points = |index: usize| {
            let (start, reach) = (starts[index], self.parts[index].reach());
            (0..=12).map(move |step| start + reach * f64::from(step) / 12.0)
        };
        let overlap = |&(a, b): &(usize, usize)| {
            // A box's corner is √2 radii from its axis, and the points are up to 5 cm apart.
            let near = 1.42 * (self.parts[a].radius() + self.parts[b].radius()) + 0.03;
            self.parts[b].parent != a && points(a).any(|p| points(b).any(|q| p.distance(q) < near))
        };
        let pairs = (1..self.parts()).flat_map(|b| (0..b).map(move |a| (a, b))).filter(overlap);
        let lines = String::from_iter(
            pairs.map(|(a, b)| format!("    <exclude body1=\"b{a}\" body2=\"b{b}\"/>\n")),
        );
        if lines.is_empty() { lines } else { format!("  <contact>\n{lines}  </contact>\n") }
    }

    /// In the world and under the drive in which `fault` would show, for so many seconds.
    pub(super) fn files(
        &self,
        fault: Fault,
        &Probe { engine, dt, .. }: &Probe,
        duration: f64,
    ) -> Files {
        let root = &self.parts[0];
        let is_lossless = fault == Fault::Energy && root.gene(WORLD) < 0.5;
        let mut writer = Writer {
            parts: &self.parts,
            is_driven: fault != Fault::Energy,
            is_lossless,
            bodies: String::new(),
            actuators: String::new(),
            waves: Vec::new(),
            speeds: [[0.0; 3], (3.0 * root.three(Gene::Speed)).into()].concat(),
            lowest: 0.0,
        };
        writer.write_part(0, 0.0, "      ").expect("a string takes any text");
        let Writer { bodies, actuators, waves, speeds, lowest, .. } = writer;

        let friction = short(root.within(FRICTION, [0.3, 1.2]));
        let (gravity, geoms, ground) = match (fault, is_lossless) {
            (_, true) => (0.0, r#"contype="0""#.into(), ""),
            (Fault::Drift, _) => (0.0, format!(r#"friction="{friction}""#), ""),
            _ => (
                -GRAVITY,
                format!(r#"friction="{friction}""#),
                "    <geom type=\"plane\" size=\"0 0 1\"/>\n",
            ),
        };
        let rest = match (fault, actuators.is_empty()) {
            (Fault::Energy, _) => {
                format!(
                    "  <keyframe><key name=\"start\" qvel=\"{}\"/></keyframe>\n",
                    listed(speeds)
                )
            }
            (_, true) => String::new(),
            _ => format!("  <actuator>\n{actuators}  </actuator>\n"),
        };
        let exclusions = if is_lossless { String::new() } else { self.exclusions() };
        let integrator = match engine {
            Engine::MujocoRk4 => "RK4",
            Engine::MujocoDiscrete => "discrete",
            _ => "implicitfast",
        };
        let height = listed([CLEARANCE - lowest]);
        let model = format!(
            r#"<mujoco>
  <compiler angle="radian"/>
  <option timestep="{dt}" gravity="0 0 {gravity}" integrator="{integrator}"/>
  <default><geom {geoms}/></default>
  <worldbody>
{ground}    <body name="b0" pos="0 0 {height}">
      <freejoint/>
{bodies}    </body>
  </worldbody>
{exclusions}{rest}</mujoco>
"#
        );

        let frequency = root.within(FREQUENCY, [0.5, 4.0]);
        let row = |tick: u32| {
            let time = f64::from(tick) / RATE;
            let control = |&(part, dof, most): &(&Part, usize, f64)| {
                let wave = libm::sin(TAU * (frequency * time + part.three(Gene::Phase)[dof]));
                let sharpened = (wave * part.within(Gene::Sharpness, [1.0, 10.0])).clamp(-1.0, 1.0);
                ((1e3 * most * part.gene(Gene::Amplitude) * sharpened).round() / 1e3 + 0.0) as f32
            };
            (time, waves.iter().map(control).collect())
        };
        let ticks = if waves.is_empty() { 0 } else { (duration * RATE).ceil() as u32 };
        Files { model, controls: (0..ticks).map(row).collect(), is_lossless }
    }
}
