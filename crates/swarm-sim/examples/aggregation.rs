//! Aggregation with one binary sensor and no memory: a robot that sees another turns on the spot, and
//! one that sees none backs along a circle (Gauci, Chen, Li, Dodd and Groß, 2014).

use swarm_sim::nalgebra::Vector2;
use swarm_sim::rand::SeedableRng;
use swarm_sim::rand_pcg::Pcg64;
use swarm_sim::{Object, RaySensor, Rect, SimError, World, WorldSettings};

/// The root mean square distance of the robots from their centroid, in meters.
fn spread(world: &World) -> f32 {
    let count = world.robot_count() as f32;
    let centroid =
        world.robots().map(|robot| robot.position().coords).sum::<Vector2<f32>>() / count;
    (world.robots().map(|robot| (robot.position().coords - centroid).norm_squared()).sum::<f32>()
        / count)
        .sqrt()
}

fn main() -> Result<(), SimError> {
    let mut world = World::new(WorldSettings {
        rays: vec![RaySensor::on_rim(0.1, 0.0, 30.0)],
        ..WorldSettings::default()
    })?;
    world.scatter_robots(40, Rect::new([-6.0, -6.0], [6.0, 6.0]), &mut Pcg64::seed_from_u64(1))?;
    let first = spread(&world);
    for minute in 1..=5 {
        for _ in 0..12_000 {
            world.sense();
            let (hits, commands) = world.hits_and_commands();
            commands.forward.fill(-0.85);
            commands.turn.fill(-0.15);
            for hit in hits.iter().filter(|hit| matches!(hit.object(), Object::Robot(_))) {
                (commands.forward[hit.robot.index()], commands.turn[hit.robot.index()]) =
                    (0.0, -1.0);
            }
            world.step();
        }
        println!("minute {minute}: spread {:.2} m, from {first:.2} m", spread(&world));
    }
    assert!(spread(&world) < first / 2.0);
    Ok(())
}
