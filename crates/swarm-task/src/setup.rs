//! A task's rules together with a validated arena plan.

use embodied_evo::{Seed, Stream};
use robogen_model::{Blueprint, Body, InputLayout, Part, SensorKind};
use swarm_sim::{Rect, RobotHandle, Terrain, World};

use crate::placement::{Placer, Spawner, add_robots, scatter_robots};
use crate::{ArenaConfig, ArenaPlan, Obstacle, Rules, SwarmSettings, TaskError, WorldKind};

const NO_COLOR_SENSOR: &str =
    "it has no sensor that distinguishes colors: it needs a level SensorMorphology part";

/// A task's [`Rules`], and the arena that they apply to.
#[derive(Clone, Debug)]
pub struct Setup<R> {
    pub(crate) rules: R,
    pub(crate) plan: ArenaPlan,
}

impl<R: Rules> Setup<R> {
    /// For a swarm of this body, or else of the task's [robot](Rules::robot), among these obstacles.
    ///
    /// # Errors
    /// As for [`from_config`](Self::from_config).
    pub fn new(
        rules: R,
        swarm: SwarmSettings,
        body: Option<&Body>,
        obstacles: Vec<Obstacle>,
    ) -> Result<Self, TaskError> {
        Self::from_config(
            rules,
            &ArenaConfig { swarm, body: body.cloned(), obstacles, ..ArenaConfig::default() },
        )
    }

    /// Validates the rules and the configuration.
    ///
    /// # Errors
    /// If a setting is out of range, or the body cannot do the task.
    pub fn from_config(rules: R, config: &ArenaConfig) -> Result<Self, TaskError> {
        let plan = ArenaPlan::from_rules(&rules, config, create_blueprint(&rules, config)?)?;
        plan.validate()?;
        if plan.swarm.world == WorldKind::Continuous && !R::SUPPORTS_CONTINUOUS_WORLD {
            return Err(TaskError::NoContinuousWorld);
        }
        rules.validate(&plan)?;
        Ok(Self { rules, plan })
    }

    /// The inputs and outputs of a controller.
    pub fn input_layout(&self) -> InputLayout {
        self.plan.input_layout()
    }

    /// The rules.
    pub fn rules(&self) -> &R {
        &self.rules
    }

    /// The arena's plan.
    pub fn plan(&self) -> &ArenaPlan {
        &self.plan
    }

    /// Checks that placement succeeds with any seed.
    ///
    /// # Errors
    /// If random placement seldom or never finds enough free space.
    pub fn check_placement_feasible(&self) -> Result<(), TaskError> {
        Placer::new(&self.plan)?
            .find_feasible_seed(&create_spawner(&self.rules, &self.plan))
            .map(drop)
    }

    /// The world that a run with this seed has if it is placed before the episode with this index.
    ///
    /// # Errors
    /// If the objects do not fit.
    pub fn create_world(&self, seed: Seed, episode_index: u32) -> Result<World, TaskError> {
        Ok(Placer::new(&self.plan)?
            .place_for_episode(seed, episode_index, &create_spawner(&self.rules, &self.plan))?
            .0)
    }
}

impl ArenaPlan {
    /// The plan of `rules` for the robot `blueprint`, without validation. `config.body` is read only for its module count.
    ///
    /// # Errors
    /// If the task's sensors cannot be created, or read an output that it does not have.
    pub fn from_rules<R: Rules>(
        rules: &R,
        config: &ArenaConfig,
        mut blueprint: Blueprint,
    ) -> Result<Self, TaskError> {
        let ArenaConfig { swarm, sensor_slots, .. } = *config;
        let patch = rules.floor_patch(swarm.arena.to_rect());
        blueprint.floor_detector = blueprint.floor_detector.filter(|_| patch.is_some());
        let extra_outputs = rules.outputs();
        let mut dense_inputs = rules.inputs();
        let task_input_count = dense_inputs.len();
        for sensor in rules.sensors()? {
            if let Some(output) = sensor
                .required_output()
                .filter(|output| !(2..2 + extra_outputs.len()).contains(output))
            {
                return Err(TaskError::UndeclaredOutput {
                    output,
                    declared_count: extra_outputs.len(),
                });
            }
            dense_inputs.extend(sensor.inputs());
        }
        Ok(Self {
            swarm,
            terrain: create_terrain(rules, config, patch)?,
            blueprint,
            module_count: config
                .resolve_body(rules.robot().is_some())
                .map_or(0, |body| body.modules().len()),
            sensor_slots,
            obstacles: [rules.obstacles(swarm.arena.to_rect()), config.obstacles.clone()].concat(),
            faults: config.faults.clone(),
            patch,
            colors: R::COLORS.to_vec(),
            dense_inputs,
            task_input_count,
            has_ray_inputs: R::RAYS_ARE_INPUTS,
            extra_outputs,
        })
    }
}

