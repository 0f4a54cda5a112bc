//! Confidence intervals by resampling.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::error::{check, check_sample};
use crate::{StatsError, quantiles};

/// A percentile bootstrap. The same seed gives the same interval on every machine.
///
/// With fewer than about ten values its intervals are too narrow.
///
/// ```
/// use swarm_stats::{Bootstrap, mean};
///
/// let scores: Vec<f64> = (0..100).map(f64::from).collect();
/// let interval = Bootstrap::default().interval(&scores, mean)?;
/// assert!((interval.low - 43.8).abs() < 0.5 && (interval.high - 55.2).abs() < 0.5);
/// # Ok::<(), swarm_stats::StatsError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bootstrap {
    /// How many times it resamples, up to 100 million. Default 9,999.
    pub resamples: u32,
    /// The interval's level. Default 0.95.
    pub confidence: f64,
    /// Default 0.
    pub seed: u64,
}

/// A confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// Its lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self { resamples: 9999, confidence: 0.95, seed: 0 }
    }
}

impl Bootstrap {
    /// The interval for a statistic of one sample.
    ///
    /// # Errors
    /// If the sample is empty, a value or a statistic is not finite, or an option is out of range.
    pub fn interval(
        self,
        sample: &[f64],
        statistic: impl Fn(&[f64]) -> f64,
    ) -> Result<Interval, StatsError> {
        self.joint_interval([sample], |[sample]| statistic(sample))
    }

    /// The interval for a statistic of independent samples, such as the difference of two means.
    ///
    /// # Errors
    /// As for [`interval`](Self::interval).
    pub fn joint_interval<const N: usize>(
        self,
        samples: [&[f64]; N],
        statistic: impl Fn([&[f64]; N]) -> f64,
    ) -> Result<Interval, StatsError> {
        samples.iter().try_for_each(|sample| check_sample("the sample", sample, f64::is_finite))?;
        check("resamples", self.resamples.into(), 1.0, 1e8)?;
        check("confidence", self.confidence, 0.0, 1.0)?;
        let mut rng = Pcg32::seed_from_u64(self.seed);
        let mut drawn = samples.map(<[f64]>::to_vec);
        let resample = |_| {
            for (drawn, sample) in drawn.iter_mut().zip(samples) {
                drawn.fill_with(|| sample[rng.random_range(0..sample.len())]);
            }
            statistic(drawn.each_ref().map(Vec::as_slice))
        };
        let statistics: Vec<f64> = (0..self.resamples).map(resample).collect();
        check_sample("the resampled statistics", &statistics, f64::is_finite)?;
        let [low, high] =
            quantiles(&statistics, [(1.0 - self.confidence) / 2.0, (1.0 + self.confidence) / 2.0])?;
        Ok(Interval { low, high })
    }
}
