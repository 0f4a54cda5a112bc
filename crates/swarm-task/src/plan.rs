//! The configuration of an arena, and the plan that is derived from it.

use std::f32::consts::PI;

use nalgebra::{Point2, Vector2};
use robogen_model::{Blueprint, Body, InputLayout, SensorKind, SensorMount};
use swarm_sim::{
    Build, Chassis, FloorSensor, MAX_MEETING_ROBOTS, MAX_SIDE, Noise, RaySensor, Rect, Terrain,
    World, WorldSettings,
};

use crate::colors::{PATCH_COLOR, ROBOT_COLOR, WALL_COLOR};
use crate::error::{TaskError, check_range};
use crate::faults::Fault;
use crate::floor_region::FloorRegion;
use crate::obstacle::Obstacle;
use crate::settings::{Reception, SwarmSettings, TimeSettings};

/// The maximum number of robots in a swarm.
pub const MAX_ROBOTS: u32 = 200_000;

/// The maximum number of outputs after the two speeds.
pub const MAX_EXTRA_OUTPUTS: u32 = 1000;

/// The limit on robots × sensors × objects within one robot's range, which bounds the neighbor lists' memory.
const MAX_SENSING_PAIRS: f64 = 2e8;

/// The task-independent settings of an arena, for [`Setup::from_config`](crate::Setup::from_config).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ArenaConfig {
    /// The swarm, the floor and the clock.
    pub swarm: SwarmSettings,
    /// The body of a robot whose genes have no modules. `None` is the task's [robot](crate::Rules::robot). Robots are
    /// placed with free space for this body.
    pub body: Option<Body>,
    /// With `Some`, each robot's genes may have a module tree, and every brain has inputs for this many
    /// [slots](Blueprint::in_slots).
    pub sensor_slots: Option<usize>,
    /// The environment's obstacles.
    pub obstacles: Vec<Obstacle>,
    /// The environment's regions of rolling resistance.
    pub floor: Vec<FloorRegion>,
    /// Scheduled faults of sensors and wheels.
    pub faults: Vec<Fault>,
}

impl ArenaConfig {
    /// The modules of the default robot; `None` if that is the task's [robot](crate::Rules::robot), which has none.
    pub fn resolve_body(&self, task_has_robot: bool) -> Option<Body> {
        self.body.clone().or_else(|| (!task_has_robot).then(Body::dissertation))
    }
}

/// The floor, the robots and the obstacles of an [`Arena`](crate::Arena), and a controller's inputs and outputs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ArenaPlan {
    /// The swarm, the floor and the clock.
    pub swarm: SwarmSettings,
    /// The default robot, with `swarm.robot` applied.
    pub blueprint: Blueprint,
    /// The number of modules in the default robot.
    pub module_count: usize,
    /// As [`ArenaConfig::sensor_slots`].
    pub sensor_slots: Option<usize>,
    /// The task's obstacles, then the environment's.
    pub obstacles: Vec<Obstacle>,
    /// Scheduled faults of sensors and wheels.
    pub faults: Vec<Fault>,
    /// The slope, and the regions of rolling resistance.
    pub terrain: Terrain,
    /// The part of the floor that a floor detector sees, if any.
    pub patch: Option<Rect>,
    /// The colors of the task's objects.
    pub colors: Vec<u8>,
    /// Whether a controller has inputs for the rays and the floor detector.
    pub has_ray_inputs: bool,
    /// A description of each input after those of the body: the task's, then its sensors'.
    pub dense_inputs: Vec<&'static str>,
    /// How many of those are the task's.
    pub task_input_count: usize,
    /// A description of each output after the two speeds.
    pub extra_outputs: Vec<&'static str>,
}

impl ArenaPlan {
    /// The inputs and outputs of a controller.
    pub fn input_layout(&self) -> InputLayout {
        let floor_sensor_count = usize::from(self.patch.is_some());
        let from_slots =
            |slots| InputLayout::of_slots(slots).with_plain_sensors(floor_sensor_count);
        let body_layout =
            self.sensor_slots.map_or_else(|| self.blueprint.input_layout(), from_slots);
        if self.has_ray_inputs { body_layout } else { InputLayout::new([]) }
            .with_plain_sensors(self.dense_inputs.len())
            .with_colors(self.colors.iter().copied().chain([WALL_COLOR, ROBOT_COLOR]))
            .with_extra_outputs(self.extra_outputs.len())
    }

