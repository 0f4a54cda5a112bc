//! Small scenes whose outcome arithmetic gives.

use std::f32::consts::{FRAC_PI_2, PI};

use swarm_sim::nalgebra::{Isometry2, Isometry3, Point2, Vector2, Vector3};
use swarm_sim::parry3d::math::{Pose, Vector};
use swarm_sim::parry3d::shape::SharedShape;
use swarm_sim::rand::{RngExt, SeedableRng};
use swarm_sim::rand_pcg::Pcg32;
use swarm_sim::*;

const AHEAD: Command = Command { forward: 1.0, turn: 0.0 };
const SOUTH: Vector2<f32> = Vector2::new(0.0, -0.5);

fn world() -> World {
    World::new(WorldSettings::default()).unwrap()
}

fn at(x: f32, y: f32, angle: f32) -> Isometry2<f32> {
    Isometry2::new(Vector2::new(x, y), angle)
}

fn run(world: &mut World, steps: usize) {
    (0..steps).for_each(|_| world.step());
}

fn position(world: &World, robot: RobotHandle) -> Point2<f32> {
    world.robot(robot).unwrap().position()
}

fn driver(world: &mut World, pose: Isometry2<f32>) -> RobotHandle {
    let robot = world.add_robot(pose).unwrap();
    world.set_command(robot, AHEAD).unwrap();
    robot
}

/// A box with `holders` of its `places` taken on its +x face.
fn team(
    world: &mut World,
    side: f32,
    places: usize,
    holders: impl Iterator<Item = usize>,
    pose: Isometry2<f32>,
) -> BoxHandle {
    let held = world.add_box(BoxSettings::square(side, 2), pose).unwrap();
    for place in holders {
        let aside = (place as f32 - (places - 1) as f32 / 2.0) * (side / places as f32).max(0.2);
        let robot = world.add_robot(pose * at(side / 2.0 + 0.1, aside, PI)).unwrap();
        world.grip(robot, held).unwrap();
    }
    held
}

#[test]
fn a_robot_reaches_top_speed_at_its_acceleration() {
    let mut world = world();
    let robot = driver(&mut world, at(0.0, 0.0, 0.0));
    run(&mut world, 15);
    assert!((world.robot(robot).unwrap().wheel_speeds()[0] - 0.375).abs() < 1e-5);
    run(&mut world, 385);
    // Two seconds at 0.75 m/s, less half of the 29 steps before the first at full speed.
    assert!((position(&world, robot).x - 0.75 * 0.005 * (400.0 - 14.5)).abs() < 1e-4);
    assert_eq!(world.robot(robot).unwrap().farthest(), position(&world, robot).x);
}

#[test]
fn unequal_wheels_drive_a_circle_and_commands_are_scaled_together() {
    let mut settings = WorldSettings::default();
    settings.chassis.acceleration = f32::INFINITY;
    let mut world = World::new(settings).unwrap();
    let robot = world.add_robot(Isometry2::identity()).unwrap();
    world.set_command(robot, Command { forward: 1.0, turn: 0.25 }).unwrap();
    run(&mut world, 5000);
    // Wheels at 0.6 and 1 of top speed: a radius of 4 half tracks, at 0.4 × 0.75 / 0.18 rad/s.
    let radius = 0.36;
    let angle = 0.4 * 0.75 / 0.18 * 25.0f32;
    assert!(
        (position(&world, robot) - Point2::new(radius * angle.sin(), radius * (1.0 - angle.cos())))
            .norm()
            < 2e-4
    );
    assert!((world.robot(robot).unwrap().farthest() - 2.0 * radius).abs() < 2e-4);
}

#[test]
fn commands_that_are_not_numbers_stop_a_robot() {
    let mut world = world();
    let robot = world.add_robot(Isometry2::identity()).unwrap();
    world.set_command(robot, Command { forward: f32::NAN, turn: f32::INFINITY }).unwrap();
    run(&mut world, 100);
    assert_eq!(
        (position(&world, robot), world.robot(robot).unwrap().wheel_speeds()),
        (Point2::origin(), [-0.75, 0.75])
    );
}

