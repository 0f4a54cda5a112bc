//! A body's modules, placed in space. This is the only module that speaks parry3d's glam types.

use std::f64::consts::FRAC_PI_2;

use nalgebra::{Isometry3, Point2, Point3, Vector3};
use parry3d::bounding_volume::BoundingVolume;
use parry3d::math::{Pose, Rotation, Vector};
use parry3d::shape::{Cuboid, SharedShape, TypedShape};

use crate::solid::{Solid, roll};
use crate::{Body, ModuleHandle, Part};

/// Parts that overlap by less than this, in meters, only touch.
const TOUCHING: f32 = 2e-4;

/// Where each module of a [`Body`] is, with every hinge straight. Lengths are in meters, in the frame
/// of the core, whose z points up.
///
/// ```
/// let assembly = robogen_model::Body::dissertation().assemble();
/// let (low, high) = assembly.extent(&nalgebra::Isometry3::identity());
/// assert!((high.z - low.z - 0.08).abs() < 1e-6); // As high as its wheels.
/// assert!(assembly.intersections().is_empty());
/// ```
pub struct Assembly {
    modules: Vec<Placed>,
}

/// The rectangle on the floor under a piece of a module.
pub(crate) struct Shadow {
    pub module: ModuleHandle,
    pub corners: [Point2<f64>; 4],
    /// The z of the piece's highest point.
    pub top: f64,
}

struct Placed {
    frame: Isometry3<f64>,
    solid: Solid,
    mass: f64,
    parent: Option<ModuleHandle>,
}

impl Body {
    /// Places the modules in space.
    pub fn assemble(&self) -> Assembly {
        let mut modules: Vec<Placed> = Vec::with_capacity(self.modules().len());
        for module in self.modules() {
            let frame = module.parent.map_or_else(Isometry3::identity, |(parent, slot)| {
                let slot = modules[parent.0].frame * modules[parent.0].solid.slots[slot];
                let turned = |quarters: u8| slot * roll(f64::from(quarters) * FRAC_PI_2);
                // RoboGen keeps bodies flat: bricks and joints lie level, whatever their orientation says.
                let level = (0..4).map(turned).find(|frame| (frame * Vector3::z()).z > 0.7);
                let flat = matches!(module.part, Part::FixedBrick | Part::ParametricJoint { .. });
                level.filter(|_| flat).unwrap_or_else(|| turned(module.orientation))
            });
            let parent = module.parent.map(|(parent, _)| parent);
            modules.push(Placed {
                frame,
                solid: Solid::of(module.part),
                mass: module.part.mass(),
                parent,
            });
        }
        Assembly { modules }
    }
}

impl Assembly {
    /// Where a module acts, with x pointing away from its parent: a wheel's hub, a sensor's lens, the
    /// core's center, or the face by which any other part is attached.
    pub fn pose(&self, module: ModuleHandle) -> Option<Isometry3<f64>> {
        self.modules.get(module.0).map(|placed| placed.frame * placed.solid.point)
    }

    /// The lowest and highest corners of the box around the body, as seen from `frame`.
    pub fn extent(&self, frame: &Isometry3<f64>) -> (Point3<f64>, Point3<f64>) {
        let mut low = Point3::from([f64::INFINITY; 3]);
        let mut high = Point3::from([f64::NEG_INFINITY; 3]);
        for placed in &self.modules {
            for (pose, shape) in &placed.solid.pieces {
                let corners = bounds(shape, &frame.inv_mul(&(placed.frame * pose)));
                (low, high) = (low.inf(&corners[0]), high.sup(&corners[1]));
            }
        }
        (low, high)
    }

    /// The z of the lowest point.
    pub(crate) fn lowest(&self) -> f64 {
        self.extent(&Isometry3::identity()).0.z
    }