    /// Checks that a physics step is at most `max_step` seconds.
    ///
    /// # Errors
    /// If it is longer.
    pub fn check_step(&self, max_step: f32) -> Result<(), TaskError> {
        let TimeSettings { step, substeps, .. } = self.swarm.time;
        if step / substeps as f32 > max_step {
            return Err(TaskError::StepTooLong { step, max_step: max_step * substeps as f32 });
        }
        Ok(())
    }

    /// About how many others a robot can hear in one lifetime: those in the area that its radio sweeps at
    /// top speed. `None` if the radio is unlimited.
    pub fn estimate_neighbor_count(&self) -> Option<f64> {
        let SwarmSettings { robots, time, arena, radio, .. } = self.swarm;
        let max_ray_length = self.blueprint.sensors.iter().map(|ray| ray.range).fold(0.0, f32::max);
        let range = match radio.by {
            Reception::Rays => max_ray_length + 2.0 * self.blueprint.radius,
            Reception::Distance => radio.range?,
        };
        let path_length = self.blueprint.drive.top_speed * time.step * time.lifetime as f32;
        let swept_area = range * (2.0 * path_length + PI * range);
        Some(f64::from(robots) * f64::from(swept_area / (arena.width * arena.length)).min(1.0))
    }

    /// A body as the simulator takes it, and the kind of ray in each of its slots.
    pub(crate) fn create_build(
        &self,
        body: &Blueprint,
        slots: usize,
    ) -> Result<(Build, Vec<Option<SensorKind>>), TaskError> {
        let mounts = body
            .in_slots(slots)
            .ok_or(TaskError::TooManyRays { rays: body.sensors.len(), slots })?;
        let range = self.swarm.robot.sensor_range;
        let ray = |mount: SensorMount| RaySensor {
            mount: mount.pose,
            range: range.unwrap_or(mount.range),
        };
        let build = Build {
            radius: body.radius,
            track: body.drive.track,
            top_speed: body.drive.top_speed,
            acceleration: self.swarm.robot.acceleration_among_others(body),
            rays: mounts.iter().map(|mount| mount.map(ray)).collect(),
            floor_sensor: body.floor_detector,
        };
        Ok((build, mounts.iter().map(|mount| mount.map(|mount| mount.kind)).collect()))
    }

    /// Checks every task-independent setting.
    pub(crate) fn validate(&self) -> Result<(), TaskError> {
        let SwarmSettings { robots, breakdown, time, arena, noise, radio, .. } = self.swarm;
        let radius = self.blueprint.radius;
        check_range("robots", robots, 1, MAX_ROBOTS)?;
        if let Some(slots) = self.sensor_slots {
            check_range("sensor slots", slots as f64, 1.0, swarm_sim::MAX_RAYS as f64)?;
            if let Some(setting) = self.swarm.robot.find_shape_override() {
                return Err(TaskError::ReplacesOwnBodies { setting });
            }
        }
        if let Some(range) = radio.range {
            if radio.by == Reception::Rays {
                return Err(TaskError::RangeWithRays);
            }
            check_range("radio.range", range, 0.0, f32::INFINITY)?;
            if robots as usize > MAX_MEETING_ROBOTS {
                return Err(TaskError::TooManyForRadio { robots });
            }
        }
        check_range("arena.width", arena.width, 3.0 * radius, MAX_SIDE)?;
        check_range("arena.length", arena.length, 3.0 * radius, MAX_SIDE)?;
        self.validate_terrain()?;
        check_range("time.substeps", time.substeps, 1, 1000)?;
        self.check_step(self.chassis().longest_step())?;
        check_range("time.step", time.step, 1e-5 * time.substeps as f32, f32::MAX)?;
        check_range("time.lifetime", time.lifetime, 1, 1_000_000_000)?;
        check_range("noise.sensor", noise.sensor, 0.0, 10.0)?;
        check_range("noise.reading", noise.reading, 0.0, 10.0)?;
        check_range("noise.motor", noise.motor, 0.0, 1.0)?;
        check_range("breakdown", breakdown, 0.0, 1.0)?;
        check_range("robot.module_cost", self.swarm.robot.module_cost, 0.0, 1e9)?;
        check_range(
            "the number of Rules::outputs",
            self.extra_outputs.len() as f64,
            0.0,
            MAX_EXTRA_OUTPUTS.into(),
        )?;

        self.faults
            .iter()
            .try_for_each(|fault| fault.validate(robots, self.input_layout().sensors().len()))?;

        let capacity = (arena.width * arena.length / (PI * radius * radius)) as usize;
        if robots as usize > capacity {
            return Err(TaskError::TooManyRobots { requested: robots as usize, capacity });
        }
        self.validate_object_count(0)
    }

