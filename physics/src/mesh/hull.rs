//! Convex hulls, by Quickhull (Barber, Dobkin and Huhdanpaa 1996).
//!
//! Points are rounded to a grid, where the side of a plane that one is on is found exactly in
//! integers. So coplanar and repeated points need no tolerances, and every processor agrees.

use std::collections::{BTreeMap, BinaryHeap};

use glam::DVec3;

use super::Mesh;

/// Cells across the longest side: finer than an `f32`, and a cross product fits an `i64`.
const GRID: f64 = (1 << 29) as f64;
/// The step scans a hull vertex by vertex, so it has no more than this many...
const MOST_VERTICES: usize = 256;
/// ...and leaves out those within this many metres of the rest, or this share of its size if less.
const GAP: f64 = 1e-4;
const RELATIVE_GAP: f64 = 1e-3;

impl Mesh {
    /// The hull that touches things, with at most `most` vertices.
    pub(crate) fn contact_hull(&self, most: usize) -> Result<Self, String> {
        let (low, high) = self.bounds(|vertex| vertex);
        self.hull(GAP.min(RELATIVE_GAP * (high - low).length()), most.min(MOST_VERTICES))
    }

    /// The hull of its vertices, farthest first, until the rest are within `gap` of it or it has
    /// `most`. That of a flat mesh has two sides and no volume.
    pub(crate) fn hull(&self, gap: f64, most: usize) -> Result<Self, String> {
        let (low, high) = self.bounds(|vertex| vertex);
        let scale = GRID / (high - low).max_element().max(1e-30);
        let on_grid = |&vertex: &DVec3| ((vertex - low) * scale).round();
        let mut points: Vec<_> = self.vertices.iter().map(on_grid).collect();
        let first = first_corners(&mut points).ok_or("its vertices all lie on one line")?;
        let is_flat = points.len() > self.vertices.len();
        let mut hull = Hull::new(points, first, (gap * scale) * (gap * scale));
        // A closed surface of V vertices has 2 V - 4 triangles.
        while hull.live / 2 + 2 < most.saturating_add(is_flat.into()) && hull.grow() {}

        let live = hull.faces.iter().filter(|face| face.is_live).map(|face| face.corners);
        let mut triangles: Vec<_> =
            live.filter(|it| it.iter().all(|&corner| corner < self.vertices.len())).collect();
        if is_flat {
            triangles.extend(triangles.clone().into_iter().map(|[a, b, c]| [a, c, b]));
        }
        let mut used = triangles.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        let renumber = |corner| used.partition_point(|&it| it < corner) as u32;
        Ok(Self {
            vertices: used.iter().map(|&index| self.vertices[index]).collect(),
            triangles: triangles.iter().map(|it| it.map(renumber)).collect(),
        })
    }
}

/// A large tetrahedron, whose last corner is behind the other three. Points in one plane are given
/// a further one off it.
fn first_corners(points: &mut Vec<DVec3>) -> Option<[usize; 4]> {
    let farthest = |measure: &dyn Fn(DVec3) -> i128| {
        (0..points.len()).max_by_key(|&index| (measure(points[index]), whole(points[index])))
    };
    let a = farthest(&|point| point.x as i128)?;
    let from = points[a];
    let b = farthest(&|point| dot(whole(point - from), whole(point - from)))?;
    let normal_with = |point: DVec3| cross(points[b] - from, point - from);
    let c = farthest(&|point| dot(normal_with(point), normal_with(point)))?;
    let normal = Some(normal_with(points[c])).filter(|&it| it != [0; 3])?;
    let height = |point: DVec3| dot(normal, whole(point - from));
    let mut d = farthest(&|point| height(point).abs())?;
    if height(points[d]) == 0 {
        d = points.len();
        points.push(from + DVec3::AXES[rounded(normal).abs().max_position()] * GRID);
    }
    Some(if height(points[d]) < 0 { [a, b, c, d] } else { [a, c, b, d] })
}

fn whole(point: DVec3) -> [i64; 3] {
    point.to_array().map(|it| it as i64)
}

fn rounded(exact: [i64; 3]) -> DVec3 {
    exact.map(|it| it as f64).into()
}

fn cross(a: DVec3, b: DVec3) -> [i64; 3] {
    let (a, b) = (whole(a), whole(b));
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i])
}

fn dot(a: [i64; 3], b: [i64; 3]) -> i128 {
    (0..3).map(|i| i128::from(a[i]) * i128::from(b[i])).sum()
}

struct Face {
    corners: [usize; 3],
    /// Across the edge that starts at each corner.
    neighbours: [usize; 3],
    normal: [i64; 3],
    offset: i128,
    is_live: bool,
    /// The points outside the hull to which this face is nearest.
    outside: Vec<usize>,
    /// The squared distance of the farthest of them, and which it is.
    farthest: (f64, usize),
}

