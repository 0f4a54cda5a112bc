//! What a report is told of a measure.

use serde::{Deserialize, Serialize};

use crate::words::plain;

/// A number that is known of each run, or of each generation, in the words that a reader needs.
///
/// ```
/// use swarm_report::{Better, Measure};
///
/// let bumps = Measure::new("bumps", "Collisions", "collisions a lifetime").better(Better::Lower);
/// assert_eq!(bumps.meaning("Counted for each robot, and summed.").ceiling, None);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Measure {
    /// Its column in the tables.
    pub name: String,
    /// Its heading in the report.
    pub title: String,
    /// What its axis says.
    pub unit: String,
    /// A sentence on what it is, shown under its heading.
    pub meaning: String,
    /// Which way is better.
    pub better: Better,
    /// The most that it can be, if there is a most.
    pub ceiling: Option<f64>,
    /// What it means that a run is at the ceiling, such as "the arena was emptied".
    pub at_ceiling: String,
    /// Which figures it gets. A main score always gets its box plots.
    pub shown: Shown,
    /// Whether it can be missing, which NaN stands for.
    pub is_optional: bool,
}

/// Which values of a measure are better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Better {
    /// As for a reward.
    #[default]
    Higher,
    /// As for a cost.
    Lower,
    /// It only describes.
    Neither,
}

/// Which figures a measure gets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shown {
    /// Box plots of the runs, and curves over the generations.
    #[default]
    Everywhere,
    /// Only curves.
    AsCurves,
    /// None: it is only in the tables.
    InTables,
    /// One bar among those of the other parts of a whole.
    AsPart {
        /// The name of the figure's file. The parts of a whole share it.
        figure: String,
        /// The figure's heading.
        title: String,
        /// What tells the parts apart.
        axis: String,
        /// This part's word on that axis.
        label: String,
    },
}

impl Measure {
    /// One that is better when higher, has no ceiling, and gets every figure.
    pub fn new(name: &str, title: &str, unit: &str) -> Self {
        Self {
            name: name.to_owned(),
            title: title.to_owned(),
            unit: unit.to_owned(),
            ..Self::default()
        }
    }

    /// Lets it be missing, as a mean over no robots is. Give NaN for it then: tables get an empty cell, and
    /// figures and tests leave it out.
    #[must_use]
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// With a sentence on what it is.
    #[must_use]
    pub fn meaning(self, sentence: &str) -> Self {
        Self { meaning: sentence.to_owned(), ..self }
    }

    /// With another way that is better.
    #[must_use]
    pub fn better(self, better: Better) -> Self {
        Self { better, ..self }
    }

    /// With the most that it can be.
    #[must_use]
    pub fn ceiling(self, most: impl Into<Option<f64>>) -> Self {
        Self { ceiling: most.into(), ..self }
    }

    /// With what it means that a run is at the ceiling.
    #[must_use]
    pub fn at_ceiling(self, clause: &str) -> Self {
        Self { at_ceiling: clause.to_owned(), ..self }
    }

    /// With other figures.
    #[must_use]
    pub fn shown(self, shown: Shown) -> Self {
        Self { shown, ..self }
    }
}

/// A name as a part of a file's name. One that has to be changed gets its place, to keep it apart.
pub(crate) fn file_name(name: &str, place: usize) -> String {
    let is_safe = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    if name.len() <= 64 && name.chars().all(is_safe) {
        name.to_owned()
    } else {
        format!("own_{place}_{}", plain(name))
    }
}
