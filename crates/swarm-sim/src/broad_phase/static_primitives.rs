//! The discs and rectangles of all fixed obstacles, and which of them are near each robot.
//!
//! They never move, so each cell of a grid lists, once and for all, those within reach of it.

use std::collections::HashSet;
use std::ops::Range;

use fearless_simd::{Fallback, f32x8, mask32x8, prelude::*, u32x8};
use nalgebra::Vector2;

use crate::broad_phase::grid::Cells;
use crate::broad_phase::pairs::{IndexedPairs, Pairs};
use crate::footprint::{Footprint, Outline};
use crate::gather::{Columns, columns_at};
use crate::geometry::gap::{self, Gap8};
use crate::handle::ObjectCode;
use crate::simd::{LANES, Packed4, Pose8, Vec8, counting, first_lanes, flip_by, splat};
use crate::state::robots::Robots;

/// Eight primitives. A rectangle has a radius of 0, and a disc has half sides of 0. The round wall is a
/// disc of negative radius, whose outside is solid.
#[derive(Clone, Copy)]
pub(crate) struct Primitive8<S: Simd> {
    pub pose: Pose8<S>,
    pub half: Vec8<S>,
    pub radius: f32x8<S>,
    pub code: u32x8<S>,
}

impl<S: Simd> Primitive8<S> {
    #[inline(always)]
    pub fn new(pose: Pose8<S>, [x, y, radius, code]: Columns<S>) -> Self {
        Self { pose, half: Vec8 { x, y }, radius, code: code.to_bits() }
    }

    /// True wherever the [`gap`](Self::gap) is at most `max_width`, and seldom elsewhere, but always for the round wall.
    /// It takes no square root.
    #[inline(always)]
    pub fn may_be_within(self, point: Vec8<S>, max_width: f32x8<S>) -> mask32x8<S> {
        /// Covers the rounding of both computations.
        const SAFETY_FACTOR: f32 = 1.0 + 16.0 * f32::EPSILON;
        let beyond = self.pose.inverse_transform_point(point).abs() - self.half;
        let outside = Vec8 { x: beyond.x.max(0.0), y: beyond.y.max(0.0) };
        let (squared_distance, reach) = (outside.dot(outside), self.radius + max_width);
        squared_distance.simd_le(reach * reach * SAFETY_FACTOR) | self.radius.simd_lt(0.0)
    }

