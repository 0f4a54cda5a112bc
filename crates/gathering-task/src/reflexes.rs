//! The reflexes that approach, grip, carry and deliver a resource, and the reward for that.

use embodied_evo::Stream;
use nalgebra::{Isometry2, Point2, Vector2};
use swarm_sim::{BoxHandle, Command, Object, RobotHandle, RobotStatus, SimError, World};
use swarm_task::{EpisodeStart, WorldKind};

use crate::grip_slots::{ARRIVAL_TOLERANCE, Face, GripSlots};
use crate::{ArenaSettings, DeliveryCounts, Formation, GatheringRules, Record};

/// An approaching robot closes the distance to its slot, and turns toward it, at these rates, per second. Both are
/// about the fastest that the wheels can brake from without overshooting.
const CLOSING_RATE: f32 = 12.0;
const TURNING_RATE: f32 = 12.0;

/// What a robot is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// Its network drives.
    Searching,
    /// It is driving to a slot on this resource.
    Approaching(BoxHandle),
    /// It holds this resource, whose team is not full.
    Waiting(BoxHandle),
    /// It is in the full team of this resource.
    Carrying(BoxHandle),
    /// It has no genome.
    Inactive,
    /// It has broken down.
    Broken,
}

#[derive(Clone, Copy, Debug)]
struct Approach {
    robot: RobotHandle,
    resource: BoxHandle,
    face: Face,
    slot: u32,
    grip_pose: Isometry2<f32>,
    /// The step at which the robot stops trying to reach its slot.
    deadline: u32,
}

/// The `ready_at` of a robot that is busy or inactive.
const NEVER: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(crate) struct Reflexes {
    arena: ArenaSettings,
    /// Seconds in a step.
    time_step: f32,
    /// By box; `None` for an obstacle or a resource that is gone.
    resources: Vec<Option<GripSlots>>,
    /// By robot, the first step at which its grip reflex can fire.
    ready_at: Vec<u32>,
    /// By robot, its slot on the resource that it holds.
    slot_indices: Vec<u32>,
    /// In the order begun, which is the order in which robots that arrive together get their slots.
    approaches: Vec<Approach>,
    carried: Vec<BoxHandle>,
    /// How many resources have a [`recruiting_fraction`](GripSlots::recruiting_fraction) above 0.
    recruiting_count: u32,
    /// For the positions of delivered resources, in a continuous world.
    respawn_rng: Option<Stream>,
}

impl Reflexes {
    /// Starts a lifetime in a world where nobody holds anything.
    pub fn new(world: &World, rules: &GatheringRules, start: EpisodeStart<'_>) -> Self {
        let mut resources = Vec::new();
        for view in world.boxes() {
            resources.resize(view.handle().index(), None);
            resources.push(GripSlots::from_box(view, rules));
        }
        let ready_at =
            Vec::from_iter(start.bodies.iter().map(|body| if body.is_some() { 0 } else { NEVER }));
        Self {
            arena: rules.target.on_floor(world.settings().arena()),
            time_step: start.plan.swarm.time.step,
            slot_indices: vec![0; ready_at.len()],
            approaches: Vec::with_capacity(ready_at.len()),
            carried: Vec::with_capacity(resources.len()),
            resources,
            ready_at,
            recruiting_count: 0,
            respawn_rng: (start.plan.swarm.world == WorldKind::Continuous)
                .then(|| start.seed.stream()),
        }
    }

    #[inline]
    pub fn arena_size(&self) -> Vector2<f32> {
        Vector2::new(self.arena.width, self.arena.length)
    }

    /// Whether any resource may be hidden by its own holders while it needs more.
    #[inline]
    pub fn has_recruiting_holders(&self) -> bool {
        self.recruiting_count > 0
    }

    /// See [`GripSlots::recruiting_fraction`].
    pub fn recruiting_fraction(&self, resource: BoxHandle) -> f32 {
        self.resources[resource.index()].as_ref().map_or(0.0, GripSlots::recruiting_fraction)
    }

