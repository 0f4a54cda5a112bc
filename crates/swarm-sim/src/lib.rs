#![doc = include_str!("../README.md")]
//!
//! # Where to look
//!
//! - [`World`] holds everything; [`WorldSettings`] says what it is like.
//! - [`World::sense`] fills [`World::hits`]; [`World::set_command`] and [`World::step`] drive.
//! - [`World::grip`] and [`World::carry`] move boxes in teams; [`Weight::Loose`] boxes can be shoved.
//! - [`World::set_builds`] gives robots their own size, drive and rays.
//! - [`World::add_obstacle`] takes any [`parry3d`] shape, and [`World::set_round_wall`] makes the arena round.
//! - [`World::add_marker`] adds a disc that rays see and that stops nothing, such as food.
//! - [`Meetings`] logs who came within radio range of whom, and [`Signals`] carries calls between robots.
//! - [`ProximitySensor`], [`LightSensor`], [`GroundSensor`] and [`RangeAndBearing`] are an e-puck's sensors.
//! - [`World::snapshot`] and [`World::from_snapshot`] stop and go on.

mod broad_phase;
mod build;
mod dense_sensors;
mod dynamics;
mod error;
mod footprint;
mod gather;
mod geometry;
mod handle;
mod legacy;
mod marker;
mod meetings;
mod noise;
mod placement;
mod pose;
mod rect;
mod regions;
mod sensors;
mod settings;
mod simd;
mod snapshot;
mod state;
mod terrain;
mod world;

pub use broad_phase::margins::BroadPhaseMode;
pub use build::Build;
pub use dense_sensors::floor::{GroundSensor, GroundSettings, ShadeVote, ShadedFloor};
pub use dense_sensors::light::{LightSensor, LightSettings};
pub use dense_sensors::proximity::{ProximitySensor, ProximitySettings};
pub use dense_sensors::range_and_bearing::{RangeAndBearing, RangeAndBearingSettings};
pub use dense_sensors::robots_in_range::RobotsInRange;
pub use dense_sensors::signals::{Signal, Signals};
pub use dense_sensors::values::{RingEncoding, SensorValues};
pub use dynamics::drive::{Command, Commands};
pub use error::SimError;
pub use fearless_simd::Level as VectorLevel;
pub use footprint::{Footprint, Gap, Outline};
pub use handle::{
    BoxHandle, MAX_BODIES, MAX_MARKERS, MarkerHandle, Object, ObstacleHandle, RobotHandle,
};
pub use marker::{Marker, MarkerTouch};
pub use meetings::{MAX_MEETING_ROBOTS, Meetings};
pub use rect::Rect;
pub use sensors::hits::{Hit, Hits};
pub use settings::{Chassis, FloorSensor, MAX_RAYS, MAX_SIDE, Noise, RaySensor, WorldSettings};
pub use simd::vector_levels;
pub use snapshot::Snapshot;
pub use state::boxes::{BoxSettings, Weight};
pub use state::obstacle::{StaticShape, find_closed_surfaces};
pub use state::robot_parameters::longest_step_among;
pub use state::robots::RobotStatus;
pub use terrain::{GRAVITY, MAX_SLOPE_DEGREES, Terrain};
pub use world::World;
pub use world::view::{BoxView, RobotView};
pub use {nalgebra, parry3d, rand, rand_pcg};
