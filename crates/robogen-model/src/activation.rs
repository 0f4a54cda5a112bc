//! The logistic function and tanh, from operations that give the same bits everywhere.

use fearless_simd::prelude::*;

/// Weights are stored times this, so that a unit's sum is the exponent that [`apply_logistic`] takes.
pub(crate) const SCALE: f32 = -std::f32::consts::LOG2_E;

/// Adding this rounds to a whole number, which lands in the low bits.
const ROUND: f32 = 1.5 * (1 << 23) as f32;

/// For f in [−½, ½], 2^f is (EVEN + f² + ODD f) / (EVEN + f² − ODD f) to within 5e-7 of itself.
const EVEN: f32 = 25.039106;
const ODD: f32 = 8.677839;

/// Beyond ± this power, the logistic is 0 or 1 to within 1e-18.
const SATURATED: f32 = 60.0;

/// The number of vectors that are computed together. One alone would be bound by its latency.
const BATCH_SIZE: usize = 4;

/// The lanes of the widest vector level.
pub(crate) const MAX_LANES: usize = 16;

/// Replaces each of the first `count` exponents by 1 / (1 + 2^exponent). It may overwrite the values up to the next
/// multiple of [`MAX_LANES`], which must exist.
#[inline(always)]
pub(crate) fn apply_logistic<S: Simd>(simd: S, exponents: &mut [f32], count: usize) {
    apply_activation::<S, false>(simd, exponents, count);
}

/// As [`apply_logistic`], with the result mapped to [−1, 1].
#[inline(always)]
pub(crate) fn apply_tanh<S: Simd>(simd: S, exponents: &mut [f32], count: usize) {
    apply_activation::<S, true>(simd, exponents, count);
}

/// Lanes are independent, so any vector width gives the same bits, and this uses the machine's widest.
#[inline(always)]
fn apply_activation<S: Simd, const IS_TANH: bool>(simd: S, exponents: &mut [f32], count: usize) {
    let width = S::f32s::LEN;
    let mut batches =
        exponents[..count.next_multiple_of(width)].chunks_exact_mut(BATCH_SIZE * width);
    for batch in &mut batches {
        apply_to_vectors::<S, IS_TANH, BATCH_SIZE>(simd, batch);
    }
    for vector in batches.into_remainder().chunks_exact_mut(width) {
        apply_to_vectors::<S, IS_TANH, 1>(simd, vector);
    }
}

/// `values` fills `COUNT` vectors. The rational approximation of the power shares the logistic's one division.
#[inline(always)]
fn apply_to_vectors<S: Simd, const IS_TANH: bool, const COUNT: usize>(simd: S, values: &mut [f32]) {
    let width = S::f32s::LEN;
    let [mut power, mut rounded, mut even, mut odd] = [[S::f32s::splat(simd, 0.0); COUNT]; 4];
    for k in 0..COUNT {
        // Clamping the bits leaves the adders free, and treats NaN alike on every vector level.
        let bits: S::i32s = S::f32s::from_slice(simd, &values[k * width..][..width]).bitcast();
        let bits = bits.min(SATURATED.to_bits() as i32).cast_unsigned();
        power[k] = S::f32s::from_bits(bits.min((-SATURATED).to_bits()));
        rounded[k] = power[k] + ROUND;
    }
    for k in 0..COUNT {
        power[k] -= rounded[k] - ROUND;
    }
    for k in 0..COUNT {
        (even[k], odd[k]) = (power[k] * power[k] + EVEN, power[k] * ODD);
    }
    for k in 0..COUNT {
        let above = (even[k] + odd[k]).to_bits() + (rounded[k].to_bits() << 23);
        (even[k], odd[k]) = (even[k] - odd[k], S::f32s::from_bits(above));
    }
    for k in 0..COUNT {
        let logistic = even[k] / (even[k] + odd[k]);
        let value = if IS_TANH { logistic * 2.0 - 1.0 } else { logistic };
        value.store_slice(&mut values[k * width..][..width]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logistic_is_within_three_parts_in_ten_million() {
        for step in -200_000..=200_000 {
            let sum = step as f32 * 5e-4;
            let mut values = [sum * SCALE; MAX_LANES];
            fearless_simd::dispatch!(fearless_simd::Level::new(), simd => apply_logistic(simd, &mut values, 1));
            let actual = values[0];
            let expected = 1.0 / (1.0 + (-f64::from(sum)).exp());
            assert!(
                (f64::from(actual) - expected).abs() < 3e-7,
                "{sum}: {actual} against {expected}"
            );
        }
    }
}
