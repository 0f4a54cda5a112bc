//! What the statistics refuse.

/// Why a statistic could not be computed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum StatsError {
    #[error("{sample} is empty")]
    Empty { sample: &'static str },
    #[error("value {index} of {sample} is {value}")]
    BadValue { sample: &'static str, index: usize, value: f64 },
    #[error("the two must have one length, but have {first} and {second} values")]
    LengthsDiffer { first: usize, second: usize },
    #[error("{name} must be from {min} to {max}, but is {value}")]
    OutOfRange { name: &'static str, value: f64, min: f64, max: f64 },
    #[error("{name} must be finite, but is {value}")]
    NotFinite { name: &'static str, value: f64 },
    #[error("{values} values are too many for the exact method; use the asymptotic one")]
    TooLargeForExact { values: usize },
}

/// Checks that there are values, and that each is allowed.
pub(crate) fn check_sample(
    sample: &'static str,
    values: &[f64],
    allowed: impl Fn(f64) -> bool,
) -> Result<(), StatsError> {
    if values.is_empty() {
        return Err(StatsError::Empty { sample });
    }
    let bad = values.iter().position(|&value| !allowed(value));
    bad.map_or(Ok(()), |index| Err(StatsError::BadValue { sample, index, value: values[index] }))
}

pub(crate) fn check_lengths(first: usize, second: usize) -> Result<(), StatsError> {
    if first == second { Ok(()) } else { Err(StatsError::LengthsDiffer { first, second }) }
}

pub(crate) fn check_finite(name: &'static str, value: f64) -> Result<(), StatsError> {
    if value.is_finite() { Ok(()) } else { Err(StatsError::NotFinite { name, value }) }
}

pub(crate) fn check(name: &'static str, value: f64, min: f64, max: f64) -> Result<(), StatsError> {
    if (min..=max).contains(&value) {
        Ok(())
    } else {
        Err(StatsError::OutOfRange { name, value, min, max })
    }
}
