//! The eight-lane types that every kernel is written over.
//!
//! Results must not depend on the vector level, so kernels keep to operations that IEEE 754 defines
//! exactly. `min` and `max` are defined only away from NaN and from a tie between the two zeros.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{Level, f32x8, mask32x8, prelude::*, u32x8};

use crate::Rect;

/// Lanes in every vector, on every vector level.
pub(crate) const LANES: usize = 8;

/// Four numbers that are fetched together. A pose is `[x, y, cos, sin]`.
pub(crate) type Packed4 = [f32; 4];

/// Every vector level that this machine can run, from scalar code up to the best.
///
/// All give the same bits; the list is for tests and benchmarks.
pub fn vector_levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![Level::fallback()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        levels.extend(best.as_sse2().map(Level::Sse2));
        levels.extend(best.as_sse4_2().map(Level::Sse4_2));
        levels.extend(best.as_avx2().map(Level::Avx2));
        levels.extend(best.as_avx512().map(Level::Avx512));
    }
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    levels.push(best);
    levels
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> f32x8<S> {
    f32x8::splat(simd, value)
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f32; LANES]) -> f32x8<S> {
    f32x8::load_array_ref(simd, values)
}

/// `first`, `first + 1` and so on.
#[inline(always)]
pub(crate) fn counting<S: Simd>(simd: S, first: u32) -> u32x8<S> {
    u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + first
}

/// True in the first `count` lanes.
#[inline(always)]
pub(crate) fn first_lanes<S: Simd>(simd: S, count: usize) -> mask32x8<S> {
    counting(simd, 0).cast_signed().simd_lt(count.min(LANES) as i32)
}

/// `value`, negated in the lanes where `sign` has its sign bit set.
#[inline(always)]
pub(crate) fn flip_by<S: Simd>(value: f32x8<S>, sign: f32x8<S>) -> f32x8<S> {
    f32x8::from_bits(value.to_bits() ^ (sign.to_bits() & 0x8000_0000))
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        bit
    })
}

/// Eight vectors in the plane. A unit vector also stands for the rotation from +x to itself.
#[derive(Clone, Copy)]
pub(crate) struct Vec8<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
}

impl<S: Simd> Vec8<S> {
    #[inline(always)]
    pub fn splat(simd: S, x: f32, y: f32) -> Self {
        Self { x: splat(simd, x), y: splat(simd, y) }
    }

    #[inline(always)]
    pub fn load(simd: S, [x, y]: &[[f32; LANES]; 2]) -> Self {
        Self { x: load(simd, x), y: load(simd, y) }
    }

    #[inline(always)]
    pub fn to_arrays(self) -> [[f32; LANES]; 2] {
        [self.x.to_array(), self.y.to_array()]
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> f32x8<S> {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub fn length(self) -> f32x8<S> {
        self.dot(self).sqrt()
    }

    /// At least the length and at most 9% more, without a square root.
    #[inline(always)]
    pub fn length_bound(self) -> f32x8<S> {
        let Self { x, y } = self.abs();
        x.max(y) + x.min(y) * 0.415
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs() }
    }

    #[inline(always)]
    pub fn flip_by(self, signs: Self) -> Self {
        Self { x: flip_by(self.x, signs.x), y: flip_by(self.y, signs.y) }
    }

    #[inline(always)]
    pub fn grown(self, by: f32x8<S>) -> Self {
        Self { x: self.x + by, y: self.y + by }
    }

    /// The nearest point within ± `half`.
    #[inline(always)]
    pub fn confined(self, half: Self) -> Self {
        Self { x: self.x.max(-half.x).min(half.x), y: self.y.max(-half.y).min(half.y) }
    }

    #[inline(always)]
    pub fn rotate(self, v: Self) -> Self {
        Self { x: self.x * v.x - self.y * v.y, y: self.y * v.x + self.x * v.y }
    }

    #[inline(always)]
    pub fn unrotate(self, v: Self) -> Self {
        Self { x: self.dot(v), y: self.cross(v) }
    }

    #[inline(always)]
    pub fn is_in(self, rect: &Rect) -> mask32x8<S> {
        Self::overlaps(self, self, rect)
    }

    /// Whether the upright boxes from `low` to `high` meet a rectangle.
    #[inline(always)]
    pub fn overlaps(low: Self, high: Self, Rect { min, max }: &Rect) -> mask32x8<S> {
        high.x.simd_ge(min.x) & low.x.simd_le(max.x) & high.y.simd_ge(min.y) & low.y.simd_le(max.y)
    }

    #[inline(always)]
    pub fn select(mask: mask32x8<S>, yes: Self, no: Self) -> Self {
        Self { x: mask.select(yes.x, no.x), y: mask.select(yes.y, no.y) }
    }
}

impl<S: Simd> Add for Vec8<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd> Sub for Vec8<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<S: Simd> Mul<f32x8<S>> for Vec8<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f32x8<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

/// Eight poses, or eight rays: a point and a unit direction.
#[derive(Clone, Copy)]
pub(crate) struct Pose8<S: Simd> {
    pub at: Vec8<S>,
    pub heading: Vec8<S>,
}

impl<S: Simd> Pose8<S> {
    #[inline(always)]
    pub fn splat(simd: S, &[x, y, cos, sin]: &Packed4) -> Self {
        Self { at: Vec8::splat(simd, x, y), heading: Vec8::splat(simd, cos, sin) }
    }

    /// A point of the outer frame, as seen from this pose.
    #[inline(always)]
    pub fn inverse_transform_point(self, point: Vec8<S>) -> Vec8<S> {
        self.heading.unrotate(point - self.at)
    }

    /// A pose of the outer frame, as seen from this one.
    #[inline(always)]
    pub fn relative(self, other: Self) -> Self {
        Self {
            at: self.inverse_transform_point(other.at),
            heading: self.heading.unrotate(other.heading),
        }
    }

    /// A pose of this frame, in the outer one.
    #[inline(always)]
    pub fn transform_pose(self, local: Self) -> Self {
        Self {
            at: self.at + self.heading.rotate(local.at),
            heading: self.heading.rotate(local.heading),
        }
    }
}
