//! What the two rank tests share: their options, their result, and the step from tails to p.

use crate::StatsError;

/// What a test looks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Alternative {
    /// A difference either way. p is twice the smaller tail, at most 1.
    #[default]
    TwoSided,
    /// That the first sample tends to be lower.
    Less,
    /// That the first sample tends to be higher.
    Greater,
}

/// How p is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// By counting every arrangement of the observed ranks, ties included.
    Exact,
    /// From the normal approximation, with tie and continuity corrections.
    Asymptotic,
}

impl std::fmt::Display for Method {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(if *self == Self::Exact { "exact" } else { "asymptotic" })
    }
}

/// The options of a rank test.
///
/// ```
/// use swarm_stats::{Alternative, Method, RankTest};
///
/// let test = RankTest { alternative: Alternative::Less, method: Some(Method::Exact) };
/// assert_eq!(test.mann_whitney(&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0])?.p_value, 0.05);
/// # Ok::<(), swarm_stats::StatsError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RankTest {
    /// What it looks for.
    pub alternative: Alternative,
    /// `None` is exact while that is quick, and asymptotic beyond.
    pub method: Option<Method>,
}

/// The outcome of a rank test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TestResult {
    /// The test's statistic, as SciPy defines it.
    pub statistic: f64,
    /// The chance of one at least as extreme, if there is no difference.
    pub p_value: f64,
    /// How that was found.
    pub method: Method,
}

/// The chances of a statistic at most, and at least, the one observed.
pub(crate) struct Tails {
    lower: f64,
    upper: f64,
}

impl Tails {
    /// From how many arrangements give each value. Each tail is summed on its own, so that a tiny one
    /// keeps its digits.
    pub fn counted(counts: &[f64], observed: usize) -> Self {
        let below = counts[..observed].iter().sum::<f64>();
        let above = counts[observed + 1..].iter().sum::<f64>();
        let total = below + counts[observed] + above;
        Self {
            lower: (below + counts[observed]) / total,
            upper: (counts[observed] + above) / total,
        }
    }

    /// From how far the statistic is above its mean. With no variance, every arrangement gives it.
    pub fn normal(excess: f64, variance: f64) -> Self {
        let beyond = |excess: f64| {
            if variance > 0.0 {
                libm::erfc((excess - 0.5) / (2.0 * variance).sqrt()) / 2.0
            } else {
                1.0
            }
        };
        Self { lower: beyond(-excess), upper: beyond(excess) }
    }
}

impl RankTest {
    /// The method for so many `values`, given the `work` that the exact one takes, and the most work
    /// that it is chosen for and allowed.
    pub(crate) fn choose(
        self,
        values: usize,
        work: f64,
        [chosen, allowed]: [f64; 2],
    ) -> Result<Method, StatsError> {
        match self.method {
            Some(Method::Exact) if work > allowed => Err(StatsError::TooLargeForExact { values }),
            Some(method) => Ok(method),
            None => Ok(if work <= chosen { Method::Exact } else { Method::Asymptotic }),
        }
    }

    pub(crate) fn conclude(
        self,
        statistic: f64,
        Tails { lower, upper }: Tails,
        method: Method,
    ) -> TestResult {
        let p_value = match self.alternative {
            Alternative::TwoSided => 2.0 * lower.min(upper),
            Alternative::Less => lower,
            Alternative::Greater => upper,
        };
        TestResult { statistic, p_value: p_value.min(1.0), method }
    }
}