impl Face {
    fn sees(&self, point: DVec3) -> bool {
        dot(self.normal, whole(point)) > self.offset
    }
}

struct Hull {
    points: Vec<DVec3>,
    faces: Vec<Face>,
    live: usize,
    /// Faces, by the bits of their farthest point's distance, which sort as the distances do.
    queue: BinaryHeap<(u64, usize)>,
    squared_gap: f64,
}

impl Hull {
    fn new(points: Vec<DVec3>, [a, b, c, d]: [usize; 4], squared_gap: f64) -> Self {
        let all = (0..points.len()).collect();
        let (faces, queue) = Default::default();
        let mut hull = Self { points, faces, live: 0, queue, squared_gap };
        hull.add_face([a, b, c], [1, 2, 3]);
        hull.add_face([b, a, d], [0, 3, 2]);
        hull.add_face([c, b, d], [0, 1, 3]);
        hull.add_face([a, c, d], [0, 2, 1]);
        hull.share_out(all, 0);
        hull
    }

    fn add_face(&mut self, corners: [usize; 3], neighbours: [usize; 3]) {
        let [a, b, c] = corners.map(|corner| self.points[corner]);
        let normal = cross(b - a, c - a);
        let (offset, (outside, farthest)) = (dot(normal, whole(a)), Default::default());
        let is_live = true;
        self.faces.push(Face { corners, neighbours, normal, offset, is_live, outside, farthest });
        self.live += 1;
    }

    /// Takes in the farthest point, if any is left.
    fn grow(&mut self) -> bool {
        let Some((_, start)) = self.queue.pop() else { return false };
        if !self.faces[start].is_live {
            return true;
        }
        let apex = self.faces[start].farthest.1;
        let (mut seen, mut orphans) = (vec![start], Vec::new());
        // For the start of each edge around the faces that see it: its end, and the face beyond.
        let mut horizon = BTreeMap::new();
        self.faces[start].is_live = false;
        while let Some(index) = seen.pop() {
            self.live -= 1;
            orphans.extend(std::mem::take(&mut self.faces[index].outside));
            let Face { corners, neighbours, .. } = self.faces[index];
            for (edge, beyond) in neighbours.into_iter().enumerate() {
                let face = &mut self.faces[beyond];
                if face.is_live && face.sees(self.points[apex]) {
                    face.is_live = false;
                    seen.push(beyond);
                } else if face.is_live {
                    horizon.insert(corners[edge], (corners[(edge + 1) % 3], beyond));
                }
            }
        }

        let (first, count) = (self.faces.len(), horizon.len());
        let mut from = horizon.keys().next().copied().unwrap_or_default();
        for step in 0..count {
            let (to, beyond) = horizon[&from];
            let (next, previous) = ((step + 1) % count, (step + count - 1) % count);
            self.add_face([from, to, apex], [beyond, first + next, first + previous]);
            let Face { corners, neighbours, .. } = &mut self.faces[beyond];
            (0..3).filter(|&edge| corners[edge] == to).for_each(|it| neighbours[it] = first + step);
            from = to;
        }
        self.share_out(orphans, first);
        true
    }

    /// Gives each point to the nearest of the faces from `first` on that see it. The distance is
    /// to the triangle: that to its plane would lose the rim of a thin plate.
    fn share_out(&mut self, orphans: Vec<usize>, first: usize) {
        let new = &mut self.faces[first..];
        for index in orphans {
            let point = self.points[index];
            let distance = |face: &Face| {
                let corners = face.corners.map(|it| self.points[it] - point);
                squared_distance(corners, rounded(face.normal))
            };
            let seeing = new.iter_mut().filter(|face| face.sees(point));
            let nearest = seeing.map(|it| (distance(it), it)).min_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((distance, face)) = nearest.filter(|it| it.0 > self.squared_gap) {
                face.outside.push(index);
                if distance > face.farthest.0 {
                    face.farthest = (distance, index);
                }
            }
        }
        let waiting = (first..).zip(new).filter(|(_, face)| !face.outside.is_empty());
        self.queue.extend(waiting.map(|(index, face)| (face.farthest.0.to_bits(), index)));
    }
}

/// From the origin to a triangle.
fn squared_distance([a, b, c]: [DVec3; 3], normal: DVec3) -> f64 {
    let beside =
        [(a, b), (b, c), (c, a)].into_iter().filter(|(p, q)| p.cross(*q).dot(normal) < 0.0);
    let to_edges = beside.map(|(p, q)| {
        let edge = q - p;
        (p - edge * (p.dot(edge) / edge.length_squared()).clamp(-1.0, 0.0)).length_squared()
    });
    let height = a.dot(normal);
    to_edges.reduce(f64::min).unwrap_or_else(|| height * height / normal.length_squared())
}
