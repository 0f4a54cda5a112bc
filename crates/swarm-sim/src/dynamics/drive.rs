//! The differential drive: commands to wheel speeds, and wheel speeds to poses.

use fearless_simd::{Fallback, f32x8, mask32x8, prelude::*};
use serde::{Deserialize, Serialize};

use crate::noise::wheel_factors;
use crate::simd::{LANES, Packed4, Pose8, Vec8, load, splat};
use crate::state::world_state::WorldState;

/// What a robot asks of its wheels. It holds until it is changed.
///
/// Both parts are clamped to [−1, 1], with NaN read as 0, and are scaled down together if a wheel
/// would pass its top speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Command {
    /// The fraction of top speed; negative backs up.
    pub forward: f32,
    /// The fraction of the top rate of turning on the spot; positive turns left.
    pub turn: f32,
}

impl Command {
    /// What it asks of the left and the right wheel, as fractions of their top speed.
    pub fn to_wheel_speeds(self) -> [f32; 2] {
        let [forward, turn, power] =
            [self.forward, self.turn, 1.0].map(|value| splat(Fallback::new(), value));
        mix_wheel_speeds(forward, turn, power).map(|speed| speed[0])
    }
}

/// Every robot's [`Command`], by robot index, for controllers that decide for a whole swarm at once.
#[derive(Debug)]
pub struct Commands<'a> {
    /// Each robot's [`Command::forward`].
    pub forward: &'a mut [f32],
    /// Each robot's [`Command::turn`].
    pub turn: &'a mut [f32],
}

/// The arcs that eight robots drive in a step.
#[derive(Clone, Debug, Default)]
#[repr(align(32))]
struct Sweep {
    /// The cosine and sine of the angle.
    turn: [[f32; LANES]; 2],
    /// The chord is this times the sum of the headings before and after.
    chord: [f32; LANES],
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Drive {
    sweeps: Vec<Sweep>,
    /// With motor noise, what each block's left and right commands are multiplied by.
    factors: Vec<[[f32; LANES]; 2]>,
    /// Each robot's pose before its last step.
    pub before: Vec<Packed4>,
}

impl Drive {
    /// Sets the wheels' speeds for a step, and the arcs that they give. Says whether the next step
    /// can have other speeds, under the same commands.
    #[inline(always)]
    pub fn update_wheel_speeds<S: Simd>(&mut self, simd: S, world_state: &mut WorldState) -> bool {
        let Self { sweeps, factors, .. } = self;
        let WorldState { settings, robot_parameters, robots, noise, terrain, .. } = world_state;
        let jitter = settings.noise.motor;
        factors.resize(if jitter > 0.0 { robots.motors.len() } else { 0 }, Default::default());
        if jitter > 0.0 {
            wheel_factors(noise, jitter, factors.as_flattened_mut().as_flattened_mut());
        }
        let mut factors = factors.iter();
        let mut poses = robots.poses.as_chunks().0.iter();
        let mut lags = mask32x8::splat(simd, false);
        let commands = robots.forward.as_chunks().0.iter().zip(robots.turn.as_chunks().0);
        // The processor overlaps the work of three short loops better than that of one long one.
        for ((motors, drive_constants), (forward, turn)) in
            robots.motors.iter_mut().zip(&robot_parameters.drive_constants).zip(commands)
        {
            let [mut left, mut right] =
                mix_wheel_speeds(load(simd, forward), load(simd, turn), load(simd, &motors.power));
            if let Some([for_left, for_right]) = factors.next() {
                left = bounded(left * load(simd, for_left));
                right = bounded(right * load(simd, for_right));
            }
            if let Some(terrain) = terrain
                && let Some(poses) = poses.next()
            {
                // The limit applies before the rate limit, on which the broad phase's motion bounds rely.
                let Pose8 { at, heading } = Pose8::from_rows(simd, poses);
                let forward = (left + right) * 0.5;
                let direction = heading * splat(simd, 1.0).copysign(forward);
                let loss = terrain.compute_deceleration(simd, at, direction)
                    * load(simd, &drive_constants.inverse_acceleration);
                let excess =
                    (forward.abs() - (splat(simd, 1.0) - loss).max(0.0)).max(0.0).copysign(forward);
                (left, right) = (left - excess, right - excess);
            }
            let before = Vec8::load(simd, &motors.wheels);
            let max_speed_delta = load(simd, &drive_constants.max_speed_delta);
            let after = Vec8 {
                x: approach(before.x, left, max_speed_delta),
                y: approach(before.y, right, max_speed_delta),
            };
            lags |= !(after.x.simd_eq(left) & after.y.simd_eq(right));
            motors.wheels = after.to_arrays();
        }
        sweeps.resize(robots.motors.len(), Sweep::default());
        for ((sweep, motors), drive_constants) in
            sweeps.iter_mut().zip(&robots.motors).zip(&robot_parameters.drive_constants)
        {
            let Vec8 { x: left, y: right } = Vec8::load(simd, &motors.wheels);
            // The angle is at most 0.25, where these series are good to 1e-5 of it.
            let angle = (right - left) * load(simd, &drive_constants.turn);
            let [per_square, constant] = &drive_constants.chord_terms;
            let square = angle * angle;
            let turn = Vec8 {
                x: (square * (1.0 / 24.0) - 0.5) * square + 1.0,
                y: angle - angle * (1.0 / 6.0) * square,
            };
            *sweep = Sweep {
                turn: turn.to_arrays(),
                chord: ((left + right) * (square * load(simd, per_square) + load(simd, constant)))
                    .to_array(),
            };
        }
        jitter > 0.0 || terrain.is_some() || lags.any_true()
    }

