//! Means and quantiles.

use crate::StatsError;
use crate::error::{check, check_sample};

/// The arithmetic mean; NaN of nothing. It has the signature that [`Bootstrap`](crate::Bootstrap) takes.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The quantile at each of these shares, interpolated linearly as NumPy does by default.
///
/// ```
/// assert_eq!(swarm_stats::quantiles(&[4.0, 1.0, 3.0, 2.0], [0.25, 0.5])?, [1.75, 2.5]);
/// # Ok::<(), swarm_stats::StatsError>(())
/// ```
///
/// # Errors
/// If there are no values, one is not finite, or a share is not from 0 to 1.
pub fn quantiles<const N: usize>(values: &[f64], shares: [f64; N]) -> Result<[f64; N], StatsError> {
    check_sample("the sample", values, f64::is_finite)?;
    shares.iter().try_for_each(|&share| check("a quantile's share", share, 0.0, 1.0))?;
    let mut values = values.to_vec();
    Ok(shares.map(|share| {
        let place = share * (values.len() - 1) as f64;
        let (_, &mut low, higher) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
        let high = higher.iter().copied().reduce(f64::min).unwrap_or(low);
        low + (high - low) * place.fract()
    }))
}
