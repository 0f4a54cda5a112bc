//! Reading the state of robots and boxes.

use nalgebra::{Isometry2, Point2};

use crate::pose::to_isometry;
use crate::state::world_state::WorldState;
use crate::world::World;
use crate::{
    BoxHandle, BoxSettings, Build, Chassis, Footprint, Outline, RobotHandle, RobotStatus, SimError,
    StaticShape,
};

/// One robot of a [`World`].
#[derive(Clone, Copy)]
pub struct RobotView<'a> {
    world_state: &'a WorldState,
    index: usize,
}

/// One box of a [`World`].
#[derive(Clone, Copy)]
pub struct BoxView<'a> {
    world_state: &'a WorldState,
    index: usize,
}

impl World {
    /// How many robots there are, broken ones included.
    #[inline]
    pub fn robot_count(&self) -> usize {
        self.world_state.robots.len()
    }

    /// One robot.
    ///
    /// # Errors
    /// If there is no such robot.
    #[inline]
    pub fn robot(&self, robot: RobotHandle) -> Result<RobotView<'_>, SimError> {
        Ok(RobotView { world_state: &self.world_state, index: self.robot_index(robot)? })
    }

    /// Every robot, in the order added.
    #[inline]
    pub fn robots(&self) -> impl ExactSizeIterator<Item = RobotView<'_>> {
        (0..self.robot_count()).map(|index| RobotView { world_state: &self.world_state, index })
    }

    /// The robots that have broken down, in order.
    #[inline]
    pub fn broken_robots(&self) -> impl Iterator<Item = RobotHandle> {
        let statuses = &self.world_state.robots.status;
        // Unlike a search, this runs on vector instructions.
        let has_any =
            statuses.iter().fold(false, |any, status| any | matches!(status, RobotStatus::Broken));
        let robots = self.robots().take(if has_any { statuses.len() } else { 0 });
        robots.filter(|robot| robot.status() == RobotStatus::Broken).map(RobotView::handle)
    }

    /// One box.
    ///
    /// # Errors
    /// If there is no such box, or it was removed.
    #[inline]
    pub fn get_box(&self, handle: BoxHandle) -> Result<BoxView<'_>, SimError> {
        Ok(BoxView { world_state: &self.world_state, index: self.box_index(handle)? })
    }

    /// The radius of the [round wall](Self::set_round_wall), if there is one.
    pub fn round_wall(&self) -> Option<f32> {
        self.world_state.round_wall
    }

    /// The floor that fixed obstacles keep bodies off, for drawing. Figures may overlap.
    pub fn obstacle_figures(&self) -> impl Iterator<Item = &StaticShape> {
        self.world_state.obstacles.iter().flat_map(|obstacle| obstacle.solid())
    }

    /// Every box that has not been removed, in the order added.
    pub fn boxes(&self) -> impl Iterator<Item = BoxView<'_>> {
        (0..self.world_state.boxes.states.len())
            .filter_map(|index| self.get_box(BoxHandle::from_index(index)).ok())
    }
}

impl RobotView<'_> {
    /// Its handle, which also gives its index.
    #[inline]
    pub fn handle(self) -> RobotHandle {
        RobotHandle::from_index(self.index)
    }

    /// Its center and heading.
    #[inline]
    pub fn pose(self) -> Isometry2<f32> {
        to_isometry(&self.world_state.robots.poses[self.index])
    }

    /// Its center.
    #[inline]
    pub fn position(self) -> Point2<f32> {
        self.world_state.robots.position(self.index).into()
    }

    /// Its size and drive.
    #[inline]
    pub fn chassis(self) -> Chassis {
        self.world_state.robot_parameters.chassis(self.index)
    }

    /// Its size, drive and sensors.
    pub fn build(self) -> Build {
        let robot_parameters = &self.world_state.robot_parameters;
        robot_parameters
            .builds()
            .get(self.index)
            .cloned()
            .unwrap_or_else(|| robot_parameters.given.build())
    }

    /// Its disc.
    pub fn footprint(self) -> Footprint {
        Footprint {
            outline: Outline::Disc(self.world_state.robot_parameters.radius(self.index)),
            pose: self.pose(),
        }
    }

    /// Whether it is free, holds a box or has broken down.
    #[inline]
    pub fn status(self) -> RobotStatus {
        self.world_state.robots.status[self.index]
    }

    /// The speeds of its left and right wheels' rims, in meters a second.
    pub fn wheel_speeds(self) -> [f32; 2] {
        (self.world_state.robots.lane(self.index, |motors| &motors.wheels)
            * self.chassis().top_speed)
            .into()
    }

    /// Where it was added, or stood at the last [`World::mark_origins`].
    #[inline]
    pub fn origin(self) -> Point2<f32> {
        self.world_state.robots.lane(self.index, |motors| &motors.origin).into()
    }

    /// The farthest that it has been from its [`origin`](Self::origin), in meters.
    #[inline]
    pub fn farthest(self) -> f32 {
        self.world_state.robots.farthest(self.index)
    }
}

impl<'a> BoxView<'a> {
    /// Its handle, which also gives its index.
    #[inline]
    pub fn handle(self) -> BoxHandle {
        BoxHandle::from_index(self.index)
    }

    /// Its center and orientation.
    #[inline]
    pub fn pose(self) -> Isometry2<f32> {
        to_isometry(&self.world_state.boxes.poses[self.index])
    }

    /// Its center.
    #[inline]
    pub fn position(self) -> Point2<f32> {
        self.world_state.boxes.position(self.index).into()
    }

    /// Its size, color and weight.
    #[inline]
    pub fn settings(self) -> &'a BoxSettings {
        &self.world_state.boxes.states[self.index].settings
    }

    /// Its rectangle.
    pub fn footprint(self) -> Footprint {
        Footprint { outline: Outline::Box(self.settings().size), pose: self.pose() }
    }

    /// The robots that hold it, the latest first.
    pub fn holders(self) -> impl Iterator<Item = RobotHandle> {
        self.world_state
            .robots
            .team(self.world_state.boxes.states[self.index].first_holder)
            .map(RobotHandle::from_index)
    }

    /// The fastest that it can be carried, in meters a second: the top speed of its slowest holder, or
    /// with no holder, that of the world's settings.
    pub fn top_speed(self) -> f32 {
        let robot_parameters = &self.world_state.robot_parameters;
        let speeds =
            self.holders().map(|holder| robot_parameters.chassis(holder.index()).top_speed);
        speeds.reduce(f32::min).unwrap_or(robot_parameters.given.chassis.top_speed)
    }

    /// Whether it is being [carried](World::carry).
    #[inline]
    pub fn is_carried(self) -> bool {
        self.world_state.boxes.states[self.index].transport_command.is_some()
    }
}

impl std::fmt::Debug for RobotView<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "robot {} at {} ({:?})", self.index, self.position(), self.status())
    }
}

impl std::fmt::Debug for BoxView<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "box {} at {}", self.index, self.position())
    }
}
