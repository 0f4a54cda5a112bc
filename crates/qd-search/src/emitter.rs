//! What proposes solutions.

use crate::error::SearchError;

/// The random generator of a search. Its output is the same on every machine.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// The solutions that a search has kept.
pub trait Parents {
    /// One from a filled cell, drawn uniformly; `None` while all are empty.
    fn sample(&self, random: &mut Random) -> Option<&[f64]>;
}

/// How a solution did, against what its cell held before its batch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Its fitness.
    pub fitness: f64,
    /// Its fitness, less what it had to beat. In an empty cell with no threshold, its fitness.
    pub gain: f64,
    /// Whether its cell was empty, and it beat any threshold there.
    pub is_new: bool,
}

impl Verdict {
    /// Whether it filled a cell, or beat what it had to.
    pub fn is_progress(&self) -> bool {
        self.is_new || self.gain > 0.0
    }
}

/// Proposes a batch of solutions at a time, and may learn from how they did.
///
/// ```
/// use qd_search::{Emitter, Grid, Keeping, Parents, Random, Search, rand::RngExt};
///
/// /// Draws every solution anew.
/// struct Uniform;
///
/// impl Emitter for Uniform {
///     fn dimensions(&self) -> usize { 2 }
///     fn batch(&self) -> usize { 500 }
///     fn ask(&mut self, _: &dyn Parents, random: &mut Random, solutions: &mut [f64]) {
///         solutions.fill_with(|| random.random());
///     }
/// }
///
/// let mut search = Search::new(Grid::new([(10, 0.0..1.0)])?, vec![Uniform], Keeping::Best, 1)?;
/// search.step(|x| (x[0], [x[1]]))?;
/// assert_eq!(search.archive().len(), 10);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Emitter {
    /// How many numbers a solution has.
    fn dimensions(&self) -> usize;

    /// How many solutions it proposes at a time.
    fn batch(&self) -> usize;

    /// Fills `solutions` with its batch, one after another. A search calls it only once it has passed its
    /// [`check`](Self::check).
    fn ask(&mut self, parents: &dyn Parents, random: &mut Random, solutions: &mut [f64]);

    /// Learns how each solution of its last batch did. The parents now include those that were kept.
    fn tell(&mut self, _verdicts: &[Verdict], _parents: &dyn Parents, _random: &mut Random) {}

    /// About how many bytes its state takes, if that is more than a few solutions'.
    fn estimate_memory(&self) -> f64 {
        0.0
    }

    /// Checks its settings and its state.
    ///
    /// # Errors
    /// If one is out of range.
    fn check(&self) -> Result<(), SearchError> {
        Ok(())
    }
}

/// So that one search can have emitters of several types.
impl<E: Emitter + ?Sized> Emitter for Box<E> {
    fn dimensions(&self) -> usize {
        (**self).dimensions()
    }

    fn batch(&self) -> usize {
        (**self).batch()
    }

    fn ask(&mut self, parents: &dyn Parents, random: &mut Random, solutions: &mut [f64]) {
        (**self).ask(parents, random, solutions);
    }

    fn tell(&mut self, verdicts: &[Verdict], parents: &dyn Parents, random: &mut Random) {
        (**self).tell(verdicts, parents, random);
    }

    fn estimate_memory(&self) -> f64 {
        (**self).estimate_memory()
    }

    fn check(&self) -> Result<(), SearchError> {
        (**self).check()
    }
}
