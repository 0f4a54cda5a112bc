//! Correcting for many tests.

use crate::StatsError;
use crate::error::check;

/// Holm's step-down correction of a family of p-values, in the order given. Rejecting those at or
/// below α keeps the chance of any false rejection at most α.
///
/// ```
/// assert_eq!(swarm_stats::holm(&[0.04, 0.01, 0.03])?, [0.06, 0.03, 0.06]);
/// # Ok::<(), swarm_stats::StatsError>(())
/// ```
///
/// # Errors
/// If one is not from 0 to 1.
pub fn holm(p_values: &[f64]) -> Result<Vec<f64>, StatsError> {
    p_values.iter().try_for_each(|&p| check("a p-value", p, 0.0, 1.0))?;
    let mut order = Vec::from_iter(0..p_values.len());
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut corrected = vec![0.0; order.len()];
    let mut highest = 0.0f64;
    for (rank, &index) in order.iter().enumerate() {
        highest = highest.max(p_values[index] * (order.len() - rank) as f64).min(1.0);
        corrected[index] = highest;
    }
    Ok(corrected)
}
