//! A bounding volume hierarchy over triangles, with four children to a node.
//!
//! It is built from the top by the surface area heuristic, over bins. It is our own because the
//! `bvh` crate brings in nalgebra, and `obvhs` changes the features of the glam that physics uses.

use sphyl_physics::glam::Vec3;

use crate::mesh::Mesh;

/// The most triangles in a leaf.
const LEAF: usize = 4;
const BINS: usize = 12;
/// Below this depth, lists are simply halved, so that no mesh makes the tree much deeper.
const DEEPEST: usize = 24;
/// Triangles are met this far beyond their edges, as a share of their size, to leave no cracks.
const OVERLAP: f32 = 1e-4;

pub(super) struct Bvh {
    /// The root is the first.
    nodes: Vec<Node>,
    /// Those of each leaf lie together.
    triangles: Vec<Triangle>,
}

struct Node {
    /// The lowest and the highest corner, by axis, of each child's box.
    corners: [[[f32; 4]; 3]; 2],
    /// For each child, its first triangle and how many it has; or its node and 0.
    children: [(u32, u32); 4],
}

struct Triangle {
    corner: Vec3,
    sides: [Vec3; 2],
    /// In the mesh.
    number: u32,
}

#[derive(Clone, Copy)]
struct Bounds(Vec3, Vec3);

/// A triangle's box, and its number.
type Item = (Bounds, u32);

struct Ray {
    origin: Vec3,
    direction: Vec3,
    inverse: [f32; 3],
    /// Along each axis, which of a box's two corners it reaches first.
    first: [usize; 3],
    /// To the nearest triangle so far.
    distance: f32,
    triangle: Option<u32>,
}

impl Bounds {
    const EMPTY: Self = Self(Vec3::INFINITY, Vec3::NEG_INFINITY);

    fn join(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    fn half_area(self) -> f32 {
        let size = self.1 - self.0;
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}

impl Triangle {
    /// Möller and Trumbore's test, from either side.
    fn distance(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        let (offset, across) = (origin - self.corner, direction.cross(self.sides[1]));
        let (scale, normal) = (self.sides[0].dot(across).recip(), offset.cross(self.sides[0]));
        let (u, v) = (offset.dot(across) * scale, direction.dot(normal) * scale);
        let is_inside = (u >= -OVERLAP) & (v >= -OVERLAP) & (u + v <= 1.0 + OVERLAP);
        is_inside.then(|| self.sides[1].dot(normal) * scale).filter(|&distance| distance > 0.0)
    }
}

impl Bvh {
    pub(super) fn new(mesh: &Mesh) -> Self {
        let corners = |number: u32| mesh.corners(number as usize).map(|(point, _)| point);
        let item = |number: u32| {
            let [a, b, c] = corners(number);
            (Bounds(a.min(b).min(c), a.max(b).max(c)), number)
        };
        let mut items: Vec<Item> = (0..mesh.triangles.len() as u32).map(item).collect();
        let mut nodes = Vec::new();
        build(&mut nodes, &mut items, 0, 0);
        let triangle = |&(_, number): &Item| {
            let [a, b, c] = corners(number);
            Triangle { corner: a, sides: [b - a, c - a], number }
        };
        Self { nodes, triangles: items.iter().map(triangle).collect() }
    }

    /// How far a ray goes to the first triangle short of `limit`, and that triangle's number.
    pub(super) fn cast(&self, origin: Vec3, direction: Vec3, limit: f32) -> Option<(f32, usize)> {
        let inverse =
            direction.abs().max(Vec3::splat(1e-20)).copysign(direction).recip().to_array();
        let first = inverse.map(|it| usize::from(it < 0.0));
        let mut ray = Ray { origin, direction, inverse, first, distance: limit, triangle: None };
        self.visit(&self.nodes[0], &mut ray);
        Some((ray.distance, ray.triangle? as usize))
    }

    fn visit(&self, node: &Node, ray: &mut Ray) {
        // `f32::min` and `max` mind NaN, which would keep these loops from being vector code.
        let (mut entries, mut exits) = ([0.0; 4], [f32::MAX; 4]);
        for axis in 0..3 {
            let to = |plane: f32| (plane - ray.origin[axis]) * ray.inverse[axis];
            let side = ray.first[axis] & 1;
            let [near, far] = [&node.corners[side][axis], &node.corners[1 - side][axis]];
            for child in 0..4 {
                let (entry, exit) = (to(near[child]), to(far[child]) * (1.0 + 1e-6));
                entries[child] = if entry > entries[child] { entry } else { entries[child] };
                exits[child] = if exit < exits[child] { exit } else { exits[child] };
            }
        }
        // Positive floats are ordered as their bits, and the last two can hold the child's place.
        let key = |child: usize| match entries[child] <= exits[child] {
            true => entries[child].to_bits() & !3 | child as u32,
            false => u32::MAX,
        };
        let mut keys = [0, 1, 2, 3].map(key);
        for (a, b) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
            (keys[a], keys[b]) = (keys[a].min(keys[b]), keys[a].max(keys[b]));
        }
        for key in keys {
            if key & !3 >= ray.distance.to_bits() {
                return;
            }
            let (first, count) = node.children[key as usize & 3];
            if count == 0 {
                self.visit(&self.nodes[first as usize], ray);
                continue;
            }
            for triangle in &self.triangles[first as usize..][..count as usize] {
                let distance = triangle.distance(ray.origin, ray.direction);
                if let Some(distance) = distance.filter(|&distance| distance < ray.distance) {
                    (ray.distance, ray.triangle) = (distance, Some(triangle.number));
                }
            }
        }
    }
}

/// Adds a node over `items`, which start at `first` in the whole list, and gives its number.
fn build(nodes: &mut Vec<Node>, items: &mut [Item], first: usize, depth: usize) -> u32 {
    let number = nodes.len();
    let corners = [f32::INFINITY, f32::NEG_INFINITY].map(|nowhere| [[nowhere; 4]; 3]);
    nodes.push(Node { corners, children: [(0, 0); 4] });
    let middle = split(items, depth);
    let quarters = [split(&mut items[..middle], depth), split(&mut items[middle..], depth)];
    let cuts = [0, quarters[0], middle, middle + quarters[1], items.len()];
    for child in (0..4).filter(|&child| cuts[child] < cuts[child + 1]) {
        let (items, first) = (&mut items[cuts[child]..cuts[child + 1]], first + cuts[child]);
        let Bounds(low, high) = items.iter().fold(Bounds::EMPTY, |all, item| all.join(item.0));
        nodes[number].children[child] = match items.len() {
            count @ ..=LEAF => (first as u32, count as u32),
            _ => (build(nodes, items, first, depth + 1), 0),
        };
        for axis in 0..3 {
            nodes[number].corners[0][axis][child] = low[axis];
            nodes[number].corners[1][axis][child] = high[axis];
        }
    }
    number as u32
}

/// Sorts items into two groups across their longest extent, and gives the size of the first.
fn split(items: &mut [Item], depth: usize) -> usize {
    if items.len() <= LEAF {
        return items.len();
    }
    let place = |(Bounds(low, high), _): &Item| *low + *high;
    let span = items.iter().map(place).fold(Bounds::EMPTY, |all, at| all.join(Bounds(at, at)));
    let axis = (span.1 - span.0).max_position();
    let (start, scale) = (span.0[axis], BINS as f32 / (span.1[axis] - span.0[axis]));
    let bin_of = |item: &Item| (((place(item)[axis] - start) * scale) as usize).min(BINS - 1);
    let mut bins = [(Bounds::EMPTY, 0); BINS];
    for item in &*items {
        let bin = &mut bins[bin_of(item)];
        *bin = (bin.0.join(item.0), bin.1 + 1);
    }
    // The cost of a cut before each bin is each side's area times its count.
    let mut costs = [0.0; BINS];
    let (mut before, mut after) = ((Bounds::EMPTY, 0), (Bounds::EMPTY, 0));
    for (low, high) in (0..BINS - 1).zip((1..BINS).rev()) {
        before = (before.0.join(bins[low].0), before.1 + bins[low].1);
        after = (after.0.join(bins[high].0), after.1 + bins[high].1);
        costs[low + 1] += before.0.half_area() * before.1 as f32;
        costs[high] += after.0.half_area() * after.1 as f32;
    }
    let cut = (1..BINS).fold(1, |best, cut| if costs[cut] < costs[best] { cut } else { best });
    let mut count = 0;
    for index in 0..items.len() {
        if bin_of(&items[index]) < cut {
            items.swap(index, count);
            count += 1;
        }
    }
    if depth > DEEPEST || count == 0 || count == items.len() { items.len() / 2 } else { count }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Evenly scattered points of the cube from −1 to 1.
    fn scatter(index: u32) -> Vec3 {
        let steps = Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5);
        (steps * index as f32).fract() * 2.0 - 1.0
    }

