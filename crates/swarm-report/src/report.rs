//! From results to a report's files.

use std::collections::BTreeMap;

use crate::error::ReportError;
use crate::results::Results;
use crate::{comparison, comparison_csv, figures, page};

impl Results {
    /// The report's files by path: `report.html`, `comparisons.csv` and `figures/*.svg`.
    ///
    /// # Errors
    /// If a run has the wrong number of values, curves or maps, or one is not finite; or if two groups
    /// have the same labels, or two runs of a group the same number.
    pub fn report(mut self) -> Result<BTreeMap<String, String>, ReportError> {
        self.prepare()?;
        let families = comparison::compare(&self)?;
        let sections = figures::draw(&self)?;
        let arenas = figures::draw_arenas(&self)?;
        let figures = sections.iter().flat_map(|section| &section.figures).chain(&arenas);
        let mut files = BTreeMap::from_iter(
            figures.map(|figure| (format!("figures/{}.svg", figure.name), figure.whole.clone())),
        );
        files.insert("comparisons.csv".to_owned(), comparison_csv::write(&self, &families));
        files.insert(
            "report.html".to_owned(),
            page::write(&self, &families, arenas.as_ref(), &sections)?,
        );
        Ok(files)
    }
}
