//! Vectors, rotations and 3 × 3 matrices, with a lane for each creature.

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use glam::{DMat3, DQuat, DVec3};

use super::Real;

/// Gives a struct of numbers, or of such structs, its field-by-field operations.
macro_rules! componentwise {
    ($name:ident { $($field:ident: $type:ty),* }) => {
        #[allow(dead_code, reason = "not every struct needs every operation")]
        impl<R: Real> $name<R> {
            #[inline(always)]
            pub(crate) fn select(mask: R::Mask, on: Self, off: Self) -> Self {
                Self { $($field: <$type>::select(mask, on.$field, off.$field)),* }
            }

            /// self + other × factor
            #[inline(always)]
            pub(crate) fn plus(self, other: Self, factor: R) -> Self {
                Self { $($field: self.$field.plus(other.$field, factor)),* }
            }

            /// self − other × factor
            #[inline(always)]
            pub(crate) fn minus(self, other: Self, factor: R) -> Self {
                Self { $($field: self.$field.minus(other.$field, factor)),* }
            }

            #[inline(always)]
            pub(crate) fn update(&mut self, mask: R::Mask, new: Self) {
                $(self.$field.update(mask, new.$field);)*
            }

            #[inline(always)]
            pub(crate) fn only(self, mask: R::Mask) -> Self {
                Self { $($field: self.$field.only(mask)),* }
            }
        }

        impl<R: Real> Default for $name<R> {
            #[inline(always)]
            fn default() -> Self {
                Self { $($field: <$type>::default()),* }
            }
        }

        impl<R: Real> Add for $name<R> {
            type Output = Self;
            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self { $($field: self.$field + other.$field),* }
            }
        }

        impl<R: Real> Sub for $name<R> {
            type Output = Self;
            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self { $($field: self.$field - other.$field),* }
            }
        }

        impl<R: Real> Neg for $name<R> {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self { $($field: -self.$field),* }
            }
        }

        impl<R: Real> Mul<R> for $name<R> {
            type Output = Self;
            #[inline(always)]
            fn mul(self, factor: R) -> Self {
                Self { $($field: self.$field * factor),* }
            }
        }

        impl<R: Real> AddAssign for $name<R> {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl<R: Real> SubAssign for $name<R> {
            #[inline(always)]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }
    };
}
pub(super) use componentwise;

#[derive(Clone, Copy)]
pub(crate) struct Vec3<R> {
    pub x: R,
    pub y: R,
    pub z: R,
}
componentwise!(Vec3 { x: R, y: R, z: R });

impl<R: Real> Vec3<R> {
    #[inline(always)]
    pub(crate) fn new(x: R, y: R, z: R) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub(crate) fn splat(vector: DVec3) -> Self {
        Self::new(R::splat(vector.x), R::splat(vector.y), R::splat(vector.z))
    }

