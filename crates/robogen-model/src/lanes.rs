//! Storage and vector operations that the controllers' kernels share.

use std::ops::{Deref, DerefMut};

use fearless_simd::{i32x8, prelude::*};

use crate::ControllerError;

pub(crate) const LANES: usize = 8;

/// The most bytes that a swarm's weights take. Indices into them fit in 32 bits.
pub const MAX_SWARM_BYTES: usize = u32::MAX as usize;

const FLOATS_PER_CACHE_LINE: usize = 16;

#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct CacheLine([f32; FLOATS_PER_CACHE_LINE]);

/// A slice that starts on a cache line.
#[derive(Clone, Debug, Default)]
pub(crate) struct AlignedFloats {
    lines: Vec<CacheLine>,
    len: usize,
}

impl AlignedFloats {
    pub fn zeros(len: usize) -> Self {
        Self { lines: vec![CacheLine::default(); len.div_ceil(FLOATS_PER_CACHE_LINE)], len }
    }
}

impl Deref for AlignedFloats {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.lines)[..self.len]
    }
}

impl DerefMut for AlignedFloats {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.len]
    }
}

/// Refuses a swarm whose weights would exceed [`MAX_SWARM_BYTES`].
pub(crate) fn validate_swarm_size(
    robot_count: usize,
    weights_per_robot: usize,
) -> Result<(), ControllerError> {
    let limit = MAX_SWARM_BYTES / (weights_per_robot.max(1) * size_of::<f32>());
    if robot_count > limit {
        return Err(ControllerError::TooLarge {
            what: "robots at this size",
            count: robot_count,
            limit,
        });
    }
    Ok(())
}

#[inline(always)]
pub(crate) fn lane_numbers<S: Simd>(simd: S) -> i32x8<S> {
    i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7])
}

/// The sums of neighboring lanes: those of `a`, then those of `b`.
#[inline(always)]
pub(crate) fn add_pairs<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V {
    let (even, odd) = a.deinterleave(b);
    even + odd
}