#[test]
fn rays_ignore_what_is_behind_and_read_zero_when_touching() {
    let first_ray = |center: [f32; 2]| {
        let mut world = world();
        world.add_robot(at(-0.1, 0.0, 0.0)).unwrap();
        world.add_box(BoxSettings::square(1.0, 2), at(center[0], center[1], 0.0)).unwrap();
        world.sense();
        world.hits().iter().find(|hit| hit.sensor == 0).map(|hit| hit.distance)
    };
    assert_eq!(first_ray([-0.75, 0.0]), None);
    assert_eq!(first_ray([0.5, 0.0]), Some(0.0));
    assert_eq!(first_ray([1.5, 0.0]), Some(1.0));
    for along_a_face in [first_ray([1.0, 0.5]), first_ray([1.0, -0.5])] {
        assert!([None, Some(0.5)].contains(&along_a_face));
    }
}

#[test]
fn bodies_at_one_point_part_gently() {
    let mut world = world();
    let robots = [(); 3].map(|()| world.add_robot(Isometry2::identity()).unwrap());
    let inside = world.add_robot(at(5.0, 5.0, 0.0)).unwrap();
    world.add_box(BoxSettings::square(1.0, 2), at(5.0, 5.0, 0.0)).unwrap();
    run(&mut world, 1);
    assert!(position(&world, robots[0]).coords.norm() < 0.02);
    run(&mut world, 100);
    for (a, b) in [(0, 1), (0, 2), (1, 2)] {
        assert!((position(&world, robots[a]) - position(&world, robots[b])).norm() > 0.1999);
    }
    assert!((position(&world, inside).x - 5.6).abs() < 1e-4);
}

#[test]
fn loose_boxes_at_one_point_part_gently() {
    for other in [Weight::Loose(1.0), Weight::Heavy] {
        let mut world = world();
        let boxes = [Weight::Loose(1.0), other].map(|weight| {
            world
                .add_box(BoxSettings { weight, ..BoxSettings::square(0.5, 2) }, at(0.0, 0.0, 0.3))
                .unwrap()
        });
        run(&mut world, 400);
        let [a, b] = boxes.map(|handle| world.get_box(handle).unwrap().footprint());
        assert!(a.gap(&b).width.abs() < 0.01, "{other:?}: {:?}", a.gap(&b));
        assert_eq!(b.pose == at(0.0, 0.0, 0.3), other == Weight::Heavy);
    }
}

#[test]
fn a_queue_that_drives_into_a_wall_or_a_wedge_is_not_crushed() {
    let mut world = world();
    let queue = Vec::from_iter(
        (0..30).map(|place| driver(&mut world, at(9.8 - 0.25 * place as f32, 0.0, 0.0))),
    );
    let wedged = driver(&mut world, at(-5.0, 9.9, 0.0));
    let slab = BoxSettings { size: Vector2::new(8.0, 1.0), ..BoxSettings::square(1.0, 2) };
    let slab = world.add_box(slab, at(0.0, 9.35, 0.02)).unwrap();
    run(&mut world, 4000);
    let deepest = 2.0 * world.settings().contact_tolerance();
    assert!(
        queue
            .windows(2)
            .all(|pair| (position(&world, pair[0]) - position(&world, pair[1])).norm()
                > 0.2 - deepest)
    );
    assert!(
        world
            .robot(wedged)
            .unwrap()
            .footprint()
            .gap(&world.get_box(slab).unwrap().footprint())
            .width
            > -deepest
    );
}

#[test]
fn every_full_team_gets_past_every_lone_obstacle() {
    const KINDS: [(f32, usize); 5] = [(0.08, 1), (0.5, 2), (0.8, 3), (1.0, 4), (1.2, 5)];
    let mut rng = Pcg32::seed_from_u64(1);
    for case in 0..1500 {
        let mut world = world();
        // A third of the obstacles are by a wall.
        let x = if case % 3 == 0 { rng.random_range(8.0..8.9) } else { 0.0 };
        let [(side, places), (other_side, other_places)] =
            [(); 2].map(|()| KINDS[rng.random_range(0..5)]);
        let taken = rng.random::<u8>();
        let angle = if case % 10 == 0 { 0.0 } else { rng.random_range(0.0..6.3) };
        team(
            &mut world,
            other_side,
            other_places,
            (0..other_places).filter(|place| taken >> place & 1 == 1),
            at(x, 0.0, angle),
        );
        let start =
            at((x + rng.random_range(-1.0f32..1.0)).min(8.9), 2.5, rng.random_range(0.0..6.3));
        let load = team(&mut world, side, places, 0..places, start);
        world.carry(load, SOUTH).unwrap();
        let past = (0..8000).any(|_| {
            world.step();
            world.get_box(load).unwrap().position().y < -2.5
        });
        assert!(past, "case {case} is stuck at {:?}", world.get_box(load).unwrap());
    }
}

