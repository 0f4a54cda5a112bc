//! The usual network, with biases or more outputs.

use ndarray::{Array2, ArrayView1, Axis, s};

use crate::{Design, InputLayout, Wiring};

/// What a [`Network`](crate::Network) computes, with biases if wanted, and as many outputs as the task reads.
///
/// The genome is laid out as a network's. Any biases follow: the hidden units', then the outputs'.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layered {
    /// Logistic hidden units. With 0, the inputs feed the outputs.
    pub hidden: usize,
    /// Whether each unit has a bias.
    pub biases: bool,
}

impl Layered {
    fn first_units(self, layout: &InputLayout) -> usize {
        if self.hidden == 0 { layout.outputs() } else { self.hidden }
    }
}

impl Design for Layered {
    fn genes(&self, layout: &InputLayout) -> usize {
        let biases = if self.biases { self.hidden + layout.outputs() } else { 0 };
        layout.inputs() * self.first_units(layout) + self.hidden * layout.outputs() + biases
    }

    fn wire(&self, layout: &InputLayout, genes: &[f32]) -> Wiring {
        let units = self.first_units(layout);
        let outputs = layout.outputs();
        let (from_inputs, rest) = genes.split_at(layout.inputs() * units);
        let (from_hidden, biases) = rest.split_at(self.hidden * outputs);
        let mut wiring = Wiring::zeros(layout, units);
        wiring.set_inputs(layout, 0..crate::COLORS, from_inputs);
        if self.biases {
            wiring.bias.assign(&ArrayView1::from(&biases[..units]));
        }
        // A logistic unit is (1 + tanh(sum / 2)) / 2, and an output is tanh(sum / 2).
        wiring.bias /= 2.0;
        wiring.graded /= 2.0;
        wiring.seen /= 2.0;
        if self.hidden > 0 {
            let weights = Array2::from_shape_fn((units, outputs), |(unit, output)| {
                from_hidden[unit * outputs + output] / 4.0
            });
            let mut readout = Array2::zeros((units + 1, outputs));
            readout.slice_mut(s![..units, ..]).assign(&weights);
            for (output, constant) in readout.row_mut(units).iter_mut().enumerate() {
                let bias = biases.get(units + output).copied().unwrap_or_default();
                *constant = weights.index_axis(Axis(1), output).iter().sum::<f32>() + bias / 2.0;
            }
            wiring.readout = Some(readout);
        }
        wiring
    }
}
