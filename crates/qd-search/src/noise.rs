//! Gaussian noise, which is most of the work of MAP-Elites.
//!
//! This is the Box-Muller method: a random radius and a random angle give two normal deviates. It has no branches
//! and calls no math library, so it runs on vectors and gives the same bits on every machine. Deviates have single
//! precision, and none is beyond 6.6.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2};

use fearless_simd::{Level, dispatch};
use rand::Rng;

use crate::emitter::Random;

/// Pairs of deviates that are made at a time.
const PAIRS: usize = 32;

/// Adds N(0, `sigma`) to each value.
pub(crate) fn add_noise(values: &mut [f64], sigma: f64, random: &mut Random) {
    add_noise_on(Level::new(), values, sigma, random);
}

fn add_noise_on(level: Level, values: &mut [f64], sigma: f64, random: &mut Random) {
    dispatch!(level, _simd => {
        for block in values.chunks_mut(2 * PAIRS) {
            for (value, deviate) in block.iter_mut().zip(&deviates(random)) {
                *value += sigma * f64::from(*deviate);
            }
        }
    });
}

#[inline(always)]
fn deviates(random: &mut Random) -> [f32; 2 * PAIRS] {
    // Each draw is split into two whole numbers: an odd, positive one and one of either sign.
    let mut odd = [0; PAIRS];
    let mut signed = [0; PAIRS];
    for index in 0..PAIRS {
        let draw = random.next_u64();
        odd[index] = (draw >> 33) as i32 | 1;
        signed[index] = draw as i32;
    }
    let unit = 1.0 / (1_u32 << 31) as f32;
    let mut radii = [0.0; PAIRS];
    for index in 0..PAIRS {
        radii[index] = (-2.0 * logarithm(odd[index] as f32 * unit)).sqrt();
    }
    let mut deviates = [0.0; 2 * PAIRS];
    for (index, radius) in radii.into_iter().enumerate() {
        let (sine, cosine) = sine_and_cosine(signed[index] as f32 * (unit * FRAC_PI_2));
        // Those are of half the angle.
        deviates[index] = radius * (2.0 * sine * cosine);
        deviates[PAIRS + index] = radius * (cosine * cosine - sine * sine);
    }
    deviates
}

/// The natural logarithm of a positive number.
#[inline(always)]
fn logarithm(number: f32) -> f32 {
    // The number is a power of two times a rest, which is between √½ and √2.
    let bits = number.to_bits() as i32;
    let power = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let rest = f32::from_bits((bits - (power << 23)) as u32);
    let ratio = (rest - 1.0) / (rest + 1.0);
    let series = polynomial(ratio * ratio, [2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0]);
    power as f32 * LN_2 + ratio * series
}

/// Taylor's series, for an angle within a quarter turn of 0.
#[inline(always)]
fn sine_and_cosine(angle: f32) -> (f32, f32) {
    let square = angle * angle;
    let sine = [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    let cosine = [-1.0 / 3_628_800.0, 1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0];
    (angle * polynomial(square, sine), polynomial(square, cosine))
}

/// The coefficient of the highest power comes first.
#[inline(always)]
fn polynomial<const N: usize>(at: f32, coefficients: [f32; N]) -> f32 {
    coefficients[1..].iter().fold(coefficients[0], |sum, coefficient| sum * at + coefficient)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    fn noise(level: Level, count: usize) -> Vec<f64> {
        let mut values = vec![0.0; count];
        add_noise_on(level, &mut values, 1.0, &mut Random::seed_from_u64(1));
        values
    }

    #[test]
    fn noise_is_the_same_bits_without_vectors() {
        assert_eq!(noise(Level::new(), 1001), noise(Level::fallback(), 1001));
    }

    #[test]
    fn noise_is_box_and_mullers_in_double_precision() {
        let mut random = Random::seed_from_u64(1);
        for block in noise(Level::new(), 64_000).chunks(2 * PAIRS) {
            for index in 0..PAIRS {
                let draw = random.next_u64();
                let radius = (-2.0 * (((draw >> 33) | 1) as f64 / 2_f64.powi(31)).ln()).sqrt();
                let angle = f64::from(draw as i32) / 2_f64.powi(31) * std::f64::consts::PI;
                assert!((block[index] - radius * angle.sin()).abs() < 2e-5);
                assert!((block[PAIRS + index] - radius * angle.cos()).abs() < 2e-5);
            }
        }
    }

    #[test]
    fn noise_follows_the_normal_distribution_into_its_tails() {
        let values = noise(Level::new(), 1_000_000);
        let count = values.len() as f64;
        for limit in [-4.0, -3.0, -2.0, -1.0, -0.3, 0.0, 0.3, 1.0, 2.0, 3.0, 4.0] {
            let chance = 0.5 * libm::erfc(-limit / std::f64::consts::SQRT_2);
            let below = values.iter().filter(|&&value| value < limit).count() as f64;
            let spread = (count * chance * (1.0 - chance)).sqrt();
            assert!((below - count * chance).abs() < 4.0 * spread, "{limit}");
        }
    }
}
