//! Two samples, ranked together.

use crate::StatsError;
use crate::error::check_sample;

/// A run of equal values: how many are from the first sample, and how many from the second.
pub(crate) type Tie = [usize; 2];

pub(crate) struct Pooled([Vec<i64>; 2]);

impl Pooled {
    /// Infinite values rank like any others.
    pub fn checked(x: &[f64], y: &[f64]) -> Result<Self, StatsError> {
        check_sample("the first sample", x, |value| !value.is_nan())?;
        check_sample("the second sample", y, |value| !value.is_nan())?;
        Ok(Self::new(x.iter().copied(), y.iter().copied()))
    }

    pub fn new(x: impl Iterator<Item = f64>, y: impl Iterator<Item = f64>) -> Self {
        // Integers in the order of the numbers, with the two zeros equal. They sort faster.
        let key = |value: f64| {
            if value < 0.0 { -(value.abs().to_bits() as i64) } else { value.abs().to_bits() as i64 }
        };
        let mut keys: [Vec<i64>; 2] = [x.map(key).collect(), y.map(key).collect()];
        keys.iter_mut().for_each(|keys| keys.sort_unstable());
        Self(keys)
    }

    pub fn lens(&self) -> [usize; 2] {
        self.0.each_ref().map(Vec::len)
    }

    /// From the lowest value up.
    pub fn ties(&self) -> impl Iterator<Item = Tie> {
        let [x, y] = &self.0;
        let mut at = [0, 0];
        // No number has this key.
        let key = |keys: &[i64], at: usize| keys.get(at).copied().unwrap_or(i64::MAX);
        std::iter::from_fn(move || {
            let start = at;
            let lowest = key(x, at[0]).min(key(y, at[1]));
            if lowest == i64::MAX {
                return None;
            }
            loop {
                at = [
                    at[0] + usize::from(key(x, at[0]) == lowest),
                    at[1] + usize::from(key(y, at[1]) == lowest),
                ];
                if key(x, at[0]).min(key(y, at[1])) != lowest {
                    return Some([at[0] - start[0], at[1] - start[1]]);
                }
            }
        })
    }

    /// Twice the number of pairs in which the first sample's value is the higher, a tie counting half;
    /// and the sum of t³ − t over the runs of t equal values.
    pub fn totals(&self) -> (u128, f64) {
        let mut wins = 0;
        let mut below = 0;
        let mut tied = 0.0;
        for [first, second] in self.ties() {
            wins += first as u128 * (2 * below + second) as u128;
            below += second;
            if first + second > 1 {
                let size = (first + second) as f64;
                tied += (size - 1.0) * size * (size + 1.0);
            }
        }
        (wins, tied)
    }
}
