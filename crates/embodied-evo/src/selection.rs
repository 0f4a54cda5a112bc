//! Picking a parent.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::error::check;
use crate::{EvolutionError, Pool, Stream};

/// The largest tournament.
pub const MAX_TOURNAMENT: u32 = 10_000;

/// Picks a parent by its rank in a [`Pool`]. A closure is one, if it names its arguments' types.
///
/// ```
/// use embodied_evo::{Birth, Pool, Ranking, Seed, Stream, rand::RngExt};
///
/// let fitter_half = |pool: &Pool<'_>, stream: &mut Stream| stream.random_range(0..pool.len().div_ceil(2));
/// let ranking = Ranking::new((0..10).map(|robot| (f64::from(robot), Birth { generation: 0, robot }, &())));
/// assert!(ranking.choose(&fitter_half, None, &mut Seed::new(1).stream())?.unwrap().0.robot >= 5);
/// # Ok::<(), embodied_evo::EvolutionError>(())
/// ```
pub trait Selection {
    /// A rank below `pool.len()`.
    fn choose(&self, pool: &Pool<'_>, stream: &mut Stream) -> usize;

    /// What [`choose`](Self::choose) would return for a pool of this size, if that does not depend on any fitness.
    /// It spares sorting a pool that only one robot chooses from.
    fn choose_by_size(&self, _len: usize, _stream: &mut Stream) -> Option<usize> {
        None
    }

    /// Checks its settings.
    ///
    /// # Errors
    /// If one is out of range.
    fn check(&self) -> Result<(), EvolutionError> {
        Ok(())
    }
}

impl<F: Fn(&Pool<'_>, &mut Stream) -> usize> Selection for F {
    fn choose(&self, pool: &Pool<'_>, stream: &mut Stream) -> usize {
        self(pool, stream)
    }
}

/// The usual selections. Each breaks ties at random.
///
/// As text they are `best`, `proportionate`, `tournament-N` and `uniform`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Select {
    /// The fittest.
    Best,
    /// With a chance in proportion to fitness. Negative fitness counts as 0; if all are 0, uniform.
    Proportionate,
    /// The fittest of this many, drawn with replacement.
    Tournament(u32),
    /// Each with the same chance, whatever its fitness.
    Uniform,
}

impl From<Select> for String {
    fn from(select: Select) -> Self {
        match select {
            Select::Best => "best".to_owned(),
            Select::Proportionate => "proportionate".to_owned(),
            Select::Tournament(size) => format!("tournament-{size}"),
            Select::Uniform => "uniform".to_owned(),
        }
    }
}

impl TryFrom<String> for Select {
    type Error = EvolutionError;

    /// Letter case, and what stands between words, do not matter.
    fn try_from(text: String) -> Result<Self, EvolutionError> {
        let name = text.trim().to_lowercase().replace([' ', '_'], "-");
        let size = name.strip_prefix("tournament-").and_then(|size| size.parse().ok());
        let named = [Self::Best, Self::Proportionate, Self::Uniform]
            .into_iter()
            .find(|&select| String::from(select) == name);
        named.or(size.map(Self::Tournament)).ok_or(EvolutionError::UnknownSelection { text })
    }
}

impl Selection for Select {
    fn choose(&self, pool: &Pool<'_>, stream: &mut Stream) -> usize {
        match *self {
            Self::Best => stream
                .random_range(0..pool.count_while(|rank| pool.fitness(rank) == pool.fitness(0))),
            Self::Proportionate if pool.fitness(0) > 0.0 => {
                let last = pool.count_while(|rank| pool.fitness(rank) > 0.0) - 1;
                let point = stream.random::<f64>() * pool.total_through(last);
                pool.count_while(|rank| pool.total_through(rank) <= point).min(last)
            }
            Self::Proportionate | Self::Uniform => stream.random_range(0..pool.len()),
            Self::Tournament(size) => {
                (1..size).fold(stream.random_range(0..pool.len()), |best, _| {
                    let rival = stream.random_range(0..pool.len());
                    if pool.fitness(rival) > pool.fitness(best) { rival } else { best }
                })
            }
        }
    }

    fn choose_by_size(&self, len: usize, stream: &mut Stream) -> Option<usize> {
        (*self == Self::Uniform && len > 0).then(|| stream.random_range(0..len))
    }

    fn check(&self) -> Result<(), EvolutionError> {
        match *self {
            Self::Tournament(size) => {
                check("the tournament's size", size, 1.0, MAX_TOURNAMENT.into())
            }
            _ => Ok(()),
        }
    }
}
