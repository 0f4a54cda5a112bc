//! Genes that are switches, set by what each has been seen to earn.

use super::averages::{Averages, Baseline, Sums};
use crate::error::{check, check_count};
use crate::{Brood, Cohort, EvolutionError, Inheritance, Offspring, Streams, perturb};

/// For a few genes that are on above 0 and off otherwise, such as sensors. Each robot keeps its first
/// genome, and for each lifetime decides which genes to negate.
///
/// It treats each gene as a two-armed bandit, and keeps the average fitness that it has heard of with
/// the gene on and with it off. Fitness is counted from the mean of the robot and those that it heard
/// in that generation, so one that hears nobody learns nothing.
///
/// Let z be the standard errors by which the negated gene earns more, or 0 if it does not. It negates the gene
/// if `trust` × z + N(0, 1) reaches `loyalty`. So the swarm never stops trying the negated gene, takes
/// it up as the evidence grows, and returns as the evidence fades.
///
/// Noise passes for some evidence, so a gene with no effect is negated about a fifth of the time. A
/// first gene of 0 stays off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SwitchBandit {
    /// The share of its weight that a lifetime keeps with each generation. Default 0.96.
    pub memory: f64,
    /// How much the evidence counts. Default 1.5.
    pub trust: f64,
    /// How strongly a robot keeps each gene on or off as it was in its first genome. Default 1.8, which with no evidence negates 3.6% of genes.
    pub loyalty: f64,
}

impl Default for SwitchBandit {
    fn default() -> Self {
        Self { memory: 0.96, trust: 1.5, loyalty: 1.8 }
    }
}

/// How much more `on` earns than `off`, in standard errors; 0 if that is unknown.
fn evidence(off: Sums, on: Sums) -> f64 {
    let both = off.weighed_with(1.0, on);
    let variance = both.squares / both.count - both.mean() * both.mean();
    let z = (on.mean() - off.mean()) / (variance * (1.0 / on.count + 1.0 / off.count)).sqrt();
    if z.is_finite() { z } else { 0.0 }
}

impl<G: Clone + AsRef<[f32]> + AsMut<[f32]>, R> Inheritance<G, R> for SwitchBandit {
    /// The first genomes, and the averages.
    type Memory = (Vec<G>, Averages);

    fn begin(&self, genomes: &[&G]) -> Self::Memory {
        (genomes.iter().copied().cloned().collect(), Averages::new(genomes.len()))
    }

    fn inherit(
        &self,
        cohort: &Cohort<'_, G, R>,
        (first, averages): &mut Self::Memory,
        streams: &mut Streams,
    ) -> Brood<G> {
        check_count("averages", averages.0.len(), cohort.robots())?;
        let arms_of = |robot| {
            let genes = cohort.member(robot).map_or(&[][..], |member| member.genome.as_ref());
            genes
                .iter()
                .enumerate()
                .map(|(place, &gene)| 2 * place + usize::from(gene > 0.0))
                .collect()
        };
        let arms = Vec::from_iter((0..cohort.robots()).map(arms_of));
        averages.learn(cohort, &arms, self.memory, Baseline::Peers);

        let mut brood = Vec::with_capacity(first.len());
        for ((first, own), stream) in first.iter().zip(&averages.0).zip(&mut streams.robots) {
            let sums = |arm: usize| own.get(arm).copied().unwrap_or_default();
            let mut genome = first.clone();
            let mut deviates = vec![0.0; first.as_ref().len()];
            perturb(&mut deviates, 1.0, 1e3, stream);
            for (place, (gene, deviate)) in genome.as_mut().iter_mut().zip(deviates).enumerate() {
                let z = (-evidence(sums(2 * place), sums(2 * place + 1))
                    * f64::from(gene.signum()))
                .max(0.0);
                if self.trust * z - f64::from(deviate) >= self.loyalty {
                    *gene = -*gene;
                }
            }
            brood.push(Some(Offspring::given(genome)));
        }
        Ok(brood)
    }

    fn check(&self) -> Result<(), EvolutionError> {
        check("memory", self.memory, 0.0, 1.0)?;
        check("trust", self.trust, 0.0, 1e3)?;
        check("loyalty", self.loyalty, 0.0, 1e3)
    }
}
