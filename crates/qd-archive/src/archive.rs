//! Elites, one to a cell.

use ndarray::{ArrayView1, ArrayViewD};
use rand::{Rng, RngExt};

use crate::tally::{LEAF, Tally};
use crate::{ArchiveError, Candidate, Cell, Elite, Grid, Insertion, Stats, Tessellation};

/// The cells that a merge compares before it takes any.
const MERGE_BLOCK: usize = 8 * LEAF;

/// The best solution found so far in each cell of a [`Tessellation`].
///
/// All that can be read from it, samples and statistics included, depends on what it holds and not on
/// how it came to hold it. Merging clones solutions, so store an `Arc` to share them instead.
///
/// ```
/// use qd_archive::{Archive, Candidate, Grid};
///
/// let mut ours: Archive<&str> = Archive::new(Grid::new([(10, 0.0..1.0)])?);
/// let mut theirs = ours.clone();
/// ours.insert(Candidate { solution: "slow", fitness: 1.0, descriptor: [0.31], stamp: 0 })?;
/// theirs.insert(Candidate { solution: "fast", fitness: 2.0, descriptor: [0.39], stamp: 1 })?;
/// ours.merge(&theirs)?;
/// assert_eq!(ours.retrieve(&[0.35])?.map(|elite| *elite.solution), Some("fast"));
/// # Ok::<(), qd_archive::ArchiveError>(())
/// ```
#[derive(Clone)]
pub struct Archive<S, T = Grid> {
    tessellation: T,
    /// By cell, as are the next three; NaN where it is empty.
    fitness: Vec<f64>,
    stamps: Vec<u64>,
    descriptors: Vec<f64>,
    solutions: Vec<Option<S>>,
    tally: Tally,
    best: Option<Cell>,
}

impl<S, T: Tessellation> Archive<S, T> {
    /// An empty archive. Name its solution type, as in `Archive::<Vec<f64>>::new(grid)`: inserting
    /// converts, and so does not tell the compiler.
    pub fn new(tessellation: T) -> Self {
        let cells = tessellation.cells();
        Self {
            fitness: vec![f64::NAN; cells],
            stamps: vec![0; cells],
            descriptors: vec![0.0; cells * tessellation.dimensions()],
            solutions: std::iter::repeat_with(|| None).take(cells).collect(),
            tally: Tally::new(cells),
            best: None,
            tessellation,
        }
    }

    /// How it divides descriptor space.
    pub fn tessellation(&self) -> &T {
        &self.tessellation
    }

    /// Keeps the candidate if its cell is empty or it beats the elite there.
    ///
    /// # Errors
    /// If the fitness or the descriptor is not finite, or the descriptor has the wrong length.
    pub fn insert(
        &mut self,
        candidate: Candidate<impl Into<S>, impl AsRef<[f64]>>,
    ) -> Result<Insertion, ArchiveError> {
        let cell = self.admit(candidate.fitness, candidate.descriptor.as_ref())?;
        Ok(self.offer(cell, candidate))
    }

    /// Inserts the candidates in order, and says what became of each at its turn.
    ///
    /// # Errors
    /// If [`insert`](Self::insert) would refuse any of them. Then none is inserted.
    pub fn insert_batch<U: Into<S>, D: AsRef<[f64]>>(
        &mut self,
        candidates: impl IntoIterator<Item = Candidate<U, D>>,
    ) -> Result<Vec<Insertion>, ArchiveError> {
        let candidates = candidates.into_iter();
        let mut admitted = Vec::with_capacity(candidates.size_hint().0);
        for (index, candidate) in candidates.enumerate() {
            let cell = self.admit(candidate.fitness, candidate.descriptor.as_ref());
            admitted.push((
                cell.map_err(|cause| ArchiveError::InBatch { index, cause: Box::new(cause) })?,
                candidate,
            ));
        }
        Ok(admitted.into_iter().map(|(cell, candidate)| self.offer(cell, candidate)).collect())
    }

