//! The outputs of a swarm's controllers at one step.

use ndarray::{ArrayView2, ArrayViewMut2, ShapeBuilder};

use crate::ControllerError;

const SHAPE_INVARIANT: &str = "`zeros` allocates a value for each robot and output";

/// A matrix with a row for each robot and a column for each output. Values are in [−1, 1].
///
/// Output 0 is the translational speed and output 1 the rotational speed. The task defines the others.
///
/// ```
/// let mut actions = robogen_model::Actions::zeros(2, 3);
/// actions.view_mut()[[1, 2]] = 0.5;
/// assert_eq!(actions.output(2), [0.0, 0.5]);
/// ```
#[derive(Debug, PartialEq)]
pub struct Actions {
    robot_count: usize,
    output_count: usize,
    /// By output, then by robot.
    values: Vec<f32>,
}

impl Actions {
    /// A matrix of zeros. It has at least the two speeds, whatever `output_count` is.
    pub fn zeros(robot_count: usize, output_count: usize) -> Self {
        let output_count = output_count.max(2);
        Self { robot_count, output_count, values: vec![0.0; output_count * robot_count] }
    }

    /// The number of rows.
    #[inline]
    pub fn robot_count(&self) -> usize {
        self.robot_count
    }

    /// The number of columns.
    #[inline]
    pub fn output_count(&self) -> usize {
        self.output_count
    }

    /// Every robot's value of one output; empty if there is no such output.
    #[inline]
    pub fn output(&self, index: usize) -> &[f32] {
        if index < self.output_count {
            &self.values[index * self.robot_count..][..self.robot_count]
        } else {
            &[]
        }
    }

    /// The translational speeds, the rotational speeds, and the other outputs one after another.
    #[inline]
    pub fn split_mut(&mut self) -> [&mut [f32]; 3] {
        let (forward, rest) = self.values.split_at_mut(self.robot_count);
        let (turn, extra) = rest.split_at_mut(self.robot_count);
        [forward, turn, extra]
    }

    /// The two speeds, for a controller that has no other output.
    #[inline]
    pub(crate) fn split_speeds_mut(&mut self) -> Result<[&mut [f32]; 2], ControllerError> {
        if self.output_count > 2 {
            return Err(ControllerError::TooFewOutputs(self.output_count));
        }
        let [forward, turn, _] = self.split_mut();
        Ok([forward, turn])
    }

    /// The matrix, indexed by `[robot, output]`.
    pub fn view(&self) -> ArrayView2<'_, f32> {
        ArrayView2::from_shape((self.robot_count, self.output_count).f(), &self.values)
            .expect(SHAPE_INVARIANT)
    }

    /// The mutable matrix, indexed by `[robot, output]`.
    pub fn view_mut(&mut self) -> ArrayViewMut2<'_, f32> {
        ArrayViewMut2::from_shape((self.robot_count, self.output_count).f(), &mut self.values)
            .expect(SHAPE_INVARIANT)
    }
}

impl Clone for Actions {
    fn clone(&self) -> Self {
        Self { values: self.values.clone(), ..*self }
    }

    /// Reuses the allocation.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        (self.robot_count, self.output_count) = (source.robot_count, source.output_count);
        self.values.clone_from(&source.values);
    }
}
