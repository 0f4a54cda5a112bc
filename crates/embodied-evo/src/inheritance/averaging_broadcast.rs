//! Selection by fitness that is averaged over robots that behaved alike.

use qd_archive::{ArchiveError, Grid, Tessellation};

use super::averages::{Averages, Baseline};
use crate::error::{check, check_count};
use crate::{
    Brood, Cohort, EvolutionError, Inheritance, Member, Mutation, Offspring, Ranking, Select,
    Streams,
};

/// Each robot broadcasts its genome, fitness and descriptor. It picks a parent among those that it
/// heard and itself, with a chance in proportion to a score, and mutates it.
///
/// Where most of one lifetime's fitness is luck, what similar lifetimes earned says more. So for each
/// row of cells along each axis of a grid, a robot keeps the average fitness that it has heard of. A
/// genome's score is its own fitness plus the averages of its rows. A negative score counts as 0, so
/// shift fitness until it is never negative.
///
/// ```
/// use embodied_evo::{AveragingBroadcast, FewGenes, qd_archive::Grid};
///
/// // For a task whose record of a lifetime is the distance driven.
/// let rule = AveragingBroadcast::new(Grid::new([(10, 0.0..20.0)])?, |distance: &f64| [*distance], FewGenes::default());
/// assert_eq!(rule.memory, 0.96);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct AveragingBroadcast<D, M> {
    /// How each axis of the descriptor is divided.
    pub grid: Grid,
    /// A robot's descriptor, from its record of a lifetime.
    pub descriptor: D,
    /// How a robot varies the parent's genome.
    pub mutation: M,
    /// The share of its weight that a lifetime keeps with each generation.
    pub memory: f64,
}

impl<D, M> AveragingBroadcast<D, M> {
    /// With a memory of 0.96.
    pub fn new(grid: Grid, descriptor: D, mutation: M) -> Self {
        Self { grid, descriptor, mutation, memory: 0.96 }
    }

    /// The number of its row along each axis, counted through all the axes.
    fn rows(&self, descriptor: &[f64]) -> Result<Vec<usize>, ArchiveError> {
        let mut rows = self.grid.coordinates(self.grid.checked_locate(descriptor)?);
        let mut first = 0;
        for (row, axis) in rows.iter_mut().zip(self.grid.axes()) {
            (*row, first) = (first + *row, first + axis.cells);
        }
        Ok(rows)
    }
}

impl<G, R, D: Fn(&R) -> A, A: AsRef<[f64]>, M: Mutation<G>> Inheritance<G, R>
    for AveragingBroadcast<D, M>
{
    type Memory = Averages;

    fn begin(&self, genomes: &[&G]) -> Averages {
        Averages::new(genomes.len())
    }

    fn inherit(
        &self,
        cohort: &Cohort<'_, G, R>,
        averages: &mut Averages,
        streams: &mut Streams,
    ) -> Brood<G> {
        check_count("averages", averages.0.len(), cohort.robots())?;
        let mut rows = vec![Vec::new(); cohort.robots()];
        for member in cohort.members() {
            let robot = member.birth.robot as usize;
            rows[robot] = self
                .rows((self.descriptor)(member.record).as_ref())
                .map_err(|cause| EvolutionError::BadDescriptor { robot, cause })?;
        }
        averages.learn(cohort, &rows, self.memory, Baseline::Zero);

        let mut ranking = Ranking::new([]);
        let mut brood = Vec::with_capacity(cohort.robots());
        for (robot, (own, stream)) in averages.0.iter().zip(&mut streams.robots).enumerate() {
            // Robots that know of the same genomes share one ranking of them.
            if robot == 0 || !cohort.everyone_heard() || *own != averages.0[robot - 1] {
                ranking = Ranking::new(cohort.known_to(robot).map(
                    |&Member { birth, genome, fitness, .. }| {
                        let means = rows[birth.robot as usize].iter().map(|&row| own[row].mean());
                        (fitness + means.sum::<f64>(), birth, genome)
                    },
                ));
            }
            let parent = ranking.choose(&Select::Proportionate, None, stream)?;
            brood.push(
                parent.map(|(birth, genome)| {
                    Offspring::of(birth, self.mutation.mutate(genome, stream))
                }),
            );
        }
        Ok(brood)
    }

    fn check(&self) -> Result<(), EvolutionError> {
        check("memory", self.memory, 0.0, 1.0).and(self.mutation.check())
    }
}