    #[inline(always)]
    pub(crate) fn to_array(self) -> [R; 3] {
        [self.x, self.y, self.z]
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> R {
        (self.x * other.x).plus(self.y, other.y).plus(self.z, other.z)
    }

    /// sum + self · other
    #[inline(always)]
    pub(crate) fn dot_onto(self, other: Self, sum: R) -> R {
        sum.plus(self.x, other.x).plus(self.y, other.y).plus(self.z, other.z)
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        Self::new(
            (self.y * other.z).minus(self.z, other.y),
            (self.z * other.x).minus(self.x, other.z),
            (self.x * other.y).minus(self.y, other.x),
        )
    }

    /// self + a × b
    #[inline(always)]
    pub(crate) fn plus_cross(self, a: Self, b: Self) -> Self {
        Self::new(
            self.x.plus(a.y, b.z).minus(a.z, b.y),
            self.y.plus(a.z, b.x).minus(a.x, b.z),
            self.z.plus(a.x, b.y).minus(a.y, b.x),
        )
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    #[inline(always)]
    pub(crate) fn length_squared(self) -> R {
        self.dot(self)
    }

    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> DVec3 {
        DVec3::new(self.x.get(lane), self.y.get(lane), self.z.get(lane))
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, value: DVec3) {
        self.x.set(lane, value.x);
        self.y.set(lane, value.y);
        self.z.set(lane, value.z);
    }
}

/// A general matrix, by columns.
#[derive(Clone, Copy)]
pub(crate) struct Mat3<R> {
    pub x: Vec3<R>,
    pub y: Vec3<R>,
    pub z: Vec3<R>,
}
componentwise!(Mat3 { x: Vec3<R>, y: Vec3<R>, z: Vec3<R> });

impl<R: Real> Mat3<R> {
    #[inline(always)]
    pub(crate) fn identity() -> Self {
        Self { x: Vec3::splat(DVec3::X), y: Vec3::splat(DVec3::Y), z: Vec3::splat(DVec3::Z) }
    }

    /// R S Rᵀ
    #[inline(always)]
    pub(crate) fn rotate_symmetric(&self, s: Sym3<R>) -> Sym3<R> {
        let Mat3 { x, y, z } = s.full();
        let sum = Sym3::outer(self.apply(x), self.x).plus_outer(self.apply(y), self.y);
        sum.plus_outer(self.apply(z), self.z)
    }

    #[inline(always)]
    pub(crate) fn apply(&self, v: Vec3<R>) -> Vec3<R> {
        (self.x * v.x).plus(self.y, v.y).plus(self.z, v.z)
    }

    /// sum + self v
    #[inline(always)]
    pub(crate) fn apply_onto(&self, v: Vec3<R>, sum: Vec3<R>) -> Vec3<R> {
        sum.plus(self.x, v.x).plus(self.y, v.y).plus(self.z, v.z)
    }

    /// r×
    #[inline(always)]
    pub(crate) fn skew(r: Vec3<R>) -> Self {
        let zero = R::zero();
        Self {
            x: Vec3::new(zero, r.z, -r.y),
            y: Vec3::new(-r.z, zero, r.x),
            z: Vec3::new(r.y, -r.x, zero),
        }
    }

    /// self + a bᵀ
    #[inline(always)]
    pub(crate) fn plus_outer(self, a: Vec3<R>, b: Vec3<R>) -> Self {
        Self { x: self.x.plus(a, b.x), y: self.y.plus(a, b.y), z: self.z.plus(a, b.z) }
    }

    #[inline(always)]
    pub(crate) fn transpose(self) -> Self {
        let Self { x, y, z } = self;
        Self {
            x: Vec3::new(x.x, y.x, z.x),
            y: Vec3::new(x.y, y.y, z.y),
            z: Vec3::new(x.z, y.z, z.z),
        }
    }

    /// self + r × each column of `other`
    #[inline(always)]
    pub(crate) fn plus_cross(self, r: Vec3<R>, other: Self) -> Self {
        Self {
            x: self.x.plus_cross(r, other.x),
            y: self.y.plus_cross(r, other.y),
            z: self.z.plus_cross(r, other.z),
        }
    }

    /// The upper triangle, for a matrix that is known to be symmetric.
    #[inline(always)]
    pub(crate) fn symmetric(self) -> Sym3<R> {
        Sym3 { xx: self.x.x, yy: self.y.y, zz: self.z.z, xy: self.y.x, xz: self.z.x, yz: self.z.y }
    }

    /// R diag(d) Rᵀ
    #[inline(always)]
    pub(crate) fn rotate_diagonal(&self, d: Vec3<R>) -> Sym3<R> {
        Sym3::outer(self.x * d.x, self.x)
            .plus_outer(self.y * d.y, self.y)
            .plus_outer(self.z * d.z, self.z)
    }

    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> DMat3 {
        DMat3::from_cols(self.x.get(lane), self.y.get(lane), self.z.get(lane))
    }
}

/// A symmetric matrix.
#[derive(Clone, Copy)]
pub(crate) struct Sym3<R> {
    pub xx: R,
    pub yy: R,
    pub zz: R,
    pub xy: R,
    pub xz: R,
    pub yz: R,
}
componentwise!(Sym3 { xx: R, yy: R, zz: R, xy: R, xz: R, yz: R });

impl<R: Real> Sym3<R> {
    /// a bᵀ, for parallel a and b.
    #[inline(always)]
    pub(crate) fn outer(a: Vec3<R>, b: Vec3<R>) -> Self {
        Mat3 { x: a * b.x, y: a * b.y, z: a * b.z }.symmetric()
    }

    /// self + a bᵀ, for parallel a and b.
    #[inline(always)]
    pub(crate) fn plus_outer(self, a: Vec3<R>, b: Vec3<R>) -> Self {
        self.full().plus_outer(a, b).symmetric()
    }

    /// Adds the inertia of a point `mass` at `arm`: m (|r|² − r rᵀ).
    #[inline(always)]
    pub(crate) fn plus_point(self, mass: R, arm: Vec3<R>) -> Self {
        let m = arm * mass;
        Self {
            xx: self.xx.plus(m.y, arm.y).plus(m.z, arm.z),
            yy: self.yy.plus(m.x, arm.x).plus(m.z, arm.z),
            zz: self.zz.plus(m.x, arm.x).plus(m.y, arm.y),
            xy: self.xy.minus(m.x, arm.y),
            xz: self.xz.minus(m.x, arm.z),
            yz: self.yz.minus(m.y, arm.z),
        }
    }

    #[inline(always)]
    pub(crate) fn full(self) -> Mat3<R> {
        Mat3 {
            x: Vec3::new(self.xx, self.xy, self.xz),
            y: Vec3::new(self.xy, self.yy, self.yz),
            z: Vec3::new(self.xz, self.yz, self.zz),
        }
    }

    #[inline(always)]
    pub(crate) fn apply(&self, v: Vec3<R>) -> Vec3<R> {
        self.full().apply(v)
    }

    #[inline(always)]
    pub(crate) fn rows(self) -> [[R; 3]; 3] {
        let Mat3 { x, y, z } = self.full();
        [x.to_array(), y.to_array(), z.to_array()]
    }

    pub(crate) fn get(&self, lane: usize) -> DMat3 {
        self.full().get(lane)
    }

    pub(crate) fn set(&mut self, lane: usize, value: DMat3) {
        self.xx.set(lane, value.x_axis.x);
        self.yy.set(lane, value.y_axis.y);
        self.zz.set(lane, value.z_axis.z);
        self.xy.set(lane, value.y_axis.x);
        self.xz.set(lane, value.z_axis.x);
        self.yz.set(lane, value.z_axis.y);
    }
}

/// A unit quaternion.
#[derive(Clone, Copy)]
pub(crate) struct Quat<R> {
    pub w: R,
    pub v: Vec3<R>,
}

impl<R: Real> Default for Quat<R> {
    #[inline(always)]
    fn default() -> Self {
        Self { w: R::one(), v: Vec3::default() }
    }
}

impl<R: Real> Mul for Quat<R> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            w: (-self.v).dot_onto(other.v, self.w * other.w),
            v: (other.v * self.w).plus(self.v, other.w).plus_cross(self.v, other.v),
        }
    }
}

