//! A task of your own: robots evolve to find a lamp, and to stay in its light.
//!
//! `cargo run --release --example phototaxis -- run --task phototaxis --runs 5 --out results`

use std::process::ExitCode;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use swarm_qd::embodied_evo::{Aggregate, Stream, rand::RngExt};
use swarm_qd::swarm_sim::{RobotView, World, nalgebra::Point2};
use swarm_qd::swarm_task::{Rules, SwarmSettings, TaskError, WorldKind};
use swarm_qd::{Axis, Column, Error, Generation, Map, Measure, PhysicalTask, Registry, Shape};

/// The fields are the task's settings, and their comments are what `init` prints.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct Phototaxis {
    /// A robot is in the light within this many meters of the lamp.
    #[schemars(range(min = 0.1, max = 100))]
    light_radius: f32,
}

impl Default for Phototaxis {
    fn default() -> Self {
        Self { light_radius: 2.0 }
    }
}

/// What is noted of one robot's lifetime.
#[derive(Clone, Default)]
struct Record {
    steps: u32,
    steps_in_light: u32,
    /// The farthest that it got from its start, in meters.
    roamed: f32,
}

impl Record {
    fn share_in_light(&self) -> f64 {
        f64::from(self.steps_in_light) / f64::from(self.steps)
    }
}

impl Rules for Phototaxis {
    /// Where the lamp is.
    type Scene = Point2<f32>;
    type Record = Record;
    /// How far the lamp's direction is ahead, and how far to the left.
    const INPUTS: usize = 2;

    fn place(&self, world: &mut World, stream: &mut Stream) -> Result<Point2<f32>, TaskError> {
        Ok(world.settings().size.map(|side| side * stream.random_range(-0.3..0.3)).into())
    }

    fn sense(&self, lamp: &Point2<f32>, robot: RobotView<'_>, _: &Record, inputs: &mut [f32]) {
        let way = robot.pose().inverse_transform_point(lamp).coords;
        inputs.copy_from_slice((way / way.norm().max(0.01)).as_slice());
    }

    fn update(
        &self,
        lamp: &mut Point2<f32>,
        world: &mut World,
        records: &mut [Record],
    ) -> Result<(), TaskError> {
        for (robot, record) in world.robots().zip(records) {
            record.steps += 1;
            record.steps_in_light +=
                u32::from((robot.position() - *lamp).norm() <= self.light_radius);
        }
        Ok(())
    }

    fn fitness(&self, _: &Point2<f32>, robot: RobotView<'_>, record: &mut Record) -> f64 {
        record.roamed = robot.farthest();
        record.share_in_light()
    }
}

impl PhysicalTask for Phototaxis {
    const NAME: &str = "phototaxis";
    const VERSION: u32 = 1;

    fn swarm() -> SwarmSettings {
        SwarmSettings { world: WorldKind::Restocked, ..SwarmSettings::default() }
    }

    fn columns(&self) -> Vec<Column<Record>> {
        let measure =
            Measure::new("in_light", "Time in the light", "share of a lifetime").ceiling(1.0);
        let value = |generation: &Generation<'_, Record>| generation.mean(Record::share_in_light);
        vec![Column::new(measure, Aggregate::MeanOfLastTenth, value)]
    }

    fn maps(&self, swarm: &SwarmSettings) -> Vec<Map<Record>> {
        let axes = [
            Axis::new("share_in_light", "share of its lifetime in the light", 0.0..1.0),
            Axis::new("roamed", "meters from its start", 0.0..swarm.arena.width.into()),
        ];
        let describe = |record: &Record| [record.share_in_light(), record.roamed.into()];
        vec![Map::new("behaviors", axes, describe).subject("behavior")]
    }

    fn shapes(&self, lamp: &Point2<f32>) -> Vec<Shape> {
        vec![Shape::disc(*lamp, self.light_radius, "#f0e44280", "Light")]
    }
}

fn main() -> Result<ExitCode, Error> {
    Ok(swarm_qd::main(&Registry::built_in().with_task::<Phototaxis>()?))
}
