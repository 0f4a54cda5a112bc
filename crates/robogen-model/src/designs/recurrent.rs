//! A controller with a memory.

use ndarray::{Array2, ArrayView1};

use crate::{Design, InputLayout, Wiring};

/// An Elman network: tanh units that read the inputs and their own values at the step before, and tanh
/// outputs that read them. The values are 0 when a lifetime begins.
///
/// The genome has a weight to each unit from: each sensor's level, and each color that occurs if it sees
/// color; each unit; and a constant. Then it has a weight to each output from each unit and from a constant.
/// Weights between units are divided by the root of their number, so that random ones fade and do not ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recurrent {
    /// How many units there are.
    pub hidden: usize,
}

impl Design for Recurrent {
    fn genes(&self, layout: &InputLayout) -> usize {
        (layout.inputs_in_use() + self.hidden + 1) * self.hidden
            + (self.hidden + 1) * layout.outputs()
    }

    fn wire(&self, layout: &InputLayout, genes: &[f32]) -> Wiring {
        let units = self.hidden;
        let outputs = layout.outputs();
        let (from_inputs, rest) = genes.split_at(layout.inputs_in_use() * units);
        let (from_units, rest) = rest.split_at(units * units);
        let (biases, to_outputs) = rest.split_at(units);
        let mut wiring = Wiring::zeros(layout, units);
        wiring.set_inputs(layout, layout.colors(), from_inputs);
        wiring.bias.assign(&ArrayView1::from(biases));
        let root = (units as f32).sqrt();
        wiring.feedback = Some(Array2::from_shape_fn((units, units), |(from, to)| {
            from_units[from * units + to] / root
        }));
        wiring.readout = Some(Array2::from_shape_fn((units + 1, outputs), |(from, to)| {
            to_outputs[from * outputs + to]
        }));
        wiring
    }
}
