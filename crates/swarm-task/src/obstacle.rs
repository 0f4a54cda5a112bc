//! Things in the way, which sensors take for walls.

use std::f32::consts::{FRAC_PI_2, PI};

use nalgebra::{Isometry2, Isometry3, Vector2, Vector3};
use serde::{Deserialize, Serialize};
use swarm_sim::parry3d::math::Vector;
use swarm_sim::parry3d::shape::SharedShape;
use swarm_sim::{BoxSettings, MAX_SIDE, Rect, SimError, Weight, World};

use crate::colors::WALL_COLOR;

/// The most corners of a polygon.
const MAX_CORNERS: usize = 10_000;

/// Something in the way. Lengths are in meters from the arena's center, x east and y north. All but a
/// box with a mass are fixed, and may reach past the arena's walls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Obstacle {
    /// A rectangle.
    Box {
        /// Its center.
        at: [f32; 2],
        /// Its sides along x and y, before it is turned.
        size: [f32; 2],
        /// How far it is turned to the left.
        #[serde(default)]
        degrees: f32,
        /// In kilograms, if robots can shove it.
        #[serde(default)]
        mass: Option<f32>,
    },
    /// A pillar.
    Disc {
        /// Its center.
        at: [f32; 2],
        /// Its radius.
        radius: f32,
    },
    /// A wall with round ends.
    Capsule {
        /// The center of one end.
        from: [f32; 2],
        /// The center of the other.
        to: [f32; 2],
        /// Half its thickness.
        radius: f32,
    },
    /// A convex polygon.
    Polygon {
        /// Its corners, in order either way around.
        corners: Vec<[f32; 2]>,
    },
    /// Triangles in space, solid if they close. The floor is at z = 0, and only what is below the robots' height matters.
    Mesh {
        /// Points.
        vertices: Vec<[f32; 3]>,
        /// Three places among the points, counted from 0, for each triangle.
        triangles: Vec<[u32; 3]>,
    },
    /// A round wall about the arena's center, which everything stays inside.
    RoundWall {
        /// Its radius.
        radius: f32,
    },
}

/// Why an obstacle was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what it is")]
pub enum ObstacleError {
    #[error("it is wholly outside the arena, or above or below the robots")]
    OutOfTheWay,
    #[error(
        "it needs 3 to {MAX_CORNERS} corners, in order around a convex polygon; cut any other shape into several"
    )]
    NotConvex,
    #[error(
        "it needs at least one triangle, and each must name three of its vertices, counted from 0"
    )]
    BadTriangles,
    #[error("it leaves the whole target area outside")]
    HidesTarget,
    #[error("there is already a round wall")]
    SecondRoundWall,
    #[error(transparent)]
    Sim(#[from] SimError),
}

fn check(name: &'static str, value: f32, min: f32, max: f32) -> Result<(), SimError> {
    if (min..=max).contains(&value) {
        Ok(())
    } else {
        Err(SimError::OutOfRange { name, value, min, max })
    }
}

/// Checks that the points are numbers, and that something within `margin` of them can be in the arena.
fn check_place(
    world: &World,
    points: impl IntoIterator<Item = [f32; 2]>,
    margin: f32,
) -> Result<(), ObstacleError> {
    let mut bounds = Rect::new([f32::INFINITY; 2], [f32::NEG_INFINITY; 2]);
    for point @ [x, y] in points {
        check("its x", x, -MAX_SIDE, MAX_SIDE)?;
        check("its y", y, -MAX_SIDE, MAX_SIDE)?;
        bounds = Rect { min: bounds.min.inf(&point.into()), max: bounds.max.sup(&point.into()) };
    }
    let reach = world.settings().arena().grown(margin);
    let meets = bounds.min <= reach.max && bounds.max >= reach.min;
    if meets { Ok(()) } else { Err(ObstacleError::OutOfTheWay) }
}

/// Whether the corners turn one way, and go around once.
fn is_convex(corners: &[[f32; 2]]) -> bool {
    let corner = |index: usize| Vector2::from(corners[index % corners.len()]);
    let sides = Vec::from_iter((0..corners.len()).map(|index| corner(index + 1) - corner(index)));
    let turns = sides.iter().zip(sides.iter().cycle().skip(1));
    let turns = Vec::from_iter(turns.map(|(a, b)| libm::atan2f(a.perp(b), a.dot(b))));
    let total = turns.iter().sum::<f32>();
    (total.abs() - 2.0 * PI).abs() < 0.1
        && turns.iter().all(|turn| (-1e-3..PI).contains(&(turn * total.signum())))
}

