//! Optional inputs and outputs for cooperation: letting go, and signals.

use serde::{Deserialize, Serialize};
use swarm_sim::{RobotHandle, RobotStatus, World};
use swarm_task::InputRows;

/// A holder lets go while this output is above the threshold.
pub(crate) const LET_GO_OUTPUT: usize = 2;
pub(crate) const LET_GO_THRESHOLD: f32 = 0.5;

/// Inputs and outputs for cooperating. By default a controller has none of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CooperationSettings {
    /// Whether a robot that holds a resource knows it, still senses, and has an output that makes it let go.
    pub let_go: bool,
    /// Gives each robot an output that sends a signal this many meters. Others sense the strongest one's strength and bearing.
    pub signal_range: Option<f32>,
}

/// Writes whether each robot holds a resource, and whether its team is incomplete. Sets `holders` to those that do.
pub(crate) fn write_holding_inputs(
    world: &World,
    inputs: InputRows<'_>,
    holders: &mut Vec<RobotHandle>,
) {
    holders.clear();
    for (robot, inputs) in world.robots().zip(inputs) {
        let mut values = [0.0; 2];
        if let RobotStatus::Holding(held) = robot.status() {
            holders.push(robot.handle());
            values = [1.0, f32::from(world.get_box(held).is_ok_and(|held| !held.is_carried()))];
        }
        inputs.copy_from_slice(&values);
    }
}
