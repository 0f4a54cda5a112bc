//! Measures of a map of elites. A map is each cell's fitness, with NaN for an empty cell.

use crate::StatsError;
use crate::error::{check, check_finite, check_lengths, check_sample};

fn filled(map: &[f64]) -> Result<impl Iterator<Item = f64>, StatsError> {
    check_sample("the map", map, |fitness| !fitness.is_infinite())?;
    Ok(map.iter().copied().filter(|fitness| !fitness.is_nan()))
}

/// The sum over the filled cells of fitness minus `offset`. A map is each cell's fitness, with NaN for
/// an empty cell. Pass the lowest possible fitness, so that filling a cell never lowers the score.
///
/// ```
/// assert_eq!(swarm_stats::qd_score(&[-3.0, f64::NAN, 1.0], -10.0)?, 18.0);
/// # Ok::<(), swarm_stats::StatsError>(())
/// ```
///
/// # Errors
/// If the map has no cells, or a fitness or the offset is infinite.
pub fn qd_score(map: &[f64], offset: f64) -> Result<f64, StatsError> {
    check_finite("the offset", offset)?;
    Ok(filled(map)?.fold(0.0, |sum, fitness| sum + (fitness - offset)))
}

/// The filled cells as a share of the `reachable` ones. Pass `map.len()` if all can be reached.
///
/// # Errors
/// If the map has no cells, a fitness is infinite, or more cells are filled than can be reached.
pub fn coverage(map: &[f64], reachable: usize) -> Result<f64, StatsError> {
    let count = filled(map)?.count() as f64;
    check("the number of reachable cells", reachable as f64, count.max(1.0), map.len() as f64)?;
    Ok(count / reachable as f64)
}

/// The highest fitness that any of these maps has in each cell: the yardstick for [`precision`] and
/// [`reliability`].
///
/// # Errors
/// If there are no maps, or they differ in length.
pub fn best_known(maps: &[impl AsRef<[f64]>]) -> Result<Vec<f64>, StatsError> {
    let mut best =
        maps.first().ok_or(StatsError::Empty { sample: "the list of maps" })?.as_ref().to_vec();
    for map in maps {
        check_lengths(best.len(), map.as_ref().len())?;
        best.iter_mut().zip(map.as_ref()).for_each(|(best, &fitness)| *best = best.max(fitness));
    }
    Ok(best)
}

/// How near the best known fitness a map comes in the cells that it fills: the mean of
/// (fitness − offset) / (best − offset), after Mouret and Clune (2015). A cell whose best is the offset
/// counts as 1, and an empty map gives 0.
///
/// ```
/// use swarm_stats::{precision, reliability};
///
/// let map = [1.0, f64::NAN, 3.0, f64::NAN];
/// let best = [2.0, 5.0, 3.0, f64::NAN];
/// assert_eq!((precision(&map, &best, 0.0)?, reliability(&map, &best, 0.0)?), (0.75, 0.5));
/// # Ok::<(), swarm_stats::StatsError>(())
/// ```
///
/// # Errors
/// If the two differ in length, or a fitness is below the offset or above the best known.
pub fn precision(map: &[f64], best: &[f64], offset: f64) -> Result<f64, StatsError> {
    Ok(total_share(map, best, offset)? / filled(map)?.count().max(1) as f64)
}

/// As [`precision`], but over every cell that has a best known fitness, an empty one counting as 0.
///
/// # Errors
/// As for [`precision`].
pub fn reliability(map: &[f64], best: &[f64], offset: f64) -> Result<f64, StatsError> {
    Ok(total_share(map, best, offset)? / filled(best)?.count().max(1) as f64)
}

fn total_share(map: &[f64], best: &[f64], offset: f64) -> Result<f64, StatsError> {
    check_lengths(map.len(), best.len())?;
    check_sample("the best known map", best, |fitness| !fitness.is_infinite())?;
    check_finite("the offset", offset)?;
    map.iter().zip(best).filter(|(fitness, _)| !fitness.is_nan()).try_fold(
        0.0,
        |sum, (&fitness, &best)| {
            check("a cell's fitness", fitness, offset, best)?;
            Ok(sum + if best == offset { 1.0 } else { (fitness - offset) / (best - offset) })
        },
    )
}
