//! A swarm's weights, laid out for the kernel.
//!
//! A row has a weight for each unit, and is padded with zeros to a whole number of [panels](super::panel).

use std::ops::Range;

use super::panel::MAX_VECTOR_COUNT;
use crate::activation::SCALE;
use crate::lanes::{AlignedFloats, LANES, validate_swarm_size};
use crate::{COLORS, ControllerError, NO_COLOR};

/// The activation function of the units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum UnitKind {
    /// There are two outputs, each the tanh of half its sum, and no biases.
    #[default]
    Logistic,
    /// An output is the tanh of its sum. Units and outputs have biases.
    Tanh,
}

/// What all networks of a swarm have in common.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LayerShape {
    pub sensor_count: usize,
    pub unit_count: usize,
    pub output_count: usize,
    pub unit_kind: UnitKind,
    pub has_feedback: bool,
    /// Without one, the units are the outputs.
    pub has_readout: bool,
}

/// Weights are stored scaled, so that a sum is the exponent that the [activation functions](crate::activation) take.
#[derive(Clone, Debug, Default)]
pub(crate) struct Weights {
    pub shape: LayerShape,
    pub robot_count: usize,
    /// The lanes in a panel, and the panels in a row.
    pub(super) panel_size: usize,
    pub(super) panel_count: usize,
    /// By robot, sensor and color: a row for the reading's level and one for its presence, interleaved by panel. The first
    /// repeats for most colors, but a reading then loads the fewest cache lines. A pair of rows of zeros comes last.
    pub(super) readings: AlignedFloats,
    /// By robot and dense input, a compact copy of the row for the level.
    pub(super) dense: AlignedFloats,
    dense_count: usize,
    /// Whether a dense input has a weight for its presence, or one that is not finite. Otherwise a level of 0 adds nothing.
    pub(super) needs_dense_mask: bool,
    /// By robot, a row; empty without biases.
    pub(super) biases: AlignedFloats,
    /// By robot and source unit, a row; empty without feedback.
    pub(super) feedback: AlignedFloats,
    /// By robot and output, a row and a bias; empty without a readout.
    pub(super) readout: AlignedFloats,
    pub(super) readout_biases: Vec<f32>,
}

impl Weights {
    /// All weights are 0.
    pub(super) fn new(shape: LayerShape, robot_count: usize) -> Result<Self, ControllerError> {
        let LayerShape { sensor_count, unit_count, output_count, .. } = shape;
        let vector_count = unit_count.div_ceil(LANES).max(1);
        let panel_count = vector_count.div_ceil(MAX_VECTOR_COUNT);
        let panel_size = match unit_count {
            9..=20 => unit_count.next_multiple_of(LANES / 2),
            _ => vector_count.div_ceil(panel_count) * LANES,
        };
        let row_length = panel_size * panel_count;
        let row_counts = [
            2 * sensor_count * (COLORS + 1),
            usize::from(shape.unit_kind == UnitKind::Tanh),
            if shape.has_feedback { unit_count } else { 0 },
            if shape.has_readout { output_count } else { 0 },
        ];
        validate_swarm_size(robot_count, row_counts.iter().sum::<usize>() * row_length)?;
        let mut row_counts = row_counts.map(|row_count| robot_count * row_count);
        row_counts[0] += 2;
        let [readings, biases, feedback, readout] =
            row_counts.map(|row_count| AlignedFloats::zeros(row_count * row_length));
        Ok(Self {
            shape,
            robot_count,
            panel_size,
            panel_count,
            readings,
            biases,
            feedback,
            readout,
            readout_biases: vec![0.0; robot_count * output_count],
            ..Self::default()
        })
    }

    #[inline(always)]
    pub(super) fn row_length(&self) -> usize {
        self.panel_size * self.panel_count
    }

    /// The index of a reading's pair of rows in `readings`.
    #[inline(always)]
    pub(super) fn locate_reading(&self, robot: usize, sensor: usize, color: usize) -> usize {
        (robot * self.shape.sensor_count + sensor) * (COLORS + 1) + color
    }

    fn scale(&self) -> f32 {
        match self.shape.unit_kind {
            UnitKind::Logistic => SCALE,
            UnitKind::Tanh => 2.0 * SCALE,
        }
    }