    /// Overrides the controller where a reflex applies.
    pub fn override_commands(
        &mut self,
        world: &mut World,
        rules: &GatheringRules,
        grip_candidates: &[(RobotHandle, Object)],
        step: u32,
    ) -> Result<(), SimError> {
        let time_step = self.time_step;
        let step_after = |seconds: f32| add_seconds(step, seconds, time_step);
        for &(robot, object) in grip_candidates {
            if self.ready_at[robot.index()] <= step
                && let Object::Box(resource) = object
                && let Some(slots) = &self.resources[resource.index()]
            {
                let position = world.robot(robot)?.position();
                let radius = world.robot(robot)?.chassis().radius;
                let face = slots.nearest_face(position);
                if slots.admits(face)
                    && let Some(slot) = slots.nearest_free_slot(face, position, radius)
                {
                    let grip_pose = slots.grip_pose(face, slot, radius);
                    let deadline = step_after(rules.reflexes.approach_time);
                    self.approaches.push(Approach {
                        robot,
                        resource,
                        face,
                        slot,
                        grip_pose,
                        deadline,
                    });
                    self.ready_at[robot.index()] = NEVER;
                }
            }
        }
        let mut kept = 0;
        for index in 0..self.approaches.len() {
            let mut approach = self.approaches[index];
            match self.advance_approach(world, rules, &mut approach, step)? {
                ApproachStatus::Approaching => (self.approaches[kept], kept) = (approach, kept + 1),
                ApproachStatus::Gripped => {}
                ApproachStatus::Rejected => self.ready_at[approach.robot.index()] = step,
                ApproachStatus::TimedOut => {
                    self.ready_at[approach.robot.index()] = step_after(rules.reflexes.rest_time)
                }
            }
        }
        self.approaches.truncate(kept);
        Ok(())
    }

    #[inline]
    fn advance_approach(
        &mut self,
        world: &mut World,
        rules: &GatheringRules,
        approach: &mut Approach,
        step: u32,
    ) -> Result<ApproachStatus, SimError> {
        let Approach { robot, resource, face, .. } = *approach;
        let Some(slots) =
            self.resources[resource.index()].as_mut().filter(|slots| slots.admits(face))
        else {
            return Ok(ApproachStatus::Rejected);
        };
        let pose = world.robot(robot)?.pose();
        let chassis = world.robot(robot)?.chassis();
        if !slots.is_free(approach.slot) {
            approach.slot = slots
                .nearest_free_slot(face, pose.translation.vector.into(), chassis.radius)
                .unwrap_or_default();
            approach.grip_pose = slots.grip_pose(face, approach.slot, chassis.radius);
        }
        let formation = slots.formation_with(world, chassis.radius);
        if formation == Formation::Around {
            approach.grip_pose =
                slots.nearest_grip_pose(pose.translation.vector.into(), chassis.radius);
        }
        let offset = pose
            .inverse_transform_point(&Point2::from(approach.grip_pose.translation.vector))
            .coords;
        let distance = offset.norm();
        let tolerance = ARRIVAL_TOLERANCE * chassis.radius;
        // A robot that is blocked until its deadline holds on behind a holder, or reaches into a corner.
        let grips_from_a_distance = step >= approach.deadline
            && (distance <= tolerance + slots.max_distance_behind(face, chassis.radius)
                && touches_holder(world, robot, resource)?
                || distance <= chassis.radius && slots.is_confined(world, chassis.radius));
        if distance <= tolerance || grips_from_a_distance {
            world.set_pose(
                robot,
                Isometry2::from_parts(pose.translation, approach.grip_pose.rotation),
            )?;
            world.grip(robot, resource)?;
            self.recruiting_count -= u32::from(slots.recruiting_fraction() > 0.0);
            slots.occupy_slot(face, approach.slot, chassis.radius, formation);
            self.recruiting_count += u32::from(slots.recruiting_fraction() > 0.0);
            self.slot_indices[robot.index()] = approach.slot;
            if slots.is_full() {
                if world.terrain().is_some() {
                    world.set_box_mass(resource, rules.resources.masses[slots.kind.index()])?;
                }
                slots.direction = self.arena.direction_to_target(slots.start());
                set_team_velocity(world, rules, resource, slots.direction)?;
                self.carried.push(resource);
            }
            return Ok(ApproachStatus::Gripped);
        }
        if step >= approach.deadline {
            return Ok(ApproachStatus::TimedOut);
        }
        // The robot reverses if its slot is behind it, and slows while it is not aligned with it.
        let bearing = offset / distance;
        let speed = (CLOSING_RATE * distance / chassis.top_speed).min(1.0);
        let turn = TURNING_RATE * chassis.track / (2.0 * chassis.top_speed)
            * bearing.y
            * 1f32.copysign(bearing.x);
        world.set_command(robot, Command { forward: speed * bearing.x * bearing.x.abs(), turn })?;
        Ok(ApproachStatus::Approaching)
    }

