//! Still water, and the coefficients of its laws.

use std::f64::consts::{FRAC_2_SQRT_PI, PI, TAU};

use glam::DVec3;

/// Still water. It has no buoyancy.
///
/// Capsules and spheres feel quadratic drag (Taylor & Massey).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Water {
    /// In kg/m³. All drag is proportional to it.
    pub density: f64,
    /// The law of drag on a box.
    pub box_drag: BoxDrag,
    /// The lift on a flat box, as a share of a thin plate's: 0 for none, and 1 for all.
    pub lift: f64,
    /// The mass of water that a solid carries along, as a share of an ideal fluid's: 0 for none,
    /// and 1 for all.
    pub added_mass: f64,
}

/// MuJoCo's fluid, which acts on the box that has each link's mass and inertia.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fluid {
    /// In kg/m³. It gives quadratic drag.
    pub density: f64,
    /// In Pa s. It gives Stokes' drag.
    pub viscosity: f64,
    /// Its velocity, in m/s.
    pub wind: DVec3,
}

/// How the drag on a box grows with its speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BoxDrag {
    /// In proportion, on each face (Sims). It equals the quadratic pressure at 1 m/s.
    #[default]
    Linear,
    /// With the square: pressure on each point of each face, and skin friction along them.
    Quadratic,
}

impl Water {
    /// The coefficient of quadratic drag on a face.
    #[doc(hidden)]
    pub const FACE_DRAG: f64 = 1.0;
    /// The coefficient of skin friction, on the wetted area.
    #[doc(hidden)]
    pub const SKIN_FRICTION: f64 = 0.01;
    /// The law of lift has no stall, so a longer wing is given this aspect ratio's slope.
    const LONGEST_WING: f64 = 4.0;

    /// Water of the given density, in kg/m³, with linear drag on boxes, no lift and no added mass.
    pub fn new(density: f64) -> Self {
        Self { density, box_drag: BoxDrag::Linear, lift: 0.0, added_mass: 0.0 }
    }

    /// A box's thinnest axis, and the slope K of its lift in a flow along each of the other two.
    /// At an angle of attack α, the force along that axis has a coefficient of K sin α cos α.
    ///
    /// K is Helmbold's 2π A / (2 + √(A² + 4)), for A = span / chord. It fades to nothing as the
    /// box becomes as thick as it is wide.
    #[doc(hidden)]
    pub fn lift_slopes(&self, half_size: DVec3) -> (DVec3, DVec3) {
        let thinnest = half_size.min_position();
        let [i, j] = [1, 2].map(|next| (thinnest + next) % 3);
        let mut slopes = DVec3::ZERO;
        if half_size[thinnest] > 0.0 {
            let flatness = 1.0 - half_size[thinnest] / half_size[i].min(half_size[j]);
            for (chord, span) in [(i, j), (j, i)] {
                let aspect = (half_size[span] / half_size[chord]).min(Self::LONGEST_WING);
                let helmbold = TAU * aspect / (2.0 + (aspect * aspect + 4.0).sqrt());
                slopes[chord] = self.lift * flatness * helmbold;
            }
        }
        (DVec3::AXES[thinnest], slopes)
    }

    /// The added masses along a solid's axes and the added moments about them, if there are any.
    ///
    /// They are Lamb's, for an ellipsoid of the solid's proportions. It has the volume of a round
    /// solid, and the three silhouettes of a box.
    #[doc(hidden)]
    pub fn added_inertia(&self, core: DVec3, radius: f64) -> Option<[DVec3; 2]> {
        let (half, density) = (core + radius, self.added_mass * self.density);
        if density == 0.0 || half.min_element() == 0.0 {
            return None;
        }
        let fullness = || libm::cbrt((1.5 * core.x + radius) / half.x);
        let semi = half * if radius > 0.0 { fullness() } else { FRAC_2_SQRT_PI };
        let (squares, product) = ((semi * semi).to_array(), semi.element_product());
        let displaced = density * 4.0 / 3.0 * PI * product;
        let others = |axis: usize| [1, 2].map(|next| (axis + next) % 3);
        // Lamb's α₀, β₀ and γ₀, which add up to 2.
        let shape = [0, 1, 2].map(|axis| {
            let [j, k] = others(axis);
            2.0 / 3.0 * product * carlson_d(DVec3::new(squares[j], squares[k], squares[axis]))
        });
        let [masses, moments] = [
            [0, 1, 2]
                .map(|axis| shape[axis] / others(axis).map(|it| shape[it]).iter().sum::<f64>()),
            [0, 1, 2].map(|axis| {
                let [j, k] = others(axis);
                let (difference, sum) = (squares[j] - squares[k], squares[j] + squares[k]);
                let spread = shape[k] - shape[j];
                let moment =
                    difference * difference * spread / (10.0 * difference - 5.0 * sum * spread);
                if difference.abs() > 1e-4 * sum { moment.max(0.0) } else { 0.0 }
            }),
        ];
        Some([masses, moments].map(|it| DVec3::from(it) * displaced))
    }
}

/// Carlson's R_D(x, y, z) = (3/2) ∫ dt / ((t + z) √((t + x)(t + y)(t + z))), by duplication.
fn carlson_d(mut arguments: DVec3) -> f64 {
    let (mut sum, mut weight) = (0.0, 1.0);
    for _ in 0..14 {
        let [x, y, z] = arguments.to_array().map(f64::sqrt);
        let shift = x * y + y * z + z * x;
        sum += 3.0 * weight / (z * (arguments.z + shift));
        (arguments, weight) = ((arguments + shift) / 4.0, weight / 4.0);
    }
    let mean = (arguments.x + arguments.y + 3.0 * arguments.z) / 5.0;
    sum + weight / (mean * mean.sqrt())
}
