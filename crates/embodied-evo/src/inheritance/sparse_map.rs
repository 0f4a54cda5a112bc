//! One robot's map of elites, which stores only its filled cells.

use std::sync::Arc;

use qd_archive::{ArchiveError, Candidate, Cell, Elite, Tessellation};

/// A robot's map. Its memory is proportional to its filled cells, and maps share their genomes.
///
/// Like a [`qd_archive::Archive`], it keeps the fitter elite of a cell, and on a tie the one with the lower
/// stamp. A stamp is a [`Birth`](crate::Birth).
#[derive(Debug)]
pub struct SparseMap<G> {
    /// Sorted by cell.
    entries: Vec<Entry<G>>,
}

/// An elite. What a merge compares is inline, and the rest is shared.
#[derive(Debug)]
pub(super) struct Entry<G> {
    cell: Cell,
    fitness: f64,
    stamp: u64,
    /// The genome and its descriptor.
    shared: Arc<(G, Vec<f64>)>,
}

impl<G> Entry<G> {
    pub fn new(
        tessellation: &impl Tessellation,
        Candidate { solution, fitness, descriptor, stamp }: Candidate<G, Vec<f64>>,
    ) -> Result<Self, ArchiveError> {
        if !fitness.is_finite() {
            return Err(ArchiveError::BadFitness { fitness });
        }
        let cell = tessellation.checked_locate(&descriptor)?;
        Ok(Self { cell, fitness, stamp, shared: Arc::new((solution, descriptor)) })
    }

    #[inline]
    fn replace_if_beaten(&mut self, rival: &Self) -> bool {
        let is_beaten = (rival.fitness > self.fitness)
            | ((rival.fitness == self.fitness) & (rival.stamp < self.stamp));
        if is_beaten {
            *self = rival.clone();
        }
        is_beaten
    }
}

impl<G> SparseMap<G> {
    /// How many cells are filled.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether no cell is filled.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Every elite, in the order of the cells.
    pub fn elites(&self) -> impl Iterator<Item = Elite<'_, G>> {
        self.entries.iter().map(|&Entry { cell, fitness, stamp, ref shared }| Elite {
            cell,
            solution: &shared.0,
            fitness,
            descriptor: &shared.1,
            stamp,
        })
    }

    pub(super) fn insert(&mut self, entry: &Entry<G>) {
        match self.entries.binary_search_by_key(&entry.cell, |existing| existing.cell) {
            Ok(index) => _ = self.entries[index].replace_if_beaten(entry),
            Err(index) => {
                self.entries.reserve_exact(1);
                self.entries.insert(index, entry.clone());
            }
        }
    }

    /// Takes each elite of `other` that fills a cell or beats its own. Returns whether it took any.
    pub(super) fn merge(&mut self, other: &Self) -> bool {
        let mut has_changed = false;
        let mut additions = Vec::new();
        let mut index = 0;
        for rival in &other.entries {
            while self.entries.get(index).is_some_and(|entry| entry.cell < rival.cell) {
                index += 1;
            }
            match self.entries.get_mut(index) {
                Some(entry) if entry.cell == rival.cell => {
                    has_changed |= entry.replace_if_beaten(rival);
                    index += 1;
                }
                _ => additions.push(rival.clone()),
            }
        }
        if additions.is_empty() {
            return has_changed;
        }
        self.entries.reserve_exact(additions.len());
        self.entries.append(&mut additions);
        // The stable sort merges two sorted runs in linear time.
        self.entries.sort_by_key(|entry| entry.cell);
        true
    }
}

impl<G> Default for SparseMap<G> {
    fn default() -> Self {
        Self { entries: Vec::new() }
    }
}

impl<G> Clone for SparseMap<G> {
    fn clone(&self) -> Self {
        Self { entries: self.entries.clone() }
    }
}

impl<G> Clone for Entry<G> {
    fn clone(&self) -> Self {
        Self { shared: self.shared.clone(), ..*self }
    }
}
