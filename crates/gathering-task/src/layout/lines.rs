//! The lines of a layout's files.

use std::path::Path;

/// What is wrong with a layout.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {reason}")]
pub struct LayoutError {
    /// The file, and the line if one is at fault.
    pub place: String,
    /// The cause.
    pub reason: String,
}

/// A line that is not blank, without its comment.
#[derive(Debug)]
pub(super) struct Line {
    pub text: String,
    /// Its file and number.
    pub place: String,
}

impl Line {
    pub fn fault(&self, reason: impl std::fmt::Display) -> LayoutError {
        LayoutError { place: self.place.clone(), reason: reason.to_string() }
    }

    pub fn numbers(&self) -> Result<Vec<f32>, LayoutError> {
        let number = |text: &str| {
            let number = text.parse().ok().filter(|number: &f32| number.abs() < 1e9);
            number.ok_or_else(|| {
                self.fault(format!(
                    "{:?} is not a usable number",
                    String::from_iter(text.chars().take(40))
                ))
            })
        };
        self.text.split_whitespace().map(number).collect()
    }
}

/// The longest line, in bytes.
const LONGEST: usize = 4096;

pub(super) fn split_lines(path: &Path, text: &str) -> Result<Vec<Line>, LayoutError> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let lines = (1..)
        .zip(text.split(['\n', '\r']))
        .map(|(number, line)| (number, line.split('#').next().unwrap_or_default().trim()));
    let line = |(number, text): (usize, &str)| {
        let line =
            Line { text: text.to_owned(), place: format!("{}, line {number}", path.display()) };
        if text.len() > LONGEST {
            Err(line.fault(format!("it is longer than {LONGEST} bytes")))
        } else {
            Ok(line)
        }
    };
    lines.filter(|(_, text)| !text.is_empty()).map(line).collect()
}
