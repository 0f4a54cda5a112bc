//! Reading generations as they end.

use crate::{Cohort, Parents, Task};

/// A generation that has lived and has not yet bred.
pub struct Generation<'a, G, T: Task<G>> {
    /// Its robots, and who heard whom.
    pub cohort: &'a Cohort<'a, G, T::Record>,
    /// Where each robot's genome came from.
    pub parents: &'a [Parents],
    /// The task's account of the lifetime.
    pub summary: &'a T::Summary,
}

impl<G, T: Task<G>> std::fmt::Debug for Generation<'_, G, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "generation {}", self.cohort.generation())
    }
}

/// Reads each generation, and cannot change it. A closure is one, and so are `()` and a pair of them.
pub trait Observer<G, T: Task<G>> {
    /// Called once for each generation, in order.
    fn observe(&mut self, generation: &Generation<'_, G, T>);
}

impl<G, T: Task<G>, F: FnMut(&Generation<'_, G, T>)> Observer<G, T> for F {
    fn observe(&mut self, generation: &Generation<'_, G, T>) {
        self(generation);
    }
}

impl<G, T: Task<G>> Observer<G, T> for () {
    fn observe(&mut self, _: &Generation<'_, G, T>) {}
}

impl<G, T: Task<G>, A: Observer<G, T>, B: Observer<G, T>> Observer<G, T> for (A, B) {
    fn observe(&mut self, generation: &Generation<'_, G, T>) {
        self.0.observe(generation);
        self.1.observe(generation);
    }
}
