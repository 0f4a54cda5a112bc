//! mEDEA's inheritance.

use crate::ranking::Ranking;
use crate::{
    Brood, Cohort, EvolutionError, Inheritance, Member, Mutation, Offspring, Selection, Streams,
};

/// Each robot broadcasts its genome and fitness, selects among those that it heard from others, and
/// mutates its choice. One that heard nobody is silent for the next lifetime.
///
/// With [`Select::Uniform`](crate::Select::Uniform) and a limited radio range, this is classic
/// environment-driven mEDEA: genomes spread only by meeting other robots.
#[derive(Clone, Copy, Debug)]
pub struct GenomeBroadcast<S, M> {
    /// How a robot picks a parent.
    pub selection: S,
    /// How it varies the parent's genome.
    pub mutation: M,
}

impl<G, R, S: Selection, M: Mutation<G>> Inheritance<G, R> for GenomeBroadcast<S, M> {
    type Memory = ();

    fn begin(&self, _: &[&G]) {}

    fn inherit(&self, cohort: &Cohort<'_, G, R>, (): &mut (), streams: &mut Streams) -> Brood<G> {
        fn entry<'a, G, R>(member: &Member<'a, G, R>) -> (f64, crate::Birth, &'a G) {
            (member.fitness, member.birth, member.genome)
        }
        // When everyone hears everyone, one ranking serves all, each skipping itself.
        let shared = cohort.everyone_heard().then(|| Ranking::new(cohort.members().map(entry)));
        let breed = |(robot, stream): (usize, &mut _)| {
            let parent = match &shared {
                Some(all) => all.choose(
                    &self.selection,
                    cohort.member(robot).map(|own| (own.fitness, own.birth)),
                    stream,
                ),
                None => Ranking::new(
                    cohort
                        .reports_to(robot)
                        .map(|(member, fitness)| (fitness, member.birth, member.genome)),
                )
                .choose(&self.selection, None, stream),
            };
            Ok(parent?
                .map(|(birth, genome)| Offspring::of(birth, self.mutation.mutate(genome, stream))))
        };
        streams.robots.iter_mut().enumerate().map(breed).collect()
    }

    fn check(&self) -> Result<(), EvolutionError> {
        self.selection.check().and(self.mutation.check())
    }
}
