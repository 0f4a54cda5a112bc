//! The complete persistent state of a world. Everything else in a world is a cache.

use fearless_simd::{f32x8, mask32x8, prelude::*};
use nalgebra::Vector2;
use rand::SeedableRng;
use rand_pcg::Pcg64Dxsm;

use crate::error::{SimError, check};
use crate::pose::check_row;
use crate::simd::{LANES, Vec8, splat};
use crate::state::boxes::Boxes;
use crate::state::masses::Masses;
use crate::state::obstacle::Obstacle;
use crate::state::robot_parameters::RobotParameters;
use crate::state::robots::Robots;
use crate::terrain::{TeamDrive, TerrainLoad};
use crate::{BoxHandle, Footprint, Marker, RobotStatus, WorldSettings};

#[derive(Clone, Debug)]
pub(crate) struct WorldState {
    /// The fleet's [bounds](RobotParameters::bounds). They are the world's own settings while all robots are alike.
    pub settings: WorldSettings,
    pub robot_parameters: RobotParameters,
    pub robots: Robots,
    pub boxes: Boxes,
    pub obstacles: Vec<Obstacle>,
    pub noise: Pcg64Dxsm,
    /// Its radius, in meters.
    pub round_wall: Option<f32>,
    pub markers: Vec<Marker>,
    pub holders_sense: bool,
    /// `None` on a flat floor.
    pub terrain: Option<TerrainLoad>,
    pub masses: Masses,
}

impl WorldState {
    pub fn new(settings: WorldSettings) -> Self {
        let noise = Pcg64Dxsm::seed_from_u64(settings.noise.seed);
        Self {
            robot_parameters: RobotParameters::new(settings.clone(), Vec::new(), 0),
            settings,
            robots: Robots::default(),
            boxes: Boxes::default(),
            obstacles: Vec::new(),
            noise,
            round_wall: None,
            markers: Vec::new(),
            holders_sense: false,
            terrain: None,
            masses: Masses::default(),
        }
    }

    pub fn set_noise_seed(&mut self, seed: u64) {
        self.settings.noise.seed = seed;
        self.robot_parameters.given.noise.seed = seed;
        self.noise = Pcg64Dxsm::seed_from_u64(seed);
    }

    /// Recomputes a box's `team_drive` for its present team and masses.
    pub fn update_team_drive(&mut self, index: usize) {
        let Self { robots, boxes, robot_parameters, masses, .. } = self;
        let state = &mut boxes.states[index];
        let holders = robots
            .team(state.first_holder)
            .map(|holder| (robot_parameters.chassis(holder), masses.get_robot(holder)));
        state.team_drive = TeamDrive::new(holders, masses.get_box(index));
    }

    /// Slows any team that is faster than the new fleet's fastest robot.
    pub fn set_robot_parameters(&mut self, robot_parameters: RobotParameters) {
        self.settings = robot_parameters.bounds();
        self.robot_parameters = robot_parameters;
        for transport_command in
            self.boxes.states.iter_mut().flat_map(|state| &mut state.transport_command)
        {
            transport_command.max_step_distance =
                transport_command.max_step_distance.min(self.settings.max_step_distance());
        }
    }

    /// Whether a body is partly or wholly in a fixed obstacle, or past the round wall.
    #[inline]
    pub fn is_obstructed(&self, body: &Footprint) -> bool {
        self.round_wall.is_some_and(|radius| body.farthest_from_origin() > radius)
            || self.obstacles.iter().any(|obstacle| obstacle.overlaps(body))
    }

    /// Whether each of eight points is within `reach` of a wall, straight or round.
    #[inline(always)]
    pub fn is_near_wall<S: Simd>(&self, at: Vec8<S>, reach: f32x8<S>) -> mask32x8<S> {
        let half = self.settings.size / 2.0;
        let farthest = at.abs().grown(reach);
        let capacity = splat(reach.simd, self.round_wall.unwrap_or(f32::INFINITY)) - reach;
        farthest.x.simd_ge(half.x)
            | farthest.y.simd_ge(half.y)
            | at.dot(at).simd_ge(capacity * capacity.abs())
    }

    /// Checks all that the stages take for granted, and flattens the obstacles.
    pub fn prepare(&mut self) -> Result<(), SimError> {
        let Self {
            settings, robot_parameters, robots, boxes, obstacles, round_wall, markers, ..
        } = self;
        let require =
            |holds, fault| if holds { Ok(()) } else { Err(SimError::DamagedSnapshot(fault)) };
        robot_parameters.check()?;
        let padded = [
            robots.poses.len(),
            robots.motors.len() * LANES,
            robots.forward.len(),
            robots.turn.len(),
        ];
        let whole = padded == [robots.len().next_multiple_of(LANES); 4]
            && robots.grips.len() == robots.len()
            && [0, robots.len()].contains(&robot_parameters.builds().len())
            && boxes.poses.len() == boxes.states.len();
        require(whole, "its arrays differ in length")?;
        for pose in robots.poses.iter().chain(&boxes.poses) {
            check_row(pose, settings.size / 2.0)?;
        }
        for (block, motors) in robots.motors.iter().enumerate() {
            let free = |lane| {
                f32::from(robots.status.get(block * LANES + lane) == Some(&RobotStatus::Free))
            };
            require(
                motors.power == std::array::from_fn(free),
                "a robot's motors do not match its status",
            )?;
            require(
                motors.wheels.as_flattened().iter().all(|fraction| fraction.abs() <= 1.001),
                "a wheel is past its top speed",
            )?;
        }
        let mut holders =
            robots.status.iter().filter(|status| matches!(status, RobotStatus::Holding(_))).count();
        for (index, state) in boxes.states.iter().enumerate() {
            state.settings.check()?;
            if let Some(transport_command) = state.transport_command {
                check(
                    "a team's stride",
                    transport_command.max_step_distance,
                    0.0,
                    settings.max_step_distance(),
                )?;
                check_row(
                    &[0.0, 0.0, transport_command.direction.x, transport_command.direction.y],
                    Vector2::zeros(),
                )?;
            }
            let mut link = state.first_holder;
            while let Some(robot) = link {
                let status = robots.status.get(robot as usize);
                let listed =
                    holders > 0 && status == Some(&RobotStatus::Holding(BoxHandle(index as u32)));
                require(listed, "a team lists a robot that does not hold its box")?;
                (link, holders) = (robots.grips[robot as usize].next, holders - 1);
            }
        }
        require(holders == 0, "a robot holds a box without being in its team")?;
        markers.iter().try_for_each(|marker| marker.check(settings))?;
        round_wall.map_or(Ok(()), |radius| settings.check_round_wall(radius))?;
        obstacles.iter_mut().try_for_each(|obstacle| obstacle.prepare(&robot_parameters.given))?;
        self.terrain.iter().try_for_each(|load| load.terrain.validate())?;
        self.masses.validate()?;
        (0..self.boxes.states.len()).for_each(|index| self.update_team_drive(index));
        Ok(())
    }
}
