//! Scalar forces that the tree passes cannot hold: dry friction, soft stops, tendons, couplings, and
//! any actuator that is not the one plain motor of its joint. Each is a row of a Jacobian and a law.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::weights::Weights;
use super::{ANY, Input};
use crate::actuator::{Actuator, Site, Transmission};
use crate::body::Body;
use crate::constraint::{Coordinate, Equality, Tendon};
use crate::model::{Articulation, Compiled};
use crate::pose::Pose;
use crate::softness::Softness;

/// A segment and its degree of freedom, with a weight.
type Term = ((usize, usize), f64);

/// How a row's length follows from the pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Jacobian {
    /// The weighted sum of its degrees of freedom.
    #[default]
    Sum,
    /// The sum of the first few, less a polynomial in the sum of the rest.
    Coupling {
        followers: usize,
    },
    /// The whole angle of a ball joint.
    BallAngle,
    /// About an axis of a ball joint's parent.
    BallInParent,
    /// The rest are those of [`Transmission`].
    Free {
        in_parent: bool,
    },
    Site {
        has_reference: bool,
    },
    SliderCrank,
    Orientation {
        axis: usize,
        first_input: usize,
        is_quaternion: bool,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum RowLaw {
    /// Within `range`, it holds the speed at zero.
    #[default]
    Friction,
    /// It holds the length within `range`.
    Stop,
    /// It holds the length at zero.
    Equality,
    /// force = `bias` · (1, the length beyond `range`, the speed) − `armature` × the acceleration
    Spring,
    /// [`Drive::Affine`](crate::Drive::Affine), within `range`.
    Motor { input: usize },
}

/// All of a row that is not a number.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RowLayout {
    pub jacobian: Jacobian,
    pub law: RowLaw,
    pub dofs: Vec<(usize, usize)>,
    /// Those that it puts a wrench on: its site's, its reference's, and their common ancestor.
    pub segments: Vec<usize>,
    /// Every segment between those and their roots, the last first, with how many degrees of
    /// freedom it has and its parent's place here.
    pub path: Vec<(usize, usize, Option<usize>)>,
    /// The other rows under its shared limit.
    pub partners: Option<Vec<usize>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    pub layout: RowLayout,
    /// One for each of the layout's degrees of freedom.
    pub weights: Vec<f64>,
    /// For a site or a free joint: each frame in its segment's, then the force and the torque.
    pub sites: [Pose; 2],
    pub wrench: [DVec3; 2],
    /// The length in the rest pose; a slider-crank's rod.
    pub rest_length: f64,
    pub polynomial: [f64; 5],
    pub inverse_weight: f64,
    pub softness: Softness,
    pub range: [f64; 2],
    pub margin: f64,
    pub gain: [f64; 3],
    pub bias: [f64; 3],
    pub armature: f64,
    /// The sum of gear × force over it and its partners is within `shared_range`.
    pub gear: f64,
    pub shared_range: [f64; 2],
}

pub(super) fn compile(
    body: &Body,
    model: &Compiled,
    inputs: &[Input],
    weights: &Weights<'_>,
    is_compliant: bool,
) -> Vec<Row> {
    let mut rows = Rows { body, model, weights, rows: Vec::new() };
    let mut limited: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (index, input) in inputs.iter().enumerate() {
        let actuator = &body.actuators[input.actuator];
        let Some(mut row) = rows.transmission(actuator, index) else { continue };
        [row.gain, row.bias] = actuator.drive.affine();
        (row.range, row.gear) = (actuator.force_range.unwrap_or(ANY), actuator.gear);
        if let Some(limit) = actuator.shared_limit {
            row.shared_range = body.shared_limits[limit];
            limited.entry(limit).or_default().push(rows.rows.len());
        }
        rows.add(RowLaw::Motor { input: index }, row);
    }
    for members in limited.values() {
        for &member in members {
            let partners = members.iter().copied().filter(|&other| other != member);
            rows.rows[member].layout.partners = Some(partners.collect());
        }
    }
    body.tendons.iter().for_each(|tendon| rows.add_tendon(tendon, is_compliant));
    rows.add_joints(is_compliant);
    body.equalities.iter().for_each(|equality| rows.add_coupling(equality));
    rows.rows
}

