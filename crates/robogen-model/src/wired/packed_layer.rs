//! A layer of up to four tanh units that are the outputs. Several robots share a vector, and all are computed at every step.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use crate::activation::{MAX_LANES, SCALE, apply_tanh};
use crate::lanes::{AlignedFloats, LANES, validate_swarm_size};
use crate::layers::{LayerShape, needs_dense_mask, store_scaled};
use crate::observation::DenseInputs;
use crate::{COLORS, ControllerError, NO_COLOR, Reading, Readings};

const MAX_UNIT_COUNT: usize = 4;

/// A row has a number for each unit. Weights are stored scaled, so that a sum is the exponent that [`apply_tanh`] takes.
#[derive(Clone, Debug)]
pub(super) struct PackedLayer {
    robot_count: usize,
    sensor_count: usize,
    /// 2 or 4.
    row_length: usize,
    /// By robot, a row.
    biases: AlignedFloats,
    sums: AlignedFloats,
    /// By robot, sensor and color: a row for the reading's level, then one for its presence.
    readings: AlignedFloats,
    /// A compact copy of those two rows for the last `dense_count` sensors: by vector of `sums`, then by sensor.
    dense: [AlignedFloats; 2],
    dense_count: usize,
    /// Whether a dense input's level of 0 must be masked.
    needs_dense_mask: bool,
    /// For each of this step's readings, the index of its pair of rows, or one past the last if it has none.
    row_indices: Vec<u32>,
}

impl PackedLayer {
    pub fn supports_shape(shape: LayerShape) -> bool {
        shape.unit_count <= MAX_UNIT_COUNT && !shape.has_feedback && !shape.has_readout
    }

    /// All weights are 0.
    pub fn new(shape: LayerShape, robot_count: usize) -> Result<Self, ControllerError> {
        let row_length = shape.unit_count.next_power_of_two().max(2);
        let weights_per_robot = 2 * shape.sensor_count * (COLORS + 1) * row_length;
        validate_swarm_size(robot_count, weights_per_robot)?;
        let sums = AlignedFloats::zeros((robot_count * row_length).next_multiple_of(MAX_LANES));
        Ok(Self {
            robot_count,
            sensor_count: shape.sensor_count,
            row_length,
            biases: sums.clone(),
            sums,
            readings: AlignedFloats::zeros(robot_count * weights_per_robot),
            dense: Default::default(),
            dense_count: 0,
            needs_dense_mask: false,
            row_indices: Vec::new(),
        })
    }

    /// `reading_weights` has, by sensor and color, the weights from the level and from the presence.
    pub fn set_robot<'a>(
        &mut self,
        robot: usize,
        biases: impl IntoIterator<Item = &'a f32>,
        reading_weights: impl Iterator<Item = [&'a [f32]; 2]>,
    ) {
        store_scaled(&mut self.biases[robot * self.row_length..], biases, 2.0 * SCALE);
        let start = self.locate_rows(robot, 0, 0);
        let rows = self.readings[start..].chunks_exact_mut(self.row_length);
        for (weights, row) in reading_weights.flatten().zip(rows) {
            store_scaled(row, weights, 2.0 * SCALE);
        }
        self.pack_dense_weights(robot);
    }

    /// The index in `readings` of a reading's first weight.
    fn locate_rows(&self, robot: usize, sensor: usize, color: usize) -> usize {
        ((robot * self.sensor_count + sensor) * (COLORS + 1) + color) * 2 * self.row_length
    }

    /// Copies one robot's weights to `dense`.
    fn pack_dense_weights(&mut self, robot: usize) {
        let Self { sensor_count, row_length, dense_count, .. } = *self;
        let (vector, lane) = (robot * row_length / LANES, robot * row_length % LANES);
        for (column, sensor) in (sensor_count - dense_count..sensor_count).enumerate() {
            let start = self.locate_rows(robot, sensor, NO_COLOR as usize);
            let (graded, seen) = self.readings[start..][..2 * row_length].split_at(row_length);
            self.needs_dense_mask |= needs_dense_mask(graded, seen);
            for (target, row) in self.dense.iter_mut().zip([graded, seen]) {
                target[(vector * dense_count + column) * LANES + lane..][..row_length]
                    .copy_from_slice(row);
            }
        }
    }

    /// Sets the actions of one step, in the form that [`Actions::split_mut`](crate::Actions::split_mut) returns.
    pub fn step(
        &mut self,
        level: Level,
        readings: Readings<'_>,
        dense_inputs: DenseInputs<'_>,
        actions: [&mut [f32]; 3],
    ) {
        let dense_count = dense_inputs.row_length;
        if std::mem::replace(&mut self.dense_count, dense_count) != dense_count {
            self.dense = std::array::repeat(AlignedFloats::zeros(self.sums.len() * dense_count));
            self.needs_dense_mask = false;
            (0..self.robot_count).for_each(|robot| self.pack_dense_weights(robot));
        }
        match self.row_length {
            2 => {
                dispatch!(level, simd => self.compute_actions::<_, 2>(simd, readings, dense_inputs, actions))
            }
            _ => {
                dispatch!(level, simd => self.compute_actions::<_, 4>(simd, readings, dense_inputs, actions))
            }
        }
    }

