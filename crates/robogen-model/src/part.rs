//! The kinds of module that a RoboGen robot is made of.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::BodyError;

/// RoboGen's limits, in meters and degrees.
pub(crate) const WHEEL_RADII: RangeInclusive<f64> = 0.03..=0.08;
pub(crate) const JOINT_LENGTHS: RangeInclusive<f64> = 0.02..=0.1;
pub(crate) const JOINT_TILTS: RangeInclusive<f64> = -90.0..=90.0;

/// A kind of module, with its parameters. Lengths are in meters and angles in degrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Part {
    /// The cube that holds the microcontroller. Its slots 0 to 5 face −x, +x, −y, +y, −z and +z.
    Core,
    /// A core without an inertial sensor.
    CoreNoImu,
    /// A plain cube. Its slots 0 to 4 face straight on, right, left, down and up.
    FixedBrick,
    /// A bent bar.
    ParametricJoint {
        /// From 0.02 to 0.1.
        length: f64,
        /// The bend, clockwise from above, from −90 to 90.
        tilt: f64,
        /// The twist of its far end, from −180 to 180.
        rotation: f64,
    },
    /// A wheel on a motor.
    ActiveWheel {
        /// From 0.03 to 0.08.
        radius: f64,
    },
    /// Three spokes on a motor.
    ActiveWheg {
        /// From 0.03 to 0.08.
        radius: f64,
    },
    /// A wheel that rolls freely.
    PassiveWheel {
        /// From 0.03 to 0.08.
        radius: f64,
    },
    /// A hinge with a servo.
    ActiveHinge,
    /// A hinge that swings freely.
    PassiveHinge,
    /// A motor that spins its child.
    Rotator,
    /// A proximity sensor that reaches 0.255 m.
    IrSensor,
    /// A light sensor, whose input is not modeled.
    LightSensor,
    /// A sensor set: proximity and seven colors, reaching 1 m.
    SensorMorphology,
    /// A sensor with five inputs of its own, which are not modeled.
    ColorSensor,
    /// A sensor that looks at the floor.
    TargetAreaDetector,
    /// A two-axis joint with servos. RoboGen leaves it out by default; its size and mass are taken as
    /// those of two active hinges.
    ActiveCardan,
    /// A free two-axis joint, likewise taken as two passive hinges.
    PassiveCardan,
    /// A bumper, likewise taken as a sensor's plate. Its inputs are not modeled.
    TouchSensor,
}

impl Part {
    /// How many children it can carry.
    pub fn slots(self) -> usize {
        match self {
            Self::Core | Self::CoreNoImu => 6,
            Self::FixedBrick => 5,
            Self::ParametricJoint { .. }
            | Self::PassiveWheel { .. }
            | Self::ActiveHinge
            | Self::PassiveHinge
            | Self::ActiveCardan
            | Self::PassiveCardan
            | Self::Rotator => 1,
            _ => 0,
        }
    }

    /// Kilograms.
    pub fn mass(self) -> f64 {
        let grams = match self {
            Self::Core | Self::CoreNoImu => 44.5,
            Self::FixedBrick => 10.2,
            Self::ParametricJoint { length, .. } => 2.0 + 137.0 * (length + 0.016),
            Self::ActiveWheel { .. } | Self::ActiveHinge => 18.0,
            Self::ActiveWheg { .. } => 16.0,
            Self::PassiveWheel { .. } => 8.0,
            Self::PassiveHinge => 6.0,
            Self::Rotator => 15.0,
            Self::ActiveCardan => 2.0 * 18.0,
            Self::PassiveCardan => 2.0 * 6.0,
            Self::IrSensor
            | Self::LightSensor
            | Self::SensorMorphology
            | Self::ColorSensor
            | Self::TouchSensor
            | Self::TargetAreaDetector => 2.0,
        };
        grams / 1000.0
    }

    pub(crate) fn is_core(self) -> bool {
        matches!(self, Self::Core | Self::CoreNoImu)
    }

    pub(crate) fn check(self) -> Result<(), BodyError> {
        let within = |name, value: f64, range: RangeInclusive<f64>| {
            let (min, max) = range.into_inner();
            if (min..=max).contains(&value) {
                Ok(())
            } else {
                Err(BodyError::OutOfRange { name, value, min, max })
            }
        };
        match self {
            Self::ParametricJoint { length, tilt, rotation } => {
                within("length", length, JOINT_LENGTHS)?;
                within("tilt", tilt, JOINT_TILTS)?;
                within("rotation", rotation, -180.0..=180.0)
            }
            Self::ActiveWheel { radius }
            | Self::ActiveWheg { radius }
            | Self::PassiveWheel { radius } => within("radius", radius, WHEEL_RADII),
            _ => Ok(()),
        }
    }
}