struct Rows<'a> {
    body: &'a Body,
    model: &'a Compiled,
    weights: &'a Weights<'a>,
    rows: Vec<Row>,
}

impl Rows<'_> {
    fn add(&mut self, law: RowLaw, mut row: Row) {
        let layout = &mut row.layout;
        let mut path = BTreeSet::new();
        for &start in layout.dofs.iter().map(|(segment, _)| segment).chain(&layout.segments) {
            path.extend(self.ancestry(start));
        }
        let path: Vec<usize> = path.into_iter().rev().collect();
        let place = |parent| path.partition_point(|&segment| segment > parent);
        let step = |&index: &usize| {
            let (segment, tree) = (&self.model.segments[index], self.model.tree_of(index));
            let floats = segment.parent.is_none() && self.model.trees[tree].floating;
            (index, if floats { 6 } else { segment.dofs.len() }, segment.parent.map(place))
        };
        layout.path = path.iter().map(step).collect();
        layout.law = law;
        self.rows.push(row);
    }

    fn ancestry(&self, segment: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(segment), |&segment| self.model.segments[segment].parent)
    }

    fn sum(&self, terms: &[Term]) -> Row {
        let reference = |&((segment, dof), weight): &Term| {
            weight * self.model.segments[segment].dofs[dof].joint.reference
        };
        Row {
            layout: RowLayout {
                dofs: terms.iter().map(|term| term.0).collect(),
                ..Default::default()
            },
            weights: terms.iter().map(|term| term.1).collect(),
            rest_length: terms.iter().map(reference).sum(),
            inverse_weight: self.weights.of_sum(terms),
            ..Row::default()
        }
    }

    fn terms(&self, coordinate: Coordinate, gear: f64) -> Vec<Term> {
        match coordinate {
            Coordinate::Joint(link, dof) => vec![(self.model.links[link].dofs[dof], gear)],
            Coordinate::Tendon(tendon) => self.tendon_terms(&self.body.tendons[tendon], gear),
        }
    }

    fn tendon_terms(&self, tendon: &Tendon, gear: f64) -> Vec<Term> {
        let term = |&(link, dof, weight): &(usize, usize, f64)| {
            (self.model.links[link].dofs[dof], weight * gear)
        };
        tendon.terms.iter().map(term).collect()
    }

    fn add_tendon(&mut self, tendon: &Tendon, is_compliant: bool) {
        let mut row = self.sum(&self.tendon_terms(tendon, 1.0));
        let &Tendon { stiffness, damping, armature, friction_loss, .. } = tendon;
        row.inverse_weight /= 1.0 + armature * row.inverse_weight;
        if stiffness + damping + armature > 0.0 {
            let bias = [0.0, -stiffness, -damping];
            self.add(RowLaw::Spring, Row { bias, armature, range: tendon.slack, ..row.clone() });
        }
        if friction_loss > 0.0 {
            let (range, softness) = ([-friction_loss, friction_loss], tendon.friction_softness);
            self.add(RowLaw::Friction, Row { range, softness, ..row.clone() });
        }
        if let Some(range) = tendon.range {
            let (margin, softness) =
                if is_compliant { tendon.stop } else { (0.0, Softness::STIFF) };
            self.add(RowLaw::Stop, Row { range, margin, softness, ..row });
        }
    }

    fn add_joints(&mut self, is_compliant: bool) {
        for (index, segment) in self.model.segments.iter().enumerate() {
            let is_ball = segment.articulation == Articulation::Ball;
            for (dof, joint) in segment.dofs.iter().map(|dof| &dof.joint).enumerate() {
                let stops = joint.range.filter(|_| is_compliant && !(is_ball && dof > 0));
                if joint.friction_loss == 0.0 && stops.is_none() {
                    continue;
                }
                let mut row = self.sum(&[((index, dof), 1.0)]);
                if is_ball {
                    let each = [0, 1, 2].map(|dof| self.weights.of_sum(&[((index, dof), 1.0)]));
                    row.inverse_weight = each.iter().sum::<f64>() / 3.0;
                }
                if joint.friction_loss > 0.0 {
                    let range = [-joint.friction_loss, joint.friction_loss];
                    let softness = joint.friction_softness;
                    self.add(RowLaw::Friction, Row { range, softness, ..row.clone() });
                }
                let Some(mut range) = stops else { continue };
                if is_ball {
                    (row.layout.jacobian, range[0]) = (Jacobian::BallAngle, f64::NEG_INFINITY);
                    (row.layout.dofs, row.weights) = (0..3).map(|dof| ((index, dof), 1.0)).unzip();
                }
                let (margin, softness) = joint.stop;
                self.add(RowLaw::Stop, Row { range, margin, softness, ..row });
            }
        }
    }

    fn add_coupling(&mut self, equality: &Equality) {
        let &Equality::Coupling { follower, leader, polynomial, softness } = equality else {
            return;
        };
        let [followers, leaders] =
            [Some(follower), leader].map(|it| it.map_or_else(Vec::new, |it| self.terms(it, 1.0)));
        let inverse_weight = self.weights.of_sum(&followers) + self.weights.of_sum(&leaders);
        let mut row = self.sum(&[&followers[..], &leaders].concat());
        row.layout.jacobian = Jacobian::Coupling { followers: followers.len() };
        self.add(RowLaw::Equality, Row { polynomial, softness, inverse_weight, ..row });
    }

    /// `None` for an input that has no force of its own.
    fn transmission(&self, actuator: &Actuator, index: usize) -> Option<Row> {
        let &Actuator { link, dof, gear, .. } = actuator;
        let own = |pose| Site { link, pose };
        Some(match actuator.transmission {
            Transmission::Joint => self.sum(&self.terms(Coordinate::Joint(link, dof), gear)),
            Transmission::Tendon(tendon) => self.sum(&self.terms(Coordinate::Tendon(tendon), gear)),
            Transmission::Ball { axis, in_parent } => {
                let dofs = &self.model.links[link].dofs[dof..];
                let mut row = self.sum(&[0, 1, 2].map(|i| (dofs[i], gear * axis[i])));
                row.layout.jacobian =
                    if in_parent { Jacobian::BallInParent } else { Jacobian::Sum };
                row
            }
            Transmission::Free { wrench: [force, torque], in_parent } => {
                let to_ground = self.model.world_from_ground.orientation.conjugate();
                let torque = if in_parent { to_ground * torque } else { torque };
                let row = self.between(Jacobian::Free { in_parent }, own(Pose::IDENTITY), None);
                Row { wrench: [to_ground * force * gear, torque * gear], ..row }
            }
            Transmission::Site { pose, wrench, reference } => {
                let jacobian = Jacobian::Site { has_reference: reference.is_some() };
                let wrench = wrench.map(|part| part * gear);
                Row { wrench, ..self.between(jacobian, own(pose), reference) }
            }
            Transmission::SliderCrank { crank, slider, rod } => {
                let row = self.between(Jacobian::SliderCrank, own(Pose::at(crank)), Some(slider));
                Row { rest_length: rod, ..row }
            }
            Transmission::Orientation { pose, reference, input: axis @ ..3, inputs } => {
                let (first_input, is_quaternion) = (index - axis, inputs == 4);
                let jacobian = Jacobian::Orientation { axis, first_input, is_quaternion };
                self.between(jacobian, own(pose), Some(reference))
            }
            Transmission::Orientation { .. } | Transmission::Adhesion => return None,
        })
    }

    fn between(&self, jacobian: Jacobian, site: Site, reference: Option<Site>) -> Row {
        let mut row =
            Row { layout: RowLayout { jacobian, ..Default::default() }, ..Row::default() };
        for (side, Site { link, pose }) in std::iter::once(site).chain(reference).enumerate() {
            let (segment, pose) = self.model.place(link, pose);
            row.layout.segments.push(segment);
            row.sites[side] = pose;
        }
        if let [one, other] = row.layout.segments[..] {
            let above: BTreeSet<usize> = self.ancestry(other).collect();
            row.layout.segments.extend(self.ancestry(one).find(|it| above.contains(it)));
        }
        row
    }
}
