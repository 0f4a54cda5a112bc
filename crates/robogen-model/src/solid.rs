//! The shape of each part and the places of its slots.
//!
//! A part's frame has its origin on the face that it is attached by, and x pointing away from its
//! parent. A core's is at its center. Sizes here are in millimeters.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use nalgebra::{Isometry3, Vector3};
use parry3d::shape::SharedShape;

use crate::Part;

const CUBE: [f64; 3] = [41.0, 41.0, 35.5];
const MOTOR: [f64; 3] = [36.8, 14.0, 14.0];
const SENSOR: [f64; 3] = [5.5, 23.3, 23.0];
const WHEEL_THICKNESS: f64 = 3.0;
/// How far out a driven and a passive wheel's center planes are.
const DRIVEN_HUB: f64 = 29.5;
const PASSIVE_HUB: f64 = 4.5;
/// A joint runs this far before its bend, and this much more than its length after it. Both come from
/// where the diagonal sensors of the dissertation's robot were measured.
const JOINT_ENDS: [f64; 2] = [6.0, 8.0];

/// A part's pieces, its slots, and where it acts: a wheel's hub or a sensor's lens.
pub(crate) struct Solid {
    pub pieces: Vec<(Isometry3<f64>, SharedShape)>,
    pub slots: Vec<Isometry3<f64>>,
    pub point: Isometry3<f64>,
}

fn out(millimeters: f64) -> Isometry3<f64> {
    Isometry3::translation(millimeters / 1000.0, 0.0, 0.0)
}

fn yaw(angle: f64) -> Isometry3<f64> {
    Isometry3::rotation(Vector3::z() * angle)
}

pub(crate) fn roll(angle: f64) -> Isometry3<f64> {
    Isometry3::rotation(Vector3::x() * angle)
}

/// A cuboid that runs out along x from `start`.
fn bar(start: Isometry3<f64>, size: [f64; 3]) -> (Isometry3<f64>, SharedShape) {
    let [x, y, z] = size.map(|side| (side / 2000.0) as f32);
    (start * out(size[0] / 2.0), SharedShape::cuboid(x, y, z))
}

/// A disc around x, centered at `hub`, with a radius in meters.
fn disc(hub: f64, thickness: f64, radius: f64) -> (Isometry3<f64>, SharedShape) {
    (out(hub) * yaw(FRAC_PI_2), SharedShape::cylinder((thickness / 2000.0) as f32, radius as f32))
}

impl Solid {
    pub fn of(part: Part) -> Self {
        let start = Isometry3::identity();
        // From a cube's center.
        let side = out(CUBE[0] / 2.0);
        let bottom_and_top = [FRAC_PI_2, -FRAC_PI_2]
            .map(|angle| Isometry3::rotation(Vector3::y() * angle) * out(CUBE[2] / 2.0));
        let (pieces, slots, point) = match part {
            Part::Core | Part::CoreNoImu => {
                let sides = [PI, 0.0, -FRAC_PI_2, FRAC_PI_2].map(|angle| yaw(angle) * side);
                (vec![bar(side.inverse(), CUBE)], [&sides[..], &bottom_and_top].concat(), 0.0)
            }
            Part::FixedBrick => {
                let sides = [0.0, -FRAC_PI_2, FRAC_PI_2].map(|angle| side * yaw(angle) * side);
                let ends = bottom_and_top.map(|end| side * end);
                (vec![bar(start, CUBE)], [&sides[..], &ends].concat(), 0.0)
            }
            Part::ParametricJoint { length, tilt, rotation } => {
                let bend = out(JOINT_ENDS[0]) * yaw(-tilt.to_radians());
                let arm = 1000.0 * length + JOINT_ENDS[1];
                let pieces =
                    vec![bar(start, [JOINT_ENDS[0], 10.0, 20.0]), bar(bend, [arm, 10.0, 20.0])];
                (pieces, vec![bend * out(arm) * roll(rotation.to_radians())], 0.0)
            }
            Part::ActiveWheel { radius } => (
                vec![bar(start, MOTOR), disc(DRIVEN_HUB, WHEEL_THICKNESS, radius)],
                vec![],
                DRIVEN_HUB,
            ),
            Part::ActiveWheg { radius } => {
                let spoke = |k| {
                    bar(
                        out(DRIVEN_HUB) * roll(k * TAU / 3.0) * yaw(FRAC_PI_2),
                        [1000.0 * radius, 4.0, 4.0],
                    )
                };
                (vec![bar(start, MOTOR), spoke(0.0), spoke(1.0), spoke(2.0)], vec![], DRIVEN_HUB)
            }
            Part::PassiveWheel { radius } => (
                vec![disc(PASSIVE_HUB, WHEEL_THICKNESS, radius)],
                vec![out(2.0 * PASSIVE_HUB)],
                PASSIVE_HUB,
            ),
            Part::ActiveHinge => (
                vec![bar(start, [20.5, 36.0, 13.0]), bar(out(20.5), [27.5, 36.5, 16.25])],
                vec![out(48.0)],
                0.0,
            ),
            Part::PassiveHinge => (vec![bar(start, [41.0, 20.0, 2.0])], vec![out(41.0)], 0.0),
            Part::ActiveCardan | Part::PassiveCardan => {
                let Self { pieces, slots, .. } = Self::of(if part == Part::ActiveCardan {
                    Part::ActiveHinge
                } else {
                    Part::PassiveHinge
                });
                let second = slots[0] * roll(FRAC_PI_2);
                let turned = Vec::from_iter(
                    pieces.iter().map(|(pose, shape)| (second * pose, shape.clone())),
                );
                ([pieces, turned].concat(), vec![slots[0] * slots[0]], 0.0)
            }
            Part::Rotator => (vec![bar(start, MOTOR)], vec![out(MOTOR[0])], 0.0),
            Part::LightSensor => (vec![disc(1.0, 2.0, 0.008)], vec![], 2.0),
            Part::IrSensor
            | Part::SensorMorphology
            | Part::ColorSensor
            | Part::TouchSensor
            | Part::TargetAreaDetector => (vec![bar(start, SENSOR)], vec![], SENSOR[0]),
        };
        Self { pieces, slots, point: out(point) }
    }
}
