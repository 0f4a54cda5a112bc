//! Calls that robots send, and that others within range sense.

use fearless_simd::{dispatch, prelude::*};
use nalgebra::Vector2;

use super::neighbor_blocks::{Block, NeighborBlocks};
use crate::error::{SimError, check};
use crate::gather::store_columns;
use crate::simd::{LANES, Packed4, Vec8, load, set_bits, splat};
use crate::state::world_state::WorldState;
use crate::{MAX_SIDE, World};

/// The strongest signal that a robot senses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Signal {
    /// What was sent, times 1 − distance / range; 0 if there is none.
    pub strength: f32,
    /// The unit direction to its sender, with x ahead and y to the left; zero if there is none.
    pub bearing: Vector2<f32>,
}

/// Carries signals between robots, center to center. Nothing blocks them.
///
/// ```
/// use swarm_sim::{Signals, World, WorldSettings, nalgebra::{Isometry2, Vector2}};
///
/// let mut world = World::new(WorldSettings::default())?;
/// world.add_robot(Isometry2::identity())?;
/// world.add_robot(Isometry2::translation(0.0, 1.0))?;
/// let mut signals = Signals::new(4.0)?;
/// let sensed = signals.exchange(&world, &[0.0, 1.0]);
/// assert_eq!((sensed[0].strength, sensed[0].bearing), (0.75, Vector2::y()));
/// assert_eq!(sensed[1].strength, 0.0);
/// # Ok::<(), swarm_sim::SimError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Signals {
    range: f32,
    neighbors: NeighborBlocks,
    /// By robot, the strength that it sends, at most 1.
    strengths: Vec<[f32; LANES]>,
    /// A bit for each robot whose strength is positive.
    senders: Vec<u64>,
    sensed: Vec<Signal>,
}

impl Signals {
    /// For signals that reach this many meters.
    ///
    /// # Errors
    /// If the range is not positive.
    pub fn new(range: f32) -> Result<Self, SimError> {
        check("a signal's range", range, 1e-3, 2.0 * MAX_SIDE)?;
        Ok(Self {
            range,
            neighbors: NeighborBlocks::default(),
            strengths: Vec::new(),
            senders: Vec::new(),
            sensed: Vec::new(),
        })
    }

    /// What each robot senses, given the strength, up to 1, that each sends. One with no entry, or with
    /// 0 or less, sends nothing.
    pub fn exchange(&mut self, world: &World, sent: &[f32]) -> &[Signal] {
        dispatch!(world.level, simd => self.exchange_on(simd, &world.world_state, sent));
        &self.sensed
    }

    #[inline(always)]
    fn exchange_on<S: Simd>(&mut self, simd: S, world_state: &WorldState, sent: &[f32]) {
        let poses = &world_state.robots.poses[..];
        let count = world_state.robots.len();
        self.neighbors.update(simd, world_state, self.range);
        self.sensed.resize(count, Signal::default());
        self.load_strengths(simd, &sent[..sent.len().min(count)], count);
        let per_meter = 1.0 / self.range;
        let strengths = &self.strengths.as_flattened()[..count];
        let sensed = &mut self.sensed[..];
        for (Block { robots: listeners, .. }, candidates) in self.neighbors.iter_bit_sets() {
            let pose = listeners.gather(simd, poses);
            let indices = listeners.load(simd);
            let mut best = splat(simd, 0.0);
            let mut offset = Vec8::splat(simd, 0.0, 0.0);
            // Of two that are equally strong, the later counts.
            for &(first, candidates) in candidates {
                for bit in set_bits(candidates & self.senders[first / 64]) {
                    let sender = first + bit;
                    let [x, y, ..] = poses[sender];
                    let to_sender = Vec8::splat(simd, x, y) - pose.at;
                    let level =
                        (splat(simd, 1.0) - to_sender.length() * per_meter) * strengths[sender];
                    let level = indices.simd_eq(sender as u32).select(splat(simd, -1.0), level);
                    let is_stronger = level.simd_ge(best);
                    // A maximum is ready sooner than a choice by the comparison would be.
                    best = best.max(level);
                    offset = Vec8::select(is_stronger, to_sender, offset);
                }
            }
            let offset = pose.heading.unrotate(offset);
            let scale = best
                .simd_gt(0.0)
                .select(splat(simd, 1.0) / offset.length().max(1e-9), splat(simd, 0.0));
            // Adding zero turns -0.0 into 0.0.
            let bearing = (offset * scale).grown(splat(simd, 0.0));
            let mut rows = [Packed4::default(); LANES];
            store_columns([bearing.x, bearing.y, best.abs(), best], &mut rows);
            for (lane, [ahead, left, strength, _]) in rows.into_iter().enumerate() {
                sensed[listeners.get(lane) as usize] =
                    Signal { strength, bearing: Vector2::new(ahead, left) };
            }
        }
    }

    /// Sets `strengths` and `senders`. `sent` has at most `robot_count` elements.
    #[inline(always)]
    fn load_strengths<S: Simd>(&mut self, simd: S, sent: &[f32], robot_count: usize) {
        self.strengths.resize(robot_count.div_ceil(LANES), [0.0; LANES]);
        let (given, missing) = self.strengths.as_flattened_mut().split_at_mut(sent.len());
        given.copy_from_slice(sent);
        missing.fill(0.0);
        self.senders.resize(robot_count.div_ceil(64), 0);
        for (senders, blocks) in self.senders.iter_mut().zip(self.strengths.chunks_mut(64 / LANES))
        {
            *senders = 0;
            for (block, strengths) in blocks.iter_mut().enumerate() {
                let strength = load(simd, strengths);
                *senders |= strength.simd_gt(0.0).to_bitmask() << (block * LANES);
                *strengths = strength.min(1.0).to_array();
            }
        }
    }
}
