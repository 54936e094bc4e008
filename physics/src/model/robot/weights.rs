//! Inverse weights, J M⁻¹ Jᵀ in the rest pose, by which MuJoCo scales a constraint's softness.
//!
//! The articulated-body algorithm factors M, one degree of freedom at a time. Spatial vectors are
//! (angular, linear), in the axes and about the origin of each tree's root.

use std::cell::OnceCell;

use glam::{DMat3, DVec3};

use crate::body::Body;
use crate::inertia::Inertia;
use crate::model::{Articulation, Compiled, Segment};
use crate::pose::Pose;

type Spatial = [f64; 6];

/// One degree of freedom: S, U = I S and D = Sᵀ U.
struct Factor {
    axis: Spatial,
    column: Spatial,
    pivot: f64,
}

struct Factored {
    frames: Vec<Pose>,
    /// For each segment, its last degree of freedom first.
    factors: Vec<Vec<Factor>>,
}

/// Nothing is worked out until it is asked for.
pub(super) struct Weights<'a> {
    body: &'a Body,
    model: &'a Compiled,
    factored: OnceCell<Factored>,
    links: Vec<OnceCell<f64>>,
}

impl<'a> Weights<'a> {
    pub(super) fn new(body: &'a Body, model: &'a Compiled) -> Self {
        let links = vec![OnceCell::new(); body.links.len()];
        Self { body, model, factored: OnceCell::new(), links }
    }

    /// Of its centre of mass, as the mean over three directions.
    pub(super) fn of_link(&self, link: usize) -> f64 {
        *self.links[link].get_or_init(|| {
            let inertia = Inertia::sum(self.body.links[link].inertias());
            let (segment, pose) = self.model.place(link, inertia.pose);
            let centre = self.factored().frames[segment] * pose.position;
            let along =
                |force| self.response(Some((segment, spatial(centre.cross(force), force))), &[]);
            DVec3::AXES.map(along).iter().sum::<f64>() / 3.0
        })
    }

    /// Of a weighted sum of (segment, degree of freedom).
    pub(super) fn of_sum(&self, terms: &[((usize, usize), f64)]) -> f64 {
        self.response(None, terms)
    }

    fn response(&self, wrench: Option<(usize, Spatial)>, terms: &[((usize, usize), f64)]) -> f64 {
        let mut waiting: std::collections::BTreeMap<usize, Spatial> =
            terms.iter().map(|&((segment, _), _)| (segment, [0.0; 6])).chain(wrench).collect();
        let mut sum = 0.0;
        while let Some((segment, mut wrench)) = waiting.pop_last() {
            let factors = &self.factored().factors[segment];
            for (Factor { axis, column, pivot }, dof) in
                factors.iter().zip((0..factors.len()).rev())
            {
                let own = terms.iter().filter(|term| term.0 == (segment, dof));
                let effort = dot(axis, &wrench) + own.map(|term| term.1).sum::<f64>();
                sum += effort * effort / pivot;
                add(&mut wrench, column, -effort / pivot);
            }
            if let Some(parent) = self.model.segments[segment].parent {
                add(waiting.entry(parent).or_default(), &wrench, 1.0);
            }
        }
        sum
    }

    fn factored(&self) -> &Factored {
        self.factored.get_or_init(|| factor(self.model))
    }
}

fn factor(model: &Compiled) -> Factored {
    let mut frames: Vec<Pose> = Vec::with_capacity(model.segments.len());
    for segment in &model.segments {
        frames.push(segment.parent.map_or(Pose::IDENTITY, |parent| frames[parent] * segment.pose));
    }
    let mut inertias: Vec<[Spatial; 6]> =
        model.segments.iter().zip(&frames).map(|(it, &frame)| rigid_inertia(it, frame)).collect();
    let mut factors = Vec::with_capacity(frames.len());
    for (index, segment) in model.segments.iter().enumerate().rev() {
        let floats = segment.parent.is_none() && model.trees[model.tree_of(index)].floating;
        let free = (0..if floats { 6 } else { 0 })
            .map(|i| (std::array::from_fn(|j| f64::from(i == j)), 0.0));
        let jointed = segment.dofs.iter().rev().map(|dof| {
            let (axis, anchor) = (frames[index].orientation * dof.axis, frames[index].position);
            let motion = match segment.articulation {
                Articulation::Slide => spatial(DVec3::ZERO, axis),
                _ => spatial(axis, anchor.cross(axis)),
            };
            (motion, dof.joint.armature)
        });
        let mut inertia = inertias[index];
        let eliminate = |(axis, armature): (Spatial, f64)| {
            let column = inertia.map(|row| dot(&row, &axis));
            let pivot = (dot(&axis, &column) + armature).max(1e-15);
            inertia.iter_mut().zip(column).for_each(|(row, u)| add(row, &column, -u / pivot));
            Factor { axis, column, pivot }
        };
        factors.push(jointed.chain(free).map(eliminate).collect());
        if let Some(parent) = segment.parent {
            inertias[parent].iter_mut().zip(&inertia).for_each(|(row, own)| add(row, own, 1.0));
        }
    }
    factors.reverse();
    Factored { frames, factors }
}

fn rigid_inertia(segment: &Segment, frame: Pose) -> [Spatial; 6] {
    let Segment { mass, moments, centre, .. } = *segment;
    let pose = frame * Pose::at(centre);
    let (tensor, moment) =
        (Inertia { mass, pose, moments }.tensor_about(DVec3::ZERO), mass * pose.position);
    std::array::from_fn(|index| {
        let unit = DMat3::IDENTITY.col(index % 3);
        match index {
            ..3 => spatial(tensor * unit, unit.cross(moment)),
            _ => spatial(moment.cross(unit), mass * unit),
        }
    })
}

fn spatial(angular: DVec3, linear: DVec3) -> Spatial {
    [angular.x, angular.y, angular.z, linear.x, linear.y, linear.z]
}

fn dot(a: &Spatial, b: &Spatial) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add(sum: &mut Spatial, term: &Spatial, factor: f64) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += factor * term);
}