    /// The gap between a point and each.
    #[inline(always)]
    pub fn gap(self, point: Vec8<S>) -> Gap8<S> {
        let Gap8 { width, normal } = gap::disc_box(point, 0.0, self.pose, self.half);
        Gap8 {
            width: flip_by(width, self.radius) - self.radius,
            normal: normal.flip_by(Vec8 { x: self.radius, y: self.radius }),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StaticPrimitives {
    pub poses: Vec<Packed4>,
    /// Half the sides, the radius and the bits of the code.
    pub shapes: Vec<Packed4>,
    /// A robot and a primitive within reach of its center, ordered by robot, then primitive.
    pub broad_phase: Pairs,
    /// Those of `broad_phase` whose robot senses.
    pub views: IndexedPairs,
    reach: f32,
    cells: Cells,
    /// Where each cell's primitives begin in `members`, and one entry more.
    starts: Vec<u32>,
    /// With a spare block at the end.
    members: Vec<u32>,
}

impl StaticPrimitives {
    /// For an arena of this size. Rectangles grow by `padding`, so that rounding opens no crack between two.
    pub fn initialize(
        &mut self,
        primitives: impl Iterator<Item = (Footprint, ObjectCode)>,
        size: Vector2<f32>,
        padding: f32,
        reach: f32,
    ) {
        self.reach = reach;
        self.poses.clear();
        self.shapes.clear();
        let mut bounds = Vec::new();
        let mut known = HashSet::new();
        for (primitive, ObjectCode(code)) in primitives {
            let code = f32::from_bits(code);
            let shape = match primitive.outline {
                Outline::Disc(radius) => [0.0, 0.0, radius, code],
                Outline::Box(size) => [size.x / 2.0 + padding, size.y / 2.0 + padding, 0.0, code],
            };
            if known.insert([primitive.row(), shape].map(|row| row.map(f32::to_bits))) {
                self.poses.push(primitive.row());
                self.shapes.push(shape);
                bounds.push(if shape[2] < 0.0 { size } else { primitive.upright_half() });
            }
        }
        self.cells = Cells::new(size, reach / 2.0, 16 * bounds.len());
        self.fill_cells(&bounds);
    }

    /// `bounds` has half the sides of the upright rectangle around each primitive.
    fn fill_cells(&mut self, bounds: &[Vector2<f32>]) {
        let simd = Fallback::new();
        let mut entries = Vec::new();
        for (primitive, half) in (0..).zip(bounds) {
            let [x, y, ..] = self.poses[primitive as usize];
            let copies = self.splat(simd, primitive);
            for (first, last) in self.cells.spans(simd, x, y, half.add_scalar(self.reach)) {
                for start in (first..=last).step_by(LANES) {
                    let widths = copies.gap(self.cells.centers(simd, start)).width.to_array();
                    let cells = (start..=last).zip(widths);
                    // No point of a cell is farther from its center than √½ of its side.
                    let broad_phase =
                        cells.filter(|(_, width)| *width <= self.reach + 0.75 * self.cells.side());
                    entries.extend(broad_phase.map(|(cell, _)| (cell as u32, primitive)));
                }
            }
        }
        self.starts = vec![0; self.cells.len() + 1];
        entries.iter().for_each(|&(cell, _)| self.starts[cell as usize] += 1);
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        self.members = vec![0; entries.len() + LANES];
        for &(cell, primitive) in entries.iter().rev() {
            self.starts[cell as usize] -= 1;
            self.members[self.starts[cell as usize] as usize] = primitive;
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.poses.is_empty()
    }

    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, primitives: &[u32; LANES]) -> Primitive8<S> {
        Primitive8::new(
            Pose8::gather(simd, &self.poses, primitives),
            columns_at(simd, &self.shapes, primitives),
        )
    }

    /// The ranges of `members` that may be within reach of an upright rectangle. A primitive may be in several.
    #[inline(always)]
    pub fn around<S: Simd>(
        &self,
        simd: S,
        center: &Packed4,
        half: Vector2<f32>,
    ) -> impl Iterator<Item = Range<u32>> {
        let spans = self.cells.spans(simd, center[0], center[1], half);
        spans.map(|(first, last)| self.starts[first]..self.starts[last + 1])
    }

    /// Eight copies of one primitive.
    #[inline(always)]
    pub fn splat<S: Simd>(&self, simd: S, primitive: u32) -> Primitive8<S> {
        let [x, y, radius, code] = self.shapes[primitive as usize];
        let shape = [splat(simd, x), splat(simd, y), splat(simd, radius), splat(simd, code)];
        Primitive8::new(Pose8::splat(simd, &self.poses[primitive as usize]), shape)
    }

    /// Fills `broad_phase`.
    #[inline(always)]
    pub fn search<S: Simd>(&mut self, simd: S, robots: &Robots) {
        let mut broad_phase = std::mem::take(&mut self.broad_phase);
        broad_phase.clear();
        match self.poses.len() {
            0 => {}
            1 => self.find_single_primitive(simd, robots, &mut broad_phase),
            _ => self.find_in_cells(simd, robots, &mut broad_phase),
        }
        self.broad_phase = broad_phase;
    }

    /// A round wall is often the only primitive, and eight robots at a time can try that.
    #[inline(always)]
    fn find_single_primitive<S: Simd>(&self, simd: S, robots: &Robots, broad_phase: &mut Pairs) {
        let primitive = self.splat(simd, 0);
        let mut broad_phase = broad_phase.writer(robots.len());
        for (first, poses) in (0..).step_by(LANES).zip(robots.poses.as_chunks().0) {
            let width = primitive.gap(Pose8::from_rows(simd, poses).at).width;
            broad_phase.push_where(
                width.simd_le(self.reach) & first_lanes(simd, robots.len() - first),
                counting(simd, first as u32),
                u32x8::splat(simd, 0),
            );
        }
    }

    #[inline(always)]
    fn find_in_cells<S: Simd>(&self, simd: S, robots: &Robots, broad_phase: &mut Pairs) {
        for (robot, pose) in (0..).zip(&robots.poses[..robots.len()]) {
            let cell = self.cells.of(simd, pose);
            let members = self.starts[cell]..self.starts[cell + 1];
            self.list_within(simd, members, pose, self.reach, robot, broad_phase);
        }
    }

    /// Appends `(owner, primitive)` for each primitive in this range of `members` that is within `reach` of `center`.
    #[inline(always)]
    pub fn list_within<S: Simd>(
        &self,
        simd: S,
        members: Range<u32>,
        center: &Packed4,
        reach: f32,
        owner: u32,
        pairs: &mut Pairs,
    ) {
        let count = members.len();
        let center = Vec8::splat(simd, center[0], center[1]);
        let mut pairs = pairs.writer(count);
        let blocks = &self.members[members.start as usize..].as_chunks().0[..count.div_ceil(LANES)];
        for (block, primitives) in blocks.iter().enumerate() {
            let is_within = self.gather(simd, primitives).gap(center).width.simd_le(reach);
            let is_listed = is_within & first_lanes(simd, count - block * LANES);
            pairs.push_all_with(owner, is_listed, u32x8::load_array_ref(simd, primitives));
        }
    }
}
