//! The inner list for contacts with fixed primitives.
//!
//! Free robots are packed eight to a block, and each one's primitives are stacked in layers under it, so
//! that a block finds every robot's nearest primitive without leaving the registers:
//!
//! ```text
//!    robots    3   8  11  20  ...
//!    layer 0   a   c   c   f
//!    layer 1   b   c   d   f       a robot with fewer pieces repeats its last
//! ```

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::RobotStatus;
use crate::broad_phase::margins::Margins;
use crate::broad_phase::margins::compute_prediction_distance;
use crate::broad_phase::pairs::Pairs;
use crate::broad_phase::static_blocking::{Mover, MoverPart};
use crate::broad_phase::static_primitives::{Primitive8, StaticPrimitives};
use crate::gather::Indices;
use crate::pose::upright_half;
use crate::simd::{LANES, Pose8, Vec8, first_lanes, load, splat};
use crate::state::world_state::WorldState;

/// A primitive for each of eight robots: x, y, cos, sin, half the sides and the radius.
#[derive(Clone, Debug)]
#[repr(align(32))]
pub(crate) struct PrimitiveLayer([[f32; LANES]; 7]);

impl PrimitiveLayer {
    #[inline(always)]
    fn new<S: Simd>(Primitive8 { pose, half, radius, .. }: Primitive8<S>) -> Self {
        let [x, y] = pose.at.to_arrays();
        let [cos, sin] = pose.heading.to_arrays();
        let [half_x, half_y] = half.to_arrays();
        Self([x, y, cos, sin, half_x, half_y, radius.to_array()])
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Primitive8<S> {
        let [x, y, cos, sin, half_x, half_y, radius] = &self.0;
        let at = Vec8 { x: load(simd, x), y: load(simd, y) };
        let heading = Vec8 { x: load(simd, cos), y: load(simd, sin) };
        let shape = [load(simd, half_x), load(simd, half_y), load(simd, radius), splat(simd, 0.0)];
        Primitive8::new(Pose8 { at, heading }, shape)
    }
}

/// A part of a team that can move, and a primitive that may bar it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Approach {
    pub mover: Mover,
    pub primitive: u32,
    /// For so many steps it cannot come close enough to matter.
    pub quiet_steps: u32,
}