    fn validate_terrain(&self) -> Result<(), TaskError> {
        let max_slope = swarm_sim::MAX_SLOPE_DEGREES;
        check_range("arena.slope", self.terrain.slope_degrees, -max_slope, max_slope)?;
        self.terrain.validate().map_err(TaskError::InvalidTerrain)?;
        if !self.terrain.is_flat() && self.chassis().acceleration.is_infinite() {
            return Err(TaskError::TerrainWithoutTorque);
        }
        Ok(())
    }

    /// Checks that the neighbor lists fit in memory if the task adds `object_count` objects.
    ///
    /// # Errors
    /// If they do not.
    pub fn validate_object_count(&self, object_count: u32) -> Result<(), TaskError> {
        let SwarmSettings { robots, arena, .. } = self.swarm;
        let Blueprint { sensors, radius, .. } = &self.blueprint;
        let range = sensors.iter().map(|sensor| sensor.range).fold(0.0, f32::max) + 6.0 * radius;
        let fraction_in_range =
            f64::from(PI * range * range / (arena.width * arena.length)).min(1.0);
        let count_in_range = (f64::from(robots) + f64::from(object_count)) * fraction_in_range;
        let pair_count = f64::from(robots)
            * count_in_range
            * (self.sensor_slots.unwrap_or(sensors.len()) + 1) as f64;
        if pair_count > MAX_SENSING_PAIRS {
            return Err(TaskError::TooManySensingPairs { pair_count: pair_count as u64 });
        }
        Ok(())
    }

    /// A world that has the terrain and the obstacles, and nothing else. Its noise has the seed 0.
    ///
    /// # Errors
    /// If an obstacle is invalid.
    pub fn create_empty_world(&self) -> Result<World, TaskError> {
        let mut world = World::new(self.world_settings(0))?;
        world.set_terrain(self.terrain.clone())?;
        for (index, obstacle) in self.obstacles.iter().enumerate() {
            obstacle
                .add_to(&mut world, self.blueprint.mass)
                .map_err(|cause| TaskError::Obstacle { index, cause })?;
        }
        Ok(world)
    }

    /// The simulator's settings, with this seed for its noise.
    pub fn world_settings(&self, noise_seed: u64) -> WorldSettings {
        let SwarmSettings { time, arena, noise, .. } = self.swarm;
        let mut floor_detector = self.blueprint.floor_detector;
        let sensors = self.blueprint.sensors.iter();
        let mut rays = Vec::from_iter(
            sensors.map(|sensor| RaySensor { mount: sensor.pose, range: sensor.range }),
        );
        if let Some(slots) = self.sensor_slots {
            // Placeholders for each robot's sensors.
            rays = vec![RaySensor::on_rim(self.blueprint.radius, 0.0, 1e-4); slots];
            floor_detector = Some(Point2::origin());
        }
        let floor = floor_detector.zip(self.patch);
        WorldSettings {
            size: Vector2::new(arena.width, arena.length),
            time_step: time.step / time.substeps as f32,
            chassis: self.chassis(),
            rays,
            floor_sensor: floor.map(|(mount, patch)| FloorSensor {
                mount,
                patch,
                color: PATCH_COLOR,
            }),
            noise: Noise { sensor: noise.sensor, motor: noise.motor, seed: noise_seed },
            wall_color: WALL_COLOR,
            robot_color: ROBOT_COLOR,
        }
    }

    fn chassis(&self) -> Chassis {
        let Blueprint { radius, height, drive, .. } = self.blueprint;
        let acceleration = self.swarm.robot.acceleration(&self.blueprint);
        Chassis { radius, height, track: drive.track, top_speed: drive.top_speed, acceleration }
    }
}
