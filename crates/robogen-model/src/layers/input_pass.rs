//! Sums the readings and dense inputs of the active robots, for one panel of their units.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;

use super::active_robots::ActiveRobots;
use super::panel::Panel;
use super::weights::Weights;
use crate::observation::DenseInputs;
use crate::{NO_COLOR, Readings};

#[derive(Clone, Copy)]
pub(super) struct InputPass<'a, S, const N: usize> {
    pub simd: S,
    pub weights: &'a Weights,
    pub active_robots: &'a ActiveRobots,
    /// By robot, a row of the sums before any input; empty if they are 0.
    pub initial_sums: &'a [[f32; N]],
    /// The panel's index in a row, and the number of panels in a row.
    pub panel: usize,
    pub panel_count: usize,
}

impl<S: Simd, const N: usize> InputPass<'_, S, N> {
    /// This panel of a row.
    #[inline(always)]
    fn load(self, rows: &[[f32; N]], row: usize) -> Panel<S, N> {
        Panel::load(self.simd, &rows[row * self.panel_count + self.panel])
    }

    /// What a reading adds to the sums, given the index of its pair of rows in `rows`.
    #[inline(always)]
    fn weigh_reading(self, rows: &[[f32; N]], index: usize, level: f32) -> Panel<S, N> {
        let [graded, seen] = &rows.as_chunks().0[index * self.panel_count + self.panel];
        Panel::load(self.simd, graded) * Panel::splat(self.simd, level)
            + Panel::load(self.simd, seen)
    }

    /// Sets the `sums`, by slot, of the robots that have readings. A running sum stays in registers, and is stored after
    /// every reading, so that no branch depends on how many a robot has.
    #[inline(always)]
    pub fn sum_readings<const HAS_INITIAL_SUMS: bool>(
        self,
        readings: Readings<'_>,
        sums: &mut [[f32; N]],
    ) {
        let rows = self.weights.readings.as_chunks().0;
        let levels = readings.levels();
        let [row_indices, continuation_masks] = self.active_robots.reading_columns(levels.len());
        let robots = self.active_robots.as_slice();
        let sums = &mut sums[..robots.len() * self.panel_count];
        // Readings of robots that do not exist may come first. They belong to no slot.
        let first = continuation_masks.iter().position(|&mask| mask == 0).unwrap_or(levels.len());
        let mut sum = Panel::splat(self.simd, 0.0);
        let mut slot = usize::MAX;
        for reading in first..levels.len() {
            let mask = continuation_masks[reading];
            slot = slot.wrapping_add(usize::from(mask == 0));
            let previous_sum = if HAS_INITIAL_SUMS {
                sum.select(mask, self.load(self.initial_sums, robots[slot] as usize))
            } else {
                sum.apply_mask(mask)
            };
            sum = previous_sum
                + self.weigh_reading(rows, row_indices[reading] as usize, levels[reading]);
            sum.store(&mut sums[slot * self.panel_count + self.panel]);
        }
    }

    /// Completes the `sums` of all active robots. With `IS_MASKED`, a dense input counts as a reading unless it is 0.
    #[inline(always)]
    pub fn add_dense_inputs<const IS_MASKED: bool>(
        self,
        dense_inputs: DenseInputs<'_>,
        sums: &mut [[f32; N]],
    ) {
        let Self { weights, panel, panel_count, .. } = self;
        let sparse_count = self.active_robots.sparse_count();
        let dense_count = dense_inputs.row_length;
        let dense = weights.dense.as_chunks().0;
        for &[robot, slot] in self.active_robots.dense_robots() {
            let (robot, slot) = (robot as usize, slot as usize);
            let sums = &mut sums[slot * panel_count + panel];
            let initial_sums =
                self.initial_sums.get(robot * panel_count + panel).unwrap_or(&[0.0; N]);
            let mut sum = Panel::load(
                self.simd,
                select_unpredictable(slot < sparse_count, sums, initial_sums),
            );
            let inputs = robot * dense_count..(robot + 1) * dense_count;
            for (input, sensor) in inputs.zip(weights.shape.sensor_count - dense_count..) {
                let level = dense_inputs.values[input];
                if !IS_MASKED {
                    sum = sum + self.load(dense, input) * Panel::splat(self.simd, level);
                } else if level != 0.0 {
                    let index = weights.locate_reading(robot, sensor, NO_COLOR as usize);
                    sum = sum + self.weigh_reading(weights.readings.as_chunks().0, index, level);
                }
            }
            sum.store(sums);
        }
    }
}
