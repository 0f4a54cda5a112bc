//! The baseline of the headline benchmark: a swarm as a Rust user would write it on rapier2d.
//!
//! Dynamic balls drive among the 50 fixed boxes of the `simple` environment. At each step each robot
//! casts four rays and runs a dense 33-20-2 network. It leaves out grips, transport and evolution, so
//! it does less than the code that it is compared with.
//!
//! Usage: `rapier-baseline ROBOTS STEPS`. Prints robot-steps a second.

use std::f32::consts::{FRAC_PI_4, PI, TAU};
use std::hint::black_box;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rapier2d::prelude::*;

const HALF_ARENA: f32 = 10.0;
const RADIUS: f32 = 0.1;
const TOP_SPEED: f32 = 0.754;
const TOP_TURN_RATE: f32 = 8.29;
const RAY_ANGLES: [f32; 4] = [0.0, FRAC_PI_4, -FRAC_PI_4, PI];
/// The side and count of each type of resource.
const BOXES: [(f32, usize); 5] = [(0.08, 30), (0.5, 5), (0.8, 5), (1.0, 5), (1.2, 5)];
const WALL_COLOR: u128 = 5;
const ROBOT_COLOR: u128 = 6;

struct Robot {
    body: RigidBodyHandle,
    hidden: [[f32; 33]; 20],
    output: [[f32; 20]; 2],
}

fn layer<const I: usize, const O: usize>(weights: &[[f32; I]; O], inputs: &[f32; I]) -> [f32; O] {
    std::array::from_fn(|unit| {
        let sum: f32 = weights[unit].iter().zip(inputs).map(|(w, x)| w * x).sum();
        1.0 / (1.0 + (-sum).exp())
    })
}

/// A spot where a circle of this radius overlaps none of those taken.
fn free_spot(taken: &mut Vec<(Vector, f32)>, radius: f32, rng: &mut Pcg64) -> Vector {
    let edge = HALF_ARENA - radius;
    loop {
        let spot = Vector::new(rng.random_range(-edge..edge), rng.random_range(2.0 - edge..edge));
        if taken.iter().all(|&(at, r)| at.distance(spot) > r + radius) {
            taken.push((spot, radius));
            return spot;
        }
    }
}

fn build(robots: usize) -> (PhysicsWorld, Vec<Robot>) {
    let mut rng = Pcg64::seed_from_u64(1);
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::ZERO;
    world.integration_parameters.dt = 0.005;
    for outward in [Vector::X, -Vector::X, Vector::Y, -Vector::Y] {
        let half = outward.abs() * 0.1 + outward.perp().abs() * HALF_ARENA;
        let wall =
            ColliderBuilder::cuboid(half.x, half.y).translation(outward * (HALF_ARENA + 0.1));
        world.insert_collider(wall.user_data(WALL_COLOR), None);
    }
    let mut taken = Vec::new();
    for (color, &(side, count)) in BOXES.iter().enumerate().rev() {
        for _ in 0..count {
            let collider = ColliderBuilder::cuboid(side / 2.0, side / 2.0)
                .translation(free_spot(&mut taken, side * 0.71, &mut rng))
                .rotation(rng.random_range(0.0..TAU));
            world.insert_collider(collider.user_data(color as u128), None);
        }
    }
    let swarm = (0..robots)
        .map(|_| {
            let body = RigidBodyBuilder::dynamic()
                .translation(free_spot(&mut taken, RADIUS, &mut rng))
                .rotation(rng.random_range(0.0..TAU));
            let mut weight = |_| rng.random_range(-1.0..1.0);
            Robot {
                body: world.insert(body, ColliderBuilder::ball(RADIUS).user_data(ROBOT_COLOR)).0,
                hidden: std::array::from_fn(|_| std::array::from_fn(&mut weight)),
                output: std::array::from_fn(|_| std::array::from_fn(&mut weight)),
            }
        })
        .collect();
    (world, swarm)
}

fn step(world: &mut PhysicsWorld, swarm: &[Robot], mounts: &[Vector; 4]) {
    for robot in swarm {
        let pose = *world.bodies[robot.body].position();
        let mut inputs = [0.0; 33];
        let queries =
            world.query_pipeline_with_filter(QueryFilter::default().exclude_rigid_body(robot.body));
        for (set, &mount) in mounts.iter().enumerate() {
            let direction = pose.rotation * mount;
            let ray = Ray::new(pose.translation + direction * RADIUS, direction);
            if let Some((collider, distance)) = queries.cast_ray(&ray, 1.0, true) {
                inputs[set * 8] = 1.0 - distance;
                inputs[set * 8 + 1 + world.colliders[collider].user_data as usize] = 1.0;
            }
        }
        inputs[32] = f32::from(pose.translation.y < 2.0 - HALF_ARENA);
        let [forward, turn] =
            layer(&robot.output, &layer(&robot.hidden, &inputs)).map(|o| 2.0 * o - 1.0);
        let scale = 1.0 / (forward.abs() + turn.abs()).max(1.0);
        let body = &mut world.bodies[robot.body];
        body.set_linvel(pose.rotation * Vector::X * (forward * scale * TOP_SPEED), true);
        body.set_angvel(turn * scale * TOP_TURN_RATE, true);
    }
    world.step();
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, robots, steps] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: rapier-baseline ROBOTS STEPS".into());
    };
    let (robots, steps): (usize, usize) = (robots.parse()?, steps.parse()?);
    let (mut world, swarm) = build(robots);
    let mounts = RAY_ANGLES.map(Vector::from_angle);
    let start = Instant::now();
    for _ in 0..steps {
        step(&mut world, &swarm, &mounts);
    }
    black_box(&world);
    println!("{}", (robots * steps) as f64 / start.elapsed().as_secs_f64());
    Ok(())
}
