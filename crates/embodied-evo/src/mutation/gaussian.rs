//! Gaussian steps that stay within bounds.
//!
//! The deviates come from the Box-Muller transform, with short series in place of the platform's
//! logarithm and sine. So they are the same bits everywhere.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_4, LN_2};

use fearless_simd::{Level, dispatch, f32x16, prelude::*, u32x16};
use rand::Rng;

use crate::Stream;

/// Each block of genes takes this many pairs of deviates: all their first halves, then all their second.
const BLOCK_PAIR_COUNT: usize = 8;
/// The pairs that are computed together. With fewer, the time is bound by the latency of their operations.
const LANES: usize = 2 * BLOCK_PAIR_COUNT;
/// Vectors whose bits are drawn before any is transformed, so that each loop does one simple thing.
const BATCH_SIZE: usize = 8;

/// Adding and subtracting this rounds to a whole number.
const ROUND: f32 = 1.5 * (1 << 23) as f32;

/// Adds N(0, `sigma`) to every gene, and reflects the result into [−`limit`, `limit`].
///
/// ```
/// let mut genes = [0.0; 10_000];
/// embodied_evo::perturb(&mut genes, 0.1, 1.0, &mut embodied_evo::Seed::new(1).stream());
/// let variance = genes.iter().map(|gene| gene * gene).sum::<f32>() / 10_000.0;
/// assert!((variance.sqrt() - 0.1).abs() < 0.003);
/// ```
pub fn perturb(genes: &mut [f32], sigma: f32, limit: f32, stream: &mut Stream) {
    dispatch!(Level::new(), simd => perturb_in_batches(simd, genes, sigma, limit, stream));
}

#[inline(always)]
fn perturb_in_batches<S: Simd>(
    simd: S,
    genes: &mut [f32],
    sigma: f32,
    limit: f32,
    stream: &mut Stream,
) {
    let mut bits = [[[0; 2]; LANES]; BATCH_SIZE];
    let mut deviates = [[[0.0; LANES]; 2]; BATCH_SIZE];
    for genes in genes.chunks_mut(2 * LANES * BATCH_SIZE) {
        let pair_count = genes.len().div_ceil(2 * BLOCK_PAIR_COUNT) * BLOCK_PAIR_COUNT;
        for words in &mut bits.as_flattened_mut()[..pair_count] {
            let bits = stream.next_u64();
            *words = [bits as u32, (bits >> 32) as u32];
        }
        for (bits, deviates) in bits.iter().zip(&mut deviates).take(pair_count.div_ceil(LANES)) {
            let (lower, upper) = bits.as_flattened().split_at(LANES);
            let (for_length, for_angle) =
                u32x16::from_slice(simd, lower).deinterleave(u32x16::from_slice(simd, upper));
            let (first, second) = compute_normal_pairs(for_length, for_angle);
            let (first, second) = (first.split(), second.split());
            *deviates =
                [first.0.combine(second.0).to_array(), first.1.combine(second.1).to_array()];
        }
        for (gene, deviate) in genes.iter_mut().zip(deviates.as_flattened().as_flattened()) {
            *gene = reflect(*gene + sigma * deviate, limit);
        }
    }
}

#[inline(always)]
fn compute_normal_pairs<S: Simd>(
    for_length: u32x16<S>,
    for_angle: u32x16<S>,
) -> (f32x16<S>, f32x16<S>) {
    let uniform =
        ((for_length >> 1).cast_signed().to_float::<f32x16<S>>() + 0.5) / (1u32 << 31) as f32;
    let length = (compute_ln(uniform) * -2.0).abs().sqrt();
    // An angle within 45° of the diagonal covers one quadrant, and two more bits pick the quadrant.
    let angle =
        (for_angle.cast_signed() >> 2).to_float::<f32x16<S>>() * (FRAC_PI_4 / (1 << 29) as f32);
    let square = angle * angle;
    let sin = angle * evaluate_polynomial(square, [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0]);
    let cos = evaluate_polynomial(square, [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40320.0]);
    let first = ((cos - sin) * length * FRAC_1_SQRT_2).to_bits() ^ (for_angle << 31);
    let second = ((cos + sin) * length * FRAC_1_SQRT_2).to_bits() ^ (for_angle >> 1 << 31);
    (f32x16::from_bits(first), f32x16::from_bits(second))
}

/// The natural logarithm of positive, normal numbers.
#[inline(always)]
fn compute_ln<S: Simd>(value: f32x16<S>) -> f32x16<S> {
    // As a power of two times a number from 1/√2 to √2.
    let bits = value.to_bits().cast_signed();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32x16::from_bits((bits - (exponent << 23)).cast_unsigned());
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    exponent.to_float::<f32x16<S>>() * LN_2
        + ratio * evaluate_polynomial(ratio * ratio, [2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0])
}

/// Horner's method. `coefficients` start with the constant.
#[inline(always)]
fn evaluate_polynomial<S: Simd, const N: usize>(x: f32x16<S>, coefficients: [f32; N]) -> f32x16<S> {
    let mut value = f32x16::splat(x.simd, coefficients[N - 1]);
    for index in (0..N - 1).rev() {
        value = x * value + coefficients[index];
    }
    value
}

/// Reflects a value into [−`limit`, `limit`], as many times as it takes. One inside is unchanged.
#[inline(always)]
fn reflect(value: f32, limit: f32) -> f32 {
    let wrapped = value - 4.0 * limit * ((value / (4.0 * limit) + ROUND) - ROUND);
    let mirrored = (2.0 * limit).copysign(wrapped) - wrapped;
    if wrapped.abs() > limit { mirrored } else { wrapped }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Fallback;

    use super::*;

    #[test]
    fn reflection_folds_any_number_of_times() {
        for (value, folded) in
            [(0.25, 0.25), (1.0, 1.0), (1.25, 0.75), (-1.5, -0.5), (3.25, -0.75), (-9.5, -0.5)]
        {
            assert_eq!(reflect(value, 1.0), folded);
        }
    }

    #[test]
    fn deviates_match_the_exact_transform() {
        let mut stream = crate::Seed::new(1).stream();
        let random =
            std::iter::repeat_with(|| (stream.next_u32(), stream.next_u32())).take(100_000);
        for (for_length, for_angle) in random.chain([(0, 0), (u32::MAX, u32::MAX)]) {
            let length = (-2.0 * ((f64::from(for_length >> 1) + 0.5) / 2f64.powi(31)).ln()).sqrt();
            let angle = (f64::from(for_angle as i32 >> 2) / 2f64.powi(29) + 1.0)
                * std::f64::consts::FRAC_PI_4;
            let [lengths, angles] =
                [for_length, for_angle].map(|bits| u32x16::splat(Fallback::new(), bits));
            let [x, y] =
                <[_; 2]>::from(compute_normal_pairs(lengths, angles)).map(|values| values[0]);
            // Near length 0, most of the error comes from rounding the uniform number to `f32`.
            let tolerance = 1e-5 + 1e-7 / length.max(1e-4);
            assert!(
                (f64::from(x).abs() - length * angle.cos()).abs() < tolerance,
                "{x} at {length}"
            );
            assert!(
                (f64::from(y).abs() - length * angle.sin()).abs() < tolerance,
                "{y} at {length}"
            );
        }
    }
}
