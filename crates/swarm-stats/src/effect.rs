//! How large a difference is.

use crate::StatsError;
use crate::pooled::Pooled;

/// Vargha and Delaney's A12: the chance that a value of `x` is above one of `y`, a tie counting half.
/// 0.5 is no difference.
///
/// ```
/// assert_eq!(swarm_stats::a12(&[2.0, 3.0], &[1.0, 2.0])?, 0.875);
/// # Ok::<(), swarm_stats::StatsError>(())
/// ```
///
/// # Errors
/// If a sample is empty or holds a NaN.
pub fn a12(x: &[f64], y: &[f64]) -> Result<f64, StatsError> {
    Ok(Pooled::checked(x, y)?.totals().0 as f64 / (2.0 * x.len() as f64 * y.len() as f64))
}
