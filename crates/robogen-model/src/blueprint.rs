//! What a flat simulator needs to know of a body.

use std::f64::consts::PI;

use nalgebra::{Isometry2, Isometry3, Point2, Vector3};

use crate::{Assembly, Body, ModuleHandle, Part};

/// The top speed of a wheel's motor, in radians a second.
const MOTOR_SPEED: f64 = 6.0 * PI;
/// The footprint's radius is rounded up to a multiple of this, in meters.
const RADIUS_STEP: f64 = 0.005;
/// Lengths that differ by less than this, in meters, are equal; so are unit vectors.
const ALIGNED: f64 = 1e-3;

/// A body as a disc on a differential drive, with sensors.
///
/// Lengths are in meters. The origin is the middle of the body's extent, x is ahead and y to the left.
/// Ahead is the side of the drive axle that the center of mass is not on.
///
/// ```
/// let blueprint = robogen_model::Body::dissertation().blueprint()?;
/// assert_eq!((blueprint.radius, blueprint.sensors.len()), (0.1, 4));
/// assert!((blueprint.drive.top_speed - 0.754).abs() < 1e-3);
/// # Ok::<(), robogen_model::BlueprintError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Blueprint {
    /// Half the greater of length and width, rounded up to 5 mm.
    pub radius: f32,
    /// From front to back.
    pub length: f32,
    /// From side to side.
    pub width: f32,
    /// From bottom to top.
    pub height: f32,
    /// Kilograms.
    pub mass: f32,
    /// Its driven wheels.
    pub drive: Drive,
    /// Its level rays, by how far they point from ahead, then left before right.
    pub sensors: Vec<SensorMount>,
    /// Where its first floor detector is.
    pub floor_detector: Option<Point2<f32>>,
}

/// Two driven wheels on one axle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drive {
    /// The middle of the axle.
    pub axle: Point2<f32>,
    /// The distance between the wheels.
    pub track: f32,
    /// The radius of each wheel.
    pub wheel_radius: f32,
    /// Meters a second.
    pub top_speed: f32,
}

/// What a ray reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SensorKind {
    /// How near the nearest thing is.
    Proximity,
    /// That, and its color.
    ProximityAndColor,
}

/// One ray.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SensorMount {
    /// Where it starts and points.
    pub pose: Isometry2<f32>,
    /// Its length.
    pub range: f32,
    /// What it reports.
    pub kind: SensorKind,
}

/// Why a body has no blueprint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BlueprintError {
    /// It cannot drive.
    #[error(
        "it has no pair of driven wheels: it needs two ActiveWheel parts of one radius that face away \
         from each other on one level axle, and has {wheels} in all"
    )]
    NoDrive {
        /// How many driven wheels it has.
        wheels: usize,
    },
    /// One of its sensors would give the controller nothing.
    #[error(
        "its {part} is not modeled: the sensors that are, are SensorMorphology, IrSensor and one \
         TargetAreaDetector"
    )]
    UnmodeledSensor {
        /// The sensor.
        module: ModuleHandle,
        /// What kind it is.
        part: &'static str,
    },
}

impl Body {
    /// Derives the footprint, drive and sensor mounts from the modules.
    ///
    /// Sensors that point more than 45° up or down see nothing on a floor, and are left out.
    ///
    /// # Errors
    /// If the body has no pair of driven wheels, or has a sensor that is not modeled.
    pub fn blueprint(&self) -> Result<Blueprint, BlueprintError> {
        self.check_sensors()?;
        self.blueprint_of_modeled_parts()
    }

    /// Checks that every sensor's inputs are modeled.
    ///
    /// # Errors
    /// Names the first color, light or touch sensor, or the second floor detector.
    pub fn check_sensors(&self) -> Result<(), BlueprintError> {
        let mut has_floor_detector = false;
        for (index, module) in self.modules().iter().enumerate() {
            let is_modeled = match module.part {
                Part::ColorSensor | Part::LightSensor | Part::TouchSensor => false,
                Part::TargetAreaDetector => !std::mem::replace(&mut has_floor_detector, true),
                _ => true,
            };
            if !is_modeled {
                let part = module.part.name();
                return Err(BlueprintError::UnmodeledSensor { module: ModuleHandle(index), part });
            }
        }
        Ok(())
    }

    /// The way that it drives, in degrees to the left of its core's x.
    ///
    /// ```
    /// assert_eq!(robogen_model::Body::dissertation().front_degrees()?, -90.0);
    /// # Ok::<(), robogen_model::BlueprintError>(())
    /// ```
    ///
    /// # Errors
    /// If the body has no pair of driven wheels.
    pub fn front_degrees(&self) -> Result<f32, BlueprintError> {
        let assembly = self.assemble();
        let placed = self.placed_parts(&assembly);
        let ahead = facing_ahead(&assembly, &placed, find_axle(&placed)?.0) * Vector3::x();
        Ok(tidy(libm::atan2(ahead.y, ahead.x).to_degrees()))
    }

    fn placed_parts(&self, assembly: &Assembly) -> Vec<(Part, Isometry3<f64>)> {
        (self.modules().iter().enumerate())
            .filter_map(|(index, module)| Some((module.part, assembly.pose(ModuleHandle(index))?)))
            .collect()
    }

    /// As [`blueprint`](Self::blueprint), but a sensor that is not modeled counts for its size and mass
    /// alone. Use it when you mount sensors of your own.
    ///
    /// # Errors
    /// If the body has no pair of driven wheels.
    pub fn blueprint_of_modeled_parts(&self) -> Result<Blueprint, BlueprintError> {
        self.blueprint_of(&self.assemble())
    }

