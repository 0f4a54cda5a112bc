//! A flat list of pairs of indices, written and read eight at a time.

use fearless_simd::{mask32x8, prelude::*, u32x8};

use crate::gather::Indices;
use crate::simd::{LANES, Packed4, first_lanes};

#[derive(Clone, Debug, Default)]
pub(crate) struct Pairs {
    /// Both columns have a spare block past `len`, whose lanes hold index 0.
    first: Vec<u32>,
    second: Vec<u32>,
    len: usize,
}

/// Up to eight pairs. The lanes past `count` hold index 0.
pub(crate) struct PairBlock<'a> {
    pub first: &'a [u32; LANES],
    pub second: &'a [u32; LANES],
    /// How many pairs are left, this block's included.
    pub count: usize,
}

impl PairBlock<'_> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> (u32x8<S>, u32x8<S>) {
        (u32x8::load_array_ref(simd, self.first), u32x8::load_array_ref(simd, self.second))
    }
}

/// A list of pairs that is gathered from many times.
#[derive(Clone, Debug, Default)]
pub(crate) struct IndexedPairs {
    blocks: Vec<[Indices; 2]>,
    len: usize,
}

impl IndexedPairs {
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, simd: S, pairs: &Pairs) {
        self.extend_to(simd, pairs, 0);
    }

    /// As [`set`](Self::set), given that it already has the first `known` pairs.
    #[inline(always)]
    pub fn extend_to<S: Simd>(&mut self, simd: S, pairs: &Pairs, known: usize) {
        self.len = pairs.len;
        self.blocks.truncate(known / LANES);
        for block in pairs.blocks().skip(known / LANES) {
            self.blocks.push([Indices::new(simd, block.first), Indices::new(simd, block.second)]);
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Each block, with how many pairs are left, its own included.
    #[inline(always)]
    pub fn blocks(&self) -> impl Iterator<Item = (&[Indices; 2], usize)> {
        self.blocks.iter().enumerate().map(|(block, indices)| (indices, self.len - block * LANES))
    }

    /// Replaces `kept` with the pairs whose `poses` are within `reach` of each other.
    #[inline(always)]
    pub fn list_within<S: Simd>(&self, simd: S, poses: &[Packed4], reach: f32, kept: &mut Pairs) {
        let mut kept = kept.rewrite(self.len);
        for ([a, b], count) in self.blocks() {
            let way = a.gather(simd, poses).at - b.gather(simd, poses).at;
            let is_within = way.dot(way).simd_le(reach * reach) & first_lanes(simd, count);
            kept.push_where(is_within, a.load(simd), b.load(simd));
        }
    }
}

/// Appends to a list. The length lives here so that it can stay in a register.
pub(crate) struct PairWriter<'a> {
    first: &'a mut [u32],
    second: &'a mut [u32],
    /// As a `u32`, adding to it needs no check for overflow.
    len: u32,
    home: &'a mut usize,
}

impl Pairs {
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Makes capacity for `more` pairs, and lets them be appended.
    #[inline(always)]
    pub fn writer(&mut self, more: usize) -> PairWriter<'_> {
        let needed = self.len + more + 2 * LANES;
        if self.first.len() < needed {
            self.grow(needed);
        }
        let second = &mut self.second[..self.first.len()];
        PairWriter { first: &mut self.first, second, len: self.len as u32, home: &mut self.len }
    }

    /// Empties the list, and lets up to `most` pairs be appended.
    #[inline(always)]
    pub fn rewrite(&mut self, most: usize) -> PairWriter<'_> {
        self.clear();
        self.writer(most)
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        self.first.resize(2 * needed, 0);
        self.second.resize(2 * needed, 0);
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn firsts(&self) -> &[u32] {
        &self.first[..self.len]
    }

    #[inline(always)]
    pub fn seconds(&self) -> &[u32] {
        &self.second[..self.len]
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        self.first[..self.len].iter().copied().zip(self.second[..self.len].iter().copied())
    }

    #[inline(always)]
    pub fn blocks(&self) -> impl Iterator<Item = PairBlock<'_>> {
        let len = self.len;
        let blocks = self.len.div_ceil(LANES);
        let columns =
            self.first.as_chunks().0[..blocks].iter().zip(&self.second.as_chunks().0[..blocks]);
        columns.enumerate().map(move |(block, (first, second))| PairBlock {
            first,
            second,
            count: len - block * LANES,
        })
    }
}

impl PairWriter<'_> {
    /// Appends the lanes where `keep` holds, without a branch.
    #[inline(always)]
    pub fn push_where<S: Simd>(&mut self, keep: mask32x8<S>, first: u32x8<S>, second: u32x8<S>) {
        let window = self.len as usize..self.len as usize + LANES;
        first.compress(keep).store_slice(&mut self.first[window.clone()]);
        second.compress(keep).store_slice(&mut self.second[window]);
        self.len += keep.to_bitmask().count_ones();
    }

    /// The same, with one `first` for all lanes.
    #[inline(always)]
    pub fn push_all_with<S: Simd>(&mut self, first: u32, keep: mask32x8<S>, second: u32x8<S>) {
        let window = self.len as usize..self.len as usize + LANES;
        u32x8::splat(second.simd, first).store_slice(&mut self.first[window.clone()]);
        second.compress(keep).store_slice(&mut self.second[window]);
        self.len += keep.to_bitmask().count_ones();
    }

    /// For a list that uses only its first column.
    #[inline(always)]
    pub fn push_first_where<S: Simd>(&mut self, keep: mask32x8<S>, first: u32x8<S>) {
        first
            .compress(keep)
            .store_slice(&mut self.first[self.len as usize..self.len as usize + LANES]);
        self.len += keep.to_bitmask().count_ones();
    }

    #[inline(always)]
    pub fn push_if(&mut self, keep: bool, first: u32, second: u32) {
        (self.first[self.len as usize], self.second[self.len as usize]) = (first, second);
        self.len += u32::from(keep);
    }
}

impl Drop for PairWriter<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        let len = self.len as usize;
        self.first[len..len + LANES].fill(0);
        self.second[len..len + LANES].fill(0);
        *self.home = len;
    }
}