    /// Moves each robot along the arc that [`update_wheel_speeds`](Self::update_wheel_speeds) gave it.
    #[inline(always)]
    pub fn integrate_poses<S: Simd>(
        &mut self,
        simd: S,
        WorldState { robot_parameters, robots, .. }: &mut WorldState,
    ) {
        let Self { sweeps, before, .. } = self;
        before.resize(robots.poses.len(), Packed4::default());
        std::mem::swap(before, &mut robots.poses);
        let rows = before.as_chunks().0.iter().zip(robots.poses.as_chunks_mut().0);
        let blocks = robots.motors.iter_mut().zip(&robot_parameters.drive_constants);
        for (((before, after), (motors, drive_constants)), sweep) in rows.zip(blocks).zip(sweeps) {
            let before = Pose8::from_rows(simd, before);
            let from_origin = before.at - Vec8::load(simd, &motors.origin);
            motors.farthest =
                from_origin.dot(from_origin).max(load(simd, &motors.farthest)).to_array();
            let heading = before.heading.rotate(Vec8::load(simd, &sweep.turn));
            let at = (before.at + (before.heading + heading) * load(simd, &sweep.chord))
                .confined(Vec8::load(simd, &drive_constants.center_half_extents));
            // A Newton step undoes the last turn's rounding, and so keeps the heading a unit vector.
            let heading = heading * (splat(simd, 1.5) - before.heading.dot(before.heading) * 0.5);
            Pose8 { at, heading }.store_rows(after);
        }
    }
}

/// The left and right wheels' speeds for a command, times `power`.
#[inline(always)]
fn mix_wheel_speeds<S: Simd>(forward: f32x8<S>, turn: f32x8<S>, power: f32x8<S>) -> [f32x8<S>; 2] {
    let (forward, turn) = (bounded(forward), bounded(turn));
    let scale = power / (forward.abs() + turn.abs()).max(1.0);
    [(forward - turn) * scale, (forward + turn) * scale]
}

#[inline(always)]
fn bounded<S: Simd>(fraction: f32x8<S>) -> f32x8<S> {
    let is_number = fraction.simd_eq(fraction).to_vector().cast_unsigned();
    f32x8::from_bits(fraction.max(-1.0).min(1.0).to_bits() & is_number)
}

#[inline(always)]
fn approach<S: Simd>(speed: f32x8<S>, requested: f32x8<S>, max_speed_delta: f32x8<S>) -> f32x8<S> {
    speed + (requested - speed).max(-max_speed_delta).min(max_speed_delta)
}
