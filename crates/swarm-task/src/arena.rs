//! The world across episodes: placement, bodies, breakdowns and stored state.

use embodied_evo::Seed;
use rand::RngExt;
use robogen_model::{BodyView, SensorKind};
use serde::{Deserialize, Serialize};
use swarm_sim::{RobotHandle, RobotStatus, Snapshot, World};

use crate::faults::{RobotFault, select_faults};
use crate::placement::{Placer, Spawner};
use crate::{ArenaPlan, TaskError, WorldKind};

/// A world that lasts for a run. Placements, noise and breakdowns depend only on its plan and seed.
#[derive(Clone, Debug)]
pub struct Arena {
    pub(crate) plan: ArenaPlan,
    pub(crate) world: World,
    placer: Placer,
    seed: Seed,
    progress: Progress,
    /// Whether broken robots work again after each placement.
    pub(crate) repairs_robots: bool,
    /// With per-robot bodies: by robot and slot, whether that ray senses no color. It is empty if all do.
    pub(crate) color_blind: Vec<bool>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Progress {
    /// The number of episodes that have begun.
    lifetimes: u32,
    /// Whether none has begun since the last placement.
    fresh: bool,
}

/// An [`Arena`] between two episodes, to store with serde.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ArenaState {
    world: Snapshot,
    progress: Progress,
}

impl Arena {
    /// Places everything, and returns the arena with the spawner's scene.
    pub(crate) fn new<S>(
        plan: ArenaPlan,
        seed: Seed,
        spawner: impl Spawner<S>,
    ) -> Result<(Self, S), TaskError> {
        let placer = create_placer(&plan, &spawner)?;
        let (world, scene) = placer.place_for_episode(seed, 0, &spawner)?;
        let progress = Progress { lifetimes: 0, fresh: true };
        Ok((
            Self {
                plan,
                world,
                placer,
                seed,
                progress,
                repairs_robots: false,
                color_blind: Vec::new(),
            },
            scene,
        ))
    }

    /// Its plan.
    pub fn plan(&self) -> &ArenaPlan {
        &self.plan
    }

    /// The current world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The run's seed.
    pub fn seed(&self) -> Seed {
        self.seed
    }

    /// The seed with this label for the next episode.
    pub(crate) fn derive_episode_seed(&self, label: &str) -> Seed {
        self.seed.named(label).numbered(self.progress.lifetimes.into())
    }

    /// The robots' faults in the next episode.
    pub(crate) fn select_faults(&self) -> Vec<RobotFault> {
        let sensor_count = self.plan.input_layout().sensors().len() as u32;
        select_faults(
            &self.plan.faults,
            self.plan.swarm.robots,
            sensor_count,
            self.seed,
            self.progress.lifetimes,
        )
    }

