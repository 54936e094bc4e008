//! Colliders: which of them touch, and what they report.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};
use rapier3d::prelude::{
    ActiveHooks, CoefficientCombineRule, ColliderBuilder, ColliderHandle, Group, InteractionGroups,
    InteractionTestMode, PairFilterContext, PhysicsHooks, PhysicsWorld, SharedShape, SolverFlags,
};
use sphyl_physics::{Body, CollisionFilter, ContactPoint, Form, Geometry, Ground, Pose, Shape};

use super::bumps;
use super::convert::{our_vector, pose, vector};
use super::parts::{FIXED, Skeleton};

/// A block or a tile of bumps is added once it is this near a solid, in metres.
const NEAR_BLOCK: f64 = 0.3;
/// Marks the `user_data` of a solid's true form, and of the slab that those meet.
const OUTLINE: u128 = 1 << 64;
/// Half the slab's width, in metres. A hull would sink into a half-space, which Rapier tests only
/// against four vertices of one face.
const SLAB: f64 = 200.0;

pub(super) struct Solid {
    pub link: usize,
    pub part: usize,
    pub shape: Shape,
    handle: ColliderHandle,
    /// As in our engine, its true form meets the ground, and the solid fitted into it all else.
    outline: Option<ColliderHandle>,
    meets_ground: bool,
}

/// A collider's `user_data` is its number among the solids. The ground comes last.
pub(super) struct Solids {
    pub all: Vec<Solid>,
    ground: Option<(ColliderHandle, Ground)>,
    slab: Option<ColliderHandle>,
    /// The ground's blocks are endless, so each is added when a solid first comes near it.
    blocks: BTreeMap<(usize, u64, u64), ColliderHandle>,
    /// Likewise its bumps.
    tiles: BTreeMap<[i32; 2], ColliderHandle>,
    /// For each solid, whether it may touch each earlier one.
    allowed: Vec<Vec<bool>>,
}

/// A contact that carried force.
pub(super) struct Touch {
    pub point: ContactPoint,
    /// Out of the link that feels the force.
    pub outward: DVec3,
}

fn collider(builder: ColliderBuilder, filter: CollisionFilter, number: usize) -> ColliderBuilder {
    let [kind, meets] = [filter.kind, filter.meets].map(Group::from_bits_retain);
    let groups = InteractionGroups::new(kind, meets, InteractionTestMode::Or);
    builder
        .density(0.0)
        .collision_groups(groups)
        .friction_combine_rule(CoefficientCombineRule::Max)
        .user_data(number as u128)
}

/// A shape's true form, and where that is in its link, if Rapier has the like.
pub(super) fn outline(shape: &Shape) -> Option<(ColliderBuilder, Pose)> {
    let (form, at) = shape.exact.as_ref()?;
    match *form {
        Form::Cylinder { radius, half_length } => {
            let y_to_z = Pose::new(DVec3::ZERO, DQuat::from_rotation_arc(DVec3::Y, DVec3::Z));
            let cylinder = ColliderBuilder::cylinder(half_length as f32, radius as f32);
            Some((cylinder, shape.pose * *at * y_to_z))
        }
        Form::Mesh(ref hull) => {
            let vertices = hull.vertices.iter().map(|&vertex| vector(vertex)).collect();
            Some((ColliderBuilder::convex_mesh(vertices, &hull.triangles)?, shape.pose * *at))
        }
        _ => None,
    }
}

