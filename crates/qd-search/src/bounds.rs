//! Limits on solutions.

use serde::{Deserialize, Serialize};

use crate::error::{LARGE, SearchError, check, check_length};

/// The least and the greatest value of each number of a solution.
///
/// [`Gaussian`](crate::Gaussian) and [`IsoLine`](crate::IsoLine) clamp a value to them. [`CmaEs`](crate::CmaEs) maps it into
/// them smoothly.
///
/// ```
/// use qd_search::{Bounds, Gaussian};
///
/// let emitter = Gaussian::new(vec![0.0; 3], 0.1, 100).within(Bounds::same(3, -1.0, 1.0));
/// assert_eq!(emitter.bounds.unwrap().upper, [1.0; 3]);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The least values. They may be infinite, unless the search is stored as JSON.
    pub lower: Vec<f64>,
    /// The greatest.
    pub upper: Vec<f64>,
}

impl Bounds {
    /// The same limits for each of so many numbers.
    pub fn same(dimensions: usize, lower: f64, upper: f64) -> Self {
        Self { lower: vec![lower; dimensions], upper: vec![upper; dimensions] }
    }

    /// `solutions` has one or more, one after another.
    pub(crate) fn confine(&self, solutions: &mut [f64]) {
        for solution in solutions.chunks_exact_mut(self.lower.len()) {
            for ((value, lower), upper) in solution.iter_mut().zip(&self.lower).zip(&self.upper) {
                *value = value.max(*lower).min(*upper);
            }
        }
    }
}

/// Checks what every built-in emitter has.
pub(crate) fn check_start(
    start: &[f64],
    sigma: f64,
    bounds: Option<&Bounds>,
) -> Result<(), SearchError> {
    check("sigma", sigma, 0.0, LARGE)?;
    start.iter().try_for_each(|&value| check("the start", value, -LARGE, LARGE))?;
    let Some(Bounds { lower, upper }) = bounds else { return Ok(()) };
    check_length("lower bounds", lower.len(), start.len())?;
    check_length("upper bounds", upper.len(), start.len())?;
    let mut limits = start.iter().zip(lower).zip(upper);
    limits.try_for_each(|((&value, &lower), &upper)| check("the start", value, lower, upper))
}
