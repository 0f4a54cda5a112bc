//! The size of a network, and where each weight lies in its genome.

use ndarray::ArrayView2;

use crate::ControllerError;

/// The most inputs of a network.
pub const MAX_INPUTS: usize = 10_000;
/// The most hidden units of a network.
pub const MAX_HIDDEN: usize = 4096;
/// The greatest magnitude of a weight.
pub const MAX_WEIGHT: f32 = 1e6;

const OUTPUTS: usize = 2;

/// Inputs, at most one hidden layer, and two outputs.
///
/// ```
/// assert_eq!(robogen_model::NetworkShape::new(33, 20)?.weights(), 700);
/// # Ok::<(), robogen_model::ControllerError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NetworkShape {
    inputs: usize,
    hidden: usize,
}

impl NetworkShape {
    /// With 0 hidden units, the inputs feed the outputs.
    ///
    /// # Errors
    /// Past [`MAX_INPUTS`] or [`MAX_HIDDEN`].
    pub fn new(inputs: usize, hidden: usize) -> Result<Self, ControllerError> {
        for (what, count, limit) in
            [("inputs", inputs, MAX_INPUTS), ("hidden units", hidden, MAX_HIDDEN)]
        {
            if count > limit {
                return Err(ControllerError::TooLarge { what, count, limit });
            }
        }
        Ok(Self { inputs, hidden })
    }

    /// How many inputs it has.
    pub fn inputs(self) -> usize {
        self.inputs
    }

    /// How many hidden units it has.
    pub fn hidden(self) -> usize {
        self.hidden
    }

    /// The length of its genome.
    pub fn weights(self) -> usize {
        self.inputs * self.first_units() + self.hidden * OUTPUTS
    }

    /// A genome as its two matrices, each indexed `[from, to]` and stored row by row: from the inputs,
    /// then from the hidden units. With no hidden layer the second has no rows.
    ///
    /// # Errors
    /// If the genome has another length, or a weight is NaN or beyond [`MAX_WEIGHT`].
    pub fn layers(self, genome: &[f32]) -> Result<[ArrayView2<'_, f32>; 2], ControllerError> {
        let wrong_length =
            ControllerError::WrongLength { expected: self.weights(), found: genome.len() };
        check_weights(genome)?;
        let split = genome
            .split_at_checked(self.inputs * self.first_units())
            .filter(|_| genome.len() == self.weights());
        let views = split.and_then(|(first, second)| {
            let first = ArrayView2::from_shape((self.inputs, self.first_units()), first).ok()?;
            Some([first, ArrayView2::from_shape((self.hidden, OUTPUTS), second).ok()?])
        });
        views.ok_or(wrong_length)
    }

    /// How many units the inputs feed.
    pub(crate) fn first_units(self) -> usize {
        if self.hidden == 0 { OUTPUTS } else { self.hidden }
    }
}

pub(crate) fn check_weights(genome: &[f32]) -> Result<(), ControllerError> {
    let allowed = |weight: &f32| weight.abs() <= MAX_WEIGHT;
    // Going on to the end, unlike searching, runs on vector instructions.
    if !genome.iter().fold(true, |all, weight| all & allowed(weight))
        && let Some(index) = genome.iter().position(|weight| !allowed(weight))
    {
        return Err(ControllerError::BadWeight { index, value: genome[index], limit: MAX_WEIGHT });
    }
    Ok(())
}
