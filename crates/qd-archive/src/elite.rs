//! What goes into an archive, what comes out, and what happened.

use serde::{Deserialize, Serialize};

use crate::Cell;

/// A solution that has been evaluated, on its way into an archive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate<S, D> {
    /// The solution, or anything that converts into one, such as a slice for a `Vec` or an `Arc<[T]>`.
    /// It is converted only if it is kept.
    pub solution: S,
    /// Higher is better.
    pub fitness: f64,
    /// Where it lies in descriptor space: an array, a slice or a `Vec` of `f64`.
    pub descriptor: D,
    /// Breaks ties in fitness: the lower stamp wins. A count of evaluations will do. While no two
    /// candidates share a stamp, no order of inserting or merging changes the result.
    pub stamp: u64,
}

/// The solution that holds a cell.
#[derive(Debug, PartialEq)]
pub struct Elite<'a, S> {
    /// The cell that it holds.
    pub cell: Cell,
    /// The solution.
    pub solution: &'a S,
    /// Its fitness.
    pub fitness: f64,
    /// Its descriptor.
    pub descriptor: &'a [f64],
    /// Its [stamp](Candidate::stamp).
    pub stamp: u64,
}

impl<S> Clone for Elite<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Elite<'_, S> {}

impl<'a, S> Elite<'a, S> {
    /// As a candidate for another archive, with this in place of its solution.
    pub fn with_solution<U>(self, solution: U) -> Candidate<U, &'a [f64]> {
        Candidate {
            solution,
            fitness: self.fitness,
            descriptor: self.descriptor,
            stamp: self.stamp,
        }
    }
}

/// What became of a candidate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Insertion {
    /// It filled an empty cell.
    New {
        /// Its cell.
        cell: Cell,
    },
    /// It replaced an elite.
    Improved {
        /// Its cell.
        cell: Cell,
        /// How much fitter it is; 0 if it won on its stamp.
        gain: f64,
    },
    /// The elite of its cell stays.
    Rejected {
        /// Its cell.
        cell: Cell,
        /// How much fitter the elite is; 0 if it lost on its stamp.
        shortfall: f64,
    },
}

impl Insertion {
    /// The candidate's cell.
    pub fn cell(self) -> Cell {
        let (Self::New { cell } | Self::Improved { cell, .. } | Self::Rejected { cell, .. }) = self;
        cell
    }

    /// Whether the candidate became an elite.
    pub fn was_kept(self) -> bool {
        !matches!(self, Self::Rejected { .. })
    }
}

/// An archive in a few numbers. All are 0 for an empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    /// How many cells are filled.
    pub elites: usize,
    /// The share of the cells that are filled.
    pub coverage: f64,
    /// The sum of the elites' fitness.
    pub total_fitness: f64,
    /// Their mean fitness.
    pub mean_fitness: f64,
    /// The best one's fitness.
    pub max_fitness: f64,
}

impl Stats {
    /// The sum over the elites of fitness minus `offset`. Pass the lowest fitness that is possible, so
    /// that filling a cell never lowers the score.
    pub fn qd_score(&self, offset: f64) -> f64 {
        self.total_fitness - offset * self.elites as f64
    }
}
