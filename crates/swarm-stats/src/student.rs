//! Confidence intervals of a mean, from Student's t distribution.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use crate::error::{check, check_sample};
use crate::{Interval, StatsError, mean};

/// The interval for the mean of samples of one size. It is exact for normal values.
///
/// ```
/// let interval = swarm_stats::Student::new(3, 0.95)?.interval(&[1.0, 2.0, 3.0])?;
/// assert!((interval.high - 4.484_137_7).abs() < 1e-6); // As scipy.stats.t.interval gives.
/// # Ok::<(), swarm_stats::StatsError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Student {
    size: usize,
    /// Half the interval, in standard errors.
    critical: f64,
}

impl Student {
    /// For samples of this size, at this level.
    ///
    /// # Errors
    /// If the size is not from 2 to 10 million, or the level not from 0 to 1.
    pub fn new(size: usize, confidence: f64) -> Result<Self, StatsError> {
        check("the sample's size", size as f64, 2.0, 1e7)?;
        check("confidence", confidence, 0.0, 1.0)?;
        let freedom = size - 1;
        let (mut low, mut high) = (0.0, FRAC_PI_2);
        for _ in 0..60 {
            let middle = (low + high) / 2.0;
            if share_within(middle, freedom) < confidence { low = middle } else { high = middle }
        }
        Ok(Self { size, critical: (freedom as f64).sqrt() * low.tan() })
    }

    /// The interval for a sample's mean.
    ///
    /// # Errors
    /// If the sample has another size, or a value that is not finite.
    pub fn interval(self, sample: &[f64]) -> Result<Interval, StatsError> {
        check_sample("the sample", sample, f64::is_finite)?;
        let size = self.size as f64;
        check("the sample's size", sample.len() as f64, size, size)?;
        let middle = mean(sample);
        let squares: f64 = sample.iter().map(|value| (value - middle).powi(2)).sum();
        let half = self.critical * (squares / (size * (size - 1.0))).sqrt();
        Ok(Interval { low: middle - half, high: middle + half })
    }
}

/// The chance that |t| is below √`freedom` × tan `angle`. For whole degrees of freedom it is a finite series
/// in the angle's cosine.
fn share_within(angle: f64, freedom: usize) -> f64 {
    let (sin, cos) = angle.sin_cos();
    let is_odd = freedom % 2 == 1;
    let mut term = if is_odd { cos } else { 1.0 };
    let mut sum = 0.0;
    for power in (freedom % 2..freedom).step_by(2) {
        sum += term;
        term *= cos * cos * (power + 1) as f64 / (power + 2) as f64;
    }
    if is_odd { FRAC_2_PI * (angle + sin * sum) } else { sin * sum }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn critical_values_are_scipys() {
        // scipy.stats.t.ppf(0.975, size - 1)
        for (size, critical) in
            [(2, 12.706_204_736), (5, 2.776_445_105), (20, 2.093_024_054), (1001, 1.962_339_081)]
        {
            assert!((Student::new(size, 0.95).unwrap().critical - critical).abs() < 1e-8, "{size}");
        }
    }
}
