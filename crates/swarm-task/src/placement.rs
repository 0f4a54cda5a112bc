//! Random placement with restarts. It succeeds with any seed, or is refused before a run starts.

use std::sync::Arc;

use embodied_evo::{Seed, Stream};
use nalgebra::Isometry2;
use swarm_sim::{Footprint, Outline, Rect, SimError, World};

use crate::{ArenaPlan, TaskError};

/// Placement is feasible if `MIN_SUCCESS_COUNT` of `TRIAL_COUNT` trial placements succeed.
const MIN_SUCCESS_COUNT: usize = 2;
const TRIAL_COUNT: u64 = 16;

/// How many times a failed placement is restarted with a derived seed.
const MAX_RESTART_COUNT: u64 = 200;

/// Adds a task's objects and robots to a world that has only obstacles, and returns the task's scene.
pub(crate) trait Spawner<S>: Fn(&mut World, &mut Stream) -> Result<S, TaskError> {}

impl<S, F: Fn(&mut World, &mut Stream) -> Result<S, TaskError>> Spawner<S> for F {}

/// Adds robots at or near these poses, until the world has `robot_count`.
pub(crate) fn add_robots(
    world: &mut World,
    robot_count: u32,
    poses: &[Isometry2<f32>],
) -> Result<(), TaskError> {
    let robots = (robot_count as usize).saturating_sub(world.robot_count());
    let poses = poses
        .get(..robots)
        .ok_or(TaskError::TooFewStartPositions { robots, positions: poses.len() })?;
    let outline = Outline::Disc(world.settings().chassis.radius);
    for pose in world
        .resolve_overlaps(&Vec::from_iter(poses.iter().map(|&pose| Footprint { outline, pose })))?
    {
        world.add_robot(pose)?;
    }
    Ok(())
}

/// Adds robots at random positions in `region`, until the world has `robot_count`.
pub(crate) fn scatter_robots(
    world: &mut World,
    robot_count: u32,
    region: Rect,
    rng: &mut Stream,
) -> Result<(), TaskError> {
    let missing_count = (robot_count as usize).saturating_sub(world.robot_count());
    if missing_count == 0 {
        return Ok(());
    }
    match world.scatter_robots(missing_count, region, rng) {
        Err(SimError::DoesNotFit { requested, placed, .. }) => {
            Err(TaskError::TooManyRobots { requested, capacity: placed })
        }
        other => Ok(other.map(drop)?),
    }
}

/// Places a task's objects and robots in copies of a world that has only the terrain and the obstacles.
#[derive(Clone, Debug)]
pub(crate) struct Placer {
    empty_world: Arc<World>,
}

impl Placer {
    pub(crate) fn new(plan: &ArenaPlan) -> Result<Self, TaskError> {
        Ok(Self { empty_world: plan.create_empty_world()?.into() })
    }

    /// The world of a run's episode with this index. It fails only if `find_feasible_seed` does.
    pub(crate) fn place_for_episode<S>(
        &self,
        run_seed: Seed,
        episode_index: u32,
        spawner: &impl Spawner<S>,
    ) -> Result<(World, S), TaskError> {
        let seed = run_seed.named("placement").numbered(episode_index.into());
        let try_place = |placement_seed: Seed| self.try_place(seed, placement_seed, spawner);
        try_place(seed).or_else(|_| {
            let feasible_seed = self.find_feasible_seed(spawner)?;
            let seeds =
                (0..MAX_RESTART_COUNT).map(|restart| seed.named("restart").numbered(restart));
            seeds.map(try_place).find(Result::is_ok).unwrap_or_else(|| try_place(feasible_seed))
        })
    }

    /// A seed with which placement succeeds, unless success is rare.
    pub(crate) fn find_feasible_seed<S>(
        &self,
        spawner: &impl Spawner<S>,
    ) -> Result<Seed, TaskError> {
        let mut success_count = 0;
        let mut failure = None;
        for seed in (0..TRIAL_COUNT).map(|trial| Seed::new(trial).named("trial placement")) {
            match self.try_place(seed, seed, spawner) {
                Ok(_) if success_count + 1 == MIN_SUCCESS_COUNT => return Ok(seed),
                Ok(_) => success_count += 1,
                Err(error) if is_retryable(&error) => failure = Some(error),
                Err(error) => return Err(error),
            }
        }
        let too_crowded = TaskError::TooCrowded { success_count, attempt_count: TRIAL_COUNT };
        Err(failure.filter(|_| success_count == 0).unwrap_or(too_crowded))
    }

    fn try_place<S>(
        &self,
        noise_seed: Seed,
        placement_seed: Seed,
        spawner: &impl Spawner<S>,
    ) -> Result<(World, S), TaskError> {
        let mut world = World::clone(&self.empty_world);
        world.set_noise_seed(noise_seed.named("noise").bits());
        let scene = spawner(&mut world, &mut placement_seed.stream())?;
        Ok((world, scene))
    }
}

/// Whether another seed could succeed. The number of objects that fit varies by about its square root, so a placement
/// with a far larger shortfall is not retried.
fn is_retryable(error: &TaskError) -> bool {
    match *error {
        TaskError::TooManyResources { requested, placed }
        | TaskError::TooManyRobots { requested, capacity: placed }
        | TaskError::Sim(SimError::DoesNotFit { requested, placed, .. }) => {
            requested.saturating_sub(placed) <= 20 + 4 * requested.isqrt()
        }
        _ => false,
    }
}
