//! A controller with few weights, each of which means something.

use ndarray::{ArrayView1, s};

use crate::{COLORS, Design, InputLayout, Wiring};

/// Seeing something counts for this share of its gene, so that it does not swamp how near it is.
const SEEING: f32 = 0.3;
/// The same for the bias to turn, since even a small one makes a robot circle.
const TURNING: f32 = 0.2;
/// Added to the bias to drive. Without it, some swarms settle on driving backward, away from their sensors.
const ONWARD: f32 = 1.0;

/// Each output is the tanh of a bias plus, for each ray and color, one weight for seeing that color and
/// one for its proximity. A genome of zeros drives straight on.
///
/// The genome has a weight to each output for: the bias; and then, sensor by sensor, seeing and proximity
/// for each color that occurs and for no color. A sensor that sees no color has only the weight of its level.
///
/// ```
/// use robogen_model::{Body, Design, Linear};
///
/// assert_eq!(Linear.genes(&Body::dissertation().blueprint()?.input_layout()), 2 * (1 + 4 * 8 * 2 + 1));
/// # Ok::<(), robogen_model::BlueprintError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Linear;

impl Design for Linear {
    fn genes(&self, layout: &InputLayout) -> usize {
        let of_sensor = |sees_color| if sees_color { 2 * (layout.colors().count() + 1) } else { 1 };
        (1 + layout.sees_color().map(of_sensor).sum::<usize>()) * layout.outputs()
    }

    fn wire(&self, layout: &InputLayout, genes: &[f32]) -> Wiring {
        let mut wiring = Wiring::zeros(layout, layout.outputs());
        let mut sets = genes.chunks_exact(layout.outputs());
        let mut next = || ArrayView1::from(sets.next().unwrap_or_default());
        wiring.bias.assign(&next());
        wiring.bias[0] += ONWARD;
        wiring.bias[1] *= TURNING;
        for (sensor, sees_color) in layout.sees_color().enumerate() {
            if !sees_color {
                wiring.graded.slice_mut(s![sensor, .., ..]).assign(&next());
                continue;
            }
            for color in layout.colors().chain([COLORS]) {
                wiring.seen.slice_mut(s![sensor, color, ..]).scaled_add(SEEING, &next());
                wiring.graded.slice_mut(s![sensor, color, ..]).assign(&next());
            }
        }
        wiring
    }
}
