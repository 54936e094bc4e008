//! Genomes written out in full, and a stand-in for a simulation.

use std::f64::consts::FRAC_PI_2;

use glam::DVec3;
use sphyl_genome::brain::Function;
use sphyl_genome::graph::*;
use sphyl_genome::{Encoding, Rng, stream};
use sphyl_physics::{ContactPoint, Diagnostics, Faces, JointType, Pose, Simulation};

/// The default, loosened to admit the small genomes below, and then changed.
pub(crate) fn encoding(change: impl FnOnce(&mut GraphSettings)) -> GraphEncoding {
    let mut settings = GraphSettings::default();
    (settings.min_parts, settings.thickness) = (3, [0.1, 0.24]);
    change(&mut settings);
    GraphEncoding::new(settings).unwrap()
}

pub(crate) fn presets() -> [GraphEncoding; 3] {
    [GraphSettings::default(), GraphSettings::taylor_massey(), GraphSettings::sims()]
        .map(|settings| GraphEncoding::new(settings).unwrap())
}

/// Calls `check` on every genome of a small population that breeds without selection.
pub(crate) fn drift(encoding: &GraphEncoding, births: usize, mut check: impl FnMut(&Genome)) {
    let rng: &mut Rng = &mut stream(7, &[]);
    let mut population: Vec<Genome> = (0..13).map(|_| encoding.random(rng)).collect();
    population.iter().for_each(&mut check);
    for birth in 0..births {
        let (a, b) = (&population[birth * 5 % 13], &population[birth / 3 % 13]);
        let mut child = match birth % 10 {
            0 => encoding.random(rng),
            1..4 => encoding.crossover(a, b, rng),
            4..7 => encoding.graft(a, b, rng),
            _ => a.clone(),
        };
        encoding.mutate(&mut child, birth % 7, rng);
        check(&child);
        population[birth % 13] = child;
    }
}

pub(crate) fn genome(nodes: Vec<Node>) -> Genome {
    Genome { nodes, central: Vec::new(), tempo: 1.0, symmetry: Symmetry::Free }
}

/// A part 0.5 m by 0.2 m that bends about z at the tempo.
pub(crate) fn node(recursion_limit: usize, connections: Vec<Connection>) -> Node {
    let (still, one) = (Input::constant(0.0), Input::constant(1.0));
    let inputs = [read(Source::Tempo), one, still];
    Node {
        size: [0.5, 0.2, 0.2],
        role: Role::Trunk,
        joint: JointType::Revolute,
        joint_limits: [1.0; 3],
        recursion_limit,
        connections,
        neurons: vec![Neuron { id: 0, function: Function::OscillateWave, inputs }],
        effectors: [still, still, read(Source::Own(Signal::Neuron(0)))],
        colour: None,
    }
}

pub(crate) fn read(source: Source) -> Input {
    Input { source, weight: 1.0 }
}

/// Straight on from the parent's far tip.
pub(crate) fn tip(target: usize) -> Connection {
    Connection {
        target,
        along: 1.0,
        around: FRAC_PI_2,
        orientation: [0.0; 3],
        scale: 1.0,
        reflection: Reflection::Plain,
        terminal_only: false,
        lag: 0.0,
        mirror_lag: 0.0,
    }
}

/// One on each side of the parent's middle.
pub(crate) fn pair(target: usize) -> Connection {
    Connection { along: 0.0, around: 0.0, reflection: Reflection::Paired, ..tip(target) }
}

/// A body that a test poses by hand.
pub(crate) struct Puppet {
    pub(crate) angles: Vec<[f32; 3]>,
    pub(crate) faces: Vec<Faces>,
    pub(crate) poses: Vec<Pose>,
}

impl Puppet {
    pub(crate) fn at_rest(body: &sphyl_physics::Body) -> Self {
        let (links, poses) = (body.links.len(), body.rest_poses());
        Self { angles: vec![[0.0; 3]; links], faces: vec![Faces::default(); links], poses }
    }
}

impl Simulation for Puppet {
    fn joint_position(&self, link: usize, dof: usize) -> f32 {
        self.angles[link][dof]
    }
    fn touched_faces(&self, link: usize) -> Faces {
        self.faces[link]
    }
    fn link_pose(&self, link: usize) -> Pose {
        self.poses[link]
    }
    fn set_controls(&mut self, _: &[f32]) {}
    fn set_motors(&mut self, _: bool) {}
    fn set_friction(&mut self, _: bool) {}
    fn halt(&mut self) {}
    fn centre_of_mass(&self) -> DVec3 {
        DVec3::ZERO
    }
    fn energy(&self) -> f64 {
        0.0
    }
    fn contacts(&self) -> Vec<ContactPoint> {
        Vec::new()
    }
    fn diagnostics(&self) -> Diagnostics {
        Diagnostics::default()
    }
    fn diverged(&self) -> bool {
        false
    }
}
