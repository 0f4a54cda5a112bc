//! What each robot has heard of the fitness that goes with each trait.

use serde::{Deserialize, Serialize};

use crate::{Cohort, Member};

/// The fitness of the lifetimes that had one trait. Older ones count for less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Sums {
    pub count: f64,
    pub fitness: f64,
    pub squares: f64,
}

impl Sums {
    pub fn mean(self) -> f64 {
        if self.count > 0.0 { self.fitness / self.count } else { 0.0 }
    }

    /// These sums times `weight`, plus `other`.
    pub fn weighed_with(self, weight: f64, other: Self) -> Self {
        Self {
            count: self.count * weight + other.count,
            fitness: self.fitness * weight + other.fitness,
            squares: self.squares * weight + other.squares,
        }
    }
}

/// What fitness is counted from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Baseline {
    Zero,
    /// The mean of the lifetimes that the robot learns of with it, so that a trait gets no credit for
    /// coming in good times.
    Peers,
}

impl Baseline {
    fn of(self, mut fitness: impl Iterator<Item = f64>) -> f64 {
        let Some(first) = fitness.next().filter(|_| self == Self::Peers) else { return 0.0 };
        // Summing differences from the first value makes the mean of equal values exact.
        let (count, sum) =
            fitness.fold((1.0, 0.0), |(count, sum), each| (count + 1.0, sum + (each - first)));
        first + sum / count
    }
}

/// Each robot's running averages of fitness, one for each trait that a lifetime can have.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Averages(pub(super) Vec<Vec<Sums>>);

impl Averages {
    pub(super) fn new(robots: usize) -> Self {
        Self(vec![Vec::new(); robots])
    }

    /// Fades each robot's averages by `memory`, and adds the lifetimes that it knows of. `traits` has
    /// the numbers of each robot's traits.
    pub(super) fn learn<G, R>(
        &mut self,
        cohort: &Cohort<'_, G, R>,
        traits: &[Vec<usize>],
        memory: f64,
        baseline: Baseline,
    ) {
        let width = traits.iter().flatten().max().map_or(0, |last| last + 1);
        let news_of = |robot| {
            let mut news = vec![Sums::default(); width];
            let baseline = baseline.of(cohort.known_to(robot).map(|member| member.fitness));
            for &Member { birth, fitness, .. } in cohort.known_to(robot) {
                let fitness = fitness - baseline;
                let one = Sums { count: 1.0, fitness, squares: fitness * fitness };
                for &number in &traits[birth.robot as usize] {
                    news[number] = news[number].weighed_with(1.0, one);
                }
            }
            news
        };
        let mut news = Vec::new();
        for (robot, own) in self.0.iter_mut().enumerate() {
            if robot == 0 || !cohort.everyone_heard() {
                news = news_of(robot);
            }
            own.resize(own.len().max(width), Sums::default());
            for (number, sums) in own.iter_mut().enumerate() {
                *sums = sums.weighed_with(memory, news.get(number).copied().unwrap_or_default());
            }
        }
    }
}
