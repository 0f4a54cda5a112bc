//! Solutions that are vectors of numbers, stored in blocks.

use std::ops::{Deref, Range};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Archive, ArchiveError, Candidate, Insertion, Tessellation};

/// The most solutions in a block, and the most bytes in one that has several.
const BLOCK: usize = 16;
const BLOCK_BYTES: usize = 16 << 10;

/// A slice in a block that a few solutions share. Large archives of them merge about twice as fast
/// as those of `Arc<[T]>`, since they seldom touch or free a solution's memory.
///
/// [`Archive::insert_slices`] makes the blocks. A block has up to 16 solutions of one batch, within 16 KB, and is
/// freed with the last of them, so at worst an archive keeps the memory of 16 solutions for each elite.
///
/// ```
/// use qd_archive::{Archive, Candidate, Grid, SharedSlice};
///
/// let mut archive: Archive<SharedSlice<f64>> = Archive::new(Grid::new([(10, 0.0..1.0)])?);
/// let batch = [0.1, 0.2, 0.3, 0.7, 0.8, 0.9];
/// archive.insert_slices((0..).zip(batch.chunks(3)).map(|(stamp, solution)| {
///     Candidate { solution, fitness: solution[2], descriptor: [solution[0]], stamp }
/// }))?;
/// assert_eq!(archive.best().unwrap().solution[..], [0.7, 0.8, 0.9]);
/// # Ok::<(), qd_archive::ArchiveError>(())
/// ```
pub struct SharedSlice<T> {
    /// `None` only while it is [`Pending`].
    block: Option<Arc<Vec<T>>>,
    place: Range<usize>,
}

/// Stands in for a solution until it is known which of a batch are kept.
struct Pending;

impl<E: Clone, T: Tessellation> Archive<SharedSlice<E>, T> {
    /// As [`insert_batch`](Self::insert_batch), but copies the solutions that it keeps into shared blocks.
    ///
    /// # Errors
    /// As for `insert_batch`.
    pub fn insert_slices<'a, D: AsRef<[f64]>>(
        &mut self,
        candidates: impl IntoIterator<Item = Candidate<&'a [E], D>>,
    ) -> Result<Vec<Insertion>, ArchiveError>
    where
        E: 'a,
    {
        let candidates = candidates.into_iter();
        let mut slices = Vec::with_capacity(candidates.size_hint().0);
        let insertions = self.insert_batch(candidates.map(
            |Candidate { solution, fitness, descriptor, stamp }| {
                slices.push(solution);
                Candidate { solution: Pending, fitness, descriptor, stamp }
            },
        ))?;
        let kept = insertions.iter().zip(slices).filter(|(insertion, _)| insertion.was_kept());
        let (cells, slices): (Vec<_>, Vec<_>) =
            kept.map(|(insertion, slice)| (insertion.cell(), slice)).unzip();
        let longest = slices.iter().map(|slice| size_of_val(*slice)).fold(1, usize::max);
        let each = (BLOCK_BYTES / longest).clamp(1, BLOCK);
        for (cells, slices) in cells.chunks(each).zip(slices.chunks(each)) {
            let block = Some(Arc::new(slices.concat()));
            let mut end = 0;
            for (&cell, slice) in cells.iter().zip(slices) {
                end += slice.len();
                self.set_solution(
                    cell,
                    SharedSlice { block: block.clone(), place: end - slice.len()..end },
                );
            }
        }
        Ok(insertions)
    }
}

impl<T> From<Pending> for SharedSlice<T> {
    fn from(_: Pending) -> Self {
        Self { block: None, place: 0..0 }
    }
}

impl<T> From<Vec<T>> for SharedSlice<T> {
    fn from(values: Vec<T>) -> Self {
        Self { place: 0..values.len(), block: Some(values.into()) }
    }
}

impl<T: Clone> From<&[T]> for SharedSlice<T> {
    fn from(values: &[T]) -> Self {
        values.to_vec().into()
    }
}

impl<T> Clone for SharedSlice<T> {
    fn clone(&self) -> Self {
        Self { block: self.block.clone(), place: self.place.clone() }
    }
}

impl<T> Deref for SharedSlice<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.block.as_ref().map_or(&[], |block| &block[self.place.clone()])
    }
}

impl<T> AsRef<[T]> for SharedSlice<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T: PartialEq> PartialEq for SharedSlice<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for SharedSlice<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (**self).fmt(f)
    }
}

/// It is stored as a `Vec` is.
impl<T: Serialize> Serialize for SharedSlice<T> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        (**self).serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for SharedSlice<T> {
    fn deserialize<R: Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
        Vec::deserialize(deserializer).map(Self::from)
    }
}
