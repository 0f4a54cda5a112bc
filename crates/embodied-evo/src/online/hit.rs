//! Horizontal information transfer (Bredeche and Fontbonne, 2022).

use rand::seq::{IndexedRandom, index};
use serde::{Deserialize, Serialize};

use super::algorithm::{OnlineAlgorithm, OnlineStep};
use crate::error::{EvolutionError, check};
use crate::inheritance::RunSize;
use crate::mutation::gaussian::perturb;
use crate::mutation::self_adaptive::RealGenome;

/// HIT: a robot copies genes from a neighbor that has a strictly higher score. Of several, it picks one at random.
/// [`OnlineSwarm`](crate::OnlineSwarm) has an example.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// A robot's score is its reward over this many steps. For as long after its start and after each adoption, it
    /// neither sends nor receives.
    pub window: u32,
    /// The fraction of its genes that a robot sends, chosen at random for each message.
    pub transfer_rate: f64,
    /// After an adoption, N(0, `sigma`) is added to every gene.
    pub sigma: f32,
    /// Genes are reflected into ± this.
    pub limit: f32,
}

impl Default for Hit {
    fn default() -> Self {
        Self { window: 400, transfer_rate: 0.8, sigma: 0.001, limit: 1.0 }
    }
}

/// The memory of [`Hit`]. A score is a difference of two totals, so a window without reward scores exactly 0.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RewardWindows {
    /// Each robot's sum of all rewards.
    totals: Vec<f64>,
    /// A ring buffer of the totals after each of the last `window` steps.
    past_totals: Vec<f64>,
    /// Scratch space for each robot's score; NaN while it is maturing.
    #[serde(skip)]
    scores: Vec<f64>,
}

impl OnlineAlgorithm<RealGenome> for Hit {
    type Memory = RewardWindows;

    fn begin(&self, _: usize) -> RewardWindows {
        RewardWindows::default()
    }

    fn update(
        &self,
        step: &mut OnlineStep<'_, RealGenome>,
        RewardWindows { totals, past_totals, scores }: &mut RewardWindows,
    ) {
        let (genomes, window) = (step.genomes(), u64::from(self.window.max(1)));
        let start = ((step.step_count() - 1) % window) as usize * genomes.len();
        totals.resize(genomes.len(), 0.0);
        past_totals.resize(past_totals.len().max(start + genomes.len()), 0.0);
        scores.clear();
        scores.extend(
            totals.iter_mut().zip(&mut past_totals[start..]).zip(step.rewards()).enumerate().map(
                |(robot, ((total, past_total), reward))| {
                    *total += reward;
                    let score = *total - std::mem::replace(past_total, *total);
                    if step.is_active(robot) & (step.age(robot) >= window) {
                        score
                    } else {
                        f64::NAN
                    }
                },
            ),
        );

        // No comparison with NaN holds, so a maturing robot takes no part.
        let best_score = scores
            .iter()
            .fold(f64::NEG_INFINITY, |best, &score| if score > best { score } else { best });
        let mut senders = Vec::new();
        for (receiver, &score) in
            scores.iter().enumerate().filter(|&(_, &score)| score < best_score)
        {
            step.list_senders(receiver, &mut senders);
            senders.retain(|&sender| scores[sender] > score);
            let Some(&sender) = senders.choose(step.rng()) else { continue };
            let mut genes = genomes[receiver].genes.to_vec();
            let gene_count = genes.len().min(genomes[sender].genes.len());
            let sent_count =
                ((self.transfer_rate * gene_count as f64).round() as usize).min(gene_count);
            for gene in index::sample(step.rng(), gene_count, sent_count) {
                genes[gene] = genomes[sender].genes[gene];
            }
            perturb(&mut genes, self.sigma, self.limit, step.rng());
            step.replace_genome(
                receiver,
                RealGenome { genes: genes.into(), sigma: self.sigma },
                sender,
            );
        }
    }

    fn check(&self) -> Result<(), EvolutionError> {
        check("window", self.window, 1.0, 1e6)?;
        check("transfer_rate", self.transfer_rate, 0.0, 1.0)?;
        check("sigma", self.sigma, 0.0, 1e6)?;
        check("limit", self.limit, 1e-9, 1e9)
    }

    fn estimate_memory(&self, size: &RunSize) -> f64 {
        // The buffer, and two encodings of it in a checkpoint.
        3.0 * size.robot_count * f64::from(self.window) * size_of::<f64>() as f64
    }
}
