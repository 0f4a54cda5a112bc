//! An algorithm of your own: each robot remembers the best genome that it has lived with or heard, but
//! trusts that memory less with every generation, so one lucky lifetime does not rule forever.

use embodied_evo::*;

struct FadingBest {
    decay: f64,
    mutation: SelfAdaptive,
}

impl<R> Inheritance<RealGenome, R> for FadingBest {
    /// For each robot: a fitness, and whose genome earned it.
    type Memory = Vec<Option<(f64, Birth, RealGenome)>>;

    fn begin(&self, genomes: &[&RealGenome]) -> Self::Memory {
        vec![None; genomes.len()]
    }

    fn inherit(
        &self,
        cohort: &Cohort<'_, RealGenome, R>,
        memory: &mut Self::Memory,
        streams: &mut Streams,
    ) -> Brood<RealGenome> {
        let mut brood = Vec::new();
        for (robot, (best, stream)) in memory.iter_mut().zip(&mut streams.robots).enumerate() {
            best.iter_mut().for_each(|(fitness, ..)| *fitness *= self.decay);
            for member in cohort.heard_by(robot).chain(cohort.member(robot)) {
                if best.as_ref().is_none_or(|(fitness, ..)| member.fitness > *fitness) {
                    *best = Some((member.fitness, member.birth, member.genome.clone()));
                }
            }
            brood.push(best.as_ref().map(|(_, birth, genome)| {
                Offspring::of(*birth, self.mutation.mutate(genome, stream))
            }));
        }
        Ok(brood)
    }
}

/// Something to try it on: fitness is the mean of the genes, moved to [0, 2].
struct Climb;

impl Task<RealGenome> for Climb {
    type Record = ();
    type Summary = ();
    type Error = std::convert::Infallible;

    fn live(&mut self, genomes: &[Option<RealGenome>]) -> Result<Lifetime<()>, Self::Error> {
        let score = |genome: &RealGenome| Outcome {
            fitness: 1.0 + f64::from(genome.genes.iter().sum::<f32>()) / 20.0,
            record: (),
        };
        Ok(Lifetime {
            outcomes: genomes.iter().map(|genome| genome.as_ref().map(score)).collect(),
            encounters: Encounters::Everyone,
            summary: (),
        })
    }
}

fn main() -> Result<(), EvolutionError> {
    let mutation = SelfAdaptive::default();
    let mut stream = Seed::new(1).stream();
    let mut best = 0.0;
    let first = (0..30).map(|_| mutation.random_genome(20, &mut stream)).collect();
    let mut evolution =
        Evolution::new(Climb, FadingBest { decay: 0.99, mutation }, first, Seed::new(2))?;
    evolution.run(200, |generation| {
        best = generation.cohort.members().map(|member| member.fitness).fold(0.0, f64::max)
    })?;
    println!("the best fitness after 200 generations is {best:.3}, of 2");
    assert!(best > 1.8);
    Ok(())
}
