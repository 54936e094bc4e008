//! Turns links into segments.

use glam::{DMat3, DQuat, DVec3};

use super::pieces::{Piece, pieces};
use super::robot::{Robot, ground_law, uses_colliders};
use super::seams::{Tile, find_seams};
use super::{
    Articulation, Compiled, Dof, GROUND_STIFFNESS, JointPlace, LinkPlace, LoopSpring, Motor,
    Segment, SolidSpec, Tree,
};
use crate::body::{Body, Link, Spring};
use crate::joint::{Joint, JointKind};
use crate::pose::Pose;
use crate::shape::CollisionFilter;
use crate::world::{ContactModel, World};

/// A motor at full strength pushes its joint this many radians past a stop, at most.
const STOP_YIELD: f64 = 0.01;
/// A stop is as stiff as if its link were at least this long, in metres.
const LEAST_LEVER: f64 = 0.1;

pub(super) fn compile(body: &Body, world: &World) -> Compiled {
    let world_from_ground = world.ground.as_ref().map_or(Pose::IDENTITY, |ground| ground.pose);
    let links = body.links.len();
    let mut builder = Builder {
        body,
        uses_colliders: uses_colliders(body, world),
        model: Compiled {
            trees: Vec::new(),
            segments: Vec::with_capacity(links),
            links: vec![LinkPlace::default(); links],
            joints: Vec::new(),
            motors: Vec::new(),
            controls: body.actuators.len(),
            robot: None,
            any_back_emf: body.actuators.iter().any(|it| it.no_load_speed.is_some()),
            pairs: Vec::new(),
            springs: Vec::new(),
            mass: 0.0,
            world: world.clone(),
            world_from_ground,
            gravity: world_from_ground.orientation.conjugate() * world.gravity,
        },
        link_frames: vec![Pose::IDENTITY; links],
        segment_frames: Vec::with_capacity(links),
        filters: Vec::with_capacity(links),
        joints: Vec::with_capacity(links),
    };

    // Each floating root starts a tree, and all that hangs from the world shares one.
    let mut roots: Vec<Option<usize>> = Vec::with_capacity(links);
    for (index, link) in body.links.iter().enumerate() {
        roots.push(link.parent.map_or(floats(link).then_some(index), |parent| roots[parent]));
    }
    let order = longest_branch_first(body);
    for (index, &root) in roots.iter().enumerate() {
        if !roots[..index].contains(&root) {
            builder.add_tree(root, order.iter().copied().filter(|&link| roots[link] == root));
        }
    }
    let mut model = builder.finish();
    model.robot = Robot::new(body, world, &model).map(std::sync::Arc::new);
    model
}

/// The links, depth first. Lanes cost less when they agree on each segment's parent, and in this
/// order most segments follow theirs.
fn longest_branch_first(body: &Body) -> Vec<usize> {
    let count = body.links.len();
    let (mut depths, mut children) = (vec![0; count + 1], vec![Vec::new(); count + 1]);
    for (index, link) in body.links.iter().enumerate().rev() {
        let parent = link.parent.unwrap_or(count);
        depths[parent] = depths[parent].max(depths[index] + 1);
        children[parent].push(index);
    }
    let (mut order, mut waiting) = (Vec::with_capacity(count + 1), vec![count]);
    while let Some(link) = waiting.pop() {
        order.push(link);
        children[link].sort_by_key(|&child| depths[child]);
        waiting.extend(&children[link]);
    }
    order.split_off(1)
}

/// A free joint with a spring, damper, armature or friction is not free of the world, so it has no
/// momentum to conserve: it becomes three slides and a ball.
fn floats(link: &Link) -> bool {
    link.joints.first().is_some_and(|joint| {
        let Joint { stiffness, damping, armature, friction_loss, .. } = *joint;
        joint.kind == JointKind::Free && stiffness + damping + armature + friction_loss == 0.0
    })
}

struct Builder<'a> {
    body: &'a Body,
    uses_colliders: bool,
    model: Compiled,
    /// At rest, in the frame of a floating tree's root link, so that where a creature starts
    /// cannot change a bit of it; in the world's frame for the fixed tree.
    link_frames: Vec<Pose>,
    segment_frames: Vec<Pose>,
    filters: Vec<CollisionFilter>,
    joints: Vec<(usize, JointPlace)>,
}

