//! Whether walls and fixed obstacles keep resources from being gripped or delivered.

use nalgebra::Point2;
use swarm_sim::{Footprint, Outline, Rect, World};
use swarm_task::{ArenaPlan, TaskError};

use crate::GatheringRules;
use crate::grip_slots::{GripSlots, compute_overhang};

/// Checks that the smallest resource fits somewhere on the edge of `target`, which it must cross.
pub(crate) fn validate_target_access(
    rules: &GatheringRules,
    plan: &ArenaPlan,
    target: Rect,
) -> Result<(), TaskError> {
    if plan.obstacles.is_empty() {
        return Ok(());
    }
    let world = plan.create_empty_world()?;
    let half_sides = rules.resource_sizes().map(|(_, [width, length])| width.min(length) / 2.0);
    // Probes have half the resource's size and are one radius apart, so they miss no gap that it fits.
    let radius = half_sides.fold(plan.blueprint.radius, f32::min) / 2.0;
    let Rect { min, max } = target;
    let corners = [min, Point2::new(max.x, min.y), max, Point2::new(min.x, max.y), min];
    let mut probes = corners.array_windows().flat_map(|&[from, to]| {
        let step_count = ((to - from).norm() / radius).ceil().max(1.0);
        (0..step_count as u32).map(move |step| from + (to - from) * (step as f32 / step_count))
    });
    let is_free = |center: Point2<f32>| {
        !world.overlaps_static_geometry(&Footprint {
            outline: Outline::Disc(radius),
            pose: center.into(),
        })
    };
    // A target area that fills the arena has no edge to cross.
    if probes.any(is_free)
        || min <= world.settings().arena().min && max >= world.settings().arena().max
    {
        Ok(())
    } else {
        Err(TaskError::TargetBlocked)
    }
}

impl GatheringRules {
    /// Whether `world` has a resource none of whose faces has space for a team of robots with this radius. Robots
    /// grip such a resource wherever they reach it.
    pub fn has_confined_resource(&self, world: &World, radius: f32) -> bool {
        let mut resources = world.boxes().filter_map(|view| GripSlots::from_box(view, self));
        resources.any(|mut slots| slots.is_confined(world, radius))
    }

    /// Whether any resource has a face that is too narrow for a row of its team, if robots have this radius.
    pub fn has_overhanging_team(&self, radius: f32) -> bool {
        self.resource_sizes().any(|(kind, [width, length])| {
            compute_overhang(width.min(length), self.resources.teams[kind.index()], radius) > 0.0
        })
    }
}