    pub(crate) fn stance(&self, assembly: &Assembly) -> Result<Stance, BlueprintError> {
        let placed = self.placed_parts(assembly);
        let (hubs, wheel_radius) = find_axle(&placed)?;
        let axle = facing_ahead(assembly, &placed, hubs);
        let (low, high) = assembly.extent(&axle);
        let middle = nalgebra::center(&low, &high).xy();
        let frame = axle * Isometry3::translation(middle.x, middle.y, 0.0);
        Ok(Stance {
            frame,
            middle,
            size: high - low,
            track: (hubs[0] - hubs[1]).norm(),
            wheel_radius,
        })
    }

    pub(crate) fn blueprint_of(&self, assembly: &Assembly) -> Result<Blueprint, BlueprintError> {
        let Stance { frame, middle, size, track, wheel_radius } = self.stance(assembly)?;
        let mut sensors = Vec::new();
        let mut floor_detector = None;
        for (part, pose) in self.placed_parts(assembly) {
            let pose = frame.inv_mul(&pose);
            let at = pose.translation.vector.xy().map(tidy);
            let aim = (pose * Vector3::x()).map(tidy);
            let (kind, range) = match part {
                Part::IrSensor => (SensorKind::Proximity, 0.255),
                Part::SensorMorphology => (SensorKind::ProximityAndColor, 1.0),
                Part::TargetAreaDetector => {
                    floor_detector.get_or_insert(at.into());
                    continue;
                }
                _ => continue,
            };
            if aim.z.abs() <= aim.xy().norm() {
                sensors.push(SensorMount {
                    pose: Isometry2::new(at, libm::atan2f(aim.y, aim.x)),
                    range,
                    kind,
                });
            }
        }
        // So that the order of a body's lines does not change the order of the network's inputs.
        sensors.sort_by_key(|sensor| {
            let angle = sensor.pose.rotation.angle();
            let at = sensor.pose.translation;
            [angle.abs(), -angle, -at.y, -at.x].map(|value| (value * 1e4).round() as i64)
        });

        Ok(Blueprint {
            radius: ((size.x.max(size.y) / 2.0 / RADIUS_STEP - 1e-4).ceil() * RADIUS_STEP) as f32,
            length: tidy(size.x),
            width: tidy(size.y),
            height: tidy(size.z),
            mass: tidy(self.mass()),
            drive: Drive {
                axle: (-middle).map(tidy),
                track: tidy(track),
                wheel_radius: wheel_radius as f32,
                top_speed: (wheel_radius * MOTOR_SPEED) as f32,
            },
            sensors,
            floor_detector,
        })
    }
}

/// How a body stands on its wheels. Lengths are in meters.
pub(crate) struct Stance {
    /// The blueprint's frame, in the core's.
    pub frame: Isometry3<f64>,
    /// The middle of the body's extent, from the middle of the axle.
    middle: Point2<f64>,
    size: Vector3<f64>,
    track: f64,
    wheel_radius: f64,
}

impl Blueprint {
    /// The top speed of the largest wheel that RoboGen has, in meters a second.
    pub const FASTEST: f32 = (*crate::part::WHEEL_RADII.end() * MOTOR_SPEED) as f32;

    /// How fast it speeds up, in meters a second squared, if each of its two motors has this torque in
    /// newton meters. Each pushes with its torque over the wheel's radius.
    pub fn acceleration(&self, torque: f32) -> f32 {
        2.0 * torque / (self.drive.wheel_radius * self.mass)
    }
}

/// Rounds to a micrometer and drops the sign of zero, so that two ways to build one robot agree.
fn tidy(meters: f64) -> f32 {
    ((meters * 1e6).round() / 1e6 + 0.0) as f32
}

/// The hubs and radius of the first two driven wheels that share an axle.
fn find_axle(
    placed: &[(Part, Isometry3<f64>)],
) -> Result<([Vector3<f64>; 2], f64), BlueprintError> {
    let wheels: Vec<_> = (placed.iter())
        .filter_map(|(part, pose)| match *part {
            Part::ActiveWheel { radius } => {
                Some((pose.translation.vector, pose * Vector3::x(), radius))
            }
            _ => None,
        })
        .collect();
    for (index, &(a, out_a, radius_a)) in wheels.iter().enumerate() {
        for &(b, out_b, radius_b) in &wheels[index + 1..] {
            let along = (a - b).normalize();
            let errors =
                [radius_a - radius_b, along.z, (out_a - along).norm(), (out_b + along).norm()];
            if errors.iter().all(|error| error.abs() < ALIGNED) {
                return Ok(([a, b], radius_a));
            }
        }
    }
    Err(BlueprintError::NoDrive { wheels: wheels.len() })
}

/// The frame at the middle of the axle whose x is ahead. A balanced body faces where its sensors do.
fn facing_ahead(
    assembly: &Assembly,
    placed: &[(Part, Isometry3<f64>)],
    [a, b]: [Vector3<f64>; 2],
) -> Isometry3<f64> {
    let middle = (a + b) / 2.0;
    let across = (a - b).normalize().cross(&Vector3::z());
    let mut lean = (middle - assembly.center_of_mass().coords).dot(&across);
    if lean.abs() < 2.0 * ALIGNED {
        let rays = placed.iter().filter(|(part, _)| {
            matches!(part, Part::IrSensor | Part::SensorMorphology | Part::ColorSensor)
        });
        lean = rays.map(|(_, pose)| (pose * Vector3::x()).dot(&across)).sum::<f64>() + ALIGNED;
    }
    let ahead = across * lean.signum();
    Isometry3::new(middle, Vector3::z() * libm::atan2(ahead.y, ahead.x))
}
