//! What can differ from one robot to the next.

use nalgebra::{Point2, Vector2};
use serde::{Deserialize, Serialize};

use crate::error::{SimError, check_count};
use crate::pose::check_row;
use crate::{Chassis, RaySensor, WorldSettings};

/// One robot's size, drive and sensors, for [`World::set_builds`](crate::World::set_builds).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Build {
    /// Meters.
    pub radius: f32,
    /// The distance between the wheels, in meters.
    pub track: f32,
    /// The top speed of a wheel's rim, in meters a second.
    pub top_speed: f32,
    /// The most that a wheel's rim speeds up or slows down, in meters a second squared.
    pub acceleration: f32,
    /// What is in each of its slots for rays. It has as many slots as [`WorldSettings::rays`] has
    /// entries, and those past the end of this list are empty.
    pub rays: Vec<Option<RaySensor>>,
    /// Where its floor sensor sits, if it has one. It works only if the world has a
    /// [patch](WorldSettings::floor_sensor).
    pub floor_sensor: Option<Point2<f32>>,
}

impl WorldSettings {
    /// The build that every robot has when it is added.
    pub fn build(&self) -> Build {
        let Chassis { radius, track, top_speed, acceleration, .. } = self.chassis;
        Build {
            radius,
            track,
            top_speed,
            acceleration,
            rays: self.rays.iter().copied().map(Some).collect(),
            floor_sensor: self.floor_sensor.map(|sensor| sensor.mount),
        }
    }
}

impl Build {
    /// Its chassis, in a world whose bodies have this height.
    pub(crate) fn chassis(&self, height: f32) -> Chassis {
        let Self { radius, track, top_speed, acceleration, .. } = *self;
        Chassis { radius, height, track, top_speed, acceleration }
    }

    pub(crate) fn check(&self, settings: &WorldSettings) -> Result<(), SimError> {
        settings.check_chassis(self.chassis(settings.chassis.height))?;
        check_count("rays for each robot", self.rays.len(), settings.rays.len())?;
        self.rays.iter().flatten().try_for_each(|ray| ray.check(self.radius))?;
        let near_robot = Vector2::repeat(10.0 * self.radius);
        self.floor_sensor.map_or(Ok(()), |at| check_row(&[at.x, at.y, 1.0, 0.0], near_robot))
    }
}