    /// By the plane and the sides' half spaces in f64, which shares no algebra with `cast`.
    fn brute_force(mesh: &Mesh, origin: Vec3, direction: Vec3, margin: f64) -> f32 {
        let (origin, direction) = (origin.as_dvec3(), direction.as_dvec3());
        let distance = |number: usize| {
            let [a, b, c] = mesh.corners(number).map(|(point, _)| point.as_dvec3());
            let normal = (b - a).cross(c - a);
            let distance = (a - origin).dot(normal) / direction.dot(normal);
            let at = origin + direction * distance;
            let shares = [(a, b), (b, c), (c, a)].map(|(p, q)| (q - p).cross(at - p).dot(normal));
            let is_inside = shares.iter().all(|&share| share >= margin * normal.length_squared());
            if is_inside && distance > 0.0 { distance as f32 } else { f32::INFINITY }
        };
        (0..mesh.triangles.len()).map(distance).fold(f32::INFINITY, f32::min)
    }

    #[test]
    fn rays_meet_what_a_search_of_every_triangle_finds() {
        // The last has all its triangles in one place.
        for (count, spread, size) in
            [(1, 0.0, 2.0), (5, 0.5, 1.0), (2000, 1.0, 0.1), (50, 0.0, 2.0)]
        {
            let point = |at: u32| {
                let own = if spread > 0.0 { at * at % 997 } else { at % 3 * 5 };
                (scatter(at / 3) * spread + scatter(own) * size, Vec3::Z)
            };
            let triangles = (0..count).map(|number| [0, 1, 2].map(|k| 3 * number + k)).collect();
            let mesh = Mesh { vertices: (0..3 * count).map(point).collect(), triangles };
            let (bvh, mut hits) = (Bvh::new(&mesh), 0);
            for index in 0..600 {
                let origin = scatter(7 * index + 3) * 1.5;
                let direction = match index % 4 {
                    0 => Vec3::AXES[index as usize % 3],
                    _ => (scatter(index * index % 1009) - origin).normalize(),
                };
                let found = bvh.cast(origin, direction, f32::INFINITY);
                let distance = found.map_or(f32::INFINITY, |(distance, _)| distance);
                let [least, most] =
                    [-1e-3, 1e-3].map(|it| brute_force(&mesh, origin, direction, it));
                assert!(least - 1e-3 <= distance && distance <= most + 1e-3, "{count}: {index}");
                assert!(bvh.cast(origin, direction, 0.99 * distance).is_none());
                hits += usize::from(found.is_some());
            }
            assert!(hits > 20, "{count}: {hits}");
        }
    }
}