impl Solids {
    pub(super) fn new(
        body: &Body,
        ground: Option<&Ground>,
        skeleton: &Skeleton,
        world: &mut PhysicsWorld,
    ) -> Self {
        let mut all: Vec<Solid> = Vec::new();
        let is_flat = ground.is_some_and(|ground| ground.terrain.is_none());
        for (link, place) in skeleton.links.iter().enumerate() {
            for shape in &body.links[link].shapes {
                let builder = match shape.geometry {
                    Geometry::Sphere { radius } => ColliderBuilder::ball(radius as f32),
                    Geometry::Capsule { radius, half_length } => {
                        ColliderBuilder::capsule_x(half_length as f32, radius as f32)
                    }
                    other => {
                        let (half_size, _) = other.core_and_radius();
                        let [x, y, z] = half_size.as_vec3().to_array();
                        ColliderBuilder::cuboid(x, y, z)
                    }
                };
                let builder = builder.position(pose(place.part_from_link * shape.pose));
                let parent = Some(skeleton.parts[place.part].handle);
                let handle =
                    world.insert_collider(collider(builder, shape.filter, all.len()), parent);
                let meets_ground = place.part != FIXED
                    && ground.is_some_and(|ground| ground.filter.allows(shape.filter));
                let outline =
                    outline(shape).filter(|_| meets_ground && is_flat).map(|(builder, at)| {
                        world.colliders[handle].set_active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
                        let builder = builder.position(pose(place.part_from_link * at));
                        let builder = collider(builder, shape.filter, all.len())
                            .user_data(OUTLINE | all.len() as u128)
                            .active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
                        world.insert_collider(builder, parent)
                    });
                all.push(Solid {
                    link,
                    part: place.part,
                    shape: shape.clone(),
                    handle,
                    outline,
                    meets_ground,
                });
            }
        }
        let slab = ground.filter(|_| all.iter().any(|it| it.outline.is_some())).map(|ground| {
            let slab = ColliderBuilder::cuboid(SLAB as f32, SLAB as f32, 1.0)
                .position(pose(ground.pose * Pose::at(DVec3::NEG_Z)));
            let slab = collider(slab, ground.filter, all.len())
                .user_data(OUTLINE | all.len() as u128)
                .active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
            world.insert_collider(slab, None)
        });
        let ground = ground.map(|ground| {
            let plane = ColliderBuilder::new(SharedShape::halfspace(vector(DVec3::Z)));
            // Bumps have hollows, so their plane lies below them all.
            let bumps = ground.terrain.as_ref().filter(|it| it.blocks.is_none());
            let below = Pose::at(DVec3::NEG_Z * bumps.map_or(0.0, |it| it.highest() + 1.0));
            let plane = plane.position(pose(ground.pose * below));
            let plane = collider(plane, ground.filter, all.len());
            (world.insert_collider(plane, None), ground.clone())
        });
        let mut solids = Self {
            all,
            ground,
            slab,
            blocks: BTreeMap::new(),
            tiles: BTreeMap::new(),
            allowed: Vec::new(),
        };
        solids.filter(body, skeleton, world);
        solids.set_friction(true, world);
        solids
    }

    /// Rapier keeps apart what is filtered, and what one part or one joint holds. Only the other
    /// pairs that must not touch cost it a call to [`PhysicsHooks`].
    fn filter(&mut self, body: &Body, skeleton: &Skeleton, world: &mut PhysicsWorld) {
        let joined: std::collections::HashSet<[usize; 2]> =
            skeleton.couplings.iter().map(|coupling| coupling.parts).collect();
        for (number, later) in self.all.iter().enumerate() {
            let mut asks = false;
            let mut allows = |earlier: &Solid| {
                let kept_apart = !earlier.shape.filter.allows(later.shape.filter)
                    || earlier.part == later.part
                    || earlier.part != FIXED && joined.contains(&[earlier.part, later.part]);
                let allowed = !kept_apart && body.colliding_links(earlier.link, later.link);
                asks |= !allowed && !kept_apart;
                allowed
            };
            self.allowed.push(self.all[..number].iter().map(&mut allows).collect());
            if asks {
                world.colliders[later.handle].set_active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
            }
        }
        self.allowed.push(self.all.iter().map(|solid| solid.meets_ground).collect());
    }

    pub(super) fn set_friction(&self, on: bool, world: &mut PhysicsWorld) {
        let solids = self.all.iter().flat_map(|solid| {
            solid.outline.into_iter().chain([solid.handle]).map(|it| (it, solid.shape.friction))
        });
        let ground = self.ground.iter().flat_map(|(plane, ground)| {
            self.blocks
                .values()
                .chain(self.tiles.values())
                .chain([plane])
                .chain(&self.slab)
                .map(|&handle| (handle, ground.friction))
        });
        for (handle, friction) in solids.chain(ground) {
            world.colliders[handle].set_friction(if on { friction as f32 } else { 0.0 });
        }
    }