    /// Makes a holder release its resource and rest. A team that was carrying is rewarded for the distance so far, and waits.
    pub fn let_go(
        &mut self,
        world: &mut World,
        rules: &GatheringRules,
        records: &mut [Record],
        robot: RobotHandle,
        step: u32,
    ) -> Result<(), SimError> {
        let RobotStatus::Holding(held) = world.robot(robot)?.status() else { return Ok(()) };
        let resource = world.get_box(held)?;
        let is_carried = self.resources[held.index()].as_ref().is_some_and(GripSlots::is_full);
        for holder in resource.holders().filter(|_| is_carried) {
            self.add_transport_reward(rules, held, &mut records[holder.index()]);
        }
        let Some(slots) = &mut self.resources[held.index()] else { return Ok(()) };
        if is_carried {
            slots.set_down(resource.pose());
            world.carry(held, Vector2::zeros())?;
            self.carried.retain(|&other| other != held);
        }
        self.recruiting_count -= u32::from(slots.recruiting_fraction() > 0.0);
        slots.release_slot(self.slot_indices[robot.index()]);
        self.recruiting_count += u32::from(slots.recruiting_fraction() > 0.0);
        records[robot.index()].held = None;
        self.ready_at[robot.index()] = add_seconds(step, rules.reflexes.rest_time, self.time_step);
        world.release(robot)
    }

    /// Removes each carried resource whose center is in the target area, and rewards its team.
    #[inline]
    pub fn deliver_resources(
        &mut self,
        world: &mut World,
        rules: &GatheringRules,
        records: &mut [Record],
        counts: &mut DeliveryCounts,
    ) -> Result<(), SimError> {
        let target = self.arena.target_area();
        for index in (0..self.carried.len()).rev() {
            let handle = self.carried[index];
            let resource = world.get_box(handle)?;
            let Some(slots) = &mut self.resources[handle.index()] else { continue };
            slots.position = resource.position();
            if target.contains(slots.position) {
                let kind = slots.kind.index();
                counts.gathered[kind] += 1;
                for robot in resource.holders() {
                    let record = &mut records[robot.index()];
                    self.add_transport_reward(rules, handle, record);
                    record.delivered[kind] += 1;
                    record.held = None;
                    self.ready_at[robot.index()] = 0;
                }
                self.resources[handle.index()] = None;
                world.remove_box(self.carried.remove(index))?;
                counts.placed += self.respawn_resources(world, rules);
            } else if self.arena.target.area.is_some() {
                // The direction to a strip along a wall is constant, but that to a target in the open changes with a detour.
                set_team_velocity(
                    world,
                    rules,
                    handle,
                    self.arena.direction_to_target(slots.position),
                )?;
            }
        }
        Ok(())
    }