/// `None` unless the corners make a convex polygon. parry3d's own hull would flatten a thin one.
fn prism(corners: &[[f32; 2]], height: f32) -> Option<SharedShape> {
    let mut corners = corners.to_vec();
    corners.dedup();
    if corners.first() == corners.last() {
        corners.pop();
    }
    if corners.len() > MAX_CORNERS || !is_convex(&corners) {
        return None;
    }
    // Corner i has the points 2i at the floor, and 2i + 1 at the top.
    let points = corners.iter().flat_map(|&[x, y]| [0.0, height].map(|z| Vector::new(x, y, z)));
    let count = 2 * corners.len() as u32;
    let mut faces = Vec::new();
    for this in (0..count).step_by(2) {
        let next = (this + 2) % count;
        faces.extend([[this, next, next + 1], [this, next + 1, this + 1]]);
        if this != 0 && next != 0 {
            faces.extend([[0, next, this], [1, this + 1, next + 1]]);
        }
    }
    SharedShape::convex_mesh(points.collect(), &faces)
}

/// The simulator fills the mesh's closed surfaces. A mesh that is wound inward is reversed.
fn mesh(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<SharedShape, ObstacleError> {
    let vertices = Vec::from_iter(vertices.iter().copied().map(Vector::from_array));
    let volume = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| vertices[vertex as usize] - vertices[0]);
        a.dot(b.cross(c))
    };
    let mut triangles = triangles.to_vec();
    if triangles.iter().map(volume).sum::<f32>() < 0.0 {
        triangles.iter_mut().for_each(|triangle| triangle.reverse());
    }
    SharedShape::trimesh(vertices, triangles).map_err(|_| ObstacleError::BadTriangles)
}

impl Obstacle {
    /// `robot_mass` is in kilograms.
    pub(crate) fn add_to(&self, world: &mut World, robot_mass: f32) -> Result<(), ObstacleError> {
        let height = world.settings().chassis.height;
        let (shape, pose) = match *self {
            Self::Box { at, size, degrees, mass } => {
                check("its angle in degrees", degrees, -1e9, 1e9)?;
                if let Some(mass) = mass {
                    check("its mass in kilograms", mass, 0.01 * robot_mass, f32::INFINITY)?;
                    let weight = Weight::Loose((mass / robot_mass).clamp(0.01, 1e4));
                    let settings = BoxSettings { size: size.into(), color: WALL_COLOR, weight };
                    world.add_box(settings, Isometry2::new(at.into(), degrees.to_radians()))?;
                    return Ok(());
                }
                check("its width", size[0], 0.001, MAX_SIDE)?;
                check("its length", size[1], 0.001, MAX_SIDE)?;
                let turn = Isometry2::rotation(degrees.to_radians());
                let corner = |[x, y]: [f32; 2]| {
                    (Vector2::from(at) + turn * Vector2::new(x * size[0], y * size[1])).into()
                };
                check_place(
                    world,
                    [[0.5, 0.5], [0.5, -0.5], [-0.5, 0.5], [-0.5, -0.5]].map(corner),
                    0.0,
                )?;
                let center = Vector3::new(at[0], at[1], 0.0);
                let shape = SharedShape::cuboid(size[0] / 2.0, size[1] / 2.0, height);
                (shape, Isometry3::new(center, Vector3::z() * degrees.to_radians()))
            }
            Self::Disc { at: at @ [x, y], radius } => {
                check("its radius", radius, 0.001, MAX_SIDE)?;
                check_place(world, [at], radius)?;
                let upright = Isometry3::new(Vector3::new(x, y, 0.0), Vector3::x() * FRAC_PI_2);
                (SharedShape::cylinder(height, radius), upright)
            }
            Self::Capsule { from, to, radius } => {
                check("its radius", radius, 0.0005, MAX_SIDE)?;
                check_place(world, [from, to], radius)?;
                let [from, to] = [from, to].map(|[x, y]| Vector::new(x, y, height / 2.0));
                (SharedShape::capsule(from, to, radius), Isometry3::identity())
            }
            Self::Polygon { ref corners } => {
                let shape = prism(corners, height).ok_or(ObstacleError::NotConvex)?;
                check_place(world, corners.iter().copied(), 0.0)?;
                (shape, Isometry3::identity())
            }
            Self::Mesh { ref vertices, ref triangles } => {
                if triangles.as_flattened().iter().any(|&vertex| vertex as usize >= vertices.len())
                {
                    return Err(ObstacleError::BadTriangles);
                }
                vertices
                    .iter()
                    .try_for_each(|&[_, _, z]| check("its z", z, -MAX_SIDE, MAX_SIDE))?;
                check_place(world, vertices.iter().map(|&[x, y, _]| [x, y]), 0.0)?;
                if vertices.iter().all(|&[_, _, z]| z <= 0.0)
                    || vertices.iter().all(|&[_, _, z]| z >= height)
                {
                    return Err(ObstacleError::OutOfTheWay);
                }
                (mesh(vertices, triangles)?, Isometry3::identity())
            }
            Self::RoundWall { .. } if world.round_wall().is_some() => {
                return Err(ObstacleError::SecondRoundWall);
            }
            Self::RoundWall { radius } if radius >= world.settings().size.norm() / 2.0 => {
                return Err(ObstacleError::OutOfTheWay);
            }
            Self::RoundWall { radius } => return Ok(world.set_round_wall(radius)?),
        };
        world.add_obstacle(shape, pose, WALL_COLOR)?;
        Ok(())
    }
}
