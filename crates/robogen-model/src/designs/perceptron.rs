//! The controller of Hart, Steyven and Paechter.

use ndarray::ArrayView1;

use crate::{COLORS, Design, InputLayout, Wiring};

/// One tanh layer without biases, whose rays give distances.
///
/// A sensor that sees color has an input for distance / range, which is 1 when it reports nothing, and
/// then a 0 or 1 for each color that occurs. Any other sensor has one input, its level. Last come the
/// constant inputs. The genome has, input by input, a weight to each output.
///
/// ```
/// use robogen_model::{Design, InputLayout, Perceptron, SensorKind};
///
/// let layout = InputLayout::new([SensorKind::ProximityAndColor; 12]).with_colors([0, 1, 5, 6]);
/// assert_eq!(Perceptron { constant_inputs: 3 }.genes(&layout), 63 * 2);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Perceptron {
    /// How many inputs are always 1.
    pub constant_inputs: usize,
}

impl Design for Perceptron {
    fn genes(&self, layout: &InputLayout) -> usize {
        (layout.inputs_in_use() + self.constant_inputs) * layout.outputs()
    }

    fn wire(&self, layout: &InputLayout, genes: &[f32]) -> Wiring {
        let mut wiring = Wiring::zeros(layout, layout.outputs());
        let (from_sensors, from_constants) =
            genes.split_at(layout.inputs_in_use() * layout.outputs());
        wiring.set_inputs(layout, layout.colors(), from_sensors);
        for (sensor, _) in layout.sees_color().enumerate().filter(|(_, sees_color)| *sees_color) {
            // The distance is 1 − the level.
            for unit in 0..layout.outputs() {
                let weight = wiring.graded[[sensor, 0, unit]];
                wiring.bias[unit] += weight;
                (0..=COLORS).for_each(|color| wiring.graded[[sensor, color, unit]] = -weight);
            }
        }
        from_constants
            .chunks_exact(layout.outputs())
            .for_each(|weights| wiring.bias += &ArrayView1::from(weights));
        wiring
    }
}