    /// Takes each elite of `other` that beats its own, and returns how many it took.
    ///
    /// While stamps are unique, merging is commutative, associative and idempotent. It clones the
    /// solutions that it takes, which in a large archive is most of its time; a [`SharedSlice`](crate::SharedSlice),
    /// a handle or a reference is quick to clone.
    ///
    /// # Errors
    /// If the two have different tessellations.
    pub fn merge(&mut self, other: &Self) -> Result<usize, ArchiveError>
    where
        S: Clone,
    {
        if self.tessellation != other.tessellation {
            return Err(ArchiveError::DifferentTessellations);
        }
        let mut taken = 0;
        // Finding the winners first, without a branch, lets the cache misses of their solutions overlap.
        let mut winners = [Cell(0); MERGE_BLOCK];
        for first in (0..self.fitness.len()).step_by(MERGE_BLOCK) {
            let cells = first..self.fitness.len().min(first + MERGE_BLOCK);
            let ours = self.fitness[cells.clone()].iter().zip(&self.stamps[cells.clone()]);
            let theirs = other.fitness[cells.clone()].iter().zip(&other.stamps[cells.clone()]);
            // In a loop of their own, the comparisons become vector instructions.
            let mut wins = [false; MERGE_BLOCK];
            for (wins, (ours, theirs)) in wins.iter_mut().zip(ours.zip(theirs)) {
                *wins = !theirs.0.is_nan() & !holds((*ours.0, *ours.1), (*theirs.0, *theirs.1));
            }
            let leaves = (first..).step_by(LEAF).zip(wins.as_chunks::<LEAF>().0);
            let changed = leaves.filter(|(_, wins)| **wins != [false; LEAF]);
            let mut count = 0;
            for (first, wins) in changed.clone() {
                for (cell, &wins) in (first..).zip(wins) {
                    winners[count] = Cell(cell);
                    count += usize::from(wins);
                }
            }
            for elite in winners[..count].iter().filter_map(|&cell| other.get(cell)) {
                self.place(elite.cell, elite.with_solution(()));
                self.solutions[elite.cell.0].clone_from(&other.solutions[elite.cell.0]);
            }
            changed.for_each(|(first, _)| self.tally.update_leaf(&self.fitness, first));
            taken += count;
        }
        if taken > 0 {
            self.tally.update_branches();
        }
        Ok(taken)
    }

