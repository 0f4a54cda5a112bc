//! Computes the outputs of the active robots, in short passes with no branch on the data: sum each unit's inputs, apply
//! the activation function, sum each output's inputs, and apply it again. One long pass would be bound by its latency.

use std::ops::Range;

use fearless_simd::{f32x4, prelude::*};

use super::active_robots::ActiveRobots;
use super::input_pass::InputPass;
use super::panel::Panel;
use super::weights::{UnitKind, Weights};
use crate::Readings;
use crate::activation::{MAX_LANES, apply_logistic, apply_tanh};
use crate::lanes::{AlignedFloats, add_pairs};
use crate::observation::DenseInputs;

/// Calls a method with the panel size as a constant, and the panel count too where that is always 1.
macro_rules! call_with_panel_size {
    ($weights:expr, $kernel:ident.$method:ident($simd:expr, $($argument:expr),*)) => {
        match $weights.panel_size {
            8 => $kernel.$method::<_, 8>($simd, 1, $($argument),*),
            12 => $kernel.$method::<_, 12>($simd, 1, $($argument),*),
            16 => $kernel.$method::<_, 16>($simd, 1, $($argument),*),
            20 => $kernel.$method::<_, 20>($simd, 1, $($argument),*),
            24 => $kernel.$method::<_, 24>($simd, $weights.panel_count, $($argument),*),
            _ => $kernel.$method::<_, 32>($simd, $weights.panel_count, $($argument),*),
        }
    };
}

/// Buffers for the passes' results. A slot is an index into the list of active robots.
#[derive(Clone, Debug, Default)]
pub(super) struct Kernel {
    /// By slot, a row of the units' sums, and later of their values.
    units: AlignedFloats,
    /// With feedback, by robot: the units' values at the last step, and their sums before any input.
    previous_units: AlignedFloats,
    initial_sums: AlignedFloats,
    /// By slot and output, four terms of the sum.
    terms: Vec<[f32; 4]>,
    /// By slot and output, the sum, and later the value.
    outputs: AlignedFloats,
    slot_capacity: usize,
}

impl Kernel {
    pub fn new(weights: &Weights) -> Self {
        let feedback_length =
            usize::from(weights.shape.has_feedback) * weights.robot_count * weights.row_length();
        Self {
            previous_units: AlignedFloats::zeros(feedback_length),
            initial_sums: AlignedFloats::zeros(feedback_length),
            ..Self::default()
        }
    }

    #[cold]
    fn grow(&mut self, weights: &Weights, slot_count: usize) {
        let [unit_count, output_count] = [weights.row_length(), weights.shape.output_count]
            .map(|length| (slot_count * length).next_multiple_of(MAX_LANES));
        self.units = AlignedFloats::zeros(unit_count);
        self.terms = vec![[0.0; 4]; output_count];
        self.outputs = AlignedFloats::zeros(output_count);
        self.slot_capacity = slot_count;
    }

    /// Sets the values that these robots' units feed back to 0.
    pub fn clear_unit_values(&mut self, weights: &Weights, robots: Range<usize>) {
        let row_length = weights.row_length();
        self.previous_units[robots.start * row_length..robots.end * row_length].fill(0.0);
    }

