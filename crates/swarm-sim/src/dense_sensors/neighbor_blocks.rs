//! A Verlet list of robots in blocks of eight, for sensors whose range differs from that of the rays.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::broad_phase::displacement_bound::DisplacementBound;
use crate::broad_phase::grid::{Grid, Owners, Query};
use crate::broad_phase::pairs::Pairs;
use crate::gather::Indices;
use crate::simd::{LANES, set_bits};
use crate::state::world_state::WorldState;

/// The list stays valid for this many physics steps at top speed.
const VALID_STEP_COUNT: f32 = 40.0;
/// Up to this many robots, testing all pairs is faster than rebuilding a list.
const MAX_ALL_PAIRS_COUNT: usize = 32;

/// Up to eight robots that are near each other.
#[derive(Clone, Debug)]
pub(super) struct Block {
    /// Lanes past `len` repeat the last robot.
    pub robots: Indices,
    pub len: usize,
    candidates: Range<usize>,
    words: Range<usize>,
}

/// A robot that may be near a block.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Candidate {
    pub x: f32,
    pub y: f32,
    pub squared_radius: f32,
    pub index: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct NeighborBlocks {
    bound: DisplacementBound,
    range: f32,
    grid: Grid,
    blocks: Vec<Block>,
    candidates: Vec<Candidate>,
    /// The same candidates, for [`iter_bit_sets`](Self::iter_bit_sets).
    words: Vec<(usize, u64)>,
    /// Scratch space for one block's pairs, and for a bit for each of its candidates.
    pairs: Pairs,
    marks: Vec<u64>,
}

impl NeighborBlocks {
    /// Each block, with the robots that may be within range of one of its robots, sorted by index.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (&Block, &[Candidate])> {
        self.blocks.iter().map(|block| (block, &self.candidates[block.candidates.clone()]))
    }

    /// As [`iter`](Self::iter), with the candidates as a sparse bit set: the first of 64 robots, and a bit for each.
    #[inline(always)]
    pub fn iter_bit_sets(&self) -> impl Iterator<Item = (&Block, &[(usize, u64)])> {
        self.blocks.iter().map(|block| (block, &self.words[block.words.clone()]))
    }

    /// As [`iter`](Self::iter), with consecutive blocks that have the same candidates together.
    #[inline(always)]
    pub fn iter_groups(&self) -> impl Iterator<Item = (&[Block], &[Candidate])> {
        self.blocks
            .chunk_by(|a, b| a.candidates == b.candidates)
            .map(|blocks| (blocks, &self.candidates[blocks[0].candidates.clone()]))
    }

    /// Rebuilds the list unless it is valid for centers within `range` meters of each other.
    #[inline(always)]
    pub fn update<S: Simd>(&mut self, simd: S, world_state: &WorldState, range: f32) {
        let poses = &world_state.robots.poses[..world_state.robots.len()];
        if self.bound.reference_poses.len() != poses.len()
            || poses.len() > MAX_ALL_PAIRS_COUNT
                && (range > self.range || self.bound.is_exceeded(simd, poses))
        {
            simd.vectorize(
                #[inline(always)]
                || self.rebuild(simd, world_state, range),
            );
        }
    }

    /// Copies each candidate's current position and radius.
    #[inline(always)]
    pub fn load_candidates(&mut self, world_state: &WorldState) {
        for candidate in &mut self.candidates {
            let [x, y, ..] = world_state.robots.poses[candidate.index as usize];
            let radius = world_state.robot_parameters.radius(candidate.index as usize);
            *candidate = Candidate { x, y, squared_radius: radius * radius, ..*candidate };
        }
    }

    #[inline(always)]
    fn rebuild<S: Simd>(&mut self, simd: S, world_state: &WorldState, range: f32) {
        let poses = &world_state.robots.poses[..world_state.robots.len()];
        let skin = VALID_STEP_COUNT * world_state.settings.max_step_distance();
        let radius = if poses.len() > MAX_ALL_PAIRS_COUNT {
            range * 1.0001 + 2.0 * skin + 1e-3
        } else {
            2.0 * world_state.settings.size.sum()
        };
        self.range = range;
        self.grid.fill(simd, world_state.settings.size, radius, poses);
        self.bound.reset(poses, skin);
        self.blocks.clear();
        self.candidates.clear();
        self.words.clear();
        self.marks.resize(poses.len().div_ceil(64), 0);
        for robots in self.grid.sorted().chunks(LANES) {
            // In a small swarm, every block has every robot as a candidate.
            let shared = self
                .blocks
                .last()
                .filter(|_| poses.len() <= MAX_ALL_PAIRS_COUNT)
                .map(|block| [block.candidates.clone(), block.words.clone()]);
            let (start, first_word) = (self.candidates.len(), self.words.len());
            if shared.is_none() {
                let to_query =
                    |&owner: &u32| Query { owner, center: poses[owner as usize], radius };
                self.grid.search(
                    simd,
                    robots.iter().map(to_query),
                    Owners::Points,
                    &mut self.pairs,
                );
                for &other in self.pairs.seconds().iter().chain(robots) {
                    self.marks[other as usize / 64] |= 1 << (other % 64);
                }
                for (word, marks) in (0..).zip(&mut self.marks).filter(|(_, marks)| **marks != 0) {
                    self.words.push((word as usize * 64, *marks));
                    self.candidates.extend(set_bits(std::mem::take(marks)).map(|bit| Candidate {
                        index: word * 64 + bit as u32,
                        ..Candidate::default()
                    }));
                }
            }
            let [candidates, words] =
                shared.unwrap_or([start..self.candidates.len(), first_word..self.words.len()]);
            let lanes = std::array::from_fn(|lane| robots[lane.min(robots.len() - 1)]);
            self.blocks.push(Block {
                robots: Indices::new(simd, &lanes),
                len: robots.len(),
                candidates,
                words,
            });
        }
    }
}