    /// Sets the weights from a reading's level and from its presence, by unit. An empty slice is all zeros.
    #[inline]
    pub fn set_reading(&mut self, robot: usize, sensor: usize, color: usize, weights: [&[f32]; 2]) {
        let (panel_size, scale) = (self.panel_size, self.scale());
        let start = 2 * self.locate_reading(robot, sensor, color) * self.row_length();
        let rows = &mut self.readings[start..];
        for panel in 0..self.panel_count {
            for (half, weights) in weights.into_iter().enumerate() {
                let target = &mut rows[(2 * panel + half) * panel_size..][..panel_size];
                match weights.get(panel * panel_size..) {
                    Some([]) | None => target.fill(0.0),
                    Some(weights) => store_scaled(target, weights, scale),
                }
            }
        }
    }

    pub fn set_biases<'a>(&mut self, robot: usize, biases: impl IntoIterator<Item = &'a f32>) {
        let (start, scale) = (robot * self.row_length(), self.scale());
        store_scaled(&mut self.biases[start..], biases, scale);
    }

    /// Sets the weights from `unit` to each unit.
    pub fn set_feedback<'a>(
        &mut self,
        robot: usize,
        unit: usize,
        weights: impl IntoIterator<Item = &'a f32>,
    ) {
        let (start, scale) =
            ((robot * self.shape.unit_count + unit) * self.row_length(), self.scale());
        store_scaled(&mut self.feedback[start..], weights, scale);
    }

    /// Sets the weights from each unit to `output`, and its bias.
    pub fn set_readout<'a>(
        &mut self,
        robot: usize,
        output: usize,
        weights: impl IntoIterator<Item = &'a f32>,
        bias: f32,
    ) {
        let row = robot * self.shape.output_count + output;
        let (start, scale) = (row * self.row_length(), self.scale());
        store_scaled(&mut self.readout[start..], weights, scale);
        self.readout_biases[row] = bias * scale;
    }

    /// Sets all of a robot's weights to 0.
    pub fn clear_robot(&mut self, robot: usize) {
        let reading_length = self.readings.len() - 2 * self.row_length();
        let Self { readings, biases, feedback, readout, readout_biases, robot_count, .. } = self;
        for weights in [&mut readings[..reading_length], biases, feedback, readout, readout_biases]
        {
            let length = weights.len() / *robot_count;
            weights[robot * length..][..length].fill(0.0);
        }
    }

    /// Makes `dense` hold the rows of the last `dense_count` sensors.
    #[inline]
    pub(super) fn set_dense_count(&mut self, dense_count: usize) {
        if std::mem::replace(&mut self.dense_count, dense_count) != dense_count {
            self.dense = AlignedFloats::zeros(self.robot_count * dense_count * self.row_length());
            self.pack_dense_weights(0..self.robot_count);
        }
    }

    /// Copies the rows of these robots to `dense`.
    pub(super) fn pack_dense_weights(&mut self, robots: Range<usize>) {
        let (row_length, dense_count) = (self.row_length(), self.dense_count);
        self.needs_dense_mask &= robots.len() < self.robot_count;
        for robot in robots {
            for (column, sensor) in (0..dense_count).zip(self.shape.sensor_count - dense_count..) {
                let start = 2 * self.locate_reading(robot, sensor, NO_COLOR as usize) * row_length;
                let sources = self.readings[start..].chunks_exact(2 * self.panel_size);
                let row =
                    &mut self.dense[(robot * dense_count + column) * row_length..][..row_length];
                for (target, source) in row.chunks_exact_mut(self.panel_size).zip(sources) {
                    let (graded, seen) = source.split_at(self.panel_size);
                    self.needs_dense_mask |= needs_dense_mask(graded, seen);
                    target.copy_from_slice(graded);
                }
            }
        }
    }
}

/// Whether a dense input with these weights would add something at a level of 0, which is no reading.
pub(crate) fn needs_dense_mask(graded: &[f32], seen: &[f32]) -> bool {
    graded.iter().zip(seen).any(|(graded, &seen)| !graded.is_finite() || seen != 0.0)
}

#[inline]
pub(crate) fn store_scaled<'a>(
    row: &mut [f32],
    weights: impl IntoIterator<Item = &'a f32>,
    scale: f32,
) {
    row.iter_mut().zip(weights).for_each(|(lane, weight)| *lane = weight * scale);
}
