//! A part of a study.

use std::str::FromStr;

use crate::error::Error;

/// Part `I/N` of a study, counted from 1: every N-th run, from the I-th.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// The whole study.
    pub const ALL: Self = Self { index: 1, count: 1 };

    /// Whether it has the run at this place in [`Study::jobs`](crate::Study::jobs).
    pub fn has(self, job: usize) -> bool {
        job % self.count == self.index - 1
    }

    /// Whether the two have a run in common, in a study of this many.
    pub(crate) fn overlaps(self, other: Self, jobs: usize) -> bool {
        (self.index - 1..jobs).step_by(self.count).any(|job| other.has(job))
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parts = text.split_once('/').and_then(|(index, count)| {
            Some((index.trim().parse().ok()?, count.trim().parse().ok()?))
        });
        let parts = parts.filter(|&(index, count)| (1..=count).contains(&index));
        parts.map(|(index, count)| Self { index, count }).ok_or_else(|| Error::WrongValue {
            expected: "I/N, with I from 1 to N, such as 2/8".to_owned(),
            found: text.to_owned(),
        })
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