#[test]
fn a_team_in_a_pocket_between_two_boxes_waits_until_one_leaves() {
    let mut world = world();
    let [left, _] = [-0.75, 0.75]
        .map(|x| world.add_box(BoxSettings::square(1.0, 2), at(x, 0.0, PI / 4.0)).unwrap());
    let load = team(&mut world, 0.5, 2, 0..2, at(0.1, 2.0, FRAC_PI_2));
    world.carry(load, SOUTH).unwrap();
    run(&mut world, 6000);
    assert!((world.get_box(load).unwrap().position() - Point2::new(0.0, 0.46)).norm() < 0.03);
    world.remove_box(left).unwrap();
    run(&mut world, 2000);
    assert!(world.get_box(load).unwrap().position().y < -2.0);
}

#[test]
fn a_team_nudges_a_free_robot_but_never_crushes_a_trapped_one() {
    let mut world = world();
    let load = team(&mut world, 1.2, 5, 0..5, at(0.0, -7.0, FRAC_PI_2));
    let bystander = world.add_robot(at(0.0, -8.0, 0.0)).unwrap();
    world.carry(load, SOUTH).unwrap();
    run(&mut world, 400);
    assert!((world.get_box(load).unwrap().position().y + 8.0).abs() < 1e-3, "it was slowed");
    for _ in 0..4000 {
        let before = position(&world, bystander);
        world.step();
        let gap = world
            .robot(bystander)
            .unwrap()
            .footprint()
            .gap(&world.get_box(load).unwrap().footprint());
        assert!(
            gap.width > -2.0 * world.settings().contact_tolerance()
                && (position(&world, bystander) - before).norm() < 0.02
        );
        assert!(world.get_box(load).unwrap().position().y >= -9.4);
    }
}

#[test]
fn two_teams_that_meet_head_on_pass_each_other() {
    let mut world = world();
    let teams = [1.0, -1.0]
        .map(|sign| (team(&mut world, 1.0, 4, 0..4, at(0.1 * sign, 2.0 * sign, 0.3 + sign)), sign));
    teams.iter().for_each(|&(load, sign)| world.carry(load, SOUTH * sign).unwrap());
    for _ in 0..3000 {
        world.step();
        let [a, b] = teams.map(|(load, _)| world.get_box(load).unwrap().footprint());
        assert!(a.gap(&b).width >= 0.0);
    }
    assert!(
        teams.iter().all(|&(load, sign)| world.get_box(load).unwrap().position().y * sign < -2.0)
    );
}

#[test]
fn a_loose_box_is_shoved_at_a_speed_that_its_mass_sets_and_stops_at_a_heavy_one() {
    let mut world = world();
    let loose = world
        .add_box(
            BoxSettings { weight: Weight::Loose(2.0), ..BoxSettings::square(0.5, 2) },
            at(0.35, 0.0, 0.0),
        )
        .unwrap();
    let heavy = world.add_box(BoxSettings::square(2.0, 2), at(4.0, 0.0, 0.0)).unwrap();
    driver(&mut world, Isometry2::identity());
    run(&mut world, 200);
    let before = world.get_box(loose).unwrap().position().x;
    run(&mut world, 200);
    assert!((world.get_box(loose).unwrap().position().x - before - 0.75 / 3.0).abs() < 1e-3);
    run(&mut world, 3000);
    let gap = world
        .get_box(loose)
        .unwrap()
        .footprint()
        .gap(&world.get_box(heavy).unwrap().footprint())
        .width;
    assert!(
        (0.0..0.005).contains(&gap) && world.get_box(loose).unwrap().position().y.abs() < 0.01,
        "{:?}",
        world.get_box(loose)
    );
    assert_eq!(world.get_box(heavy).unwrap().position(), Point2::new(4.0, 0.0));
}