    pub(super) fn add_near_terrain(&mut self, skeleton: &Skeleton, world: &mut PhysicsWorld) {
        let Some((plane, ground)) = &self.ground else { return };
        let (Some(terrain), mut found) = (&ground.terrain, Vec::new()) else { return };
        let mut add = |builder: ColliderBuilder, at: Pose| {
            let friction = world.colliders[*plane].friction();
            let builder = builder.position(pose(ground.pose * at)).friction(friction);
            world.insert_collider(collider(builder, ground.filter, self.all.len()), None)
        };
        for solid in self.all.iter().filter(|solid| solid.meets_ground) {
            let (low, high) =
                solid.shape.bounds(ground.pose.inverse() * skeleton.link_pose(solid.link));
            let (low, high) = (low - NEAR_BLOCK, high + NEAR_BLOCK);
            let Some(blocks) = &terrain.blocks else {
                for number in bumps::tiles_under(terrain, [low, high]) {
                    self.tiles.entry(number).or_insert_with(|| {
                        let (field, at) = bumps::tile(terrain, number);
                        add(field, at)
                    });
                }
                continue;
            };
            blocks.find_between(low, high, &mut found);
            for block in &found {
                self.blocks.entry(block.identity()).or_insert_with(|| {
                    let [x, y, z] = block.half_size.as_vec3().to_array();
                    add(ColliderBuilder::cuboid(x, y, z), block.pose)
                });
            }
        }
    }

    /// The deepest that a solid is in the ground's plane, or under its hollows, from the poses alone.
    pub(super) fn ground_penetration(&self, skeleton: &Skeleton) -> f64 {
        let Some((_, ground)) = &self.ground else { return 0.0 };
        let ground_from_world = ground.pose.inverse();
        let depth = |solid: &Solid| {
            -solid.shape.bounds(ground_from_world * skeleton.link_pose(solid.link)).0.z
                - ground
                    .terrain
                    .as_ref()
                    .filter(|it| it.blocks.is_none())
                    .map_or(0.0, |it| it.highest())
        };
        self.all.iter().filter(|solid| solid.meets_ground).map(depth).fold(0.0, f64::max)
    }

    /// Lists the last step's contacts, and returns the deepest overlap of two solids.
    pub(super) fn find_touches(&self, world: &PhysicsWorld, touches: &mut Vec<Touch>) -> f64 {
        let settings = &world.integration_parameters;
        let mut deepest = 0.0_f32;
        touches.clear();
        for pair in world.narrow_phase.contact_pairs() {
            let colliders = [pair.collider1, pair.collider2].map(|handle| &world.colliders[handle]);
            let links = colliders.map(|one| self.all.get(one.user_data as usize).map(|s| s.link));
            let (link, other, sign) = match links {
                [Some(link), other] => (link, other, 1.0),
                [None, Some(link)] => (link, None, -1.0),
                [None, None] => continue,
            };
            for manifold in pair.solver_manifolds() {
                for contact in &manifold.points {
                    if other.is_some() {
                        deepest = deepest.max(-contact.dist);
                    }
                    if contact.data.impulse > 0.0 {
                        // Rapier keeps the friction of the last substep alone, as a vector.
                        let friction = contact.data.warmstart_tangent_world
                            * settings.num_solver_iterations as f32;
                        let impulse = friction - manifold.data.normal * contact.data.impulse;
                        let position = our_vector(colliders[0].position() * contact.local_p1);
                        let force = our_vector(impulse / settings.dt) * sign;
                        let outward = our_vector(manifold.data.normal) * sign;
                        touches.push(Touch {
                            point: ContactPoint::new(link, other, position, force),
                            outward,
                        });
                    }
                }
            }
        }
        deepest.into()
    }
}

impl PhysicsHooks for Solids {
    fn filter_contact_pair(&self, pair: &PairFilterContext<'_>) -> Option<SolverFlags> {
        let data = [pair.collider1, pair.collider2].map(|one| pair.colliders[one].user_data);
        let [a, b] = data.map(|it| it as usize);
        let (earlier, later) = (a.min(b), a.max(b));
        let needs_outlines = later == self.all.len() && self.all[earlier].outline.is_some();
        let is_right = data.iter().all(|it| (it & OUTLINE != 0) == needs_outlines);
        (is_right && self.allowed[later][earlier]).then(SolverFlags::default)
    }
}
