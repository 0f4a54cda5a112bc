//! What an archive refuses.

/// Why a tessellation could not be made, or an archive refused a candidate or a merge. The archive is
/// unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum ArchiveError {
    #[error("the fitness is {fitness}; it must be finite")]
    BadFitness { fitness: f64 },
    #[error("the descriptor is {value} on axis {axis}; it must be finite")]
    BadDescriptor { axis: usize, value: f64 },
    #[error("the descriptor has {found} values, but the archive has {expected} axes")]
    WrongDimensions { expected: usize, found: usize },
    #[error("candidate {index} of the batch: {cause}")]
    InBatch { index: usize, cause: Box<ArchiveError> },
    #[error("the archives divide descriptor space differently, so they cannot be merged")]
    DifferentTessellations,
    #[error("a grid was stored and a Voronoi tessellation asked for, or the other way around")]
    StoredAsOtherKind,
    #[error("axis {axis} runs from {min} to {max}; it needs finite bounds, the lower first")]
    BadBounds { axis: usize, min: f64, max: f64 },
    #[error("there must be from 1 to {limit} {what}")]
    BadCount { what: &'static str, limit: usize },
    #[error("the tessellation gave cell {cell}, but has only {cells}")]
    CellOutOfRange { cell: usize, cells: usize },
}

pub(crate) fn check_count(
    what: &'static str,
    count: usize,
    limit: usize,
) -> Result<(), ArchiveError> {
    if (1..=limit).contains(&count) { Ok(()) } else { Err(ArchiveError::BadCount { what, limit }) }
}

pub(crate) fn check_bounds(axis: usize, min: f64, max: f64) -> Result<(), ArchiveError> {
    if (max - min).is_normal() && min < max {
        Ok(())
    } else {
        Err(ArchiveError::BadBounds { axis, min, max })
    }
}

#[inline]
pub(crate) fn check_descriptor(descriptor: &[f64], expected: usize) -> Result<(), ArchiveError> {
    if descriptor.len() != expected {
        return Err(ArchiveError::WrongDimensions { expected, found: descriptor.len() });
    }
    let bad = descriptor.iter().position(|value| !value.is_finite());
    bad.map_or(Ok(()), |axis| Err(ArchiveError::BadDescriptor { axis, value: descriptor[axis] }))
}