/// The floor rises from the arena's center toward `patch`, or else to the south.
fn create_terrain<R: Rules>(
    rules: &R,
    config: &ArenaConfig,
    patch: Option<Rect>,
) -> Result<Terrain, TaskError> {
    if config.floor.iter().any(|region| region.shade().is_some()) {
        return Err(TaskError::InvalidFloorRegion { reason: "this task's robots sense no shade" });
    }
    let regions = [rules.floor_regions(), config.floor.clone()].concat();
    if regions.iter().any(|region| region.shade().or(region.resistance()).is_none()) {
        return Err(TaskError::InvalidFloorRegion {
            reason: "it has neither a resistance nor a shade",
        });
    }
    let toward_patch = patch.and_then(|patch| patch.center().coords.try_normalize(1e-3));
    Ok(Terrain {
        slope_degrees: config.swarm.arena.slope,
        uphill: toward_patch.unwrap_or(Terrain::default().uphill),
        regions: regions
            .iter()
            .filter_map(|region| Some((region.footprint(), region.resistance()?)))
            .collect(),
    })
}

/// The robot, with `swarm.robot` applied. The error for an unfit body lists all of its defects.
fn create_blueprint<R: Rules>(rules: &R, config: &ArenaConfig) -> Result<Blueprint, TaskError> {
    let settings = &config.swarm.robot;
    if let (None, Some(blueprint)) = (&config.body, rules.robot()) {
        return settings.apply_to(blueprint);
    }
    let body = config.body.clone().unwrap_or_else(Body::dissertation);
    let (mut defects, has_color_sensor) = match settings.blueprint(&body) {
        Ok(blueprint) => {
            let has_color_sensor =
                blueprint.sensors.iter().any(|ray| ray.kind == SensorKind::ProximityAndColor);
            if has_color_sensor || !R::REQUIRES_COLOR_SENSOR || config.sensor_slots.is_some() {
                return Ok(blueprint);
            }
            (Vec::new(), false)
        }
        Err(TaskError::UnfitBody { defects }) => {
            let has_part =
                body.modules().iter().any(|module| module.part == Part::SensorMorphology);
            (defects, has_part || settings.sensor_sets.is_some())
        }
        Err(error) => return Err(error),
    };
    if R::REQUIRES_COLOR_SENSOR && !has_color_sensor {
        defects.push(NO_COLOR_SENSOR.to_owned());
    }
    Err(TaskError::UnfitBody { defects })
}

/// Places the objects of `rules`, and then the robots that it left out.
pub(crate) fn create_spawner<'a, R: Rules>(
    rules: &'a R,
    plan: &ArenaPlan,
) -> impl Spawner<R::Scene> + use<'a, R> {
    let (robot_count, mass) = (plan.swarm.robots, plan.blueprint.mass);
    move |world: &mut World, rng: &mut Stream| {
        let scene = rules.place(world, rng)?;
        if let Some(poses) = rules.start_poses() {
            add_robots(world, robot_count, &poses)?;
        }
        scatter_robots(world, robot_count, rules.start_area(world.settings().arena()), rng)?;
        if world.terrain().is_some() {
            (0..world.robot_count())
                .try_for_each(|index| world.set_robot_mass(RobotHandle::from_index(index), mass))?;
        }
        Ok(scene)
    }
}
