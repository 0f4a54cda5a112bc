//! One form that many controllers can be written in.

use ndarray::{Array1, Array2, Array3};

use crate::layers::{LayerShape, UnitKind};
use crate::{COLORS, ControllerError, InputLayout};

/// One robot's controller, as a layer of tanh units.
///
/// A unit's sum is its bias, plus `graded` × level + `seen` for each reading, plus any `feedback`. The
/// units are the outputs, unless there is a `readout`. The first two outputs are the translational and
/// rotational speeds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wiring {
    /// By unit.
    pub bias: Array1<f32>,
    /// By sensor, color and unit: the weight of a reading's level. The last color is [`NO_COLOR`](crate::NO_COLOR).
    pub graded: Array3<f32>,
    /// The same, for the reading's being there at all.
    pub seen: Array3<f32>,
    /// From each unit's value at the step before, to each unit. The values start at 0.
    pub feedback: Option<Array2<f32>>,
    /// From each unit, and last from a constant 1, to each output's tanh.
    pub readout: Option<Array2<f32>>,
}

impl Wiring {
    /// So many units for these sensors, with every weight 0.
    pub fn zeros(layout: &InputLayout, units: usize) -> Self {
        let weights = Array3::zeros((layout.sensors().len(), COLORS + 1, units));
        Self {
            bias: Array1::zeros(units),
            graded: weights.clone(),
            seen: weights,
            feedback: None,
            readout: None,
        }
    }

    /// Takes, sensor by sensor, a weight to each unit from the level, and then from each of `colors` if the
    /// sensor sees color.
    pub(crate) fn set_inputs(
        &mut self,
        layout: &InputLayout,
        colors: impl Iterator<Item = usize> + Clone,
        weights: &[f32],
    ) {
        let units = self.bias.len().max(1);
        let mut sets = weights.chunks_exact(units);
        for (sensor, sees_color) in layout.sees_color().enumerate() {
            for (unit, &weight) in sets.next().into_iter().flatten().enumerate() {
                (0..=COLORS).for_each(|color| self.graded[[sensor, color, unit]] = weight);
            }
            for (color, set) in colors.clone().filter(|_| sees_color).zip(&mut sets) {
                for (unit, &weight) in set.iter().enumerate() {
                    self.seen[[sensor, color, unit]] = weight;
                }
            }
        }
    }

    /// What all wirings of a swarm must have in common with this one.
    pub(crate) fn to_layer_shape(&self, layout: &InputLayout) -> LayerShape {
        LayerShape {
            sensor_count: layout.sensors().len(),
            unit_count: self.bias.len(),
            output_count: layout.outputs(),
            unit_kind: UnitKind::Tanh,
            has_feedback: self.feedback.is_some(),
            has_readout: self.readout.is_some(),
        }
    }

    /// Checks that its arrays have the shapes that `shape` implies. An absent array has the shape `[]`.
    pub(crate) fn validate_shapes(&self, shape: LayerShape) -> Result<(), ControllerError> {
        let units = if shape.has_readout { shape.unit_count } else { shape.output_count };
        let by_reading = [shape.sensor_count, COLORS + 1, units];
        let [feedback, readout] = [&self.feedback, &self.readout]
            .map(|array| array.as_ref().map_or(&[][..], Array2::shape));
        let arrays: [(_, _, &[usize]); 5] = [
            ("bias", self.bias.shape(), &[units]),
            ("graded", self.graded.shape(), &by_reading),
            ("seen", self.seen.shape(), &by_reading),
            ("feedback", feedback, if shape.has_feedback { &[units, units] } else { &[] }),
            (
                "readout",
                readout,
                if shape.has_readout { &[units + 1, shape.output_count] } else { &[] },
            ),
        ];
        match arrays.into_iter().find(|(_, actual, expected)| actual != expected) {
            Some((array, actual, expected)) => Err(ControllerError::WrongShape {
                array,
                actual: actual.into(),
                expected: expected.into(),
            }),
            None => Ok(()),
        }
    }
}

/// How a genome becomes a [`Wiring`]. [`Wired`](crate::Wired) has an example.
pub trait Design {
    /// The length of a genome.
    fn genes(&self, layout: &InputLayout) -> usize;

    /// `genes` has that length. Every genome must give arrays of the same shapes.
    fn wire(&self, layout: &InputLayout, genes: &[f32]) -> Wiring;
}