impl Approach {
    /// `None` if it cannot matter while the inner list lasts.
    #[inline(always)]
    fn new<S: Simd>(
        simd: S,
        world_state: &WorldState,
        solid: &StaticPrimitives,
        margins: Margins,
        mover: Mover,
        primitive: u32,
    ) -> Option<Self> {
        let at = world_state.boxes.position(mover.index as usize);
        let width =
            mover.gap(world_state, Vec8::splat(simd, at.x, at.y), solid, primitive).width[0];
        let spare = width - compute_prediction_distance(&world_state.settings) - margins.tolerance;
        let quiet_steps = (spare / world_state.settings.max_step_distance()) as u32;
        (spare <= margins.inner_skin).then_some(Self { mover, primitive, quiet_steps })
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StaticContactPairs {
    /// Free robots, and their positions in `layers`. The last block is filled up with its last robot.
    pub blocks: Vec<(Indices, Range<usize>)>,
    pub layers: Vec<PrimitiveLayer>,
    pub movers: Vec<Approach>,
    found: Pairs,
    /// Each free robot, and where its primitives are in `found`.
    runs: Vec<(u32, Range<usize>)>,
    candidates: Vec<u32>,
}

impl StaticContactPairs {
    /// `movers` are the boxes that can move.
    #[inline(always)]
    pub fn rebuild<S: Simd>(
        &mut self,
        simd: S,
        world_state: &WorldState,
        solid: &StaticPrimitives,
        movers: &[u32],
        margins: Margins,
    ) {
        self.blocks.clear();
        self.layers.clear();
        self.movers.clear();
        self.runs.clear();
        if !solid.is_empty() {
            self.find_robots(simd, world_state, solid, margins);
            self.stack(simd, solid);
            for &index in movers {
                self.find_box(simd, world_state, solid, index, margins);
            }
        }
    }

    /// The free robots that may touch a primitive.
    pub fn robots(&self) -> impl Iterator<Item = u32> {
        self.runs.iter().map(|(robot, _)| *robot)
    }

    #[inline(always)]
    fn find_robots<S: Simd>(
        &mut self,
        simd: S,
        world_state: &WorldState,
        solid: &StaticPrimitives,
        margins: Margins,
    ) {
        let WorldState { settings, robots, boxes, .. } = world_state;
        let reach = settings.chassis.radius
            + settings.longest_move()
            + margins.inner_skin
            + margins.tolerance;
        let mut found = self.found.rewrite(solid.broad_phase.len());
        for block in solid.broad_phase.blocks() {
            let at = Pose8::gather(simd, &robots.poses, block.first).at;
            let is_close = solid.gather(simd, block.second).gap(at).width.simd_le(reach);
            let (robot, primitive) = block.load(simd);
            found.push_where(is_close & first_lanes(simd, block.count), robot, primitive);
        }
        drop(found);
        for (index, (robot, primitive)) in self.found.iter().enumerate() {
            match (robots.status[robot as usize], self.runs.last_mut()) {
                (RobotStatus::Free, Some((last, run))) if *last == robot => run.end += 1,
                (RobotStatus::Free, _) => self.runs.push((robot, index..index + 1)),
                (RobotStatus::Holding(held), _) if boxes.states[held.index()].can_move() => {
                    let mover = Mover { index: held.0, part: MoverPart::Holder(robot) };
                    self.movers.extend(Approach::new(
                        simd,
                        world_state,
                        solid,
                        margins,
                        mover,
                        primitive,
                    ));
                }
                _ => {}
            }
        }
    }

    #[inline(always)]
    fn stack<S: Simd>(&mut self, simd: S, solid: &StaticPrimitives) {
        let primitives = self.found.seconds();
        // A block has as many layers as its longest run, so robots with similar counts share one.
        self.runs.sort_unstable_by_key(|(_, run)| std::cmp::Reverse(run.len()));
        for runs in self.runs.chunks(LANES) {
            let runs: [_; LANES] = std::array::from_fn(|lane| &runs[lane.min(runs.len() - 1)]);
            let first = self.layers.len();
            for layer in 0..runs[0].1.len() {
                let layer = runs.map(|(_, run)| primitives[(run.start + layer).min(run.end - 1)]);
                self.layers.push(PrimitiveLayer::new(solid.gather(simd, &layer)));
            }
            let robots = Indices::new(simd, &runs.map(|(robot, _)| *robot));
            self.blocks.push((robots, first..self.layers.len()));
        }
    }

    #[inline(always)]
    fn find_box<S: Simd>(
        &mut self,
        simd: S,
        world_state: &WorldState,
        solid: &StaticPrimitives,
        index: u32,
        margins: Margins,
    ) {
        let pose = &world_state.boxes.poses[index as usize];
        let half = world_state.boxes.states[index as usize].half();
        let settings = &world_state.settings;
        // A gap that is measured square to a face is at least the distance over √2.
        let max_gap =
            compute_prediction_distance(settings) + margins.tolerance + margins.inner_skin;
        let reach = half.add_scalar(settings.max_step_distance()).norm() + 1.5 * max_gap;
        self.found.clear();
        for primitives in solid.around(simd, pose, upright_half(pose, half)) {
            solid.list_within(simd, primitives, pose, reach, index, &mut self.found);
        }
        self.candidates.clear();
        self.candidates.extend(self.found.seconds());
        self.candidates.sort_unstable();
        self.candidates.dedup();
        let mover = Mover { index, part: MoverPart::Load };
        for &primitive in &self.candidates {
            self.movers.extend(Approach::new(simd, world_state, solid, margins, mover, primitive));
        }
    }
}
