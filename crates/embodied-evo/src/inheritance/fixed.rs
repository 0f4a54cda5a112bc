//! Genes that do not evolve.

use crate::{Brood, Cohort, Inheritance, Offspring, Streams};

/// Each robot keeps the genome that it started with.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fixed;

impl<G: Clone, R> Inheritance<G, R> for Fixed {
    /// The first genomes, since under a [`Pair`](crate::Pair) a silent robot has none to keep.
    type Memory = Vec<G>;

    fn begin(&self, genomes: &[&G]) -> Vec<G> {
        genomes.iter().copied().cloned().collect()
    }

    fn inherit(&self, _: &Cohort<'_, G, R>, first: &mut Vec<G>, _: &mut Streams) -> Brood<G> {
        Ok(first.iter().map(|genome| Some(Offspring::given(genome.clone()))).collect())
    }
}
