//! What a search refuses.

use qd_archive::ArchiveError;

/// Why a search could not be made, asked or told. It is unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum SearchError {
    #[error("{name} must be from {min:?} to {max:?}, but is {value:?}")]
    OutOfRange { name: &'static str, value: f64, min: f64, max: f64 },
    #[error("there are {found} {what}, but there must be {expected}")]
    WrongLength { what: &'static str, expected: usize, found: usize },
    #[error("the search was told of results, but has not been asked for solutions")]
    NotAsked,
    #[error("the search was told of {told} results, but was asked for {asked} solutions")]
    WrongBatchSize { asked: usize, told: usize },
    #[error("result {index}: {cause}")]
    BadResult { index: usize, cause: ArchiveError },
}

/// The greatest size of a setting. Sums of squares of such numbers are still finite.
pub(crate) const LARGE: f64 = 1e100;

pub(crate) fn check(name: &'static str, value: f64, min: f64, max: f64) -> Result<(), SearchError> {
    if (min..=max).contains(&value) {
        Ok(())
    } else {
        Err(SearchError::OutOfRange { name, value, min, max })
    }
}

pub(crate) fn check_length(
    what: &'static str,
    found: usize,
    expected: usize,
) -> Result<(), SearchError> {
    if found == expected { Ok(()) } else { Err(SearchError::WrongLength { what, expected, found }) }
}
