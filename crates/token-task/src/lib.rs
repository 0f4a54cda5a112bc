#![doc = include_str!("../README.md")]

mod record;
mod robot;
mod rules;
mod settings;

pub use record::{MAP_CELLS, MAP_EXTENT, Record};
pub use rules::Field;
pub use settings::{CONTROLLER, TokenSettings, Tokens, mutation, swarm};
pub use swarm_task;