impl Builder<'_> {
    fn add_tree(&mut self, floating_root: Option<usize>, links: impl Iterator<Item = usize>) {
        let first = self.model.segments.len();
        if floating_root.is_none() {
            self.add_segment(0, None, Pose::IDENTITY);
        }
        for index in links {
            let link = &self.body.links[index];
            self.link_frames[index] = match link.parent {
                Some(parent) => self.link_frames[parent] * link.pose,
                None if floating_root.is_some() => Pose::IDENTITY,
                None => link.pose,
            };
            let parent = link.parent.map(|parent| self.model.links[parent].segments.start);
            self.add_link(index, parent.or(floating_root.is_none().then_some(first)));
        }

        let segments = first..self.model.segments.len();
        let members = &self.model.segments[segments.clone()];
        let mass = members.iter().map(|segment| segment.mass).sum();
        let floating = floating_root.is_some();
        let rigid = floating && members.iter().all(|segment| segment.dofs.is_empty());
        // A ball or a cube has the same energy however it is turned.
        let is_uneven =
            |it: &DMat3| !it.abs_diff_eq(DMat3::IDENTITY * it.x_axis.x, 1e-9 * it.x_axis.x);
        let inertia = rigid.then(|| self.locked_inertia(first, mass)).filter(is_uneven);
        let placed = floating_root.map_or(Pose::IDENTITY, |link| self.body.links[link].pose);
        self.model.trees.push(Tree {
            floating,
            mass,
            root: self.model.world_from_ground.inverse() * placed * self.segment_frames[first],
            rigid_inverse_inertia: inertia.map(|inertia| inertia.inverse()),
            segments,
        });
    }

    /// Of the segments from `root` on, about their centre of mass and in the root's axes.
    fn locked_inertia(&self, root: usize, mass: f64) -> DMat3 {
        let point = |mass: f64, r: DVec3| {
            (DMat3::IDENTITY * r.dot(r) - DMat3::from_cols(r * r.x, r * r.y, r * r.z)) * mass
        };
        let (mut inertia, mut moment) = (DMat3::ZERO, DVec3::ZERO);
        for (segment, &frame) in self.model.segments.iter().zip(&self.segment_frames).skip(root) {
            let frame = self.segment_frames[root].inverse() * frame;
            let (axes, centre) = (DMat3::from_quat(frame.orientation), frame * segment.centre);
            inertia += axes * DMat3::from_diagonal(segment.moments) * axes.transpose();
            inertia += point(segment.mass, centre);
            moment += centre * segment.mass;
        }
        inertia - point(mass, moment / mass) + DMat3::IDENTITY * (1e-12 * mass)
    }

    fn add_segment(&mut self, link: usize, parent: Option<usize>, frame: Pose) -> usize {
        let pose = parent.map_or(Pose::IDENTITY, |p| self.segment_frames[p].inverse() * frame);
        self.model.segments.push(Segment { link, parent, pose, ..Segment::default() });
        self.segment_frames.push(frame);
        self.filters.push(CollisionFilter::NONE);
        self.model.segments.len() - 1
    }

    fn add_link(&mut self, index: usize, mut parent: Option<usize>) {
        let link = &self.body.links[index];
        let frame = self.link_frames[index];
        let pieces = pieces(link, self.uses_colliders);
        let axes = pieces[0].pose.orientation;

        let mut jointed = None;
        let (joints, ball_rest) = self.joints_of(index);
        let shares_segment = |a: &Joint, b: &Joint| {
            matches!((a.kind, b.kind), (JointKind::Hinge(_), JointKind::Hinge(_)))
                && a.anchor == b.anchor
        };
        for group in joints.chunk_by(shares_segment).flat_map(|hinges| hinges.chunks(3)) {
            let segment = self.add_segment(index, parent, frame * Pose::new(group[0].anchor, axes));
            group.iter().for_each(|joint| self.add_joint(segment, joint, axes, ball_rest));
            (parent, jointed) = (Some(segment), Some(segment));
        }

        let first = jointed.unwrap_or(self.model.segments.len());
        for piece in &pieces {
            let placed = frame * piece.pose;
            let segment = jointed.take().unwrap_or_else(|| self.add_segment(index, parent, placed));
            self.fill(segment, piece, placed.position);
            parent = Some(first);
        }
        let place = &mut self.model.links[index];
        place.segments = first..self.model.segments.len();
        // Exactly, where the frames are the same, so that reading a pose can skip it.
        let own = self.segment_frames[first];
        place.segment_from_link = if own == frame { Pose::IDENTITY } else { own.inverse() * frame };
    }

    /// The joints that need segments, and what a ball's `qpos` is at rest.
    fn joints_of(&mut self, index: usize) -> (Vec<Joint>, DQuat) {
        let link = &self.body.links[index];
        if floats(link) {
            self.joints
                .push((index, JointPlace::Free { tree: self.model.trees.len(), link: index }));
            return (Vec::new(), DQuat::IDENTITY);
        }
        let Some(free) = link.joints.first().filter(|joint| joint.kind == JointKind::Free) else {
            return (link.joints.clone(), DQuat::IDENTITY);
        };
        let Pose { position, orientation } = link.pose;
        let part = |kind, reference| Joint {
            kind,
            reference,
            spring_reference: reference,
            anchor: DVec3::ZERO,
            range: None,
            ..free.clone()
        };
        let slide = |axis: DVec3| {
            part(JointKind::Slide(orientation.conjugate() * axis), position.dot(axis))
        };
        (
            DVec3::AXES.map(slide).into_iter().chain([part(JointKind::Ball, 0.0)]).collect(),
            orientation,
        )
    }

    fn add_joint(&mut self, index: usize, joint: &Joint, link_from_segment: DQuat, rest: DQuat) {
        let segment = &mut self.model.segments[index];
        let (first, link) = (segment.dofs.len(), segment.link);
        // Soft stops are rows of a robot.
        let is_stiff = self.model.world.contact_model != ContactModel::Compliant;
        let dof = |axis: DVec3, stops: Option<_>, joint: &Joint| Dof {
            axis: link_from_segment.conjugate() * axis.normalize(),
            joint: joint.clone(),
            stops: stops.filter(|_| is_stiff),
            stop_stiffness: 0.0,
            effective_inertia: 0.0,
        };
        let place = if let JointKind::Hinge(axis) | JointKind::Slide(axis) = joint.kind {
            let slides = matches!(joint.kind, JointKind::Slide(_));
            segment.articulation = if slides { Articulation::Slide } else { Articulation::Hinges };
            let stops = joint.range.map(|range| range.map(|stop| stop - joint.reference));
            segment.dofs.push(dof(axis, stops, joint));
            JointPlace::Single { segment: index, dof: first, reference: joint.reference }
        } else {
            // The first degree of freedom carries the stop on the whole angle.
            let mut stops = joint.range.map(|[_, most]| [f64::NEG_INFINITY, most]);
            let joint = Joint { reference: 0.0, spring_reference: 0.0, ..joint.clone() };
            segment.articulation = Articulation::Ball;
            segment.dofs.extend(DVec3::AXES.map(|axis| dof(axis, stops.take(), &joint)));
            JointPlace::Ball { segment: index, link_from_segment, rest }
        };
        self.model.links[link].dofs.extend((first..segment.dofs.len()).map(|dof| (index, dof)));
        self.joints.push((link, place));
    }

    fn fill(&mut self, index: usize, piece: &Piece, centre: DVec3) {
        let segment = &mut self.model.segments[index];
        let moves = self.body.rigid_group(Some(segment.link)).is_some();
        segment.centre = self.segment_frames[index].inverse() * centre;
        if moves {
            (segment.mass, segment.moments) = (piece.mass, piece.moments);
        }
        if let Some(number) = piece.shape {
            let shape = &self.body.links[segment.link].shapes[number];
            let law = ground_law(self.body, &self.model.world, (segment.link, number));
            segment.solid = Some(SolidSpec {
                core: piece.core,
                radius: shape.geometry.core_and_radius().1,
                friction: shape.friction,
                moves,
                ground_friction: law.filter(|_| moves).map(|law| law.sliding_friction()),
                on_bumps: self.model.world.terrain().is_some_and(|it| it.blocks.is_none()),
                in_a_pair: false,
            });
            self.filters[index] = shape.filter;
        }
    }

    fn finish(mut self) -> Compiled {
        self.model.mass = self.model.trees.iter().map(|tree| tree.mass).sum();
        self.joints.sort_by_key(|&(link, _)| link);
        self.model.joints = self.joints.iter().map(|&(_, place)| place).collect();
        self.size_joints();
        self.find_seams();
        self.model.springs =
            self.body.springs.iter().filter_map(|one| self.loop_spring(one)).collect();
        let model = &mut self.model;
        let mut is_driven = vec![[false; 3]; model.segments.len()];
        let actuators = self.body.actuators.iter().enumerate();
        for (index, actuator) in actuators.filter(|(_, actuator)| Motor::can_be(actuator)) {
            let (segment, dof) = model.links[actuator.link].dofs[actuator.dof];
            if std::mem::replace(&mut is_driven[segment][dof], true) {
                continue;
            }
            let driven = &model.segments[segment].dofs[dof];
            let motor = Motor::new(index, (segment, dof), actuator, driven.joint.reference);
            // Any of a ball's motors can press on its one stop.
            for stopped in &mut model.segments[segment].dofs {
                stopped.stop_stiffness = stopped.stop_stiffness.max(motor.strength() / STOP_YIELD);
            }
            model.motors.push(motor);
        }
        for [a, b] in if self.uses_colliders { Vec::new() } else { self.body.colliding_pairs() } {
            for one in model.links[a].segments.clone() {
                let meets = |&other: &usize| self.filters[one].allows(self.filters[other]);
                let solid = |&other: &usize| {
                    [one, other].iter().all(|&s| model.segments[s].solid.is_some())
                };
                let others = model.links[b].segments.clone().filter(meets).filter(solid);
                model.pairs.extend(others.map(|other| [one.min(other), one.max(other)]));
            }
        }
        for &segment in model.pairs.as_flattened() {
            model.segments[segment].solid.iter_mut().for_each(|solid| solid.in_a_pair = true);
        }
        model.pairs.sort_unstable_by_key(|&[earlier, later]| (later, earlier));
        self.model
    }

    fn loop_spring(&self, spring: &Spring) -> Option<LoopSpring> {
        let &Spring { links: [a, b], anchor, stiffness, damping } = spring;
        if self.body.rigid_group(Some(a)) == self.body.rigid_group(Some(b)) {
            return None;
        }
        let places = [a, b].map(|link| &self.model.links[link]);
        let mut segments = places.map(|place| place.segments.start);
        let in_one_tree = self.model.tree_of(segments[0]) == self.model.tree_of(segments[1]);
        let frames = if in_one_tree { &self.link_frames } else { &self.body.rest_poses() };
        let in_second = frames[b].inverse() * (frames[a] * anchor);
        let mut ends =
            [places[0].segment_from_link * anchor, places[1].segment_from_link * in_second];
        if segments[0] < segments[1] {
            segments.reverse();
            ends.reverse();
        }
        Some(LoopSpring { segments, ends, stiffness, damping })
    }

    fn find_seams(&mut self) {
        let segments = &mut self.model.segments;
        // The first segment that each is welded to.
        let (mut welded_to, mut tiles) = (Vec::with_capacity(segments.len()), Vec::new());
        for (index, segment) in segments.iter().enumerate() {
            let parent = segment.parent.filter(|_| segment.dofs.is_empty());
            welded_to.push(parent.map_or(Some(index), |parent| welded_to[parent]));
            if let Some(SolidSpec { core: half_size, radius: 0.0, .. }) = segment.solid {
                let frame = self.segment_frames[index] * Pose::at(segment.centre);
                let (welded_to, filter) = (welded_to[index], self.filters[index]);
                tiles.push(Tile { index, welded_to, filter, frame, half_size });
            }
        }
        for (index, seam) in find_seams(&tiles) {
            segments[index].seams.push(seam);
        }
    }

    /// Fits each joint's stops and time-centring to what it moves.
    fn size_joints(&mut self) {
        let model = &mut self.model;
        for index in 0..model.segments.len() {
            if model.segments[index].dofs.is_empty() {
                continue;
            }
            let joint_from_tree = self.segment_frames[index].inverse();
            let floating = model.trees[model.tree_of(index)].floating;
            let rigid_group = |segment: &Segment| self.body.rigid_group(Some(segment.link));
            let (joint, slides) =
                (&model.segments[index], model.segments[index].articulation == Articulation::Slide);
            let (mut inertias, mut lever) = ([0.0; 3], LEAST_LEVER);

            // Depth first, a subtree ends at the first segment that hangs from above it.
            let subtree = model.segments.iter().zip(&self.segment_frames).enumerate().skip(index);
            let within = subtree
                .take_while(|(at, (segment, _))| *at == index || segment.parent >= Some(index));
            for (_, (segment, &frame)) in within {
                let frame = joint_from_tree * frame;
                let centre = frame * segment.centre;
                let solid = segment.solid.map(|solid| solid.core.length() + solid.radius);
                let by_mass = (self.uses_colliders && segment.mass > 0.0)
                    .then(|| (1.5 * segment.moments.element_sum() / segment.mass).sqrt());
                let reach = centre.length() + solid.or(by_mass).unwrap_or(0.0);
                let welded = rigid_group(segment) == Some(joint.link);
                lever = lever.max(if welded { reach } else { reach / 2.0 });
                for (inertia, dof) in inertias.iter_mut().zip(&joint.dofs).filter(|_| welded) {
                    // A floating parent gives way, so only the turn about the link's own centre is
                    // sure.
                    let own_axis = frame.orientation.conjugate() * dof.axis;
                    let orbit =
                        if floating { 0.0 } else { centre.cross(dof.axis).length_squared() };
                    *inertia += if slides {
                        segment.mass
                    } else {
                        segment.moments.dot(own_axis * own_axis) + segment.mass * orbit
                    };
                }
            }

            // A stop yields as far at the tip as the ground would.
            let swung = model.mass * if slides { 1.0 } else { lever * lever };
            for (dof, inertia) in model.segments[index].dofs.iter_mut().zip(inertias) {
                dof.stop_stiffness = GROUND_STIFFNESS * (swung + dof.joint.armature);
                dof.effective_inertia = dof.joint.armature + inertia;
            }
        }
    }
}
