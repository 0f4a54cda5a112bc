//! What a search keeps of the solutions that it is told of.

use qd_archive::{Archive, ArchiveError, Candidate, Cell, Tessellation};
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::emitter::{Parents, Random, Verdict};
use crate::error::{LARGE, SearchError, check, check_length};
use crate::sampling::Samples;

/// Which solutions count as progress, and which become parents.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Keeping {
    /// The best of each cell. A solution makes progress if it beats that.
    Best,
    /// As `Best`, but a solution makes progress if it beats its cell's threshold, which then moves toward it.
    /// This is CMA-MAE's rule. A low rate makes emitters optimize longer before they move on.
    Annealed {
        /// The share of the way that the threshold moves, from 0 to 1. The paper's is 0.01, for 10,000 cells.
        learning_rate: f64,
        /// Every threshold at the start. Use the lowest fitness that is of any interest.
        least_threshold: f64,
    },
    /// For noisy evaluations: archive sampling. Each batch ends with the elites that have had the fewest
    /// evaluations. A solution's fitness and descriptor are its means so far, so a lucky one falls back, and one in
    /// the wrong cell moves.
    Sampled {
        /// The most elites that a batch evaluates again. As many as the emitters propose is a good start.
        repeats: usize,
        /// The most solutions in a cell. The next best takes over when an elite falls back or moves. Try 8.
        depth: usize,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(
    serialize = "T: Tessellation + Serialize",
    deserialize = "T: Tessellation + Deserialize<'de>"
))]
pub(crate) struct Store<T: Tessellation> {
    keeping: Keeping,
    pub archive: Archive<Vec<f64>, T>,
    /// The cells that have an elite.
    filled: Vec<Cell>,
    /// By cell, under the rule that has them.
    thresholds: Vec<f64>,
    pub samples: Samples,
}

impl<T: Tessellation> Store<T> {
    pub fn new(tessellation: T, keeping: Keeping) -> Self {
        let cells = tessellation.cells();
        let archive = Archive::new(tessellation);
        let mut store = Self {
            keeping,
            archive,
            filled: Vec::new(),
            thresholds: Vec::new(),
            samples: Samples::default(),
        };
        match keeping {
            Keeping::Best => {}
            Keeping::Annealed { least_threshold, .. } => {
                store.thresholds = vec![least_threshold; cells]
            }
            Keeping::Sampled { .. } => store.samples = Samples::new(cells),
        }
        store
    }

    pub fn check(&self) -> Result<(), SearchError> {
        let cells = self.archive.tessellation().cells();
        match self.keeping {
            Keeping::Best => Ok(()),
            Keeping::Annealed { learning_rate, least_threshold } => {
                check("learning_rate", learning_rate, 0.0, 1.0)?;
                check("least_threshold", least_threshold, -LARGE, LARGE)?;
                check_length("thresholds", self.thresholds.len(), cells)
            }
            Keeping::Sampled { repeats, depth } => {
                check("repeats", repeats as f64, 1.0, LARGE)?;
                check("depth", depth as f64, 1.0, 10_000.0)?;
                self.samples.check(cells)
            }
        }
    }

    /// The most elites that one batch evaluates again.
    pub fn most_repeats(&self) -> usize {
        match self.keeping {
            Keeping::Sampled { repeats, .. } => repeats.min(self.archive.tessellation().cells()),
            _ => 0,
        }
    }

    /// The most solutions that it can hold, counting each copy.
    pub fn max_kept_count(&self) -> f64 {
        let depth = if let Keeping::Sampled { depth, .. } = self.keeping { depth } else { 0 };
        self.archive.tessellation().cells() as f64 * (1.0 + depth as f64)
    }

    pub fn judge(&self, cell: Cell, fitness: f64) -> Verdict {
        let elite = self.archive.fitness_of(cell);
        let threshold = self.thresholds.get(cell.0).copied();
        Verdict {
            fitness,
            gain: fitness - threshold.or(elite).unwrap_or_default(),
            is_new: elite.is_none() && threshold.is_none_or(|threshold| fitness > threshold),
        }
    }

    /// The candidate is of this cell.
    pub fn keep(
        &mut self,
        cell: Cell,
        candidate: Candidate<&[f64], &[f64]>,
    ) -> Result<(), ArchiveError> {
        let elite = self.archive.fitness_of(cell);
        if elite.is_none() {
            self.filled.push(cell);
        }
        match self.keeping {
            Keeping::Best => {}
            Keeping::Annealed { learning_rate, .. } => {
                let threshold = &mut self.thresholds[cell.0];
                *threshold += learning_rate * (candidate.fitness - *threshold).max(0.0);
            }
            Keeping::Sampled { depth, .. } => {
                return self.samples.add(cell, candidate, depth, &mut self.archive);
            }
        }
        if elite.is_none_or(|elite| candidate.fitness > elite) {
            self.archive.insert(candidate)?;
        }
        Ok(())
    }

    /// Takes the results of the elites that were evaluated again. This comes before the batch's other solutions.
    pub fn keep_repeats(
        &mut self,
        results: &[(f64, impl AsRef<[f64]>)],
    ) -> Result<(), ArchiveError> {
        match self.keeping {
            Keeping::Sampled { depth, .. } => self.samples.learn(results, depth, &mut self.archive),
            _ => Ok(()),
        }
    }

    pub fn end_batch(&mut self) {
        if let Keeping::Sampled { repeats, .. } = self.keeping {
            // Elites that moved may have left their cells empty.
            self.filled = self.archive.elites().map(|elite| elite.cell).collect();
            self.samples.choose(&self.filled, repeats);
        }
    }
}

impl<T: Tessellation> Parents for Store<T> {
    fn sample(&self, random: &mut Random) -> Option<&[f64]> {
        self.archive.get(*self.filled.choose(random)?).map(|elite| &elite.solution[..])
    }
}
