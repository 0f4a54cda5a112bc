//! Selects the robots whose networks are computed in a step, and locates the weights of their readings.

use std::ops::Range;

use fearless_simd::{prelude::*, u32x8};

use super::weights::Weights;
use crate::lanes::{LANES, lane_numbers};
use crate::observation::DenseInputs;
use crate::{COLORS, NO_COLOR, Readings};

const NO_SLOT: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct ActiveRobots {
    /// The robots that have readings, then the other active ones, then spare capacity.
    robots: Vec<u32>,
    sparse_count: usize,
    count: usize,
    /// By reading, the index of its pair of rows in [`Weights::readings`].
    row_indices: Vec<[u32; LANES]>,
    /// By reading, all ones if it is of the same robot as the one before, and otherwise 0.
    continuation_masks: Vec<[u32; LANES]>,
    /// The robots that have a dense input or were required, each with its slot. Spare capacity follows.
    dense_robots: Vec<[u32; 2]>,
    dense_robot_count: usize,
    /// By robot, its slot if it has readings. All are [`NO_SLOT`] between calls.
    sparse_slots: Vec<u32>,
}

impl ActiveRobots {
    pub fn new(robot_count: usize) -> Self {
        Self {
            robots: vec![0; robot_count + LANES],
            dense_robots: vec![[0; 2]; robot_count],
            sparse_slots: vec![NO_SLOT; robot_count],
            ..Self::default()
        }
    }

    /// Selects at least the robots that have a reading, and those in `required` or, if that is empty, those with a
    /// dense input other than 0.
    #[inline(always)]
    pub fn select<S: Simd>(
        &mut self,
        simd: S,
        weights: &Weights,
        readings: Readings<'_>,
        dense_inputs: DenseInputs<'_>,
        required: Range<usize>,
    ) {
        if self.row_indices.len() * LANES < readings.len() {
            self.grow(2 * readings.len());
        }
        self.select_by_readings(simd, weights, readings);
        (self.count, self.dense_robot_count) = (self.sparse_count, 0);
        if required.is_empty() && dense_inputs.row_length == 0 {
            return;
        }
        let dense_robots = &mut self.dense_robots[..];
        // Where most robots have a dense input, finding the others costs more than computing them.
        self.dense_robot_count = if !required.is_empty()
            || dense_inputs.count_nonzero() >= weights.robot_count
        {
            let robots = if required.is_empty() { 0..weights.robot_count } else { required };
            for (entry, robot) in dense_robots.iter_mut().zip(robots.clone()) {
                *entry = [robot as u32, NO_SLOT];
            }
            robots.len()
        } else {
            let mut count = 0;
            for (robot, levels) in (0..).zip(dense_inputs.rows()) {
                dense_robots[count][0] = robot;
                // Comparing bits has no branch. It takes −0 for an input, which changes no result.
                count +=
                    usize::from(levels.iter().fold(0, |bits, level| bits | level.to_bits()) != 0);
            }
            count
        };
        self.assign_dense_slots();
    }

    #[cold]
    fn grow(&mut self, reading_count: usize) {
        self.robots.resize(reading_count + self.sparse_slots.len() + LANES, 0);
        self.row_indices.resize(reading_count.div_ceil(LANES), [0; LANES]);
        self.continuation_masks.resize(reading_count.div_ceil(LANES), [0; LANES]);
    }

    /// A reading of a robot or sensor that does not exist gets the rows of zeros. One of a robot that does not exist
    /// continues the robot before it.
    #[inline(always)]
    fn select_by_readings<S: Simd>(&mut self, simd: S, weights: &Weights, readings: Readings<'_>) {
        let [robot_count, sensor_count, color_count] =
            [weights.robot_count, weights.shape.sensor_count, COLORS + 1].map(|count| count as u32);
        let zero_rows = u32x8::splat(simd, robot_count * sensor_count * color_count);
        let block_count = readings.len().div_ceil(LANES);
        let blocks = self.row_indices[..block_count].iter_mut().zip(&mut self.continuation_masks);
        let (active, mut count) = (&mut self.robots[..], 0);
        let mut previous = u32x8::splat(simd, u32::MAX);
        for (start, (row_indices, continuation_masks)) in (0..).step_by(LANES).zip(blocks) {
            let robot = load_window(simd, readings.robots(), start);
            let sensor = load_window(simd, readings.sensors(), start);
            let color = load_window(simd, readings.colors(), start);
            let is_robot = robot.simd_lt(robot_count)
                & lane_numbers(simd).simd_lt((readings.len() - start) as i32);
            let row_index = (robot * sensor_count + sensor) * color_count + color.min(NO_COLOR);
            *row_indices =
                (is_robot & sensor.simd_lt(sensor_count)).select(row_index, zero_rows).to_array();
            let is_first = is_robot & !robot.simd_eq(previous.slide::<{ LANES - 1 }>(robot));
            *continuation_masks = (!is_first).to_vector().cast_unsigned().to_array();
            robot.compress(is_first).store_slice(&mut active[count..][..LANES]);
            count += is_first.to_bitmask().count_ones() as usize;
            previous = robot;
        }
        self.sparse_count = count;
    }

    /// Completes `dense_robots`, and appends those without readings to `robots`. The loop is branchless.
    #[inline(always)]
    fn assign_dense_slots(&mut self) {
        let (robots, sparse_slots) = (&mut self.robots[..], &mut self.sparse_slots[..]);
        (0..)
            .zip(&robots[..self.count])
            .for_each(|(slot, &robot)| sparse_slots[robot as usize] = slot);
        let mut count = self.count as u32;
        for [robot, slot] in &mut self.dense_robots[..self.dense_robot_count] {
            let sparse_slot = sparse_slots[*robot as usize];
            *slot = sparse_slot.min(count);
            robots[count as usize] = *robot;
            count += u32::from(sparse_slot == NO_SLOT);
        }
        sparse_slots.fill(NO_SLOT);
        self.count = count as usize;
    }

    /// The robots that have a dense input or were required, each with its slot.
    #[inline(always)]
    pub fn dense_robots(&self) -> &[[u32; 2]] {
        &self.dense_robots[..self.dense_robot_count]
    }

    /// The last selection. A robot's index in it is its slot.
    #[inline(always)]
    pub fn as_slice(&self) -> &[u32] {
        &self.robots[..self.count]
    }

    /// The number of slots, from the first, whose robots have readings.
    #[inline(always)]
    pub fn sparse_count(&self) -> usize {
        self.sparse_count
    }

    /// The `row_indices` and `continuation_masks` of the last selection's `reading_count` readings.
    #[inline(always)]
    pub fn reading_columns(&self, reading_count: usize) -> [&[u32]; 2] {
        [&self.row_indices, &self.continuation_masks]
            .map(|column| &column.as_flattened()[..reading_count])
    }
}

/// Eight values from `start`. Lanes past the end are unspecified.
#[inline(always)]
fn load_window<S: Simd>(simd: S, values: &[u32], start: usize) -> u32x8<S> {
    if let Some(window) = values[start..].first_chunk() {
        return u32x8::load_array_ref(simd, window);
    }
    if let Some(last) = values.last_chunk() {
        let skipped_count = start + LANES - values.len();
        return u32x8::load_array_ref(simd, last)
            .compress(lane_numbers(simd).simd_ge(skipped_count as i32));
    }
    u32x8::load_array(simd, std::array::from_fn(|lane| values[lane.min(values.len() - 1)]))
}
