//! The gathering task on the task interface.

use embodied_evo::{Outcome, Stream, SwarmSummary};
use nalgebra::{Isometry2, Point2};
use robogen_model::{Actions, SensorGenes};
use serde::{Deserialize, Serialize};
use swarm_sim::{Rect, RobotHandle, RobotStatus, RobotView, World};
use swarm_task::{
    ArenaPlan, EpisodeStart, MAX_ROBOTS, ObservationBuffer, Obstacle, ObstacleError, Rules, Sensor,
    SignalSensor, TaskError, check_range,
};

use crate::color_filter::ColorFilter;
use crate::cooperation::{LET_GO_OUTPUT, LET_GO_THRESHOLD, write_holding_inputs};
use crate::placement::{place_start_layout, scatter_resources};
use crate::reachability::validate_target_access;
use crate::reflexes::Reflexes;
use crate::{Activity, DeliveryCounts, GatheringRules, Record, ResourceType};

/// The state of one episode of gathering. Resources are the world's boxes, so it is serialized as nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GatheringScene {
    #[serde(skip)]
    color_filter: ColorFilter,
    #[serde(skip)]
    reflexes: Reflexes,
    #[serde(skip)]
    counts: DeliveryCounts,
    /// If robots can let go, those that held a resource at this step's observation.
    #[serde(skip)]
    holders: Vec<RobotHandle>,
}

impl GatheringScene {
    /// What each robot of the episode's `world` is doing.
    pub fn list_activities(&self, world: &World) -> Vec<Activity> {
        self.reflexes.list_activities(world)
    }

    /// What has been delivered so far.
    pub fn delivery_counts(&self) -> DeliveryCounts {
        self.counts
    }
}

impl Rules for GatheringRules {
    type Scene = GatheringScene;
    type Record = Record;
    const REQUIRES_COLOR_SENSOR: bool = true;
    const SUPPORTS_CONTINUOUS_WORLD: bool = true;

    fn place(&self, world: &mut World, rng: &mut Stream) -> Result<GatheringScene, TaskError> {
        if let Some(start) = &self.environment.start {
            place_start_layout(world, start)?;
        }
        scatter_resources(world, self, self.start_area(world.settings().arena()), rng)?;
        Ok(GatheringScene::default())
    }

    fn begin(
        &self,
        scene: &mut GatheringScene,
        world: &mut World,
        records: &mut [Record],
        start: EpisodeStart<'_>,
    ) -> Result<(), TaskError> {
        for (record, body) in records.iter_mut().zip(start.bodies) {
            let body = body.unwrap_or_default();
            record.body = body.genes.try_into().map(SensorGenes).unwrap_or_default();
            record.modules = body.modules.cloned();
        }
        world.set_holders_sense(self.cooperation.let_go);
        let resources =
            world.boxes().filter_map(|view| ResourceType::from_color(view.settings().color));
        let placed = if start.is_newly_placed { resources.count() as u32 } else { 0 };
        *scene = GatheringScene {
            color_filter: ColorFilter::new(start.plan, self.reflexes.grip_range, records),
            reflexes: Reflexes::new(world, self, start),
            counts: DeliveryCounts { placed, gathered: [0; 5] },
            holders: Vec::with_capacity(records.len()),
        };
        Ok(())
    }

    #[inline]
    fn observe(
        &self,
        scene: &mut GatheringScene,
        world: &World,
        _: &[Record],
        buffer: &mut ObservationBuffer,
    ) {
        let GatheringScene { color_filter, reflexes, holders, .. } = scene;
        color_filter.filter_hits(world.hits(), buffer);
        if reflexes.has_recruiting_holders() {
            color_filter
                .find_behind_holders(world, buffer, |held| reflexes.recruiting_fraction(held));
        }
        if self.cooperation.let_go {
            write_holding_inputs(world, buffer.task_inputs_mut(), holders);
        }
    }

    #[inline]
    fn act(
        &self,
        scene: &mut GatheringScene,
        world: &mut World,
        records: &mut [Record],
        actions: &Actions,
        step: u32,
    ) -> Result<(), TaskError> {
        if self.cooperation.let_go {
            for &robot in &scene.holders {
                if actions.output(LET_GO_OUTPUT).get(robot.index()) > Some(&LET_GO_THRESHOLD) {
                    scene.reflexes.let_go(world, self, records, robot, step)?;
                }
            }
        }
        Ok(scene.reflexes.override_commands(
            world,
            self,
            &scene.color_filter.grip_candidates,
            step,
        )?)
    }

