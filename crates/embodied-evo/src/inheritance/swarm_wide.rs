//! One genome for the whole swarm.

use crate::{Brood, Cohort, EvolutionError, Inheritance, Mutation, Offspring, Streams};

/// All robots share one genome, which starts as robot 0's and is mutated once a generation, without
/// selection. This is the body of mEDEA-M and EDQD-M.
#[derive(Clone, Copy, Debug, Default)]
pub struct SwarmWide<M>(pub M);

impl<G: Clone, R, M: Mutation<G>> Inheritance<G, R> for SwarmWide<M> {
    type Memory = Option<G>;

    fn begin(&self, genomes: &[&G]) -> Option<G> {
        genomes.first().copied().cloned()
    }

    fn inherit(
        &self,
        cohort: &Cohort<'_, G, R>,
        shared: &mut Option<G>,
        streams: &mut Streams,
    ) -> Brood<G> {
        *shared = shared.as_ref().map(|genome| self.0.mutate(genome, &mut streams.swarm));
        Ok(vec![shared.clone().map(Offspring::given); cohort.robots()])
    }

    fn check(&self) -> Result<(), EvolutionError> {
        self.0.check()
    }
}
