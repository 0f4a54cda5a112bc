//! Wilcoxon's signed-rank test.

use crate::error::{check_lengths, check_sample};
use crate::pooled::Pooled;
use crate::rank_test::Tails;
use crate::rounding::{SCALING_ERROR, differences};
use crate::{Alternative, Method, RankTest, StatsError, TestResult};

/// The most nonzero differences that the exact method is chosen for and allowed.
const EXACT_PAIRS: [f64; 2] = [200.0, 1000.0];

/// The two-sided Wilcoxon signed-rank test of whether paired values differ.
///
/// Pairs that are equal are dropped; if all are, p is 1. The statistic is the smaller of the two rank
/// sums. It is exact, with ties too, up to 200 pairs. [`RankTest`] has the options.
///
/// Differences that are equal but for the last bit of their values, as 0.3 − 0.2 and 0.2 − 0.1 are, tie.
/// For values with more error than that, see [`tied_differences`](crate::tied_differences).
///
/// ```
/// let before: Vec<f64> = (1..=20).map(f64::from).collect();
/// let result = swarm_stats::signed_rank(&before, &[0.0; 20])?;
/// assert_eq!((result.statistic, result.p_value), (0.0, 2.0 / 2f64.powi(20)));
/// # Ok::<(), swarm_stats::StatsError>(())
/// ```
///
/// # Errors
/// If the samples are empty or differ in length, or a difference is NaN.
pub fn signed_rank(x: &[f64], y: &[f64]) -> Result<TestResult, StatsError> {
    RankTest::default().signed_rank(x, y)
}

impl RankTest {
    /// [`signed_rank`](fn@crate::signed_rank), with these options. The statistic of a one-sided test is the
    /// rank sum of the pairs in which `x` is the higher.
    ///
    /// # Errors
    /// If the samples are empty or differ in length, a difference is NaN, or the exact method is asked
    /// for past 1,000 pairs.
    pub fn signed_rank(self, x: &[f64], y: &[f64]) -> Result<TestResult, StatsError> {
        check_lengths(x.len(), y.len())?;
        let differences = differences(x, y, SCALING_ERROR);
        check_sample("the list of differences", &differences, |difference| !difference.is_nan())?;
        let sizes = |sign: f64| {
            differences.iter().map(move |difference| difference * sign).filter(|&size| size > 0.0)
        };
        let pooled = Pooled::new(sizes(1.0), sizes(-1.0));
        let [rises, falls] = pooled.lens();
        let (wins, tied) = pooled.totals();
        let doubled = wins + rises as u128 * (rises as u128 + 1);
        let n = (rises + falls) as f64;
        let rising = doubled as f64 / 2.0;
        let total = n * (n + 1.0) / 2.0;
        let method = self.choose(rises + falls, n, EXACT_PAIRS)?;
        let tails = match method {
            Method::Exact => Tails::counted(&count_signings(&pooled), doubled as usize),
            Method::Asymptotic => {
                Tails::normal(rising - total / 2.0, total * (2.0 * n + 1.0) / 12.0 - tied / 48.0)
            }
        };
        let statistic = if self.alternative == Alternative::TwoSided {
            rising.min(total - rising)
        } else {
            rising
        };
        Ok(self.conclude(statistic, tails, method))
    }
}

/// For each value of twice the rank sum, how many choices of signs give it.
fn count_signings(pooled: &Pooled) -> Vec<f64> {
    let mut counts = vec![1.0];
    let mut before = Vec::new();
    let mut ranked = 0;
    for size in pooled.ties().map(|[a, b]| a + b) {
        let doubled_rank = 2 * ranked + size + 1;
        for _ in 0..size {
            before.clone_from(&counts);
            counts.resize(before.len() + doubled_rank, 0.0);
            counts[doubled_rank..]
                .iter_mut()
                .zip(&before)
                .for_each(|(count, before)| *count += before);
        }
        ranked += size;
    }
    counts
}
