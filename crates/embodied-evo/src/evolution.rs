//! The generation loop.

use crate::{EvolutionError, Generation, Inheritance, Lifetime, Observer, Seed, Swarm, Task};

/// A swarm that lives in a [`Task`] and breeds by an [`Inheritance`]. The crate's front page has an
/// example.
pub struct Evolution<G, T: Task<G>, I: Inheritance<G, T::Record>> {
    task: T,
    inheritance: I,
    swarm: Swarm<G, I::Memory>,
}

impl<G, T: Task<G>, I: Inheritance<G, T::Record>> Evolution<G, T, I> {
    /// A swarm of one robot for each of the first genomes.
    ///
    /// # Errors
    /// If there are no genomes, or a setting of the inheritance is out of range.
    pub fn new(
        task: T,
        inheritance: I,
        genomes: Vec<G>,
        seed: Seed,
    ) -> Result<Self, EvolutionError> {
        let swarm = Swarm::new(&inheritance, genomes, seed)?;
        Ok(Self { task, inheritance, swarm })
    }

    /// Goes on from a stored [`swarm`](Self::swarm).
    ///
    /// # Errors
    /// If the swarm contradicts itself, or a setting of the inheritance is out of range.
    pub fn resume(
        task: T,
        inheritance: I,
        swarm: Swarm<G, I::Memory>,
    ) -> Result<Self, EvolutionError> {
        swarm.check()?;
        inheritance.check()?;
        Ok(Self { task, inheritance, swarm })
    }

    /// Makes each broadcast miss each robot in range with this probability.
    ///
    /// # Errors
    /// If it is not from 0 to 1.
    pub fn with_message_loss(mut self, probability: f64) -> Result<Self, EvolutionError> {
        self.swarm.set_message_loss(probability)?;
        Ok(self)
    }

    /// The swarm, as it will enter its next lifetime.
    pub fn swarm(&self) -> &Swarm<G, I::Memory> {
        &self.swarm
    }

    /// The task.
    pub fn task(&self) -> &T {
        &self.task
    }

    /// The task, to change it between generations.
    pub fn task_mut(&mut self) -> &mut T {
        &mut self.task
    }

    /// Takes it apart, into what [`resume`](Self::resume) takes.
    pub fn into_parts(self) -> (T, I, Swarm<G, I::Memory>) {
        (self.task, self.inheritance, self.swarm)
    }

    /// Runs this many more generations, and shows each to a closure. Use [`step`](Self::step) for any
    /// other [`Observer`].
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn run(
        &mut self,
        generations: u32,
        mut observer: impl FnMut(&Generation<'_, G, T>),
    ) -> Result<(), EvolutionError> {
        (0..generations).try_for_each(|_| self.step(&mut observer))
    }

    /// Runs one generation: the robots live, broadcast, are observed, and breed.
    ///
    /// # Errors
    /// If the task or the inheritance fails, or returns something that does not fit the swarm.
    pub fn step(&mut self, observer: &mut impl Observer<G, T>) -> Result<(), EvolutionError> {
        let lifetime = self.task.live(self.swarm.genomes());
        self.tell(lifetime.map_err(|error| EvolutionError::Task(error.into()))?, observer)
    }

    /// The first half of a [`step`](Self::step): the genomes that live next, and the task to run them in.
    pub fn ask(&mut self) -> (&[Option<G>], &mut T) {
        (self.swarm.genomes(), &mut self.task)
    }

    /// The second half of a [`step`](Self::step): the lifetime that those genomes had.
    ///
    /// # Errors
    /// If the lifetime does not fit the swarm, or the inheritance fails.
    pub fn tell(
        &mut self,
        lifetime: Lifetime<T::Record, T::Summary>,
        observer: &mut impl Observer<G, T>,
    ) -> Result<(), EvolutionError> {
        self.swarm.tell(&self.inheritance, lifetime, |cohort, parents, summary| {
            observer.observe(&Generation { cohort, parents, summary });
        })
    }
}

impl<G, T: Task<G>, I: Inheritance<G, T::Record>> std::fmt::Debug for Evolution<G, T, I> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} robots before generation {}",
            self.swarm.genomes().len(),
            self.swarm.generation()
        )
    }
}
