#![doc = include_str!("../README.md")]
//!
//! # Where to look
//!
//! - A [`Body`] is a tree of [`Part`]s. Its [`Assembly`] places them in space, and its [`Blueprint`] is
//!   what a flat simulator needs.
//! - [`BodyFile`] reads and writes RoboGen's files; [`c_header`](fn@c_header) exports a controller.
//! - A [`Morphology`] is a body that mutates, and [`BodyGenes`] hold one.
//! - [`SensorGenes`] say which color sensors are on, and how far they see.
//! - A [`Controller`] turns a swarm's [`Observation`] into [`Actions`]; [`Network`] is the default.
//! - [`Wired`] runs any [`Design`] of tanh units, such as [`Linear`] or [`Recurrent`].

mod actions;
mod activation;
mod assembly;
mod blueprint;
mod body;
mod body_error;
mod body_file;
mod body_genes;
mod c_header;
mod compatibility;
mod controller;
mod controller_error;
mod designs;
mod export;
mod inputs;
mod lanes;
mod layers;
mod module_genes;
mod morphology;
mod network;
mod network_shape;
mod observation;
mod part;
mod sensor_genes;
mod slots;
mod solid;
mod top_view;
mod wired;
mod wiring;

pub use actions::Actions;
pub use assembly::Assembly;
pub use blueprint::{Blueprint, BlueprintError, Drive, SensorKind, SensorMount};
pub use body::{Body, Module, ModuleHandle};
pub use body_error::{BodyError, MAX_MODULES};
pub use body_file::{BodyFile, BodyFileError, LineFault};
pub use body_genes::{AsBodyView, BodyGenes, BodyGenome, BodyView};
pub use c_header::c_header;
pub use compatibility::CompatibilityError;
pub use controller::Controller;
pub use controller_error::ControllerError;
pub use designs::{Layered, Linear, Perceptron, Recurrent};
pub use export::Export;
pub use fearless_simd::Level as VectorLevel;
pub use inputs::{COLORS, InputLayout, NO_COLOR, Reading, Readings};
pub use lanes::MAX_SWARM_BYTES;
pub use module_genes::ModuleGenes;
pub use morphology::{EVOLVED_RADII, Flaw, MAX_EVOLVED_MODULES, Morphology, SENSOR_SLOTS};
pub use network::Network;
pub use network_shape::{MAX_HIDDEN, MAX_INPUTS, MAX_WEIGHT, NetworkShape};
pub use observation::{Observation, ReadingBuffer};
pub use part::Part;
pub use sensor_genes::{SENSOR_GENES, SensorGenes};
pub use top_view::Tile;
pub use wired::Wired;
pub use wiring::{Design, Wiring};
pub use {nalgebra, ndarray, rand};