    /// Each piece's shadow, in a level frame.
    pub(crate) fn shadows(&self, frame: &Isometry3<f64>) -> impl Iterator<Item = Shadow> {
        self.modules.iter().enumerate().flat_map(move |(index, placed)| {
            placed.solid.pieces.iter().map(move |(pose, shape)| {
                let pose = frame.inv_mul(&(placed.frame * pose));
                // Its rectangle lies along one of its own axes that is nearly level.
                let along = pose * Vector3::x();
                let along = if along.z.abs() < 0.7 { along } else { pose * Vector3::y() };
                let turn = Isometry3::rotation(Vector3::z() * libm::atan2(along.y, along.x));
                let [low, high] = bounds(shape, &turn.inv_mul(&pose));
                let corners = [(low.x, low.y), (high.x, low.y), (high.x, high.y), (low.x, high.y)];
                let corners = corners.map(|(x, y)| (turn * Point3::new(x, y, 0.0)).xy());
                Shadow { module: ModuleHandle(index), corners, top: high.z }
            })
        })
    }

    /// The center of mass, taking each module as evenly dense.
    pub fn center_of_mass(&self) -> Point3<f64> {
        let mut moment = Vector3::zeros();
        for Placed { frame, solid, mass, .. } in &self.modules {
            let volumes: Vec<f64> = solid
                .pieces
                .iter()
                .map(|(_, shape)| shape.mass_properties(1.0).mass().into())
                .collect();
            let density = mass / volumes.iter().sum::<f64>();
            for ((pose, _), volume) in solid.pieces.iter().zip(volumes) {
                moment += (frame * pose).translation.vector * volume * density;
            }
        }
        (moment / self.modules.iter().map(|placed| placed.mass).sum::<f64>()).into()
    }

    /// The pairs of modules that overlap, the earlier first, other than a parent and its child.
    pub fn intersections(&self) -> Vec<(ModuleHandle, ModuleHandle)> {
        let mut pieces = Vec::new();
        for (index, placed) in self.modules.iter().enumerate() {
            for (pose, shape) in &placed.solid.pieces {
                let pose = to_pose(&(placed.frame * pose));
                pieces.push((ModuleHandle(index), pose, shape, shape.compute_aabb(&pose)));
            }
        }
        let mut pairs = std::collections::BTreeSet::new();
        for (index, (b, pose_b, shape_b, aabb_b)) in pieces.iter().enumerate() {
            for (a, pose_a, shape_a, aabb_a) in &pieces[..index] {
                if a != b && self.modules[b.0].parent != Some(*a) && aabb_a.intersects(aabb_b) {
                    let test = parry3d::query::intersection_test(
                        pose_a,
                        &*shrunk(shape_a),
                        pose_b,
                        &*shrunk(shape_b),
                    );
                    pairs.extend(test.is_ok_and(|test| test.intersecting).then_some((*a, *b)));
                }
            }
        }
        pairs.into_iter().collect()
    }
}

impl std::fmt::Debug for Assembly {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.modules.iter().map(|placed| placed.frame)).finish()
    }
}

/// The lowest and highest corners of the box around a shape.
fn bounds(shape: &SharedShape, pose: &Isometry3<f64>) -> [Point3<f64>; 2] {
    let pose = to_pose(pose);
    [-1.0, 1.0].map(|sign| {
        let far = |axis| {
            shape
                .as_support_map()
                .map_or(0.0, |map| map.support_point(&pose, axis * sign).dot(axis))
        };
        Point3::from(Vector::AXES.map(far).map(f64::from))
    })
}

/// Without the skin within which parts only touch.
fn shrunk(shape: &SharedShape) -> SharedShape {
    match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => {
            SharedShape::new(Cuboid::new(cuboid.half_extents - TOUCHING / 2.0))
        }
        TypedShape::Cylinder(disc) => {
            SharedShape::cylinder(disc.half_height - TOUCHING / 2.0, disc.radius - TOUCHING / 2.0)
        }
        _ => shape.clone(),
    }
}

fn to_pose(pose: &Isometry3<f64>) -> Pose {
    let pose = pose.cast::<f32>();
    Pose::from_parts(
        Vector::from_array(pose.translation.vector.into()),
        Rotation::from_array(pose.rotation.coords.into()),
    )
}
