//! Emitters that vary the solutions that have been kept, and learn nothing.

use serde::{Deserialize, Serialize};

use crate::bounds::{Bounds, check_start};
use crate::emitter::{Emitter, Parents, Random};
use crate::error::{LARGE, SearchError, check};
use crate::noise::add_noise;

/// Adds Gaussian noise to a parent. This is MAP-Elites.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gaussian {
    /// The parent while no cell is filled.
    pub start: Vec<f64>,
    /// The noise's standard deviation.
    pub sigma: f64,
    /// Solutions at a time.
    pub batch: usize,
    /// Limits on solutions, if any.
    pub bounds: Option<Bounds>,
}

impl Gaussian {
    /// With no bounds.
    pub fn new(start: Vec<f64>, sigma: f64, batch: usize) -> Self {
        Self { start, sigma, batch, bounds: None }
    }

    /// With limits on solutions.
    #[must_use]
    pub fn within(self, bounds: Bounds) -> Self {
        Self { bounds: Some(bounds), ..self }
    }

    /// A parent for each solution. Drawing them all first lets their cache misses overlap.
    fn draw<'a>(&'a self, parents: &'a dyn Parents, random: &mut Random) -> Vec<&'a [f64]> {
        (0..self.batch).map(|_| parents.sample(random).unwrap_or(&self.start)).collect()
    }

    fn finish(&self, random: &mut Random, solutions: &mut [f64]) {
        add_noise(solutions, self.sigma, random);
        self.bounds.iter().for_each(|bounds| bounds.confine(solutions));
    }
}

impl Emitter for Gaussian {
    fn dimensions(&self) -> usize {
        self.start.len()
    }

    fn batch(&self) -> usize {
        self.batch
    }

    fn ask(&mut self, parents: &dyn Parents, random: &mut Random, solutions: &mut [f64]) {
        for (solution, parent) in
            solutions.chunks_exact_mut(self.start.len()).zip(self.draw(parents, random))
        {
            solution.iter_mut().zip(parent).for_each(|(value, parent)| *value = *parent);
        }
        self.finish(random, solutions);
    }

    fn check(&self) -> Result<(), SearchError> {
        check_start(&self.start, self.sigma, self.bounds.as_ref())
    }
}

/// Moves a parent along the line to another, and adds Gaussian noise. This is Iso+LineDD.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IsoLine {
    /// The noise, with the start, the batch and any bounds.
    pub iso: Gaussian,
    /// The standard deviation of the move, as a share of the way to the other parent.
    pub line_sigma: f64,
}

impl IsoLine {
    /// With no bounds.
    pub fn new(start: Vec<f64>, sigma: f64, line_sigma: f64, batch: usize) -> Self {
        Self { iso: Gaussian::new(start, sigma, batch), line_sigma }
    }

    /// With limits on solutions.
    #[must_use]
    pub fn within(self, bounds: Bounds) -> Self {
        Self { iso: self.iso.within(bounds), ..self }
    }
}

impl Emitter for IsoLine {
    fn dimensions(&self) -> usize {
        self.iso.dimensions()
    }

    fn batch(&self) -> usize {
        self.iso.batch
    }

    fn ask(&mut self, parents: &dyn Parents, random: &mut Random, solutions: &mut [f64]) {
        let pairs = self.iso.draw(parents, random).into_iter().zip(self.iso.draw(parents, random));
        let mut shares = vec![0.0; self.batch()];
        add_noise(&mut shares, self.line_sigma, random);
        let solutions_and_shares = solutions.chunks_exact_mut(self.dimensions()).zip(shares);
        for ((solution, share), (from, to)) in solutions_and_shares.zip(pairs) {
            for ((value, from), to) in solution.iter_mut().zip(from).zip(to) {
                *value = from + share * (to - from);
            }
        }
        self.iso.finish(random, solutions);
    }

    fn check(&self) -> Result<(), SearchError> {
        self.iso.check().and(check("line_sigma", self.line_sigma, 0.0, LARGE))
    }
}