    /// `N` is `row_length`.
    #[inline(always)]
    fn compute_actions<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        readings: Readings<'_>,
        dense_inputs: DenseInputs<'_>,
        [forward, turn, extra]: [&mut [f32]; 3],
    ) {
        self.sums.copy_from_slice(&self.biases);
        self.add_readings::<S, N>(simd, readings);
        if self.needs_dense_mask {
            self.add_dense_inputs::<S, N, true>(simd, dense_inputs);
        } else if self.dense_count > 0 {
            self.add_dense_inputs::<S, N, false>(simd, dense_inputs);
        }
        apply_tanh(simd, &mut self.sums, self.robot_count * N);
        let outputs = &self.sums.as_chunks::<N>().0[..self.robot_count];
        for ((forward, turn), outputs) in forward.iter_mut().zip(&mut *turn).zip(outputs) {
            (*forward, *turn) = (outputs[0], outputs[1]);
        }
        for (output, column) in (2..N).zip(extra.chunks_exact_mut(turn.len().max(1))) {
            column.iter_mut().zip(outputs).for_each(|(action, outputs)| *action = outputs[output]);
        }
        for speeds in [forward, turn] {
            speeds.iter_mut().skip(self.robot_count).for_each(|speed| *speed = 0.0);
        }
    }

    #[inline(always)]
    fn add_readings<S: Simd, const N: usize>(&mut self, simd: S, readings: Readings<'_>) {
        let (robot_count, sensor_count) = (self.robot_count as u32, self.sensor_count as u32);
        let rows = self.readings.as_chunks::<N>().0.as_chunks().0;
        // In a loop of its own, this becomes vector instructions.
        self.row_indices.clear();
        self.row_indices.extend(readings.iter().map(|Reading { robot, sensor, color, .. }| {
            let index = robot
                .wrapping_mul(sensor_count)
                .wrapping_add(sensor)
                .wrapping_mul(COLORS as u32 + 1);
            let exists = (robot < robot_count) & (sensor < sensor_count);
            if exists { index.wrapping_add(color.min(NO_COLOR)) } else { rows.len() as u32 }
        }));
        let sums = self.sums.as_chunks_mut::<N>().0;
        for (&index, Reading { robot, level, .. }) in self.row_indices.iter().zip(readings.iter()) {
            let Some([graded, seen]) = rows.get(index as usize) else { continue };
            let sum = &mut sums[robot as usize];
            let total = load_padded(simd, sum)
                + (load_padded(simd, graded) * level + load_padded(simd, seen));
            sum.copy_from_slice(&total.as_array()[..N]);
        }
    }

    /// With `IS_MASKED`, the weights for an input's presence count too, and lanes whose level is 0 are unchanged.
    #[inline(always)]
    fn add_dense_inputs<S: Simd, const N: usize, const IS_MASKED: bool>(
        &mut self,
        simd: S,
        dense_inputs: DenseInputs<'_>,
    ) {
        let [graded, seen] = self
            .dense
            .each_ref()
            .map(|weights| weights.as_chunks().0.chunks_exact(self.dense_count));
        let sums = &mut self.sums.as_chunks_mut().0[..(self.robot_count * N).div_ceil(LANES)];
        for (vector, (sum, (graded, seen))) in sums.iter_mut().zip(graded.zip(seen)).enumerate() {
            // A vector has `N` lanes for each of `LANES / N` robots. Lanes past the last robot have no weights.
            let rows: [&[f32]; 4] = std::array::from_fn(|group| {
                let robot = vector * (LANES / N) + group % (LANES / N);
                &dense_inputs.row(robot.min(self.robot_count - 1))[..graded.len()]
            });
            let mut total = f32x8::load_array_ref(simd, sum);
            for (column, (graded, seen)) in graded.iter().zip(seen).enumerate() {
                let level =
                    f32x8::load_array(simd, std::array::from_fn(|lane| rows[lane / N][column]));
                let term = f32x8::load_array_ref(simd, graded) * level;
                total = if IS_MASKED {
                    level
                        .simd_eq(0.0)
                        .select(total, total + (term + f32x8::load_array_ref(simd, seen)))
                } else {
                    total + term
                };
            }
            *sum = total.to_array();
        }
    }
}

/// Up to eight numbers, followed by zeros.
#[inline(always)]
fn load_padded<S: Simd, const N: usize>(simd: S, values: &[f32; N]) -> f32x8<S> {
    let mut lanes = [0.0; LANES];
    lanes[..N].copy_from_slice(values);
    f32x8::load_array(simd, lanes)
}
