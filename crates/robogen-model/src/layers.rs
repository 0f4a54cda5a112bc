//! A swarm's neural networks on vector instructions: one layer of units, with optional feedback and readout.
//!
//! [`Network`](crate::Network) and [`Wired`](crate::Wired) both run on it. Only robots that have an input are computed.
//! The others get their resting outputs, which are computed when their weights are set.

mod active_robots;
mod input_pass;
mod kernel;
mod panel;
mod weights;

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use crate::observation::DenseInputs;
use crate::{ControllerError, Readings};
use active_robots::ActiveRobots;
use kernel::Kernel;
pub(crate) use weights::{LayerShape, UnitKind, Weights, needs_dense_mask, store_scaled};

#[derive(Clone, Debug, Default)]
pub(crate) struct SwarmLayers {
    /// After changing a robot's weights, call [`restart_robots`](Self::restart_robots).
    pub weights: Weights,
    active_robots: ActiveRobots,
    kernel: Kernel,
    /// By output and robot, the value when all inputs are 0.
    resting_outputs: Vec<f32>,
}

impl SwarmLayers {
    /// Allocates for `robot_count` robots. Every robot's weights must then be set or cleared.
    pub fn resize(&mut self, shape: LayerShape, robot_count: usize) -> Result<(), ControllerError> {
        if (shape, robot_count) != (self.weights.shape, self.weights.robot_count) {
            let weights = Weights::new(shape, robot_count)?;
            *self = Self {
                active_robots: ActiveRobots::new(robot_count),
                kernel: Kernel::new(&weights),
                resting_outputs: vec![0.0; shape.output_count * robot_count],
                weights,
            };
        }
        Ok(())
    }

    /// Resets the state of these robots, and updates all that is derived from their weights.
    pub fn restart_robots(&mut self, level: Level, robots: Range<usize>) {
        self.weights.pack_dense_weights(robots.clone());
        if self.weights.shape.has_feedback {
            return self.kernel.clear_unit_values(&self.weights, robots);
        }
        self.compute_outputs(level, Readings::default(), DenseInputs::default(), robots);
        let robot_count = self.weights.robot_count;
        for (output, column) in self.resting_outputs.chunks_mut(robot_count.max(1)).enumerate() {
            self.kernel.scatter_outputs(&self.weights, &self.active_robots, output, [column]);
        }
    }

    /// Sets the actions of one step, in the form that [`Actions::split_mut`](crate::Actions::split_mut) returns.
    #[inline]
    pub fn step(
        &mut self,
        level: Level,
        readings: Readings<'_>,
        dense_inputs: DenseInputs<'_>,
        [forward, turn, mut extra]: [&mut [f32]; 3],
    ) {
        let Weights { shape, robot_count, .. } = self.weights;
        self.weights.set_dense_count(dense_inputs.row_length);
        let required = 0..if shape.has_feedback { robot_count } else { 0 };
        self.compute_outputs(level, readings, dense_inputs, required);
        let column_length = turn.len();
        self.write_outputs(0, [forward, turn]);
        for output in 2..shape.output_count {
            let Some(column) = extra.split_off_mut(..column_length) else { break };
            self.write_outputs(output, [column]);
        }
    }

    /// Computes the robots that have an input, and the `required` ones.
    fn compute_outputs(
        &mut self,
        level: Level,
        readings: Readings<'_>,
        dense_inputs: DenseInputs<'_>,
        required: Range<usize>,
    ) {
        let Self { weights, active_robots, kernel, .. } = self;
        dispatch!(level, simd => {
            active_robots.select(simd, weights, readings, dense_inputs, required);
            kernel.run(simd, weights, active_robots, readings, dense_inputs);
        });
    }

    /// Elements of a column past the last robot become 0.
    #[inline(always)]
    fn write_outputs<const N: usize>(&self, first_output: usize, mut columns: [&mut [f32]; N]) {
        let robot_count = self.weights.robot_count;
        for (output, column) in (first_output..).zip(&mut columns) {
            let (column, surplus) = column.split_at_mut(robot_count.min(column.len()));
            surplus.iter_mut().for_each(|action| *action = 0.0);
            column.copy_from_slice(&self.resting_outputs[output * robot_count..][..column.len()]);
        }
        self.kernel.scatter_outputs(&self.weights, &self.active_robots, first_output, columns);
    }
}
