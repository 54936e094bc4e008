//! The layouts of format version 1's checkpoints and ancestry. Never change them.
//!
//! Those files are bincode, which knows a field only by its place. Each is read into these types,
//! which give its fields their names, and today's types are then read from the names as they are
//! from any later file.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::binary;
use crate::evolution::EvolutionState;
use crate::population::LineageEntry;

/// A checkpoint's state, unless the bytes are malformed.
pub(super) fn state(bytes: &[u8]) -> Option<EvolutionState> {
    by_name(&binary::decode::<State>(bytes)?)
}

/// An entry of the log of ancestry, unless the bytes are malformed.
pub(super) fn lineage_entry(bytes: &[u8]) -> Option<LineageEntry> {
    Some(match binary::decode(bytes)? {
        Entry::Individual(individual) => LineageEntry::Individual(by_name(&individual)?),
        Entry::Champion(id) => LineageEntry::Champion(id),
    })
}

fn by_name<T: DeserializeOwned>(frozen: &impl Serialize) -> Option<T> {
    serde_json::from_slice(&serde_json::to_vec(frozen).ok()?).ok()
}

macro_rules! layouts {
    ($(struct $name:ident $fields:tt)*; $(enum $choice:ident $variants:tt)*) => {
        $(#[derive(Serialize, Deserialize)] struct $name $fields)*
        $(
            #[derive(Serialize, Deserialize)]
            #[serde(rename_all = "kebab-case")]
            enum $choice $variants
        )*
    };
}

// A run.
layouts! {
    struct State {
        generations: u32, births: u64, species: Vec<Search>, past_champions: Vec<Vec<Genome>>,
        champion: Option<Individual>, lineage: Lineage, totals: Totals,
    }
    struct Lineage { waiting: BTreeMap<u64, Individual>, logged: BTreeSet<u64> }
    struct Totals {
        evaluations: u64, steps: u64, unstable: u64, stopped_early: u64, confirmations: u64,
        reused: u64, rejected: BTreeMap<String, u64>,
    }
    struct Axis { origin: f64, width: f64, first: i64, last: i64 }
    struct Individual {
        id: u64, generation: u32, genome: Genome, score: Score, origin: Origin,
        title: Option<Victory>,
    }
    struct Score {
        fitness: f64, distance: f64, parts: u32, body_plan: u32, place: [f64; 2], confirmed: bool,
        bars: Thresholds,
    }
    struct Thresholds { distance: f64, fitness: f64, waived: bool }
    struct Origin {
        operator: Operator, mutations: u32, parent: Option<Parent>, mate: Option<Parent>,
        new_shape: bool, new_plan: bool,
    }
    struct Parent { id: u64, fitness: f64, genome: Option<Genome> }
    struct Victory { generation: u32, rivals: Vec<Genome> };

    enum Entry { Individual(Box<Individual>), Champion(u64) }
    enum Operator { Random, Copy, Crossover, Graft, Founder }
    enum Search {
        Tournament { ranked: Vec<Individual> },
        Islands { everyone: Vec<Individual>, headcounts: Vec<u64>, generations: u32 },
        AgeFitness { sorted: Vec<Individual>, ages: BTreeMap<u64, u32> },
        MapElites { elites: Vec<Individual>, axes: [Axis; 2] },
        BodyOrBrain { ranked: Vec<Individual> },
        Proportional { ranked: Vec<Individual> },
        SteadyState { ranked: Vec<Individual> },
    }
    enum Genome {
        Graph(Graph), Biomorph(Biomorph), Swarm { species: Vec<Boids> }, Golem(Golem),
        Framsticks(String), Custom(String),
    }
}

// Sims' graph.
layouts! {
    struct Graph { nodes: Vec<Node>, central: Vec<Neuron>, tempo: f64, symmetry: Symmetry }
    struct Node {
        size: [f64; 3], joint: Joint, joint_limits: [f64; 3], recursion_limit: u64,
        connections: Vec<Connection>, neurons: Vec<Neuron>, effectors: [Input; 3],
        colour: Option<Colour>,
    }
    struct Colour { hue: ColourEffector, saturation: ColourEffector, brightness: ColourEffector }
    struct ColourEffector { rest: f64, input: Input }
    struct Connection {
        target: u64, along: f64, around: f64, orientation: [f64; 3], scale: f64,
        reflection: Reflection, terminal_only: bool, lag: f64, mirror_lag: f64,
    }
    struct Neuron { id: u8, function: Function, inputs: [Input; 3] }
    struct Input { source: Source, weight: f64 };

    enum Symmetry { Free, Together, Alternating }
    enum Joint { Rigid, Revolute, Twist, Universal, BendTwist, TwistBend, Spherical }
    enum Reflection { Plain, Mirrored, Paired }
    enum Function {
        Sum, Product, Divide, SumThreshold, GreaterThan, SignOf, Min, Max, Abs, If, Interpolate,
        Sin, Cos, Atan, Log, Expt, Sigmoid, Integrate, Differentiate, Smooth, Memory,
        OscillateWave, OscillateSaw,
    }
    enum Source {
        Constant, Tempo, Central(u8), Own(Signal), Parent(Signal), Child(u64, Signal),
        Part { node: u64, instance: u64, signal: Signal },
    }
    enum Signal { Neuron(u8), JointAngle(u8), Contact(u8), Light { light: u8, axis: u8 } }
}

// Biomorphs, swarms and trusses.
layouts! {
    struct Biomorph {
        vectors: [i32; 8], depth: i32, segments: i32, spacing: i32, gradients: [i32; 2],
        joint_depth: i32, gait: Gait, amplitude: f64, frequency: f64, lag: f64, walker: bool,
    }
    struct Boids {
        agents: u32, radius: f64, normal_speed: f64, max_speed: f64, cohesion: f64, alignment: f64,
        separation: f64, pace_keeping: f64, whim: f64,
    }
    struct Golem {
        vertices: Vec<[f64; 3]>, bars: Vec<Bar>, neurons: Vec<GolemNeuron>,
        actuators: Vec<GolemActuator>,
    }
    struct Bar { ends: [u64; 2], length: f64, stiffness: f64 }
    struct GolemNeuron { threshold: f64, weights: Vec<f64> }
    struct GolemActuator { bar: u64, neuron: u64, range: f64 };

    enum Gait { Auto, Crawl, Wiggle, Pulse }
}