    /// In a continuous world, puts delivered resources back at random positions outside the target area. Returns how many.
    fn respawn_resources(&mut self, world: &mut World, rules: &GatheringRules) -> u32 {
        let Some(rng) = &mut self.respawn_rng else { return 0 };
        let handles = world.respawn_removed_boxes(self.arena.field(), rng);
        for view in handles.iter().filter_map(|&handle| world.get_box(handle).ok()) {
            let index = view.handle().index();
            self.resources.resize(self.resources.len().max(index + 1), None);
            self.resources[index] = GripSlots::from_box(view, rules);
        }
        for approach in
            self.approaches.extract_if(.., |approach| handles.contains(&approach.resource))
        {
            self.ready_at[approach.robot.index()] = 0;
        }
        handles.len() as u32
    }

    /// Rewards one holder of `resource` by the dissertation's equation 4.1: value / team size × distance moved toward
    /// the target / full distance. The distance is since the resource was last at rest.
    #[inline]
    pub fn add_transport_reward(
        &self,
        rules: &GatheringRules,
        resource: BoxHandle,
        record: &mut Record,
    ) {
        let Some(Some(slots)) = self.resources.get(resource.index()) else { return };
        let kind = slots.kind.index();
        let distance = (slots.position - slots.start()).dot(&slots.direction).max(0.0).abs();
        let value_per_robot = rules.resources.values[kind] / f64::from(rules.resources.teams[kind]);
        record.transport_reward +=
            value_per_robot * f64::from(distance) / f64::from(self.arena.full_distance());
        record.moved[kind] += distance;
        record.held = Some(slots.kind);
    }

    pub fn list_activities(&self, world: &World) -> Vec<Activity> {
        let by_status = |robot: swarm_sim::RobotView<'_>| match robot.status() {
            RobotStatus::Free if self.ready_at.get(robot.handle().index()) == Some(&NEVER) => {
                Activity::Inactive
            }
            RobotStatus::Free => Activity::Searching,
            RobotStatus::Holding(held)
                if world.get_box(held).is_ok_and(|held| held.is_carried()) =>
            {
                Activity::Carrying(held)
            }
            RobotStatus::Holding(held) => Activity::Waiting(held),
            RobotStatus::Broken => Activity::Broken,
        };
        let mut activities: Vec<_> = world.robots().map(by_status).collect();
        self.approaches.iter().for_each(|approach| {
            activities[approach.robot.index()] = Activity::Approaching(approach.resource)
        });
        activities
    }
}

/// The step that is so many seconds after this one.
fn add_seconds(step: u32, seconds: f32, time_step: f32) -> u32 {
    step.saturating_add((seconds / time_step).round() as u32)
}

/// Sets the velocity of a full team along `direction`, limited by its slowest robot.
fn set_team_velocity(
    world: &mut World,
    rules: &GatheringRules,
    resource: BoxHandle,
    direction: Vector2<f32>,
) -> Result<(), SimError> {
    let speed = rules.reflexes.carry_speed.min(world.get_box(resource)?.top_speed());
    world.carry(resource, direction * speed)
}

fn touches_holder(
    world: &World,
    robot: RobotHandle,
    resource: BoxHandle,
) -> Result<bool, SimError> {
    let position = world.robot(robot)?.position();
    let radius = world.robot(robot)?.chassis().radius;
    let reach = |other: f32| (2.0 + ARRIVAL_TOLERANCE) * ((radius + other) / 2.0);
    let mut holders =
        world.get_box(resource)?.holders().filter_map(|holder| world.robot(holder).ok());
    Ok(holders
        .any(|holder| (holder.position() - position).norm() <= reach(holder.chassis().radius)))
}

enum ApproachStatus {
    Approaching,
    Gripped,
    /// The team filled up, or formed on another face.
    Rejected,
    TimedOut,
}