    /// Empties a cell, and returns the solution that it held. Removing the best elite takes a pass over all
    /// cells, to find the next best.
    pub fn remove(&mut self, cell: Cell) -> Option<S> {
        let solution = self.solutions.get_mut(cell.0)?.take()?;
        self.fitness[cell.0] = f64::NAN;
        self.tally.update(&self.fitness, cell.0);
        if self.best == Some(cell) {
            let better = |best: Cell, elite: Elite<'_, S>| {
                if self.holds_against(best, elite.fitness, elite.stamp) { best } else { elite.cell }
            };
            let first = self.elites().next().map(|elite| elite.cell);
            self.best = first.map(|first| self.elites().fold(first, better));
        }
        Some(solution)
    }

    /// Empties every cell.
    pub fn clear(&mut self) {
        self.solutions.fill_with(|| None);
        self.fitness.fill(f64::NAN);
        self.tally.clear();
        self.best = None;
    }

    /// The fitness of a cell's elite. It is quicker than [`get`](Self::get).
    #[inline]
    pub fn fitness_of(&self, cell: Cell) -> Option<f64> {
        self.fitness.get(cell.0).copied().filter(|fitness| !fitness.is_nan())
    }

    /// The elite of a cell.
    #[inline]
    pub fn get(&self, cell: Cell) -> Option<Elite<'_, S>> {
        let solution = self.solutions.get(cell.0)?.as_ref()?;
        let dimensions = self.tessellation.dimensions();
        let descriptor = &self.descriptors[cell.0 * dimensions..][..dimensions];
        Some(Elite {
            cell,
            solution,
            fitness: self.fitness[cell.0],
            descriptor,
            stamp: self.stamps[cell.0],
        })
    }

    /// The elite of the cell that a descriptor falls in.
    ///
    /// # Errors
    /// If the descriptor is not finite or has the wrong length.
    pub fn retrieve(&self, descriptor: &[f64]) -> Result<Option<Elite<'_, S>>, ArchiveError> {
        Ok(self.get(self.admit(0.0, descriptor)?))
    }

    /// The fittest elite; on a tie, the one with the lower stamp.
    pub fn best(&self) -> Option<Elite<'_, S>> {
        self.get(self.best?)
    }

    /// An elite, drawn uniformly.
    pub fn sample(&self, rng: &mut impl Rng) -> Option<Elite<'_, S>> {
        let rank = (!self.is_empty()).then(|| rng.random_range(0..self.len()))?;
        self.get(Cell(self.tally.find(&self.fitness, rank)?))
    }

    /// Every elite, in the order of the cells.
    pub fn elites(&self) -> impl Iterator<Item = Elite<'_, S>> {
        (0..self.solutions.len()).filter_map(|cell| self.get(Cell(cell)))
    }

    /// How many cells are filled.
    pub fn len(&self) -> usize {
        self.tally.total().count
    }

    /// Whether no cell is filled.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its statistics, in constant time.
    pub fn stats(&self) -> Stats {
        let total = self.tally.total();
        self.best().map_or_else(Stats::default, |best| Stats {
            elites: total.count,
            coverage: total.count as f64 / self.fitness.len() as f64,
            total_fitness: total.sum,
            mean_fitness: total.sum / total.count as f64,
            max_fitness: best.fitness,
        })
    }

    /// Each cell's fitness, NaN where it is empty, in the tessellation's [shape](Tessellation::shape).
    pub fn fitness(&self) -> ArrayViewD<'_, f64> {
        ArrayViewD::from_shape(self.tessellation.shape(), &self.fitness)
            .unwrap_or_else(|_| ArrayView1::from(&self.fitness).into_dyn())
    }

    /// The cell must have an elite.
    pub(crate) fn set_solution(&mut self, cell: Cell, solution: S) {
        self.solutions[cell.0] = Some(solution);
    }

    #[inline]
    fn admit(&self, fitness: f64, descriptor: &[f64]) -> Result<Cell, ArchiveError> {
        if !fitness.is_finite() {
            return Err(ArchiveError::BadFitness { fitness });
        }
        self.tessellation.checked_locate(descriptor)
    }

    /// Whether the cell has an elite that this fitness and stamp do not beat.
    #[inline]
    fn holds_against(&self, Cell(cell): Cell, fitness: f64, stamp: u64) -> bool {
        holds((self.fitness[cell], self.stamps[cell]), (fitness, stamp))
    }

    #[inline]
    fn offer(
        &mut self,
        cell: Cell,
        candidate: Candidate<impl Into<S>, impl AsRef<[f64]>>,
    ) -> Insertion {
        let old = self.fitness[cell.0];
        let new = candidate.fitness;
        if self.holds_against(cell, new, candidate.stamp) {
            return Insertion::Rejected { cell, shortfall: old - new };
        }
        let solution = self.place(cell, candidate);
        self.solutions[cell.0] = Some(solution.into());
        self.tally.update(&self.fitness, cell.0);
        if old.is_nan() {
            Insertion::New { cell }
        } else {
            Insertion::Improved { cell, gain: new - old }
        }
    }

    /// Leaves the tally, and storing the solution that it returns, to the caller.
    #[inline]
    fn place<U>(&mut self, cell: Cell, candidate: Candidate<U, impl AsRef<[f64]>>) -> U {
        let Candidate { solution, fitness, descriptor, stamp } = candidate;
        if self.best.is_none_or(|best| !self.holds_against(best, fitness, stamp)) {
            self.best = Some(cell);
        }
        let descriptor = descriptor.as_ref();
        self.descriptors[cell.0 * descriptor.len()..]
            .iter_mut()
            .zip(descriptor)
            .for_each(|(kept, value)| *kept = *value);
        (self.fitness[cell.0], self.stamps[cell.0]) = (fitness, stamp);
        solution
    }
}

/// Whether a fitness and stamp are not beaten by a rival's. An empty cell's NaN is beaten by any.
#[inline]
fn holds((fitness, stamp): (f64, u64), (rival, rival_stamp): (f64, u64)) -> bool {
    (fitness > rival) | ((fitness == rival) & (stamp <= rival_stamp))
}

impl<S: PartialEq, T: Tessellation> PartialEq for Archive<S, T> {
    fn eq(&self, other: &Self) -> bool {
        self.tessellation == other.tessellation && self.elites().eq(other.elites())
    }
}

impl<S: std::fmt::Debug, T: Tessellation> std::fmt::Debug for Archive<S, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.elites()).finish()
    }
}