    #[inline]
    fn update(
        &self,
        scene: &mut GatheringScene,
        world: &mut World,
        records: &mut [Record],
    ) -> Result<(), TaskError> {
        Ok(scene.reflexes.deliver_resources(world, self, records, &mut scene.counts)?)
    }

    #[inline(always)]
    fn fitness(&self, scene: &GatheringScene, robot: RobotView<'_>, record: &mut Record) -> f64 {
        if let RobotStatus::Holding(resource) = robot.status() {
            scene.reflexes.add_transport_reward(self, resource, record);
        }
        record.start = robot.origin();
        record.end = robot.position();
        record.farthest = robot.farthest();
        record.farthest_possible =
            (record.start.coords.abs() + scene.reflexes.arena_size() / 2.0).norm();
        record.transport_reward
    }

    fn summarize(
        &self,
        scene: &GatheringScene,
        _: &World,
        outcomes: &[Option<Outcome<Record>>],
    ) -> SwarmSummary {
        let DeliveryCounts { gathered, placed } = scene.counts;
        let descriptors = gathered.into_iter().chain([placed]).map(f64::from).collect();
        SwarmSummary { descriptors, ..SwarmSummary::from_mean_fitness(outcomes) }
    }

    fn inputs(&self) -> Vec<&'static str> {
        let holding =
            vec!["1 while it holds a resource", "1 while its team is too small to carry that"];
        if self.cooperation.let_go { holding } else { Vec::new() }
    }

    fn outputs(&self) -> Vec<&'static str> {
        let let_go = self.cooperation.let_go.then_some("a request to let go, if above 0.5");
        let signal =
            self.cooperation.signal_range.map(|_| "the strength of its signal, if above 0");
        let_go.into_iter().chain(signal).collect()
    }

    fn sensors(&self) -> Result<Vec<Box<dyn Sensor>>, TaskError> {
        let Some(range) = self.cooperation.signal_range else { return Ok(Vec::new()) };
        check_range("cooperation.signal_range", range, 0.001, swarm_sim::MAX_SIDE)?;
        Ok(vec![Box::new(SignalSensor::new(
            LET_GO_OUTPUT + usize::from(self.cooperation.let_go),
            range,
        )?)])
    }

    fn validate(&self, plan: &ArenaPlan) -> Result<(), TaskError> {
        let Self { environment, reflexes, .. } = self;
        for count in environment.resources {
            check_range("environment.resources", count, 0, MAX_ROBOTS)?;
        }
        plan.validate_object_count(environment.stock().iter().sum())?;
        let arena = self.target.on_floor(plan.swarm.arena.to_rect());
        check_range("arena.target_depth", self.target.depth, 0.01, arena.length)?;
        let target = arena.target_area();
        let target_distance = Point2::origin().sup(&target.min).inf(&target.max).coords.norm();
        let excludes_target = |obstacle: &Obstacle| matches!(*obstacle, Obstacle::RoundWall { radius } if radius <= target_distance);
        if let Some(index) = plan.obstacles.iter().position(excludes_target) {
            return Err(TaskError::Obstacle { index, cause: ObstacleError::HidesTarget });
        }
        check_range("arena.fitness_distance", arena.full_distance(), 0.001, 1e6)?;
        self.resources.check()?;
        check_range("reflexes.grip_range", reflexes.grip_range, 0.0, 100.0)?;
        check_range("reflexes.approach_time", reflexes.approach_time, 0.0, 1e6)?;
        check_range("reflexes.rest_time", reflexes.rest_time, 0.0, 1e6)?;
        let max_speed = plan.sensor_slots.map_or(plan.blueprint.drive.top_speed, |_| f32::MAX);
        check_range("reflexes.carry_speed", reflexes.carry_speed, 0.001, max_speed)?;
        validate_target_access(self, plan, target)
    }

    fn obstacles(&self, _: Rect) -> Vec<Obstacle> {
        self.environment.obstacles.clone()
    }

    fn start_poses(&self) -> Option<Vec<Isometry2<f32>>> {
        let robots = &self.environment.start.as_ref()?.robots;
        Some(
            robots
                .iter()
                .map(|&(position, degrees)| Isometry2::new(position.into(), degrees.to_radians()))
                .collect(),
        )
    }

    fn start_area(&self, floor: Rect) -> Rect {
        self.target.on_floor(floor).field()
    }

    fn floor_patch(&self, floor: Rect) -> Option<Rect> {
        Some(self.target.on_floor(floor).target_area())
    }
}
