//! Where a lifetime falls in the behavior map and in the morphology map.

use qd_archive::{ArchiveError, Grid, Tessellation};

use crate::Record;

/// Cells along each axis of the dissertation's maps.
pub const MAP_CELLS: usize = 10;

/// A map's cells: `cells` × `cells` over the unit square.
///
/// # Errors
/// If there are none, or too many.
pub fn map_grid(cells: usize) -> Result<Grid, ArchiveError> {
    Grid::new([(cells, 0.0..1.0), (cells, 0.0..1.0)])
}

/// The heaviest type moved (none 0, A 0.2, up to E 1), and the farthest that the robot got as a share
/// of the farthest that it could have.
pub fn behavior(record: &Record) -> [f64; 2] {
    let heaviest = record.heaviest_moved().map_or(0, |kind| kind.index() + 1);
    [heaviest as f64 / 5.0, exploration(record)[0]]
}

/// The second axis of [`behavior`] alone, which says nothing of resources.
pub fn exploration(record: &Record) -> [f64; 1] {
    [f64::from(record.farthest) / f64::from(record.farthest_possible)]
}

/// The share of the five sensor types that are on, and their mean range.
pub fn morphology(record: &Record) -> [f64; 2] {
    [record.body.active_share(), record.body.mean_range()]
}

/// How many cells of a [`map_grid`] each descriptor can reach: `[behavior, morphology]`.
///
/// The first axis of each takes only six values, and with no sensor on, the mean range is 0.
///
/// ```
/// assert_eq!(gathering_task::reachable_cells(10)?, [60, 51]);
/// # Ok::<(), qd_archive::ArchiveError>(())
/// ```
///
/// # Errors
/// As for [`map_grid`].
pub fn reachable_cells(cells: usize) -> Result<[usize; 2], ArchiveError> {
    Ok(reachable(cells)?.map(|map| map.into_iter().filter(|&is_reachable| is_reachable).count()))
}

/// For each cell of a [`map_grid`], whether each descriptor can reach it: `[behavior, morphology]`.
///
/// # Errors
/// As for [`map_grid`].
pub fn reachable(cells: usize) -> Result<[Vec<bool>; 2], ArchiveError> {
    let grid = map_grid(cells)?;
    let mut behaviors = vec![false; grid.cells()];
    let mut morphologies = behaviors.clone();
    for fifths in 0..=5 {
        let first = grid.locate(&[f64::from(fifths) / 5.0, 0.0]).0;
        behaviors[first..first + cells].fill(true);
        morphologies[first..first + if fifths == 0 { 1 } else { cells }].fill(true);
    }
    Ok([behaviors, morphologies])
}
