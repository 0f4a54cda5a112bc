//! The parts of a whole, side by side.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use swarm_stats::mean;

use super::canvas::{Canvas, Figure, axes, chart, fitted, label, span};
use crate::error::ReportError;
use crate::measure::{Measure, Shown, file_name};

/// Some measures that share a figure.
struct Whole<'a> {
    figure: &'a str,
    title: &'a str,
    axis: &'a str,
    /// Each one's place among the results' measures, and its label.
    parts: Vec<(usize, &'a str)>,
}

impl Canvas<'_> {
    /// A figure for each whole that has parts among these measures.
    pub fn bars(self, measures: &[(usize, Measure)]) -> Result<Vec<Figure>, ReportError> {
        let mut wholes: Vec<Whole<'_>> = Vec::new();
        for (place, measure) in measures {
            let Shown::AsPart { figure, title, axis, label } = &measure.shown else { continue };
            match wholes.iter_mut().find(|whole| whole.figure == figure) {
                Some(whole) => whole.parts.push((*place, label)),
                None => wholes.push(Whole { figure, title, axis, parts: vec![(*place, label)] }),
            }
        }
        wholes.iter().map(|whole| self.draw_whole(whole)).collect()
    }

    fn draw_whole(
        self,
        Whole { figure, title, axis, parts }: &Whole<'_>,
    ) -> Result<Figure, ReportError> {
        let means = self
            .groups()
            .flat_map(|group| parts.iter().map(|&(measure, _)| mean(&group.values(measure))));
        let range = span(means.clone().chain([0.0]));
        let bottom = if means.clone().any(|mean| mean < 0.0) { range.start } else { 0.0 };
        let height = 440 + self.legend_height();
        self.by_condition(file_name(figure, parts[0].0), title, height, |area, groups| {
            let area = self.legend(area, groups)?;
            let mut chart = chart(&area, 124, 0.0..parts.len() as f64, bottom..range.end)?;
            axes(&mut chart, [(axis, 0), ("mean for a run", 6)])?;
            for (left, &(measure, word)) in (0..).map(f64::from).zip(parts) {
                let edge = |bar: usize| left + 0.1 + 0.8 * bar as f64 / groups.len() as f64;
                label(
                    &chart,
                    (left + 0.5, bottom),
                    (0, 24),
                    &fitted(word, (36 / parts.len()).max(2)),
                    HPos::Center,
                )?;
                chart.draw_series(groups.iter().enumerate().map(|(bar, group)| {
                    let corners = [(edge(bar), mean(&group.values(measure))), (edge(bar + 1), 0.0)];
                    Rectangle::new(corners, self.color(group).filled())
                }))?;
            }
            Ok(())
        })
    }
}
