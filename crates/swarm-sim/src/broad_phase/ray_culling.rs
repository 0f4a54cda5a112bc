//! Culls (ray, object) pairs for the lifetime of the inner list.
//!
//! Each ray is tested against its object, inflated by their maximum relative motion.

use fearless_simd::{f32x8, mask32x8, prelude::*, u32x8};

use crate::broad_phase::margins::Margins;
use crate::broad_phase::markers::{Marker8, MarkerPairs};
use crate::broad_phase::motion_bounds::{MotionBounds, PoseTolerance};
use crate::broad_phase::neighbors::{Neighbors, Shape8};
use crate::broad_phase::pairs::{IndexedPairs, PairWriter, Pairs};
use crate::broad_phase::rays::Rays;
use crate::broad_phase::static_pairs::StaticBroadPhase;
use crate::broad_phase::static_primitives::{Primitive8, StaticPrimitives};
use crate::gather::{Indices, columns_of, pick};
use crate::geometry::ray;
use crate::simd::{LANES, Pose8, Vec8, counting, first_lanes, load, splat};
use crate::state::world_state::WorldState;

/// Each pair is a slot and what it may hit.
#[derive(Clone, Debug, Default)]
pub(crate) struct RayCandidates {
    pub walls: Pairs,
    pub patch: Pairs,
    pub robots: Pairs,
    pub boxes: Pairs,
    pub markers: Pairs,
    pub fixed_discs: Pairs,
    pub fixed_rectangles: Pairs,
    /// Capacity for the pairs that are within reach.
    culled: Pairs,
    culled_views: IndexedPairs,
}

/// Eight objects, grown, as seen by eight robots.
#[derive(Clone, Copy)]
enum Grown<S: Simd> {
    Walls { viewer: Pose8<S>, half: Vec8<S> },
    RoundWall { viewer: Pose8<S>, radius: f32x8<S> },
    Disc { center: Vec8<S>, radius: f32x8<S> },
    Box { viewer: Pose8<S>, half: Vec8<S> },
}

#[derive(Clone, Copy)]
pub(crate) struct RayCuller<'a> {
    pub world_state: &'a WorldState,
    pub rays: &'a Rays,
    pub neighbors: &'a Neighbors,
    pub fixed: &'a StaticBroadPhase,
    pub markers: &'a MarkerPairs,
    pub motion_bounds: &'a MotionBounds,
    pub margins: Margins,
}

