//! The world, and its two stages: sense and step.

mod builds;
mod depenetration;
mod markers;
mod populate;
mod teams;
mod terrain;
pub(crate) mod view;

use fearless_simd::{Level, dispatch};

use crate::broad_phase::pairs::Pairs;
use crate::broad_phase::{BroadPhase, Invalidation};
use crate::dynamics::contacts::Contacts;
use crate::dynamics::drive::Drive;
use crate::dynamics::transport::Transport;
use crate::noise::RayNoise;
use crate::sensors::packet_ray_caster::PacketRayCaster;
use crate::sensors::ray_caster::RayCaster;
use crate::state::world_state::WorldState;
use crate::{
    BoxHandle, BroadPhaseMode, Command, Commands, Hits, RobotHandle, SimError, Snapshot,
    WorldSettings,
};

/// A walled floor with robots, boxes and obstacles on it.
///
/// Call [`sense`](Self::sense), set the robots' commands, call [`step`](Self::step), and repeat.
///
/// ```
/// use swarm_sim::{BoxSettings, Command, Object, World, WorldSettings, nalgebra::Isometry2};
///
/// let mut world = World::new(WorldSettings::default())?;
/// let robot = world.add_robot(Isometry2::identity())?;
/// let block = world.add_box(BoxSettings::square(1.0, 7), Isometry2::translation(1.5, 0.0))?;
///
/// world.sense();
/// let hit = world.hits().get(0).unwrap();
/// assert_eq!((hit.robot, hit.sensor, hit.object(), hit.color()), (robot, 0, Object::Box(block), 7));
/// assert!((hit.distance - 0.9).abs() < 1e-6);
///
/// world.set_command(robot, Command { forward: 1.0, turn: 0.0 })?;
/// (0..1000).for_each(|_| world.step());
/// assert!((world.robot(robot)?.pose().translation.x - 0.9).abs() < 1e-4); // Stopped by the box.
/// # Ok::<(), swarm_sim::SimError>(())
/// ```
#[derive(Clone, Debug)]
pub struct World {
    pub(crate) world_state: WorldState,
    pub(crate) level: Level,
    broad_phase_mode: BroadPhaseMode,
    pub(crate) broad_phase: BroadPhase,
    ray_caster: RayCaster,
    robots_seen: Pairs,
    ray_noise: RayNoise,
    drive: Drive,
    contacts: Contacts,
    transport: Transport,
    /// Whether a robot may have been put inside something.
    needs_depenetration: bool,
}