    /// Computes `outputs`. `active_robots` must have been selected for these inputs.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        weights: &Weights,
        active_robots: &ActiveRobots,
        readings: Readings<'_>,
        dense_inputs: DenseInputs<'_>,
    ) {
        let robots = active_robots.as_slice();
        if robots.is_empty() {
            return;
        }
        if robots.len() > self.slot_capacity {
            self.grow(weights, robots.len().max(weights.robot_count));
        }
        let (shape, row_length) = (weights.shape, weights.row_length());
        call_with_panel_size!(
            weights,
            self.sum_inputs(simd, weights, active_robots, readings, dense_inputs)
        );
        if !shape.has_readout {
            for output in 0..shape.output_count {
                for slot in 0..robots.len() {
                    self.outputs[slot * shape.output_count + output] =
                        self.units[slot * row_length + output];
                }
            }
        }
        match shape.unit_kind {
            _ if !shape.has_readout && !shape.has_feedback => {}
            UnitKind::Logistic => apply_logistic(simd, &mut self.units, robots.len() * row_length),
            UnitKind::Tanh => apply_tanh(simd, &mut self.units, robots.len() * row_length),
        }
        if shape.has_readout {
            call_with_panel_size!(weights, self.read_out(simd, weights, robots));
        }
        apply_tanh(simd, &mut self.outputs, robots.len() * shape.output_count);
        if shape.has_feedback {
            call_with_panel_size!(weights, self.save_unit_values(simd, robots));
        }
    }

    /// Copies `units` to `previous_units`.
    #[inline(always)]
    fn save_unit_values<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        panel_count: usize,
        robots: &[u32],
    ) {
        let (units, previous_units) =
            (self.units.as_chunks::<N>().0, self.previous_units.as_chunks_mut().0);
        for (slot, &robot) in robots.iter().enumerate() {
            for panel in 0..panel_count {
                Panel::load(simd, &units[slot * panel_count + panel])
                    .store(&mut previous_units[robot as usize * panel_count + panel]);
            }
        }
    }

    /// Copies `N` outputs of each active robot, from `first_output` on, to `columns`, which are indexed by robot.
    #[inline(always)]
    pub fn scatter_outputs<const N: usize>(
        &self,
        weights: &Weights,
        active_robots: &ActiveRobots,
        first_output: usize,
        mut columns: [&mut [f32]; N],
    ) {
        let (outputs, output_count) = (&self.outputs[..], weights.shape.output_count);
        for (slot, &robot) in active_robots.as_slice().iter().enumerate() {
            let outputs = &outputs[slot * output_count + first_output..][..N];
            for (column, &output) in columns.iter_mut().zip(outputs) {
                if let Some(action) = column.get_mut(robot as usize) {
                    *action = output;
                }
            }
        }
    }

    /// Sets `units` to the sum of the biases, the feedback, the readings and the dense inputs, in that order.
    #[inline(always)]
    fn sum_inputs<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        panel_count: usize,
        weights: &Weights,
        active_robots: &ActiveRobots,
        readings: Readings<'_>,
        dense_inputs: DenseInputs<'_>,
    ) {
        if weights.shape.has_feedback {
            self.sum_feedback::<S, N>(simd, panel_count, weights);
        }
        let initial_sums =
            if weights.shape.has_feedback { &self.initial_sums } else { &weights.biases };
        let sums = self.units.as_chunks_mut::<N>().0;
        for panel in 0..panel_count {
            let pass = InputPass {
                simd,
                weights,
                active_robots,
                initial_sums: initial_sums.as_chunks().0,
                panel,
                panel_count,
            };
            if initial_sums.is_empty() {
                pass.sum_readings::<false>(readings, sums);
            } else {
                pass.sum_readings::<true>(readings, sums);
            }
            if weights.needs_dense_mask {
                pass.add_dense_inputs::<true>(dense_inputs, sums);
            } else {
                pass.add_dense_inputs::<false>(dense_inputs, sums);
            }
        }
    }

    #[inline(always)]
    fn sum_feedback<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        panel_count: usize,
        weights: &Weights,
    ) {
        let unit_count = weights.shape.unit_count;
        let [biases, feedback] =
            [&weights.biases, &weights.feedback].map(|rows| rows.as_chunks::<N>().0);
        let initial_sums = self.initial_sums.as_chunks_mut::<N>().0;
        for robot in 0..weights.robot_count {
            let values = &self.previous_units[robot * panel_count * N..][..unit_count];
            let rows = &feedback[robot * unit_count * panel_count..][..unit_count * panel_count];
            for panel in 0..panel_count {
                let mut sum = Panel::load(simd, &biases[robot * panel_count + panel]);
                for (unit, &value) in values.iter().enumerate() {
                    sum = sum
                        + Panel::load(simd, &rows[unit * panel_count + panel])
                            * Panel::splat(simd, value);
                }
                sum.store(&mut initial_sums[robot * panel_count + panel]);
            }
        }
    }

    /// Sets `outputs` to their sums.
    #[inline(always)]
    fn read_out<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        panel_count: usize,
        weights: &Weights,
        robots: &[u32],
    ) {
        let output_count = weights.shape.output_count;
        let is_tanh = weights.shape.unit_kind == UnitKind::Tanh;
        match (is_tanh, output_count) {
            (false, _) => {
                self.compute_terms::<S, N, 2, false>(simd, [panel_count, 1], weights, robots)
            }
            (true, 2) => {
                self.compute_terms::<S, N, 2, true>(simd, [panel_count, 1], weights, robots)
            }
            (true, 3) => {
                self.compute_terms::<S, N, 3, true>(simd, [panel_count, 1], weights, robots)
            }
            _ => self.compute_terms::<S, N, 1, true>(
                simd,
                [panel_count, output_count],
                weights,
                robots,
            ),
        }
        let blocks = &self.terms.as_chunks().0[..(robots.len() * output_count).div_ceil(4)];
        for ([a, b, c, d], outputs) in blocks.iter().zip(self.outputs.as_chunks_mut().0) {
            let load = |terms| f32x4::load_array_ref(simd, terms);
            let sums = add_pairs(add_pairs(load(a), load(b)), add_pairs(load(c), load(d)));
            *outputs =
                if is_tanh { sums + f32x4::load_array_ref(simd, outputs) } else { sums }.to_array();
        }
    }

    /// Sets `terms`, and for tanh units sets `outputs` to their biases. A robot has `group_count` groups of `GROUP_SIZE`
    /// outputs. Each kind of unit has its own order of addition, which stored results depend on.
    #[inline(always)]
    fn compute_terms<S: Simd, const N: usize, const GROUP_SIZE: usize, const IS_TANH: bool>(
        &mut self,
        simd: S,
        [panel_count, group_count]: [usize; 2],
        weights: &Weights,
        robots: &[u32],
    ) {
        let units = &self.units.as_chunks::<N>().0[..robots.len() * panel_count];
        let readout = weights.readout.as_chunks::<N>().0.as_chunks::<GROUP_SIZE>().0;
        let biases = weights.readout_biases.as_chunks::<GROUP_SIZE>().0;
        let terms = &mut self.terms.as_chunks_mut::<GROUP_SIZE>().0[..robots.len() * group_count];
        let outputs = &mut self.outputs.as_chunks_mut().0[..robots.len() * group_count];
        for slot in 0..robots.len() {
            let first_units = Panel::load(simd, &units[slot * panel_count]);
            for group in 0..group_count {
                let (source, target) =
                    (robots[slot] as usize * group_count + group, slot * group_count + group);
                let rows = readout[source * panel_count..(source + 1) * panel_count].as_flattened();
                let mut sums = [[0.0; 4]; GROUP_SIZE];
                for output in 0..GROUP_SIZE {
                    let mut halves = (first_units * Panel::load(simd, &rows[output * panel_count]))
                        .sum_vectors(None);
                    let mut sum = halves[0] + halves[1];
                    for panel in 1..panel_count {
                        let products = Panel::load(simd, &units[slot * panel_count + panel])
                            * Panel::load(simd, &rows[output * panel_count + panel]);
                        halves = products.sum_vectors(IS_TANH.then_some(halves));
                        sum += halves[0] + halves[1];
                    }
                    sums[output] =
                        if IS_TANH { add_pairs(halves[0], halves[1]) } else { sum }.to_array();
                }
                terms[target] = sums;
                if IS_TANH {
                    outputs[target] = biases[source];
                }
            }
        }
    }
}