impl<R: Real> Quat<R> {
    #[inline(always)]
    pub(crate) fn conjugate(self) -> Self {
        Self { v: -self.v, ..self }
    }

    #[inline(always)]
    pub(crate) fn select(mask: R::Mask, on: Self, off: Self) -> Self {
        Self { w: R::select(mask, on.w, off.w), v: Vec3::select(mask, on.v, off.v) }
    }

    #[inline(always)]
    pub(crate) fn about(axis: Vec3<R>, angle: R) -> Self {
        let (sine, w) = angle.times(0.5).sin_cos_up_to_sign();
        Self { w, v: axis * sine }
    }

    /// The rotation by a small rotation vector, not yet normalised: (1, tan(θ/2) axis).
    #[inline(always)]
    pub(crate) fn small_turn(turn: Vec3<R>) -> Self {
        let square = turn.length_squared();
        let series =
            R::splat(0.5).plus(square, R::splat(1.0 / 24.0).plus(square, R::splat(1.0 / 240.0)));
        Self { w: R::one(), v: turn * series }
    }

    #[inline(always)]
    pub(crate) fn normalized(self) -> Self {
        let scale = R::one() / self.v.dot_onto(self.v, self.w * self.w).sqrt();
        Self { w: self.w * scale, v: self.v * scale }
    }

    /// Axis times angle, with the angle at most π.
    #[inline(always)]
    pub(crate) fn rotation_vector(self) -> Vec3<R> {
        // tan(θ/4) = |v| / (1 + |w|)
        let inverse = R::one() / (R::one() + self.w.abs());
        let scale = (self.v.length_squared() * inverse * inverse).atan_ratio() * inverse.times(4.0);
        self.v * R::select(self.w.lt(R::zero()), -scale, scale)
    }

    #[inline(always)]
    pub(crate) fn rotate(self, point: Vec3<R>) -> Vec3<R> {
        let twice = self.v.cross(point + point);
        point.plus(twice, self.w).plus_cross(self.v, twice)
    }

    #[inline(always)]
    pub(crate) fn rotate_back(self, point: Vec3<R>) -> Vec3<R> {
        let twice = self.v.cross(point + point);
        point.minus(twice, self.w).plus_cross(self.v, twice)
    }

    #[inline(always)]
    pub(crate) fn matrix(self) -> Mat3<R> {
        let (v, twice) = (self.v, self.v + self.v);
        let (w, less_x) = (twice * self.w, R::one().minus(twice.x, v.x));
        Mat3 {
            x: Vec3::new(
                R::one().minus(twice.y, v.y).minus(twice.z, v.z),
                w.z.plus(twice.x, v.y),
                (-w.y).plus(twice.x, v.z),
            ),
            y: Vec3::new(
                (-w.z).plus(twice.x, v.y),
                less_x.minus(twice.z, v.z),
                w.x.plus(twice.y, v.z),
            ),
            z: Vec3::new(
                w.y.plus(twice.x, v.z),
                (-w.x).plus(twice.y, v.z),
                less_x.minus(twice.y, v.y),
            ),
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> DQuat {
        DQuat::from_vec4(self.v.get(lane).extend(self.w.get(lane)))
    }

    pub(crate) fn set(&mut self, lane: usize, value: DQuat) {
        self.w.set(lane, value.w);
        self.v.set(lane, value.xyz());
    }
}