impl RayCuller<'_> {
    /// A search that `is_single_use` has no margins, so most of the outer list's pairs are out of reach.
    #[inline(always)]
    pub fn run<S: Simd>(self, simd: S, ray_candidates: &mut RayCandidates, is_single_use: bool) {
        let neighbors = self.neighbors;
        let sensors = self.rays.count as usize;
        let robots = self.world_state.robots.len();
        self.find_boundary_robots(
            simd,
            ray_candidates.culled.rewrite(robots),
            ray_candidates.patch.rewrite(robots),
        );
        self.find_walls(
            simd,
            &ray_candidates.culled,
            ray_candidates.walls.rewrite(2 * ray_candidates.culled.len() * sensors),
        );
        let mut views = &neighbors.robot_views;
        if is_single_use {
            let reach =
                self.rays.reach + self.world_state.settings.chassis.radius + self.margins.tolerance;
            views.list_within(
                simd,
                &self.world_state.robots.poses,
                reach,
                &mut ray_candidates.culled,
            );
            ray_candidates.culled_views.set(simd, &ray_candidates.culled);
            views = &ray_candidates.culled_views;
        }
        self.find_robots(simd, views, ray_candidates.robots.rewrite(views.len() * sensors));
        self.cull_markers(simd, ray_candidates.culled.rewrite(self.markers.indexed.len()));
        self.find_markers(
            simd,
            &ray_candidates.culled,
            ray_candidates.markers.rewrite(ray_candidates.culled.len() * sensors),
        );
        self.find_boxes(simd, ray_candidates.boxes.rewrite(neighbors.box_views.len() * sensors));
        let StaticBroadPhase { seen_discs, seen_rectangles, .. } = self.fixed;
        self.find_primitives::<S, true>(
            simd,
            seen_discs,
            ray_candidates.fixed_discs.rewrite(seen_discs.broad_phase.len() * sensors),
        );
        self.find_primitives::<S, false>(
            simd,
            seen_rectangles,
            ray_candidates.fixed_rectangles.rewrite(seen_rectangles.broad_phase.len() * sensors),
        );
    }

    /// Lists the robots whose rays may reach a wall, and the floor sensors that may be over the patch.
    #[inline(always)]
    fn find_boundary_robots<S: Simd>(
        self,
        simd: S,
        mut near_walls: PairWriter<'_>,
        mut near_patch: PairWriter<'_>,
    ) {
        let Self { world_state, rays, motion_bounds, margins, .. } = self;
        let patch = world_state
            .settings
            .floor_sensor
            .map(|sensor| sensor.patch.grown(rays.floor_stalk + margins.tolerance));
        let blocks =
            motion_bounds.leeways.as_chunks().0.iter().zip(self.neighbors.senses.as_chunks().0);
        for (block, (pose_tolerance, senses)) in blocks.enumerate() {
            let PoseTolerance { at, linear, .. } = columns_of(simd, pose_tolerance).into();
            let is_near = world_state.is_near_wall(at, linear + (rays.reach + margins.tolerance));
            let robot = counting(simd, (block * LANES) as u32);
            let senses = u32x8::load_array_ref(simd, senses).simd_eq(1);
            near_walls.push_first_where(senses & is_near, robot);
            if let Some(patch) = &patch {
                near_patch.push_first_where(
                    senses & Vec8::overlaps(at.grown(-linear), at.grown(linear), patch),
                    (robot << rays.shift) + rays.count,
                );
            }
        }
    }

    #[inline(always)]
    fn find_walls<S: Simd>(self, simd: S, robots: &Pairs, mut found: PairWriter<'_>) {
        let half = self.world_state.settings.size / 2.0;
        for block in robots.blocks() {
            let (viewer, pose_tolerance) =
                self.motion_bounds.gather(simd, &Indices::new(simd, block.first));
            let growth =
                self.growth(pose_tolerance, splat(simd, 0.0), splat(simd, self.rays.reach));
            let pair = [block.load(simd).0, u32x8::splat(simd, 0)];
            let live = first_lanes(simd, block.count);
            let half = Vec8::splat(simd, half.x, half.y).grown(-growth);
            let farthest = viewer.at.abs().grown(splat(simd, self.rays.reach));
            if (farthest.x.simd_ge(half.x) | farthest.y.simd_ge(half.y)).any_true() {
                self.try_rays(Grown::Walls { viewer, half }, live, pair, &mut found);
            }
            if let Some(radius) = self.world_state.round_wall {
                let radius = splat(simd, radius) - growth;
                self.try_rays(Grown::RoundWall { viewer, radius }, live, pair, &mut found);
            }
        }
    }

    /// Keeps each robot and marker that can be within reach.
    #[inline(always)]
    fn cull_markers<S: Simd>(self, simd: S, mut kept: PairWriter<'_>) {
        for ([marker, robot], count) in self.markers.indexed.blocks() {
            let Marker8 { center, radius, .. } = self.markers.gather(simd, marker);
            let PoseTolerance { at, linear, .. } =
                robot.columns(simd, &self.motion_bounds.leeways).into();
            let reach = radius + linear + (self.rays.reach + self.margins.tolerance);
            let is_in_reach = (center - at).dot(center - at).simd_le(reach * reach);
            kept.push_where(
                is_in_reach & first_lanes(simd, count),
                robot.load(simd),
                marker.load(simd),
            );
        }
    }

    #[inline(always)]
    fn find_markers<S: Simd>(self, simd: S, views: &Pairs, mut found: PairWriter<'_>) {
        for block in views.blocks() {
            let (viewer, pose_tolerance) =
                self.motion_bounds.gather(simd, &Indices::new(simd, block.first));
            let Marker8 { center, radius, .. } =
                self.markers.gather(simd, &Indices::new(simd, block.second));
            let radius = radius
                + self.growth(pose_tolerance, splat(simd, 0.0), splat(simd, self.rays.reach));
            let (robot, marker) = block.load(simd);
            let live = first_lanes(simd, block.count) & self.neighbors.are_sensing(robot);
            self.try_rays(
                Grown::Disc { center: viewer.inverse_transform_point(center), radius },
                live,
                [robot, marker],
                &mut found,
            );
        }
    }

    #[inline(always)]
    fn find_robots<S: Simd>(self, simd: S, views: &IndexedPairs, mut found: PairWriter<'_>) {
        for (pairs @ [robot, target], count) in views.blocks() {
            let radius = self.world_state.robot_parameters.radii(simd, target);
            let (center, growth) = self.view(simd, robot, target);
            self.try_block(
                simd,
                Grown::Disc { center, radius: radius + growth },
                pairs,
                count,
                &mut found,
            );
        }
    }

    /// Where robots should see the centers of others, and how far from there those can be.
    #[inline(always)]
    pub fn view<S: Simd>(self, simd: S, robot: &Indices, target: &Indices) -> (Vec8<S>, f32x8<S>) {
        let (viewer, pose_tolerance) = self.motion_bounds.gather(simd, robot);
        let target = PoseTolerance::from(target.columns(simd, &self.motion_bounds.leeways));
        let center = viewer.inverse_transform_point(target.at);
        let distance = center.length_bound();
        // A disc looks the same from any side, so only its center swings.
        (
            center,
            pose_tolerance.angular * distance
                + (pose_tolerance.linear + target.linear + self.margins.tolerance),
        )
    }

    #[inline(always)]
    fn find_boxes<S: Simd>(self, simd: S, mut found: PairWriter<'_>) {
        let thin = self.world_state.settings.thin_side();
        for (pairs @ [robot, target], count) in self.neighbors.box_views.blocks() {
            let (viewer, pose_tolerance) = self.motion_bounds.gather(simd, robot);
            let viewer = target.gather(simd, &self.world_state.boxes.poses).relative(viewer);
            let Shape8 { half, linear, .. } =
                Shape8::gather(simd, &self.neighbors.box_shapes, target);
            let poke = half
                .x
                .min(half.y)
                .simd_lt(thin / 2.0)
                .select(splat(simd, self.rays.mount_segment), splat(simd, 0.0));
            let half = half.grown(self.growth(
                pose_tolerance,
                linear + poke,
                (viewer.at.abs() + half).length(),
            ));
            self.try_block(simd, Grown::Box { viewer, half }, pairs, count, &mut found);
        }
    }

    #[inline(always)]
    fn find_primitives<S: Simd, const ARE_DISCS: bool>(
        self,
        simd: S,
        primitives: &StaticPrimitives,
        mut found: PairWriter<'_>,
    ) {
        let poke = splat(simd, self.rays.overhang);
        for (pairs @ [robot, target], count) in primitives.views.blocks() {
            let (viewer, pose_tolerance) = self.motion_bounds.gather(simd, robot);
            let Primitive8 { pose, half, radius, .. } = Primitive8::new(
                target.gather(simd, &primitives.poses),
                target.columns(simd, &primitives.shapes),
            );
            let grown = if ARE_DISCS {
                let center = viewer.inverse_transform_point(pose.at);
                Grown::Disc {
                    center,
                    radius: radius + self.growth(pose_tolerance, poke, center.length() + radius),
                }
            } else {
                let viewer = pose.relative(viewer);
                let far = (viewer.at.abs() + half).length_bound();
                Grown::Box { viewer, half: half.grown(self.growth(pose_tolerance, poke, far)) }
            };
            self.try_block(simd, grown, pairs, count, &mut found);
        }
    }

    /// How far a point of a ray can move relative to an object that can itself `linear`, and whose far
    /// side is `far` from the robot.
    #[inline(always)]
    fn growth<S: Simd>(
        self,
        viewer: PoseTolerance<S>,
        linear: f32x8<S>,
        far: f32x8<S>,
    ) -> f32x8<S> {
        let linear = viewer.linear + linear + self.margins.tolerance;
        viewer.angular * (far + linear).min(self.rays.reach) + linear
    }

    #[inline(always)]
    fn try_block<S: Simd>(
        self,
        simd: S,
        grown: Grown<S>,
        [robot, target]: &[Indices; 2],
        count: usize,
        found: &mut PairWriter<'_>,
    ) {
        self.try_rays(
            grown,
            first_lanes(simd, count),
            [robot.load(simd), target.load(simd)],
            found,
        );
    }

    #[inline(always)]
    fn try_rays<S: Simd>(
        self,
        grown: Grown<S>,
        live: mask32x8<S>,
        [robot, target]: [u32x8<S>; 2],
        found: &mut PairWriter<'_>,
    ) {
        let simd = robot.simd;
        let Rays { mounts, ranges, count, shift, are_alike, .. } = self.rays;
        let first_slot = robot << *shift;
        if *are_alike {
            for (ray, (mount, &range)) in (0..*count).zip(mounts.iter().zip(ranges)) {
                let hits = grown.is_reached(Pose8::splat(simd, mount), splat(simd, range));
                found.push_where(live & hits, first_slot + ray, target);
            }
            return;
        }
        for ray in 0..*count {
            let slot = first_slot + ray;
            let range = load(simd, &pick(ranges, slot.as_array()));
            let has_ray = live & range.simd_gt(0.0);
            if has_ray.any_true() {
                let mount = Indices::new(simd, slot.as_array()).gather(simd, mounts);
                found.push_where(has_ray & grown.is_reached(mount, range), slot, target);
            }
        }
    }
}

impl<S: Simd> Grown<S> {
    /// Whether rays with these mounts and ranges reach them.
    #[inline(always)]
    fn is_reached(self, mount: Pose8<S>, range: f32x8<S>) -> mask32x8<S> {
        match self {
            Self::Walls { viewer, half } => {
                ray::reaches_walls(viewer.transform_pose(mount), range, half)
            }
            Self::RoundWall { viewer, radius } => {
                ray::reaches_round_wall(viewer.transform_pose(mount), range, radius)
            }
            Self::Disc { center, radius } => ray::reaches_disc(mount, range, center, radius),
            Self::Box { viewer, half } => {
                ray::reaches_box(viewer.transform_pose(mount), range, half)
            }
        }
    }
}