#[test]
fn obstacles_of_any_shape_are_seen_and_stop_robots_and_teams() {
    let (corners, faces) = swarm_sim::parry3d::shape::Cuboid::new(Vector::splat(0.5)).to_trimesh();
    let slab =
        |y| (Pose::from_translation(Vector::new(0.0, y, 0.0)), SharedShape::cuboid(0.5, 0.25, 0.5));
    // Each has its west side at x = −0.5.
    let shapes = [
        SharedShape::ball(0.5),
        SharedShape::cuboid(0.5, 0.5, 0.5),
        SharedShape::capsule_z(1.0, 0.5),
        SharedShape::convex_hull(&corners).unwrap(),
        SharedShape::trimesh(corners, faces).unwrap(),
        SharedShape::compound(vec![slab(-0.25), slab(0.25)]),
    ];
    for shape in shapes {
        let mut world = world();
        let kind = shape.shape_type();
        let obstacle =
            world.add_obstacle(shape, Isometry3::translation(0.0, 0.0, 0.04), 7).unwrap();
        let robot = driver(&mut world, at(-1.2, 0.0, 0.0));
        world.sense();
        let hit = world.hits().get(0).unwrap();
        assert!(
            (hit.object(), hit.color()) == (Object::Obstacle(obstacle), 7)
                && (hit.distance - 0.6).abs() < 1e-3,
            "{kind:?}: {hit:?}"
        );
        run(&mut world, 195);
        assert!(
            (position(&world, robot).x + 0.6).abs() < 0.01,
            "{kind:?}: {}",
            position(&world, robot)
        );

        world.set_pose(robot, at(-5.0, 0.0, PI)).unwrap();
        let load = team(&mut world, 0.5, 2, 0..2, at(0.1, 2.0, 0.4));
        world.carry(load, SOUTH).unwrap();
        for _ in 0..2500 {
            world.step();
            assert!(world.get_box(load).unwrap().position().coords.norm() > 0.745, "{kind:?}");
        }
        assert!(
            world.get_box(load).unwrap().position().y < -1.5,
            "{kind:?}: {:?}",
            world.get_box(load)
        );
    }
}

#[test]
fn a_half_space_is_a_wall_and_placement_avoids_obstacles() {
    let mut world = world();
    let facing_west = Isometry3::new(Vector3::new(2.0, 0.0, 0.0), Vector3::z() * FRAC_PI_2);
    world.add_obstacle(SharedShape::halfspace(Vector::Y), facing_west, 7).unwrap();
    world.add_obstacle(SharedShape::ball(3.0), Isometry3::translation(-5.0, 0.0, 0.0), 7).unwrap();
    let robots =
        world.scatter_robots(300, world.settings().arena(), &mut Pcg32::seed_from_u64(1)).unwrap();
    robots.iter().for_each(|&robot| world.set_command(robot, AHEAD).unwrap());
    for slack in [1e-3, 0.025] {
        assert!(world.robots().all(|robot| robot.position().x < 1.9 + slack
            && (robot.position() - Point2::new(-5.0, 0.0)).norm() > 3.1 - slack));
        run(&mut world, 600);
    }
}

#[test]
fn noise_has_the_size_that_is_asked_for() {
    let mut settings = WorldSettings {
        noise: Noise { sensor: 0.1, motor: 0.3, seed: 1 },
        ..WorldSettings::default()
    };
    settings.chassis.acceleration = f32::INFINITY;
    let mut world = World::new(settings).unwrap();
    world.add_robot(at(9.4, 0.0, 0.0)).unwrap();
    let moving = world.add_robot(Isometry2::identity()).unwrap();
    world.set_command(moving, Command { forward: 0.0, turn: 0.5 }).unwrap();
    let mut sensor = 0.0;
    let mut motor = 0.0;
    for _ in 0..20_000 {
        world.sense();
        world.step();
        sensor += (world.hits().get(0).unwrap().distance / 0.5 - 1.0).powi(2) / 20_000.0;
        motor += (world.robot(moving).unwrap().wheel_speeds()[1] / 0.375 - 1.0).powi(2) / 20_000.0;
    }
    assert!(
        (sensor.sqrt() - 0.1).abs() < 0.002 && (motor.sqrt() - 0.3 / 3f32.sqrt()).abs() < 0.002
    );
}

