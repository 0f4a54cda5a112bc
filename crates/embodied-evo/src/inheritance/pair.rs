//! Brains and bodies that are inherited separately.

use serde::{Deserialize, Serialize};

use crate::{
    Brood, Cohort, EvolutionError, EvolvedMap, Inheritance, Offspring, Parents, RunSize, Streams,
};

/// The genes of a brain and of a body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Genotype<B, M> {
    /// The controller's genes.
    pub brain: B,
    /// The morphology's genes.
    pub body: M,
}

/// One inheritance for brains and one for bodies. Both see the same broadcasts, and a robot that lacks
/// either half is silent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pair<B, M> {
    /// How brains are inherited.
    pub brain: B,
    /// How bodies are inherited.
    pub body: M,
}

impl<B, M, R, I: Inheritance<B, R>, J: Inheritance<M, R>> Inheritance<Genotype<B, M>, R>
    for Pair<I, J>
{
    type Memory = (I::Memory, J::Memory);

    fn begin(&self, genomes: &[&Genotype<B, M>]) -> Self::Memory {
        let (brains, bodies): (Vec<_>, Vec<_>) =
            genomes.iter().map(|genotype| (&genotype.brain, &genotype.body)).unzip();
        (self.brain.begin(&brains), self.body.begin(&bodies))
    }

    fn inherit(
        &self,
        cohort: &Cohort<'_, Genotype<B, M>, R>,
        memory: &mut Self::Memory,
        streams: &mut Streams,
    ) -> Brood<Genotype<B, M>> {
        let brains = self.brain.inherit(
            &cohort.project(|genotype| &genotype.brain),
            &mut memory.0,
            streams,
        )?;
        let bodies = self.body.inherit(
            &cohort.project(|genotype| &genotype.body),
            &mut memory.1,
            streams,
        )?;
        let join = |(brain, body): (Offspring<B>, Offspring<M>)| Offspring {
            parents: Parents(brain.parents.0, body.parents.0),
            genome: Genotype { brain: brain.genome, body: body.genome },
        };
        Ok(brains.into_iter().zip(bodies).map(|(brain, body)| brain.zip(body).map(join)).collect())
    }

    fn check(&self) -> Result<(), EvolutionError> {
        self.brain.check().and(self.body.check())
    }

    fn estimate_memory(&self, size: &RunSize) -> f64 {
        // A body's genes are few beside a brain's.
        let body_size = RunSize { genome_bytes: size_of::<M>() as f64, ..*size };
        self.brain.estimate_memory(size) + self.body.estimate_memory(&body_size)
    }

    fn maps(&self) -> Vec<EvolvedMap<'_, R>> {
        self.brain.maps().into_iter().chain(self.body.maps()).collect()
    }
}
