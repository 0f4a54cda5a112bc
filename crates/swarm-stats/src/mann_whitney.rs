//! The Mann-Whitney U test.

use crate::pooled::Pooled;
use crate::rank_test::Tails;
use crate::{Method, RankTest, StatsError, TestResult};

/// For samples of m ≤ n, the most (m + n) m² n that the exact method is chosen for and allowed.
const EXACT_WORK: [f64; 2] = [5e7, 3.3e9];

/// The two-sided Mann-Whitney U test of whether one of two independent samples tends to be higher.
///
/// The statistic is U of `x`. It is exact, with ties too, up to 70 values a side, and for more if one
/// side is small. [`RankTest`] has the options.
///
/// ```
/// let result = swarm_stats::mann_whitney(&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0])?;
/// assert_eq!((result.statistic, result.p_value, result.method), (0.0, 0.1, swarm_stats::Method::Exact));
/// # Ok::<(), swarm_stats::StatsError>(())
/// ```
///
/// # Errors
/// If a sample is empty or holds a NaN.
pub fn mann_whitney(x: &[f64], y: &[f64]) -> Result<TestResult, StatsError> {
    RankTest::default().mann_whitney(x, y)
}

impl RankTest {
    /// [`mann_whitney`](fn@crate::mann_whitney), with these options.
    ///
    /// # Errors
    /// If a sample is empty or holds a NaN, or the exact method is asked for past about 200 values a side.
    pub fn mann_whitney(self, x: &[f64], y: &[f64]) -> Result<TestResult, StatsError> {
        let pooled = Pooled::checked(x, y)?;
        let (wins, tied) = pooled.totals();
        let m = x.len() as f64;
        let n = y.len() as f64;
        let statistic = wins as f64 / 2.0;
        let all = m + n;
        let method = self.choose(x.len() + y.len(), all * m.min(n) * m * n, EXACT_WORK)?;
        let tails = match method {
            Method::Exact => Tails::counted(&count_arrangements(&pooled), wins as usize),
            Method::Asymptotic => {
                let untied = (all - 1.0) * all * (all + 1.0) - tied;
                Tails::normal(statistic - m * n / 2.0, m * n * untied / (12.0 * all * (all - 1.0)))
            }
        };
        Ok(self.conclude(statistic, tails, method))
    }
}

/// For each value of 2U, in how many ways the pooled values can be dealt to two samples of these sizes.
fn count_arrangements(pooled: &Pooled) -> Vec<f64> {
    let [first, second] = pooled.lens();
    let few = first.min(second);
    let many = first.max(second);
    // `ways[k][u]`: deals of the values so far that give the smaller sample k of them, and a 2U of u.
    let mut ways: Vec<Vec<f64>> = (0..=few).map(|k| vec![0.0; 2 * k * many + 1]).collect();
    ways[0][0] = 1.0;
    let mut dealt = 0usize;
    for size in pooled.ties().map(|[a, b]| a + b) {
        // Downward, so that no row is added to before it is read. Taking none leaves a row as it is.
        for k in (dealt.saturating_sub(many)..=dealt.min(few)).rev() {
            let others = dealt - k;
            let (lower, higher) = ways.split_at_mut(k + 1);
            let before = &lower[k][..=2 * k * others];
            let mut choices = 1.0;
            for (taken, after) in (1..=size).zip(higher) {
                choices = choices * (size + 1 - taken) as f64 / taken as f64;
                if others + size - taken <= many {
                    let after = &mut after[taken * (2 * others + size - taken)..];
                    after
                        .iter_mut()
                        .zip(before)
                        .for_each(|(after, before)| *after += choices * before);
                }
            }
        }
        dealt += size;
    }
    let mut counts = ways.swap_remove(few);
    if first > second {
        counts.reverse();
    }
    counts
}
