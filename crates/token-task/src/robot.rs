//! The task's robot.

use nalgebra::{Isometry2, Point2};
use swarm_task::robogen_model::{Blueprint, Drive, SensorKind, SensorMount};

const RADIUS: f32 = 0.1;
const RAY_DEGREES: [f32; 12] =
    [0.0, 15.0, -15.0, 30.0, -30.0, 45.0, -45.0, 90.0, -90.0, 135.0, -135.0, 180.0];
const RAY_LENGTH: f32 = 0.64;

/// The paper counts time in steps, so this many seconds for one is our choice.
pub(crate) const STEP: f32 = 0.1;
/// The wheels are this many meters apart, which is also our choice.
const TRACK: f32 = 0.1;
/// The meters that a wheel rolls in a step of driving at full speed, and in one of turning by 30°.
const DRIVING: f32 = 0.08;
const TURNING: f32 = 30f32.to_radians() * TRACK / 2.0;
pub(crate) const TURN_SHARE: f32 = TURNING / (DRIVING + TURNING);

pub(crate) fn blueprint() -> Blueprint {
    let ray = |degrees: f32| SensorMount {
        pose: Isometry2::rotation(degrees.to_radians()) * Isometry2::translation(RADIUS, 0.0),
        range: RAY_LENGTH,
        kind: SensorKind::ProximityAndColor,
    };
    Blueprint {
        radius: RADIUS,
        length: 2.0 * RADIUS,
        width: 2.0 * RADIUS,
        height: 0.08,
        mass: 0.3,
        drive: Drive {
            axle: Point2::origin(),
            track: TRACK,
            wheel_radius: 0.04,
            top_speed: (DRIVING + TURNING) / STEP,
        },
        sensors: RAY_DEGREES.map(ray).into(),
        floor_detector: None,
    }
}
