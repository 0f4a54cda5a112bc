//! What any task's observer needs: a swarm-wide map, and a run's measure from its generations'.

use std::collections::BTreeSet;

use qd_archive::{Archive, Candidate};

use crate::{Cohort, EvolutionError, Member};

/// What a swarm-wide map shows after a generation has been put in it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MapMeasures {
    /// The cells filled so far.
    pub cells: usize,
    /// The cells that this generation's robots fall in.
    pub living_cells: usize,
    /// The sum of the elites' fitness.
    pub qd_score: f64,
    /// This generation's robots whose descriptor is beyond the map's bounds. They count for its edge.
    pub outside: usize,
}

impl<G: Clone, R> Cohort<'_, G, R> {
    /// Offers every robot that lived to a map, which keeps the best of each cell.
    ///
    /// # Errors
    /// If a descriptor has the wrong length or is not finite.
    pub fn insert_into<D: AsRef<[f64]>>(
        &self,
        map: &mut Archive<G>,
        describe: impl Fn(&R) -> D,
    ) -> Result<MapMeasures, EvolutionError> {
        let mut living = BTreeSet::new();
        let mut outside = 0;
        for &Member { birth, genome, fitness, record } in self.members() {
            let descriptor = describe(record);
            let mut values = map.tessellation().axes().zip(descriptor.as_ref());
            outside +=
                usize::from(values.any(|(axis, value)| !(axis.min..=axis.max).contains(value)));
            drop(values);
            let candidate =
                Candidate { solution: genome.clone(), fitness, descriptor, stamp: birth.stamp() };
            let insertion = map.insert(candidate).map_err(|cause| {
                EvolutionError::BadDescriptor { robot: birth.robot as usize, cause }
            })?;
            living.insert(insertion.cell());
        }
        let qd_score = map.stats().qd_score(0.0);
        Ok(MapMeasures { cells: map.len(), living_cells: living.len(), qd_score, outside })
    }
}

/// A way to sum up values: those of a run's generations, or of a swarm's robots.
///
/// ```
/// use embodied_evo::Aggregate;
///
/// assert_eq!(Aggregate::Max.of([-3.0, -2.0]), -2.0);
/// assert_eq!(Aggregate::MeanOfLastTenth.of((1..=20).map(f64::from)), 19.5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    /// The last value.
    Last,
    /// Their sum.
    Sum,
    /// Their mean.
    Mean,
    /// The greatest.
    Max,
    /// The mean of the last tenth of them, rounded up.
    MeanOfLastTenth,
}

impl Aggregate {
    /// It is 0 for no values.
    pub fn of(self, values: impl IntoIterator<Item = f64>) -> f64 {
        let values = Vec::from_iter(values);
        // Unlike `Iterator::sum`, this gives positive zero for an empty list.
        let sum = |values: &[f64]| values.iter().fold(0.0, |sum, value| sum + value);
        let mean = |values: &[f64]| sum(values) / values.len().max(1) as f64;
        match self {
            Self::Last => values.last().copied().unwrap_or_default(),
            Self::Sum => sum(&values),
            Self::Mean => mean(&values),
            Self::Max => values.into_iter().reduce(f64::max).unwrap_or_default(),
            Self::MeanOfLastTenth => mean(&values[values.len() - values.len().div_ceil(10)..]),
        }
    }
}
