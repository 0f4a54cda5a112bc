//! Ties that rounding broke.
//!
//! A rank test sees only order, so it takes 0.1 + 0.2 for more than 0.3. Its p then depends on the unit
//! that a measure is given in, and on the order in which a mean was summed.

/// The most that a sum of up to a million terms is usually off by, as a share of its size.
const SUMMING_ERROR: f64 = 1e-12;

/// The most that a number is off by after a multiplication or two, as a share of its size.
pub(crate) const SCALING_ERROR: f64 = 2.0 * f64::EPSILON;

/// Two samples of computed values, in which those that agree to twelve digits have been made equal.
/// Use it before [`mann_whitney`](fn@crate::mann_whitney) and [`a12`](crate::a12) on sums and means.
///
/// ```
/// let [x, y] = swarm_stats::restore_ties(&[0.1 + 0.2], &[0.3]);
/// assert_eq!(swarm_stats::a12(&x, &y)?, 0.5);
/// # Ok::<(), swarm_stats::StatsError>(())
/// ```
pub fn restore_ties(x: &[f64], y: &[f64]) -> [Vec<f64>; 2] {
    let mut first = [x, y].concat();
    let errors = Vec::from_iter(first.iter().map(|&value| error_of(value, SUMMING_ERROR)));
    equalize(&mut first, &errors);
    let second = first.split_off(x.len());
    [first, second]
}

/// The differences of pairs of computed values, in which sizes that agree to twelve digits of those
/// values have been made equal. Test them against zeros with [`signed_rank`](fn@crate::signed_rank).
///
/// ```
/// let differences = swarm_stats::tied_differences(&[0.3, 0.1, 0.1 + 0.2], &[0.2, 0.2, 0.3]);
/// assert_eq!((differences[0], differences[2]), (-differences[1], 0.0));
/// ```
pub fn tied_differences(x: &[f64], y: &[f64]) -> Vec<f64> {
    differences(x, y, SUMMING_ERROR)
}

/// As [`tied_differences`], for values that are each off by up to this share of their size.
pub(crate) fn differences(x: &[f64], y: &[f64], share: f64) -> Vec<f64> {
    let pairs = || x.iter().zip(y);
    let errors = Vec::from_iter(pairs().map(|(&x, &y)| error_of(x, share) + error_of(y, share)));
    let size = |((x, y), &error): ((&f64, &f64), &f64)| {
        if (x - y).abs() <= error { 0.0 } else { (x - y).abs() }
    };
    let mut sizes = Vec::from_iter(pairs().zip(&errors).map(size));
    equalize(&mut sizes, &errors);
    sizes.iter().zip(pairs()).map(|(size, (x, y))| size.copysign(x - y)).collect()
}

fn error_of(value: f64, share: f64) -> f64 {
    if value.is_finite() { value.abs() * share } else { 0.0 }
}

/// Replaces each value with the lowest of those that are within their errors of it. Zero is exact.
fn equalize(values: &mut [f64], errors: &[f64]) {
    let mut order = Vec::from_iter(0..values.len());
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let Some(&(mut lowest)) = order.first() else { return };
    for index in order {
        let is_close = values[index] - values[lowest] <= errors[index] + errors[lowest];
        if is_close && values[lowest] != 0.0 {
            values[index] = values[lowest];
        } else {
            lowest = index;
        }
    }
}
