//! The state of every robot, as arrays padded to whole blocks of lanes.

use nalgebra::Vector2;
use serde::{Deserialize, Serialize};

use crate::BoxHandle;
use crate::simd::{LANES, Packed4};

/// What a robot is able to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RobotStatus {
    /// It senses, drives and can be nudged.
    Free,
    /// It is one rigid body with this box, and does not drive. It senses only if [holders do](crate::World::set_holders_sense).
    Holding(BoxHandle),
    /// It is a fixed obstacle for good.
    Broken,
}

/// The wheels and odometers of eight robots.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(align(32))]
pub(crate) struct Motors {
    /// The speeds of the left and right wheels, as shares of top speed.
    pub wheels: [[f32; LANES]; 2],
    /// 1 for a free robot; 0 for any other, and for padding.
    pub power: [f32; LANES],
    pub origin: [[f32; LANES]; 2],
    /// The square of the greatest distance from `origin`, up to the start of the last step.
    pub farthest: [f32; LANES],
}

/// A holder's place in its team. Teams are linked lists, so that a grip allocates nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grip {
    /// From the box's center to the robot's.
    pub offset: Vector2<f32>,
    pub next: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Robots {
    /// Not padded: its length is the number of robots.
    pub status: Vec<RobotStatus>,
    pub grips: Vec<Grip>,
    pub poses: Vec<Packed4>,
    pub motors: Vec<Motors>,
    pub forward: Vec<f32>,
    pub turn: Vec<f32>,
}

impl Robots {
    #[inline]
    pub fn len(&self) -> usize {
        self.status.len()
    }

    pub fn push(&mut self, pose: Packed4) {
        let robot = self.len();
        self.status.push(RobotStatus::Free);
        self.grips.push(Grip::default());
        let padded = self.len().next_multiple_of(LANES);
        self.poses.resize(padded, [0.0, 0.0, 1.0, 0.0]);
        self.motors.resize(padded / LANES, Motors::default());
        self.forward.resize(padded, 0.0);
        self.turn.resize(padded, 0.0);
        self.poses[robot] = pose;
        self.set_status(robot, RobotStatus::Free);
        self.mark_origin(robot);
    }

    /// Also stops the wheels.
    pub fn set_status(&mut self, robot: usize, status: RobotStatus) {
        self.status[robot] = status;
        let motors = &mut self.motors[robot / LANES];
        let lane = robot % LANES;
        motors.power[lane] = f32::from(status == RobotStatus::Free);
        motors.wheels.iter_mut().for_each(|wheel| wheel[lane] = 0.0);
    }

    #[inline]
    pub fn is_free(&self, robot: usize) -> bool {
        self.status[robot] == RobotStatus::Free
    }

    #[inline]
    pub fn position(&self, robot: usize) -> Vector2<f32> {
        let [x, y, ..] = self.poses[robot];
        Vector2::new(x, y)
    }

    #[inline]
    pub fn set_position(&mut self, robot: usize, position: Vector2<f32>) {
        let pose = &mut self.poses[robot];
        *pose = [position.x, position.y, pose[2], pose[3]];
    }

    /// One robot's value of a two-part field of [`Motors`].
    #[inline]
    pub fn lane(
        &self,
        robot: usize,
        field: impl Fn(&Motors) -> &[[f32; LANES]; 2],
    ) -> Vector2<f32> {
        let [x, y] = field(&self.motors[robot / LANES]);
        Vector2::new(x[robot % LANES], y[robot % LANES])
    }

    pub fn mark_origin(&mut self, robot: usize) {
        let [x, y, ..] = self.poses[robot];
        let motors = &mut self.motors[robot / LANES];
        let lane = robot % LANES;
        (motors.origin[0][lane], motors.origin[1][lane], motors.farthest[lane]) = (x, y, 0.0);
    }

    #[inline]
    pub fn farthest(&self, robot: usize) -> f32 {
        let now = (self.position(robot) - self.lane(robot, |motors| &motors.origin)).norm_squared();
        now.max(self.motors[robot / LANES].farthest[robot % LANES]).sqrt()
    }

    /// The holders of a team, from its first.
    pub fn team(&self, first: Option<u32>) -> impl Iterator<Item = usize> {
        std::iter::successors(first, |&robot| self.grips[robot as usize].next)
            .map(|robot| robot as usize)
    }
}