impl World {
    /// An empty world, on the best vector level that this machine has.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn new(settings: WorldSettings) -> Result<Self, SimError> {
        Self::from_snapshot(Snapshot(WorldState::new(settings)))
    }

    /// The world as it is now.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.world_state.clone())
    }

    /// A world that goes on exactly as the one in the snapshot would. It has sensed nothing yet.
    ///
    /// # Errors
    /// If the snapshot was damaged in storage.
    pub fn from_snapshot(Snapshot(mut world_state): Snapshot) -> Result<Self, SimError> {
        world_state.prepare()?;
        let mut world = Self {
            world_state,
            level: Level::new(),
            broad_phase_mode: BroadPhaseMode::NeighborLists,
            broad_phase: BroadPhase::default(),
            ray_caster: RayCaster::default(),
            robots_seen: Pairs::default(),
            ray_noise: RayNoise::default(),
            drive: Drive::default(),
            contacts: Contacts::default(),
            transport: Transport::default(),
            needs_depenetration: true,
        };
        world.set_broad_phase_mode(BroadPhaseMode::NeighborLists);
        Ok(world)
    }

    /// As [`from_snapshot`](Self::from_snapshot), but in place, keeping the memory that this world has grown. Use it
    /// to start each of many episodes.
    ///
    /// # Errors
    /// If the snapshot was damaged in storage.
    pub fn restore(&mut self, Snapshot(mut world_state): Snapshot) -> Result<(), SimError> {
        world_state.prepare()?;
        self.needs_depenetration = true;
        self.world_state = world_state;
        self.ray_caster.hits.counts = [0; 2];
        self.set_broad_phase_mode(self.broad_phase_mode);
        Ok(())
    }

    /// Restarts its noise from another [seed](crate::Noise::seed). Cloning a world and calling this is much faster
    /// than adding its obstacles to a new one.
    pub fn set_noise_seed(&mut self, seed: u64) {
        self.world_state.set_noise_seed(seed);
    }

    /// Runs on another of the [`vector_levels`](crate::vector_levels). Results do not change.
    pub fn set_vector_level(&mut self, level: Level) {
        self.level = level;
    }

    /// Turns the neighbor lists on or off. Results do not change.
    pub fn set_broad_phase_mode(&mut self, broad_phase_mode: BroadPhaseMode) {
        self.broad_phase_mode = broad_phase_mode;
        self.broad_phase.configure(&self.world_state, broad_phase_mode);
    }

    /// Rebuilds all neighbor lists now. A world does this when it must; this call is for timing it.
    pub fn rebuild_neighbors(&mut self) {
        self.broad_phase.invalidate(Invalidation::Membership);
        self.broad_phase.record_reading();
        self.broad_phase.update(self.level, &self.world_state);
        self.broad_phase.update_ray_batches(self.level, &self.world_state);
    }

    /// The settings that it was made with.
    #[inline]
    pub fn settings(&self) -> &WorldSettings {
        &self.world_state.robot_parameters.given
    }

    /// Reads the sensors of every free robot, and [perhaps](Self::set_holders_sense) of every holder, into [`hits`](Self::hits).
    pub fn sense(&mut self) {
        self.update_broad_phase();
        let is_low_rate = self.broad_phase.record_reading();
        if is_low_rate
            && self.broad_phase_mode == BroadPhaseMode::NeighborLists
            && PacketRayCaster::supports_scene(&self.world_state, &self.broad_phase)
        {
            self.broad_phase.update_close_markers(self.level, &self.world_state);
            dispatch!(self.level, simd => self.ray_caster.cast_packets(simd, &self.world_state, &self.broad_phase));
        } else {
            self.broad_phase.update_ray_batches(self.level, &self.world_state);
            dispatch!(self.level, simd => self.ray_caster.cast(simd, &self.world_state, &self.broad_phase));
        }
        let Self { world_state, broad_phase, ray_caster, ray_noise, .. } = self;
        let fraction = world_state.settings.noise.sensor;
        if fraction > 0.0 {
            dispatch!(self.level, _simd => ray_noise.apply(&mut world_state.noise, fraction, &broad_phase.rays, &mut ray_caster.hits));
        }
    }

    /// What the sensors reported at the last [`sense`](Self::sense), ordered by robot, then sensor.
    #[inline]
    pub fn hits(&self) -> Hits<'_> {
        self.ray_caster.hits.hits()
    }

    /// Among the [`hits`](Self::hits), each robot that sees another, and that other. Rays in a row that meet
    /// the same robot count once.
    #[inline]
    pub fn robots_seen(&mut self) -> impl Iterator<Item = [RobotHandle; 2]> {
        dispatch!(self.level, simd => self.ray_caster.hits.list_robots_seen(simd, &mut self.robots_seen));
        self.robots_seen.iter().map(|(robot, other)| [RobotHandle(robot), RobotHandle(other)])
    }

    /// Tells one robot how to drive.
    ///
    /// # Errors
    /// If there is no such robot.
    #[inline]
    pub fn set_command(&mut self, robot: RobotHandle, command: Command) -> Result<(), SimError> {
        let index = self.robot_index(robot)?;
        (self.world_state.robots.forward[index], self.world_state.robots.turn[index]) =
            (command.forward, command.turn);
        Ok(())
    }

    /// The [`hits`](Self::hits) and every robot's command, to decide for the whole swarm at once.
    #[inline]
    pub fn hits_and_commands(&mut self) -> (Hits<'_>, Commands<'_>) {
        let count = self.robot_count();
        let robots = &mut self.world_state.robots;
        (
            self.ray_caster.hits.hits(),
            Commands { forward: &mut robots.forward[..count], turn: &mut robots.turn[..count] },
        )
    }

    /// Advances time by one step. Once its lists have grown to fit the scene, it allocates nothing.
    pub fn step(&mut self) {
        self.advance(1);
    }

    /// The same as so many [`step`](Self::step)s, but faster.
    pub fn advance(&mut self, steps: u32) {
        // Once every wheel has the speed that it is asked for, none changes until the commands do.
        let mut is_steering = true;
        for _ in 0..steps {
            self.update_broad_phase();
            let Self { world_state, level, broad_phase, drive, contacts, transport, .. } = self;
            dispatch!(*level, simd => {
                is_steering = is_steering && drive.update_wheel_speeds(simd, world_state);
                drive.integrate_poses(simd, world_state);
            });
            dispatch!(*level, simd => contacts.resolve(simd, world_state, &drive.before, broad_phase));
            dispatch!(*level, simd => {
                transport.advance(simd, world_state, broad_phase, contacts);
                broad_phase.record_step(simd, world_state);
            });
        }
    }

    /// Rebuilds invalidated neighbor lists, and runs depenetration if `needs_depenetration` is set.
    #[inline]
    fn update_broad_phase(&mut self) {
        self.broad_phase.update(self.level, &self.world_state);
        if self.needs_depenetration {
            self.resolve_deep_penetrations();
        }
    }

    #[inline]
    fn robot_index(&self, robot: RobotHandle) -> Result<usize, SimError> {
        if robot.index() < self.robot_count() {
            Ok(robot.index())
        } else {
            Err(SimError::NoSuchRobot(robot))
        }
    }

    #[inline]
    fn box_index(&self, handle: BoxHandle) -> Result<usize, SimError> {
        match self.world_state.boxes.states.get(handle.index()) {
            Some(state) if state.present => Ok(handle.index()),
            _ => Err(SimError::NoSuchBox(handle)),
        }
    }
}
