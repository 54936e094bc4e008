//! Solids and ground as triangles.

use std::f32::consts::{FRAC_PI_2, TAU};

use sphyl_physics::glam::{DVec2, DVec3, Vec3};
use sphyl_physics::{Block, Geometry, Ground, Lattice};

/// Facets around a capsule, and from its side to each tip.
const AROUND: u32 = 32;
const TO_TIP: u32 = 8;
/// Vertices in the shortest wavelength of terrain.
const PER_WAVELENGTH: f64 = 8.0;
/// The ground that is exported beyond a path, in metres.
const MARGIN: f64 = 5.0;

pub(crate) struct Mesh {
    pub(crate) vertices: Vec<Vertex>,
    /// Anticlockwise as seen from outside.
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// A closed surface, in its solid's frame. Vertices that coincide are exactly equal.
    pub(crate) fn of(geometry: Geometry) -> Self {
        let (core, radius) = geometry.core_and_radius();
        Self::of_quads(match geometry {
            Geometry::Box { .. } => cuboid(core.as_vec3()),
            _ => capsule(core.as_vec3(), radius as f32),
        })
    }

    pub(crate) fn of_quads((vertices, quads): Surface) -> Self {
        // Quads at a tip, and around a sphere's equator, have sides of no length.
        let has_area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| vertices[corner as usize].0);
            a != b && b != c && c != a
        };
        let triangles = quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]);
        Self { triangles: triangles.filter(has_area).collect(), vertices }
    }

    pub(crate) fn corners(&self, triangle: usize) -> [Vertex; 3] {
        self.triangles[triangle].map(|corner| self.vertices[corner as usize])
    }

    /// The blocks between two corners, in the ground's frame, in as many meshes as they need.
    pub(crate) fn of_blocks(ground: &Ground, area: [DVec2; 2]) -> Vec<Self> {
        let blocks = ground.blocks().map_or_else(Vec::new, |blocks| blocks.over(area));
        let joined = |blocks: &[Block]| {
            let mut all = Self { vertices: Vec::new(), triangles: Vec::new() };
            for &Block { pose, half_size, .. } in blocks {
                let (one, first) =
                    (Self::of(Geometry::Box { half_size }), all.vertices.len() as u32);
                let placed = |&(point, normal): &Vertex| {
                    ((pose * point.as_dvec3()).as_vec3(), pose.orientation.as_quat() * normal)
                };
                all.vertices.extend(one.vertices.iter().map(placed));
                all.triangles
                    .extend(one.triangles.iter().map(|it| it.map(|corner| first + corner)));
            }
            all
        };
        blocks.chunks(usize::from(u16::MAX) / 24).map(joined).collect()
    }

    /// The ground between two corners, without its blocks, in its own frame.
    pub(crate) fn of_ground(ground: &Ground, area: [DVec2; 2]) -> Self {
        let terrain = ground.terrain.clone().filter(|it| it.blocks.is_none()).unwrap_or_default();
        let lattice = Lattice::over(area, terrain.finest() / PER_WAVELENGTH, u16::MAX.into());
        let vertex =
            |at: DVec2| (at.extend(terrain.height(at)).as_vec3(), terrain.normal(at).as_vec3());
        let [columns, rows] = lattice.counts.map(|count| count as u32);
        let corners =
            (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |at| row * columns + at));
        let halves = |a: u32| [[a, a + 1, a + columns + 1], [a, a + columns + 1, a + columns]];
        let vertices = lattice.places().map(vertex).collect();
        Self { vertices, triangles: corners.flat_map(halves).collect() }
    }
}

/// The corners of the ground that is exported around a path, in the ground's frame.
pub fn ground_around(ground: &Ground, path: impl Iterator<Item = DVec3>) -> [DVec2; 2] {
    let places = path.map(|centre| (ground.pose.inverse() * centre).truncate());
    let [low, high] = (places.filter(|place| place.is_finite()))
        .fold([DVec2::ZERO; 2], |[low, high], place| [low.min(place), high.max(place)]);
    [low - MARGIN, high + MARGIN]
}

/// A point and its normal.
pub(crate) type Vertex = (Vec3, Vec3);
/// Vertices, and quads of them that go anticlockwise as seen from outside.
type Surface = (Vec<Vertex>, Vec<[u32; 4]>);

fn cuboid(half_size: Vec3) -> Surface {
    let face = |face: usize| {
        let [normal, u, v] = [0, 1, 2].map(|next| Vec3::AXES[(face + next) % 3]);
        let (normal, u) = if face < 3 { (normal, u) } else { (-normal, -u) };
        [-u - v, u - v, u + v, v - u].map(|corner| ((normal + corner) * half_size, normal))
    };
    let quads = (0..6).map(|face| [0, 1, 2, 3].map(|corner| 4 * face + corner));
    ((0..6).flat_map(face).collect(), quads.collect())
}

/// Rings from the tip at −x to the tip at +x.
fn capsule(core: Vec3, radius: f32) -> Surface {
    let near_end = (0..=TO_TIP).rev().map(|ring| (-1.0, ring));
    let rings = near_end.chain((0..=TO_TIP).map(|ring| (1.0, ring)));
    let vertices = rings.flat_map(|(end, ring): (f32, u32)| {
        let (along, across) = libm::sincosf(FRAC_PI_2 * ring as f32 / TO_TIP as f32);
        (0..AROUND).map(move |step| {
            let (sin, cos) = libm::sincosf(TAU * step as f32 / AROUND as f32);
            let across = if ring == TO_TIP { 0.0 } else { across };
            let normal = Vec3::new(end * along, across * cos, across * sin);
            (core * end + normal * radius, normal)
        })
    });
    let quad = |here: u32| {
        let next = here - here % AROUND + (here + 1) % AROUND;
        [here, next, next + AROUND, here + AROUND]
    };
    (vertices.collect(), (0..(2 * TO_TIP + 1) * AROUND).map(quad).collect())
}
