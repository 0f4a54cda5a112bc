//! A number for each of several units, in vector registers.

use std::ops::{Add, Mul};

use fearless_simd::{f32x4, f32x8, i32x8, prelude::*, u32x8};

use crate::lanes::LANES;

/// The most vectors in a panel. A wider layer is divided into several panels.
pub(super) const MAX_VECTOR_COUNT: usize = 4;

/// `N` numbers, where `N` is a multiple of 4. The compiler removes the vectors that `N` does not fill.
#[derive(Clone, Copy)]
pub(super) struct Panel<S: Simd, const N: usize> {
    vectors: [f32x8<S>; MAX_VECTOR_COUNT],
    /// The last four numbers, if `N` is not a multiple of [`LANES`].
    remainder: f32x4<S>,
}

impl<S: Simd, const N: usize> Panel<S, N> {
    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self {
            vectors: [f32x8::splat(simd, value); MAX_VECTOR_COUNT],
            remainder: f32x4::splat(simd, value),
        }
    }

    #[inline(always)]
    pub fn load(simd: S, values: &[f32; N]) -> Self {
        let mut panel = Self::splat(simd, 0.0);
        let (vectors, remainder) = values.as_chunks();
        for index in 0..N / LANES {
            panel.vectors[index] = f32x8::load_array_ref(simd, &vectors[index]);
        }
        if let Some(remainder) = remainder.first_chunk() {
            panel.remainder = f32x4::load_array_ref(simd, remainder);
        }
        panel
    }

    #[inline(always)]
    pub fn store(self, values: &mut [f32; N]) {
        let (vectors, remainder) = values.as_chunks_mut();
        for index in 0..N / LANES {
            vectors[index] = self.vectors[index].to_array();
        }
        if let Some(remainder) = remainder.first_chunk_mut() {
            *remainder = self.remainder.to_array();
        }
    }

    /// `self` if `mask` is all ones, and zeros if it is 0.
    #[inline(always)]
    pub fn apply_mask(mut self, mask: u32) -> Self {
        let mask = u32x8::splat(self.remainder.simd, mask);
        for vector in &mut self.vectors {
            *vector = f32x8::from_bits(vector.to_bits() & mask);
        }
        self.remainder = f32x4::from_bits(self.remainder.to_bits() & mask.split().0);
        self
    }

    /// `self` if `mask` is all ones, and `other` if it is 0.
    #[inline(always)]
    pub fn select(mut self, mask: u32, other: Self) -> Self {
        let mask = i32x8::splat(self.remainder.simd, mask.cast_signed());
        for index in 0..N / LANES {
            self.vectors[index] = mask.simd_lt(0).select(self.vectors[index], other.vectors[index]);
        }
        self.remainder = mask.split().0.simd_lt(0).select(self.remainder, other.remainder);
        self
    }

    /// Adds its vectors lane by lane, in order, onto `initial` if there is one. Returns the sum's two halves.
    #[inline(always)]
    pub fn sum_vectors(self, initial: Option<[f32x4<S>; 2]>) -> [f32x4<S>; 2] {
        let mut sum = self.vectors[0];
        if let Some([lower, upper]) = initial {
            sum += lower.combine(upper);
        }
        for &vector in &self.vectors[1..N / LANES] {
            sum += vector;
        }
        let (lower, upper) = sum.split();
        [if N.is_multiple_of(LANES) { lower } else { lower + self.remainder }, upper]
    }
}

impl<S: Simd, const N: usize> Add for Panel<S, N> {
    type Output = Self;

    #[inline(always)]
    fn add(mut self, other: Self) -> Self {
        for index in 0..N / LANES {
            self.vectors[index] += other.vectors[index];
        }
        self.remainder += other.remainder;
        self
    }
}

impl<S: Simd, const N: usize> Mul for Panel<S, N> {
    type Output = Self;

    #[inline(always)]
    fn mul(mut self, other: Self) -> Self {
        for index in 0..N / LANES {
            self.vectors[index] *= other.vectors[index];
        }
        self.remainder *= other.remainder;
        self
    }
}
