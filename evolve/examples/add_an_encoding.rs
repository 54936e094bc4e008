//! Adds an encoding, and evolves it to swim: a worm, whose genes are the phase of each joint.
//!
//!     cargo run --release -p sphyl-evolve --example add_an_encoding

use std::error::Error;

use sphyl_evolve::{Config, Creature, Execution, GenomeSettings, Run, StatsRow, Verdict, audit};
use sphyl_genome::brain::{Circuit, Effector, Function, Input, Neuron, Source};
use sphyl_genome::rand::RngExt;
use sphyl_genome::{Brain, Encoding, GenomeError, Inviable, Phenotype, Rng, custom, normal};
use sphyl_physics::glam::DVec3;
use sphyl_physics::{Actuator, Body, Drive, Geometry, Joint, JointKind, Link, Pose, Shape};

const JOINTS: usize = 5;
const SEGMENT: f64 = 0.3;

struct Worm;

impl Encoding for Worm {
    /// In turns, from 0 to 1.
    type Genome = [f32; JOINTS];

    fn random(&self, rng: &mut Rng) -> Self::Genome {
        rng.random()
    }

    fn mutate(&self, phases: &mut Self::Genome, count: usize, rng: &mut Rng) {
        for _ in 0..count {
            let phase = &mut phases[rng.random_range(0..JOINTS)];
            *phase = (*phase + 0.1 * normal(rng) as f32).rem_euclid(1.0);
        }
    }

    fn crossover(&self, a: &Self::Genome, b: &Self::Genome, rng: &mut Rng) -> Self::Genome {
        std::array::from_fn(|joint| if rng.random() { a[joint] } else { b[joint] })
    }

    fn graft(&self, a: &Self::Genome, b: &Self::Genome, rng: &mut Rng) -> Self::Genome {
        let cut = rng.random_range(1..JOINTS);
        std::array::from_fn(|joint| if joint < cut { a[joint] } else { b[joint] })
    }

    fn validate(&self, phases: &Self::Genome) -> Result<(), GenomeError> {
        match phases.iter().position(|phase| !(0.0..=1.0).contains(phase)) {
            Some(joint) => Err(GenomeError::new(format!("[{joint}]"), "must be from 0 to 1")),
            None => Ok(()),
        }
    }

    fn grow(&self, phases: &Self::Genome) -> Result<Phenotype, Inviable> {
        Ok(Phenotype::new(body(), brain(phases), (0..=JOINTS).collect()))
    }
}

/// A chain of capsules, with a servo in each hinge.
fn body() -> Body {
    let capsule = Geometry::Capsule { radius: 0.04, half_length: SEGMENT / 2.0 };
    let link = |parent, offset: f64, kind| {
        let shape = Shape::new(capsule, Pose::at(DVec3::X * SEGMENT / 2.0));
        Link::new(parent, Pose::at(DVec3::X * offset), vec![Joint::new(kind)], vec![shape])
    };
    let head = link(None, 0.0, JointKind::Free);
    let tail = (0..JOINTS).map(|parent| link(Some(parent), SEGMENT, JointKind::Hinge(DVec3::Z)));
    let servo = |link| Actuator::new(link, 0, Drive::Servo { kp: 40.0, kv: 2.0 });
    Body::new([head].into_iter().chain(tail).collect(), (1..=JOINTS).map(servo).collect())
}

/// A sine of 1 Hz for each servo.
fn brain(phases: &[f32; JOINTS]) -> Brain {
    let oscillator = |&phase: &f32| {
        let (hertz, amplitude) = (Input::constant(1.0), Input::constant(1.0));
        let mut neuron =
            Neuron::new(None, Function::OscillateWave, [hertz, amplitude, Input::SILENT]);
        neuron.initial_state = phase;
        neuron
    };
    let effector =
        |neuron| Effector::new(Input { source: Source::Neuron(neuron), weight: 1.0 }, 0.6);
    let neurons = phases.iter().map(oscillator).collect();
    Brain::new(Circuit::new(neurons, (0..JOINTS).map(effector).collect(), 1.0))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut config = Config::default();
    config.genome = GenomeSettings::Custom(custom::register("worm", Worm)?);
    (config.population, config.generations, config.trial.duration) = (16, 2, 4.0);

    let (folder, execution) = (tempfile::tempdir()?, Execution::default());
    let show = |stats: &StatsRow| println!("generation {}: {:.3}", stats.generation, stats.best);
    Run::create(folder.path(), config, false)?.evolve(&execution, show)?;
    let early = Creature::open(folder.path())?;
    Run::resume(folder.path(), Some(12))?.evolve(&execution, show)?;

    let champion = Creature::open(folder.path())?;
    let phenotype = champion.grow()?;
    let checked = audit(&phenotype, &champion.trial_plan(&phenotype), &execution);
    println!("The champion's phases: {}", champion.genome_text());
    assert!(champion.fitness > early.fitness);
    assert_eq!(checked.map(|audit| audit.verdict), Some(Verdict::Sound));
    Ok(())
}