#[test]
fn setting_the_noise_seed_gives_the_world_that_is_created_with_it() {
    let create_world = |seed| {
        let noise = Noise { sensor: 0.1, motor: 0.3, seed };
        World::new(WorldSettings { noise, ..WorldSettings::default() }).unwrap()
    };
    let mut reseeded = create_world(1);
    reseeded.set_noise_seed(2);
    assert_eq!(reseeded.settings(), create_world(2).settings());
    let [actual, expected, other] =
        [reseeded, create_world(2), create_world(1)].map(|mut world| {
            let robot = world.add_robot(at(9.4, 0.0, 0.0)).unwrap();
            world.set_command(robot, AHEAD).unwrap();
            world.advance(100);
            world.sense();
            world.hits().get(0).unwrap()
        });
    assert_eq!(actual, expected);
    assert_ne!(actual, other);
}

#[test]
fn broken_robots_are_listed_in_order() {
    let mut world = world();
    let robots = [0.0, 1.0, 2.0].map(|x| world.add_robot(at(x, 0.0, 0.0)).unwrap());
    assert_eq!(world.broken_robots().count(), 0);
    world.break_down(robots[2]).unwrap();
    world.break_down(robots[0]).unwrap();
    assert_eq!(Vec::from_iter(world.broken_robots()), [robots[0], robots[2]]);
}

#[test]
fn crowded_placement_overlaps_nothing_or_says_what_does_not_fit() {
    let mut world = world();
    let mut rng = Pcg32::seed_from_u64(1);
    let region = Rect::new([-3.0, -3.0], [3.0, 3.0]);
    world.scatter_boxes(&[BoxSettings::square(1.2, 2); 6], region, &mut rng).unwrap();
    let error = world.scatter_robots(1000, region, &mut rng).unwrap_err();
    assert!(error.to_string().starts_with("1000 robots do not fit") && world.robot_count() == 0);
    world.scatter_robots(330, region, &mut rng).unwrap();
    let all = Vec::from_iter(
        world.boxes().map(BoxView::footprint).chain(world.robots().map(RobotView::footprint)),
    );
    assert!(
        all.iter().enumerate().all(|(index, a)| all[..index].iter().all(|b| a.gap(b).width > 0.0))
    );
    assert!(world.robots().all(|robot| region.grown(-0.0999).contains(robot.position())));
}

#[test]
fn bad_settings_and_handles_are_errors() {
    let message = |settings| World::new(settings).unwrap_err().to_string();
    assert!(
        message(WorldSettings { time_step: 0.1, ..WorldSettings::default() })
            .starts_with("for this chassis, the time step must be")
    );
    assert!(
        message(WorldSettings { size: Vector2::new(f32::NAN, 1.0), ..WorldSettings::default() })
            .contains("width")
    );
    let mut world = world();
    assert!(
        world.add_robot(at(9.95, 0.0, 0.0)).is_err()
            && world.add_robot(at(0.0, 0.0, f32::NAN)).is_err()
    );
    assert!(world.add_obstacle(SharedShape::ball(f32::NAN), Isometry3::identity(), 0).is_err());
    let load = team(&mut world, 0.5, 2, 0..2, Isometry2::identity());
    assert!(world.carry(load, SOUTH * 2.0).is_err());
    assert_eq!(
        world.grip(RobotHandle::from_index(0), load),
        Err(SimError::NotFree(RobotHandle::from_index(0)))
    );
    world.remove_box(load).unwrap();
    assert_eq!(world.remove_box(load), Err(SimError::NoSuchBox(load)));
    assert!(
        world.robots().all(|robot| robot.status() == RobotStatus::Free)
            && world.robot(RobotHandle::from_index(2)).is_err()
    );
}