    /// Gives each free robot its modules, or the plan's robot if it has none. A robot with `None` keeps its body.
    /// Returns the robots whose new body fits nowhere in the arena.
    pub(crate) fn set_bodies(
        &mut self,
        bodies: &[Option<BodyView<'_>>],
    ) -> Result<Vec<RobotHandle>, TaskError> {
        let Some(slot_count) = self.plan.sensor_slots else {
            let has_modules = bodies.iter().flatten().any(|body| body.modules.is_some());
            return if has_modules { Err(TaskError::NoSensorSlots) } else { Ok(Vec::new()) };
        };
        let mut color_blind = vec![false; bodies.len() * slot_count];
        let (mut builds, mut masses) = (Vec::new(), Vec::new());
        for ((robot, body), color_blind) in
            self.world.robots().zip(bodies).zip(color_blind.chunks_mut(slot_count))
        {
            let Some(body) = body.filter(|_| robot.status() == RobotStatus::Free) else { continue };
            let blueprint =
                body.modules.map_or(&self.plan.blueprint, |modules| modules.blueprint());
            let (build, kinds) = self.plan.create_build(blueprint, slot_count)?;
            builds.push((robot.handle(), build));
            masses.push((robot.handle(), blueprint.mass));
            for (is_blind, kind) in color_blind.iter_mut().zip(kinds) {
                *is_blind = kind == Some(SensorKind::Proximity);
            }
        }
        let unplaced = self.world.set_builds(builds)?;
        for (robot, mass) in masses.into_iter().filter(|(robot, _)| !unplaced.contains(robot)) {
            self.world.set_robot_mass(robot, mass)?;
        }
        self.color_blind = if color_blind.contains(&true) { color_blind } else { Vec::new() };
        Ok(unplaced)
    }

    /// Switches to another plan, and places everything again. On an error it is unchanged.
    pub(crate) fn set_plan<S>(
        &mut self,
        plan: ArenaPlan,
        spawner: impl Spawner<S>,
    ) -> Result<S, TaskError> {
        let placer = create_placer(&plan, &spawner)?;
        let scene = self.replace_world(placer.place_for_episode(
            self.seed,
            self.progress.lifetimes,
            &spawner,
        )?)?;
        (self.plan, self.placer) = (plan, placer);
        Ok(scene)
    }

    /// Places everything again, if the world is restocked and an episode has begun since the last placement.
    pub(crate) fn restock<S>(&mut self, spawner: impl Spawner<S>) -> Result<Option<S>, TaskError> {
        if self.plan.swarm.world != WorldKind::Restocked || self.progress.fresh {
            return Ok(None);
        }
        self.replace_world(self.placer.place_for_episode(
            self.seed,
            self.progress.lifetimes,
            &spawner,
        )?)
        .map(Some)
    }

    fn replace_world<S>(&mut self, (mut world, scene): (World, S)) -> Result<S, TaskError> {
        let stays_broken = |status| status == RobotStatus::Broken && !self.repairs_robots;
        for robot in self.world.robots().filter(|robot| stays_broken(robot.status())) {
            world.break_down(robot.handle())?;
        }
        // Restoring reuses the allocations of the old world's neighbor lists.
        self.world.restore(world.snapshot())?;
        self.progress.fresh = true;
        Ok(scene)
    }

    /// Samples the breakdowns and counts the episode. Returns whether it is the first since a placement.
    pub(crate) fn begin_episode(&mut self) -> Result<bool, TaskError> {
        let mut rng = self.derive_episode_seed("breakdowns").stream();
        for robot in 0..self.world.robot_count() {
            if rng.random::<f64>() < self.plan.swarm.breakdown {
                self.world.break_down(RobotHandle::from_index(robot))?;
            }
        }
        self.world.mark_origins();
        self.progress.lifetimes += 1;
        Ok(std::mem::take(&mut self.progress.fresh))
    }

    pub(crate) fn skip_to_episode(&mut self, index: u32) -> bool {
        let swarm = &self.plan.swarm;
        let is_independent =
            swarm.world == WorldKind::Restocked && (self.repairs_robots || swarm.breakdown == 0.0);
        if is_independent {
            self.progress = Progress { lifetimes: index, fresh: false };
        }
        is_independent
    }

    pub(crate) fn release_all_boxes(&mut self) {
        for handle in Vec::from_iter(self.world.boxes().map(|view| view.handle())) {
            // It fails only for a box that does not exist.
            let _ = self.world.release_all(handle);
        }
    }

    pub(crate) fn state(&self) -> ArenaState {
        ArenaState { world: self.world.snapshot(), progress: self.progress }
    }

    /// Continues from a state of an arena with the same plan and seed.
    pub(crate) fn restore(&mut self, state: ArenaState) -> Result<(), TaskError> {
        let stored_world = World::from_snapshot(state.world.clone())?;
        self.validate_robot_count(stored_world.robot_count())?;
        let stored = stored_world.settings();
        // The noise seed changes with each placement.
        let expected = self.plan.world_settings(stored.noise.seed);
        if *stored != expected {
            // Each line of the pretty-printed settings is one field.
            let [stored, expected] = [stored, &expected].map(|settings| format!("{settings:#?}"));
            let difference =
                stored.lines().zip(expected.lines()).find(|(stored, expected)| stored != expected);
            let [stored, expected] = <[&str; 2]>::from(difference.unwrap_or_default())
                .map(|line| line.trim_matches([' ', ',']).to_owned());
            return Err(TaskError::StateMismatch { stored, expected });
        }
        if stored_world.terrain() != Some(&self.plan.terrain).filter(|terrain| !terrain.is_flat()) {
            let [stored, expected] = [stored_world.terrain(), self.world.terrain()]
                .map(|terrain| format!("{terrain:?}"));
            return Err(TaskError::StateMismatch { stored, expected });
        }
        self.world.restore(state.world)?;
        self.progress = state.progress;
        Ok(())
    }

    pub(crate) fn validate_robot_count(&self, genomes: usize) -> Result<(), TaskError> {
        let robots = self.world.robot_count();
        if genomes == robots { Ok(()) } else { Err(TaskError::WrongSwarmSize { robots, genomes }) }
    }
}

/// Checks that placement in a restocked world cannot fail in a later episode.
fn create_placer<S>(plan: &ArenaPlan, spawner: &impl Spawner<S>) -> Result<Placer, TaskError> {
    let placer = Placer::new(plan)?;
    if plan.swarm.world == WorldKind::Restocked {
        placer.find_feasible_seed(spawner)?;
    }
    Ok(placer)
}
