//! `comparisons.csv`.

use crate::Results;
use crate::comparison::{Comparison, Corrected, Family};

/// A label as a cell of a table. A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
pub fn as_spreadsheet_text(label: &str) -> String {
    let like_formula =
        label.trim_start().starts_with(['=', '+', '-', '@']) && label.parse::<f64>().is_err();
    if like_formula { format!("'{label}") } else { label.to_owned() }
}

pub(crate) fn write(results: &Results, families: &[Family<'_>]) -> String {
    let sides = ["a", "b"].into_iter().flat_map(|side| {
        results.label_names().map(move |name| as_spreadsheet_text(&format!("{name}_{side}")))
    });
    let numbers = ["test", "method", "statistic", "p_value", "p_holm", "a12"].map(String::from);
    let header = Vec::from_iter(["measure".to_owned()].into_iter().chain(sides).chain(numbers));
    // Rows are in the order of their text. Sorting the comparisons, and not the rows, keeps a large
    // report's memory near the size of its table.
    let mut comparisons = Vec::from_iter(families.iter().flat_map(|family| {
        family
            .comparisons
            .iter()
            .map(|comparison| (&results.measures[family.measure][..], comparison))
    }));
    comparisons.sort_by(|&a, &b| labels(a).cmp(labels(b)));
    let mut csv = csv::Writer::from_writer(Vec::new());
    // Writing CSV to memory fails only if rows differ in length, and these do not.
    let _ = csv.write_record(header);
    for (measure, comparison) in comparisons {
        for (name, outcome) in [
            ("mann-whitney", Some(&comparison.unpaired)),
            ("signed-rank", comparison.paired.as_ref()),
        ] {
            let Some(Corrected { test, p_holm }) = outcome else { continue };
            let numbers = [test.statistic, test.p_value, *p_holm, comparison.a12]
                .map(|number| format!("{number:?}"));
            let labels = labels((measure, comparison)).map(as_spreadsheet_text);
            let _ = csv.write_record(
                labels.chain([name.to_owned(), test.method.to_string()]).chain(numbers),
            );
        }
    }
    String::from_utf8(csv.into_inner().unwrap_or_default()).unwrap_or_default()
}

/// The cells that start a comparison's rows.
fn labels<'a>(
    (measure, comparison): (&'a str, &'a Comparison<'a>),
) -> impl Iterator<Item = &'a str> {
    std::iter::once(measure).chain(comparison.sides.iter().flat_map(|group| group.labels()))
}
