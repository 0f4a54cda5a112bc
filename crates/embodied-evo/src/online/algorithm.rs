//! The interface of online algorithms.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::cohort::Birth;
use crate::error::EvolutionError;
use crate::inheritance::RunSize;
use crate::seed::Stream;
use crate::task::Encounters;

/// An algorithm that can replace genomes `G` after every step, given the robots' rewards and who is in radio range.
///
/// The value holds only settings. What changes goes in [`Memory`](Self::Memory), which an
/// [`OnlineSwarm`](crate::OnlineSwarm) keeps and stores.
pub trait OnlineAlgorithm<G> {
    /// What it keeps between steps; `()` for nothing.
    type Memory;

    /// The memory of a new swarm.
    fn begin(&self, robot_count: usize) -> Self::Memory;

    /// Reads one step, and calls [`replace_genome`](OnlineStep::replace_genome) for each robot that changes.
    fn update(&self, step: &mut OnlineStep<'_, G>, memory: &mut Self::Memory);

    /// Checks its settings, before the first step.
    ///
    /// # Errors
    /// If one is out of range.
    fn check(&self) -> Result<(), EvolutionError> {
        Ok(())
    }

    /// About the most bytes that its memory takes in such a run.
    fn estimate_memory(&self, _size: &RunSize) -> f64 {
        0.0
    }
}

/// What a task reports of one step. Each slice has an element for each robot.
#[derive(Clone, Copy, Debug)]
pub struct StepReport<'a> {
    /// The rewards for this step.
    pub rewards: &'a [f64],
    /// An inactive or broken robot neither sends nor receives.
    pub is_active: &'a [bool],
    /// Who is in radio range of whom now. A list names a robot once.
    pub encounters: &'a Encounters,
}

/// The identity of one genome of an online run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GenomeIdentity {
    /// Unique in the run. The first genomes have their robots' indices, and later ones are numbered in order.
    pub id: u64,
    /// The `id` of the genome that it was copied from, and the generation and the robot in which that happened.
    pub parent: Option<(u64, Birth)>,
    /// The number of steps of the run before its first.
    pub first_step: u64,
}

/// A robot's new genome, with the robot that it was copied from.
#[derive(Clone, Debug)]
pub(crate) struct Replacement<G> {
    pub robot: usize,
    pub genome: G,
    pub donor: usize,
}

/// A swarm after one step, as an [`OnlineAlgorithm`] sees it. Replacements take effect together, after the update.
#[derive(Debug)]
pub struct OnlineStep<'a, G> {
    pub(crate) step_count: u64,
    pub(crate) report: StepReport<'a>,
    pub(crate) genomes: &'a [G],
    pub(crate) identities: &'a [GenomeIdentity],
    pub(crate) message_loss: f64,
    pub(crate) rng: &'a mut Stream,
    pub(crate) replacements: Vec<Replacement<G>>,
}

impl<'a, G> OnlineStep<'a, G> {
    /// The number of steps of the run so far, this one included.
    #[inline]
    pub fn step_count(&self) -> u64 {
        self.step_count
    }

    /// Each robot's genome during this step.
    #[inline]
    pub fn genomes(&self) -> &'a [G] {
        self.genomes
    }

    /// Each robot's reward for this step.
    #[inline]
    pub fn rewards(&self) -> &'a [f64] {
        self.report.rewards
    }

    /// Whether the robot exists and works.
    #[inline]
    pub fn is_active(&self, robot: usize) -> bool {
        self.report.is_active.get(robot) == Some(&true)
    }

    /// The number of steps that a robot has taken with its genome, this one included.
    #[inline]
    pub fn age(&self, robot: usize) -> u64 {
        self.identities
            .get(robot)
            .map_or(0, |identity| self.step_count.saturating_sub(identity.first_step))
    }

    /// Sets `senders` to the other active robots whose messages reach `receiver` at this step. Each call draws new losses.
    #[inline]
    pub fn list_senders(&mut self, receiver: usize, senders: &mut Vec<usize>) {
        senders.clear();
        match self.report.encounters {
            _ if !self.is_active(receiver) => {}
            Encounters::Everyone => senders.extend(0..self.genomes.len()),
            Encounters::Lists(lists) => {
                let list = lists.get(receiver).map_or(&[][..], Vec::as_slice);
                senders.extend(list.iter().map(|&sender| sender as usize));
            }
            Encounters::Reports(lists) => {
                let list = lists.get(receiver).map_or(&[][..], Vec::as_slice);
                senders.extend(list.iter().map(|&(sender, _)| sender as usize));
            }
        }
        senders.retain(|&sender| {
            sender != receiver
                && self.is_active(sender)
                && (self.message_loss == 0.0 || self.rng.random::<f64>() >= self.message_loss)
        });
    }

    /// The source of all random choices.
    #[inline]
    pub fn rng(&mut self) -> &mut Stream {
        self.rng
    }

    /// Gives `robot` a new genome from the next step on. `donor` is the robot whose genome it came from, which may be itself.
    pub fn replace_genome(&mut self, robot: usize, genome: G, donor: usize) {
        self.replacements.push(Replacement { robot, genome, donor });
    }
}
