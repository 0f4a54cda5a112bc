//! What can stop evolution.

use qd_archive::ArchiveError;

/// Why evolution could not start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum EvolutionError {
    #[error("{name} must be from {} to {}, but is {}", Number(*min), Number(*max), Number(*value))]
    OutOfRange { name: &'static str, value: f64, min: f64, max: f64 },
    #[error("there are {found} {what} for {robots} robots")]
    WrongCount { what: &'static str, found: usize, robots: usize },
    #[error("robot {robot} has fitness {fitness} in generation {generation}; it must be finite")]
    BadFitness { generation: u32, robot: usize, fitness: f64 },
    #[error("robot {robot}: {cause}")]
    BadDescriptor { robot: usize, cause: ArchiveError },
    #[error("robot {robot} met robot {other}, which does not exist")]
    NoSuchRobot { robot: usize, other: usize },
    #[error("the selection chose rank {rank} of a pool of {len}")]
    BadChoice { rank: usize, len: usize },
    #[error(
        "unknown selection {text:?}; the choices are best, proportionate, tournament-N and uniform"
    )]
    UnknownSelection { text: String },
    #[error("a map refused a genome or another map: {0}")]
    Map(#[from] ArchiveError),
    /// The task's own error, which `downcast_ref` recovers.
    #[error(transparent)]
    Task(Box<dyn std::error::Error + Send + Sync>),
}

/// A setting's value in an error, printed with no more digits than it was written with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number(pub f64);

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let short = self.0 as f32;
        if f64::from(short) == self.0 { short.fmt(f) } else { self.0.fmt(f) }
    }
}

pub(crate) fn check(
    name: &'static str,
    value: impl Into<f64>,
    min: f64,
    max: f64,
) -> Result<(), EvolutionError> {
    let value = value.into();
    if (min..=max).contains(&value) {
        Ok(())
    } else {
        Err(EvolutionError::OutOfRange { name, value, min, max })
    }
}

pub(crate) fn check_count(
    what: &'static str,
    found: usize,
    robots: usize,
) -> Result<(), EvolutionError> {
    if found == robots { Ok(()) } else { Err(EvolutionError::WrongCount { what, found, robots }) }
}
